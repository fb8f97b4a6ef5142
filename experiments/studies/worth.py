"""What are the feedback cards, the swap and informative play worth? The whole table gives up one."""

from itertools import product

import pandas as pd

from solver_ai.display.style import style

from .common import ALL_SIZES, by_size, finish, forest, paired_difference, panels, rounds_of, row, write

ABILITIES = {
    "feedback=false": "feedback cards",
    "swap=false": "the swap",
    "informative=false": "informative play",
}
COOPERATIVE_ROUNDS = 1000


@style()
def study(workers: int | None) -> None:
    pair = rounds_of("worth", workers, mode="cooperative", players=2, rounds=COOPERATIVE_ROUNDS)
    rounds, rows = pd.concat([rounds_of("worth", workers), pair], ignore_index=True), []
    tables = {key: dict(by_size(part)) for key, part in rounds.groupby(["mode", "agents"], sort=False)}
    for (mode, name), sizes in tables.items():
        agent, _, option = name.partition(",")
        for (players, without), column in product(sizes.items(), ("solved", "cards") if option else ()):
            change = paired_difference(without[column], tables[mode, agent][players][column], without.rule)
            labels = {"table": agent, "mode": mode, "players": players}
            rows.append(row(change, **labels, without=ABILITIES[option], measure=column))
    table = write("worth", rows)
    cards = table[(table.measure == "cards") & (table.players == ALL_SIZES)]
    note = f"200 generated rules, {len(without):,} paired rounds per point."
    figure, axes = panels("How many more cards a round takes without each", note, height=3.2, sharey=True)
    for ax, (mode, part) in zip(axes, cards.groupby("mode"), strict=True):
        forest(ax, part, "without", "Change in cards on the table")
        ax.set_title("Casual, 3 to 6 players" if mode == "casual" else "Cooperative")
    finish(figure, "worth", axes[0])
