"""Episodes dealt ahead as one batch, with the learner in one seat and agents in the others."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from numbers import Integral
from typing import Any

import numpy as np

from ..game.batch import Batch, keys_of
from ..game.seats import Agent, Seat
from ..game.state import ACT, DRAW, FINAL, GUESS, NONE, OVER, PLAY, SWAP
from ..rules.rule import Rule
from ..runs.plugins import agent_spec, is_with_options
from ..support.errors import InputError
from ..support.kernels import Array
from ..support.randomness import RULE_CHOICE
from .encoding import Encoding

USUAL_AGENT = "bayes"


@dataclass(frozen=True)
class Seating:
    """What all of an environment's episodes share."""

    encoding: Encoding
    secrets: Sequence[Rule]
    seat: int  # the learner's
    agents: dict[int, Agent]  # by seat


def seated(encoding: Encoding, secrets: Sequence[Rule], seat: int, agents: Any) -> Seating:
    """The learner in `seat`; the other seats go round the list of `agents`, which are given as to a run."""
    seats = encoding.setup.seats
    if not isinstance(seat, Integral) or not 0 <= seat < seats:
        raise InputError.of("game.no_such_seat", seat=seat, seats=seats)
    others = [other for other in range(seats) if other != seat]
    if agents is None:
        agents = [USUAL_AGENT] if others else []
    elif not isinstance(agents, list | tuple) or is_with_options(agents):
        agents = [agents]
    if len(agents) > len(others):
        raise InputError.of("pettingzoo.too_many_agents", agents=len(agents), seats=len(others))
    if others and not agents:
        raise InputError.of("pettingzoo.no_agents")
    loaded = [agent_spec(agent).load() for agent in agents]
    return Seating(encoding, secrets, int(seat), dict(zip(others, cycle(loaded))))


class Deals:
    """Round `rounds[r]` of seed `seeds[r]` is row `r`. Agents keep state by row, so none is reused."""

    def __init__(self, seating: Seating, seeds: Array, rounds: Array, rule: Rule | None = None) -> None:
        """`rule` replaces the secret of every row."""
        self.encoding, self.seat = seating.encoding, seating.seat
        secrets = seating.secrets if rule is None else [rule]
        used, secret_of = np.unique(keys_of(seeds, rounds, RULE_CHOICE) % len(secrets), return_inverse=True)
        dealt = [secrets[place] for place in used.tolist()]
        self.batch = Batch(self.encoding.setup, dealt, secret_of, rounds, seeds)
        self._others = [Seat(self.batch, seat, agent) for seat, agent in seating.agents.items()]
        self._catalogue = self.batch.guess_list.places(self.encoding.catalogue)  # as the batch numbers them
        self._shown = np.zeros(1, np.int32)  # [the batch's number + 1] how an observation shows the guess

    def let_others_move(self, rows: Array) -> None:
        """Play on in `rows` until each waits for the learner or is over."""
        progress = self.batch.progress
        while len(rows := rows[(progress.seat[rows] != self.seat) & (progress.phase[rows] != OVER)]):
            for other in self._others:
                for phase in (PLAY, ACT, FINAL):
                    other.move(phase, rows)

    def move(self, rows: Array, moves: Array, built: Sequence[Rule]) -> None:
        """Make the learner's [i] `moves`, which the masks allow. Those past the catalogue guess `built`."""
        batch, encoding, phases = self.batch, self.encoding, self.batch.progress.phase[rows]
        guessed = moves - encoding.first_guess
        places = self._catalogue.take(guessed, mode="clip")
        places[moves == encoding.actions] = batch.guess_list.places(built)
        kinds = np.where(guessed >= 0, GUESS, np.where(moves == encoding.swap, SWAP, DRAW)).astype(np.int8)
        if (now := phases == PLAY).any():
            batch.play(rows[now], moves[now])
        for phase in (ACT, FINAL):
            if (now := phases == phase).any():
                batch.act_by_number(rows[now], self.seat, kinds[now], places[now & (guessed >= 0)])
        self.let_others_move(rows)

    def observe(self, rows: Array, actions: int) -> tuple[Array, Array]:
        """[i, number] what `Encoding.observe` gives for the learner's view, and the [i, action] mask."""
        encoding, setup, seat = self.encoding, self.batch.setup, self.seat
        trails, log, progress, hidden = self.batch.state
        numbers = np.zeros((len(rows), len(encoding.highest)), np.int32)
        part, phase, sizes = encoding.parts(numbers), progress.phase[rows], progress.hand_sizes[rows]
        holding = sizes[:, seat] > 0
        can_swap = progress.may_swap[rows, seat] & holding & (phase != FINAL)
        part["phase"][:, 0], part["can_swap"][:, 0] = phase, can_swap
        part["lives"][:, 0] = progress.lives[rows]
        part["hand"][:] = held = _counted(hidden.hands[rows, seat], encoding.draw)
        part["hand_sizes"][:] = np.roll(sizes, -seat, axis=1)
        played = np.arange(setup.most_turns, dtype=np.int16) < trails.cards_played[rows, None].astype(
            np.int16
        )
        np.add(trails.cards.take(rows, 0), played, out=part["cards"], dtype=np.int32)
        part["accepted"][:] = trails.accepted.take(rows, 0)
        guess, guesser = log.guess.take(rows, 0), log.seat.take(rows, 0)
        heard = guess != NONE
        if not setup.house_rules.public_guesses:
            heard &= guesser == seat
        part["guesses"][:] = self._shown_guesses().take((guess + 1) * heard)
        part["guessers"][:] = (guesser - seat + 1 + (guesser < seat) * np.int8(setup.seats)) * heard
        part["feedback"][:] = (log.feedback.take(rows, 0) + 1) * heard

        mask = np.empty((len(rows), actions), np.int8)
        mask[:] = ((phase == FINAL) | ((phase == ACT) & (holding | setup.last_card_guess)))[:, None]
        mask[:, : encoding.draw] = (held > 0) & (phase == PLAY)[:, None]
        mask[:, encoding.draw] = phase != PLAY  # also once it is over: a policy can't sample an empty mask
        mask[:, encoding.swap] = can_swap & (phase == ACT)
        return numbers, mask

    def _shown_guesses(self) -> Array:
        if new := self.batch.guesses[len(self._shown) - 1 :]:
            shown = [self.encoding.place_of(guess) + 1 for guess in new]
            self._shown = np.append(self._shown, np.array(shown, np.int32))
        return self._shown


def _counted(hands: Array, cards: int) -> Array:
    """[i, card] copies in [i, place] hands."""
    bins = hands + 1 + np.arange(len(hands))[:, None] * (cards + 1)  # each hand's first bin takes its gaps
    return np.bincount(bins.ravel(), minlength=len(hands) * (cards + 1)).reshape(-1, cards + 1)[:, 1:]
