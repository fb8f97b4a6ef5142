"""Do 25 cards and the 1/3/5 brackets reward the rules they mean to? What does a strategic Master pick?"""

import pandas as pd

from solver_ai import Estimate, estimate
from solver_ai.display.style import GREY, look, style

from .common import TABLES, finish, panels, rounds_of, row, unpaired_difference, write

KINDS = {"quick": (0, 8), "middling": (8, 16), "late": (16, 23), "seldom solved": (23, 26)}  # mean cards


def pay_by_rule(rounds: pd.DataFrame) -> pd.DataFrame:
    """Each rule's mean cards, solve rate and Master's points."""
    return (
        rounds.astype({"master_points": float}).groupby("rule")[["cards", "solved", "master_points"]].mean()
    )


def middling_against_quick(rules: pd.DataFrame) -> Estimate:
    """How much more a rule of the second bracket pays than one of the first."""
    quick, middling = (
        rules.master_points[rules.cards.between(*KINDS[k], "right")] for k in ("quick", "middling")
    )
    return unpaired_difference(middling, quick)


@style()
def study(workers: int | None) -> None:
    rounds, rows = rounds_of("brackets", workers), []
    note = f"200 generated rules, {len(rounds) // 800} rounds each. The dotted lines part the brackets."
    figure, axes = panels("What each rule pays its Master", note, sharey=True, sharex=True)
    for ax, agent in zip(axes, TABLES, strict=True):
        plain, strategic = (
            rounds[(rounds.agents == agent) & (rounds.master == m)] for m in ("plain", "strategic")
        )
        rules, chosen = pay_by_rule(plain), pay_by_rule(strategic)
        figures = {
            f"points per rule: {kind}": estimate(rules.master_points[rules.cards.between(*cards, "right")])
            for kind, cards in KINDS.items()
        }
        for master, part in (("plain", plain), ("strategic", strategic)):
            for column in ("master_points", "solved", "cards"):
                values = part[column] if column == "solved" else part[column].astype(float)
                figures[f"{master} Master: {column}"] = estimate(values, part.rule)
        late, unsolved = (plain.bracket == 2).fillna(False).astype(bool), plain[~plain.solved]
        figures |= {
            "rounds in the last bracket": estimate(late, plain.rule),
            "unsolved but judged deducible": estimate(unsolved.verdict == "deducible", unsolved.rule),
            "strategic minus plain, per rule": unpaired_difference(chosen.master_points, rules.master_points),
        }
        rows += [row(found, table=agent, measure=name) for name, found in figures.items()]
        picked = rules.index.isin(chosen.index)
        groups = {"other rules": rules[~picked], "the strategic\nMaster's picks": rules[picked]}
        for series, (label, part) in enumerate(groups.items()):
            dots = look(series, linestyle="none", markersize=4)
            ax.plot(part.cards, part.master_points, label=label, alpha=0.7, **dots)
        for edge in (8.5, 16.5):
            ax.axvline(edge, color=GREY, linewidth=0.8, linestyle=":")
        ax.set(title=f"{agent} table", xlabel="Mean cards on the table at the end")
    axes[0].set_ylabel("Master's mean points")
    write("brackets", rows)
    finish(figure, "brackets", axes[0])
