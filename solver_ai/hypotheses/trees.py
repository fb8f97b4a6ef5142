"""Rules as plain tuples, which are cheap to build, compare and take apart by the hundred thousand.

A tree is a number, a word, or a head and its parts: `("<", (".", "card", "rank"), 7)`. Every operator has
two parts at most, and a `list` any number.
"""

from collections.abc import Iterable
from functools import lru_cache, reduce
from typing import Any

from ..cards.deck import Deck
from ..rules import nodes as n

Tree = Any
POSITION, TRUE, FALSE = ("position",), "true", "false"
COMPARISONS = tuple(n.OPPOSITE)
TALLIES = ("count", "total", "streak")
_CONDITIONS = {"and", "or", "not", "in", "follows", "repeats", "prime", *COMPARISONS}
_LONGEST_CHAIN = 8  # a longer `and` or `or` is halved, so that trees stay shallow


def feature(who: str, attribute: str) -> Tree:
    """One attribute of one card."""
    return ".", who, attribute


def listed(items: Iterable[Tree]) -> Tree:
    """The values of a set, a loop or a pattern, or the arms of a `case`."""
    return "list", *items


def head(tree: Tree) -> str:
    """What kind of tree it is; empty for a constant."""
    return tree[0] if isinstance(tree, tuple) else ""


def parts(tree: Tree) -> tuple[Tree, ...]:
    """The trees directly inside it."""
    return tree[1:] if head(tree) not in ("", ".") else ()


@lru_cache(4096)
def features(tree: Tree) -> frozenset[tuple[str, str]]:
    """Each card and attribute that it reads."""
    if head(tree) == ".":
        return frozenset([tree[1:]])
    return frozenset().union(*[features(part) for part in parts(tree) if isinstance(part, tuple)])


@lru_cache(4096)
def heads(tree: Tree) -> frozenset[str]:
    """The kinds of tree in it."""
    return frozenset([head(tree)]).union(*[heads(part) for part in parts(tree) if isinstance(part, tuple)])


def moved(tree: Tree, cards: dict[str, str]) -> Tree:
    """The same about other cards."""
    if head(tree) == ".":
        return feature(cards.get(tree[1], tree[1]), tree[2])
    return (tree[0], *(moved(part, cards) for part in tree[1:])) if head(tree) else tree


def joined(operator: str, trees: Iterable[Tree]) -> Tree:
    """An `and` or an `or` of several."""
    *rest, last = trees
    if len(rest) >= _LONGEST_CHAIN:
        half = len(rest) // 2
        return operator, joined(operator, rest[:half]), joined(operator, [*rest[half:], last])
    return reduce(lambda right, left: (operator, left, right), reversed(rest), last)


def negated(tree: Tree) -> Tree:
    """The opposite condition, with `not` pushed inward."""
    match tree:
        case ("not", inner):
            return inner
        case ("and" | "or" as operator, left, right):
            return "or" if operator == "and" else "and", negated(left), negated(right)
        case (operator, left, right) if operator in n.OPPOSITE:
            return n.OPPOSITE[operator], left, right
    return {TRUE: FALSE, FALSE: TRUE}.get(tree) or ("not", tree)


def is_condition(tree: Tree, deck: Deck) -> bool:
    """Whether it is true or false, rather than a number or a word."""
    match tree:
        case (".", _, attribute):
            return deck.attributes[attribute].kind == "flag"
        case ("if", _, arm, _) | ("case", _, ("list", ("arm", _, arm), *_)):
            return is_condition(arm, deck)
    return head(tree) in _CONDITIONS or tree in (TRUE, FALSE)
