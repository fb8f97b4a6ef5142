"""`Rule`, a secret or a guess: parsing one, judging cards by it, and editing it."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..cards.deck import Card, Deck
from ..cards.deck_files import DeckLike, load_deck
from ..cards.layout import Layout, layout_of_deck, parse_layout, parse_layouts
from ..cards.notation import read_cards
from ..support import document as markup
from ..support.errors import InputError
from ..support.jit import Array
from ..support.messages import Lang
from ..support.text import check_language
from . import editing
from .automaton import NO_CARDS
from .bytecode import Code, bytecode_of, compiled
from .elements import Element, element_rows, elements
from .machine import values_after, values_along, verdicts_along
from .nodes import And, Node, Or
from .probes import fingerprint
from .pruning import pruned
from .syntax import in_portuguese
from .typecheck import checked, checked_part

Cards = Sequence[Card | str] | str


class Rule:
    """Says whether a card may extend the main trail. Get one from `parse_rule`.

    Two rules are `==` when their canonical texts are; `compare` tells whether they work the same way.
    `a & b`, `a | b` and `~a` make new rules, and either side of `&` or `|` may be text.
    """

    def __init__(self, node: Node, deck: Deck) -> None:
        self.node, self.deck = node, deck
        self.text = node.text

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Rule({self.text!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rule) and self.text == other.text and self.deck is other.deck

    def __hash__(self) -> int:
        return hash(self.text)

    def __reduce__(self) -> tuple[Any, ...]:
        return parse_rule, (self.text, self.deck)

    def __and__(self, other: Rule | str) -> Rule:
        return self._joined(And, self, other)

    def __rand__(self, other: str) -> Rule:
        return self._joined(And, other, self)

    def __or__(self, other: Rule | str) -> Rule:
        return self._joined(Or, self, other)

    def __ror__(self, other: str) -> Rule:
        return self._joined(Or, other, self)

    def __invert__(self) -> Rule:
        return Rule(editing.opposite(self.node, self.deck), self.deck)

    @property
    def kind(self) -> str:
        """The rule's outermost form, such as `and`, `if` or `comparison`."""
        return editing.kind_of(self.node)

    @cached_property
    def parts(self) -> tuple[Rule, ...]:
        """The largest conditions inside the rule, from left to right. One that needs an `it` is no rule."""
        return tuple([Rule(part, self.deck) for part in editing.sub_conditions(self.node, self.deck)])

    def walk(self) -> Iterator[Rule]:
        """The rule and every condition inside it, each before its own parts."""
        yield self
        for part in self.parts:
            yield from part.walk()

    def replace(self, old: Rule | str, new: Rule | str, occurrence: int | None = None) -> Rule:
        """A rule with `new` for the condition or value `old`: everywhere, or at one `occurrence`, from 0."""
        nodes = (_part(old, self.deck), _part(new, self.deck))
        return Rule(editing.replaced(self.node, *nodes, self.deck, occurrence), self.deck)

    def accepts(self, card: Card | str, main_trail: Cards = ()) -> bool:
        """Whether `card` may follow `main_trail`, which is oldest first."""
        if isinstance(main_trail, str) and isinstance(card, str):  # together, since C may be copas
            layout, given = parse_layouts([main_trail, card], self.deck)
            main_trail, card = layout.main_trail, given.cards[0] if len(given) == 1 else card
        *trail, played = read_cards([*self._cards(main_trail), card], self.deck)
        return bool(self.accepted_after(np.array([c.index for c in trail], np.uint8))[played.index])

    def accepted_cards(self, main_trail: Cards = ()) -> list[Card]:
        """Every card that may follow `main_trail`."""
        trail = np.array([card.index for card in read_cards(self._cards(main_trail), self.deck)], np.uint8)
        return [self.deck.cards[index] for index in np.flatnonzero(self.accepted_after(trail))]

    def accepted_after(self, main_trail: Array) -> Array:
        """[card] whether each card may follow a [place] main trail of card indices."""
        trails = np.array(main_trail, np.uint8)[None]
        return values_after(self.code, self.deck.table, trails, np.array([len(main_trail)]))[0] != 0

    def judge(self, cards: Cards) -> Layout:
        """The layout that results when `cards` are played in this order."""
        played = read_cards(self._cards(cards), self.deck)
        return Layout(tuple(played), tuple(self._accepts_each(played, [True] * len(played), True)), self.deck)

    def misjudged(self, layout: Layout) -> list[int]:
        """The places in `layout` whose card lies on the other trail than this rule says."""
        layout = layout_of_deck(layout, self.deck)
        answers = self._accepts_each(layout.cards, layout.accepted, False)
        return [place for place, answer in enumerate(answers) if answer != layout.accepted[place]]

    def describe(self, lang: Lang = "en") -> str:
        """The rule as one plain sentence, in English (`en`) or Brazilian Portuguese (`pt`)."""
        from ..words.describe.sentences import describe

        return describe(self.node, self.deck, lang)

    def in_language(self, lang: Lang) -> str:
        """The rule's own text with the words of `lang`. It parses back to the same rule."""
        check_language(lang)
        if lang == "pt":
            with suppress(InputError):  # Portuguese is longer, and may pass the limit on a rule's length
                checked(translated := in_portuguese(self.text, self.deck), self.deck)
                return translated
        return self.text

    @cached_property
    def code(self) -> Code:
        """[word] the rule's bytecode."""
        return compiled(self.node)

    @cached_property
    def elements(self) -> tuple[Element, ...]:
        """The rule's distinct smallest conditions: what a guess can match when this is the secret."""
        return elements(self.node, self.deck)

    @cached_property
    def working_elements(self) -> tuple[Element, ...]:
        """The elements that earn feedback when this is a guess: those left once idle parts are pruned."""
        return elements(pruned(self.node, self.deck), self.deck)

    @cached_property
    def working_rows(self) -> Array:
        """[element, COLUMNS] the working elements as `element_rows`, for the referee's kernels."""
        return element_rows(self.working_elements, self.deck)

    @cached_property
    def fingerprint(self) -> int:
        """A number shared by rules that build the same trails, and very seldom by others."""
        return fingerprint(self.code, self.deck.table, NO_CARDS)

    def _joined(self, form: type[And | Or], one: Rule | str, other: Rule | str) -> Rule:
        deck = self.deck
        return Rule(
            editing.joined(form, rule_of_deck(one, deck).node, rule_of_deck(other, deck).node, deck), deck
        )

    def _accepts_each(self, cards: Sequence[Card], laid: Sequence[bool], judged: bool) -> list[bool]:
        indices = np.array([card.index for card in cards], np.uint8)
        return (values_along(self.code, self.deck.table, indices, np.array(laid, bool), judged) != 0).tolist()

    def _cards(self, cards: Cards) -> Sequence[Card | str]:
        return parse_layout(cards, self.deck).main_trail if isinstance(cards, str) else cards

    def _repr_html_(self) -> str:
        return markup.shown(markup.code(self.text), markup.tag("p", self.describe()))


def parse_rule(text: str | Rule, deck: DeckLike = None) -> Rule:
    """Read a rule in English or Portuguese. A mistake raises `InputError`, pointing at its place."""
    if isinstance(text, Rule):
        return text if deck is None or text.deck is load_deck(deck) else parse_rule(text.text, deck)
    if not isinstance(text, str):
        raise InputError.of("rules.not_text", given=type(text).__name__)
    return _parse(text, load_deck(deck))


def rule_of_deck(rule: Rule | str, deck: Deck) -> Rule:
    """Parse a rule for `deck`, or check that a given `Rule` is of that deck."""
    if not isinstance(rule, Rule):
        return parse_rule(rule, deck)
    if rule.deck is not deck:
        raise InputError.of("rules.other_deck", rule=rule.text)
    return rule


def _part(part: Rule | str, deck: Deck) -> Node:
    return _parse_part(part, deck) if isinstance(part, str) else rule_of_deck(part, deck).node


_parse_part = lru_cache(maxsize=4096)(checked_part)


@lru_cache(maxsize=4096)
def _parse(text: str, deck: Deck) -> Rule:
    node = checked(text, deck)
    bytecode_of(node)  # compiled now, at a fraction of the cost of parsing, so that it is ready to judge
    return Rule(node, deck)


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
        codes.fromlist(bytecode_of(rule_of_deck(rule, layout.deck).node))
        ends.append(len(codes))
    cards = np.array([card.index for card in layout.cards], np.uint8)
    laid = np.array(layout.accepted, np.bool_)
    return verdicts_along(np.array(codes, np.int64), np.array(ends, np.int64), layout.deck.table, cards, laid)
