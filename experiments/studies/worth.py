"""What are the feedback cards, the swap and informative play worth? The whole table gives up one."""

from solver_ai.analysis.plots.style import style

from .common import finish, forest, gain, panels, rounds_of, row, write

ABILITIES = {
    "feedback=false": "feedback cards",
    "swap=false": "the swap",
    "informative=false": "informative play",
}


@style()
def study(workers: int | None) -> None:
    tables, rows = dict(list(rounds_of("worth", workers).groupby("agents", sort=False))), []
    for name, without in tables.items():
        agent, _, option = name.partition(",")
        for column in ("solved", "cards") if option else ():
            change = gain(without[column], tables[agent][column], without.rule)
            rows.append(row(change, table=agent, without=ABILITIES[option], measure=column))
    table = write("worth", rows)
    note = f"4 players, 200 generated rules, {len(without):,} paired rounds per point."
    figure, axes = panels("What a table loses without each", note, height=3.0, sharey=True)
    forest(
        axes[0],
        table[table.measure == "solved"],
        "without",
        "Change in rounds solved, percentage points",
        True,
    )
    forest(axes[1], table[table.measure == "cards"], "without", "Change in cards on the table")
    finish(figure, "worth", axes[0])
