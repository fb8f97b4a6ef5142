"""Revising a few hypotheses by small random edits, with an eye on recent cards more than old ones."""

from typing import NamedTuple

import numpy as np

from ...support.kernels import Array, helper, inline, lean_kernel, popcount
from ...support.randomness import below, mix, uniform
from ..classes import Desk, is_refuted
from ..enumeration.search import AND, IF_ELSE, IF_THEN, OPPOSITE_BRANCH, OR, SINGLE
from ..evidence import WINDOW, Facts, Scratch, predicted, seen, take_up
from ..feedback import listen, record_hits, stop_listening, surprises
from ..space.costs import Prior
from ..space.tables import ALWAYS, DEPTH, FREE, LAST, NEVER, RECORD, Tables, accepted, lenses_needed, look
from ..survivors import main_length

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


@inline
def _description_bits(prior: Prior, opposite: Array, record: Array) -> float:
    depth = record[DEPTH]
    mirrored = depth and record[2 * depth] > FREE and record[LAST] == opposite[record[2 * depth]]
    bits = OPPOSITE_BRANCH if mirrored else prior.body_bits[record[LAST]] + (0.0 if depth else SINGLE)
    for step in range(depth):
        test, arm = record[2 * step + 1], record[2 * step + 2]
        if arm <= ALWAYS:
            bits += AND + prior.body_bits[opposite[test]] if arm == NEVER else OR + prior.body_bits[test]
        else:
            bits += prior.bits_as_test[test] + (IF_THEN if arm == FREE else IF_ELSE + prior.body_bits[arm])
    return bits


@inline
def _idea(mind: Mind, agree: Array, scratch: Scratch, key: int, allow: int, forbid: int) -> int:
    """A body that allows some turns and rules others out, if one comes to mind in a few tries."""
    body = 0
    for attempt in range(TRIES):
        body = mind.bodies[below(mix(key, attempt), len(mind.bodies))]
        turns = seen(agree, scratch, body)
        if allow & ~turns == 0 and forbid & turns == 0:
            break
    return body


@inline
def _edit(
    mind: Mind, opposite: Array, agree: Array, scratch: Scratch, record: Array, key: int, yes: int, no: int
) -> None:
    """Start afresh, or add, drop or change one part. Ideas come from what the cards of a trail share."""
    depth, move, arm = record[DEPTH] + 0, below(key, 20), below(mix(key, 0), 5)
    test = mind.tests[below(mix(key, 1), len(mind.tests))]
    if move < 8 or record[LAST] == 0:
        for field in range(RECORD):
            record[field] = 0
        allow, forbid = (yes, 0) if arm == NEVER else (0, no) if arm == ALWAYS else (yes, no)
        if arm >= FREE and move < 3:  # look only at the cards on one side of a test
            side = ~seen(agree, scratch, test)
            allow, forbid = allow & side, forbid & side
        record[LAST], depth = _idea(mind, agree, scratch, mix(key, 2), allow, forbid), 0
        if move >= 3:
            return
    elif move < 11 and depth:
        left = -1 if record[2 * depth] == NEVER else ~seen(agree, scratch, record[2 * depth - 1])
        body = _idea(mind, agree, scratch, mix(key, 2), yes & left, 0 if left == -1 else no & left)
        if record[LAST] == opposite[record[2 * depth]]:
            record[2 * depth] = opposite[body]
        record[LAST] = body
        return
    elif depth == MOST_STEPS or (depth and move < 17):
        depth -= 1
        record[DEPTH], record[2 * depth + 1], record[2 * depth + 2] = depth, 0, 0
        if move == 11:
            return
    if arm == NEVER:
        test = opposite[_idea(mind, agree, scratch, mix(key, 3), yes, 0)]
    elif arm == ALWAYS:
        test = _idea(mind, agree, scratch, mix(key, 3), 0, no)
    elif arm == FREE + 1:
        side = ~seen(agree, scratch, opposite[test])
        arm = _idea(mind, agree, scratch, mix(key, 3), yes & side, no & side)
    elif arm > FREE:
        arm = opposite[record[LAST]]
    record[DEPTH], record[2 * depth + 1], record[2 * depth + 2] = depth + 1, test, arm


@helper
def _looked_at(mind: Mind, turns: int, yes: int, key: int) -> int:
    looked, on_main, on_error, fading = 0, 1.0, 1.0, mind.memory**ERROR_TRAIL_NEGLECT
    for turn in range(turns - 1, -1, -1):
        looked |= int(uniform(mix(key, turn)) < (on_main if yes >> turn & 1 else on_error)) << turn
        on_main, on_error = on_main * mind.memory, on_error * fading
    return looked


@lean_kernel
def think(
    tables: Tables, prior: Prior, facts: Facts, scratch: Scratch, desk: Desk,
    mind: Mind, thoughts: Thoughts, rows: Array, keys: Array,
) -> None:  # fmt: skip
    """Try edits on each hypothesis, keeping them by the Metropolis rule."""
    draft, opposite = thoughts.draft, tables.opposite
    for i in range(len(rows)):
        row, key = rows[i], keys[i]
        turns = min(facts.cards_played[row], WINDOW)
        _, yes = take_up(tables, prior, facts, scratch, row)
        agree, looked = facts.agree[row, :turns], _looked_at(mind, turns, yes, mix(key, -1))
        guesses, needed = listen(facts, scratch, row, max(0, facts.turns[row] - popcount(looked))), 0
        for held in range(thoughts.records.shape[1]):
            record, now = thoughts.records[row, held], np.inf
            for idea in range(mind.ideas + 1):
                key = mix(key, 0)
                for field in range(RECORD):
                    draft[field] = record[field]
                if idea or record[LAST] == 0:
                    _edit(mind, opposite, agree, scratch, draft, key, looked & yes, looked & ~yes)
                misfits = popcount((predicted(opposite, agree, scratch, draft) ^ yes) & looked)
                bits = _description_bits(prior, opposite, draft) + MISFIT_BITS * misfits
                if bits > now + 8:
                    continue
                hits = record_hits(prior.elements, opposite, scratch.slots, draft)
                bits += SURPRISE_BITS * surprises(scratch, guesses, hits)
                limit = now - np.log2(uniform(mix(key, 4)) + 1e-9) / 2
                fits = misfits == 0
                if bits < limit and fits and is_refuted(tables, facts, desk, draft, row, 0, 0):
                    bits, fits = bits + REFUTED_BITS, False
                if bits < limit:
                    for field in range(RECORD):
                        record[field] = draft[field]
                    now, thoughts.support[row, held] = bits, popcount(looked) * fits
            thoughts.bits[row, held] = now
            needed |= lenses_needed(tables, record)
        stop_listening(facts, scratch, guesses)
        look(
            tables,
            needed,
            facts.main_trail[row],
            main_length(facts, row, facts.cards_played[row]),
            desk.sight,
        )
        for held in range(thoughts.records.shape[1]):
            for word in range(tables.words):
                thoughts.accepts[row, held, word] = accepted(
                    tables, desk.sight, thoughts.records[row, held], word
                )
