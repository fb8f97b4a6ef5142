"""Is there a seat advantage, at 3 to 6 players?"""

import pandas as pd
from matplotlib.ticker import PercentFormatter

from solver_ai import Estimate, estimate
from solver_ai.display.style import style

from .common import TABLES, draw, finish, paired_difference, panels, rounds_of, row, won, write


def first_against_last(rounds: pd.DataFrame) -> Estimate:
    """The share of rounds that the first seat wins, minus the last seat's."""
    return paired_difference(won(rounds, 0), won(rounds, rounds.players - 2), rounds.rule)


@style()
def study(workers: int | None) -> None:
    rows = []
    for (agent, players), part in rounds_of("seats", workers).groupby(["agents", "players"]):
        labels = {"table": agent, "players": players}
        rows += [
            row(estimate(won(part, seat), part.rule), **labels, seat=seat) for seat in range(players - 1)
        ]
        rows.append(row(first_against_last(part), **labels, seat="first minus last"))
    table = write("seats", rows)
    figure, axes = panels(
        "Rounds won by each seat", f"200 generated rules, {len(part):,} rounds per line.", sharey=True
    )
    for ax, agent in zip(axes, TABLES, strict=True):
        seats = table[(table.table == agent) & (table.seat != "first minus last")]
        for series, (players, line) in enumerate(seats.groupby("players")):
            draw(ax, line.seat.astype(int), line, series, f"{players} players")
        ax.set(title=f"{agent} table", xlabel="Seat, in turn order", xticks=range(5), ylim=(0, 0.55))
    axes[0].set_ylabel("Rounds won")
    axes[0].yaxis.set_major_formatter(PercentFormatter(1, 0))
    finish(figure, "seats", axes[0])
