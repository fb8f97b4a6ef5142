"""`--lang` picks the language of all that a command prints, and leaves its JSON alone."""

import re

import pytest
import typer

from solver_ai.cli.help_pages import placeholder, placeholder_in, texts_of, translations
from solver_ai.cli.main import app
from solver_ai.support.messages import templates

GAME = ["--rule", "card.face", "--agent", "random", "--rounds", 4, "--workers", 1]
ENGLISH = re.compile(r"(?i)(?<!--)\b(the|to|of|and|solved|rounds?|cards?|rules?|seat|master|stored|error)\b")


@pytest.mark.parametrize("command", [command.name for command in app.registered_commands])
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
        ["check", "card.rank > 1"],
        ["generate", "--count", 2],
        ["conform", "absent"],
    ],
    ids=lambda arguments: " ".join(map(str, [arguments[0], arguments[-1]])),
)
def test_nothing_is_left_in_english(solver, arguments):
    english, portuguese = solver(*arguments), solver(*arguments, "--lang", "pt")
    assert english.code == portuguese.code
    assert ENGLISH.search(english.out + english.err)
    assert not ENGLISH.search(portuguese.out + portuguese.err)
    assert not re.search(r"\d\.\d%", portuguese.out)


def test_every_help_text_has_its_portuguese():
    solver = typer.main.get_command(app)
    commands = [solver, *solver.commands.values()]
    helped = [one for command in commands for one in (command, *command.params)]
    texts = {text for one in helped for text in texts_of(getattr(one, "help", None))}
    assert texts - translations("pt").keys() == set(), "add these to words/catalogue/help.toml"


def test_every_placeholder_has_its_portuguese():
    commands = typer.main.get_command(app).commands.values()
    words = {word for one in commands for p in one.params for word in re.findall("[A-Z]{2,}", placeholder(p))}
    assert {word for word in words if placeholder_in(word, "pt") == word} == set()


@pytest.mark.parametrize("command", [[], ["rate"], ["fit"]])
def test_help_is_in_the_language_asked_for(solver, command):
    page = solver(*command, "--help", "--lang", "pt").out.partition("Exemplos:")[0]
    assert "Opções:" in page
    assert not re.search(r"\b(the|default|Usage|Show|OPTIONS|FILE|Path)\b", page)
    assert "Show this message" in solver(*command, "--help").out


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["chek"], "o comando 'chek' não existe; você quis dizer 'check'?"),
        (["check", "só", "pares"], "sobraram palavras: 'pares'"),
        (["check", "x", "--layout"], "falta o valor de --layout"),
        (["replay", "a"], "falta RODADA"),
        (["check", "x", "--json=1"], "--json não leva valor"),
        (["rate", "--precision", "x"], "'x' não é um número"),
    ],
)
def test_a_misused_command_is_explained_in_portuguese(solver, arguments, said):
    assert said in solver("--lang", "pt", *arguments).err


def test_the_language_may_come_before_the_command(solver):
    assert solver("--lang", "pt", "check", "card.face") == solver("check", "card.face", "--lang", "pt")


def test_json_is_the_same_in_both_languages(solver):
    assert solver("run", *GAME, "--json", "--lang=pt").json == solver("run", *GAME, "--json").json


def test_a_mode_may_be_named_as_it_is_printed(solver):
    assert solver("run", *GAME, "--mode", "Cooperativo", "--json").json["mode"] == "cooperative"


def test_every_warning_has_a_short_name():
    warnings = {name for name in templates("rules") if name.startswith("warning_")}
    assert warnings <= templates("terms").keys()
