"""What a statement leaves to its neighbours: `it`, `the same`, and a test with no subject."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from ...cards.deck import Deck
from .conditions import disjoint, exclusive, is_relation
from .formulas import EARLIER, all_of, negated, of, operands

MAX_ATTRIBUTES = 4  # readings of a bare `the same`
_LEADING_IT = re.compile(r"^((?:[( ]|not|abs)*)\^")


class Statement(NamedTuple):
    """One thing that a sentence says."""

    # need: it must hold. may: such cards pass. row: a test and its arm. exception: a row that overrides.
    # else: for all other cases. focus, against: a card to look at, or to compare with.
    # remark: `wrap`, `ace_high` or `ace_low`. ignore: a card that the rule doesn't look at.
    role: str
    body: str
    test: str = ""


@dataclass
class _Context:
    """What has been named so far."""

    subject: str = "card"  # of the last test
    mentioned: str = ""  # the last earlier card
    other: str = "?"  # the card that the listener was told to compare with
    attribute: str = "$"
    candidates: set[str] = field(default_factory=lambda: {"prev"})  # for a comparison that names no card

    def completed(self, text: str) -> str:
        signs = "[=!]=" if self.attribute != "$" or re.search(r"[=!]= \?", text) else "[=!<>]=?"
        self.attribute = [self.attribute, *re.findall(rf"\.([\w#]+) {signs} [?\w]+\.\1", text)][-1]
        text = text.replace("$", self.attribute).replace("^", self.mentioned or "prev")
        # `The same colour and suit as the first` names the card once, at the end.
        text = re.sub(r"\?(?=.*?\b(prev[23]?|first)\.)", lambda found: found[1], text).replace(
            "?", self.other
        )
        named = EARLIER.findall(text)
        if "?" in text:
            self.candidates.update(named, [self.mentioned or "prev"])
        self.mentioned = "prev" if "prev" in named else [self.mentioned, *named][-1]
        return text


def resolved(deck: Deck, said: Sequence[Statement]) -> Iterator[list[Statement]]:
    """The statements with their holes filled, in each way that is left open."""
    for subject in _subjects(deck, said):
        yield from _resolved(deck, said, _Context(subject))


def _subjects(deck: Deck, said: Sequence[Statement]) -> list[str]:
    """Whom the first test is about, if it doesn't say: `if red, black` and `if red, go up`."""
    role, body, test = next((one for one in said if one.test or one.role == "focus"), Statement("", ""))
    if role == "exception" and "@" in test and not is_relation(test) and "?" in said[0].body:
        return ["card", "prev"]  # `higher, unless it's a king`
    if role != "row" or "@" not in test or is_relation(test) or body == "false":
        return ["card"]
    if disjoint(deck, test, body):
        return ["prev"]
    return ["card", "prev"] if "?" in body else ["card"]


def _resolved(deck: Deck, said: Sequence[Statement], context: _Context) -> Iterator[list[Statement]]:
    done: list[Statement] = []
    if said and said[-1].role == "against":
        said = [said[-1], *said[:-1]]
    for role, body, test in _with_cases(deck, said):
        if role in ("focus", "against"):
            context.subject = body if role == "focus" else context.subject
            context.mentioned = context.other = body
            continue
        # What is demanded of `ela` is demanded of the card; so is a test of it, if no other has been named.
        body = _LEADING_IT.sub(r"\1card", body)
        test = test if context.mentioned else _LEADING_IT.sub(r"\1card", test)
        test = context.completed(_as_test(test, context.subject, done[-1].test if done else ""))
        context.subject = _subject(test) or context.subject
        if body == "opposite":
            body = negated(done[-1].body) if done and done[-1].role == "row" else "?"
        done.append(Statement(role, context.completed(body), test))
    names = ["$"]
    if any("$" in one.body + one.test for one in done):
        names = [
            name for name, known in deck.attributes.items() if known.kind == "category" or not known.source
        ]
    for card, name in product(sorted(context.candidates), names[:MAX_ATTRIBUTES]):
        holes = str.maketrans({"?": card, "$": name})
        yield [Statement(role, body.translate(holes), test.translate(holes)) for role, body, test in done]


def _with_cases(deck: Deck, said: Sequence[Statement]) -> Iterator[Statement]:
    """`Red must be low, and black high`: what is set against another case's test is a test too."""
    rival = next((one.test for one in said if one.role == "row"), "")
    pending = list(said)

    def is_a_test(part: str) -> bool:
        return exclusive(deck, [rival, _as_test(part, _subject(rival) or "card", rival)])

    while pending:
        one = pending.pop(0)
        if rival and one.role in ("need", "may") and len(operands(one.body, "or")) == 1:
            parts = operands(one.body, "and")
            if not parts[1:] and pending and pending[0].role == "need" and is_a_test(parts[0]):
                parts.append(pending.pop(0).body)
            if parts[1:] and is_a_test(parts[0]):
                one = Statement("row", all_of(parts[1:]), parts[0])
            elif parts[1:] and rival.startswith("position") and is_a_test(parts[-1]):
                one = Statement("row", all_of(parts[:-1]), parts[-1])
        yield one


def _subject(test: str) -> str:
    found = re.match(r"[(not ]*\b(card|prev[23]?|first)\.", test)
    return found[1] if found else ""


def _as_test(test: str, subject: str, before: str) -> str:
    """A test with no subject has that of the test before it."""
    if before.startswith("position % 2") and (parity := _parity(test)):
        return f"position % 2 == {parity}"
    value = re.fullmatch(r"\w+\.(\w+) == \w+", before)
    if value and re.fullmatch(rf"(@|card)\.{value[1]} != \?\.{value[1]}", test):
        return negated(before)  # `if it is a heart…, if it is another suit…`
    pair = re.fullmatch(r"prev\.(\S+) [=!]= prev2\.\1", before)
    if pair and (again := re.fullmatch(rf"@\.(\$|{re.escape(pair[1])}) ([=!]=) \?\.\1", test)):
        return f"prev.{pair[1]} {again[2]} prev2.{pair[1]}"  # `if the last two differ…, if they match…`
    return of(test, "card" if is_relation(test) else subject)


def _parity(test: str) -> str:
    """1 for `the odd ones`, 0 for `the even ones`, else nothing."""
    found = re.fullmatch(r"(?:@|card)\.(?:parity == (odd|even)|# % 2 == ([01]))", test)
    return (found[2] or str(int(found[1] == "odd"))) if found else ""
