"""A rule's own text with Portuguese words."""

import re

from ..cards.deck import Deck
from ..support.errors import InputError
from ..support.text import fold
from .syntax import KEYWORDS, tokens
from .typecheck import checked

_PORTUGUESE = {
    "if": "se",
    "then": "então",
    "else": "senão",
    "and": "e",
    "or": "ou",
    "not": "não",
    "in": "em",
    "case": "caso",
    "follows": "segue",
    "repeats": "repete",
    "true": "verdadeiro",
    "false": "falso",
    "position": "posição",
    "card": "carta",
    "prev": "anterior",
    "prev2": "anterior2",
    "prev3": "anterior3",
    "first": "primeira",
    "it": "ela",
    "gcd": "mdc",
    "prime": "primo",
    "count": "contagem",
    "total": "soma",
    "streak": "sequência",
}


def in_portuguese(text: str, deck: Deck) -> str:
    """Canonical text, word for word. A word stays English where its twin would be read as something else."""
    pieces, end = [], 0
    for token in tokens(text, deck):
        if token.type == "WORD":
            twin = deck.translate(str(token), "pt")
            clashes = fold(twin) in KEYWORDS or not re.match(r"[^\W\d]", twin)
        else:
            twin = _PORTUGUESE.get(token, str(token))
            clashes = fold(twin) in deck.vocabulary
        pieces += [text[end : token.start_pos], str(token) if clashes else twin]
        end = token.end_pos or end
    translated = "".join(pieces)
    try:
        checked(translated, deck)
    except InputError:  # Portuguese is longer, and may pass the limit on a rule's length
        return text
    return translated
