"""Rules files as people save them."""

import codecs
import csv
import re
import unicodedata

import pytest

import solver_ai
from solver_ai import InputError, generate, load_rules
from tests.support.workbooks import Formula, save_workbook

RULES = [("ímpares", "card.parity == odd"), ("some", "card.rank in {1, 4..6}")]
TABLE = "Nome;Regra\nímpares;carta.paridade = ímpar\nsome;card.rank in {1, 4..6}\n"
COMMAS = 'name,rule\nímpares,carta.paridade = ímpar\nsome,"card.rank in {1, 4..6}"\n'
LINES = "# minhas regras\ncarta.paridade = ímpar  # fácil\n\ncard.rank in {1, 4..6}\n"


@pytest.fixture
def saved(tmp_path):
    def save(content, name="rules.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def read(path):
    return [(name, rule.text) for name, rule in load_rules(path)]


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        COMMAS,
        *(
            TABLE.encode(code)
            for code in ("cp1252", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
        ),
        codecs.BOM_UTF8 + TABLE.encode("utf-8-sig"),
        *(TABLE.replace("\n", end) for end in ("\r\n", "\r", "\r\r\n", "\n\n", ";;\n", "\n;\n", "\n \xa0\n")),
        *(title + TABLE for title in ("Regras\n\n", "Regras;\n;\n", "Regra\n", "sep=;\n", "Solver, v1.2\n")),
        TABLE.replace(";", "\t"),
        TABLE.replace(" ", "\xa0"),
        TABLE.replace("= ímpar", "= “ímpar”"),
        TABLE.replace("Nome;Regra", " NOME ;Regra secreta:"),
        TABLE.replace("some", "\x1b[31msome\x1b[0m"),
        TABLE.replace("\nsome", "\nNome;Regra\n# more; to come\nsome"),
        unicodedata.normalize("NFD", TABLE),
        f"```csv\n{TABLE}```\n",
        COMMAS.replace('"', ""),
        COMMAS.replace('"card', "“card").replace('}"', "}”"),
        'n,rules,rule,note,name\n1,x,card.parity = odd,"a\nb",ímpares\n'
        "2,,card.rank in {1, 4..6},,some\n3,,,,\n",
        "| name | rule |\n|--|--|\n| ímpares | card.parity = odd |\n| some | card.rank in {1, 4..6} |",
    ],
)
def test_a_saved_table_gives_the_clean_files_rules(saved, content):
    assert read(saved(content)) == RULES


@pytest.mark.parametrize("name", ["rules.txt", "rules.csv"])
@pytest.mark.parametrize(
    "content",
    [
        LINES,
        LINES.encode("utf-16"),
        "Regra\ncard.parity = odd;\ncard.rank in {1, 4..6}",
        "rule\n" + LINES,
        "- card.parity = odd\n• card.rank in {1, 4..6}",
        "Regras\n- card.parity = odd\n2. card.rank in {1, 4..6}",
        "nível;regra\nfácil;- card.parity = odd\nfácil;• card.rank in {1, 4..6}",
        "1. card.parity = odd\n2) card.rank in {1, 4..6}",
    ],
)
def test_rules_without_names_are_called_by_their_text(saved, content, name):
    assert read(saved(content, name)) == [(text, text) for _, text in RULES]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no rules"),
        ("name,rule\n", "holds no rules"),
        (b"PK\x03\x04\x00\x00 sheet", "opened as a workbook"),
        (b"\xd0\xcf\x11\xe0" + bytes(range(256)), "old or locked workbook"),
        ("a;card.face\nb;card.face\n", "none headed 'rule' or 'regra'"),
        ("rule,regra\ncard.face,carta.figura\n", "line 1: two columns are headed rule or regra"),
        ("Regra\n#NOME?\ncarta.figura\n", "line 2: the spreadsheet saved the error #NOME?"),
        ("carta.figura\n#N/D\n", "line 2: the spreadsheet saved the error #N/D"),
        (TABLE + "Total;\n", "line 4: the row 'Total' has no rule"),
        ("rule,name\ncard.face,a,b\n", "line 2: there are more cells than headings"),
        ('rule,name\ncard.face,"a\ntrue,b\n', "line 2: a quote is never closed"),
        ("card.face\nRegras\ntrue\n", "line 2: I didn't understand"),
        pytest.param("name,rule\na," + "x" * 2**20, "line 2: a cell is over the limit", id="huge cell"),
        pytest.param("card.face\n" * 100_001, "over the limit of 100,000 rules", id="too many rules"),
        pytest.param("\n" * 2_000_000, "over the limit of 1,100,000 lines", id="too many lines"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused_with_the_cause(saved, content, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load_rules(saved(content))


def test_every_bad_rule_is_reported_at_once_with_its_line(saved):
    text = 'Title\nname,rule\n"two\nlines",card.colr\nfine,card.face\n\nempty,\nlast,card.rank\n'
    with pytest.raises(InputError, match="3 bad rules") as refusal:
        load_rules(saved(text))
    assert re.findall(r"line (\d+)", str(refusal.value)) == ["3", "7", "8"]


def test_a_spreadsheet_safe_table_of_our_own_rules_reads_back(tmp_path):
    rules = [(name, rule.text) for name, rule in generate(20)] + [("=sum", "-card.rank < -3"), ("#1", "true")]
    with (tmp_path / "rated.csv").open("w", encoding="utf-8-sig", newline="") as file:
        rows = [["'" * (cell[0] in "=-") + cell for cell in row] + [0.5] for row in rules]
        csv.writer(file).writerows([["name", "rule", "difficulty"], *rows])
    assert read(tmp_path / "rated.csv") == rules


def test_rules_from_python():
    assert read(dict(RULES)) == read(RULES) == RULES
    with pytest.raises(InputError, match="rule 2: a rule must be text"):
        load_rules(["card.face", 7])


@pytest.mark.parametrize("listed", [lambda one: [one], lambda one: dict([one]), lambda one: one])
def test_parsed_rules_bring_their_deck(listed):
    # The text is valid on the standard deck too, so a lost deck would go unnoticed.
    rule = solver_ai.parse_rule("card.color == red", deck="shapes")
    rules = listed(solver_ai.NamedRule("red", rule))
    assert solver_ai.load_rules(rules) == [("red", rule)]
    assert solver_ai.run(rules=rules, rounds=1, mode="casual", agents="random").setup().deck is rule.deck
    assert solver_ai.rate(rules, precision=50)[0].rule == rule
    assert solver_ai.load_rules(rules, "standard")[0].rule.deck is solver_ai.load_deck()


def test_a_missing_rules_file_is_not_rated_as_a_rule():
    with pytest.raises(solver_ai.InputError, match="no rules file"):
        solver_ai.rate("absent.txt")


@pytest.mark.parametrize("name", ["rules.xlsx", "rules.ods"])
def test_a_workbook_gives_the_lists_of_all_its_tabs(tmp_path, name):
    first, second = ([["Regras"], [], ["Nome", "Regra"], row] for row in RULES)
    games = [["Partida", "Regra"], [1, "card.face"]]
    assert read(save_workbook(tmp_path / name, [["notes"]], first, games, second)) == RULES
    assert [text for _, text in read(save_workbook(tmp_path / name, [[t] for _, t in RULES]))] == [
        text for _, text in RULES
    ]
    with pytest.raises(InputError, match=r"tab '\w+', line 2: I didn't understand"):
        read(save_workbook(tmp_path / name, first, [["Regra"], ["xyzzy"]]))


@pytest.mark.parametrize(
    "content",
    [
        "Depois de uma carta preta, só vale figura\nsó pares\n",
        '"Depois de uma carta preta, só vale figura"\nsó pares\n',
        "Regras, mesa 1\n\nRegra\nDepois de uma carta preta, só vale figura\nsó pares\n",
        "Regra\nDepois de uma carta preta, só vale figura\n,\n;;\nsó pares\n, ,\n",
        "Regra\nDepois de uma carta preta, só vale figura\nRegra\nsó pares\n",
        "Cartas vermelhas\nNome;Regra\na;Depois de uma carta preta, só vale figura\nNome;Regra\nb;só pares",
    ],
)
def test_no_sentence_is_lost_to_a_comma_or_a_heading(saved, content):
    assert [text for _, text in read(saved(content))] == [
        "if prev.color == black then card.face",
        "card.parity == even",
    ]


@pytest.mark.parametrize("header", ["", "Regra\n"])
@pytest.mark.parametrize(
    "line",
    [
        "só vermelhas, menos a #7",
        "só vermelhas com # bonito",
        "só vermelhas # par",
        "#7 não vale",
        "red, # 5",
    ],
)
def test_a_sentence_is_not_cut_at_a_number_sign(saved, header, line):
    with pytest.raises(InputError, match=r"line \d: '#' may be part of the rule"):
        load_rules(saved(f"{header}{line}\ncard.face\n", "rules.txt"))


@pytest.mark.parametrize("header", ["", "Regra\n", "# Regras\n#\n#1 de 3 listas\n"])
@pytest.mark.parametrize("line", ["só vermelhas # fácil", "só vermelhas  # par", "card.color == red #7"])
def test_a_comment_may_follow_a_rule(saved, header, line):
    assert [text for _, text in read(saved(header + line, "rules.txt"))] == ["card.color == red"]


def test_a_tab_of_rules_needs_no_names(tmp_path):
    tabs = [["Nome", "Regra"], RULES[0]], [["Regra", "Nível"], ["card.face", "fácil"]]
    assert read(save_workbook(tmp_path / "a.xlsx", *tabs)) == [RULES[0], ("card.face", "card.face")]


def test_a_rule_that_was_never_computed_is_not_skipped(tmp_path):
    with pytest.raises(InputError, match="line 2: column A has a formula with no saved value"):
        read(save_workbook(tmp_path / "a.xlsx", [["Regra"], [Formula()], ["card.face"]]))
