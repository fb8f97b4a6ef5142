"""`run`, `check`, `compare` and `replay` as a user meets them."""

import json
import os
import re
import subprocess
import sys

import pytest

import solver_ai

QUICK = [
    "--agent",
    "tests.runs.plugins:Dabbler",
    "--rule",
    "card.color == red",
    "--rounds",
    "40",
    "--workers",
    "1",
]


def test_run_reports_what_it_stored(solver):
    report = solver("run", *QUICK, "--mode", "casual", "--json").json
    rounds = solver_ai.load(report["out"]).rounds
    assert report["out"].startswith(os.path.join("results", "runs"))
    assert report["rounds"] == len(rounds) == 40
    assert 0 < report["solve_rate"] == pytest.approx(rounds.solved.mean())
    assert report["mean_cards"] == pytest.approx(rounds.cards.mean())


def test_the_default_table_prints_what_a_designer_wants_to_know(solver):
    ran = solver("run", "--rounds", 12, "--rule-count", 6, "--workers", 1)
    assert (ran.code, ran.err) == (0, "")
    for part in (
        "bayes, bayes, bayes",
        "Solved",
        "Cards to solve",
        "brackets",
        "Master",
        "Verdicts",
        "Hardest",
    ):
        assert part in ran.out


@pytest.mark.parametrize("mode", ["casual", "cooperative", "solo"])
def test_every_mode_has_a_summary(solver, mode):
    ran = solver("run", *QUICK, "--mode", mode)
    assert f"40 {mode} rounds" in ran.out
    assert ("Mean score" in ran.out) == (mode == "solo")


def test_a_run_on_the_shapes_deck(solver, tmp_path):
    (tmp_path / "mine.toml").write_text(
        'name = "shapes"\ncopies = 2\n[attributes]\nshape = ["circle", "square", "triangle", "star"]\n'
        'color = ["red", "green", "blue"]\nnumber = [1, 2, 3, 4, 5]\n'
    )
    options = "--deck", "mine.toml", "--rule", "card.shape == star", "--out", "run", "--workers", 1
    assert solver("run", *options, "--rounds", 10, "--json").json["solve_rate"] > 0.5
    (tmp_path / "mine.toml").unlink()
    turns = solver_ai.load("run").turns.dropna(subset="card")
    assert turns.card.str.startswith("star-").tolist() == turns.accepted.tolist()
    assert solver("replay", "run", 3).code == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--rule", "card.colr == red"], "colr"),
        (["--rule", "card.suit == stars"], "stars"),
        (["--rule", "card.face", "--rules", "published"], "not both"),
        (["--rules", "publishd"], "published"),
        (["--agent", "bayse"], "did you mean 'bayes'"),
        (["--agent", "absent.py:Mine"], "absent.py"),
        (["--agent", "random,speed=2"], "speed"),
        (["--players", 7], "3 to 6 players"),
        (["--mode", "solo", "--players", 3], "2 players"),
        (["--mode", "casul"], "casual"),
        (["--players", 6, "--set", "hand_size=30"], "too small for the deal"),
        (["--deck", "absent.toml"], "absent.toml"),
        (["--set", "hand_sise=3"], "hand_size"),
        (["--set", "lives"], "KEY=VALUE"),
        (["--set", "judge=wise"], "wise"),
        (["--rounds", 0], "rounds"),
        (["--rounds", "many"], "--rounds"),
        (["--rounds", "10.000"], "only its digits"),
        (["--rule-count", "1.000"], "only its digits"),
        (["--set", "card_limit=2.000"], "without a point"),
        (["--rule", "card.value > 3"], "did you mean 'rank'"),
        (["--rule", "carta.vallor > 3"], "did you mean 'valor'"),
        (["--seed", -1], "seed"),
        (["--log", "all"], "log"),
        (["--workers", 0, "--rule", "card.face"], "workers"),
        (["absent.toml"], "absent.toml"),
    ],
)
def test_bad_input_is_named_before_anything_is_written(solver, tmp_path, arguments, cause):
    ran = solver("run", *arguments, "--json")
    assert (ran.code, ran.out) == (2, "")
    assert cause in ran.err
    assert len(ran.err.splitlines()) <= 3
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("command", ["run", "bench", "rate", "generate", "guide", "match", "play"])
def test_no_option_reads_thousands_as_units(solver, command):
    options = re.findall(r"(--[\w-]+) N\b", solver(command, "--help").out)
    assert options
    for option in options:
        assert "only its digits" in solver(command, option, "1.000").err, option


def test_intervals_stay_within_what_can_happen():
    options = {"rules": ["card.face"] * 4 + ["card.rank * card.rank % 7 < prev.rank % 5 + 2"], "rounds": 10}
    [summary] = solver_ai.summarize(solver_ai.run(**options))
    assert (summary.mean_cards.low, summary.wrong_guesses.low) == (1, 0)


def test_check_explains_and_judges_a_layout(solver):
    report = solver("check", "carta.cor == vermelha", "--layout", "9♥ [5♠] J♦", "--json").json
    assert report["rule"] == "card.color == red"
    assert "red" in report["description"]
    assert report["acceptance_rate"] == pytest.approx(0.5)
    assert (report["warnings"], report["layout_matches"]) == ([], True)
    assert solver("check", "card.face", "--layout", "9H", "--json").json["layout_matches"] is False
    assert solver("check", "card.rank >= 1", "--json").json["warnings"]


def test_check_names_an_unknown_card(solver):
    ran = solver("check", "card.face", "--layout", "9H 15X")
    assert ran.code == 2
    assert "15X" in ran.err


def test_compare_answers_as_the_master(solver):
    same = solver("compare", "card.color == red", "card.suit in {hearts, diamonds}", "--json").json
    assert [same[key] for key in ("equivalent", "exact", "feedback", "counterexample")] == [
        True,
        True,
        "correct",
        None,
    ]
    secret, guess = "card.color != prev.color and card.face", "card.face"
    other = solver("compare", secret, guess, "--json").json
    assert (other["equivalent"], other["feedback"]) == (False, "one")
    card, trail = other["counterexample"]["card"], other["counterexample"]["main_trail"]
    assert solver_ai.parse_rule(secret).accepts(card, trail) != solver_ai.parse_rule(guess).accepts(
        card, trail
    )


def test_replay_shows_the_stored_round(solver):
    solver("run", *QUICK, "--mode", "casual", "--out", "run", "--batch-size", 7)
    turns = solver_ai.load("run").turns.query("round == 23")
    shown = solver("replay", "run", 23, "--json").json
    assert [turn["card"] for turn in shown["turns"] if turn["card"]] == turns.card.dropna().tolist()
    assert "Round 23, casual. Secret: card.color == red" in solver("replay", "run", 23).out


def test_replay_says_what_is_not_there(solver):
    solver("run", *QUICK, "--mode", "casual", "--out", "run")
    solver("run", *QUICK, "--mode", "casual", "--out", "short", "--log", "rounds")
    for arguments, cause in [
        (["run", 40], "rounds 0 to 39"),
        (["run", 1, "--cell", 1], "no cell 1"),
        (["short", 1], "no turn log"),
        (["nowhere", 1], "no Solver run"),
    ]:
        ran = solver("replay", *arguments)
        assert ran.code == 2
        assert cause in ran.err


def test_a_narrow_terminal_breaks_no_word_and_no_bar(solver, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "36")
    bars = [
        line
        for line in solver("run", *QUICK, "--mode", "casual", "--out", "run").out.split("\n")
        if "█" in line
    ]
    assert bars
    assert all("%" in line and len(line) <= 36 for line in bars)
    assert "action: draw" in solver("replay", "run", 1).out


def test_users_text_is_not_read_as_markup_or_terminal_codes(solver, tmp_path):
    (tmp_path / "[red]a\x1b[2J.py").write_text("from tests.runs.plugins import Dabbler")
    ran = solver("run", *QUICK[2:], "--mode", "casual", "--agent", "[red]a\x1b[2J.py:Dabbler")
    assert "[red]a\\x1b[2J.py" in ran.out
    assert "\x1b" not in ran.out


def test_help_and_import_load_no_heavy_library():
    script = (
        "import json, sys, solver_ai; from solver_ai.cli.main import main; main(['--help']); "
        "print(json.dumps(list(sys.modules)))"
    )
    shown = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "Usage: solver" in shown
    assert not {"numpy", "numba", "pandas", "pyarrow", "pydantic"} & set(json.loads(shown.splitlines()[-1]))


def test_lang_picks_the_language_of_the_rules_that_a_command_shows(solver, tmp_path):
    (tmp_path / "two.txt").write_text("card.face\ncard.color == red\n")
    options = ["--agent", "random", "--rules", "two.txt", "--rounds", 4, "--mode", "casual", "--workers", 1]
    assert "carta.figura" in solver("run", *options, "--out", "run", "--lang", "pt").out
    assert "carta.figura" in solver("bench", *options, "--lang", "pt").out
    sentence = solver_ai.parse_rule("card.face").describe("pt")
    assert sentence in solver("replay", "run", 0, "--lang", "pt").out
    assert solver("report", "run", "--lang", "pt").code == 0
    assert sentence in (tmp_path / "run" / "report.html").read_text("utf-8")
    advice = solver("advise", "Q♥ [3♠] K♦ [5♣] J♥", "--hand", "2♣", "--lang", "pt").out
    assert "Jogue 2♣" in advice
    assert "card." not in advice
