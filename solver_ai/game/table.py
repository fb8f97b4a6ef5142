"""The open record of a batch of rounds: what a player at each table has seen and heard."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from ..cards.layout import Layout, layout_of_deck
from ..rules.equivalence import CORRECT, FEEDBACK
from ..rules.rule import Rule
from ..support.kernels import Array
from .house_rules import Setup
from .state import NONE, State, empty_state


@dataclass(frozen=True)
class HeardGuess:
    """A guess and the Master's answer."""

    seat: int
    rule: Rule
    feedback: str  # nothing, one, two_or_more or correct; in solo, wrong or correct
    turn: int  # the turn on which it was made; the opening card is turn 0


class Standing(NamedTuple):
    """What everyone knows of one round besides its cards and guesses."""

    phase: int
    mover: int
    end: int
    wrong_guesses: int
    may_swap: list[bool]  # [seat]
    seats: tuple[int, ...]  # [turn] who moved
    actions: tuple[int, ...]  # [turn]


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
    action: Array  # [round, turn] 0 draw, 1 swap, 2 guess, 3 final guess; -1 if none yet
    phase: Array  # [round] these five as in `Progress`
    mover: Array
    end: Array
    wrong_guesses: Array
    may_swap: Array  # [round, seat]
    guesses: list[Rule] = field(default_factory=list, init=False)
    # Conclusions drawn from this record alone, so that seats need not repeat each other's work.
    shared: dict[Any, Any] = field(default_factory=dict, init=False)

    def checked_rows(self, rows: Array | list[int]) -> Array:
        """Rows that kernels, which check no index, can take. A negative one counts from the end."""
        return np.arange(len(self.cards), dtype=np.int64)[np.asarray(rows, np.int64)]

    def layout(self, row: int) -> Layout:
        """One round's cards."""
        return self.layouts(np.array([row]))[0]

    def layouts(self, rows: Array) -> list[Layout]:
        """[i] some rounds' cards."""
        deck, played = self.setup.deck, self.cards_played[rows].tolist()
        cards = as_tuples(deck.card_array.take(self.cards[rows, : max(played)]), played)
        accepted = as_tuples(self.accepted[rows, : max(played)], played)
        return list(map(Layout, cards, accepted, repeat(deck)))

    def standings(self, rows: Array) -> list[Standing]:
        """[i] where some rounds stand."""
        turns = self.turns[rows].tolist()
        states = self.phase, self.mover, self.end, self.wrong_guesses, self.may_swap
        moves = [as_tuples(array[rows, : max(turns)], turns) for array in (self.seat, self.action)]
        return list(map(Standing, *[array[rows].tolist() for array in states], *moves))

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
        return self.heard_in(np.array([row]))[0]

    def heard_in(self, rows: Array) -> list[tuple[HeardGuess, ...]]:
        """[i] the same for some rounds."""
        heard: list[tuple[HeardGuess, ...]] = [()] * len(rows)
        places, turns = (self.guess[rows] != NONE).nonzero()
        made = rows[places], turns
        columns = [array[made].tolist() for array in (self.seat, self.guess, self.feedback)]
        for i, turn, seat, guess, feedback in zip(places.tolist(), turns.tolist(), *columns, strict=True):
            heard[i] += (HeardGuess(seat, self.guesses[guess], FEEDBACK[feedback], turn),)
        return heard


def as_tuples(array: Array, lengths: list[int]) -> list[tuple[Any, ...]]:
    """Each row of an array, up to its length."""
    return [tuple(row[:length]) for row, length in zip(array.tolist(), lengths, strict=True)]


def read_only(array: Array) -> Array:
    """A view that follows the array's changes but can't make any."""
    view = array.view()
    view.flags.writeable = False
    return view


class Tables:
    """A batch's open records: the public one, for judging, and the one that each seat's agent is shown.

    A correct guess ends its round, so in a batch of several it could only serve to give the secret away
    to the others. Seats are not shown it.
    """

    def __init__(self, setup: Setup, state: State, guesses: list[Rule]) -> None:
        self._log, self._guesses, self._alone = state.log, guesses, len(state.log.turns) == 1
        log, seats = state.log, range(setup.seats)
        if setup.house_rules.public_guesses:
            self.public = _opened(setup, state, log.guess, log.feedback)
            self.public.guesses = guesses
            self._hearers = [] if self._alone else [_Hearer(setup, state)] * len(seats)
        else:
            self.public = _Hearer(setup, state).table
            self._hearers = [_Hearer(setup, state) for _ in seats]
        self.of_seat = [hearer.table for hearer in self._hearers] or [self.public for _ in seats]
        if guesses:
            for seat in seats:
                rows, turn = np.nonzero((log.seat == seat) & (log.guess != NONE))
                self.hear(seat, rows, turn, log.feedback[rows, turn])

    def hear(self, seat: int, rows: Array, turn: Array, answers: Array) -> None:
        """Tell whoever may hear them the answers to a seat's guesses, which the log already has."""
        if not self._hearers:
            return
        if not self._alone:
            wrong = answers != CORRECT
            rows, turn, answers = rows[wrong], turn[wrong], answers[wrong]
        hearer, logged = self._hearers[seat], self._log.guess[rows, turn]
        if (lacking := len(self._guesses) - len(hearer.places)) > 0:
            hearer.places = np.append(hearer.places, np.full(lacking, NONE))
        if new := list(dict.fromkeys(logged[hearer.places[logged] == NONE].tolist())):
            hearer.places[new] = len(hearer.table.guesses) + np.arange(len(new))
            hearer.table.guesses.extend(map(self._guesses.__getitem__, new))
        hearer.guess[rows, turn] = hearer.places[logged]
        hearer.feedback[rows, turn] = answers


class _Hearer:
    """A table that has only the guesses that it is told."""

    def __init__(self, setup: Setup, state: State) -> None:
        self.guess, self.feedback = (
            np.full_like(state.log.guess, NONE),
            np.full_like(state.log.feedback, NONE),
        )
        self.table = _opened(setup, state, self.guess, self.feedback)
        self.places = np.zeros(0, np.int64)  # [the batch's guess] its place in the table's, or NONE


def _opened(setup: Setup, state: State, guess: Array, feedback: Array) -> Table:
    """The table on which the guesses in `guess` and `feedback` are heard."""
    trails, log, progress, _ = state
    arrays = {
        **trails._asdict(),
        **{"turns": log.turns, "seat": log.seat, "action": log.action, "guess": guess, "feedback": feedback},
        **{name: array for name, array in progress._asdict().items() if name not in ("seat", "last_player")},
        "mover": progress.seat,
    }
    return Table(setup, **{name: read_only(array) for name, array in arrays.items()})


def typed_table(setup: Setup, layouts: list[Layout], guesses: list[tuple[HeardGuess, ...]]) -> Table:
    """A table that holds the given cards and guesses, and is otherwise as at the deal."""
    turns = [
        max([len(one), *(g.turn + 1 for g in heard)]) for one, heard in zip(layouts, guesses, strict=True)
    ]
    state, rules = empty_state(setup, np.zeros((len(layouts), 0), np.uint8), max(turns) + 1), list[Rule]()
    state.log.turns[:], state.progress.hand_sizes[:] = turns, setup.hand_size
    for row, (layout, heard) in enumerate(zip(layouts, guesses, strict=True)):
        lay_out(state, row, layout_of_deck(layout, setup.deck), heard, rules)
    table = _opened(setup, state, state.log.guess, state.log.feedback)
    table.guesses.extend(rules)
    return table


def lay_out(state: State, row: int, layout: Layout, heard: Sequence[HeardGuess], rules: list[Rule]) -> None:
    """Put cards and guesses into an empty row. The guesses' rules are added to `rules`."""
    trails, log, main_trail = state.trails, state.log, layout.main_trail
    trails.cards[row, : len(layout)] = [card.index for card in layout.cards]
    trails.accepted[row, : len(layout)] = layout.accepted
    trails.main_trail[row, : len(main_trail)] = [card.index for card in main_trail]
    trails.cards_played[row], trails.main_length[row] = len(layout), len(main_trail)
    for one in heard:
        log.seat[row, one.turn], log.guess[row, one.turn] = one.seat, len(rules)
        log.feedback[row, one.turn] = FEEDBACK.index(one.feedback)
        rules.append(one.rule)
