"""How well the model foresees rules that it wasn't fitted on."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import rankdata

from solver_ai import Profile, parse_rule
from solver_ai.game.setup import HouseRules, Setup
from solver_ai.people.profile import PARAMETERS
from solver_ai.studies.panel import play_panel

from .lessons import Lesson, deck_in, rules_in
from .likelihood import predicted

# Each study's measure, and its sign when a rule is harder.
MEASURES = {
    "boolean": ("acc_first_25_cards", -1),
    "six-types": ("mean_error", 1),
    "patterns": ("acc_items_11_15", -1),
    "steps": ("adt", 1),
}
FIRST_CARDS = 25  # of `boolean`, by which the model is judged: as many as a round has
RESAMPLES, PRECISION = 1000, 3.0
Fold = tuple[Sequence[Lesson], Mapping[str, float]]  # the lessons left out, and the fit without them


def answers_of(folds: Sequence[Fold]) -> pd.DataFrame:
    """A row for each published figure, beside what was predicted without its rule."""
    frames = []
    for lessons, values in folds:
        for one in lessons:
            about = {"study": one.study, "name": one.name, "group": one.group, "trial": one.trials}
            figures = {"truth": one.truth, "people": one.shares, "model": predicted(one, values)}
            frame, seen = pd.DataFrame(about | figures), (one.ages >= 0).sum(axis=1)[one.moments[:, 0]]
            frames.append(frame[seen < FIRST_CARDS] if one.study == "boolean" else frame)
    answers = pd.concat(frames, ignore_index=True)
    return answers.assign(
        **{f"{who}_right": answers[who].where(answers.truth, 1 - answers[who]) for who in ("people", "model")}
    )


def explained(answers: pd.DataFrame) -> list[dict[str, object]]:
    """The share of variance that the predictions explain as they stand, with an interval over the rules."""
    rows, rng = [], np.random.default_rng(0)
    for study in ("boolean", "patterns", "numbers"):
        own = answers[answers.study == study]
        terms = {"n": 1, "sum": own.people, "squares": own.people**2, "error": (own.people - own.model) ** 2}
        groups = pd.DataFrame(terms).groupby(own.group).sum().to_numpy()
        n, total, squares, error = groups[_resamples(rng, len(groups))].sum(axis=1).T
        rows.append(_row(f"variance explained: {study}", 1 - error / (squares - total**2 / n), len(own)))
    return rows


def difficulties(folder: Path, folds: Sequence[Fold], answers: pd.DataFrame) -> pd.DataFrame:
    """Each rule's difficulty for people, its rating in the game, and the model's errors in the task."""
    rows = []
    for lessons, values in folds:
        profile = Profile({name: value for name, value in values.items() if name in PARAMETERS})
        for study, (measure, sign) in MEASURES.items():
            names, rules = (
                sorted({one.name for one in lessons if one.study == study}),
                rules_in(folder, study),
            )
            if not names:
                continue
            setup = Setup(deck=deck_in(folder, study), house_rules=HouseRules(judge="solved"))
            secrets = [parse_rule(rules.rule[name], setup.deck) for name in names]
            for name, trial in zip(names, play_panel(secrets, setup, 0, PRECISION, profile), strict=True):
                own = answers[(answers.name == name) & ((answers.study != "patterns") | (answers.trial > 10))]
                figures = {"rating": trial.mean("difficulty").mean, "task": 1 - own.model_right.mean()}
                figures["price"] = trial["price"].mean()
                rows.append({"study": study, "name": name, "people": sign * rules[measure][name], **figures})
    return pd.DataFrame(rows).sort_values(["study", "name"])


def agreement(rated: pd.DataFrame, column: str) -> list[dict[str, object]]:
    """Rank correlations with people for each study, and their mean by numbers of rules."""
    rows, rng, drawn, sizes = [], np.random.default_rng(0), [], []
    for study, own in rated.groupby("study"):
        ranks = rankdata(own[["people", column]].to_numpy()[_resamples(rng, len(own))], axis=1)
        people, model = np.moveaxis(ranks - ranks.mean(axis=1, keepdims=True), 2, 0)
        spread = np.sqrt((people**2).sum(axis=1) * (model**2).sum(axis=1))
        drawn.append((people * model).sum(axis=1) / np.maximum(spread, 1e-9))
        sizes.append(len(own))
        rows.append(_row(f"rank correlation of {column}: {study}", drawn[-1], len(own)))
    return [*rows, _row(f"rank correlation of {column}: mean", np.average(drawn, 0, sizes), len(rated))]


def learning_curves(answers: pd.DataFrame) -> Figure:
    """People's accuracy beside the model's, for each rule."""
    curves = answers[answers.study.isin(["boolean", "six-types", "patterns"])].groupby(["study", "name"])
    figure = Figure((12, 2 * -(-len(curves) // 6)), layout="constrained")
    grid = figure.subplots(-(-len(curves) // 6), 6, sharey=True)
    for axes, ((study, name), own) in zip(grid.flat, curves, strict=False):
        means = own.groupby("trial")[["people_right", "model_right"]].mean()
        axes.plot(means.people_right, "o-", color="#222222", markersize=3, linewidth=1, label="people")
        axes.plot(means.model_right, "--", color="#d55e00", label="model, fitted without this rule")
        axes.set_title(f"{study}: {name}", fontsize=9)
        axes.locator_params("x", integer=True, nbins=5)
        axes.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("Set of objects (boolean), item (patterns) or block (six-types)")
    figure.supylabel("Share of right answers")
    figure.legend(*grid.flat[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure


def _resamples(rng: np.random.Generator, count: int) -> np.ndarray:
    """The sample itself, and then bootstrap draws from it."""
    return np.r_[[np.arange(count)], rng.integers(count, size=(RESAMPLES, count))]


def _row(measure: str, drawn: np.ndarray, size: int) -> dict[str, object]:
    low, high = np.quantile(drawn[1:], [0.025, 0.975])
    return {"measure": measure, "mean": drawn[0], "low": low, "high": high, "n": size}
