"""Could the swap go? The middle seat weighs a swap against a guess, among rivals who never swap.

What a fresh hand is worth in chances of winning isn't known, so several rates of exchange are tried.
"""

import solver_ai
from solver_ai import estimate

from .common import EXPERIMENTS, TABLES, paired_difference, row, won, write

RATES = (0.1, 1, 10)
SEAT = 1


def study(workers: int | None) -> None:
    rows = []
    for agent in TABLES:
        rival, swapper = f"{agent},swap=false", f"{EXPERIMENTS / 'swappers.py'}:Swapping{agent.title()}"
        tables = [[rival], *([rival, f"{swapper},rate={rate}", rival] for rate in RATES)]
        results = solver_ai.run(EXPERIMENTS / "swapping.toml", workers=workers, sweep={"agents": tables})
        never, *cells = (part for _, part in results.rounds.groupby("cell"))
        swaps = results.turns[results.turns.action == "swap"]
        for cell, (rate, part) in enumerate(zip(RATES, cells, strict=True), 1):
            measures = {
                "rounds with a swap": estimate(
                    part["round"].isin(swaps["round"][swaps.cell == cell]), part.rule
                ),
                "change in wins": paired_difference(won(part, SEAT), won(never, SEAT), part.rule),
                "change in cards": paired_difference(part.cards, never.cards, part.rule),
            }
            rows += [row(e, table=agent, rate=rate, measure=name) for name, e in measures.items()]
    write("swapping", rows)
