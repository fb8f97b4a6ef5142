"""Deducibility in principle: what costs cards, what choosing them is worth, and what is beyond people."""

import numpy as np
import pandas as pd

import solver_ai
from solver_ai import estimate
from solver_ai.display.style import GREY, look, style
from solver_ai.studies.difficulty_model import features_of

from .common import cleared, finish, panels, rank_correlation, row, write
from .deducibility import effects

RULES, SEED, NEVER = 300, 11, 26  # a rule that 25 cards don't single out counts as 26
DEDUCIBLE, BEYOND = 0.8, 0.2  # shares of rounds: at least so many single it out; people solve at most so many
WAYS = ("watching", "testing", "taught")


def measured(workers: int | None) -> pd.DataFrame:
    """A row for each generated rule: its features, the cards that it needs, and how `human` does."""
    rules = solver_ai.generate(RULES, seed=SEED)
    found = solver_ai.deduce(rules, workers=workers)
    people = solver_ai.run(
        rules=rules, agents="human", rounds=30 * RULES, log="rounds", workers=workers
    ).rounds
    frame = pd.DataFrame(features_of(rule) for _, rule in rules).drop(columns="bits").join(found.frame)
    means = {way: [np.minimum(one.rounds[way], NEVER).mean() for one in found] for way in WAYS[:2]}
    solved = people.groupby("rule").solved.mean()[frame.rule].to_numpy(float)
    return frame.assign(**means, taught=frame.cards_taught, people=solved)


@style()
def study(workers: int | None) -> None:
    rules = measured(workers)
    rows = [row(estimate(rules[way].dropna()), measure="cards", level=way) for way in WAYS]
    rows.append(row(estimate(rules.watching - rules.testing), measure="cards saved by choosing", level="all"))
    lopsided = (rules.acceptance_rate - 0.5).abs() > 0.2
    for name, part in (("accepts 30% to 70%", rules[~lopsided]), ("accepts fewer or more", rules[lopsided])):
        rows.append(
            row(estimate(part.watching - part.testing), measure="cards saved by choosing", level=name)
        )
    rows.append(
        row(rank_correlation(rules.bits, rules.testing), measure="rank correlation", level="bits, testing")
    )
    for way in WAYS[:2]:
        costs = effects(rules.assign(cards=rules[way]))
        rows += [row(cost, measure=f"extra cards {way}", level=name) for name, cost in costs.items()]
    deducible = rules[rules.deducible >= DEDUCIBLE]
    rows.append(row(estimate(rules.deducible >= DEDUCIBLE), measure="share of rules", level="deducible"))
    rows.append(
        row(estimate(deducible.people <= BEYOND), measure="share of deducible", level="beyond people")
    )
    write("deduction", rows)
    beyond = deducible[deducible.people <= BEYOND].sort_values("testing")[
        ["rule", "bits", "testing", "people"]
    ]
    beyond.to_csv(
        cleared("deduction-beyond-people.csv"), index=False, float_format="%.3g", lineterminator="\n"
    )

    note = (
        f"{RULES} generated rules; 20 rounds of each for a mean, and 30 for people. Never counts as {NEVER}."
    )
    figure, (cards, people) = panels("The cards that single a rule out", note)
    for series, way in enumerate(WAYS):
        cards.plot(
            rules.bits, rules[way], label=way, **look(series, linestyle="none", markersize=3, alpha=0.6)
        )
    cards.set(xlabel="The rule's price in bits", ylabel="Cards")
    people.plot(rules.testing, 100 * rules.people, "o", color=GREY, markersize=3, alpha=0.6)
    people.set(xlabel="Cards by testing", ylabel="Rounds that simulated people solve, %")
    finish(figure, "deduction", cards)
