"""A rule's elements, and the feedback card that a wrong guess earns."""

from collections.abc import Iterator
from functools import cache
from itertools import count
from typing import NamedTuple
from weakref import WeakValueDictionary

from ..cards.deck import Deck
from ..support.kernels import Array, kernel
from ..support.memory import shared
from . import nodes as n
from .caches import per_arguments, per_node, per_text
from .meanings import Meanings
from .signatures import is_sampled_whole, signature
from .situations import holds_conditions

SUBJECT = 32  # the bit of a packed element at which the number of its attributes starts
UNSETTLED = 1 << 62  # in a packed element: dropping a condition inside it may change its meaning
Labels = tuple[tuple[n.Span, ...], ...]
_TESTING = (n.If, n.Case)
_BRANCHING = (n.And, n.Or, *_TESTING)


class Element(NamedTuple):
    """One of a rule's smallest conditions."""

    condition: n.Node
    test: bool  # a test also matches its opposite
    meaning: int  # equal exactly when two elements mean the same; the opposite is `meaning ^ 1`
    signature: int  # the same from a sample of trails, so that it is stable from one process to the next
    attributes: frozenset[str]
    packed: int  # all that `matches` needs: a number for the attributes, the meaning, and last `test`


def conditions(node: n.Node, test: bool = False, positive: bool = True) -> Iterator[tuple[n.Node, bool]]:
    """The smallest conditions in `node`, with `not` pushed inward, and whether each is a test."""
    match node:
        case n.Not((inner,)):
            yield from conditions(inner, test, not positive)
        case n.And(parts) | n.Or(parts):
            for part in parts:
                yield from conditions(part, test, positive)
        case n.If((subject, *arms)) | n.Case((subject, *arms)):
            if isinstance(node, n.Case):
                yield from ((label, True) for label in _labels(subject, node.labels))
            yield from conditions(subject, test=True)
            for arm in arms:
                yield from conditions(arm, test, positive)
        case n.Comparison((left, right)) if left.is_condition:
            yield from conditions(left, test=True)
            yield from conditions(right, test=True)
        case n.Constant() | n.Tally():
            pass
        case _:
            if node.is_condition:
                yield (node if positive else n.negated(node)), test
            if not isinstance(node, n.Follows):
                for part in node.parts:
                    yield from conditions(part, test=True)


@per_node
def elements(node: n.Node, deck: Deck) -> tuple[Element, ...]:
    """The distinct elements of a rule."""
    found = _every_element(node, deck, False)
    if len({element.meaning | 1 for element in found}) == len(found):
        return tuple(found)
    tested = {element.meaning | 1 for element in found if element.test}
    distinct: dict[int, Element] = {}
    for element in found:
        if element.meaning | 1 in tested:  # a test stands for its opposite too
            distinct.setdefault(element.meaning | 1, element._replace(test=True, packed=element.packed | 1))
        else:
            distinct.setdefault(element.meaning, element)
    return tuple(distinct.values())


def _every_element(node: n.Node, deck: Deck, test: bool) -> list[Element]:
    # Agents build thousands of guesses from the same few parts, so each part keeps its own elements.
    if isinstance(node, _BRANCHING):
        first, *rest = node.parts
        found = [*_every_element(first, deck, test or isinstance(node, _TESTING))]
        if isinstance(node, n.Case):
            found = _label_elements(first, node.labels, deck) + found
        for part in rest:
            found += _every_element(part, deck, test)
        return found
    return _as_tests(node, deck) if test else _as_elements(node, deck)


@per_node
def _as_elements(node: n.Node, deck: Deck) -> list[Element]:
    return [_element(*condition, deck) for condition in conditions(node)]


@per_node
def _as_tests(node: n.Node, deck: Deck) -> list[Element]:
    return [_element(*condition, deck) for condition in conditions(node, test=True)]


@per_arguments
def _label_elements(subject: n.Node, labels: Labels, deck: Deck) -> list[Element]:
    return [_element(label, True, deck) for label in _labels(subject, labels)]


def _element(condition: n.Node, test: bool, deck: Deck) -> Element:
    plain = _plain_element(condition, deck)
    return plain._replace(test=True, packed=plain.packed | 1) if test else plain


@per_text
def _plain_element(condition: n.Node, deck: Deck) -> Element:
    return _register(deck).element(condition)


def _labels(subject: n.Node, labels: Labels) -> list[n.Node]:
    return [] if subject.is_condition else [n.Member((subject,), spans) for spans in labels]


@kernel
def matches(secret: Array, guess: Array, generous: bool) -> int:
    """How many of a guess's packed elements match the secret's; `generous` counts the same attributes."""
    found = 0
    for mine in guess:
        for theirs in secret:
            difference = ((mine ^ theirs) & (1 << SUBJECT) - 1) >> 1
            if (
                difference == 0
                or (difference == 1 and (mine | theirs) & 1)
                or (generous and ((mine ^ theirs) & ~UNSETTLED) >> SUBJECT == 0)
            ):
                found += 1
                break
    return found


def attributes_read(condition: n.Node) -> frozenset[str]:
    """The attributes that a condition is about; `position` counts as one."""
    features = {part.attribute for part in condition.walk() if isinstance(part, n.Feature)}
    return shared(frozenset(features | condition.reads & {"position"}))


class _Family:
    """Conditions that the sample can't tell apart, or only as opposites."""

    def __init__(self, deck: Deck) -> None:
        self.lookalikes = Meanings(deck)
        self.meanings: dict[int, int] = {}  # from the lookalikes' numbers to the register's
        self.settled: int | None = None  # the meaning of those that the sample shows whole


@per_node
def _family(condition: n.Node, deck: Deck) -> _Family:
    """Kept on the condition, so it lasts as long as any element that has one of its meanings."""
    return _register(deck).families.setdefault(signature(condition, deck) & ~1, _Family(deck))


class _Register:
    """Numbers the meanings and the subjects of one deck's conditions. It forgets those no longer in use."""

    def __init__(self, deck: Deck) -> None:
        self.deck, self.numbers = deck, count()
        self.families = WeakValueDictionary[int, _Family]()  # by pair of opposite signatures
        self.subjects: dict[frozenset[str], int] = {}

    def element(self, condition: n.Node) -> Element:
        """A smallest condition as an element that is no test."""
        sampled, attributes = signature(condition, self.deck), attributes_read(condition)
        subject = self.subjects.setdefault(attributes, len(self.subjects)) << SUBJECT
        subject |= UNSETTLED * holds_conditions(condition)
        meaning = 2 * self._meaning(condition, sampled & 1) + (sampled & 1)
        return Element(condition, False, meaning, sampled, attributes, subject | meaning << 1)

    def _meaning(self, condition: n.Node, opposite: int) -> int:
        family, whole = _family(condition, self.deck), is_sampled_whole(condition, self.deck)
        if whole and family.settled is not None:
            return family.settled
        number = family.lookalikes.number(n.negated(condition) if opposite else condition)
        meaning = family.meanings.setdefault(number, next(self.numbers))
        if whole:
            family.settled = meaning
        return meaning


_register = cache(_Register)
