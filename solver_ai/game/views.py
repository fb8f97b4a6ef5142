"""What an investigator sees when it is their move, for one round or for a batch."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..cards.deck import Card, Deck
from ..cards.layout import Layout
from ..support.kernels import Array
from ..support.randomness import next_keys, uniforms
from .house_rules import Setup
from .notes import Note, Notebook
from .table import HeardGuess, Standing, Table


@dataclass(frozen=True, eq=False)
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
    _notebook: Notebook = field(default_factory=lambda: Notebook([], 0), repr=False)
    _standing: Standing = field(kw_only=True, repr=False)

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
        self._notebook.add(table, self.cards_played - 1, values)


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
        table, row = self.table, self.rows[i]
        return View(
            setup=self.setup,
            seat=self.seat,
            hand=tuple(self.deck.cards[card] for card in self.hand[i, : self.hand_size[i]].tolist()),
            layout=table.layout(row),
            guesses=table.heard(row),
            hand_sizes=tuple(table.hand_sizes[row].tolist()),
            can_swap=bool(self.can_swap[i]),
            lives=int(table.lives[row]) if self.setup.lives else None,
            final=self.final,
            _key=int(next_keys(self._keys, np.array([row]))[0]),
            _notebook=Notebook(self._notes, int(row)),
            _standing=table.standing(row),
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
