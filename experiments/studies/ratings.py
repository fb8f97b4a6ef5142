"""How far ratings can be trusted: against language models, between seeds, and the model on new shapes."""

import pandas as pd
from sklearn.model_selection import GroupKFold, cross_val_predict

import solver_ai
from solver_ai import estimate
from solver_ai.masters.rule_files import SUITES
from solver_ai.studies.difficulty_model import LABELS, RATED_RULES, new_model

from .common import rank_correlation, row, write


def study(workers: int | None) -> None:
    scored = pd.read_csv(SUITES / "eleusis-llm.csv").dropna(subset="mean_llm_score")
    difficulty = solver_ai.rate(list(scored.rule), workers=workers).frame.difficulty
    one, other = (solver_ai.rate("guide", seed=seed, workers=workers).frame.difficulty for seed in (1, 2))
    rated = pd.read_csv(RATED_RULES)
    features = rated.drop(columns=list(LABELS))
    predicted = cross_val_predict(
        new_model(), features, rated.difficulty, groups=rated["shape"], cv=GroupKFold(5)
    )
    figures = {
        "difficulty against language models' scores, reversed": rank_correlation(
            difficulty, -scored.mean_llm_score
        ),
        "two seeds on the guide": rank_correlation(one, other),
        f"model on held-out shapes, of {rated['shape'].nunique()}": rank_correlation(
            predicted, rated.difficulty
        ),
        "model's absolute error on held-out shapes": estimate(
            abs(predicted - rated.difficulty), rated["shape"]
        ),
    }
    write("ratings", [row(figure, measure=name) for name, figure in figures.items()])
