"""What an investigator sees: `View` of one round, `BatchView` of many, and the public `Table` behind them.

Also the notes that agents record through a view, which are stored beside `rounds` and `turns`.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ..cards.deck import Card, Deck
from ..cards.layout import Layout, layout_of_deck
from ..rules.equivalence import CORRECT, FEEDBACK
from ..rules.rule import Rule
from ..support.errors import AgentError
from ..support.jit import Array
from ..support.messages import Message
from ..support.randomness import next_keys, uniforms
from .setup import Setup
from .state import NONE, State, empty_state


class Note(NamedTuple):
    """One row of a table that an agent keeps."""

    table: str
    row: int
    turn: int
    values: dict[str, Any]


@dataclass(frozen=True)
class HeardGuess:
    """A guess and the Master's answer."""

    seat: int
    rule: Rule
    feedback: str  # nothing, one, two_or_more or correct; in solo, wrong or correct
    turn: int  # the turn on which it was made; the opening card is turn 0


class Status(NamedTuple):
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
    """A batch's open record: read-only arrays, a row per round. Cards are indices into `setup.deck.cards`."""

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
    mover: Array  # [round]
    end: Array  # [round]
    wrong_guesses: Array  # [round]
    may_swap: Array  # [round, seat]
    guesses: list[Rule] = field(default_factory=list, init=False)
    # Conclusions drawn from this record alone, so that seats need not repeat each other's work.
    shared: dict[Any, Any] = field(default_factory=dict, init=False)

    def checked_rows(self, rows: Array | list[int]) -> Array:
        """`rows` checked for kernels, which check no index. A negative row counts from the end."""
        return np.arange(len(self.cards), dtype=np.int64)[np.asarray(rows, np.int64)]

    def layout(self, row: int) -> Layout:
        """One round's cards."""
        return self.layouts(np.array([row]))[0]

    def layouts(self, rows: Array) -> list[Layout]:
        """[i] some rounds' cards."""
        deck, played = self.setup.deck, self.cards_played[rows].tolist()
        cards = _as_tuples(deck.card_array.take(self.cards[rows, : max(played)]), played)
        accepted = _as_tuples(self.accepted[rows, : max(played)], played)
        return list(map(Layout, cards, accepted, repeat(deck)))

    def statuses(self, rows: Array) -> list[Status]:
        """[i] the public status of each of some rounds."""
        turns = self.turns[rows].tolist()
        states = self.phase, self.mover, self.end, self.wrong_guesses, self.may_swap
        moves = [_as_tuples(array[rows, : max(turns)], turns) for array in (self.seat, self.action)]
        return list(map(Status, *[array[rows].tolist() for array in states], *moves))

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
        """[i] the guesses of each of some rounds, oldest first."""
        heard: list[tuple[HeardGuess, ...]] = [()] * len(rows)
        places, turns = (self.guess[rows] != NONE).nonzero()
        made = rows[places], turns
        columns = [array[made].tolist() for array in (self.seat, self.guess, self.feedback)]
        for i, turn, seat, guess, feedback in zip(places.tolist(), turns.tolist(), *columns, strict=True):
            heard[i] += (HeardGuess(seat, self.guesses[guess], FEEDBACK[feedback], turn),)
        return heard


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
    _status: Status = field(repr=False)
    _notebook: tuple[list[Note], int] = field(repr=False)  # the seat's notes, and the round's row

    @property
    def deck(self) -> Deck:
        """The kinds of card in play and their copies, but not their order."""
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
        notes.append(Note(table, row, self.cards_played - 1, _checked_values(table, values)))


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
        """The `View` of one round."""
        i = range(len(self))[i]
        return next(self._views(slice(i, i + 1)))

    def __iter__(self) -> Iterator[View]:
        """The `View` of each round. Made together, they cost a fraction of what they do one by one."""
        return self._views(slice(None))

    def _views(self, some: slice) -> Iterator[View]:
        table, rows = self.table, self.rows[some]
        return map(  # the columns are in the order of `View`'s fields
            View,
            repeat(self.setup),
            repeat(self.seat),
            _as_tuples(self.deck.card_array.take(self.hand[some]), self.hand_size[some].tolist()),
            table.layouts(rows),
            table.heard_in(rows),
            map(tuple, table.hand_sizes[rows].tolist()),
            self.can_swap[some].tolist(),
            table.lives[rows].tolist() if self.setup.lives else repeat(None),
            repeat(self.final),
            next_keys(self._keys, rows.copy()).tolist(),
            table.statuses(rows),
            zip(repeat(self._notes), rows.tolist()),
        )

    @property
    def setup(self) -> Setup:
        """The mode, the players, the deck and the house rules."""
        return self.table.setup

    @property
    def deck(self) -> Deck:
        """The kinds of card in play and their copies, but not their order."""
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


def _as_tuples(array: Array, lengths: list[int]) -> list[tuple[Any, ...]]:
    """Each row of an array, up to its length."""
    return [tuple(row[:length]) for row, length in zip(array.tolist(), lengths, strict=True)]


def read_only(array: Array) -> Array:
    """A view that follows the array's changes but can't make any."""
    view = array.view()
    view.flags.writeable = False
    return view


class SeatTables:
    """A batch's `Table`s: the public one, for judging, and the one that each seat's agent is shown.

    A correct guess ends its round, so in a batch of several it could only serve to give the secret away
    to the others. Seats are not shown it.
    """

    def __init__(self, setup: Setup, state: State, guesses: list[Rule]) -> None:
        self._log, self._guesses, self._alone = state.log, guesses, len(state.log.turns) == 1
        log, seats = state.log, range(setup.seats)
        if setup.house_rules.public_guesses:
            self.public = _opened(setup, state, log.guess, log.feedback)
            self.public.guesses = guesses
            self._filtered = [] if self._alone else [_FilteredTable(setup, state)] * len(seats)
        else:
            self.public = _FilteredTable(setup, state).table
            self._filtered = [_FilteredTable(setup, state) for _ in seats]
        self.of_seat = [filtered.table for filtered in self._filtered] or [self.public for _ in seats]
        if guesses:
            for seat in seats:
                rows, turn = np.nonzero((log.seat == seat) & (log.guess != NONE))
                self.hear(seat, rows, turn, log.feedback[rows, turn])

    def hear(self, seat: int, rows: Array, turn: Array, answers: Array) -> None:
        """Tell whoever may hear them the answers to a seat's guesses, which the log already has."""
        if not self._filtered:
            return
        if not self._alone:
            wrong = answers != CORRECT
            rows, turn, answers = rows[wrong], turn[wrong], answers[wrong]
        filtered, logged = self._filtered[seat], self._log.guess[rows, turn]
        if (lacking := len(self._guesses) - len(filtered.places)) > 0:
            filtered.places = np.append(filtered.places, np.full(lacking, NONE))
        if new := list(dict.fromkeys(logged[filtered.places[logged] == NONE].tolist())):
            filtered.places[new] = len(filtered.table.guesses) + np.arange(len(new))
            filtered.table.guesses.extend(map(self._guesses.__getitem__, new))
        filtered.guess[rows, turn] = filtered.places[logged]
        filtered.feedback[rows, turn] = answers


class _FilteredTable:
    """A `Table` that shows only the guesses that are copied into it."""

    def __init__(self, setup: Setup, state: State) -> None:
        self.guess = np.full_like(state.log.guess, NONE)  # [round, turn]
        self.feedback = np.full_like(state.log.feedback, NONE)  # [round, turn]
        self.table = _opened(setup, state, self.guess, self.feedback)
        self.places = np.zeros(0, np.int64)  # [the batch's guess] its place in the table's, or NONE


def _opened(setup: Setup, state: State, guess: Array, feedback: Array) -> Table:
    """A read-only `Table` over a state, which shows the [round, turn] guesses in `guess` and `feedback`."""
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


class LaidTable:
    """Rounds whose cards are laid by hand, one after another. `table` follows them."""

    def __init__(self, setup: Setup, rounds: int, turn_room: int) -> None:
        self._state = empty_state(setup, np.zeros((rounds, 0), np.uint8), turn_room)
        self.table = _opened(setup, self._state, self._state.log.guess, self._state.log.feedback)

    def lay(self, rows: Array, cards: Array, accepted: Array) -> None:
        """Lay [i] `cards`, each on the trail that [i] `accepted` says."""
        trails, main = self._state.trails, rows[accepted]
        trails.cards[rows, trails.cards_played[rows]] = cards
        trails.accepted[rows, trails.cards_played[rows]] = accepted
        trails.main_trail[main, trails.main_length[main]] = cards[accepted]
        trails.main_length[main] += 1
        trails.cards_played[rows] += 1
        self._state.log.turns[rows] += 1

    def hear(self, row: int, guess: Rule, feedback: str = "wrong") -> None:
        """Add a guess that followed a round's last card."""
        log, turn = self._state.log, self._state.log.turns[row] - 1
        log.guess[row, turn], log.feedback[row, turn] = len(self.table.guesses), FEEDBACK.index(feedback)
        self.table.guesses.append(guess)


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


_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")  # it becomes a folder's name
_PLACE = {"cell": pa.int32(), "round": pa.int64(), "turn": pa.int32(), "seat": pa.int32()}


def _checked_values(table: str, values: Mapping[str, Any]) -> dict[str, Any]:
    """A row of an agent's table, as plain values that can be stored."""
    if not _NAME.fullmatch(table) or table in ("rounds", "turns"):
        raise ValueError(Message("game.bad_table_name", table=table))
    plain = {name: v.item() if isinstance(v, np.generic) else v for name, v in values.items()}
    for name, value in plain.items():
        if name in _PLACE:
            raise ValueError(Message("game.column_is_ours", column=name))
        if not isinstance(value, int | float | str | None):
            raise TypeError(Message("game.bad_cell", column=name, value=str(value)))
    return plain


def note_tables(notes: Sequence[Sequence[Note]], rounds: Array, cell: int) -> dict[str, pa.Table]:
    """The [seat] notes of a batch as Arrow tables by name, each in the order of play."""
    rows: dict[str, list[dict[str, Any]]] = {}
    written = ((note, seat) for seat, own in enumerate(notes) for note in own)
    for note, seat in sorted(written, key=lambda pair: (pair[0].row, pair[0].turn)):
        place = {"cell": cell, "round": int(rounds[note.row]), "turn": note.turn, "seat": seat}
        rows.setdefault(note.table, []).append(place | note.values)
    return {name: _table(name, its_rows) for name, its_rows in rows.items()}


def _table(name: str, rows: list[dict[str, Any]]) -> pa.Table:
    columns = {}
    for column in dict.fromkeys(column for row in rows for column in row):
        try:
            columns[column] = pa.array([row.get(column) for row in rows], _PLACE.get(column))
        except (pa.ArrowException, OverflowError, UnicodeError) as error:
            raise AgentError.of("game.cannot_store", column=column, table=name, error=error) from None
    return pa.table(columns)
