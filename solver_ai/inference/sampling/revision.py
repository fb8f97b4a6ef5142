"""Revising a few hypotheses by small random edits, with an eye on recent cards more than old ones."""

from typing import NamedTuple

import numpy as np

from ...support.kernels import Array, helper, inline, lean_kernel, popcount
from ...support.randomness import below, mix, uniform
from ..classes import Sorter, unrefuted_behaviour
from ..evidence import Facts, lay_trail
from ..feedback import Hearing, counted, listen, record_hits
from ..library.arrays import ALWAYS, FREE, NEVER, Costs
from ..readings import WINDOW, Readings, read_within, take_up
from ..records import DEPTH, LAST, RECORD, arm_at, copy_record, predict, predicted, test_at

IDEA_BITS = 14.5  # the dearest condition that comes to mind
MOST_STEPS = 2  # of a hypothesis that a person keeps in mind
TRIES = 5  # for an idea that suits the cards
MISFIT_BITS, SURPRISE_BITS, REFUTED_BITS = 3.5, 2.0, 12.0
ERROR_TRAIL_NEGLECT = 1.5  # cards on the error trail fade this much faster


class Mind(NamedTuple):
    """What a thinker can do, and where ideas come from."""

    ideas: int  # edits tried on each hypothesis each time
    memory: float  # the chance of looking at a card, to the power of its age
    bodies: Array  # literals, the likelier ones repeated more
    tests: Array


class Thoughts(NamedTuple):
    """The hypotheses in mind in each round."""

    records: Array  # [round, hypothesis, field]; all zero before the first thought
    bits: Array  # [round, hypothesis] description length, plus what counts against it
    support: Array  # [round, hypothesis] the cards looked at, if it fits them all and is unrefuted; else 0
    accepts: Array  # [round, hypothesis, word]
    draft: Array  # [field]


class Study(NamedTuple):
    """Where thinking is done."""

    costs: Costs
    readings: Readings
    hearing: Hearing
    sorter: Sorter


@inline
def _description_bits(costs: Costs, record: Array) -> float:
    depth, literals, last = int(record[DEPTH]), costs.literals, int(record[LAST])
    mirrored = depth > 0 and record[arm_at(depth - 1)] == last ^ 1
    bits = (
        costs.branches[0]["opposite"]
        if mirrored
        else literals[last]["body_bits"] + costs.steps[min(depth, 1)]["single"]
    )
    for step in range(depth):
        test, arm, form = int(record[test_at(step)]), int(record[arm_at(step)]), costs.steps[min(step, 1)]
        if arm <= ALWAYS:
            bits += (
                (form["and"] if arm == NEVER else form["or"])
                - 1
                + literals[test ^ (arm == NEVER)]["body_bits"]
            )
        else:
            bits += min(literals[test]["test_bits"], literals[test ^ 1]["test_bits"]) - 1
            bits += form["if_then"] if arm == FREE else form["if_else"] + literals[arm]["body_bits"]
    return min(bits, 99.0)


@inline
def _idea(mind: Mind, allows: Array, key: int, allow: int, forbid: int) -> int:
    """A body that allows some turns and rules others out, if one comes to mind in a few tries."""
    body = 0
    for attempt in range(TRIES):
        body = mind.bodies[below(mix(key, attempt), len(mind.bodies))]
        if allow & ~allows[body] == 0 and forbid & allows[body] == 0:
            break
    return body


@inline
def _edit(mind: Mind, allows: Array, record: Array, key: int, yes: int, no: int) -> None:
    """Start afresh, or add, drop or change one part. Ideas come from what the cards of a trail share."""
    depth, move, arm = int(record[DEPTH]), below(key, 20), below(mix(key, 0), 5)
    test = mind.tests[below(mix(key, 1), len(mind.tests))]
    if move < 8 or record[LAST] == 0:
        for field in range(RECORD):
            record[field] = 0
        allow, forbid = (yes, 0) if arm == NEVER else (0, no) if arm == ALWAYS else (yes, no)
        if arm >= FREE and move < 3:  # look only at the cards on one side of a test
            allow, forbid = allow & ~allows[test], forbid & ~allows[test]
        record[LAST], depth = _idea(mind, allows, mix(key, 2), allow, forbid), 0
        if move >= 3:
            return
    elif move < 11 and depth:
        left = -1 if record[arm_at(depth - 1)] == NEVER else ~allows[record[test_at(depth - 1)]]
        body = _idea(mind, allows, mix(key, 2), yes & left, 0 if left == -1 else no & left)
        if record[LAST] == record[arm_at(depth - 1)] ^ 1:
            record[arm_at(depth - 1)] = body ^ 1
        record[LAST] = body
        return
    elif depth == MOST_STEPS or (depth and move < 17):
        depth -= 1
        record[DEPTH], record[test_at(depth)], record[arm_at(depth)] = depth, 0, 0
        if move == 11:
            return
    if arm == NEVER:
        test = _idea(mind, allows, mix(key, 3), yes, 0) ^ 1
    elif arm == ALWAYS:
        test = _idea(mind, allows, mix(key, 3), 0, no)
    elif arm == FREE + 1:
        arm = _idea(mind, allows, mix(key, 3), yes & ~allows[test ^ 1], no & ~allows[test ^ 1])
    elif arm > FREE:
        arm = record[LAST] ^ 1
    record[DEPTH], record[test_at(depth)], record[arm_at(depth)] = depth + 1, test, arm


@helper
def _looked_at(mind: Mind, turns: int, yes: int, key: int) -> int:
    looked, on_main, on_error, fading = 0, 1.0, 1.0, mind.memory**ERROR_TRAIL_NEGLECT
    for turn in range(turns - 1, -1, -1):
        looked |= int(uniform(mix(key, turn)) < (on_main if yes >> turn & 1 else on_error)) << turn
        on_main, on_error = on_main * mind.memory, on_error * fading
    return looked


@lean_kernel
def think(facts: Facts, study: Study, mind: Mind, thoughts: Thoughts, rows: Array, keys: Array) -> None:
    """Try edits on each hypothesis, keeping them by the Metropolis rule."""
    draft, readings, hearing, lookout = thoughts.draft, study.readings, study.hearing, study.sorter.lookout
    for i in range(len(rows)):
        row, key = rows[i], keys[i]
        take_up(facts, readings, row)
        read_within(lookout.judging, study.costs, readings, IDEA_BITS)
        yes = readings.so_far[0]["yes"]
        looked = _looked_at(mind, min(facts.cards_played[row], WINDOW), yes, mix(key, -1))
        listen(facts, hearing, row, max(0, facts.turns[row] - popcount(looked)))
        for held in range(thoughts.records.shape[1]):
            record, now = thoughts.records[row, held], np.inf
            for idea in range(mind.ideas + 1):
                key = mix(key, 0)
                copy_record(record, draft)
                if idea or record[LAST] == 0:
                    _edit(mind, readings.allows, draft, key, looked & yes, looked & ~yes)
                misfits = popcount((predicted(readings.allows, draft) ^ yes) & looked)
                bits = _description_bits(study.costs, draft) + MISFIT_BITS * misfits
                if bits > now + 8:
                    continue
                bits += (
                    SURPRISE_BITS
                    * counted(hearing, record_hits(hearing, lookout.written, draft))["surprises"]
                )
                limit, fits = now - np.log2(uniform(mix(key, 4)) + 1e-9) / 2, misfits == 0
                if bits < limit and fits and not unrefuted_behaviour(facts, study.sorter, draft, row):
                    bits, fits = bits + REFUTED_BITS, False
                if bits < limit:
                    copy_record(draft, record)
                    now, thoughts.support[row, held] = bits, popcount(looked) * fits
            thoughts.bits[row, held] = now
        length = lay_trail(facts, row, facts.cards_played[row], lookout.bench.trail)
        predict(lookout, thoughts.records[row], length, thoughts.accepts[row])
