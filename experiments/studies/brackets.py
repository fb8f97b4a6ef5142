"""Do 25 cards and the 1/3/5 brackets reward the rules they mean to? What does a strategic Master pick?"""

import pandas as pd

from solver_ai import Estimate, estimate
from solver_ai.display.style import GREY, look, style

from .common import TABLES, by_size, finish, panels, rounds_of, row, unpaired_difference, write

KINDS = {"quick": (0, 8), "middling": (8, 16), "late": (16, 23), "seldom solved": (23, 26)}  # mean cards
STRATEGIC_SIZE = 4  # the only one, since that Master practises for thousands of rounds at each table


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


def means(rounds: pd.DataFrame, master: str) -> dict[str, Estimate]:
    """A Master's points, and the rounds' solve rate and cards."""
    values = {
        "master_points": rounds.master_points.astype(float),
        "solved": rounds.solved,
        "cards": rounds.cards,
    }
    return {f"{master} Master: {column}": estimate(own, rounds.rule) for column, own in values.items()}


def plain_figures(plain: pd.DataFrame) -> dict[str, Estimate]:
    """What each kind of rule pays a plain Master, and how the rounds end."""
    rules = pay_by_rule(plain)
    late, unsolved = (plain.bracket == 2).fillna(False).astype(bool), plain[~plain.solved]
    kinds = {kind: rules.master_points[rules.cards.between(*cards, "right")] for kind, cards in KINDS.items()}
    return {
        **{f"points per rule: {kind}": estimate(points) for kind, points in kinds.items()},
        **means(plain, "plain"),
        "rounds in the last bracket": estimate(late, plain.rule),
        "unsolved but judged deducible": estimate(unsolved.verdict == "deducible", unsolved.rule),
    }


@style()
def study(workers: int | None) -> None:
    rounds, rows = rounds_of("brackets", workers), []
    picks = rounds_of("brackets", workers, master="strategic", players=STRATEGIC_SIZE)
    each = len(rounds) // len(TABLES) // 200
    note = f"200 generated rules, {each} rounds each, at 3 to 6 players. The dotted lines part the brackets."
    figure, axes = panels("What each rule pays its Master", note, sharey=True, sharex=True)
    for ax, agent in zip(axes, TABLES, strict=True):
        plain, strategic = rounds[rounds.agents == agent], picks[picks.agents == agent]
        rules, chosen = pay_by_rule(plain), pay_by_rule(strategic)
        figures = {players: plain_figures(part) for players, part in by_size(plain)}
        usual = pay_by_rule(plain[plain.players == STRATEGIC_SIZE])
        gain = unpaired_difference(chosen.master_points, usual.master_points)
        figures[str(STRATEGIC_SIZE)] |= means(strategic, "strategic") | {
            "strategic minus plain, per rule": gain
        }
        for players, own in figures.items():
            rows += [row(found, table=agent, players=players, measure=name) for name, found in own.items()]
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
