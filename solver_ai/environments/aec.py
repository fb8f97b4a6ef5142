"""PettingZoo's agent-environment cycle (AEC) around one `Game` at a time."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from ..cards.deck import Card
from ..game.investigator import Action, Swap
from ..game.state import PHASES
from ..support.errors import InputError
from ..support.messages import Message
from .encoding import WAITING, Encoding, Observation
from .episodes import Dealer, outcome

RENDER_MODES = ("ansi", "human")


class SolverEnv(AECEnv):
    """The environment that `env` returns. A turn is two steps by one agent: a card, then an action."""

    metadata = {"name": "solver_v0", "render_modes": list(RENDER_MODES), "is_parallelizable": False}  # noqa: RUF012

    def __init__(self, encoding: Encoding, dealer: Dealer, render_mode: str | None = None) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise InputError.of("pettingzoo.bad_render_mode", modes=RENDER_MODES, mode=render_mode)
        self.encoding, self.render_mode, self._dealer = encoding, render_mode, dealer
        self.possible_agents = [f"investigator_{seat}" for seat in range(encoding.setup.seats)]
        self.action_spaces = {agent: spaces.Discrete(encoding.actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, encoding.highest, dtype=np.int32),
                action_mask=spaces.Box(0, 1, (encoding.actions,), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal a round, as `Dealer.deal` says."""
        self._game = self._dealer.deal(seed, options)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.agents[0]

    def observe(self, agent: str) -> Observation:
        seat, game = self.possible_agents.index(agent), self._game
        phase = PHASES.index(game.phase) if game.seat == seat else WAITING
        return self.encoding.observe(game.view(seat), phase)

    def step(self, action: Any) -> None:
        """Take a numbered action, or guess a rule given as text. A refused one changes nothing."""
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        move = self.encoding.move(action)
        try:
            self._move(move)
        except InputError as refused:
            raise InputError.of("pettingzoo.masked", action=action, reason=refused) from None
        if self._game.over:
            self._finish()
        else:
            self.agent_selection = self.possible_agents[self._game.seat]
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        """The public table, as text."""
        game = self._game
        heard = (
            Message("pettingzoo.guessed", seat=one.seat, rule=one.rule.text, feedback=one.feedback)
            for one in game.batch.table.heard(0)
        )
        text = "\n".join([game.layout.text(game.setup.deck.label), *heard])
        if self.render_mode != "human":
            return text
        print(text)
        return None

    def close(self) -> None:
        """There is nothing to release."""

    def _move(self, move: Card | Action) -> None:
        game = self._game
        if isinstance(move, Card):
            game.play(move)
        elif isinstance(move, Swap) and game.phase == "final":  # the game would take it for a pass
            raise InputError.of("game.waits_for_final", seat=game.seat)
        else:
            game.act(move)

    def _finish(self) -> None:
        game = self._game
        self.rewards = dict(zip(self.possible_agents, map(float, game.rewards), strict=True))
        self._accumulate_rewards()
        self.terminations = dict.fromkeys(self.agents, True)
        self.infos = {agent: outcome(game) for agent in self.agents}
