"""The catalogue of messages: complete in both languages, and the only source of wording."""

import ast
import pickle
import re
import string
from pathlib import Path

import pytest

from solver_ai import InputError
from solver_ai.support.messages import CATALOGUE, LANGUAGES, Message, templates, worded

ROOT = Path(__file__).parents[2]
SOURCES = [*ROOT.glob("solver_ai/**/*.py"), *ROOT.glob("agents/**/*.py")]
MESSAGES = {
    f"{file.stem}.{name}": texts
    for file in CATALOGUE.glob("*.toml")
    for name, texts in templates(file.stem).items()
}


def blanks(template):
    return {re.match(r"\w+", name)[0] for _, name, _, _ in string.Formatter().parse(template) if name}


def calls():
    for source in SOURCES:
        for node in ast.walk(ast.parse(source.read_text("utf-8"))):
            if isinstance(node, ast.Call) and node.args:
                yield source, node


def test_every_message_has_both_languages():
    assert [code for code, texts in MESSAGES.items() if set(texts) != set(LANGUAGES)] == []


def test_every_code_in_the_source_is_in_the_catalogue_and_is_given_its_facts():
    topics, faults, checked = {code.partition(".")[0] for code in MESSAGES}, [], 0
    for source, call in calls():
        name, code = (
            getattr(call.func, "attr", getattr(call.func, "id", "")),
            getattr(call.args[0], "value", None),
        )
        if (
            name not in ("of", "Message", "say")
            or not isinstance(code, str)
            or code.partition(".")[0] not in topics
        ):
            continue
        given, checked = {keyword.arg for keyword in call.keywords}, checked + 1
        needed = {blank for text in MESSAGES.get(code, {}).values() for blank in blanks(text)}
        if code not in MESSAGES or (None not in given and needed - given):
            faults.append(f"{source.name}:{call.lineno} {code}")
    assert checked
    assert faults == []


def test_an_error_carries_its_code_and_facts_to_another_process_and_language():
    hint = Message("game.the_modes", modes=["casual", "solo"])
    error = pickle.loads(pickle.dumps(InputError.of("game.unknown_mode", mode="x\x1b", hint=hint)))
    assert (error.code, error.facts["mode"]) == ("game.unknown_mode", "x\x1b")
    assert str(error) == r"unknown mode 'x\x1b'; the modes are casual, solo"
    assert error.in_language("pt") == r"o modo 'x\x1b' não existe; os modos são casual, solo"


def test_an_error_of_plain_text_stays_as_it_is():
    error = InputError("{mine}")
    assert (error.code, error.facts, error.in_language("pt")) == (None, {}, "{mine}")


@pytest.mark.parametrize(
    ("fact", "spec", "english", "portuguese"),
    [
        (12345.5, ",.1f", "12,345.5", "12.345,5"),
        (1, "a|b", "a", "a"),
        (0, "a|b", "b", "b"),
        ("1.5", "", "1.5", "1.5"),
    ],
)
def test_facts_are_shown_in_each_languages_way(fact, spec, english, portuguese):
    assert (worded(fact, "en", spec), worded(fact, "pt", spec)) == (english, portuguese)
