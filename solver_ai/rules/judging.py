"""Judging many rules on one layout at once."""

from array import array
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ..cards.deck_file import DeckLike
from ..cards.layout import Layout, layout_of_deck
from ..support.errors import InputError
from .bytecode import words_of
from .rule import Rule, rule_of_deck
from .trails import verdicts_along


def judge_rules(
    rules: Iterable[Rule | str], layout: Layout | str, deck: DeckLike = None
) -> NDArray[np.bool_]:
    """[rule, card played] whether each rule accepts each card, after the main trail as it lay by then.

    `deck` is needed only when the layout and all the rules are text.
    """
    if isinstance(rules, str) or not isinstance(rules, Iterable):
        raise InputError.of("rules.not_a_list", given=type(rules).__name__)
    rules = list(rules)
    if isinstance(layout, str) and deck is None:
        deck = next((rule.deck for rule in rules if isinstance(rule, Rule)), None)
    layout = layout_of_deck(layout, deck)
    codes, ends = array("q"), []
    for rule in rules:
        codes.fromlist(words_of(rule_of_deck(rule, layout.deck).node))
        ends.append(len(codes))
    cards = np.array([card.index for card in layout.cards], np.uint8)
    laid = np.array(layout.accepted, np.bool_)
    return verdicts_along(np.array(codes, np.int64), np.array(ends, np.int64), layout.deck.table, cards, laid)
