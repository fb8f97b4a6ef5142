"""From a rule's text to its syntax tree, within the limits."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, Tree, UnexpectedToken
from lark.lexer import Lexer

from ..cards.deck import Deck
from ..support.errors import InputError, ParseError
from ..support.messages import Message
from .lexer import tokens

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
    """Hands lark the tokens that `lexer.tokens` made."""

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
    _check_brackets(given, text)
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


def _too_deep(text: str, offset: int) -> ParseError:
    return ParseError(Message("rules.too_deep", limit=MAX_NESTING), text, offset)


def _check_brackets(given: list[Token], text: str) -> None:
    depth = 0
    for token in given:
        depth += (token.type == "LPAR") - (token.type == "_RPAR")
        if depth > MAX_NESTING:
            raise _too_deep(text, start_of(token))


def _check_nesting(tree: Tree[Token], text: str) -> None:
    pending = [(tree, 0, "")]
    while pending:
        current, level, parent = pending.pop()
        # Printing adds brackets after `not` and `if`, which must not push a rule past the limit.
        free = current.data == "group" and parent in ("negate", "minus", "conditional", "case")
        level += current.data in _NESTS and not free
        if level > MAX_NESTING:
            raise _too_deep(text, start_of(current))
        pending.extend((child, level, current.data) for child in current.children if isinstance(child, Tree))
