"""The code that fits the shipped prior and calibrators, on a tiny input."""

import json
import math

import pandas as pd

from experiments.fit_prior import FITTED, STANDARD, fit_calibrators, fit_grammar, peoples_rules
from solver_ai import Grammar


def test_the_fitted_file_counts_the_choices_of_its_rules(tmp_path):
    texts = ["card.color == red", "card.suit != prev.suit", "card.face and card.color == black"]
    content = fit_grammar(pd.DataFrame({"rule": texts, "suite": "tiny"}))
    fitted = json.loads(content)
    assert fitted["about"] == "Fitted to the 3 rules of the suites tiny."
    assert fitted["counts"]["rule"] == {"single": 2, "and": 1}
    assert fitted["counts"]["body"] == {"word": 3, "word_pair": 1}
    (tmp_path / "weights.json").write_text(content)
    assert Grammar(tmp_path / "weights.json").weights.counts == fitted["counts"]


def test_the_shipped_prior_was_fitted_to_as_many_rules_as_its_suites_have():
    assert sum(json.loads(STANDARD.read_text("utf-8"))["counts"]["rule"].values()) == len(peoples_rules())


def test_a_fit_gives_a_weight_for_each_of_the_shipped_calibrators_and_leaves_their_file_alone():
    def weights(text):
        parts = ((kind, *part) for kind, own in json.loads(text).items() for part in own.items())
        return {(kind, part, name): weight for kind, part, row in parts for name, weight in row.items()}

    shipped = FITTED.read_text("utf-8")
    fitted = weights(fit_calibrators(8))
    assert fitted.keys() == weights(shipped).keys()
    assert all(map(math.isfinite, fitted.values()))
    assert {key[:2] for key, weight in fitted.items() if weight} == {key[:2] for key in fitted}
    assert FITTED.read_text("utf-8") == shipped
