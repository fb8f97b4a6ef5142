"""What are the feedback cards, the swap and informative play worth? The whole table gives up one."""

from solver_ai.display.style import style

from .common import finish, forest, paired_difference, panels, rounds_of, row, write

ABILITIES = {
    "feedback=false": "feedback cards",
    "swap=false": "the swap",
    "informative=false": "informative play",
}


@style()
def study(workers: int | None) -> None:
    tables, rows = dict(list(rounds_of("worth", workers).groupby(["mode", "agents"], sort=False))), []
    for (mode, name), without in tables.items():
        agent, _, option = name.partition(",")
        for column in ("solved", "cards") if option else ():
            change = paired_difference(without[column], tables[mode, agent][column], without.rule)
            rows.append(row(change, table=agent, mode=mode, without=ABILITIES[option], measure=column))
    table = write("worth", rows)
    note = f"200 generated rules, {len(without):,} paired rounds per point."
    figure, axes = panels("How many more cards a round takes without each", note, height=3.2, sharey=True)
    for ax, (mode, part) in zip(axes, table[table.measure == "cards"].groupby("mode"), strict=True):
        forest(ax, part, "without", "Change in cards on the table")
        ax.set_title("Casual, 4 players" if mode == "casual" else "Cooperative")
    finish(figure, "worth", axes[0])
