"""Importing playtests from a spreadsheet."""

import datetime
import json

import pytest
import xlsxwriter

import solver_ai
from solver_ai import InputError, import_playtests
from solver_ai.cli.main import main
from solver_ai.guidebook.families import translated
from solver_ai.studies.real_vs_simulated import real_play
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
        ([Formula(), "KS", "card.face"], "tab 'Sheet2', row 3: column A has a formula"),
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


def test_all_of_a_sheets_faults_come_at_once(tmp_path):
    rows = [
        "blorp;4;KE (2O) ZZ;;;sim",
        "blorp;Ana, Bia;KE KE KE;;Caio;",
        "card.face;4;KE;;;;sobra",
        *["card.face;4 ou 5;KE;;;"] * 25,
    ]
    with pytest.raises(InputError) as refusal:
        rounds_of(tmp_path, *rows)
    faults = refusal.value.facts["faults"]
    causes = {
        2: ["blorp", "'sim'", "square brackets, not round ones: KE [2O] ZZ", "'ZZ'"],
        3: ["blorp", "3 times", "no seat for 'Caio'"],
        4: ["more cells"],
        29: ["'4 ou 5'"],
    }
    for row, own in causes.items():
        listed = [fault for fault in faults if fault.startswith(f"row {row}:")]
        assert [cause in fault for cause, fault in zip(own, listed, strict=True)] == [True] * len(own), listed


def test_a_guides_names_stand_for_its_rules(tmp_path):
    ideas = [["Zebra", "só figuras"], ["Uno", "só pares"], ["Dupla", "card.face"], ["dupla", "só pares"]]
    guide = save_workbook(tmp_path / "guia.xlsx", [["Nome", "Regra"], *ideas, ["Torta", "blorp"]])
    results = rounds_of(tmp_path, "zebra;4;KE QO;Ana: Uno (nada)", "só pares;4;2E", rules=guide)
    assert results.rounds.rule.tolist() == ["card.face", "card.parity == even"]
    assert results.turns.guess.dropna().tolist() == ["card.parity == even"]
    for name in ("Dupla", "Torta"):
        with pytest.raises(InputError, match=f"'{name}' has no single rule"):
            rounds_of(tmp_path, f"{name};4;KE", rules=guide)


def test_the_built_in_guides_names_count_in_both_languages_with_a_warning(tmp_path):
    name, rule = solver_ai.load_rules("box")[0]
    with pytest.warns(UserWarning, match="built-in guide"):
        results = rounds_of(tmp_path, f"{name};4;KE", f"{translated(name, 'pt')};4;KE")
    assert translated(name, "pt") != name
    assert results.rounds.rule.tolist() == [rule.text] * 2


def timed(folder, *durations):
    with xlsxwriter.Workbook(folder / "a.xlsx", {"default_date_format": "h:mm:ss"}) as workbook:
        tab = workbook.add_worksheet()
        tab.write_row(0, 0, ["Regra", "Jogadores", "Cartas", "Vencedor", "Duração (min)"])
        for row, duration in enumerate(durations, 1):
            tab.write_row(row, 0, ["card.face", 4, "KE QO", "Ana", duration])
        tab.write(len(durations) + 1, 4, 99)  # their sum is no game
    return folder / "a.xlsx"


def test_a_duration_may_be_written_in_many_ways(tmp_path):
    minutes = {
        12: 12,
        "7,5": 7.5,
        "12 min": 12,
        "12 Minutos": 12,
        "12'": 12,
        "0:12": 12,
        "1h05": 65,
        "1 h": 60,
    }
    minutes |= {"1 hora e 5 min": 65, datetime.time(0, 12, 30): 12.5, "": -1, "?": -1}
    assert import_playtests(timed(tmp_path, *minutes)).results.rounds.minutes.fillna(-1).tolist() == [
        *minutes.values()
    ]


@pytest.mark.parametrize("duration", ["rápida", "12:30", datetime.time(12, 30), -3, "#VALUE!", "10 a 15"])
def test_an_unclear_duration_is_left_out_with_a_warning(tmp_path, duration):
    with pytest.warns(UserWarning, match="row 2: the duration"):
        assert import_playtests(timed(tmp_path, duration)).results.rounds.minutes.isna().all()


def test_minutes_may_be_added_later_and_are_given_for_a_round_and_a_match(solver, tmp_path):
    import_playtests(timed(tmp_path, "", ""), "out")
    printed = solver("import", timed(tmp_path, 10, 14), "--out", "out").out
    results = solver_ai.load("out")
    assert results.rounds.minutes.tolist() == [10, 14]
    for shown in (solver_ai.summarize(results), real_play([results], [], "random")):
        for text in (printed, shown._repr_html_()):
            assert "a round took 12 (" in text
            assert "would take 48 (" in text
