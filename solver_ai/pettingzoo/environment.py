"""The engine behind PettingZoo's agent-environment cycle."""

import secrets as entropy
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from ..cards.deck import Card
from ..game.batch import Batch, IllegalMove
from ..game.investigator import Actions, Guess, Swap
from ..game.scoring import deducible_if_solved, score
from ..game.state import ENDS, FINAL, PLAY
from ..rules.rule import Rule
from ..support.errors import InputError
from ..support.messages import quoted
from ..support.randomness import RULE_CHOICE, round_keys
from .encoding import WAITING, Encoding, Observation

ROW = np.zeros(1, np.int64)  # an episode is a batch of one round
RENDER_MODES = ("ansi", "human")


class SolverEnv(AECEnv):
    """Get one from `env`. A turn is two steps by one agent: a card, then an action."""

    metadata = {"name": "solver_v0", "render_modes": list(RENDER_MODES), "is_parallelizable": False}  # noqa: RUF012

    def __init__(self, encoding: Encoding, secrets: Sequence[Rule], render_mode: str | None = None) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise InputError(f"render_mode is {' or '.join(RENDER_MODES)}, not {quoted(render_mode)}")
        self.encoding, self.render_mode, self._secrets = encoding, render_mode, secrets
        self.possible_agents = [f"investigator_{seat}" for seat in range(encoding.setup.seats)]
        self.action_spaces = {agent: spaces.Discrete(encoding.actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, encoding.highest, dtype=np.int32),
                action_mask=spaces.Box(0, 1, (encoding.actions,), np.int8),
            )
            for agent in self.possible_agents
        }
        self._seed, self._round = entropy.randbits(63), -1

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal round 0 of `seed`, as a run would, or without a seed the next round."""
        if seed is not None:
            if not isinstance(seed, Integral) or int(seed) < 0:
                raise InputError(f"a seed is a whole number from 0, not {quoted(seed)}")
            self._seed, self._round = int(seed) % 2**63, -1
        self._round += 1
        rounds = np.array([self._round])
        secret = self._secrets[round_keys(self._seed, rounds, RULE_CHOICE)[0] % len(self._secrets)]
        self._game = Batch(self.encoding.setup, [secret], ROW, rounds, self._seed)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.agents[0]

    def observe(self, agent: str) -> Observation:
        seat, progress = self.possible_agents.index(agent), self._game.progress
        phase = int(progress.phase[0]) if progress.seat[0] == seat else WAITING
        return self.encoding.observe(self._game.view(ROW, seat)[0], phase)

    def step(self, action: Any) -> None:
        """Take a numbered action, or guess a rule given as text. A refused one changes nothing."""
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        try:
            self._move(action)
        except IllegalMove as reason:
            raise InputError(f"action {quoted(action)} is masked: {self.agent_selection} {reason}") from None
        if self._game.over:
            self._finish()
        else:
            self.agent_selection = self.possible_agents[self._game.progress.seat[0]]
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        """The public table, as text."""
        table = self._game.table
        heard = (f"seat {one.seat} guessed {one.rule}: {one.feedback}" for one in table.heard(0))
        text = "\n".join([table.layout(0).text(table.setup.deck.label), *heard])
        if self.render_mode != "human":
            return text
        print(text)
        return None

    def close(self) -> None:
        """There is nothing to release."""

    def _move(self, action: Any) -> None:
        game, move = self._game, self.encoding.move(action)
        phase, seat = game.progress.phase[0], int(game.progress.seat[0])
        if isinstance(move, Card) != (phase == PLAY):
            raise IllegalMove(0, "must play a card" if phase == PLAY else "can't play a card now")
        if isinstance(move, Card):
            game.play(ROW, np.array([move.index]))
        elif isinstance(move, Swap) and phase == FINAL:
            raise IllegalMove(0, "can only guess or pass")
        else:
            guesses = {0: move.rule} if isinstance(move, Guess) else {}
            game.act(ROW, seat, Actions(guesses, np.array([isinstance(move, Swap)])))

    def _finish(self) -> None:
        game = self._game
        outcome, seat = score(game, deducible_if_solved), int(game.progress.seat[0])
        solved = bool(outcome.solved[0])
        points = {"competitive": outcome.winner_points, "solo": outcome.score}
        self.rewards[self.possible_agents[seat]] = float(points.get(game.setup.mode, outcome.solved)[0])
        self._accumulate_rewards()
        info = {
            "rule": game.secret(0).text,
            "end": ENDS[game.progress.end[0]],
            "solved": solved,
            "winner": seat if solved else None,
            "cards": int(game.trails.cards_played[0]),
        }
        self.terminations = dict.fromkeys(self.agents, True)
        self.infos = {agent: dict(info) for agent in self.agents}
