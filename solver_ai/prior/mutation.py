"""Mutating a rule's tree: subtree regeneration (Goodman et al., 2008), and smaller steps."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from ..cards.deck import Deck
from ..rules import nodes as n
from ..rules.editing import apply, constant, feature
from ..rules.nodes import Node
from .conditions import Dice
from .forms import Forms
from .productions import ANY_NUMBER, BODY, EARLIER, TEST, Symbol

Edit = Callable[[], Node]


def edited(tree: Node, forms: Forms, dice: Dice) -> Node:
    """The tree with one of its parts changed. Its types may no longer agree."""
    return dice.choice(list(_edits(tree, forms, dice)))()


def _edits(tree: Node, forms: Forms, dice: Dice) -> Iterator[Edit]:
    """For each node in the tree and each item of its lists, a function that changes the tree there."""

    def inside(place: int, edit: Edit) -> Node:
        return tree.with_parts([*tree.parts[:place], edit(), *tree.parts[place + 1 :]])

    yield partial(_instead_of, tree, forms, dice)
    for place, part in enumerate(tree.written_parts):
        yield from (partial(inside, place, edit) for edit in _edits(part, forms, dice))
    if isinstance(tree, n.Member | n.Follows | n.Repeats):
        for place in range(len(n.items_of(tree))):
            yield partial(_with_item_nudged, tree, place, forms.conditions.deck, dice)


def _instead_of(part: Node, forms: Forms, dice: Dice) -> Node:
    conditions, deck = forms.conditions, forms.conditions.deck
    if part.is_condition:
        inner = [one for one in part.parts if one.is_condition]
        move = dice.choice(["body", "test", "rule", "and", "or", "if", "drop" if inner else "body"])
        if move in ("body", "test"):
            return conditions.draw_condition(BODY if move == "body" else TEST, dice)
        if move in ("rule", "drop"):
            return forms.draw(dice) if move == "rule" else dice.choice(inner)
        if move == "if":
            return n.If((conditions.draw_condition(TEST, dice), conditions.draw_condition(BODY, dice), part))
        return apply(move, part, conditions.draw_condition(BODY, dice))
    if isinstance(part, n.Constant) and (isinstance(part.value, str) or dice.random() < 0.8):
        return _nudged(part, deck, dice)
    if isinstance(part, n.Feature) and deck.attributes[part.attribute].kind != "number":
        return feature(dice.choice(["card", *EARLIER]), part.attribute, deck)
    names = sorted(part.attributes) or deck.attributes
    numbers = [name for name in names if deck.attributes[name].kind == "number"]
    if not numbers or dice.random() < 0.1:
        return conditions.draw(ANY_NUMBER, dice)
    fresh = conditions.draw(Symbol(dice.choice(["own", "other"]), dice.choice(numbers)), dice)
    return fresh if dice.random() < 0.6 else apply(dice.choice("+-*%"), part, fresh)


def _nudged(old: n.Constant, deck: Deck, dice: Dice) -> n.Constant:
    """A constant near another: the other truth value, any word, or a number nearby."""
    if isinstance(old.value, bool):
        return constant(not old.value, deck)
    if isinstance(old.value, str):
        return constant(dice.choice(list(deck.word_numbers)), deck)
    return constant(old.value + dice.choice([-3, -2, -1, -1, 1, 1, 2, 3]), deck)


def _with_item_nudged(tree: n.Member | n.Follows | n.Repeats, place: int, deck: Deck, dice: Dice) -> Node:
    spans = list(n.items_of(tree))
    low, high = spans[place]
    if low is high:
        low = high = _nudged(low, deck, dice)
    elif dice.random() < 0.5:
        low = _nudged(low, deck, dice)
    else:
        high = _nudged(high, deck, dice)
    spans[place] = low, high
    if isinstance(tree, n.Member):
        return replace(tree, spans=tuple(spans))
    return type(tree)(tree.operands, tuple(value for value, _ in spans))
