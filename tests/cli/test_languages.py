"""`--lang` picks the language of all that a command prints, and leaves its JSON alone."""

import re

import pytest

from solver_ai.cli.main import COMMANDS

GAME = ["--rule", "card.face", "--agent", "random", "--rounds", 4, "--workers", 1]
ENGLISH = re.compile(r"(?i)(?<!--)\b(the|to|of|and|solved|rounds?|cards?|rules?|seat|master|stored|error)\b")


@pytest.mark.parametrize("command", [module.__name__.rpartition(".")[2] for module in COMMANDS])
def test_every_command_takes_a_language(solver, command):
    assert "--lang" in solver(command, "--help").out


@pytest.mark.parametrize(
    "arguments",
    [
        ["run", *GAME, "--out", "a"],
        ["run", *GAME, "--out", "a", "--dry-run"],
        ["bench", *GAME, "--out", "a"],
        ["match", *GAME],
        ["check", "card.face", "--layout", "2♣ [K♥]"],
        ["compare", "card.face", "card.color == red"],
        ["replay", "a", 0],
        ["replay", "a"],
        ["run", "--seed", "1.000"],
        ["rate"],
    ],
    ids=lambda arguments: " ".join(map(str, [arguments[0], arguments[-1]])),
)
def test_nothing_is_left_in_english(solver, arguments):
    english, portuguese = solver(*arguments), solver(*arguments, "--lang", "pt")
    assert english.code == portuguese.code
    assert ENGLISH.search(english.out + english.err)
    assert not ENGLISH.search(portuguese.out + portuguese.err)
    assert not re.search(r"\d\.\d%", portuguese.out)


def test_json_is_the_same_in_both_languages(solver):
    assert solver("run", *GAME, "--json", "--lang=pt").json == solver("run", *GAME, "--json").json
