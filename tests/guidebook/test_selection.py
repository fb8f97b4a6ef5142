"""Choosing new rules, with ratings that the tests set."""

from dataclasses import replace
from functools import cache

import pytest

import solver_ai
from solver_ai import InputError, load_deck
from solver_ai.guidebook import selection

HintCheck = cache(selection.HintCheck)  # slow to build


@pytest.fixture(scope="module")
def fit():
    (rating,) = solver_ai.rate("card.color == red", deck="shapes")
    return replace(rating, difficulty=13.0, difficulty_ci=(10.0, 16.0), solved_by={5: 0.5})


@pytest.fixture
def choose(fit, monkeypatch):
    """Chooses one rule where every rating is `fit` but for `changes`; returns it and the calls to `rate`."""
    monkeypatch.setattr(selection, "HintCheck", HintCheck)

    def one(edition, **changes):
        calls = []

        def rate(rules, **options):
            calls.append(rules)
            return [replace(fit, rule=rule, **changes) for rule in rules]

        (rating,) = selection.choose(edition, 1, load_deck("shapes"), 0, rate)
        return rating.rule, len(calls)

    return one


@pytest.mark.parametrize("edition", ["box", "study"])
def test_rules_that_are_out_of_reach_flawed_or_impossible_are_never_chosen(choose, edition):
    choose(edition)
    for fault in ({"in_reach": False}, {"warnings": ("dead_end",)}, {"difficulty": 85.0}):
        with pytest.raises(InputError, match="can't find 1 rules"):
            choose(edition, **fault)


def test_only_the_box_refuses_rules_that_are_solved_at_once_or_seldom(choose, fit):
    faults = {"solved_by": {4: 0.5}}, {"solve_rate": fit.solve_rate._replace(mean=0.49)}
    for fault in faults:
        with pytest.raises(InputError, match="can't find 1 rules"):
            choose("box", **fault)
    choose("study", **faults[0], **faults[1])


def test_a_rule_that_does_not_read_back_yields_to_another(choose, monkeypatch):
    best, _ = choose("box")
    assert choose("box")[0] == best
    monkeypatch.setattr(selection, "means", lambda sentence, rule, lang: (rule, lang) != (best, "pt"))
    assert choose("box")[0] != best


@pytest.mark.parametrize(("interval", "calls"), [((10.0, 16.0), 1), ((10.0, 16.5), 2)])
def test_only_a_rough_trial_is_played_again(choose, interval, calls):
    assert choose("box", difficulty_ci=interval)[1] == calls
