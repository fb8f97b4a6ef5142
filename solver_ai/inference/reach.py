"""Whether the standard search can think of a rule at all."""

import numpy as np

from ..cards.layout import Layout
from ..game.house_rules import HouseRules, Setup
from ..game.table import typed_table
from ..rules.equivalence import difference
from ..rules.rule import Rule
from .belief import Belief
from .effort import CAREFUL

LESSONS = (28, 12, 12, 11)  # cards shown before each look at the posterior


def in_reach(rule: Rule) -> bool:
    """Whether the search finds the rule when a teacher lays out the cards that expose each wrong idea."""
    deck, rng = rule.deck, np.random.default_rng(0)
    setup = Setup("casual", 3, deck, HouseRules(hand_size=1))
    cards, verdicts, trail, rivals = list[int](), list[bool](), list[int](), list[Rule]()
    for lesson in LESSONS:
        for _ in range(lesson):
            truth = rule.accepted_after(np.array(trail))
            wrong = [rival.accepted_after(np.array(trail)) != truth for rival in rivals]
            exposing = sum(wrong, 0.0 * truth)
            card = int(
                np.argmax(exposing + 0.5 * (truth == (rng.random() < 0.6)) + 0.4 * rng.random(len(truth)))
            )
            cards.append(card)
            verdicts.append(bool(truth[card]))
            trail += [card] * verdicts[-1]
            rivals = [rival for rival, errs in zip(rivals, wrong, strict=True) if not errs[card]]
        layout = Layout(tuple(deck.cards[card] for card in cards), tuple(verdicts), deck)
        belief = Belief(typed_table(setup, [layout], [()]), effort=CAREFUL)
        rivals = [hypothesis.rule for hypothesis in belief.hypotheses(0, 12)]
        if any(r.fingerprint == rule.fingerprint and difference(rule, r)[0] is None for r in rivals):
            return True
        if not rivals:
            break
    return False
