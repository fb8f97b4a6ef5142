"""The rule language's lexer and LALR parser, in English or Portuguese, whatever the letter case and accents.

The grammar is `grammar.lark`.
"""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, Tree, UnexpectedToken
from lark.lexer import Lexer

from ..cards.deck import Deck
from ..support.errors import InputError, ParseError
from ..support.messages import Message
from ..support.text import did_you_mean, fold, nearest

# Token type and English word, to its other spellings. A word's first is the one that Portuguese text uses.
_WORDS = {
    ("IF", "if"): "se",
    ("_THEN", "then"): "então",
    ("ELSE", "else"): "senão",
    ("_AND", "and"): "e && &",
    ("_OR", "or"): "ou || |",
    ("NOT", "not"): "não !",
    ("IN", "in"): "em",
    ("CASE", "case"): "caso",
    ("FOLLOWS", "follows"): "segue",
    ("REPEATS", "repeats"): "repete",
    ("TRUTH", "true"): "verdadeiro verdadeira",
    ("TRUTH", "false"): "falso falsa",
    ("POSITION", "position"): "posição",
    ("CARD", "card"): "carta",
    ("CARD", "prev"): "anterior",
    ("CARD", "prev2"): "anterior2",
    ("CARD", "prev3"): "anterior3",
    ("CARD", "first"): "primeira primeiro",
    ("CARD", "it"): "ela",
    ("FUNCTION", "abs"): "abs módulo",
    ("FUNCTION", "min"): "min mínimo",
    ("FUNCTION", "max"): "max máximo",
    ("FUNCTION", "gcd"): "mdc",
    ("FUNCTION", "prime"): "primo",
    ("FUNCTION", "count"): "contagem conta contar",
    ("FUNCTION", "total"): "soma",
    ("FUNCTION", "streak"): "sequência seguidas",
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
KEYWORDS = {
    fold(spelling) if spelling.isalpha() else spelling: token
    for token, twins in _WORDS.items()
    for spelling in (token[1], *twins.split())
}
_PORTUGUESE = {word: twins.split()[0] for (_, word), twins in _WORDS.items() if word.isalnum()}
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


MAX_CHARACTERS = 10_000
MAX_NESTING = 50
_NESTS = {"group", "negate", "minus", "conditional", "call", "case"}
# What to ask for when a kind of token could come next, the most telling first: a message, and its sign.
_EXPECTED = {
    "CARD": ("rules.expected_expression", ""),
    "NUMBER": ("rules.expected_constant", ""),
    "WORD": ("rules.expected_attribute", ""),
    "_DOT": ("rules.expected_dot", ""),
    "_THEN": ("rules.expected_then", ""),
    "_RPAR": ("rules.expected_sign", ")"),
    "_RSQB": ("rules.expected_comma_or", "]"),
    "_RBRACE": ("rules.expected_comma_or", "}"),
    "_COLON": ("rules.expected_sign", ":"),
    "_RANGE": ("rules.expected_sign", ".."),
    "LPAR": ("rules.expected_sign", "("),
    "LSQB": ("rules.expected_sign", "["),
    "LBRACE": ("rules.expected_sign", "{"),
}


class _Given(Lexer):
    """A lark lexer that hands over what `tokens` made."""

    def __init__(self, configuration: Any) -> None:
        pass

    def lex(self, given: list[Token]) -> Iterator[Token]:  # type: ignore[override]
        return iter(given)


@cache
def _parser() -> Lark:
    return Lark(Path(__file__).with_name("grammar.lark").read_text("utf-8"), parser="lalr", lexer=_Given)


def syntax_tree(text: str, deck: Deck) -> Tree[Token]:
    """Parse `text`, or raise an error that points at the place."""
    if len(text) > MAX_CHARACTERS:
        raise InputError.of("rules.too_long", characters=len(text), limit=MAX_CHARACTERS)
    given = list(tokens(text, deck))
    if not given:
        raise InputError.of("rules.empty")
    try:
        tree = _parser().parse(given)
    except UnexpectedToken as error:
        raise _syntax_error(error, text) from None
    _check_nesting(tree, text)
    return tree


def start_of(tree: Tree[Token] | Token) -> int:
    """Where a part of the rule starts in its text."""
    while isinstance(tree, Tree):
        tree = next(child for child in tree.children if child is not None)
    return tree.start_pos or 0


def _syntax_error(error: UnexpectedToken, text: str) -> ParseError:
    token = error.token
    expected = _expected(token, error.accepts or error.expected)
    if token.type == "$END":
        return ParseError(Message("rules.ends_too_soon", expected=expected), text, len(text.rstrip()))
    typed = text[token.start_pos : token.end_pos]
    return ParseError(Message("rules.unexpected", typed=typed, expected=expected), text, start_of(token))


def _expected(found: Token, accepted: set[str]) -> Message:
    if "$END" in accepted:
        return Message("rules.expected_end")
    if found.type in ("IF", "NOT") and "LPAR" in accepted:
        return Message("rules.expected_brackets_if" if found.type == "IF" else "rules.expected_brackets_not")
    if "LSQB" in accepted and "NUMBER" in accepted:
        return Message("rules.expected_constants")
    for kind, (code, sign) in _EXPECTED.items():
        if kind in accepted:
            return Message(code, sign=sign)
    return Message("rules.expected_in")


def _check_nesting(tree: Tree[Token], text: str) -> None:
    pending = [(tree, 0, "")]
    while pending:
        current, level, parent = pending.pop()
        # Printing adds brackets after `not` and `if`, which must not push a rule past the limit.
        free = current.data == "group" and parent in ("negate", "minus", "conditional", "case")
        level += current.data in _NESTS and not free
        if level > MAX_NESTING:
            raise ParseError(Message("rules.too_deep", limit=MAX_NESTING), text, start_of(current))
        pending.extend((child, level, current.data) for child in current.children if isinstance(child, Tree))


def in_portuguese(text: str, deck: Deck) -> str:
    """Translate canonical text word for word. A word stays English where its twin would be misread."""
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
    return "".join(pieces)
