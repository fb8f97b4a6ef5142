"""The chance of each answer in a lesson, and the parameters under which people's answers are likeliest."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from solver_ai.people.profile import IDEAS, LEARNING, Parameter, coefficients
from solver_ai.support.jit import Array

from .lessons import Lesson

UNTESTED = ("sum", "tally", "way_out", "echo")  # no study has a rule with these ideas
# What belongs to a task, and so isn't carried over to the game.
OF_TASKS = {
    "recall": Parameter(0.2, 1, "share"),  # that an object met before is answered by rote
    "numbers_lapse": Parameter(0.3, 1, "share"),  # `numbers` never told people whether they were right
    "numbers_yes_bias": Parameter(0.3, 1, "share"),
    "steps_head_start": Parameter(0.3, 1.5, "share"),  # of wrong answers, that its count of trials leaves out
    "steps_display": Parameter(0, 3),  # bits added to a step, where it is seen as a movement
    "numbers_arithmetic": Parameter(0, 3),  # bits added to arithmetic, where numbers are all that there is
}
# A study that shows one kind of thing puts ideas in people's heads that a deck of cards doesn't.
PROMPTED = {"steps": ("steps_display", ["step"]), "numbers": ("numbers_arithmetic", ["remainder", "prime"])}
FITTED = {name: one for name, one in (IDEAS | LEARNING | OF_TASKS).items() if name not in UNTESTED}
# How many independent answers each study counts for. One person's many answers are far from independent.
WORTH = {"boolean": 6000, "numbers": 4000, "patterns": 2500, "six-types": 1000, "steps": 1000}
RARE_LAPSE = 0.01  # where people went on until they made no mistake


def values_at(free: Array) -> dict[str, float]:
    """The parameters at a point of the search."""
    fitted = {name: one.bound(x) for (name, one), x in zip(FITTED.items(), free, strict=True)}
    return {name: IDEAS[name].start for name in UNTESTED} | fitted


def predicted(lesson: Lesson, values: Mapping[str, float]) -> Array:
    """[figure] the share of people who give the answer counted."""
    return _answered(lesson, values, 0)[0]


def _answered(lesson: Lesson, values: Mapping[str, float], worth: float) -> tuple[Array, float, Counter[str]]:
    """The predicted shares, minus the log-likelihood at `worth` for an answer, and its slopes."""
    trust, yes, labels = values["trust"], values["yes_bias"], lesson.labels
    noise = 1 / lesson.cards if labels is None else np.where(labels, yes, 1 - yes)[:, None]
    chances = trust * lesson.explains + (1 - trust) * noise
    ages = 1.0 + np.maximum(lesson.ages, 0)
    memory, evidence = (lesson.ages >= 0) * ages ** -values["forgetting"], np.log(chances)
    prompt, prompted = PROMPTED.get(lesson.study, ("", []))
    prices = lesson.features @ coefficients(
        {**values, **{idea: values[idea] + values[prompt] for idea in prompted}}
    )
    beliefs = softmax(memory @ evidence - np.log(2) * prices, axis=1)
    reasoned = (beliefs @ lesson.says.T)[lesson.moments, lesson.questions].mean(axis=1)
    rote_name = "steps_head_start" if lesson.study == "steps" else "recall"
    by_rote = values[rote_name] * lesson.met
    meant = reasoned + by_rote * (lesson.truth - reasoned)
    lapse_name, bias_name = {
        "boolean": ("lapse", "yes_bias"),
        "patterns": ("lapse", ""),
        "numbers": ("numbers_lapse", "numbers_yes_bias"),
    }.get(lesson.study, ("", ""))
    lapse, bias = values.get(lapse_name, RARE_LAPSE), values.get(bias_name, 0.5)
    shares = (1 - lapse) * meant + lapse * bias

    weights, seen = worth * lesson.answers, lesson.shares
    loss = -float(weights @ (seen * np.log(shares) + (1 - seen) * np.log(1 - shares)))
    by_share = weights * (shares - seen) / (shares * (1 - shares))
    by_reason = (1 - lapse) * (1 - by_rote) * by_share
    by_answer = np.zeros((len(beliefs), len(lesson.says)))
    by_answer[lesson.moments, lesson.questions] = by_reason[:, None] / lesson.moments.shape[1]
    by_score = beliefs * (by_answer @ lesson.says)
    by_score -= beliefs * by_score.sum(axis=1, keepdims=True)
    by_chance = memory.T @ by_score / chances
    slopes = Counter(dict(zip(IDEAS, -np.log(2) * (by_score.sum(axis=0) @ lesson.features)[1:], strict=True)))
    slopes[prompt] = sum(slopes[idea] for idea in prompted)
    slopes[rote_name] = (1 - lapse) * by_share @ (lesson.met * (lesson.truth - reasoned))
    slopes["trust"] = (by_chance * (lesson.explains - noise)).sum()
    slopes["forgetting"] = -(by_score @ evidence.T * memory * np.log(ages)).sum()
    slopes["yes_bias"] = 0 if labels is None else (1 - trust) * by_chance.sum(axis=1) @ (2.0 * labels - 1)
    slopes[lapse_name] += by_share @ (bias - meant)
    slopes[bias_name] += lapse * by_share.sum()
    return shares, loss, slopes


class Fit:
    """The most probable parameters, given some of the lessons."""

    def __init__(self, lessons: Sequence[Lesson]) -> None:
        totals = {study: sum(one.answers.sum() for one in lessons if one.study == study) for study in WORTH}
        self.lessons, self.worth = lessons, {study: WORTH[study] / max(totals[study], 1) for study in WORTH}
        self.start = np.array([one.free(one.start) for one in FITTED.values()])
        self.doubt = np.array([one.doubt for one in FITTED.values()])
        self.best = self._search(lessons, self.start, np.diag(self.doubt) / 10)
        steps = np.eye(len(FITTED)) * 1e-4
        at_best = self._loss(self.best, lessons)[1]
        curvature = np.array([self._loss(self.best + step, lessons)[1] - at_best for step in steps]) / 1e-4
        self.covariance = np.linalg.inv((curvature + curvature.T) / 2)

    def without(self, left_out: Sequence[Lesson]) -> Array:
        """The best point when some lessons are left out."""
        kept = [one for one in self.lessons if not any(one is other for other in left_out)]
        return self._search(kept, self.best, np.linalg.cholesky(self.covariance))

    def _search(self, lessons: Sequence[Lesson], start: Array, axes: Array) -> Array:
        def loss(steps: Array) -> tuple[float, Array]:
            value, slopes = self._loss(start + axes @ steps, lessons)
            return value, slopes @ axes

        found = minimize(
            loss, np.zeros(len(start)), jac=True, method="L-BFGS-B", tol=1e-7, options={"maxcor": 40}
        )
        return start + axes @ found.x

    def _loss(self, free: Array, lessons: Sequence[Lesson]) -> tuple[float, Array]:
        values, strayed = values_at(free), (free - self.start) / self.doubt
        total, slopes = float(strayed @ strayed) / 2, np.zeros(len(free))
        for lesson in lessons:
            _, loss, own = _answered(lesson, values, self.worth[lesson.study])
            total, slopes = total + loss, slopes + [own[name] for name in FITTED]
        stretch = [
            {"plain": 1, "positive": values[name], "share": values[name] * (1 - values[name])}[one.scale]
            for name, one in FITTED.items()
        ]
        return total, slopes * stretch + strayed / self.doubt
