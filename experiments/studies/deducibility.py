"""What makes a rule deducible: acceptance rate, memory, or the number of elements?"""

import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter

import solver_ai
from solver_ai import Estimate, estimate
from solver_ai.display.style import style
from solver_ai.studies.difficulty_model import features_of

from .common import (
    ALL_SIZES,
    TABLES,
    by_size,
    draw,
    finish,
    panels,
    rounds_of,
    row,
    unpaired_difference,
    write,
)

QUARTER, OVER_HALF = (0.15, 0.35), 0.55
BANDS = [0.1, 0.2, 0.35, 0.45, 0.55, 0.7, 0.85]


def by_rule(rounds: pd.DataFrame, deck: str | None = None) -> pd.DataFrame:
    """Each rule's mean cards on the table at the end, and its features."""
    rules = rounds.groupby("rule", sort=False).cards.mean().reset_index()
    return rules.join(pd.DataFrame(features_of(solver_ai.parse_rule(text, deck)) for text in rules.rule))


def quarter_against_half(rules: pd.DataFrame) -> Estimate:
    """The extra cards that rules accepting about a quarter take, over those accepting more than half."""
    rate = rules.acceptance_rate
    return unpaired_difference(rules.cards[rate.between(*QUARTER)], rules.cards[rate > OVER_HALF])


def effects(rules: pd.DataFrame) -> dict[str, Estimate]:
    """Least squares over the rules, with heteroscedasticity-robust intervals."""
    rate = rules.acceptance_rate
    causes = {
        "each element": rules.elements,
        "looks at the last card": rules.memory == 1,
        "looks further back": rules.memory > 1,
        "uses the position": rules.position,
        "accepts a quarter, not over half": rate.between(*QUARTER),
        "accepts another share, not over half": ~rate.between(*QUARTER) & (rate <= OVER_HALF),
    }
    x = np.column_stack([*causes.values(), np.ones(len(rules))]).astype(float)
    weights = np.linalg.pinv(x)
    slopes = weights @ rules.cards.to_numpy()
    halves = 1.96 * np.sqrt(weights**2 @ (rules.cards.to_numpy() - x @ slopes) ** 2)
    return {
        name: Estimate(b, b - h, b + h, len(rules))
        for name, b, h in zip(causes, slopes, halves, strict=False)
    }


@style()
def study(workers: int | None) -> None:
    rounds, rows = rounds_of("deducibility", workers), []
    for agent in TABLES:
        sizes = {players: by_rule(part) for players, part in by_size(rounds[rounds.agents == agent])}
        for players, own in sizes.items():
            extra = {"quarter, unadjusted": quarter_against_half(own)} | effects(own)
            labels = {"table": agent, "players": players, "measure": "extra cards"}
            rows += [row(e, **labels, level=name) for name, e in extra.items()]
        rules, labels = sizes[ALL_SIZES], {"table": agent, "players": ALL_SIZES}
        groups = {
            "acceptance": pd.cut(rules.acceptance_rate, BANDS, include_lowest=True).map(
                lambda band: round(band.mid, 2)
            ),
            "elements": rules.elements.clip(1, 3),
            "memory": rules.memory.clip(0, 2),
        }
        for name, levels in groups.items():
            parts = rules.cards.groupby(levels, observed=True)
            rows += [row(estimate(part), **labels, measure=f"cards by {name}", level=x) for x, part in parts]
    table = write("deducibility", rows)
    each = len(rounds) // len(TABLES) // len(rules)
    note = (
        f"{len(rules)} generated rules, {each} rounds each, at 3 to 6 players. Unsolved counts as 25 cards."
    )
    figure, axes = panels("What makes a rule take more cards", note, 3, sharey=True)
    for ax, name in zip(axes, groups, strict=True):
        for series, agent in enumerate(TABLES):
            part = table[(table.table == agent) & (table.measure == f"cards by {name}")]
            draw(ax, part.level.astype(float), part, series, agent)
    axes[0].set(xlabel="Share of cards accepted", ylabel="Cards on the table at the end", ylim=(0, 25.5))
    axes[0].xaxis.set_major_formatter(PercentFormatter(1, 0))
    axes[1].set(xlabel="Elements", xticks=[1, 2, 3], xticklabels=["1", "2", "3 or more"])
    axes[2].set(xlabel="Looks back at", xticks=[0, 1, 2], xticklabels=["nothing", "the last card", "more"])
    finish(figure, "deducibility", axes[0])
