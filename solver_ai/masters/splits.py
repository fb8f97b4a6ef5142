"""Train/test splits of a list of rules, and the kinds of rule that a split can keep apart."""

import hashlib
from collections import Counter
from itertools import accumulate
from typing import Literal, NamedTuple

from ..cards.deck_files import DeckLike
from ..game.master import NamedRule
from ..rules import nodes as n
from ..rules.rule import Rule, parse_rule
from ..support.errors import InputError
from .rule_files import RulesLike, load_rules

# A rule's kind is the first entry of each table that applies to it.
_LOOKS_AT = {
    "trail": {"trail"},
    "earlier": {"prev2", "prev3", "first"},
    "position": {"position"},
    "previous": {"prev"},
}
_BUILT_WITH = {"conditional": (n.If, n.Case), "combined": (n.And, n.Or), "arithmetic": (n.Arithmetic, n.Call)}


class Split(NamedTuple):
    """Training rules and test rules, each in the order of the original list."""

    train: list[NamedRule]
    test: list[NamedRule]


def kind_of(rule: Rule | NamedRule | str, deck: DeckLike = None) -> str:
    """What a rule looks at and how it is built, as in `card/simple` or `previous/conditional`."""
    node = parse_rule(rule.rule if isinstance(rule, NamedRule) else rule, deck).node
    looks = (name for name, read in _LOOKS_AT.items() if node.reads & read)
    built = (name for name, forms in _BUILT_WITH.items() if any(isinstance(p, forms) for p in node.walk()))
    return f"{next(looks, 'card')}/{next(built, 'simple')}"


def split_rules(
    rules: RulesLike,
    by: Literal["behaviour", "kind"] = "behaviour",
    *,
    test_share: float = 0.25,
    seed: int = 0,
    deck: DeckLike = None,
) -> Split:
    """Rules to train on and rules to test on, as near `test_share` as whole behaviours or kinds allow.

    No behaviour is on both sides, and by `kind` no kind is. So a rule that behaves like a test rule but is
    written as another kind is on neither.
    """
    if by not in ("behaviour", "kind"):
        raise InputError.of("masters.bad_split", by=by)
    if not 0 < test_share < 1:
        raise InputError.of("masters.bad_test_share", share=test_share)
    named = load_rules(rules, deck)
    groups = [kind_of(rule) if by == "kind" else str(rule.fingerprint) for _, rule in named]
    sizes = Counter(groups)
    if len(sizes) < 2:
        raise InputError.of(f"masters.one_{by}")
    order = sorted(sizes, key=lambda group: hashlib.sha256(f"{seed} {group}".encode()).digest())
    misses = [abs(total - test_share * len(named)) for total in accumulate(sizes[g] for g in order[:-1])]
    held_out = set(order[: misses.index(min(misses)) + 1])
    test = [one for one, group in zip(named, groups, strict=True) if group in held_out]
    tested = {rule.fingerprint for _, rule in test}
    return Split([one for one in named if one.rule.fingerprint not in tested], test)
