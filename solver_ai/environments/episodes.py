"""What every environment needs around its rounds: the secrets, the other seats, the deal and the outcome."""

import secrets as entropy
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import cycle
from numbers import Integral
from typing import Any

import numpy as np

from ..cards.deck import Deck
from ..cards.deck_files import load_deck
from ..game.game import Game
from ..game.master import NamedRule
from ..game.seats import Agent
from ..game.setup import Setup
from ..masters.generator import GeneratedList
from ..masters.rule_files import LongList, RulesLike, entries_of, load_rules
from ..masters.suite_names import suite_names
from ..rules.rule import Rule
from ..runs.plugins import agent_spec, is_with_options
from ..support.errors import InputError
from ..support.randomness import RULE_CHOICE, round_keys
from ..words.parse_input import take_rule
from .encoding import CATALOGUE_SIZE, load_catalogue

DEFAULT_AGENT = "bayes"
IGNORED_OPTION = "options"  # PettingZoo's `api_test` resets with this option, which means nothing
_generated = lru_cache(maxsize=8)(GeneratedList)  # the rules of a run that is given none


def load_secrets(rule: Rule | str | None, rules: RulesLike | None, deck: Deck) -> Sequence[NamedRule]:
    """The rules that secrets are drawn from; empty if none is given."""
    if rule is not None and rules is not None:
        raise InputError.of("pettingzoo.rule_and_rules")
    if isinstance(rules, str) and rules in suite_names() and deck is load_deck():
        return LongList(
            *entries_of(rules, deck), deck, []
        )  # a suite is sound, so it is parsed as it is played
    rules = rules if rule is None else [take_rule(rule, deck)]
    return [] if rules is None else load_rules(rules, deck)


def other_seats(setup: Setup, seat: int, agents: Any) -> dict[int, Agent]:
    """The agent in each seat but the learner's. The seats go round `agents`, which are given as to a run."""
    if not isinstance(seat, Integral) or not 0 <= seat < setup.seats:
        raise InputError.of("game.no_such_seat", seat=seat, seats=setup.seats)
    others = [other for other in range(setup.seats) if other != seat]
    if agents is None:
        agents = [DEFAULT_AGENT] if others else []
    elif not isinstance(agents, list | tuple) or is_with_options(agents):
        agents = [agents]
    if len(agents) > len(others):
        raise InputError.of("pettingzoo.too_many_agents", agents=len(agents), seats=len(others))
    if others and not agents:
        raise InputError.of("pettingzoo.no_agents")
    return dict(zip(others, cycle([agent_spec(agent).load() for agent in agents])))


class Dealer:
    """Deals the rounds of a seed, one after another."""

    def __init__(self, setup: Setup, secrets: Sequence[NamedRule]) -> None:
        self.setup, self._secrets = setup, secrets
        self._seed, self._round = 0, -1  # without a seed, the first deal draws one

    def deal(self, seed: int | None, options: Mapping[str, Any] | None) -> Game:
        """Round 0 of `seed`, or without a seed the next round, with a secret drawn at random.

        The option `round` names a round of a run, with that run's secret. The option `rule` sets the secret.
        """
        deck = self.setup.deck
        secret, named = chosen_rule(options, deck, "round"), (options or {}).get("round")
        if named is not None and not (isinstance(named, Integral) and 0 <= int(named) < 2**63):
            raise InputError.of("game.not_a_key", name="round", value=named)
        if seed is not None or self._round < 0:
            self._seed, self._round = entropy.randbits(63) if seed is None else checked_seed(seed), -1
        self._round = self._round + 1 if named is None else int(named)
        if secret is None and named is not None:
            rules = self._secrets or _generated(CATALOGUE_SIZE, self._seed, deck)
            secret = rules[self._round % len(rules)].rule
        elif secret is None:
            rules = self._secrets or _default_secrets(deck)
            key = round_keys(self._seed, np.array([self._round]), RULE_CHOICE)[0]
            secret = rules[key % len(rules)].rule
        return Game.dealt(self.setup, secret, self._seed, self._round)


@cache
def _default_secrets(deck: Deck) -> list[NamedRule]:
    return load_rules(load_catalogue(None, deck), deck)


def outcome(game: Game) -> dict[str, Any]:
    """The `info` of a round that is over."""
    return {
        "rule": game.rule.text,
        "end": game.end,
        "solved": game.winner is not None,
        "winner": game.winner,
        "cards": len(game.layout),
    }


def checked_seed(seed: object) -> int:
    """The `seed` of `reset`, cut to 63 bits."""
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise InputError.of("pettingzoo.bad_seed", seed=seed)
    return int(seed) % 2**63


def chosen_rule(options: object, deck: Deck, *others: str) -> Rule | None:
    """The secret that the `options` of `reset` ask for, if any. Any option but the `others` is refused."""
    if options is None:
        return None
    if not isinstance(options, Mapping):
        raise InputError.of("pettingzoo.bad_options", options=options)
    for name in options:
        if name not in ("rule", *others, IGNORED_OPTION):
            raise InputError.of("pettingzoo.unknown_option", name=name, known=["rule", *others])
    rule = options.get("rule")
    return None if rule is None else take_rule(rule, deck)
