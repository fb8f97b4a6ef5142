"""`Game`: one round to step through, clone, pickle or imagine. It is a batch of one, not a second engine."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any

import numpy as np

from ..cards.deck import Card
from ..cards.deck_files import DeckLike
from ..cards.layout import Layout, layout_of_deck
from ..cards.notation import read_card
from ..rules.equivalence import CORRECT, FEEDBACK
from ..rules.rule import Rule, parse_rule
from ..support.errors import InputError
from ..support.jit import Array
from ..words.parse_input import take_rule
from .batch import Batch, IllegalMove
from .investigator import Action, Actions, Guess, Swap
from .scoring import solvers_reward
from .setup import Setup, make_setup
from .state import ACT, ENDS, FINAL, NONE, PHASES, PLAY, SOLVED, empty_state
from .views import HeardGuess, Note, View, lay_out, typed_table

ROW = np.zeros(1, np.int64)  # the round's row in its batch


class Game:
    """One round, dealt as round `round` of a run with this seed, with its opening card down.

    A turn is `play` and then `act`. A move that is refused raises `InputError` and changes nothing.
    """

    batch: Batch  # the engine underneath, for the library's own fronts

    def __init__(
        self,
        rule: Rule | str,
        mode: str = "competitive",
        players: int | None = None,
        seed: int = 0,
        *,
        round: int = 0,
        deck: DeckLike = None,
        house_rules: Mapping[str, Any] | None = None,
    ) -> None:
        for name, number in (("seed", seed), ("round", round)):
            if not isinstance(number, Integral) or not 0 <= int(number) < 2**63:
                raise InputError.of("game.not_a_key", name=name, value=number)
        setup = make_setup(mode, players, deck or getattr(rule, "deck", None), house_rules)
        self.batch = Batch(setup, [take_rule(rule, setup.deck)], ROW, np.array([round]), int(seed))

    @classmethod
    def dealt(cls, setup: Setup, rule: Rule, seed: int = 0, round: int = 0) -> "Game":
        """A new round from a ready `Setup`, as a view or a run has."""
        return cls._on(Batch(setup, [rule], ROW, np.array([round]), seed))

    @classmethod
    def imagine(cls, view: View, secret: Rule | str, rng: np.random.Generator | int | None = None) -> "Game":
        """The round that one seat sees, under a supposed secret, with the unseen cards dealt anew.

        The cards on the table stay where they lie, whatever `secret` says of them.
        """
        return cls._on(_batch_like(view, parse_rule(secret, view.deck), np.random.default_rng(rng)))

    @classmethod
    def typed_in(
        cls, setup: Setup, layout: Layout, hand: Sequence[Card] = (), guesses: Sequence[HeardGuess] = ()
    ) -> "Game":
        """A real table as seat 0 describes it. Its secret is unknown, so only its views mean anything."""
        return cls.imagine(_onlookers_view(setup, layout, hand, guesses), "true", 0)

    @classmethod
    def _on(cls, batch: Batch) -> "Game":
        game = cls.__new__(cls)
        game.batch = batch
        return game

    def __repr__(self) -> str:
        return f"<Game: {self.setup.mode}, {self.phase}, {self.layout}>"

    def clone(self) -> "Game":
        """An independent copy, which plays out alike under the same moves."""
        return self._on(self.batch.copy())

    __copy__ = clone

    @property
    def setup(self) -> Setup:
        """The mode, the players, the deck and the house rules."""
        return self.batch.setup

    @property
    def rule(self) -> Rule:
        """The secret."""
        return self.batch.secret(0)

    @property
    def layout(self) -> Layout:
        """The cards on the table."""
        return self.batch.table.layout(0)

    @property
    def seat(self) -> int:
        """The seat to move, from 0; once the round is over, the last that moved."""
        return int(self.batch.progress.seat[0])

    @property
    def phase(self) -> str:
        """What the round waits for: `play`, `act` or `final` (a final guess), until it is `over`."""
        return PHASES[self.batch.progress.phase[0]]

    @property
    def can_guess(self) -> bool:
        """Whether `act` would take a guess now."""
        return self.batch.progress.phase[0] in (ACT, FINAL) and bool(self.batch.can_guess(ROW, self.seat)[0])

    @property
    def over(self) -> bool:
        """Whether the round has ended."""
        return self.batch.over

    @property
    def end(self) -> str | None:
        """How the round ended: `solved`, `card_limit`, `all_out` or `no_lives`; None until it is over."""
        return ENDS[self.batch.progress.end[0]] if self.over else None

    @property
    def winner(self) -> int | None:
        """The seat that solved the round, if one has."""
        return self.seat if self.batch.progress.end[0] == SOLVED else None

    @property
    def rewards(self) -> tuple[int, ...]:
        """[seat] the solver's points or solo score, or 1 for a win in a mode with neither."""
        worth = int(solvers_reward(self.batch, ROW)[0])
        return tuple(worth * (seat == self.winner) for seat in range(self.setup.seats))

    def view(self, seat: int | None = None) -> View:
        """What a seat sees, by default the one to move. Looking changes nothing."""
        seat = self.seat if seat is None else seat
        if not isinstance(seat, Integral) or not 0 <= seat < self.setup.seats:
            raise InputError.of("game.no_such_seat", seat=seat, seats=self.setup.seats)
        return self.batch.peek(ROW, seat)[0]

    def play(self, card: Card | str, *, accepted: bool | None = None) -> bool:
        """Play a card from the hand of `seat`, and say whether it was accepted.

        With `accepted`, the card goes where a Master outside this game put it.
        """
        if not isinstance(card, Card | str):
            raise InputError.of("game.not_a_card", card=card)
        with self._move(PLAY):
            said = None if accepted is None else np.array([bool(accepted)])
            self.batch.play(ROW, np.array([read_card(card, self.setup.deck).index]), said)
        trails = self.batch.trails
        return bool(trails.accepted[0, trails.cards_played[0] - 1])

    def act(self, action: Action) -> str | None:
        """Draw, swap or guess for `seat`; a guess returns its feedback. In `final`, all else is a pass."""
        if not isinstance(action, Action):
            raise InputError.of("game.not_an_action", action=action)
        actions = Actions(swap=np.array([isinstance(action, Swap)]))
        if isinstance(action, Guess):
            sure = action.confidence
            if sure is not None and not (isinstance(sure, Real) and 0 <= sure <= 1):
                raise InputError.of("game.not_a_confidence", value=sure)
            actions = Actions({0: parse_rule(action.rule, self.setup.deck)}, None, np.array([sure], float))
        with self._move(ACT, FINAL):
            self.batch.act(ROW, self.seat, actions)
        log = self.batch.log
        return FEEDBACK[log.feedback[0, log.turns[0] - 1]] if actions.guesses else None

    @contextmanager
    def _move(self, *phases: int) -> Iterator[None]:
        if self.batch.progress.phase[0] not in phases:
            raise InputError.of(f"game.waits_for_{self.phase}", seat=self.seat)
        seat, asked = self.seat, self.batch.can_guess(ROW, self.seat)[0]
        try:
            yield
        except IllegalMove as refused:
            raise InputError.of("game.refused", seat=seat, reason=refused.reason) from None
        if asked:  # as in a run, where each question draws one key; a forced draw is no question
            self.batch.view(ROW, seat).random_keys()


def _batch_like(view: View, secret: Rule, rng: np.random.Generator) -> Batch:
    """Determinize a view: a batch of one round that fits it, with the unseen cards shuffled."""
    setup, status, layout = view.setup, view._status, view.layout
    turns = len(status.seats)
    room = max(setup.most_turns, turns + setup.seats), max(setup.hand_size, len(view.hand))
    state, guesses = empty_state(setup, _unseen(view, rng)[None], *room), list[Rule]()
    _, log, progress, hidden = state

    lay_out(state, 0, layout, view.guesses, guesses)
    log.turns[0], log.seat[0, :turns], log.action[0, :turns] = turns, status.seats, status.actions
    log.slip[0, secret.misjudged(layout)] = True

    progress.phase[0], progress.seat[0], progress.end[0] = status.phase, status.mover, status.end
    progress.hand_sizes[0], progress.may_swap[0] = view.hand_sizes, status.may_swap
    progress.lives[0], progress.wrong_guesses[0] = view.lives or 0, status.wrong_guesses
    progress.last_player[0] = status.seats[len(layout) - 1] if view.final and layout else NONE

    # The unseen cards fill the other hands, then the lives, and the rest are the deck.
    dealt, pile = 0, hidden.deck[0]
    for seat, size in enumerate(view.hand_sizes):
        own = seat == view.seat
        hidden.hands[0, seat, :size] = (
            [card.index for card in view.hand] if own else pile[dealt : dealt + size]
        )
        dealt += 0 if own else size
    hidden.life_cards[0, : progress.lives[0]] = pile[dealt : dealt + progress.lives[0]]
    hidden.top[0] = (dealt + progress.lives[0]) % len(pile)
    hidden.left[0] = max(setup.deck.size - len(layout) - len(view.hand) - dealt - progress.lives[0], 0)
    return Batch.resumed(setup, secret, state, guesses, int(rng.integers(2**63)))


def _unseen(view: View, rng: np.random.Generator) -> Array:
    """[place] the cards that the seat can't see, shuffled, with room after them for the whole deck."""
    deck, seen = view.deck, [card.index for card in (*view.layout.cards, *view.hand)]
    copies = np.maximum(deck.copies - np.bincount(np.array(seen, int), minlength=len(deck.cards)), 0)
    unseen = rng.permutation(np.repeat(np.arange(len(deck.cards), dtype=np.uint8), copies))
    return np.concatenate([unseen, np.zeros(deck.size - len(unseen), np.uint8)])


def _onlookers_view(
    setup: Setup, layout: Layout, hand: Sequence[Card], guesses: Sequence[HeardGuess]
) -> View:
    """Seat 0's view of a table of which only the cards and guesses are known. All else is as at the deal."""
    layout = layout_of_deck(layout, setup.deck)
    setup.deck.check_cards(hand)
    final = setup.last_card is not None and len(layout) >= setup.last_card
    [status] = typed_table(setup, [layout], [tuple(guesses)]).statuses(ROW)
    status = status._replace(
        phase=FINAL if final else PLAY,
        wrong_guesses=sum(heard.feedback != FEEDBACK[CORRECT] for heard in guesses),
        may_swap=[False] * setup.seats,
    )
    hand = tuple(hand) or (setup.deck.cards * setup.hand_size)[: setup.hand_size]
    sizes = (len(hand), *[setup.hand_size] * (setup.seats - 1))
    lives, no_notes = setup.lives or None, (list[Note](), 0)
    return View(setup, 0, hand, layout, tuple(guesses), sizes, False, lives, final, 0, status, no_notes)
