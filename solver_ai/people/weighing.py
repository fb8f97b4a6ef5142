"""Weighing every rule of a repertoire against the cards and guesses on a table."""

from typing import NamedTuple

import numpy as np

from ..rules.machine import evaluate
from ..support.jit import Array, helper, inline, lean_kernel

WINDOW = 32  # older cards are out of sight
UNSEEN = 3  # in `Book.known`, as either side of a condition that can't be told yet; 0 is not worked out
# What a condition may read besides the card. One that reads just one of these is judged once for each value.
CUES = ("position", "prev", "prev2", "prev3", "first")
POSITION, FIRST, SEVERAL = 0, 4, -1


class Book(NamedTuple):
    """A repertoire as kernels read it. A condition is two literals: itself and its opposite."""

    codes: Array  # the conditions' code, end to end
    starts: Array  # [condition + 1]
    cues: Array  # [condition] a place in `CUES`, or `SEVERAL`
    known: Array  # [the cue's value, card, condition] a bit for each literal that allows the card
    attributes: Array  # the deck's table
    clauses: Array  # [rule, 4]
    parts: Array  # [rule, 3]
    stack: Array


class Seen(NamedTuple):
    """The open record of a batch."""

    cards: Array  # [round, turn]
    accepted: Array  # [round, turn]
    played: Array  # [round]
    trail: Array  # [round, place]
    turns: Array  # [round]
    guess: Array  # [round, turn]
    feedback: Array  # [round, turn]


class Thoughts(NamedTuple):
    """What has been made of each round."""

    read: Array  # [round] cards
    allowed: Array  # [round, literal] a bit for each card read, the newest lowest
    drawn: Array  # [round, draw] rules, each about as often as its weight says
    fitting: Array  # [round, place] the heaviest rules that fit every card and weren't refuted
    weights: Array  # [round, place] theirs; 0 past the end
    totals: Array  # [round, 2] the weight of all rules, and of all that fit


class Leanings(NamedTuple):
    """What a profile makes of the evidence, and room to work."""

    prior: Array  # [rule]
    misfit: Array  # [accepted, age] what is left of a rule's weight for getting that card wrong
    heed: float
    fading: Array  # [byte, its value] the same for eight cards at once
    boosts: Array  # [literal]
    weights: Array  # [rule]


def cue_of(reads: frozenset[str]) -> int:
    """The entry of `Book.cues` for a condition that reads these."""
    cue, *others = reads - {"card"} or ["position"]
    return CUES.index(cue) if cue in CUES and not others else SEVERAL


@inline
def _cue_value(book: Book, cue: int, trail: Array, length: int) -> int:
    """The trail's length, or an earlier card + 1 and 0 if there is none yet; -1 if there is no one value."""
    if cue == POSITION:
        return length if length < len(book.known) else -1
    if cue == SEVERAL:
        return -1
    place = 0 if cue == FIRST else length - cue
    return int(trail[place]) + 1 if 0 <= place < length else 0


@inline
def _sides(book: Book, condition: int, trail: Array, length: int, card: int) -> int:
    seen = _cue_value(book, book.cues[condition], trail, length)
    sides = int(book.known[seen, card, condition]) if seen >= 0 else 0
    if sides == 0:
        code = book.codes[book.starts[condition] : book.starts[condition + 1]]
        value = evaluate(code, book.attributes, trail, length, card, book.stack)
        sides = 1 if value == 1 else 2 if value == 0 else UNSEEN
        if seen >= 0:
            book.known[seen, card, condition] = sides
    return sides


@helper
def _read(book: Book, seen: Seen, thoughts: Thoughts, row: int) -> int:
    """Judge the new cards by every literal. Returns the Master's answers, as bits."""
    allowed, trail, length, answers = thoughts.allowed[row], seen.trail[row], 0, 0
    for turn in range(seen.played[row]):
        for condition in range(len(book.cues) if turn >= thoughts.read[row] else 0):
            sides = _sides(book, condition, trail, length, int(seen.cards[row, turn]))
            allowed[2 * condition] = (int(allowed[2 * condition]) << 1 | sides & 1) & 0xFFFFFFFF
            allowed[2 * condition + 1] = (int(allowed[2 * condition + 1]) << 1 | sides >> 1) & 0xFFFFFFFF
        length += int(seen.accepted[row, turn])
        answers = (answers << 1 | int(seen.accepted[row, turn])) & 0xFFFFFFFF
    thoughts.read[row] = seen.played[row]
    return answers


@helper
def _fade(leanings: Leanings, answers: int, played: int) -> None:
    """A card ages along its own trail, so a rare answer stays fresh among many of the other kind."""
    later_accepted = 0
    for back in range(WINDOW):
        fading, bit, accepted = leanings.fading[back // 8], 1 << back % 8, answers >> back & 1
        age = later_accepted if accepted else back - later_accepted
        later_accepted += accepted
        left = leanings.misfit[accepted, age] if back < played else 1.0
        fading[0] = 1
        for lower in range(bit):
            fading[bit + lower] = fading[lower] * left


@helper
def _hear(book: Book, seen: Seen, leanings: Leanings, guesses: Array, row: int) -> None:
    """Start each rule from its prior, moved by the feedback on its conditions, and drop those refuted."""
    boosts, weights, prior, heard = leanings.boosts, leanings.weights, leanings.prior, False
    boosts[:] = 1
    for turn in range(seen.turns[row]):
        if seen.guess[row, turn] >= 0 and seen.feedback[row, turn] <= 2:
            guess, matches = guesses[seen.guess[row, turn]], seen.feedback[row, turn]
            for place in range(2, 2 + guess[1]):
                boosts[guess[place]] *= leanings.heed ** (min(matches / guess[1], 1.0) if matches else -1.0)
                heard = True
    for rule in range(len(weights)):
        weights[rule] = prior[rule]
    for rule in range(len(weights) if heard else 0):
        weights[rule] *= (
            boosts[book.parts[rule, 0]] * boosts[book.parts[rule, 1]] * boosts[book.parts[rule, 2]]
        )
    for turn in range(seen.turns[row]):
        if seen.guess[row, turn] >= 0 and guesses[seen.guess[row, turn], 0] >= 0:
            weights[guesses[seen.guess[row, turn], 0]] = 0


@inline
def _keep(rules: Array, weights: Array, rule: int, weight: float) -> None:
    place = len(rules) - 1
    while place and weights[place - 1] < weight:
        rules[place], weights[place] = rules[place - 1], weights[place - 1]
        place -= 1
    rules[place], weights[place] = rule, weight


@lean_kernel
def weigh(
    book: Book, seen: Seen, leanings: Leanings, thoughts: Thoughts, guesses: Array, rows: Array
) -> None:
    """Bring some rounds' thoughts up to date.

    `guesses` is [guess, field]: its place in the repertoire or -1, how many literals it has, and those.
    """
    weights, fading, clauses = leanings.weights, leanings.fading, book.clauses
    for row in rows:
        answers, allowed = _read(book, seen, thoughts, row), thoughts.allowed[row]
        _fade(leanings, answers, seen.played[row])
        _hear(book, seen, leanings, guesses, row)
        fitting, heaviest, drawn = thoughts.fitting[row], thoughts.weights[row], thoughts.drawn[row]
        heaviest[:] = 0
        total, fit, lightest, is_long = 0.0, 0.0, 0.0, seen.played[row] > WINDOW // 2
        for rule in range(len(weights)):
            one = allowed[clauses[rule, 0]] | allowed[clauses[rule, 1]]
            wrong = np.uint32(int(one & (allowed[clauses[rule, 2]] | allowed[clauses[rule, 3]])) ^ answers)
            newer = fading[0, np.uint8(wrong & 255)] * fading[1, np.uint8(wrong >> 8 & 255)]
            weight = weights[rule] * newer
            if is_long:
                weight *= fading[2, np.uint8(wrong >> 16 & 255)] * fading[3, np.uint8(wrong >> 24)]
            if_fitting = weight * (wrong == 0)  # a branch on it would often be mispredicted
            fit += if_fitting
            if if_fitting > lightest:
                _keep(fitting, heaviest, rule, weight)
                lightest = heaviest[len(heaviest) - 1]
            total += weight
            weights[rule] = total
        thoughts.totals[row, 0], thoughts.totals[row, 1] = total, fit
        for draw in range(len(drawn)):
            low, high, wanted = 0, len(weights) - 1, (draw + 0.5) / len(drawn) * total
            while low < high:
                middle = (low + high) // 2
                low, high = (middle + 1, high) if weights[middle] < wanted else (low, middle)
            drawn[draw] = low


@lean_kernel
def foresee(book: Book, trails: Array, lengths: Array, rules: Array, cards: Array, accepts: Array) -> None:
    """Fill [i, rule, card] `accepts` for [i, rule] `rules` and the [i, card] `cards` that might come next."""
    for i in range(len(rules)):
        for held in range(rules.shape[1]):
            for place in range(cards.shape[1]):
                allowing = 0
                for at in range(4):
                    literal = int(book.clauses[rules[i, held], at])
                    sides = _sides(book, literal >> 1, trails[i], lengths[i], max(cards[i, place], 0))
                    allowing |= (sides >> (literal & 1) & 1) << at // 2
                accepts[i, held, place] = allowing == 3
