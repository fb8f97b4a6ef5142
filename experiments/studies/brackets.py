"""Do 25 cards and the 1/3/5 brackets reward the rules they mean to? What does a strategic Master pick?"""

import pandas as pd

from solver_ai import Estimate, estimate
from solver_ai.display.style import look, style

from .common import TABLES, contrast, finish, panels, rounds_of, row, write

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
    return contrast(middling, quick)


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
        for kind, cards in KINDS.items():
            points = rules.master_points[rules.cards.between(*cards, "right")]
            rows.append(row(estimate(points), table=agent, measure=f"points per rule: {kind}"))
        for master, part in (("plain", plain), ("strategic", strategic)):
            for column in ("master_points", "solved", "cards"):
                values = part[column] if column == "solved" else part[column].astype(float)
                rows.append(
                    row(estimate(values, part.rule), table=agent, measure=f"{master} Master: {column}")
                )
        late = (plain.bracket == 2).fillna(False).astype(bool)
        rows.append(row(estimate(late, plain.rule), table=agent, measure="rounds in the last bracket"))
        excused = plain[~plain.solved]
        rows.append(
            row(
                estimate(excused.verdict == "deducible", excused.rule),
                table=agent,
                measure="unsolved but judged deducible",
            )
        )
        rows.append(
            row(
                contrast(chosen.master_points, rules.master_points),
                table=agent,
                measure="strategic minus plain, per rule",
            )
        )
        picked = rules.index.isin(chosen.index)
        for series, (label, part) in enumerate(
            (("other rules", rules[~picked]), ("the strategic\nMaster's picks", rules[picked]))
        ):
            ax.plot(
                part.cards,
                part.master_points,
                label=label,
                alpha=0.7,
                **look(series, linestyle="none", markersize=4),
            )
        for edge in (8.5, 16.5):
            ax.axvline(edge, color="#666666", linewidth=0.8, linestyle=":")
        ax.set(title=f"{agent} table", xlabel="Mean cards on the table at the end")
    axes[0].set_ylabel("Master's mean points")
    write("brackets", rows)
    finish(figure, "brackets", axes[0])
