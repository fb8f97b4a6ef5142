"""Solver for reinforcement learners. Only `env` needs the extra `pettingzoo`."""

from collections.abc import Mapping
from typing import Any

from ..cards.deck_file import DeckLike
from ..game.house_rules import make_setup
from ..masters.rule_lists import RulesLike, deck_of, load_rules
from ..rules.rule import Rule
from ..support.errors import InputError
from ..support.extras import require
from ..words.taking import take_rule
from .encoding import Encoding, load_catalogue
from .policy import investigator

__all__ = ["Encoding", "env", "investigator"]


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

    `catalogue` lists the rules that have a guess action: by default, the generating Master's 200 of seed 0.
    Each secret is drawn from `rules`, or is `rule`; with neither, it is drawn from the catalogue.
    """
    require("pettingzoo", "pettingzoo")
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper

    from .environment import SolverEnv

    if rule is not None and rules is not None:
        raise InputError.of("pettingzoo.rule_and_rules")
    deck = deck or deck_of(rule) or deck_of(rules) or deck_of(catalogue)
    setup = make_setup(mode, players, deck, house_rules)
    encoding = Encoding(setup, load_catalogue(catalogue, setup.deck))
    if rule is not None:
        rules = [take_rule(rule, setup.deck)]
    secrets = encoding.catalogue if rules is None else [rule for _, rule in load_rules(rules, setup.deck)]
    return OrderEnforcingWrapper(SolverEnv(encoding, secrets, render_mode))
