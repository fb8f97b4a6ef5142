"""Reading the grammars in `lexicons/`, whose notation `own.grammar` explains."""

import ast
import inspect
import re
import string
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import product
from typing import Any

from ...cards.deck import Deck
from ...support.messages import Lang, templates
from ..grammar import LEXICONS, lexicon
from ..lexicon import forms
from . import conditions, formulas, likenesses, numbers, sequences, statements
from .chart import Meaning, Production
from .patterns import Slot, Trie, slot
from .tokens import lowered

Action = Callable[[Deck, tuple[Meaning, ...]], Meaning]
LINE = re.compile(r"(\S+) := (.+?)(?: +=> (.+?))?(?: +~(-?\d+))?")
_PHRASE = re.compile(r"<(\w+)([^>]*)>(.*)")
PARTS = "abcdef"
_FUNCTIONS = {
    name: function
    for module in (formulas, conditions, likenesses, numbers, sequences, statements)
    for name, function in vars(module).items()
    if callable(function)
}


@cache
def grammar(name: str, lang: Lang) -> Trie[Production]:
    """The productions of `lexicons/NAME.grammar`, with the catalogue's phrases in `lang`."""
    trie: Trie[Production] = Trie()
    lines = [line.strip() for line in (LEXICONS / f"{name}.grammar").read_text("utf-8").splitlines()]
    lines = [line for line in lines if line and not line.startswith("#")]
    known = lexicon(lang)
    joining = {"and": known.and_word, "or": known.or_word}
    for line in [*lines, *_lists(lines)]:
        found = LINE.fullmatch(line)
        assert found, line
        category, written, action, cost = found.groups()
        pattern: list[Slot] = []
        order: Sequence[int] = ()
        if phrase := _PHRASE.fullmatch(written):
            pattern, order = _phrase(phrase[1], dict(pair.split("=") for pair in phrase[2].split()), lang)
            written = phrase[3]
        pattern += [slot(re.sub(r"^(and|or)\b", lambda m: joining[m[0]], one)) for one in written.split()]
        trie.add(pattern, Production(category, _action(action, order), int(cost or 0)))
    return trie


def literal_words(trie: Trie[Production]) -> set[str]:
    """The words that a grammar names itself."""
    own = {symbol for symbol in trie.after if not symbol[0].isupper()}
    return own.union(*map(literal_words, trie.by_slot.values()))


def _lists(lines: Sequence[str]) -> Iterator[str]:
    """The productions behind each `Item*joiner`."""
    for item, joiner in sorted(set(re.findall(r"\b([A-Z]\w*)\*(\w+|[,;→])", " ".join(lines)))):
        name = f"{item}*{joiner}"
        yield f"{name} := {item} => (a,)"
        if joiner in ("and", "or"):
            yield f"{name}… := {item} => (a,)"
            yield f"{name}… := {name}… , {joiner}? {item} => longer(a, b)"
            yield f"{name} := {name}… ,? {joiner} {item} => longer(a, b) ~1"
        else:
            yield f"{name} := {name} {joiner} {item} => longer(a, b)"


def _phrase(code: str, blanks: dict[str, str], lang: Lang) -> tuple[list[Slot], list[int]]:
    """One of the describer's phrases as a pattern, and where each of `blanks` comes in it."""
    pattern, met, known = [], [], lexicon(lang)
    articles = {*known.small_words["a"].forms, *known.small_words["the"].forms}
    for text, blank, spec, _ in string.Formatter().parse(templates("phrases")[code][lang]):
        genders = (spec or "").split("/")
        fixed = [{word} if word in articles else {word, *forms(word, lang)} for word in lowered(text)]
        agreeing = [set(words) for words in zip(*map(lowered, genders), strict=True)] if genders[1:] else []
        pattern += [Slot(frozenset(words)) for words in fixed + agreeing if not words <= articles]
        if blank and not agreeing:
            pattern.append(slot(blanks[blank]))
            met.append(blank)
    return pattern, [met.index(blank) for blank in blanks if blank in met]


def _action(written: str | None, order: Sequence[int]) -> Action:
    if written is None:
        return lambda deck, parts: parts[0] if parts else ""
    action = _compiled(ast.parse(written, mode="eval").body)
    if list(order) == sorted(order):
        return action
    return lambda deck, parts: action(deck, (*[parts[place] for place in order], *parts[len(order) :]))


def _compiled(node: ast.expr) -> Action:
    match node:
        case ast.Name(name):
            return lambda deck, parts: parts[PARTS.index(name)]
        case ast.Constant(str() as template):
            return lambda deck, parts: formulas.filled(template, parts)
        case ast.Tuple(items):
            return _call(lambda *meanings: meanings, [_compiled(item) for item in items])
        case ast.List(items):
            inner = [_compiled(item) for item in items]
            return lambda deck, parts: [one for action in inner for one in _rivals(action(deck, parts))]
        case ast.Call(ast.Name(name), arguments):
            return _call(_FUNCTIONS[name], [_compiled(argument) for argument in arguments])
    raise ValueError(ast.unparse(node))


def _call(function: Callable[..., Any], arguments: Sequence[Action]) -> Action:
    takes_deck = "deck" in inspect.signature(function).parameters

    def call(deck: Deck, parts: tuple[Meaning, ...]) -> Meaning:
        given = [argument(deck, parts) for argument in arguments]
        if None in given:
            return None
        if not any(isinstance(one, list) for one in given):
            return apply(deck, given)
        return [one for chosen in product(*map(_rivals, given)) for one in _rivals(apply(deck, chosen))]

    def apply(deck: Deck, given: Sequence[Meaning]) -> Meaning:
        return function(deck, *given) if takes_deck else function(*given)

    return call


def _rivals(made: Meaning) -> list[Meaning]:
    return [one for one in (made if isinstance(made, list) else [made]) if one is not None]
