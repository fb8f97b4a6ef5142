"""Hypotheses as records of eight small numbers, and which cards they accept.

A record is a depth, up to three steps (test, arm) and a last literal, read as `if test then arm else ...`.
An arm of NEVER makes the step an `and`, and ALWAYS an `or`. A rule of any other shape is WRITTEN out as code.
"""

from typing import NamedTuple

import numpy as np

from ..rules.machine import evaluate
from ..rules.probes import WALKS
from ..support.jit import Array, helper, inline, popcount
from ..support.randomness import below, mix
from .circuit import CircuitState
from .library import Judging, allowed, look_after

DEPTH, LAST, RECORD = 0, 7, 8  # fields, and how many
WRITTEN = 4  # in place of a depth; the first test and arm then hold its number
FIELD = np.uint16


class Written(NamedTuple):
    """The bytecode and elements of the rules that proposers have handed in."""

    code: Array  # end to end
    starts: Array  # [rule] and one more, for the end
    elements: Array  # [rule, place] numbered as in the library; 0 pads
    attributes: Array  # [attribute, card] the deck's table
    stack: Array  # working space


class Evaluator(NamedTuple):
    """Arrays for computing which cards a hypothesis accepts after the current trail."""

    judging: Judging
    scratch: CircuitState
    written: Written
    accepted: Array  # [word] working space


@inline
def test_at(step: int) -> int:
    """The field of a step's test."""
    return 2 * step + 1


@inline
def arm_at(step: int) -> int:
    """The field of a step's arm."""
    return 2 * step + 2


@inline
def written_number(record: Array) -> int:
    """Which written rule a record stands for."""
    return int(record[test_at(0)]) << 16 | int(record[arm_at(0)])


@inline
def copy_record(source: Array, target: Array) -> None:
    """Make one record the same as another."""
    for field in range(RECORD):
        target[field] = source[field]


@inline
def predicted(allows: Array, record: Array) -> int:
    """The turns whose card a record of literals accepts, given those that each [literal] `allows`."""
    turns = allows[record[LAST]]
    for step in range(int(record[DEPTH]) - 1, -1, -1):
        test = int(record[test_at(step)])
        turns = turns & allows[test ^ 1] | allows[test] & allows[record[arm_at(step)]]
    return turns


@inline
def accepted(evaluator: Evaluator, record: Array, word: int) -> int:
    """One word of the cards that a record accepts next."""
    judging, scratch = evaluator.judging, evaluator.scratch
    if record[DEPTH] == WRITTEN:
        return _accepted_as_written(evaluator.written, scratch, written_number(record), word)
    cards = allowed(judging, scratch, int(record[LAST]), word)
    for step in range(int(record[DEPTH]) - 1, -1, -1):
        test = int(record[test_at(step)])
        cards &= allowed(judging, scratch, test ^ 1, word)
        cards |= allowed(judging, scratch, test, word) & allowed(
            judging, scratch, int(record[arm_at(step)]), word
        )
    return cards


@helper
def _accepted_as_written(written: Written, scratch: CircuitState, number: int, word: int) -> int:
    code, length = (
        written.code[written.starts[number] : written.starts[number + 1]],
        scratch.setting[0]["length"],
    )
    cards = 0
    for card in range(64 * word, min(64 * word + 64, written.attributes.shape[1])):
        cards |= int(evaluate(code, written.attributes, scratch.trail, length, card, written.stack) != 0) << (
            card & 63
        )
    return cards


@helper
def predict(evaluator: Evaluator, records: Array, length: int, accepts: Array) -> None:
    """Set the [record, word] cards that each record accepts after so many cards of `scratch.trail`."""
    look_after(evaluator.scratch, length)
    for word in range(accepts.shape[1]):
        for i in range(len(records)):
            accepts[i, word] = accepted(evaluator, records[i], word)


@helper
def behaviour(evaluator: Evaluator, record: Array) -> int:
    """A record's `fingerprint`. It overwrites `scratch.trail`."""
    digest, cards = 0, evaluator.accepted
    for number in range(len(WALKS)):
        key = mix(0, number)
        for step in range(WALKS[number]):
            look_after(evaluator.scratch, step)
            count = 0
            for word in range(len(cards)):
                cards[word] = accepted(evaluator, record, word)
                digest, count = mix(digest, cards[word]), count + popcount(cards[word])
            if count == 0:
                break
            evaluator.scratch.trail[step] = _nth_card(cards, below(mix(key, step), count))
    return digest | 1


@inline
def _nth_card(cards: Array, nth: int) -> int:
    word = place = 0
    while nth >= popcount(cards[word]):
        nth, word = nth - popcount(cards[word]), word + 1
    for width in (32, 16, 8, 4, 2, 1):
        count = popcount(cards[word] >> place & (1 << width) - 1)
        place += width if nth >= count else 0
        nth -= count if nth >= count else 0
    return 64 * word + place
