"""The likeliest conditions, as building blocks for other people's agents."""

from functools import cache

from ..cards.deck import Deck
from ..cards.deck_file import DeckLike, load_deck
from ..hypotheses.weights import standard_weights
from ..rules.rule import Rule, parse_rule
from .library.arrays import FIRST_REAL
from .library.library import library_of


def simple_conditions(deck: DeckLike = None, count: int = 40) -> list[Rule]:
    """Building blocks for an agent's own hypotheses: the likeliest bodies and tests, without opposites."""
    return list(_simple_conditions(load_deck(deck), count))


@cache
def _simple_conditions(deck: Deck, count: int) -> list[Rule]:
    library = library_of(deck, standard_weights())
    bits = library.costs.literals["body_bits"]
    pairs = range(FIRST_REAL, len(bits), 2)[: max(count, 0)]
    return [parse_rule(library.texts[pair + int(bits[pair + 1] < bits[pair])], deck) for pair in pairs]
