"""Seating agents at a batch, asking them for moves, and validating all that they return."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from ..cards.deck import Card
from ..cards.notation import read_card
from ..support.errors import AgentError, InputError, RunError, place_of, raised
from ..support.jit import Array
from ..support.memory import seldom_collecting
from ..support.messages import Message
from .batch import Batch, IllegalMove
from .investigator import Actions, BatchInvestigator, Draw, Guess, Investigator, Swap
from .state import ACT, FINAL, PLAY
from .views import BatchView


@dataclass(frozen=True)
class Agent:
    """A kind of investigator with its options, ready to be seated."""

    name: str
    kind: type[Investigator] | type[BatchInvestigator]
    options: Mapping[str, Any] = field(default_factory=dict)

    def seated(self) -> BatchInvestigator:
        """A fresh instance for one seat of one batch."""
        if issubclass(self.kind, BatchInvestigator):
            return self.kind(**self.options)
        return _OneByOne(lambda: self.kind(**self.options))  # type: ignore[arg-type, return-value]


class _OneByOne(BatchInvestigator):
    """Adapts an `Investigator` to the batch interface, with an instance for each round."""

    def __init__(self, make: Callable[[], Investigator]) -> None:
        self.make, self.instances = make, dict[int, Investigator]()

    def ask(self, method: str, views: BatchView) -> Iterator[tuple[int, Any]]:
        """Each round's row, and its instance's answer."""
        for row, view in zip(views.rows.tolist(), views, strict=True):
            try:
                if row not in self.instances:
                    self.instances[row] = self.make()
                answer = getattr(self.instances[row], method)(view)
            except RunError:
                raise
            except (Exception, SystemExit) as error:
                raise IllegalMove(row, raised(error)) from error
            yield row, answer

    @seldom_collecting()  # the views all live at once, and would set off collections
    def play(self, view: BatchView) -> Array:
        cards, deck = [], view.deck
        for row, card in self.ask("play", view):
            try:
                if not isinstance(card, (Card, str)):
                    raise InputError
                cards.append(read_card(card, deck).index)
            except InputError:
                raise IllegalMove(row, Message("game.played_no_card", card=card)) from None
        return np.array(cards)

    @seldom_collecting()
    def act(self, view: BatchView) -> Actions:
        guesses, swap, confidence = {}, np.zeros(len(view), bool), np.full(len(view), np.nan)
        for i, (row, action) in enumerate(self.ask("act", view)):
            if isinstance(action, Guess):
                if not isinstance(action.confidence, Real | None):
                    raise IllegalMove(row, Message("game.confidence_not_a_number", value=action.confidence))
                guesses[i], confidence[i] = action.rule, action.confidence
            elif isinstance(action, Swap):
                swap[i] = True
            elif not isinstance(action, Draw) and not view.final:
                raise IllegalMove(row, Message("game.returned_no_action", action=action))
        return Actions(guesses, swap, confidence)


def play_out(batch: Batch, agents: Sequence[Agent]) -> None:
    """Play every round to its end, with `agents[s]` in seat `s`."""
    seats = [Seat(batch, seat, agent) for seat, agent in enumerate(agents)]
    while not batch.over:
        for seat in seats:
            for phase in (PLAY, ACT, FINAL):
                seat.move(phase)


class Seat:
    """One agent in one seat of a batch."""

    def __init__(self, batch: Batch, seat: int, agent: Agent) -> None:
        self.batch, self.seat, self.agent = batch, seat, agent
        self.investigator: BatchInvestigator | None = None

    def move(self, phase: int, among: Array | None = None) -> None:
        """Move in every round that waits for this seat in this phase, or only in those `among` some rows."""
        batch, seat = self.batch, self.seat
        rows = batch.waiting(phase, seat)
        if among is not None:
            rows = rows[np.isin(rows, among, kind="table")]
        if (
            phase == ACT
            and not batch.setup.last_card_guess
            and not (free := batch.can_guess(rows, seat)).all()
        ):
            batch.act(rows[~free], seat, Actions())  # a forced draw needs no asking
            rows = rows[free]
        if not len(rows):
            return
        try:
            if phase == PLAY:
                batch.play(rows, _one_each(self._ask("play", rows), "iu", rows, "game.a_cards_index"))
            else:
                batch.act(rows, seat, _checked_actions(self._ask("act", rows), rows))
        except IllegalMove as move:
            where = {"name": self.agent.name, "round": int(batch.rounds[move.row]), "seat": seat}
            raise AgentError.of("game.agent_failed", **where, fault=move.reason) from move.__cause__

    def _ask(self, method: str, rows: Array) -> Any:
        view = self.batch.view(rows, self.seat)
        streams = view._keys.copy()
        try:
            self.investigator = self.investigator or self.agent.seated()
            return getattr(self.investigator, method)(view)
        except (RunError, IllegalMove):
            raise
        except (Exception, SystemExit) as error:
            suspects = self._bisected(method, rows, streams, error)
            fault = raised(error)
            if len(suspects) > 1:
                fault = Message("game.among_others", fault=fault, others=len(suspects) - 1)
            raise IllegalMove(suspects[0], fault) from error

    def _bisected(self, method: str, rows: Array, streams: Array, error: BaseException) -> Array:
        """Bisect `rows` to the fewest rounds on which a batch agent fails in the same way."""

        def fails(part: Array) -> bool:
            view = replace(self.batch.view(part, self.seat), _keys=streams.copy())
            try:
                getattr(self.investigator, method)(view)
            except (Exception, SystemExit) as again:
                return type(again) is type(error) and place_of(again) == place_of(error)
            return False

        if self.investigator is None:  # its constructor raised, as it would in any round
            return rows[:1]
        if self.agent.kind.costly:
            return rows
        while len(rows) > 1 and (half := next(filter(fails, np.array_split(rows, 2)), None)) is not None:
            rows = half
        return rows


def _one_each(value: Any, kinds: str, rows: Array, what: str) -> Array:
    try:
        array = np.asarray(value)
    except ValueError:
        array = np.zeros(0)
    if array.shape != rows.shape or array.dtype.kind not in kinds:
        raise IllegalMove(
            rows[0], Message("game.not_one_each", value=str(value), what=Message(what), rounds=len(rows))
        )
    return array


def _checked_actions(actions: Any, rows: Array) -> Actions:
    if not isinstance(actions, Actions) or not isinstance(actions.guesses, Mapping):
        raise IllegalMove(rows[0], Message("game.returned_no_actions", actions=str(actions)))
    places = actions.guesses.keys()
    whole = all(issubclass(kind, Integral) and kind is not bool for kind in set(map(type, places)))
    if places and (not whole or min(places) < 0 or max(places) >= len(rows)):
        raise IllegalMove(rows[0], Message("game.guessed_elsewhere", rounds=len(rows)))
    swap = None if actions.swap is None else _one_each(actions.swap, "b", rows, "game.a_truth")
    if actions.confidence is None:
        return Actions(actions.guesses, swap)
    confidence = _one_each(actions.confidence, "fiu", rows, "game.a_confidence")
    for i in np.flatnonzero((confidence < 0) | (confidence > 1)):
        raise IllegalMove(rows[i], Message("game.confidence_out_of_range", value=confidence[i]))
    return Actions(actions.guesses, swap, confidence)
