"""Solver for reinforcement learners. Only the environments need the extra `pettingzoo`."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

from .cards.deck_files import DeckLike
from .environments.encoding import Encoding, basic_parts, investigator, load_catalogue
from .environments.episodes import Dealer, load_secrets, other_seats
from .game.master import NamedRule
from .game.setup import make_setup
from .masters.rule_files import RulesLike, deck_of, load_rules
from .rules.rule import Rule
from .runs.plugins import AgentLike
from .support.errors import InputError, require

__all__ = ["Encoding", "env", "gym_env", "investigator", "vector_env"]
MOST_ENVS = 65_536


def env(
    mode: str = "competitive",
    *,
    players: int | None = None,
    catalogue: RulesLike | None = None,
    rule: Rule | str | None = None,
    rules: RulesLike | None = None,
    deck: DeckLike = None,
    house_rules: Mapping[str, Any] | None = None,
    render_mode: str | None = None,
) -> Any:
    """An AEC environment in which an episode is a round and the agents are its investigators.

    `catalogue` lists the rules that have a guess action: by default, 200 generated ones.
    Each secret is drawn from `rules`, or is `rule`; with neither, it is drawn from the catalogue.
    """
    require("pettingzoo", "pettingzoo")
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper

    from .environments.aec import SolverEnv

    encoding, secrets = _encoding_and_secrets(mode, players, catalogue, rule, rules, deck, house_rules)
    return OrderEnforcingWrapper(SolverEnv(encoding, Dealer(encoding.setup, secrets), render_mode))


def vector_env(
    num_envs: int,
    mode: str = "competitive",
    *,
    players: int | None = None,
    seat: int = 0,
    agents: AgentLike | Sequence[AgentLike] | None = None,
    catalogue: RulesLike | None = None,
    parts: RulesLike | bool = False,
    rule: Rule | str | None = None,
    rules: RulesLike | None = None,
    deck: DeckLike = None,
    house_rules: Mapping[str, Any] | None = None,
) -> Any:
    """A Gymnasium `VectorEnv` of `num_envs` tables, with the learner in `seat` and `agents` in the others.

    With `parts`, a guess can also be built from those conditions, or with True from the deck's basic ones.
    The other arguments are those of `env`.
    """
    require("gymnasium", "pettingzoo")
    from .environments.vector import Seating, SolverVectorEnv

    if not isinstance(num_envs, Integral) or not 1 <= num_envs <= MOST_ENVS:
        raise InputError.of("pettingzoo.bad_num_envs", most=MOST_ENVS, given=num_envs)
    encoding, secrets = _encoding_and_secrets(mode, players, catalogue, rule, rules, deck, house_rules)
    cards = encoding.setup.deck
    if isinstance(parts, bool | None):
        conditions = basic_parts(cards) if parts else []
    else:
        conditions = [rule for _, rule in load_rules(parts, cards)]
    others = other_seats(encoding.setup, seat, agents)
    return SolverVectorEnv(int(num_envs), Seating(encoding, secrets, int(seat), others), conditions)


def gym_env(mode: str = "competitive", **options: Any) -> Any:
    """A single Gymnasium `Env` with `action_masks()`. The options are those of `vector_env`."""
    envs = vector_env(1, mode, **options)
    from .environments.vector import SolverGymEnv

    return SolverGymEnv(envs)


def _encoding_and_secrets(
    mode: str,
    players: int | None,
    catalogue: RulesLike | None,
    rule: Rule | str | None,
    rules: RulesLike | None,
    deck: DeckLike,
    house_rules: Mapping[str, Any] | None,
) -> tuple[Encoding, Sequence[NamedRule]]:
    """An environment's encoding, and the rules that its secrets are drawn from."""
    deck = deck or deck_of(rule) or deck_of(rules) or deck_of(catalogue)
    setup = make_setup(mode, players, deck, house_rules)
    encoding = Encoding(setup, load_catalogue(catalogue, setup.deck))
    return encoding, load_secrets(rule, rules, setup.deck) or load_rules(encoding.catalogue, setup.deck)
