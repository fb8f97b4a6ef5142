"""Is guessing on every turn simply best? What would a dearer guess mend, and cost, at each table size?

The other seats guess whenever they can, and one, in every place in turn, waits for some confidence.
The cost is in the rounds that a table of ordinary players solves.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter

from solver_ai import Estimate
from solver_ai.display.style import GREY, style

from .common import SIZES, TABLES, draw, finish, paired_difference, panels, rounds_of, row, won, write

DISCARDS = (0, 3)  # the rulebook's, and the dearer guess
PATIENCE = (0.1, 0.3)
COST_ROUNDS = 400


def gains_by_waiting(agent: str, players: int, discards: int, workers: int | None) -> Iterator[Estimate]:
    """For each of `PATIENCE`, the change in the wins of the one seat that waits."""
    eager, seats = f"{agent},threshold=0", range(players - 1)
    tables = [[eager]] + [
        [f"{agent},threshold={patience}" if seat == place else eager for seat in seats]
        for patience, place in product(PATIENCE, seats)
    ]
    game = {"players": players, "house_rules": {"guess_discards": discards}}
    rounds = rounds_of("guessing", workers, sweep={"agents": tables}, **game)
    all_eager, *cells = (part for _, part in rounds.groupby("cell"))
    base = pd.concat(won(all_eager, place) for place in seats)
    for first in range(0, len(cells), len(seats)):
        waited = pd.concat(won(cells[first + place], place) for place in seats)
        yield paired_difference(waited, base, np.tile(all_eager.rule, len(seats)))


@style()
def study(workers: int | None) -> None:
    rows = []
    for agent, players in product(TABLES, SIZES):
        labels = {"table": agent, "players": players}
        for discards in DISCARDS:
            for patience, gain in zip(
                PATIENCE, gains_by_waiting(agent, players, discards, workers), strict=True
            ):
                rows.append(row(gain, **labels, guess_discards=discards, measure="wins", waits_for=patience))
        options = {"agents": agent, "players": players, "sweep": {"guess_discards": DISCARDS}}
        rounds = rounds_of("guessing", workers, rounds=COST_ROUNDS, **options)
        usual, dearer = (part for _, part in rounds.groupby("cell"))
        for column in ("solved", "cards"):
            change = paired_difference(dearer[column], usual[column], usual.rule)
            rows.append(row(change, **labels, guess_discards=DISCARDS[1], measure=column))
    table = write("guessing", rows)
    waits = table[table.measure == "wins"]
    sizes = f"{waits.n.min():,} to {waits.n.max():,} paired rounds per point, and {len(usual):,} on the right"
    note = f"200 generated rules; {sizes}. Waiting pays where its change is above zero."
    figure, axes = panels(f"What a guess that costs {DISCARDS[1]} more cards changes", note, 3, sharey=True)
    for ax, patience in zip(axes, PATIENCE, strict=False):
        for series, (agent, discards) in enumerate(product(TABLES, DISCARDS)):
            part = waits[
                (waits.table == agent) & (waits.guess_discards == discards) & (waits.waits_for == patience)
            ]
            draw(ax, part.players + 0.08 * (series - 1.5), part, series, f"{agent}, {discards} discards")
        ax.set_title(f"Wins of a seat that\nwaits until {patience:.0%} sure")
    for place, agent in enumerate(TABLES):
        part = table[(table.table == agent) & (table.measure == "solved")]
        draw(axes[2], part.players + 0.16 * (place - 0.5), part, 2 * place + 1, agent)
    axes[2].set_title("Rounds solved,\nagainst the rulebook")
    for ax in axes:
        ax.axhline(0, color=GREY, linewidth=0.8)
        ax.set(xlabel="Players", xticks=SIZES)
    axes[0].set_ylabel("Change, percentage points")
    axes[0].yaxis.set_major_formatter(PercentFormatter(1, 0, symbol=""))
    finish(figure, "guessing", axes[0])
