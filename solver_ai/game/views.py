"""What an investigator sees when it is their move, for one round or for a batch."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import repeat

import numpy as np

from ..cards.deck import Card, Deck
from ..cards.layout import Layout
from ..support.kernels import Array
from ..support.randomness import next_keys, uniforms
from .house_rules import Setup
from .notes import Note, checked_values
from .table import HeardGuess, Standing, Table, as_tuples


@dataclass(eq=False)  # each is a copy, and a frozen one takes several times as long to make
class View:
    """What one player could see at a real table, and nothing else."""

    setup: Setup
    seat: int
    hand: tuple[Card, ...]
    layout: Layout  # both trails in the order played
    guesses: tuple[HeardGuess, ...]
    hand_sizes: tuple[int, ...]  # [seat]
    can_swap: bool
    lives: int | None  # None outside cooperative play
    final: bool  # the last card is down, and anything but a guess passes
    _key: int = field(repr=False)
    _standing: Standing = field(repr=False)
    _notebook: tuple[list[Note], int] = field(repr=False)  # the seat's notes, and the round's row

    @property
    def deck(self) -> Deck:
        """Which cards exist; not their order."""
        return self.setup.deck

    @property
    def main_trail(self) -> tuple[Card, ...]:
        """The accepted cards, oldest first."""
        return self.layout.main_trail

    @property
    def cards_played(self) -> int:
        """The cards on both trails, the opening card included."""
        return len(self.layout)

    @cached_property
    def rng(self) -> np.random.Generator:
        """Random numbers seeded by the run's seed, the round, the seat and the move."""
        return np.random.default_rng(self._key % 2**64)

    def record(self, table: str, /, **values: float | str | None) -> None:
        """Add a row to a table of the agent's own, which `Results.table(table)` reads back.

        Its `cell`, `round`, `turn` and `seat` are filled in; `turn` is that of the last card on the table.
        """
        notes, row = self._notebook
        notes.append(Note(table, row, self.cards_played - 1, checked_values(table, values)))


@dataclass(frozen=True, eq=False)
class BatchView:
    """One seat's view of the rounds in which it is to move. Axis `i` runs over those rounds."""

    table: Table  # the whole batch, whose rows stay the same from move to move
    rows: Array  # [i] the rounds' rows in `table`
    seat: int
    hand: Array  # [i, place] indices into `deck.cards`; -1 past the end
    hand_size: Array  # [i]
    can_swap: Array  # [i]
    final: bool
    _keys: Array = field(repr=False)  # [round] this seat's random streams
    _notes: list[Note] = field(default_factory=list, repr=False)  # this seat's own

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, i: int) -> View:
        """The simple view of one round."""
        i = range(len(self))[i]
        return next(self._views(slice(i, i + 1)))

    def __iter__(self) -> Iterator[View]:
        """The simple view of each round. Made together, they cost a fraction of what they do one by one."""
        return self._views(slice(None))

    def _views(self, some: slice) -> Iterator[View]:
        table, rows = self.table, self.rows[some]
        return map(  # the columns are in the order of `View`'s fields
            View,
            repeat(self.setup),
            repeat(self.seat),
            as_tuples(self.deck.card_array.take(self.hand[some]), self.hand_size[some].tolist()),
            table.layouts(rows),
            table.heard_in(rows),
            map(tuple, table.hand_sizes[rows].tolist()),
            self.can_swap[some].tolist(),
            table.lives[rows].tolist() if self.setup.lives else repeat(None),
            repeat(self.final),
            next_keys(self._keys, rows.copy()).tolist(),
            table.standings(rows),
            zip(repeat(self._notes), rows.tolist()),
        )

    @property
    def setup(self) -> Setup:
        """The mode, the players, the deck and the house rules."""
        return self.table.setup

    @property
    def deck(self) -> Deck:
        """Which cards exist; not their order."""
        return self.table.setup.deck

    @property
    def cards_played(self) -> Array:
        """[i] the cards on both trails, the opening card included."""
        return self.table.cards_played[self.rows]

    @property
    def lives(self) -> Array:
        """[i] the lives left; 0 outside cooperative play."""
        return self.table.lives[self.rows]

    def random(self, columns: int | None = None) -> Array:
        """[i] or [i, column] numbers in [0, 1), each from its own round's stream."""
        numbers = uniforms(self.random_keys(), columns or 1)
        return numbers if columns else numbers[:, 0]

    def random_keys(self) -> Array:
        """[i] random int64 values, each from its own round's stream, for seeding compiled code."""
        return next_keys(self._keys, self.rows)

    def held(self, places: Array) -> Array:
        """[i] the card at one place of each hand."""
        return self.hand.take(np.arange(0, self.hand.size, self.hand.shape[1]) + places)

    def in_hand(self, values: Array, missing: float = -np.inf) -> Array:
        """[i, place] the entries of [i, card] `values` for the cards held."""
        return np.where(self.hand >= 0, np.take_along_axis(values, self.hand, axis=1), missing)

    def best(self, scores: Array) -> Array:
        """[i] the held card with the highest of [i, place] `scores`; the first of equals."""
        return self.held(np.where(self.hand >= 0, scores, -np.inf).argmax(axis=1))
