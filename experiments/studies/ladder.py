"""How strong each agent is on the suites of people's rules."""

from typing import Any

import solver_ai
from solver_ai import estimate
from solver_ai.display.style import save

from .common import cleared, row, write

AGENTS = ["bayes", "confirmer", "human,skill=1", "human", "human,skill=0.25"]
SLOW_AGENT, SLOW_SHARE = "tree", 10  # it plays a tenth of the rounds
ROUNDS_PER_RULE = {"eleusis-llm": 20, "published": 10}


def study(workers: int | None) -> None:
    rows = []
    for suite, each in ROUNDS_PER_RULE.items():
        rules = solver_ai.load_rules(suite)
        open_ended = {rule.text for _, rule in rules if "dead_end" not in solver_ai.check(rule).warnings}
        # The language models' guesses were judged from the trail.
        test = "from_trail" if suite == "eleusis-llm" else "exact"
        options: dict[str, Any] = {"house_rules": {"guess_test": test}, "workers": workers}
        fast, slow = (
            solver_ai.bench(agents, mode="solo", rules=suite, rounds=len(rules) * rounds, **options)
            for agents, rounds in ((AGENTS, each), ([SLOW_AGENT], each // SLOW_SHARE))
        )
        for found in (fast, slow):
            for cell, part in found.results.rounds.groupby("cell"):
                strict = part[part.rule.isin(open_ended)]
                measures = {
                    "score": estimate(part.score.astype(float), part.rule),
                    "score, these very rules": estimate(part.score.astype(float)),
                    "solved": estimate(part.solved, part.rule),
                    "solved, without dead ends": estimate(strict.solved, strict.rule),
                }
                rows += [row(e, suite=suite, agent=found.names[cell], measure=m) for m, e in measures.items()]
        if len(fast.language_models):
            save(solver_ai.plot_bench(fast), cleared("ladder.png"))
    write("ladder", rows)
