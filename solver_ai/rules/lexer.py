"""Splitting a rule into tokens, in English or Portuguese, whatever its letter case and accents."""

import re
from collections.abc import Iterator

from lark import Token

from ..cards.deck import Deck
from ..support.errors import ParseError
from ..support.messages import Message
from ..support.text import did_you_mean, fold, nearest

# Token type and English word, to its other spellings.
_WORDS = {
    ("IF", "if"): "se",
    ("_THEN", "then"): "entao",
    ("ELSE", "else"): "senao",
    ("_AND", "and"): "e && &",
    ("_OR", "or"): "ou || |",
    ("NOT", "not"): "nao !",
    ("IN", "in"): "em",
    ("CASE", "case"): "caso",
    ("FOLLOWS", "follows"): "segue",
    ("REPEATS", "repeats"): "repete",
    ("TRUTH", "true"): "verdadeiro verdadeira",
    ("TRUTH", "false"): "falso falsa",
    ("POSITION", "position"): "posicao",
    ("CARD", "card"): "carta",
    ("CARD", "prev"): "anterior",
    ("CARD", "prev2"): "anterior2",
    ("CARD", "prev3"): "anterior3",
    ("CARD", "first"): "primeira primeiro",
    ("CARD", "it"): "ela",
    ("FUNCTION", "abs"): "modulo",
    ("FUNCTION", "min"): "minimo",
    ("FUNCTION", "max"): "maximo",
    ("FUNCTION", "gcd"): "mdc",
    ("FUNCTION", "prime"): "primo",
    ("FUNCTION", "count"): "conta contar contagem",
    ("FUNCTION", "total"): "soma",
    ("FUNCTION", "streak"): "sequencia seguidas",
    ("COMPARE", "=="): "=",
    ("COMPARE", "!="): "≠ <>",
    ("COMPARE", "<="): "≤",
    ("COMPARE", ">="): "≥",
    ("COMPARE", "<"): "",
    ("COMPARE", ">"): "",
    ("PLUS", "+"): "",
    ("MINUS", "-"): "− –",
    ("TIMES", "*"): "×",
    ("TIMES", "%"): "",
    ("_RANGE", ".."): "... …",
    ("_DOT", "."): "",
    ("_COMMA", ","): "",
    ("_COLON", ":"): "",
    ("LPAR", "("): "",
    ("_RPAR", ")"): "",
    ("LSQB", "["): "",
    ("_RSQB", "]"): "",
    ("LBRACE", "{"): "",
    ("_RBRACE", "}"): "",
}
KEYWORDS = {spelling: token for token, twins in _WORDS.items() for spelling in (token[1], *twins.split())}
# Quotes carry no meaning, so `"red"` reads as `red`.
_TOKEN = re.compile(
    r"""([0-9]+)|([^\W\d][\w\u0300-\u036f]*)|(\.{2,3}|[=!<>]=|<>|&&|\|\||[^\s"'“”‘’\ufe0f\ufeff\u200b])"""
)
_ENDS_OPERAND = {"NUMBER", "WORD", "TRUTH", "POSITION", "_RPAR", "_RSQB", "_RBRACE"}


def tokens(text: str, deck: Deck) -> Iterator[Token]:
    """The rule's tokens, each holding its English word."""
    last = ""
    for match in _TOKEN.finditer(text):
        number, word, symbol = match.groups()
        if number:
            kind, value = "NUMBER", number
        elif word:
            kind, value = _word(fold(word), last, text[match.end() :].lstrip(), deck)
        else:
            kind, value = KEYWORDS.get(symbol) or _symbol(symbol, deck)
        if not kind:
            raise _unknown(match, last, deck)
        last = kind
        yield Token(kind, value, match.start(), end_pos=match.end())


def _word(word: str, last: str, rest: str, deck: Deck) -> tuple[str, str]:
    keyword = None if last == "_DOT" else KEYWORDS.get(word)
    if word not in deck.vocabulary:
        return keyword or ("", word)
    # A deck may use a keyword as a value (`e`, `first`); the place tells which is meant.
    opens = rest.startswith(("(", ".")) and not rest.startswith("..")
    if keyword and (last in _ENDS_OPERAND or opens or not deck.is_value(deck.vocabulary[word])):
        return keyword
    return "WORD", deck.vocabulary[word]


def _symbol(symbol: str, deck: Deck) -> tuple[str, str]:
    return next((("WORD", word) for word, symbols in deck.symbols.items() if symbol in symbols), ("", symbol))


def _near_miss(match: re.Match[str], known: list[str], deck: Deck) -> str:
    """A suggestion, in English if the rule says `card` or `prev`."""
    near = nearest(fold(match.group()), known)
    if near and re.search(r"\b(card|prev)\b", fold(match.string)):
        near = deck.vocabulary.get(near) or KEYWORDS[near][1]
    return did_you_mean(near)


def _unknown(match: re.Match[str], last: str, deck: Deck) -> ParseError:
    typed = match.group()
    if last == "_DOT":
        names = [fold(twin) for name in deck.attributes for twin in deck.spellings(name)]
        if near := _near_miss(match, names, deck):
            reason = Message("rules.misspelt_attribute", typed=typed, suggestion=near)
        else:
            reason = Message("rules.unknown_attribute", typed=typed, attributes=list(deck.attributes))
    elif match.group(2):
        near = _near_miss(match, [*deck.vocabulary, *KEYWORDS], deck)
        reason = Message("rules.unknown_word", typed=typed, suggestion=near)
    else:
        reason = Message("rules.unexpected_character", typed=typed)
    return ParseError(reason, match.string, match.start())
