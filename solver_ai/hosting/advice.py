"""Advice for a person whose typed rule wasn't understood, with an example in the deck's own words."""

import re

from ..cards.deck import Attribute, Deck
from ..rules.rule import Rule, parse_rule
from ..support.document import Text
from ..support.errors import InputError
from ..support.text import fold


def example_rule(deck: Deck, typed: str = "") -> Rule:
    """An easy rule: the plain test nearest to taking half the cards, of an attribute in `typed` if any is."""
    words = {deck.vocabulary.get(word) for word in re.findall(r"\w+", fold(typed))}
    attributes = deck.attributes.values()
    named = [one for one in attributes if words & {one.name, *map(one.word, one.values)}]
    tests = {text: cards for one in named or attributes for text, cards in _plain_tests(one).items()}
    return parse_rule(min(tests, key=lambda text: abs(2 * tests[text] - len(deck.cards))), deck)


def with_advice(error: InputError, typed: str, deck: Deck) -> InputError:
    """The error for a text that gave no rule, with what to try next. A formula's error stays as it is."""
    example = Text(example_rule(deck, typed).describe)
    if error.code == "reading.not_understood":
        code = "hosting.words_make_no_rule" if error.facts.get("hint") else "hosting.unknown_words"
        return InputError.of(code, words=error.facts["words"], example=example)
    if error.code == "reading.beyond":
        return InputError.of("hosting.speak_of_cards", reason=error, example=example)
    return error


def _plain_tests(attribute: Attribute) -> dict[str, int]:
    """The simplest formulas about an attribute, each with the number of distinct cards that it accepts."""
    subject, of_card = f"card.{attribute.name}", attribute.of_card
    if attribute.kind == "flag":
        return {subject: of_card.count(True)}
    if attribute.kind == "number":
        return {f"{subject} >= {value}": sum(int(one) >= int(value) for one in of_card) for value in of_card}
    return {f"{subject} == {value}": of_card.count(value) for value in attribute.values}
