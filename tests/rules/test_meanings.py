"""The register of meanings, and the sample that it rests on."""

import gc

import numpy as np
import pytest

from solver_ai import load_deck
from solver_ai.rules import caches, elements, signatures
from solver_ai.rules.bytecode import compiled
from solver_ai.rules.machine import values_after
from solver_ai.rules.typecheck import checked

DECK = {"name": "meanings", "attributes": {"number": list(range(1, 41)), "color": ["red", "blue"]}}


def test_a_meaning_is_remembered_while_it_is_in_use_and_no_longer(monkeypatch):
    monkeypatch.setattr(caches, "REMEMBERED_TEXTS", 4)
    deck = load_deck(DECK)

    def element(text):
        return elements.elements(checked(text, deck), deck)[0]

    kept = element("card.number > first.number")
    others = {element(f"card.number == {number}").meaning for number in range(1, 41)}
    gc.collect()
    assert len(others | {kept.meaning}) == 41
    assert len(elements._register(deck).families) <= 5
    assert element("first.number < card.number").meaning == kept.meaning


@pytest.mark.parametrize(
    "text",
    [
        "true",
        "card.color == prev.color",
        "card.number > prev3.number - first.number",
        "prev2.color == red",
        "card.color repeats [red, red, blue]",
        "count(it.color == card.color) > prev.number % 4",
    ],
)
def test_judging_one_of_each_kind_gives_the_whole_sample(text):
    deck = load_deck(DECK)
    node, (trails, lengths) = checked(text, deck), signatures.sample_trails(deck)
    values = np.full((len(trails), 128), -1)
    values[:, : len(deck.cards)] = values_after(compiled(node), deck.table, trails, lengths)
    _, true, false = signatures.sampled(node, deck)
    for bits, value in ((true, 1), (false, 0)):
        assert bits == sum(1 << place for place in np.flatnonzero(values == value).tolist())
