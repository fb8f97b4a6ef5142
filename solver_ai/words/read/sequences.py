"""Semantic actions that span the trail: patterns, cycles, runs and quotas."""

import re
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from ...cards.deck import Deck
from ...rules.nodes import OPPOSITE
from .comparisons import each, last
from .connectives import Rivals, disjoint, is_relation
from .formulas import all_of, always, any_of, bracketed, cards_of, negated, of, rule_of

MAX_PATTERN = 64
_VALUE = re.compile(r"@\.(\w+|#) == (\w+)")
_LIKENESS = re.compile(r"@\.[^?]+ == \?\.[^?]+")
UP, DOWN = "@.# > ?.#", "@.# < ?.#"


def more(count: str, extra: str = "1") -> str | None:
    """A count, moved by `extra`."""
    return str(int(count) + int(extra)) if count.isdigit() else None


def copies(count: str, kind: str) -> tuple[str, ...] | None:
    """`three reds`, as items of a pattern."""
    return (kind,) * int(count) if count.isdigit() and 0 < int(count) <= MAX_PATTERN else None


def followed(items: tuple[str, ...], others: tuple[str, ...], place: str = "") -> tuple[str, ...] | None:
    """A pattern with more items; if they name their `place`, it must be the next."""
    fits = len(items + others) <= MAX_PATTERN and place in ("", str(len(items) + 1))
    return items + others if fits else None


def _values(items: Sequence[str]) -> tuple[str, str] | None:
    """The attribute and its values, if each item is one value of one attribute."""
    found = [match for item in items if (match := _VALUE.fullmatch(item))]
    if len(found) < len(items) or len({match[1] for match in found}) != 1:
        return None
    return found[0][1], ", ".join(match[2] for match in found)


def repeating(deck: Deck, items: Sequence[str]) -> str | None:
    """A pattern that starts at position 1."""
    if values := _values(items):
        return "@.{} repeats [{}]".format(*values)
    kinds = list(dict.fromkeys(items))
    if len(kinds) == 1 or (len(kinds) == 2 and _opposites(deck, *kinds)):
        truths = ", ".join(str(item == kinds[0]).lower() for item in items)
        return f"{bracketed(kinds[0])} repeats [{truths}]"
    arms = [f"{(place + 1) % len(items)}: {item}" for place, item in enumerate(items)]
    return f"case position % {len(items)} {{{', '.join(arms)}}}"


def repeating_runs(deck: Deck, runs: Sequence[tuple[str, ...]]) -> str | None:
    """A pattern that starts at position 1, from runs of items."""
    return repeating(deck, [item for run in runs for item in run])


def bracket_list(items: Sequence[str], before: str) -> str:
    """`before [a, b]`."""
    return f"{before} [{', '.join(items)}]"


def _opposites(deck: Deck, one: str, other: str) -> bool:
    return always(deck, f"{bracketed(one)} != {bracketed(other)}")


def alternating(deck: Deck, one: str, other: str = "other") -> Rivals:
    """A kind and another take turns, or all `other` cards. Going up and down may start either way."""
    if {one, other} == {UP, DOWN}:
        turning = f"if prev.# > prev2.# then {DOWN} else {UP}".replace("?", "prev")
        return [turning, f"if position % 2 == 0 then {one} else {other}"]
    if is_relation(one + other):
        return None
    turns = f"{bracketed(one)} != {bracketed(of(one, 'prev'))}"
    if other == "other" or _opposites(deck, one, other):
        return turns
    return all_of([any_of([one, other]), turns]) if disjoint(deck, one, other) else None


def every_other(deck: Deck, kind: str) -> Rivals:
    """`Every other card`: the kind takes turns with the rest, or has the odd or the even positions."""
    turns = alternating(deck, kind)
    return (
        [turns, *(f"if position % 2 == {odd} then {kind}" for odd in (0, 1))]
        if isinstance(turns, str)
        else None
    )


def looping(deck: Deck, items: Sequence[str], cue: str = "") -> Rivals:
    """A list that goes on and on. Values that differ make a cycle, unless the `cue` is where to `start`."""
    size = next(n for n in range(1, len(items) + 1) if items[n:] == items[:-n] and _whole(items, n))
    period, kinds = items[:size], set(items)
    if len(kinds) < 2:
        return None
    if not cue and len(kinds) == len(items) and (size < 3 or not always(deck, any_of(items))):
        return None  # a plain list of what may be played
    if "true" in kinds:  # `anything, anything, red`
        return repeating(deck, period) if cue else None
    if kinds == {UP, DOWN} and size == 2:
        return alternating(deck, *period)
    if not all(
        one == other or disjoint(deck, one, other) or other == negated(one)
        for one in kinds
        for other in kinds
    ):
        return None
    if cue == "start" or len(kinds) < size:
        return repeating(deck, period)
    if size == 2:
        return alternating(deck, *period)
    if not (values := _values(period)):
        return None
    cycle = "@.{} follows [{}]".format(*values)
    return cycle if always(deck, any_of(period)) else [cycle, "@.{} repeats [{}]".format(*values)]


def _whole(items: Sequence[str], size: int) -> bool:
    """Whether the list is whole turns of that size, or turns and the start of another."""
    runs = [len(list(run)) for _, run in groupby(items)]
    again = runs[0] == runs[-1] == len(items) - size and len(set(runs)) == 1  # `red, black, red`
    return len(items) % size == 0 or again or len(items) > 2 * size


def bears_out(deck: Deck, text: str, kinds: Sequence[str]) -> bool:
    """Whether cards of these kinds illustrate a rule: as a trail, or as what it accepts or bars."""
    shown = [cards_of(deck, kind) or frozenset() for kind in kinds]
    if (rule := rule_of(deck, text)) is None or not is_relation(text):
        named = cards_of(deck, text.removeprefix("not ")) or frozenset()
        return all(cards <= named for cards in shown)
    trails: dict[int, tuple[int, ...]] = {-1: ()}  # one for each last card
    for cards in shown:
        verdicts = {trail: rule.accepted_after(np.array(trail, np.uint8)) for trail in trails.values()}
        trails = {card: (*trail, card) for trail in verdicts for card in cards if verdicts[trail][card]}
    return len(shown) > 1 and bool(trails)


def run_of(count: str, kind: str, newest: str = "card") -> str | None:
    """The condition that so many cards in a row, from `newest` back, are of a kind or alike."""
    alike = bool(_LIKENESS.fullmatch(kind))
    if not count.isdigit() or int(count) < 2 or (is_relation(kind) and not alike):
        return None
    if cards := last(count, newest):
        return each(kind, cards)
    streak = f"streak({of(kind, 'it').replace('?', newest)}) >= {int(count) - (newest == 'card')}"
    return streak if alike or newest != "card" else all_of([kind, streak])


def run_now(run: tuple[str, str]) -> str | None:
    """The condition that the card completes a run."""
    return run_of(*run)


def run_before(run: tuple[str, str]) -> str | None:
    """The condition that the trail ends in a run."""
    return run_of(*run, "prev")


def longer_run(run: tuple[str, str]) -> tuple[str, str]:
    """A run of one more."""
    return more(run[0]) or "", run[1]


def quota(count: str, kind: str) -> str | None:
    """The condition that the trail never holds so many cards of a kind, or alike."""
    if not count.isdigit() or int(count) < 2:
        return None
    room = f"count({of(kind, 'it').replace('?', 'card')}) < {int(count) - 1}"
    if "?" in kind:
        return room if " != " not in kind else None
    return None if is_relation(kind) else f"if {bracketed(kind)} then {room}"


def never_twice(same: str, count: str) -> list[str | None]:
    """`Never the same suit twice`: in a row, or on the whole trail."""
    run = run_of(count, same) if "?" in same else None
    return [negated(run), quota(count, same)] if run else []


def seen(kind: str) -> str | None:
    """The condition that the trail already has a card like this one."""
    return (
        f"count({of(kind, 'it').replace('?', 'card')}) > 0"
        if " == ?" in kind and "not " not in kind
        else None
    )


def same_card(deck: Deck) -> str:
    """The condition that two cards are copies of one."""
    return all_of([f"@.{attribute.name} == ?.{attribute.name}" for attribute in deck.printed])


def places(numbers: Sequence[str]) -> str | None:
    """The condition that the position is in a series: `3, 6, 9 and so on`."""
    if len(numbers) < 2 or not all(number.isdigit() for number in numbers):
        return None
    first, step = int(numbers[0]), int(numbers[1]) - int(numbers[0])
    if not 0 < first <= step or [int(n) for n in numbers] != [first + step * n for n in range(len(numbers))]:
        return None
    return f"position % {step} == {first % step}"


def place_in(period: str, place: str) -> str | None:
    """`of every three cards, the third`."""
    return places([place, more(place, period) or ""]) if period.isdigit() else None


def run_limit(most: str, alike: str) -> str:
    """At most so many cards alike in a row."""
    return f"streak({of(alike, 'it').replace('?', 'card')}) < {most}"


def grouped(kind: str, operator: str, other: str) -> str:
    """The condition that two cards are on the same side of a two-way split, or on opposite sides."""
    return f"{bracketed(kind)} {operator} {bracketed(of(kind, other))}"


def every_so_many(count: str, change: str) -> list[str] | None:
    """`The colour changes every two cards`: by the position, or after a run of that length."""
    if not count.isdigit() or not 2 <= int(count) <= 3 or " != ?" not in change:
        return None
    same = change.replace(" != ?", " == ?")
    tests = [f"position % {count} == 1", run_before((count, same))]
    return [f"if {test} then {change} else {same}" for test in tests]


def switching(count: str, same: str) -> list[str] | None:
    """`Two of a colour, then switch`: just so many, or so many at most."""
    change = same.replace(" == ?", " != ?")
    blocks = every_so_many(count, change) if change != same else None
    capped = f"if {run_before((count, same))} then {change}"
    return blocks and [text.replace("?", "prev") for text in (*blocks, capped)]


def hopping(hops: tuple[str, ...], start: str, end: str) -> tuple[str, ...] | None:
    """`…and clubs to spades`, which goes on from where the last hop ended."""
    return (*hops, end) if hops[-1] == start else None


def on_the_trail(kind: str) -> str | None:
    """The condition that the trail has a card of this kind."""
    return None if is_relation(kind) else f"count({of(kind, 'it')}) > 0"


def against_all(text: str) -> str | None:
    """A relation to every card of the trail."""
    if not (found := re.fullmatch(r"@\.([^?]+) ([=!<>]=?) \?\.\1", text)):
        return None
    return f"count(card.{found[1]} {OPPOSITE[found[2]]} it.{found[1]}) == 0"


def recounted(run: tuple[str, str], count: str) -> tuple[str, str] | None:
    """The run that is barred after one that is allowed: `two in a row, but not three`."""
    return (count, run[1]) if count == more(run[0]) else None


def in_blocks(count: str, items: tuple[str, ...]) -> tuple[str, ...] | None:
    """A pattern `in twos`: each item so many times, unless its runs or its whole are of that length."""
    runs = {len(list(run)) for _, run in groupby(items)}
    if not count.isdigit() or int(count) * len(items) > MAX_PATTERN:
        return None
    if runs == {1}:
        return tuple(item for item in items for _ in range(int(count))) if len(items) == 2 else None
    return items if runs == {int(count)} or len(items) == int(count) else None


def apart(one: str, other: str) -> str | None:
    """The condition that two kinds never lie side by side, in either order."""
    if is_relation(one + other):
        return None
    orders = dict.fromkeys([(one, other), (other, one)])
    return negated(any_of([all_of([card, of(before, "prev")]) for card, before in orders]))
