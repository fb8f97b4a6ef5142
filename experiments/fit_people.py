"""Fit the model of people to seven laboratory studies: `python -m experiments.fit_people FOLDER`.

It writes the shipped profile, and the figures for rules left out of the fit. docs/people.md says what the
folder holds. Run `python -m experiments.build_model` afterwards.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from solver_ai import Rule, check, load_rules
from solver_ai.people.profile import PARAMETERS, SHIPPED, profile_text, shipped_values

from .laboratory import checks, testing
from .laboratory.lessons import Lesson, read_lessons
from .laboratory.likelihood import FITTED, WORTH, Fit, values_at

RESULTS = Path(__file__).parents[1] / "results"
FOLDS = 16  # as many as any study has groups, so a fold leaves out at most one of each
FITTED_ON, CHECKED_ON = ("eleusis-llm", "more-published"), ("published",)  # suites for the task of testing
TASK_ROUNDS = 40
ABOUT = "Fitted to seven laboratory studies by `python -m experiments.fit_people`, with 95% intervals."


def folds_of(lessons: list[Lesson]) -> list[list[Lesson]]:
    """Each study's rules are dealt round the folds. Equivalent rules stay together."""
    groups = {study: sorted({one.group for one in lessons if one.study == study}) for study in WORTH}
    return [
        [one for one in lessons if groups[one.study].index(one.group) % FOLDS == fold]
        for fold in range(FOLDS)
    ]


def _rules(suites: tuple[str, ...]) -> list[Rule]:
    return [rule for suite in suites for _, rule in load_rules(suite) if not check(rule).warnings]


def ship(folder: Path, fit: Fit, refits: np.ndarray) -> None:
    """Write the profile. An interval is the wider of the jackknife's over rules and the posterior's own."""
    errors = np.sqrt(np.maximum((FOLDS - 1) * refits.var(axis=0), np.diag(fit.covariance)))
    low, best, high = (values_at(fit.best + z * errors) for z in (-1.96, 0, 1.96))
    values = {name: best.get(name, one.start) for name, one in PARAMETERS.items()}
    intervals = {name: (low[name], high[name]) for name in FITTED}
    for name, found in testing.fit_habits(folder, _rules(FITTED_ON), values, TASK_ROUNDS).items():
        values[name], intervals[name] = found.mean, (found.low, found.high)
    SHIPPED.write_text(profile_text(values, intervals, ABOUT), "utf-8")
    shipped_values.cache_clear()
    print({name: round(best[name], 2) for name in FITTED if name not in PARAMETERS}, flush=True)


def main(folder: Path) -> None:
    lessons = read_lessons(folder)
    fit, left_out = Fit(lessons), folds_of(lessons)
    refits = np.array([fit.without(fold) for fold in left_out])
    ship(folder, fit, refits)
    folds = list(zip(left_out, map(values_at, refits), strict=True))
    answers = checks.answers_of(folds)
    checks.learning_curves(answers).savefig(RESULTS / "people.png", dpi=90)
    rated = checks.difficulties(folder, folds, answers)
    rows = checks.explained(answers)
    rows += [row for column in ("rating", "price", "task") for row in checks.agreement(rated, column)]
    for suites in (FITTED_ON, CHECKED_ON, ("guide",)):
        found = testing.play_task(_rules(suites), {}, TASK_ROUNDS, seed=1)
        rows += [{"measure": f"testing, {suites[0]}: {name}", **one._asdict()} for name, one in found.items()]
    for name, table in (("people-rules", rated), ("people", pd.DataFrame(rows))):
        table.round(3).to_csv(RESULTS / f"{name}.csv", index=False, lineterminator="\n")
    print(pd.DataFrame(rows).round(2).to_string(index=False))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
