"""Scripted sessions at `solver play`."""

import io
import signal
import subprocess
import sys

import pandas as pd
import pytest

import solver_ai
from solver_ai.cli.terminal import Screen
from solver_ai.game.setup import Setup
from solver_ai.inference.hindsight import hindsight
from solver_ai.runs.playtests import Logbook

RED = "card.color == red"
WIN = ["a", RED]


class Guesser(solver_ai.Investigator):
    def play(self, view):
        return view.hand[0]

    def act(self, view):
        return solver_ai.Guess("card.rank == 11")


@pytest.fixture
def sit(solver, monkeypatch):
    def sit(lines, *options, rule=RED):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        seed = [] if "--seed" in options else ["--seed", 1]
        return solver("play", *["--rule", rule] * bool(rule), *seed, "--out", "game", *options)

    return sit


@pytest.mark.parametrize(
    ("lang", "lines", "said"),
    [
        (
            "en",
            [
                "?",
                "a",
                "draw",
                "b",
                "swap",
                "a",
                "guess card.face",
                "c",
                "card.suit in {hearts, diamonds}",
                "n",
            ],
            ["Main trail", "suit: spades", "nothing right", "You solved it, with 5", f"secret rule: {RED}"],
        ),
        (
            "pt",
            ["ajuda", "a", "", "b", "trocar", "a", "palpite carta.figura", "c", "carta.cor != preta", "não"],
            [
                "Trilha Principal",
                "naipe: espadas",
                "nada correto",
                "Você acertou",
                "secreta: carta.cor == verm",
            ],
        ),
    ],
)
def test_a_round_is_played_to_a_win_and_stored(sit, solver, lang, lines, said):
    session = sit(lines, "--lang", lang, "--name", "Ana")
    assert (session.code, session.err, [one for one in said if one not in session.out]) == (0, "", [])
    results = solver_ai.load("game")
    assert results.rounds[["mode", "winner_agent", "cards"]].values.tolist() == [
        ["cooperative", "person:Ana", 5]
    ]
    assert results.turns.action.tolist()[1:] == ["draw", "swap", "guess", "guess"]
    assert "Solved by Ana" in solver("replay", "game", 0).out


@pytest.mark.parametrize("lang", ["en", "pt"])
def test_typos_cost_nothing_and_an_error_points_at_its_place(sit, lang):
    typos = ["", "zz", "7", "2H 3H", "\x1b[2J[bold]", "a", "card.colr == red", "card.rank >", "\x1b[2J"]
    shown = sit([*typos, RED], "--lang", lang).out
    assert "  card.colr == red\n       ^\n" in shown
    assert "\x1b" not in shown
    assert solver_ai.load("game").rounds[["cards", "wrong_guesses"]].values.tolist() == [[2, 0]]


def test_errors_are_explained_in_portuguese(sit):
    shown = sit(["7C", "a", "carta.cro == preta"], "--lang", "pt").out
    with pytest.raises(solver_ai.InputError) as typo:
        solver_ai.parse_rule("carta.cro == preta")
    assert "'7C' pode ser duas cartas" in shown
    assert typo.value.reason.worded("pt") in " ".join(shown.split())


def test_a_card_may_be_named_but_only_if_it_is_held(sit):
    shown = sit([*(f"{rank} de paus" for rank in range(1, 14)), "quit"], "--lang", "pt", "--seed", 2).out
    assert "não está na sua mão" in shown
    assert shown.count("Você jogou") == 1


def test_end_of_input_keeps_finished_rounds_and_the_next_session_goes_on(sit, solver, monkeypatch):
    assert sit([*WIN, "y", *WIN, "", "a"]).code == 0
    assert solver_ai.load("game").rounds["round"].tolist() == [0, 1]
    monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join(WIN)))
    assert solver_ai.play(rule=RED, out="game").rounds["round"].tolist() == [0, 1, 2]
    assert "mode was 'cooperative' and is now 'solo'" in sit(WIN, "--mode", "solo").err
    assert solver("report", "game", "--out", "game.html").code == 0


def test_leaving_at_once_reveals_nothing_and_leaves_no_folder(sit, tmp_path):
    session = sit(["quit"])
    assert (session.code, RED in session.out, list(tmp_path.iterdir())) == (0, False, [])


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_leaves_cleanly_with_finished_rounds_kept(tmp_path):
    command = [sys.executable, "-u", "-m", "solver_ai", "play", "--rule", RED, "--out", tmp_path / "game"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    listen = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731 (a background job ignores it)
    with subprocess.Popen(command, encoding="utf-8", preexec_fn=listen, **pipes) as game:
        print(*WIN, "y", sep="\n", file=game.stdin, flush=True)
        assert any(line.startswith("Round 1") for line in game.stdout)
        game.send_signal(signal.SIGINT)
        assert "Finished rounds: 1" in game.stdout.read()
        assert (game.wait(), game.stderr.read()) == (0, "")
    assert solver_ai.load(tmp_path / "game").rounds.solved.tolist() == [True]


def test_ctrl_c_while_a_round_is_being_stored_does_not_lose_it(sit, monkeypatch):
    def interrupted(self, rounds):
        if interruptions:
            raise interruptions.pop()
        return add(self, rounds)

    add, interruptions = Logbook.add, [KeyboardInterrupt]
    monkeypatch.setattr(Logbook, "add", interrupted)
    assert sit(WIN).code == 0
    assert len(solver_ai.load("game").rounds) == 1


def test_beside_agents_a_stray_enter_does_not_pass_the_final_guess(sit):
    lines = ["a", "", "", "swap", RED]
    shown = sit(lines, "--agent", "random", "--seat", 1, "--set", "card_limit=4").out
    results = solver_ai.load("game")
    assert results.agents() == ["random", "person", "random"]
    assert results.rounds[["winner", "final_guess", "master_points"]].values.tolist() == [[1, True, 8]]
    assert "Seat 2 (random) passed" in shown


def test_private_guesses_are_not_shown(sit):
    shown = sit(WIN, "--agent", f"{__name__}:Guesser", "--seat", 1, "--set", "public_guesses=false").out
    assert "guessed in private" in shown
    assert "card.rank == 11" not in shown


def test_no_simulated_round_joins_those_of_a_person(sit, solver):
    sit([], "--as-master", "--rounds", 1)
    refused = solver("run", "--rule", RED, "--seed", 1, "--rounds", 5, "--out", "game")
    assert (refused.code, len(solver_ai.load("game").rounds)) == (2, 1)
    assert "people played" in refused.err


def test_as_master_a_person_watches_the_rounds_that_a_run_would_play(sit):
    rules = [RED, "card.color == prev.color"]
    sit(["card.colr", rules[0], "n"], "--as-master", rule=None)
    assert "Warning" in sit([rules[1], "y"], "--as-master", rule=None).out
    watched, simulated = solver_ai.load("game"), solver_ai.run(rules=rules, rounds=2, seed=1)
    pd.testing.assert_frame_equal(watched.rounds[simulated.rounds.columns], simulated.rounds)
    pd.testing.assert_frame_equal(watched.turns[simulated.turns.columns], simulated.turns)
    assert watched.rules() == simulated.rules()


def test_another_deck_is_played_in_its_own_words(sit):
    shown = sit(
        ["?", "a", "carta.forma == estrela"], "--deck", "shapes", "--lang", "pt", rule="card.shape == star"
    )
    assert "forma: círculo, quadrado" in shown.out
    assert solver_ai.load("game").rounds.solved.all()


@pytest.mark.parametrize(
    "options", [("--seat", 1), ("--agent", "random", "--mode", "solo"), ("--rounds", 0), ("--seed", -1)]
)
def test_an_impossible_table_is_refused(sit, options, tmp_path):
    assert (sit(WIN, *options).code, list(tmp_path.iterdir())) == (2, [])


def test_errors_lie_below_the_card_that_they_failed_to_follow(capsys):
    layout = solver_ai.parse_layout("[2S] 9H JH [5C 10S] 3D")
    Screen(layout.deck, "en").trails(layout)
    assert [line.rstrip() for line in capsys.readouterr().out.splitlines()[1:]] == [
        "Main trail   ·    9♥   J♥    3♦",
        "            ──── ──── ───── ────",
        "Errors       2♠        5♣",
        "                       10♠",
    ]


def test_hindsight_waits_for_the_card_that_tells_two_rules_apart():
    secret, setup = solver_ai.parse_rule("card.suit == hearts"), Setup("cooperative", 2)
    # Until the diamonds come, any red card might do.
    cards = "5S 2H 9H KH 8C JS 4H 7H 3C 10H 7D QD 2D 5H AD QH"
    early = hindsight(setup, secret, secret.judge(cards.split()[:3]), ())
    late = hindsight(setup, secret, secret.judge(cards), ())
    assert early.known_at is None
    assert late.leader == secret
    assert late.leading_at <= late.known_at
    assert 11 <= late.known_at <= 16
