"""An option or setting that takes one value is refused when it is given twice."""

import pytest
import typer

import solver_ai
from solver_ai.cli.main import app


def test_every_option_of_every_command_that_takes_one_value(solver):
    options = [
        (name, option.opts[0])
        for name, command in typer.main.get_command(app).commands.items()
        for option in command.params
        if option.param_type_name == "option" and not (option.is_flag or option.multiple)
    ]
    assert {("run", "--players"), ("serve", "--port")} <= set(options)
    for name, option in options:
        ended = solver(name, option, "3", f"{option}=6")
        assert (ended.code, f"{option} is given twice" in ended.err) == (2, True), (name, ended.err)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("run --set card_limit=9 --set lives=2 --set card_limit=20", "card_limit is given twice"),
        ("advise 2H --set lives=2 --set lives=3 --lang pt", "lives aparece duas vezes"),
        ("run --agent bayes,swap=true,swap=false", "swap is given twice"),
        ("run --master strategic,stage=1,stage=2", "stage is given twice"),
        ("run --deck shapes --set deck=iberian", "deck is given twice"),
        ("advise 2H --deck shapes --set deck=standard", "deck is given twice"),
        ("--lang pt check card.face --lang en", "--lang is given twice"),
        ("--lang pt --lang en check card.face", "--lang is given twice"),
    ],
)
def test_settings_and_options_by_any_way(solver, tmp_path, arguments, said):
    ended = solver(*arguments.split())
    assert (ended.code, said in ended.err, list(tmp_path.iterdir())) == (2, True, []), ended.err


@pytest.mark.parametrize(
    "options",
    [
        {"agents": ("bayes,swap=true", {"swap": False})},
        {"sweep": {"lives": [1], "house_rules.lives": [2]}},
        {"sweep": {"lives": [1], "house_rules": {"lives": [2]}}},
    ],
)
def test_the_same_from_python(options):
    with pytest.raises(solver_ai.InputError, match="given twice"):
        solver_ai.run(rounds=1, rule="card.face", **options)


def test_a_flag_may_be_repeated(solver):
    assert solver("check", "card.face", "--json", "--json").code == 0
