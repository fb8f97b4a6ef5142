"""Which rulings on the rulebook's silences change the other studies' answers? One is changed at a time."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

import solver_ai
from solver_ai.display.style import style

from .brackets import middling_against_quick, pay_by_rule
from .common import (
    ALL_SIZES,
    SIZES,
    TABLES,
    by_size,
    finish,
    forest,
    paired_difference,
    panels,
    rounds_of,
    row,
    write,
)
from .deducibility import by_rule, quarter_against_half
from .seats import first_against_last

RULINGS: dict[str, Any] = {
    "opening_counts": False,
    "last_card_guess": False,
    "guess_discards": 1,
    "public_guesses": False,
    "feedback": "attribute",
    "verdict_when": "unsolved",
    "judge": "solved",
    "deck": "iberian",
}
MATCHES = 90  # at each table size


def changes(changed: pd.DataFrame, usual: pd.DataFrame, **labels: str) -> Iterator[dict[str, Any]]:
    """The paired changes in rounds solved and in the Master's points, by table size."""
    for (players, part), (_, base) in zip(by_size(changed), by_size(usual), strict=True):
        for column in ("solved", "master_points"):
            change = paired_difference(part[column], base[column], part.rule)
            yield row(change, **labels, players=players, measure=column)


@style()
def study(workers: int | None) -> None:
    base, rows = rounds_of("rulings", workers), []
    for key, value in {"": None, **RULINGS}.items():
        changed = rounds_of("rulings", workers, house_rules={key: value}) if key else base
        for agent in TABLES:
            usual, part = base[base.agents == agent], changed[changed.agents == agent]
            answers = {
                "first seat minus last": first_against_last(part),
                "quarter minus over half, cards": quarter_against_half(
                    by_rule(part, value if key == "deck" else None)
                ),
                "middling minus quick, points": middling_against_quick(pay_by_rule(part)),
            }
            labels = {"table": agent, "ruling": f"{key} = {str(value).lower()}" if key else "as ruled"}
            rows += [row(e, **labels, players=ALL_SIZES, measure=name) for name, e in answers.items()]
            if key and key != "deck":  # another deck has other rules, so nothing is paired
                rows += changes(part, usual, **labels)
    for agent in TABLES:
        play = partial(solver_ai.match, MATCHES, agents=agent, seed=7, workers=workers)
        once, each = (
            pd.concat(play(players=size, house_rules={"swap_limit": limit}).rounds for size in SIZES)
            for limit in ("match", "round")
        )
        rows += changes(each, once, table=agent, ruling="swap_limit = round")
    table = write("rulings", rows).query(f"players == {ALL_SIZES!r}")
    note = (
        f"3 to 6 players, 200 generated rules, {len(usual):,} paired rounds each (swap_limit: {len(once):,})."
    )
    figure, axes = panels("What changes with each other ruling", note, height=4.2, sharey=True)
    solved, points = (table[table.measure == measure] for measure in ("solved", "master_points"))
    forest(axes[0], solved, "ruling", "Change in rounds solved, percentage points", percent=True)
    forest(axes[1], points, "ruling", "Change in the Master's points")
    finish(figure, "rulings", axes[0])
