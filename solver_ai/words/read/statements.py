"""Joining a sentence's statements into one rule: its demands, cases and exceptions.

First comes anaphora resolution, for what a statement leaves to its neighbours: `it`, `the same`, and a test
with no subject.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from ...cards.deck import Deck
from .connectives import disjoint, exclusive, is_relation
from .formulas import EARLIER, all_of, always, any_of, by_cases, chain, is_negative, negated, of, operands
from .numbers import wrapped, wrapping
from .sequences import bears_out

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


MAX_STATEMENTS = 10
Said = tuple[Statement, ...]
Row = tuple[str, str]  # a test and its arm


def say(role: str, body: str, test: str = "") -> Said:
    """A sentence of one statement."""
    return (Statement(role, body, test),)


def then(said: Said, more: Said) -> Said | None:
    """One statement after another."""
    return said + more if len(said + more) <= MAX_STATEMENTS else None


def overriding(said: Said) -> Said | None:
    """Cases after `except`."""
    return (said[0]._replace(role="exception"),) if len(said) == 1 and said[0].role == "row" else None


def formulas_of(deck: Deck, said: Sequence[Statement]) -> Iterator[str]:
    """Every rule that the statements may add up to."""
    remarks = {one.body for one in said if one.role == "remark"}
    if "void" in remarks:
        yield "false"  # no rule, and no costlier reading either
        return
    ignored = [f"{one.body}." for one in said if one.role == "ignore"]
    for plain in _resolved(deck, [one for one in said if one.role not in ("remark", "ignore")]):
        steps = any(one.role == "need" and wrapped(deck, one.body) for one in plain)
        turns = [one for one in plain if steps and _turns_the_corner(deck, one)]
        for text in _assembled(deck, [one for one in plain if one not in turns], "adding" in remarks):
            if any(card in text for card in ignored):
                continue
            if "wrap" in remarks or turns:
                text = wrapped(deck, text) or ""
            if "ace_high" in remarks:
                text = re.sub(r"\.(#|rank\b)", ".high_rank", text)
            yield text


def _turns_the_corner(deck: Deck, said: Statement) -> bool:
    """`After the king comes the ace`, which beside a step says that the numbers go round."""
    ends = re.fullmatch(r"prev\.# == (\w+) (?:@|card)\.# == (\w+)", f"{said.test} {said.body}")
    return bool(ends and wrapping(deck, "wrap", *ends.groups()))


def _assembled(deck: Deck, said: Sequence[Statement], adds: bool) -> list[str]:
    needs, mays, others = ([one.body for one in said if one.role == role] for role in ("need", "may", "else"))
    rows, exceptions = ([(one.test, one.body) for one in said if one.role == r] for r in ("row", "exception"))
    if exceptions and not rows and not others and needs in ([], ["true"]):
        return _withheld(mays, exceptions)
    if any(_defeats_itself(deck, *row) for row in rows) or _shifts_subject(deck, rows):
        return []
    if "false" in needs and len(needs) > 1:
        return []  # `no card…` opens a longer statement
    if len(others) > 1 or (others and said[0].role == "else"):
        return []
    counts = any(re.fullmatch(r"(@|card)\.# == [1-4]|@\.# <= [23]", need) for need in needs + mays)
    if counts and (rows or any(map(is_relation, needs))):
        return []  # in `never four in a row; up to three is fine`, three is no card
    if others and not rows and others[0] not in ("true", "false"):
        if len(needs) > 1:
            return []
        # `Clubs pass; the others only above 8.`
        mays += [need for need in needs if not is_negative(need)]
        rows, needs, mays = [(may, "true") for may in mays], [need for need in needs if is_negative(need)], []
    elif mays and rows and not needs and all(disjoint(deck, may, test) for may in mays for test, _ in rows):
        rows, mays = [(may, "true") for may in mays] + rows, []
    elif others == ["true"] and not rows and (mays or not all(map(_is_limit, needs))):
        return []
    bases = _bases(deck, needs, mays)
    if (needs or mays) and not bases:
        return []
    if not rows:
        texts = bases or others
    elif bases:
        texts = [text for base in bases for text in _beside(deck, base, rows, others)[: 1 if adds else 2]]
    else:
        texts = _cases(deck, rows, others)
    return [chain(exceptions, text) if exceptions else text for text in texts]


def _withheld(mays: Sequence[str], exceptions: Sequence[Row]) -> list[str]:
    """`Face cards are fine, unless…`: an exception to what is allowed bars it."""
    allowed = any_of(mays) if mays else "true"
    if any(arm != "true" for _, arm in exceptions):
        return [chain(exceptions, allowed)]
    barring = any_of([test for test, _ in exceptions])
    if is_relation(barring) and mays:
        return [chain([(barring, negated(allowed))], "true")]
    return [all_of([allowed, negated(barring)])]


def _defeats_itself(deck: Deck, test: str, arm: str) -> bool:
    """Whether a case is really a piece of a pattern, misread: `a face card, no face card`."""
    if re.search(r" (repeats|follows) \[", arm):
        return True
    # Or it has swallowed the next case: `faces must be black and numbers red`.
    parts = {arm, *operands(arm, "or")} - {"false"}
    return any(exclusive(deck, [test, part]) for part in parts)


def _shifts_subject(deck: Deck, rows: Sequence[Row]) -> bool:
    """Whether cases change cards midway. `If the last is red…, if black…` are cases of one card."""
    tests = [test for test, _ in rows]
    of_last = [
        test.replace("prev.", "card.") for test in tests if "card." not in test and "prev2" not in test
    ]
    own = [test for test in tests if not is_relation(test)]
    return any(always(deck, f"({one}) != ({other})") for one in of_last for other in own)


def _is_limit(need: str) -> bool:
    """Whether `the rest are free` can follow a demand."""
    return "not " in need or need.startswith("if ") or " != " in need


def _bases(deck: Deck, needs: list[str], mays: list[str]) -> list[str]:
    """The formulas for what holds in every case. Kinds that no card could be both of are a list."""
    kinds = [need for need in needs if not is_negative(need)]
    if len(kinds) > 1 and exclusive(deck, kinds):
        if any(is_relation(kind) and " and " not in kind for kind in kinds):
            return []  # `up, down` is a pattern
        needs, kinds = [any_of(kinds), *filter(is_negative, needs)], [any_of(kinds)]
    elif len(kinds) > 1 and always(deck, negated(all_of(kinds))):
        return []  # they are cases, and not demands
    if not mays:
        return [all_of(needs)] if needs else []
    bars, allowed = [need for need in needs if is_negative(need)], any_of(mays)
    if needs and exclusive(deck, [allowed, all_of(needs)]):  # `No face cards, but kings are fine.`
        return [any_of([all_of(needs), allowed])]
    if not kinds:
        return [all_of([allowed, *bars])]
    union = all_of([any_of([*mays, all_of(kinds)]), *bars])
    return [union] if exclusive(deck, [allowed, all_of(kinds)]) else [union, all_of([allowed, *needs])]


def _beside(deck: Deck, base: str, rows: Sequence[Row], others: Sequence[str]) -> list[str]:
    """Join a general demand and cases. A case that frees is an exception; another may add or replace."""
    free = [test for test, arm in rows if arm == "true"]
    if len(free) == len(rows) and others in ([], ["false"]):
        return [any_of([base, *free])]
    added = [all_of([base, text]) for text in _cases(deck, rows, others)]
    return added if others or is_negative(base) else [*added, chain(rows, base)]


def _cases(deck: Deck, rows: Sequence[Row], others: Sequence[str]) -> list[str]:
    tests = [test for test, _ in rows]
    if not others and all(arm == "true" for _, arm in rows):
        return [any_of(tests)] if rows[1:] and not any(map(is_relation, tests)) else []
    ordered = chain(rows, others[0]) if others else by_cases(deck, rows)
    if exclusive(deck, tests):
        return [ordered]
    # Where two cases meet, both hold; but one that frees a card may be meant to win.
    demands = [chain([row], "true") for row in rows if row[1] != "true"]
    together = all_of(demands + [any_of([*tests, other]) for other in others])
    free = [test for test, arm in rows if arm == "true"]
    return [any_of([*free, together]), ordered] if free or others else [together]


def implied(kind: str, body: str) -> list[Said]:
    """`Red means even` may speak of the card or of the one before; `the same colour means higher` can't."""
    cards = ["card"] if is_relation(kind) else ["prev", "card"]
    return [say("row", body, of(kind, card)) for card in cards]


def trailing(body: str, test: str) -> list[Said]:
    """A test after its arm. In `higher than the last if that one is red`, a pronoun may mean either card."""
    tests = [test, *(test.replace("^", card) for card in EARLIER.findall(body)[-1:])]
    return [say("row", body, one) for one in dict.fromkeys(tests)]


def from_then_on(said: Said, body: str) -> Said | None:
    """`After that…`, which follows what was said of the first positions."""
    return (*said, Statement("else", body)) if said[-1].test.startswith("position <") else None


def vice_versa(said: Said) -> Said | None:
    """A case, and the same with its two kinds of card changed over."""
    role, body, test = said[-1]
    if role != "row" or is_relation(body) or "prev." not in test or re.search(r"[@?]|card\.", test):
        return None
    return (*said, Statement("row", test.replace("prev.", "@."), of(body, "prev")))


def illustrated(deck: Deck, said: Said, kinds: Sequence[str], misfit: Said | None = None) -> Said | None:
    """A rule and an example, which adds nothing but must bear it out: `even, like 2 4 6`."""
    fits, body = any(bears_out(deck, text, kinds) for text in formulas_of(deck, said)), said[-1].body
    if fits and "$" not in body:
        return said
    return misfit if "#" in body or is_relation(body) else None  # `hearts: 2, 4, 6` may be a case


@dataclass
class _Context:
    """The cards and the attribute that the sentence has named so far."""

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


def _resolved(deck: Deck, said: Sequence[Statement]) -> Iterator[list[Statement]]:
    """The statements with their holes filled, in each way that is left open."""
    for subject in _subjects(deck, said):
        yield from _resolved_in(deck, said, _Context(subject))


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


def _resolved_in(deck: Deck, said: Sequence[Statement], context: _Context) -> Iterator[list[Statement]]:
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
    """A test with its subject filled in: one that names none has that of the test before it."""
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
