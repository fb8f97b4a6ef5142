"""Are 8 lives and 12 cards the right cooperative challenge?"""

from matplotlib.ticker import PercentFormatter

from solver_ai import estimate
from solver_ai.display.style import style

from .common import TABLES, draw, finish, panels, rounds_of, row, write


@style()
def study(workers: int | None) -> None:
    keys, rows = ["agents", "card_limit", "hand_size", "lives"], []
    for (agent, limit, hand, lives), part in rounds_of("cooperative", workers).groupby(keys):
        labels = {
            "table": agent,
            "card_limit": limit if limit < 104 else "none",
            "hand_size": hand,
            "lives": lives,
        }
        measures = {"solved": part.solved, "cards": part.cards, "lost every life": part.end == "no_lives"}
        rows += [
            row(estimate(values, part.rule), **labels, measure=name) for name, values in measures.items()
        ]
    table = write("cooperative", rows)
    figure, axes = panels(
        "Cooperative rounds won", f"200 generated rules, {len(part)} rounds per point.", sharey=True
    )
    for ax, agent in zip(axes, TABLES, strict=True):
        lines = table[(table.table == agent) & (table.measure == "solved")].groupby(
            ["card_limit", "hand_size"], sort=False
        )
        for series, ((limit, hand), line) in enumerate(lines):
            label = f"hand of {hand}, " + ("no card limit" if limit == "none" else f"{limit} cards")
            draw(ax, line.lives + 0.08 * (series - 1.5), line, series, label)
        ax.set(title=agent, xlabel="Lives", xticks=line.lives, ylim=(0, 1.02))
    axes[0].set_ylabel("Rounds won")
    axes[0].yaxis.set_major_formatter(PercentFormatter(1, 0))
    finish(figure, "cooperative", axes[0])
