"""The open record of a batch of rounds: what a player at each table has seen and heard."""

from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from ..cards.layout import Layout
from ..rules.equivalence import FEEDBACK
from ..rules.rule import Rule
from ..support.kernels import Array
from .house_rules import Setup
from .state import NONE, Log, Progress, Trails


@dataclass(frozen=True)
class HeardGuess:
    """A guess and the Master's answer."""

    seat: int
    rule: Rule
    feedback: str  # nothing, one, two_or_more or correct; in solo, wrong or correct
    turn: int  # the turn on which it was made; the opening card is turn 0


@dataclass(eq=False)
class Table:
    """Read-only arrays with one row per round. Cards are indices into `setup.deck.cards`."""

    setup: Setup
    cards: Array  # [round, turn] in the order played; 0 past `cards_played`
    accepted: Array  # [round, turn] False is the error trail
    cards_played: Array  # [round]
    main_trail: Array  # [round, place] 0 past `main_length`
    main_length: Array  # [round]
    turns: Array  # [round] the cards played, and then the final guesses
    seat: Array  # [round, turn] who moved; -1 for the opening card
    guess: Array  # [round, turn] a place in `guesses`; -1 if none was heard
    feedback: Array  # [round, turn] 0 nothing, 1 one, 2 two or more, 3 correct, 4 wrong; -1 if none
    hand_sizes: Array  # [round, seat]
    lives: Array  # [round]
    guesses: list[Rule] = field(default_factory=list, init=False)
    # Conclusions drawn from this record alone, so that seats need not repeat each other's work.
    shared: dict[Any, Any] = field(default_factory=dict, init=False)

    def layout(self, row: int) -> Layout:
        """One round's cards."""
        deck, played = self.setup.deck, self.cards_played[row]
        cards = tuple(deck.cards[card] for card in self.cards[row, :played].tolist())
        return Layout(cards, tuple(self.accepted[row, :played].tolist()), deck)

    def only(self, rows: Array) -> "Table":
        """A copy of some rounds as they stand, with only their guesses."""
        arrays = {f.name: getattr(self, f.name)[rows] for f in fields(self) if f.init and f.name != "setup"}
        made = arrays["guess"] != NONE
        used, arrays["guess"][made] = np.unique(arrays["guess"][made], return_inverse=True)
        table = Table(self.setup, **{name: read_only(array) for name, array in arrays.items()})
        table.guesses.extend(self.guesses[place] for place in used.tolist())
        return table

    def heard(self, row: int) -> tuple[HeardGuess, ...]:
        """One round's guesses, oldest first."""
        seat, guess, feedback = self.seat[row], self.guess[row], self.feedback[row]
        return tuple(
            HeardGuess(int(seat[turn]), self.guesses[guess[turn]], FEEDBACK[feedback[turn]], turn)
            for turn in np.flatnonzero(guess != NONE).tolist()
        )


def read_only(array: Array) -> Array:
    """A view that follows the array's changes but can't make any."""
    view = array.view()
    view.flags.writeable = False
    return view


def open_table(
    setup: Setup, trails: Trails, log: Log, progress: Progress, guess: Array, feedback: Array
) -> Table:
    """The table on which the guesses in `guess` and `feedback` are heard."""
    arrays = (*trails, log.turns, log.seat, guess, feedback, progress.hand_sizes, progress.lives)
    return Table(setup, *map(read_only, arrays))


def typed_table(setup: Setup, layouts: list[Layout], guesses: list[tuple[HeardGuess, ...]]) -> Table:
    """A table that holds the given rounds, as when someone types in a real one."""
    turns = [
        max([len(one), *(g.turn + 1 for g in heard)]) for one, heard in zip(layouts, guesses, strict=True)
    ]
    shape = len(layouts), max(turns) + 1
    cards, main_trail, accepted = np.zeros(shape, np.uint8), np.zeros(shape, np.uint8), np.zeros(shape, bool)
    seat, feedback = np.full(shape, NONE, np.int8), np.full(shape, NONE, np.int8)
    guess, rules = np.full(shape, NONE, np.int32), list[Rule]()
    for row, (layout, heard) in enumerate(zip(layouts, guesses, strict=True)):
        cards[row, : len(layout)] = [card.index for card in layout.cards]
        accepted[row, : len(layout)] = layout.accepted
        main_trail[row, : sum(layout.accepted)] = [card.index for card in layout.main_trail]
        for one in heard:
            seat[row, one.turn], guess[row, one.turn] = one.seat, len(rules)
            feedback[row, one.turn] = FEEDBACK.index(one.feedback)
            rules.append(one.rule)
    played = np.array([len(layout) for layout in layouts])
    hand_sizes = np.full((len(layouts), setup.seats), setup.hand_size)
    arrays = (
        cards,
        accepted,
        played,
        main_trail,
        accepted.sum(axis=1),
        np.array(turns),
        seat,
        guess,
        feedback,
    )
    table = Table(setup, *map(read_only, (*arrays, hand_sizes, np.full(len(layouts), setup.lives))))
    table.guesses.extend(rules)
    return table
