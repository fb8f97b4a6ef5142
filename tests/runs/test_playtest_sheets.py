"""Importing playtests from a spreadsheet."""

import json

import pytest

import solver_ai
from solver_ai import InputError, import_playtests
from solver_ai.cli.main import main
from solver_ai.support.outputs import sheet_bytes
from tests.support.workbooks import Formula, Merged, save_workbook

GAMES = """Partida;Regra;Jogadores;Cartas;Palpites;Vencedor;Veredito
a;só cartas vermelhas;4;[9P] 2O 5C [3E];"J1: só pares (nada); J3 @3: figuras";J2;3 x 0
b;carta.cor != anterior.cor;Ana, Bia;4E 7O 2O [3C] 9P;;bia;
c;carta.figura;5;KC QC [2C];;;
"""
HEADER = "Rule;Players;Cards;Guesses;Winner;Master\ncard.face;4;KS QH;;;\n"


def sheet(folder, text=GAMES):
    (folder / "games.csv").write_text(text, "utf-8")
    return folder / "games.csv"


def test_a_sheet_becomes_a_folder_with_its_slips(tmp_path, capsys):
    assert main(["import", str(sheet(tmp_path)), "--out", str(tmp_path / "out"), "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["rounds"], printed["slips"]) == (3, 1)
    results = solver_ai.load(tmp_path / "out")
    assert results.recorded
    assert results.rounds.players.tolist() == [4, 3, 5]
    assert results.rounds.winner_agent[:2].tolist() == ["person:J2", "person:Bia"]
    assert results.turns.query("slip")[["round", "turn", "card"]].values.tolist() == [[1, 2, "2D"]]
    assert str(solver_ai.replay(results, 2).layout) == "KH QH [2H]"  # the other rows settle that C is copas
    for round in "012":
        assert main(["replay", str(tmp_path / "out"), round]) == 0
    assert "(slip)" in capsys.readouterr().out


def test_what_was_not_noted_stays_unknown(tmp_path):
    results = import_playtests(sheet(tmp_path)).results
    rounds, turns = results.rounds, results.turns.query("round == 0")
    assert rounds.solved.isna().tolist() == [False, False, True]
    assert rounds.master_points.fillna(-99).tolist() == [1 + 3, -99, -99]
    assert rounds.wrong_guesses.fillna(-1).tolist() == [2, -1, -1]
    assert turns.hand_size.isna().all()
    assert turns.seat.fillna(-1).tolist() == [-1, -1, 2, 1, 0]
    assert turns.turn.fillna(-1).tolist() == [0, 1, 2, 3, -1]
    (summary,) = solver_ai.summarize(results)
    assert (summary.rounds, summary.solve_rate.n, summary.solve_rate.mean) == (3, 2, 1)
    assert (summary.master_points.mean, summary.wrong_guesses.mean) == (4, 2)


def test_a_workbook_with_english_headings(tmp_path):
    rows = [["Secret rule", "Layout", "Players"], ["only red cards", "2H [3C] 5D", 3]]
    (tmp_path / "games.xlsx").write_bytes(sheet_bytes("xlsx", rows, "en"))
    assert import_playtests(tmp_path / "games.xlsx").results.rounds.rule.tolist() == ["card.color == red"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("card.fase;4;KS;;;", "fase"),
        ("card.face;9;KS;;;", "9"),
        ("card.face;;KS;;;", "how many played"),
        ("card.face;4;KS ZZ;;;", "ZZ"),
        ("card.face;4;;;;", "no cards"),
        ("card.face;4;KS KS KS;;;", "3 times"),
        ("card.face;4;KS;;Ana;", "only the opening card"),
        ("card.face;4;KS QS;;J7;", "no seat for 'J7'"),
        ("card.face;Ana, Bia;KS QS;;Caio;", "no seat for 'Caio'"),
        ("card.face;4;KS QS;;Ana;Ana", "is the Master"),
        ("card.face;4;KS QS;Bia: face cards (correct);Ana;", "someone else's guess"),
        ("card.face;4;KS QS;;Empate;", "one player's nickname"),
        ("card.face;4;KS QS;;acabou o tempo;", "one player's nickname"),
        ("card.face;4;KS QS;;Ana e Bia;", "one player's nickname"),
        ("card.face;4;KS QS;;ninguém lembra;", "one player's nickname"),
        ("card.face;4 ou 5;KS QS;;;", "a number or a list"),
        ("card.face;Ana, Bia e mais dois;KS QS;;;", "a number or a list"),
        ("card.face;4;KS QS;Bia @9: red cards;;", "card 9"),
    ],
)
def test_what_cannot_be_is_refused_by_its_row(tmp_path, row, cause):
    with pytest.raises(InputError, match=rf"row 3: .*{cause}"):
        import_playtests(sheet(tmp_path, HEADER + row), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_guess_that_is_not_understood_is_kept_as_noted(tmp_path):
    with pytest.warns(UserWarning, match="row 3"):
        imported = import_playtests(sheet(tmp_path, HEADER + "card.face;4;KS QS;Ana: blorp zag;;"))
    assert imported.results.turns.guess_as_noted.dropna().tolist() == ["blorp zag"]


def test_a_sheet_may_grow_but_no_game_counts_twice(tmp_path):
    out = tmp_path / "out"
    import_playtests(sheet(tmp_path), out)
    assert (
        import_playtests(sheet(tmp_path, GAMES + "d;carta.figura;3;KE;;;"), out).results.planned_rounds == 4
    )
    with pytest.raises(InputError, match="another folder"):
        import_playtests(sheet(tmp_path, GAMES.replace("9P;", "9E;")), out)


def rounds_of(folder, *rows, **options):
    text = "Regra;Jogadores;Cartas;Palpites;Vencedor;Veredito\n" + "\n".join(rows)
    return import_playtests(sheet(folder, text), **options).results


def test_a_word_for_nobody_wins_nothing(tmp_path):
    words = ["ninguém acertou", "Ninguém!", "ngm", "sem vencedor", "não houve", "no one got it", "no winner"]
    rounds = rounds_of(tmp_path, *(f"card.face;4;KE QO;;{word}" for word in [*words, "Ana Paula"])).rounds
    assert rounds.winner_points.tolist() == [0] * len(words) + [3]


def test_a_count_of_players_may_have_words(tmp_path):
    counts = ["4 jogadores", "quatro", "4 players", "4,0", "3 investigadores", "3 + mestre", "Quatro pessoas"]
    rounds = rounds_of(tmp_path, *(f"card.face;{count};KE QO" for count in counts)).rounds
    assert rounds[["players", "mode"]].values.tolist() == [[4, "competitive"]] * len(counts)


def test_the_feedback_cards_own_names_are_no_part_of_a_guess(tmp_path):
    answers = {
        "(Nada está correto)": "nothing",
        "(Um elemento está correto)": "one",
        "(Dois ou mais elementos estão corretos)": "two_or_more",
        "- nada está correto": "nothing",
        ", nada está correto": "nothing",
        "[one element is right]": "one",
    }
    turns = rounds_of(tmp_path, *(f"card.face;4;KE QO;Ana: ímpar {answer}" for answer in answers)).turns
    guesses = turns.dropna(subset="guess")
    assert guesses.guess.tolist() == ["card.parity == odd"] * len(answers)
    assert guesses.feedback.tolist() == list(answers.values())


def test_each_card_has_its_own_number_of_copies(tmp_path):
    deck = {"cards": [{"forma": "sol", "copies": 3}, {"forma": "lua"}, {"forma": "mar", "copies": 30}]}
    assert rounds_of(tmp_path, "true;4;sol sol sol", deck=deck).rounds.cards.tolist() == [3]
    with pytest.raises(InputError, match="lua was played 2 times, and the deck has 1"):
        rounds_of(tmp_path, "true;4;sol sol lua lua", deck=deck)


@pytest.mark.parametrize("vote", ["2026-01-02", "02/jan", "2-Jan", "02/01/2026", "02:01:00"])
def test_a_vote_that_became_a_date_says_so(tmp_path, vote):
    with pytest.raises(InputError, match="row 2: the spreadsheet turned the vote into a date"):
        rounds_of(tmp_path, f"card.face;4;KE QO;;Ana;{vote}")


def test_every_tab_of_games_is_read(tmp_path):
    monday = [["Regra", "Cartas", "Jogadores"], ["card.face", "KE QC", 3]]
    tuesday = [["Players", "Layout", "Rule"], [4, "KS 2C", "card.face"]]
    ideas = [["Nome", "Regra"], ["Figuras", "card.face"]]
    imported = import_playtests(save_workbook(tmp_path / "a.xlsx", ideas, monday, tuesday))
    assert imported.results.rounds.players.tolist() == [3, 4]
    assert [(slip.tab, slip.row, slip.card) for slip in imported.slips] == [("Sheet3", 2, "2C")]
    for row, message in [
        ([9, "KS", "card.face"], "tab 'Sheet2', row 3: .*9"),
        ([Formula(), "KS", "card.face"], "tab 'Sheet2', line 3: column A has a formula"),
    ]:
        with pytest.raises(InputError, match=message):
            import_playtests(save_workbook(tmp_path / "a.xlsx", monday, [*tuesday, row]), players=4)
    with pytest.raises(InputError, match=r"tab 'Sheet2' of .* has no column headed rule"):
        import_playtests(save_workbook(tmp_path / "a.xlsx", monday, [["Regar", "Cartas", "Mestre", "Modo"]]))


def test_merged_cells_share_a_mode_or_spread_one_game_over_rows(tmp_path):
    rows = [
        ["Regra", "Jogadores", "Modo", "Cartas", "Palpites"],
        [Merged("card.face", 3), Merged("4", 3), Merged("casual", 3), Merged("KE QO", 2), "Ana: ímpar"],
        [None, None, None, None, "Bia: par"],
        [None, None, None, "JE", "nenhum"],
    ]
    rounds = import_playtests(save_workbook(tmp_path / "a.xlsx", rows)).results.rounds
    assert rounds[["mode", "wrong_guesses"]].values.tolist() == [["casual", 2], ["casual", 0]]
