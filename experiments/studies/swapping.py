"""Could the swap go? The middle seat weighs a swap against a guess, among rivals who never swap.

What a fresh hand is worth in chances of winning isn't known, so several rates of exchange are tried.
"""

import pandas as pd

import solver_ai
from solver_ai import estimate

from .common import EXPERIMENTS, SIZES, TABLES, by_size, paired_difference, row, won, write

RATES = (0.1, 1, 10)


def rounds_at(agent: str, players: int, workers: int | None) -> pd.DataFrame:
    """The rounds with no swapper, then with one at each rate, and whether the middle seat swapped and won."""
    rival, swapper = f"{agent},swap=false", f"{EXPERIMENTS / 'swappers.py'}:Swapping{agent.title()}"
    seats, middle = range(players - 1), (players - 1) // 2
    tables = [
        [rival],
        *([f"{swapper},rate={r}" if seat == middle else rival for seat in seats] for r in RATES),
    ]
    results = solver_ai.run(
        EXPERIMENTS / "swapping.toml", workers=workers, players=players, sweep={"agents": tables}
    )
    swapped = (results.turns.action == "swap").groupby([results.turns.cell, results.turns["round"]]).any()
    return results.rounds.assign(swapped=swapped.to_numpy(bool), won=won(results.rounds, middle))


def study(workers: int | None) -> None:
    rows = []
    for agent in TABLES:
        for players, rounds in by_size(pd.concat(rounds_at(agent, size, workers) for size in SIZES)):
            never, *cells = (part for _, part in rounds.groupby("cell"))
            for rate, part in zip(RATES, cells, strict=True):
                measures = {
                    "rounds with a swap": estimate(part.swapped, part.rule),
                    "change in wins": paired_difference(part.won, never.won, part.rule),
                    "change in cards": paired_difference(part.cards, never.cards, part.rule),
                }
                rows += [
                    row(e, table=agent, players=players, rate=rate, measure=m) for m, e in measures.items()
                ]
    write("swapping", rows)
