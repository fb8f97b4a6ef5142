"""From the statements of a sentence to one rule: demands, cases and exceptions."""

import re
from collections.abc import Iterator, Sequence

from ...cards.deck import Deck
from .conditions import disjoint, exclusive, is_relation
from .formulas import EARLIER, all_of, always, any_of, by_cases, chain, is_negative, negated, of, operands
from .numbers import wrapped, wrapping
from .references import Statement, resolved
from .sequences import bears_out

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
        yield "false"  # no rule, and no dearer reading either
        return
    ignored = [f"{one.body}." for one in said if one.role == "ignore"]
    for plain in resolved(deck, [one for one in said if one.role not in ("remark", "ignore")]):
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
    """Such a case is a piece of a pattern, misheard: `a face card, no face card`."""
    if re.search(r" (repeats|follows) \[", arm):
        return True
    # Or it has swallowed the next case: `faces must be black and numbers red`.
    parts = {arm, *operands(arm, "or")} - {"false"}
    return any(exclusive(deck, [test, part]) for part in parts)


def _shifts_subject(deck: Deck, rows: Sequence[Row]) -> bool:
    """`If the last is red…, if black…` are cases of one card."""
    tests = [test for test, _ in rows]
    of_last = [
        test.replace("prev.", "card.") for test in tests if "card." not in test and "prev2" not in test
    ]
    own = [test for test in tests if not is_relation(test)]
    return any(always(deck, f"({one}) != ({other})") for one in of_last for other in own)


def _is_limit(need: str) -> bool:
    """Whether `the rest are free` can follow it."""
    return "not " in need or need.startswith("if ") or " != " in need


def _bases(deck: Deck, needs: list[str], mays: list[str]) -> list[str]:
    """What holds in every case. Kinds that no card could be both of are a list."""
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
    """A general demand, and cases. One that frees is an exception; another may add to it or replace it."""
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
