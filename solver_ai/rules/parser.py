"""From a rule's text to its syntax tree, within the limits."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, Tree, UnexpectedToken
from lark.lexer import Lexer

from ..cards.deck import Deck
from ..support.errors import InputError, ParseError
from ..support.messages import quoted
from .lexer import tokens

MAX_CHARACTERS = 10_000
MAX_NESTING = 50
_NESTS = {"group", "negate", "minus", "conditional", "call", "case"}
_EXPECTED = {
    "CARD": "a condition or a value",
    "NUMBER": "a constant",
    "WORD": "an attribute",
    "_DOT": "'.' and an attribute",
    "_THEN": "'then'",
    "_RPAR": "')'",
    "_RSQB": "',' or ']'",
    "_RBRACE": "',' or '}'",
    "_COLON": "':'",
    "_RANGE": "'..'",
    "LPAR": "'('",
    "LSQB": "'['",
    "LBRACE": "'{'",
    "IN": "'in'",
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
        raise InputError(f"the rule has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
    given = list(tokens(text, deck))
    if not given:
        raise InputError("the rule is empty")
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
    token, accepted = error.token, error.accepts or error.expected
    expected = next((words for kind, words in _EXPECTED.items() if kind in accepted and kind != "IN"), None)
    if "$END" in accepted:
        expected = "'and', 'or' or the end of the rule"
    elif token.type in ("IF", "NOT") and "LPAR" in accepted:
        expected = f"brackets around this '{token}'"
    elif "LSQB" in accepted and "NUMBER" in accepted:
        expected = "constants, as in 5..9 or {1, 4..6}"
    expected = expected or _EXPECTED["IN"]
    if token.type == "$END":
        return ParseError(f"the rule ends too soon; expected {expected}", text, len(text.rstrip()))
    typed = text[token.start_pos : token.end_pos]
    return ParseError(f"unexpected {quoted(typed)}; expected {expected}", text, start_of(token))


def _too_deep(text: str, offset: int) -> ParseError:
    return ParseError(f"the rule is nested past the limit of {MAX_NESTING} levels", text, offset)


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
