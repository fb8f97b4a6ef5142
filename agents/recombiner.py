"""`recombiner`: puts the conditions of the benchmark's training rules together in new ways."""

from collections import Counter
from functools import cache

import numpy as np
from numpy.typing import NDArray

from solver_ai import Card, Draw, Guess, Investigator, Layout, Rule, View, judge_rules, load_rules, parse_rule

TRAINING = "solver-1-train"
TESTS, BRANCHES = 120, 160  # the commonest are kept
LEADERS, SURE = 5, 0.25  # rules that are considered for a guess, and the share of the weight that it needs


def as_branches(rule: Rule) -> tuple[Rule, ...]:
    """Any rule as the three parts of an `if`: `a and b` is `if a then b else false`."""
    match rule.kind, rule.parts:
        case "if", (_, _, _):
            return rule.parts
        case "and", (test, then):
            return test, then, parse_rule("false")
        case "or", (test, otherwise):
            return test, parse_rule("true"), otherwise
    return rule, parse_rule("true"), parse_rule("false")


@cache
def learned() -> tuple[list[Rule], NDArray, NDArray]:
    """The tests, their opposites and the branches in one list; and the [test] and [branch] counts."""
    parts = [as_branches(rule) for _, rule in load_rules(TRAINING)]
    tests = dict(Counter(test for test, *_ in parts).most_common(TESTS))
    branches = dict(Counter(branch for _, *both in parts for branch in both).most_common(BRANCHES))
    conditions = [*tests, *(~test for test in tests), *branches]
    return conditions, np.array([*tests.values()], float), np.array([*branches.values()], float)


class Recombiner(Investigator):
    """Bayesian inference over `if test then a else b`, each part weighted by its count in training."""

    fitted_to = (TRAINING,)

    def weigh(self, view: View) -> tuple[NDArray, NDArray, NDArray]:
        """[test] posterior weights, [side, test, branch] chances, and [side, test, card held] acceptance."""
        (conditions, tests, branches), played = learned(), view.cards_played
        # On the error trail, the hand is judged after the whole main trail.
        laid = Layout(
            view.layout.cards + view.hand, view.layout.accepted + (False,) * len(view.hand), view.deck
        )
        yes, no, accepts = np.split(judge_rules(conditions, laid), [TESTS, 2 * TESTS])
        sides = np.array([~no, ~yes], float)  # neither, while a test looks at a card that isn't there yet
        wrong = accepts[:, :played] != view.layout.accepted
        fitting = (sides[:, :, :played] @ wrong.T == 0) * branches + 1e-12
        masses = fitting.sum(axis=2)
        weights, chances = tests * masses.prod(axis=0), fitting / masses[:, :, None]
        return weights / weights.sum(), chances, sides[:, :, played:] * (chances @ accepts[:, played:])

    def play(self, view: View) -> Card:
        weights, _, accepted = self.weigh(view)
        return view.hand[np.argmin(abs(weights @ accepted.sum(axis=0) - 0.5))]

    def act(self, view: View) -> Draw | Guess:
        (weights, chances, _), conditions = self.weigh(view), learned()[0]
        shares, refuted = (
            weights * chances.max(axis=2).prod(axis=0),
            {g.rule.fingerprint for g in view.guesses},
        )
        if not view.final and (not view.hand or np.sort(shares)[-LEADERS:].sum() < SURE):
            return Draw()
        for test in np.argsort(-shares)[:LEADERS]:
            then, otherwise = (conditions[2 * TESTS + branch] for branch in chances[:, test].argmax(axis=1))
            rule = parse_rule(f"if ({conditions[test]}) then ({then}) else ({otherwise})")
            if rule.fingerprint not in refuted and not rule.misjudged(view.layout):
                return Guess(rule)
        return Draw()
