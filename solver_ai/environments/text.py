"""The text environment: a language model in one seat, asked and read by the text protocol."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from ..cards.deck import Card
from ..cards.deck_files import DeckLike
from ..game.game import ROW
from ..game.investigator import Draw
from ..game.seats import Seat
from ..game.setup import make_setup
from ..game.text_protocol import Reply, TextProtocol
from ..inference.belief import Belief
from ..masters.rule_files import RulesLike, deck_of
from ..rules.rule import Rule
from ..runs.plugins import AgentLike
from ..support.errors import InputError, require
from .episodes import Dealer, load_secrets, other_seats, outcome


class TextEnv(Dealer):
    """An environment with Gymnasium's `reset` and `step`, whose observations and actions are text.

    The model has `seat`, and `agents` the others. `information_reward` is the reward for each bit that a card
    is expected to tell. The other arguments are those of `run`.
    """

    def __init__(
        self,
        mode: str = "competitive",
        *,
        players: int | None = None,
        seat: int = 0,
        agents: AgentLike | Sequence[AgentLike] | None = None,
        rule: Rule | str | None = None,
        rules: RulesLike | None = None,
        deck: DeckLike = None,
        house_rules: Mapping[str, Any] | None = None,
        protocol: TextProtocol | None = None,
        information_reward: float = 0.0,
    ) -> None:
        if not (isinstance(information_reward, int | float) and 0 <= information_reward < math.inf):
            raise InputError.of("agents.too_small", name="information_reward", whole=False, least=0)
        if not isinstance(protocol, TextProtocol | None):
            raise InputError.of("pettingzoo.not_a_protocol", given=protocol)
        setup = make_setup(mode, players, deck or deck_of(rule) or deck_of(rules), house_rules)
        super().__init__(setup, load_secrets(rule, rules, setup.deck))
        self.seat, self.agents = seat, other_seats(setup, seat, agents)
        self.protocol, self.information_reward = protocol or TextProtocol(), float(information_reward)
        self._waiting = False  # for a reply

    def reset(
        self, *, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        """Deal a round, as `Dealer.deal` says. The first text has the instructions too."""
        self.game, self._waiting = self.deal(seed, options), False
        self._others = {seat: Seat(self.game.batch, seat, agent) for seat, agent in self.agents.items()}
        self._chat = self.protocol.chat()
        self._play_on()
        text, info = self._observe()
        self._waiting = True
        return "\n\n".join(message["content"] for message in info["messages"]) or text, info

    def step(self, reply: str | Reply) -> tuple[str, float, bool, bool, dict[str, Any]]:
        """Take the model's reply. A bad one goes back once, and a second forfeits the move."""
        if not self._waiting:
            raise InputError.of("pettingzoo.reset_first")
        if not isinstance(reply, str | Reply):
            raise InputError.of("pettingzoo.not_a_reply", given=reply)
        game, reward, error, cause, forfeit = self.game, 0.0, None, None, False
        self._waiting = False  # an agent that fails leaves the round half moved
        if not game.over:  # another seat may have solved it before the model's first move
            _, move, error, cause, forfeit = self._chat.answer(reply)
            if isinstance(move, Card):
                if self.information_reward and not forfeit:
                    reward = self.information_reward * self._bits(move)
                game.play(move)
            elif move is not None:
                game.act(move)
            if move is not None:
                self._play_on()
        text, info = self._observe()
        info |= {"error": error, "cause": cause, "forfeit": forfeit}
        self._waiting = not (over := game.over)
        return text, reward + (game.rewards[self.seat] if over else 0), over, False, info

    def _play_on(self) -> None:
        """Play until the model has a choice, and ask for it."""
        game = self.game
        while not game.over:
            if game.seat != self.seat:
                self._others[game.seat].move(game.batch.progress.phase[0])
            elif game.phase == "act" and not game.can_guess:
                game.act(Draw())
            else:
                # Each question draws two random keys, as under `llm`: this one, and one when `game` moves.
                return self._chat.ask(game.batch.view(ROW, self.seat)[0])

    def _observe(self) -> tuple[str, dict[str, Any]]:
        over, messages = self.game.over, [dict(message) for message in self._chat.messages]
        view = self.game.view(self.seat) if over else self._chat.view
        info = {"messages": messages, "phase": self.game.phase, "hand": [card.code for card in view.hand]}
        if over:
            return f"{self.protocol.table(view)}\n\nThe round is over.", info | outcome(self.game)
        return messages[-1]["content"], info

    def _bits(self, card: Card) -> float:
        """The mutual information between the secret and the Master's verdict on a card."""
        table = self.game.batch.peek(ROW, self.seat).table
        if TextEnv not in table.shared:  # not `Belief.of`: asking that one could change what other seats find
            table.shared[TextEnv] = Belief(table)
        follows = float(table.shared[TextEnv].accept_chances(ROW)[0, card.index])
        slip = self.setup.house_rules.slip_rate
        return max(0.0, _entropy(follows * (1 - slip) + (1 - follows) * slip) - _entropy(slip))


def _entropy(chance: float) -> float:
    return -sum(p * math.log2(p) for p in (chance, 1 - chance) if p > 0)


def serve_openenv(*, host: str = "127.0.0.1", port: int = 8000, sessions: int = 64, **options: Any) -> None:
    """Serve `text_env(**options)` to so many OpenEnv clients at once, until interrupted."""
    require("openenv", "openenv")
    if not host.strip():  # it would mean every interface
        raise InputError.of("web.no_host")
    if not isinstance(sessions, int) or sessions < 1:
        raise InputError.of("agents.too_small", name="sessions", whole=True, least=1)
    env = TextEnv(**options)
    from .openenv_app import make_app

    require("uvicorn", "openenv").run(make_app(env, sessions), host=host, port=port)


text_env = TextEnv
