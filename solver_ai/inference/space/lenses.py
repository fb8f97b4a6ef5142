"""Finding the lens that a condition looks through, and tabulating the condition for each of its values."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from ...cards.deck import Deck
from ...rules import nodes as n
from ...rules.bytecode import compiled
from ...rules.machine import values_after
from ...rules.memory import memory
from ...support.kernels import Array
from .tables import LIKE_CAP, LIKE_COUNT, LIKE_STREAK, MOST_POSITIONS, TALLY, TALLY_CLIP, WINDOW

SLOT_NAMES = ("prev", "prev2", "prev3", "first")
MOST_CELLS = 150_000  # values times cards in one lens


@dataclass(frozen=True)
class Lens:
    """What a condition looks at besides the card; `tables.lens_value` computes its value."""

    kind: int
    classes: tuple[int, ...]  # [card] its class, or its weight in a tally
    slots: tuple[int, ...] = ()
    positions: bool = False
    period: int = 0

    @property
    def size(self) -> int:
        """How many values it has."""
        if self.kind == WINDOW:
            return (max(self.classes) + 2) ** len(self.slots) * (MOST_POSITIONS if self.positions else 1)
        return (self.period or 2 * TALLY_CLIP + 1) if self.kind == TALLY else LIKE_CAP + 1

    def tabulate(self, condition: n.Node, deck: Deck) -> Array:
        """[value, card] 0 where the condition is false, 1 where true, 2 where unknown."""
        values = values_after(compiled(condition), deck.table, *self._witnesses)
        if self.kind >= LIKE_COUNT:  # each card is read after a run of its own class
            values = values.reshape(self.size, -1, len(self.classes))[
                :, self.classes, range(len(self.classes))
            ]
        return np.where(values < 0, 2, values).astype(np.uint8)

    @cached_property
    def _witnesses(self) -> tuple[Array, Array]:
        """A trail for each value. One that no trail gives gets any."""
        samples = [self.classes.index(kind) for kind in sorted(set(self.classes))]
        if self.kind == WINDOW:
            lengths = range(MOST_POSITIONS) if self.positions else [None]
            sights = product(*[[None, *samples]] * len(self.slots), lengths)
            trails = [self._window(cards, length) for *cards, length in sights]
        elif self.kind == TALLY:
            trails = self._sums(samples)
        else:
            trails = [[card] * count for count in range(self.size) for card in samples]
        longest = max(map(len, trails)) + 1
        padded = np.array([trail + [0] * (longest - len(trail)) for trail in trails], np.uint8)
        return padded, np.array([len(trail) for trail in trails])

    def _window(self, cards: list[int | None], length: int | None) -> list[int]:
        present = {slot: card for slot, card in zip(self.slots, cards, strict=True) if card is not None}
        trail = [0] * (max(present, default=-1) + 1 if length is None else length)
        for slot, card in present.items():
            if trail and (slot == 3 or slot < len(trail)):
                trail[0 if slot == 3 else -1 - slot] = card
        return trail

    def _sums(self, samples: list[int]) -> list[list[int]]:
        trails: dict[int, list[int]] = {0: []}
        for _ in range(self.size):
            for (total, trail), card in product(list(trails.items()), samples):
                after = total + self.classes[card]
                if self.period or abs(after) <= TALLY_CLIP:
                    trails.setdefault(after % self.period if self.period else after, [*trail, card])
        return [trails.get(value - (0 if self.period else TALLY_CLIP), []) for value in range(self.size)]


def lens_for(condition: n.Node, deck: Deck) -> Lens | None:
    """The lens of a condition from the families, or None if its table would be too large."""
    cards = len(deck.cards)
    tally = next((part for part in condition.walk() if isinstance(part, n.Tally)), None)
    if tally is None:
        slots = tuple(slot for slot, name in enumerate(SLOT_NAMES) if name in condition.reads)
        positions = "position" in condition.reads
        whole_card = len(slots) == 1 and not positions
        classes = tuple(range(cards)) if whole_card else _classes(condition, SLOT_NAMES, deck)
        lens = Lens(WINDOW, classes, slots, positions)
    elif "card" in tally.reads:
        lens = Lens(LIKE_STREAK if tally.name == "streak" else LIKE_COUNT, _classes(tally, ("it",), deck))
    else:
        remembered = memory([condition], deck)
        [weights], [cap], [period] = remembered.weights.tolist(), remembered.caps, remembered.periods.tolist()
        lens = Lens(TALLY, tuple(weights), period=0 if cap else period)
    return lens if lens.size * cards <= MOST_CELLS else None


def _classes(node: n.Node, whose: tuple[str, ...], deck: Deck) -> tuple[int, ...]:
    rows = sorted({part.row for part in node.walk() if isinstance(part, n.Feature) and part.card in whose})
    numbers: dict[tuple[int, ...], int] = {}
    return tuple(numbers.setdefault(tuple(values), len(numbers)) for values in deck.table[rows].T.tolist())
