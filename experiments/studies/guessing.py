"""With four investigators, is guessing on every turn simply best? Which house rule would mend that?

Three seats guess whenever they can; the fourth, in every place in turn, waits for some confidence.
"""

from typing import Any

import numpy as np
import pandas as pd

from solver_ai.display.style import style

from .common import TABLES, finish, forest, paired_difference, panels, rounds_of, row, won, write

SEATS = 4
HOUSE_RULES: dict[str, dict[str, Any]] = {
    "the rulebook": {},
    "hand_size = 4": {"hand_size": 4},
    "guess_discards = 1": {"guess_discards": 1},
    "guess_discards = 3": {"guess_discards": 3},
}
PATIENCE = (0.1, 0.3)


@style()
def study(workers: int | None) -> None:
    rows = []
    for agent in TABLES:
        eager = f"{agent},threshold=0"
        tables = [[eager]] + [
            [f"{agent},threshold={patience}" if seat == place else eager for seat in range(SEATS)]
            for patience in PATIENCE
            for place in range(SEATS)
        ]
        for name, house in HOUSE_RULES.items():
            rounds = rounds_of("guessing", workers, house_rules=house, sweep={"agents": tables})
            all_eager, *cells = (part for _, part in rounds.groupby("cell"))
            base = pd.concat(won(all_eager, place) for place in range(SEATS))
            for i, patience in enumerate(PATIENCE):
                waited = pd.concat(won(cells[i * SEATS + place], place) for place in range(SEATS))
                change = paired_difference(waited, base, np.tile(all_eager.rule, SEATS))
                rows.append(row(change, table=agent, house_rules=name, waits_for=patience))
    table = write("guessing", rows)
    note = (
        f"5 players, 200 generated rules, {len(base):,} paired rounds per point. Right of zero, waiting pays."
    )
    figure, axes = panels("Does it pay to hold a guess back?", note, height=3.4, sharey=True, sharex=True)
    for ax, patience in zip(axes, PATIENCE, strict=True):
        part = table[table.waits_for == patience]
        forest(ax, part, "house_rules", "Change in rounds won, percentage points", percent=True)
        ax.set_title(f"Waiting for {patience:.0%} confidence")
    finish(figure, "guessing", axes[0])
