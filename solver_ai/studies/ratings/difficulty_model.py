"""Predicting a rule's difficulty without playing it.

The model is fitted on first use, in a fraction of a second, from a shipped table of rated rules.
`python -m experiments.build_model` rebuilds that table.
"""

import csv
from collections.abc import Iterable
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ...cards.deck_file import DeckLike, load_deck
from ...game.master import NamedRule
from ...masters.generator import checked_count, checked_seed, generate_rules, invented_rules
from ...rules.rule import Rule, parse_rule
from ...support.errors import InputError
from ...support.kernels import Array
from ...support.messages import Message
from ...support.text import suggestion
from .features import features_of
from .panel import TIERS, tier_of

RATED_RULES = Path(__file__).parent / "data" / "rated-rules.csv"
LABELS = ("deck", "rule", "shape", "difficulty")  # the table's other columns are features
SCREENED_AT_ONCE, MOST_SCREENED = 100, 60  # the second is for each rule asked for


def new_model() -> Any:
    """The unfitted model."""
    from sklearn.ensemble import ExtraTreesRegressor

    return ExtraTreesRegressor(60, min_samples_leaf=3, max_features=0.6, bootstrap=True, random_state=0)


@cache
def _fitted() -> tuple[Any, list[str]]:
    with RATED_RULES.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    names = [name for name in rows[0] if name not in LABELS]
    known = np.array([float(row["difficulty"]) for row in rows])
    model = new_model().fit([[float(row[name]) for name in names] for row in rows], known)
    return model, names


def predict_difficulty(rules: Iterable[Rule | str | NamedRule], deck: DeckLike = None) -> Array:
    """[rule] the difficulty that `rate` would likely find at a table of four."""
    model, names = _fitted()
    listed = [rules] if isinstance(rules, Rule | str | NamedRule) else rules
    found = [features_of(parse_rule(r.rule if isinstance(r, NamedRule) else r, deck)) for r in listed]
    return model.predict([[features[name] for name in names] for features in found]) if found else np.zeros(0)


def generate(
    count: int = 10, *, tier: str | None = None, seed: int = 0, deck: DeckLike = None
) -> list[NamedRule]:
    """New rules from the Master: no two equivalent, none with a warning, and predicted to be of `tier`."""
    cards, seed = load_deck(deck), checked_seed(seed)
    if tier is None:
        return generate_rules(count, seed, cards)
    if tier not in TIERS:
        hint = suggestion(tier, TIERS) or Message("studies.the_tiers", tiers=list(TIERS))
        raise InputError.of("studies.unknown_tier", tier=tier, hint=hint)
    candidates = islice(invented_rules(cards, seed), 2_000 + MOST_SCREENED * checked_count(count))
    rules: list[NamedRule] = []
    while len(rules) < count and (some := list(islice(candidates, SCREENED_AT_ONCE))):
        rules += [
            one for one, found in zip(some, predict_difficulty(some), strict=True) if tier_of(found) == tier
        ]
    if len(rules) < count:
        named = Message(f"terms.tier_{tier}")
        raise InputError.of("studies.too_few_rules", found=len(rules), tier=named, count=count)
    return rules[:count]
