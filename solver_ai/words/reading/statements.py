"""From the statements of a sentence to one rule: cases, exceptions, and words that point back."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from ...cards.deck import Deck
from .conditions import disjoint, is_relation
from .formulas import EARLIER, all_of, always, any_of, by_cases, chain, is_negative, negated, of, operands
from .numbers import wrapped

MAX_STATEMENTS = 10
Row = tuple[str, str]  # a test and its arm


class Statement(NamedTuple):
    """One thing that a sentence says."""

    # need: it must hold. may: such cards pass. row: a test and its arm. exception: a row that overrides.
    # else: for all other cases. focus, against: a card to look at, or to compare with.
    # remark: `wrap`, `ace_high` or `ace_low`.
    role: str
    body: str
    test: str = ""


def say(role: str, body: str, test: str = "") -> tuple[Statement, ...]:
    """A sentence of one statement."""
    return (Statement(role, body, test),)


def then(said: tuple[Statement, ...], more: tuple[Statement, ...]) -> tuple[Statement, ...] | None:
    """One statement after another."""
    return said + more if len(said + more) <= MAX_STATEMENTS else None


def overriding(said: tuple[Statement, ...]) -> tuple[Statement, ...] | None:
    """Cases after `except`."""
    return (said[0]._replace(role="exception"),) if len(said) == 1 and said[0].role == "row" else None


def adding(said: tuple[Statement, ...]) -> tuple[Statement, ...]:
    """Statements after `and`, which add to a demand and don't replace it."""
    return (*said, Statement("remark", "adding"))


def formulas_of(deck: Deck, said: Sequence[Statement]) -> Iterator[str]:
    """Every rule that the statements may add up to."""
    remarks = {one.body for one in said if one.role == "remark"}
    for resolved in _resolved(deck, [one for one in said if one.role != "remark"]):
        for text in _assembled(deck, resolved, "adding" in remarks):
            if "wrap" in remarks:
                text = wrapped(deck, text) or ""
            if "ace_high" in remarks:
                text = re.sub(r"\.(#|rank\b)", ".high_rank", text)
            yield text


def _resolved(deck: Deck, said: Sequence[Statement]) -> Iterator[list[Statement]]:
    """With `it`, `the same` and a test with no subject pointed at what came before."""
    done: list[Statement] = []
    subject, mentioned, other, attribute, unsure = "card", "prev", "?", "$", {"prev"}
    if said and said[-1].role == "against":
        said = [said[-1], *said[:-1]]
    for role, body, test in said:
        if role in ("focus", "against"):
            subject, mentioned, other = body if role == "focus" else subject, body, body
            continue
        if other == "?" and not any(
            EARLIER.search(f"{one.test} {one.body}") for one in [*done, Statement(role, body, test)]
        ):
            test, body = (re.sub(r"^([(not ]*)\^", r"\1card", text) for text in (test, body))
        head, *rest = operands(body, "and")
        if role in ("need", "may") and rest and len(operands(body, "or")) == 1:
            # `Red must be low, and black high`: what is set against another case's test is a test too.
            tests = [of(one.test, subject) for one in [*done, *said] if one.role == "row"]
            if tests and _exclusive(deck, [tests[0], _as_test(head, subject, done)]):
                role, test, body = "row", head, all_of(rest)
        test = _as_test(test.replace("^", mentioned), subject, done)
        if named := re.match(r"[(not ]*\b(card|prev[23]?|first)\.", test):
            subject = named[1]
        mentioned = [mentioned, *EARLIER.findall(test)][-1]
        if body == "opposite":
            body = negated(done[-1].body) if done and done[-1].role == "row" else "?"
        body = body.replace("^", mentioned)
        parts = []
        for text in (test, body):
            attribute = [attribute, *re.findall(r"@?\.([\w#]+) [=!]= [?\w]+\.\1", text)][-1]
            # `The same colour and suit as the first` names the card once, at the end.
            text = re.sub(
                r"\?(?=.*?\b(prev[23]?|first)\.)", lambda found: found[1], text.replace("$", attribute)
            )
            parts.append(text.replace("?", other))
            unsure |= {mentioned, *EARLIER.findall(text)} if "?" in parts[-1] else set()
            mentioned = [mentioned, *EARLIER.findall(text)][-1]
        done.append(Statement(role, parts[1], parts[0]))
    names = ["$"]
    if any("$" in one.body + one.test for one in done):
        names = [
            name for name, known in deck.attributes.items() if known.kind == "category" or not known.source
        ]
    for card, name in product(sorted(unsure), names[:4]):
        holes = str.maketrans({"?": card, "$": name})
        yield [Statement(role, body.translate(holes), test.translate(holes)) for role, body, test in done]


def _as_test(test: str, subject: str, before: Sequence[Statement]) -> str:
    """A test with no subject has that of the test before it."""
    if before and before[-1].test.startswith("position % 2") and (parity := _parity(test)):
        return f"position % 2 == {parity}"
    return of(test, "card" if is_relation(test) else subject)


def _parity(test: str) -> str:
    """1 for `the odd ones`, 0 for `the even ones`, else nothing."""
    found = re.fullmatch(r"(?:@|card)\.(?:parity == (odd|even)|# % 2 == ([01]))", test)
    return (found[2] or str(int(found[1] == "odd"))) if found else ""


def _assembled(deck: Deck, said: Sequence[Statement], adds: bool) -> list[str]:
    needs, mays, others = ([one.body for one in said if one.role == role] for role in ("need", "may", "else"))
    rows, exceptions = ([(one.test, one.body) for one in said if one.role == r] for r in ("row", "exception"))
    if len(others) > 1 or (others and said[0].role == "else"):
        return []
    if mays and any(is_negative(need) and "prev2" in need for need in needs):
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
    if not rows:
        texts = bases or others
        if others and bases and others[0] not in ("true", "false"):
            texts = [all_of([base, others[0]]) for base in bases]
    elif bases:
        texts = [text for base in bases for text in _beside(deck, base, rows, others)[: 1 if adds else 2]]
    else:
        texts = _cases(deck, rows, others)
    return [chain(exceptions, text) if exceptions else text for text in texts]


def _exclusive(deck: Deck, conditions: Sequence[str]) -> bool:
    return all(always(deck, negated(all_of(pair))) for pair in combinations(conditions, 2))


def _is_limit(need: str) -> bool:
    """Whether `the rest are free` can follow it."""
    return "not " in need or need.startswith("if ") or " != " in need


def _bases(deck: Deck, needs: Sequence[str], mays: Sequence[str]) -> list[str]:
    """What holds in every case. Kinds that no card could be both of are a list."""
    kinds = [need for need in needs if not is_negative(need)]
    if len(kinds) > 1 and _exclusive(deck, kinds):
        needs, kinds = [any_of(kinds), *filter(is_negative, needs)], [any_of(kinds)]
    if not mays:
        return [all_of(needs)] if needs else []
    bars = [need for need in needs if is_negative(need)]
    if not kinds:
        return [all_of([any_of(mays), *bars])]
    union = all_of([any_of([*mays, all_of(kinds)]), *bars])
    return [union] if disjoint(deck, any_of(mays), all_of(kinds)) else [union, all_of([any_of(mays), *needs])]


def _beside(deck: Deck, base: str, rows: Sequence[Row], others: Sequence[str]) -> list[str]:
    """A general demand, and cases. One that frees is an exception; another may add to it or replace it."""
    free = [test for test, arm in rows if arm == "true"]
    if len(free) == len(rows) and others in ([], ["false"]):
        return [any_of([base, *free])]
    added = [all_of([base, text]) for text in _cases(deck, rows, others)]
    return added if others or is_negative(base) else [*added, chain(rows, base)]


def _cases(deck: Deck, rows: Sequence[Row], others: Sequence[str]) -> list[str]:
    if not others and all(arm == "true" and not is_relation(test) for test, arm in rows):
        return [any_of([test for test, _ in rows])] if len(rows) > 1 else []
    ordered = chain(rows, others[0]) if others else by_cases(deck, rows)
    tests = [test for test, _ in rows]
    if _exclusive(deck, tests):
        return [ordered]
    # Where two cases meet, both hold; but one that frees a card may be meant to win.
    demands = [chain([row], "true") for row in rows if row[1] != "true"]
    together = all_of(demands + [any_of([*tests, other]) for other in others])
    free = [test for test, arm in rows if arm == "true"]
    return [any_of([*free, together]), ordered] if free or others else [together]
