"""Finding the table talk around a rule: `well now`, `the colour doesn't matter`, `I'm telling you that…`.

A stretch is set aside only if each of its words is known to say nothing about the cards.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from .chart_parser import Edge

COST = 8
PAUSES = {",", ".", ";", ":", "-", "…", "(", ")"}
_IDLE = {"Chat", "Filler", "Article", "Cards", "Verb", "Be", "Ok", "Must", "Only", "And", "Then", "But"}
_BESIDE_CHAT = _IDLE | {"If", "Any", "Always", "Too", "Look", "Each", "OnTrail", "Exactly"}
# Before any of the rule has been said, or where attributes are waved away, even a negation is idle.
_BEFORE_THE_RULE = _BESIDE_CHAT | {"Not", "Cannot", "None", "Or", "Nor", "Back", "Again", "Particle", "Later"}
_WAVED_AWAY = _BEFORE_THE_RULE | {"Dismiss", "Attr"}
_CHATTER = {"Chat", "Filler", "Article", "Verb", "Be"}
_OPENERS = {"Only", "Must", "Cannot", "If", "After"}


def clauses(typed: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The places just before and just after each stretch with no pause in it."""
    return pairwise([-1, *(place for place, word in enumerate(typed) if word in PAUSES), len(typed)])


def asides(typed: Sequence[str], edges: Sequence[Edge]) -> Iterator[Edge]:
    """The stretches that may be passed over, each with a pause beside it."""
    size, leading = len(typed), True
    for before, after in clauses(typed):
        inside = [edge for edge in edges if before < edge.start and edge.end <= after]
        # `No:` heads a list, but in `haven't you noticed:` the negation is spent.
        spent = {edge.category for edge in inside if edge.end == after} == {"Chat"}
        cost = _idle_cost(
            inside, before + 1, after, leading and after < size and (typed[after] != ":" or spent)
        )
        if cost is None:
            yield from _preambles(inside, before + 1) if leading else ()
            leading = False
        # `Red, I mean, black` takes back something, and we can't tell how much.
        elif leading or after == size or not any(edge.category == "Correction" for edge in inside):
            if before >= 0:
                yield Edge(before, after, "Aside", cost=cost)
            if after < size:
                yield Edge(before + 1, after + 1, "Aside", cost=cost)
            if before >= 0 and after < size:
                yield Edge(before, after + 1, "Aside", cost=cost + COST)


def _preambles(edges: Sequence[Edge], start: int) -> Iterator[Edge]:
    """Talk that runs into the rule with no pause, up to a `that`, an `and`, a `but` or a new clause."""
    for link in edges:
        if link.category in ("That", "But", "And") and link.start > start:
            before = [edge for edge in edges if edge.end <= link.start]
            if link.category != "But":
                before = [edge for edge in before if edge.category != "Dismiss"]
            talks = any(edge.category in ("Chat", "Dismiss") for edge in before)
            if talks and (cost := _idle_cost(before, start, link.start, leading=False)) is not None:
                yield Edge(start, link.end, "Aside", cost=cost + COST)
        elif link.category in _OPENERS and link.start > start:
            before = [edge for edge in edges if edge.end <= link.start and edge.category in _CHATTER]
            talks = any(edge.category == "Chat" for edge in before)
            if talks and (cost := _idle_cost(before, start, link.start, leading=False)) is not None:
                yield Edge(start, link.start, "Aside", cost=cost + 2 * COST)


def _idle_cost(edges: Sequence[Edge], start: int, end: int, leading: bool) -> int | None:
    """The least that it costs to cross a stretch along idle phrases."""
    found = {edge.category for edge in edges}
    idle = _BESIDE_CHAT if "Chat" in found else _IDLE
    if "Dismiss" in found:
        idle = _WAVED_AWAY
    elif leading and (
        "Chat" in found or len({edge.start for edge in edges if edge.category == "Not"}) == end - start
    ):
        idle = _BEFORE_THE_RULE
    costs = {start: COST if start < end else 0}
    for edge in sorted(edges):
        if edge.category in idle and edge.start in costs:
            cost = costs[edge.start] + edge.cost
            costs[edge.end] = min(cost, costs.get(edge.end, cost))
    return costs.get(end)
