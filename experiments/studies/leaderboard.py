"""The shipped agents' result cards for `solver-1`, and the checks that the benchmark tells agents apart."""

import json
from typing import Any

import solver_ai
from solver_ai.studies.statistics import estimate_in

from ..leaderboard import CARDS, write_leaderboard
from .common import row, write

COMPARED = ["bayes", "confirmer", "human"]
OTHERS = ["recombiner", "tree"]
PRIVATE_SEEDS = 1, 2


def study(workers: int | None) -> None:
    def played(agents: list[str], **options: Any) -> Any:
        return solver_ai.bench(agents, benchmark="solver-1", workers=workers, **options)

    CARDS.mkdir(exist_ok=True)
    for card in played(COMPARED + OTHERS).cards:
        (CARDS / f"{card['agent']}.json").write_text(json.dumps(card, indent=1) + "\n", "utf-8")
    write_leaderboard()
    rows = []
    for size, seed in ("small", 0), *(("full", seed) for seed in PRIVATE_SEEDS):
        found = played(COMPARED, size=size, seed=seed)
        rows += [row(one.score, size=size, seed=seed, agent=name) for name, one in found.scores.items()]
        for pair in found.differences.to_dict("records"):
            gap = estimate_in(pair, "benchmark_score")._replace(n=pair["rounds"])
            rows.append(row(gap, size=size, seed=seed, agent=f"{pair['agent']} - {pair['minus']}"))
    write("leaderboard-checks", rows)
