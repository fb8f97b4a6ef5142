"""The arguments of `reset`, which both environments take."""

from collections.abc import Mapping
from numbers import Integral

from ..cards.deck import Deck
from ..rules.rule import Rule, parse_rule
from ..support.errors import InputError

PROBE = "options"  # PettingZoo's `api_test` resets with this option, which means nothing


def checked_seed(seed: object) -> int:
    """A seed that rounds can be keyed by."""
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise InputError.of("pettingzoo.bad_seed", seed=seed)
    return int(seed) % 2**63


def chosen_rule(options: object, deck: Deck) -> Rule | None:
    """The secret that the options ask for, if any."""
    if options is None:
        return None
    if not isinstance(options, Mapping):
        raise InputError.of("pettingzoo.bad_options", options=options)
    for name in options:
        if name not in ("rule", PROBE):
            raise InputError.of("pettingzoo.unknown_option", name=name)
    rule = options.get("rule")
    return None if rule is None else parse_rule(rule, deck)
