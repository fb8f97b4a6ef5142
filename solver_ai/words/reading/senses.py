"""Of the senses that a sentence's phrases have in the vocabulary, those that their neighbours leave open."""

from collections.abc import Sequence

from .chart import Edge
from .tokens import MISSPELT
from .vocabulary import WORD

UNLIKELY = 14
_DECK_WORDS = {"Attr", "Adj", "Noun", "Flag"}
_IDLE = {"Filler", "Verb", "Ok", "Chat", "That"}
_BINDING = {"If", "Unless", "Must", "Only", "But", "Cmp", "Ref", "Free", "After", "Else"}
_COUNTED = {"Things", "Plurals", "Counted"}


def within(edge: Edge, other: Edge) -> bool:
    """Whether it lies inside the other."""
    return other.start <= edge.start and edge.end <= other.end


def likely(edges: Sequence[Edge]) -> list[Edge]:
    """The edges without the senses that can't be meant, and with a cost on those that seldom are."""
    exact = [edge for edge in edges if edge.cost <= WORD]
    fixed = [edge for edge in exact if edge.category == "Fixed"]
    # In `desde que seja`, the `que` is already spoken for.
    firm = [edge for edge in exact if edge.category in _BINDING]
    fixed = [one for one in fixed if not any(other.start < one.start < other.end < one.end for other in firm)]
    deck_words = [edge for edge in exact if edge.category in _DECK_WORDS]
    counted = _starts(exact, _COUNTED)
    # `Three cards` can only be counted; `three numbers` may be a step, and `seven hearts` a card.
    uncountable = _starts(exact, {"Counted"}) - _starts(exact, {"Unit"})
    mistyped = {edge[:2] for edge in edges if edge.category in _DECK_WORDS and edge.cost == WORD + MISSPELT}
    beside_faces = any(edge[2:4] == ("Flag", "face") for edge in edges)
    ifs = [edge.start for edge in exact if edge.category == "If"]
    laid = _starts(exact, {"Lays"})
    particles = {one for one in _starts(exact, {"Particle"}) if laid & set(range(one - 5, one))}
    kept = []
    for edge in edges:
        if edge.category in _IDLE and edge[:2] in mistyped and edge.cost > WORD:
            continue  # `pretsa` is `preta`, not `presta`
        if edge.category == "Filler" and any(edge.start <= one < edge.end and one > ifs[0] for one in ifs):
            continue  # `e se for` opens a guess, but after another `se` it opens a case
        if edge.category == "Move" and edge.start in particles:
            edge = edge._replace(category="Filler", meaning="")  # `put a heart down`
        if edge.category == "Number" and beside_faces:  # `face, number, number`
            kept.append(Edge(edge.start, edge.end, "Noun", "not @.face", edge.cost + UNLIKELY // 2))
        if any(within(edge, whole) and edge[:2] != whole[:2] for whole in fixed):
            continue
        if edge.category in _IDLE and any(within(edge, word) and edge.end == word.end for word in deck_words):
            continue  # on a deck of shapes, `forma` is no verb
        if edge.category == "Num" and edge.end in counted and edge.meaning.isdigit():
            kept.append(edge._replace(category="Count"))  # `two reds` are not red twos
            if edge.end in uncountable:
                continue
            edge = edge._replace(cost=edge.cost + UNLIKELY)
        kept.append(edge)
    return kept


def _starts(edges: Sequence[Edge], categories: set[str]) -> set[int]:
    return {edge.start for edge in edges if edge.category in categories}
