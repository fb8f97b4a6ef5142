"""The grammar of speech fits its lexicons, which a sentence would otherwise be the first to find out."""

import ast
import re

from solver_ai.support.messages import LANGUAGES
from solver_ai.words.lexicon import LEXICONS
from solver_ai.words.read.chart_parser import slot
from solver_ai.words.read.vocabulary import LINE, PARTS, speech

LINES = [LINE.fullmatch(line) for line in (LEXICONS / "speech.grammar").read_text("utf-8").splitlines()]
PRODUCTIONS = [(line[1], [slot(one) for one in line[2].split()], line[3]) for line in LINES if line]
KEYS = [key.partition(" costs ")[0].split() for lang in LANGUAGES for key in speech(lang)["words"]]
FROM_THE_DECK = {"Adj", "Attr", "Flag", "Noun", "Plurals", "Things"}
FROM_NEIGHBOURS = {"Lone"}  # a `Num`, as read/senses.py marks it


def with_a_meaning():
    known = FROM_THE_DECK | FROM_NEIGHBOURS | {category for category, *meaning in KEYS if meaning}
    for _ in range(3):
        known |= {
            category
            for category, pattern, action in PRODUCTIONS
            if (action != "''" if action else any(one.symbols <= known for one in pattern))
        }
    return known


def test_every_category_is_defined():
    defined = (
        FROM_THE_DECK | FROM_NEIGHBOURS | {"Number", "Echo"} | {first for first, *_ in KEYS + PRODUCTIONS}
    )
    used = {symbol for _, pattern, _ in PRODUCTIONS for one in pattern for symbol in one.symbols}
    assert {symbol for symbol in used - defined if re.match("[A-Z]", symbol)} == set()


def test_no_action_asks_for_a_part_that_may_be_missing():
    known, short = with_a_meaning(), []
    for category, pattern, action in PRODUCTIONS:
        names = [node.id for node in ast.walk(ast.parse(action or "")) if isinstance(node, ast.Name)]
        asked = set(PARTS) & {*names, *re.findall(r"\{(\w)\}", action or "")}
        if not asked <= set(PARTS[: sum(one.symbols <= known and not one.optional for one in pattern)]):
            short.append((category, action))
    assert short == []
