"""Why a rule is hard for people."""

from collections.abc import Sequence

from ...hypotheses.situations import sample_of
from ...rules.rule import Rule
from ...support.kernels import Array

UNTHINKABLE_BITS = 18.0  # at this price, nothing else needs explaining
LOPSIDED = 0.2  # a share of cards accepted, or rejected
OFTEN = 0.15  # a share of rounds in which a rival is guessed


def reason_for(
    rule: Rule, price: float, accepted: float, mistakes: Sequence[tuple[Rule, float]]
) -> tuple[str, Rule | None]:
    """`unlikely`, `seldom_shown` or `near_rival`, and for the last the rival."""
    rarer = min(accepted, 1 - accepted)
    if price < UNTHINKABLE_BITS:
        for rival, share in mistakes:
            if share >= OFTEN and (_allows(rule) != _allows(rival)).mean() <= 0.6 * rarer:
                return "near_rival", rival
        if rarer < LOPSIDED:
            return "seldom_shown", None
    return "unlikely", None


def _allows(rule: Rule) -> Array:
    return sample_of(rule.deck).truths(rule.node) > 0
