"""The hypothesis space as arrays, and the kernels that read a hypothesis from them.

A *literal* is one condition or its opposite. Its *lens* is what it looks at besides the card: the last
card, the position, a count. For each value of each lens a table holds the cards that each literal does
not rule out, so judging is a lookup.

A hypothesis is a record of eight small numbers: a depth, up to three steps (test, arm) and a last
literal, read as `if test then arm else ...`. An arm of NEVER makes the step an `and`, and ALWAYS an `or`.
Free sets and patterns, too many to list as literals, are records of their own kinds.
"""

from typing import NamedTuple

from ...rules.fingerprint import WALKS
from ...support.kernels import Array, helper, inline, lowest_bit, popcount
from ...support.randomness import below, mix

WINDOW, TALLY, LIKE_COUNT, LIKE_STREAK = range(4)  # kinds of lens
KIND, SLOTS, CLASSES, POSITIONS, PERIOD, FIRST_VALUE, FIRST_MASK, LITERALS = range(8)
MOST_POSITIONS, TALLY_CLIP, LIKE_CAP = 120, 12, 6

NEVER, ALWAYS, FREE = 0, 1, 2  # the first three literals; FREE is the missing branch of an `if`
DEPTH, LAST, RECORD = 0, 7, 8  # a record's fields; step k is at 2k + 1 and 2k + 2
MAX_DEPTH = 3
SET, SET_TURNS, PATTERN = 4, 5, 6  # in place of a depth; then an attribute, and its bits or period


class Tables(NamedTuple):
    """What it takes to judge cards by a hypothesis."""

    words: int  # 64-bit words in a set of cards
    lenses: Array  # [lens, KIND | SLOTS | ...]
    classes: Array  # [lens, card] the card's class, or its weight in a tally
    members: Array  # [lens, class * word] for LIKE lenses, the cards of each class
    lens_of: Array  # [literal]
    place: Array  # [literal] the start of its words within a row of `masks`
    opposite: Array  # [literal]
    masks: Array  # [lens, value, literal, word] flattened: the cards not ruled out
    value_masks: Array  # [listable attribute, value, word] the cards that have it
    value_of: Array  # [listable attribute, card]


@inline
def lens_value(tables: Tables, lens: int, trail: Array, length: int, card: int) -> int:
    """What a lens sees after `trail[:length]`; only LIKE lenses look at `card`."""
    kind, value = tables.lenses[lens, KIND], 0
    if kind == WINDOW:
        slots = tables.lenses[lens, SLOTS]  # bits 0 to 2 count back; bit 3 is the first card
        while slots:
            slot = lowest_bit(slots)
            slots &= slots - 1
            place = 0 if slot == 3 else length - 1 - slot
            seen = tables.classes[lens, trail[place]] + 1 if 0 <= place < length else 0
            value = value * (tables.lenses[lens, CLASSES] + 1) + seen
        if tables.lenses[lens, POSITIONS]:
            half = MOST_POSITIONS // 2
            value = value * MOST_POSITIONS + (length if length < MOST_POSITIONS else half + length % half)
        return value
    if kind == TALLY:
        for place in range(length):
            value += tables.classes[lens, trail[place]]
        period = tables.lenses[lens, PERIOD]
        return value % period if period else min(max(value, -TALLY_CLIP), TALLY_CLIP) + TALLY_CLIP
    for place in range(length - 1, -1, -1):
        alike = tables.classes[lens, trail[place]] == tables.classes[lens, card]
        if kind == LIKE_STREAK and not alike:
            break
        value += alike
    return min(value, LIKE_CAP)


@helper
def look(tables: Tables, needed: int, trail: Array, length: int, sight: Array) -> None:
    """Fill `sight` with where the masks of the `needed` lenses start, after `trail[:length]`.

    A LIKE lens sees something else for each card, so its masks are put together in `sight` itself, and
    their start is stored negated.
    """
    free = 66
    sight[64], sight[65] = length, trail[length - 1] if length else -1
    while needed:
        lens = lowest_bit(needed)
        needed &= needed - 1
        first, size = tables.lenses[lens, FIRST_MASK], tables.lenses[lens, LITERALS] * tables.words
        if tables.lenses[lens, KIND] < LIKE_COUNT:
            sight[lens] = first + size * lens_value(tables, lens, trail, length, 0)
            continue
        sight[lens] = -free
        for i in range(size):
            sight[free + i] = 0
        for at in range(tables.lenses[lens, CLASSES] * tables.words):
            cards, word = tables.members[lens, at], at % tables.words
            if cards:
                row = first + size * lens_value(tables, lens, trail, length, 64 * word + lowest_bit(cards))
                for i in range(word, size, tables.words):
                    sight[free + i] |= tables.masks[row + i] & cards
        free += size


@inline
def allowed(tables: Tables, sight: Array, literal: int, word: int) -> int:
    """One word of the cards that a literal does not rule out."""
    start, offset = sight[tables.lens_of[literal]], tables.place[literal] + word
    return tables.masks[start + offset] if start >= 0 else sight[offset - start]


@inline
def lenses_needed(tables: Tables, record: Array) -> int:
    """The lenses that a hypothesis looks through, as bits. Lens 0 sees nothing and serves the constants."""
    needed = 1
    if record[DEPTH] <= MAX_DEPTH:
        needed |= 1 << int(tables.lens_of[record[LAST]])
        for field in range(1, 2 * record[DEPTH] + 1):
            needed |= 1 << int(tables.lens_of[record[field]])
    return needed


@inline
def pattern_value(record: Array, place: int) -> int:
    """The value that a PATTERN asks for at a place within its period."""
    return int(record[3 + (place >> 2)]) >> 4 * (place & 3) & 15


@inline
def accepted(tables: Tables, sight: Array, record: Array, word: int) -> int:
    """One word of the cards that a hypothesis accepts."""
    depth = int(record[DEPTH])
    if depth <= MAX_DEPTH:
        cards = allowed(tables, sight, record[LAST], word)
        for step in range(depth - 1, -1, -1):
            test, arm = record[2 * step + 1], record[2 * step + 2]
            cards &= allowed(tables, sight, tables.opposite[test], word)
            cards |= allowed(tables, sight, test, word) & allowed(tables, sight, arm, word)
        return cards
    attribute, values, cards = record[1], record[2] + 0, 0
    if depth == PATTERN:
        return tables.value_masks[attribute, pattern_value(record, sight[64] % values), word]
    if depth == SET_TURNS and sight[65] < 0:
        values = 0xFFFF
    elif depth == SET_TURNS and values >> tables.value_of[attribute, sight[65]] & 1:
        values ^= 0xFFFF
    while values:
        cards |= tables.value_masks[attribute, lowest_bit(values), word]
        values &= values - 1
    return cards


@inline
def _nth_bit(bits: int, nth: int) -> int:
    place = 0
    for width in (32, 16, 8, 4, 2, 1):
        count = popcount(bits >> place & (1 << width) - 1)
        place += width if nth >= count else 0
        nth -= count if nth >= count else 0
    return place


@helper
def behaviour(tables: Tables, record: Array, trail: Array, start: int, sight: Array) -> int:
    """The `fingerprint` of a hypothesis from `trail[:start]`. Overwrites the rest of `trail`, and `sight`."""
    digest, needed = 0, lenses_needed(tables, record)
    for number in range(len(WALKS)):
        key = mix(0, number)
        for step in range(WALKS[number]):
            look(tables, needed, trail, start + step, sight)
            count = 0
            for word in range(tables.words):
                cards = sight[word - 4] = accepted(tables, sight, record, word)
                digest, count = mix(digest, cards), count + popcount(cards)
            if count == 0:
                break
            nth, word = below(mix(key, step), count), 0
            while nth >= popcount(sight[word - 4]):
                nth, word = nth - popcount(sight[word - 4]), word + 1
            trail[start + step] = 64 * word + _nth_bit(sight[word - 4], nth)
    return digest | 1
