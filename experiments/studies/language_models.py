"""Twelve real language models, diagnosed: is it the cards or the timing that separates them?

Their turns come from Hugging Face's Eleusis LLM benchmark (MIT licence) and are not shipped. The variable
`ELEUSIS_LLM_TURNS` names the CSV file, and without it the study is skipped. It has a row for each turn:
`model`, `round`, `rule` (a name in the suite `eleusis-llm`), `opening`, `turn`, `hand`, `card`, `accepted`,
`guess` (`right`, `wrong` or blank) and `confidence` (0 to 10). It doesn't say what was guessed.
"""

import os
from collections.abc import Iterator
from typing import Any

import pandas as pd

import solver_ai
from solver_ai import Rule, estimate
from solver_ai.cards.notation import read_cards
from solver_ai.display.style import BLUE, GREY, Plot, save, style
from solver_ai.game.setup import WRONG_GUESS_PENALTY, make_setup
from solver_ai.runs.replay import Hands, Replay
from solver_ai.studies.bench import MODELS_CREDIT
from solver_ai.studies.diagnosis import Diagnosis, observe
from solver_ai.studies.statistics import estimate_in

from .common import cleared, rank_correlation, row, write

VARIABLE, TURNS, ENDS = "ELEUSIS_LLM_TURNS", 30, 3  # the best so many models are held against the worst
SETUP = make_setup("solo", None, None, {"guess_test": "from_trail"})
DIAGNOSED = "information", "cards_late", "overconfidence"
COSTS = "turns_before_lead", "turns_after_lead", "wrong_guess_points"  # what a round's score pays for
DRAWN = {
    "score": "Score",
    "information": "Information",
    "cards_late": "Cards late",
    "wrong_guesses": "Wrong guesses a round",
}


def as_stored(turns: pd.DataFrame, rules: dict[str, Rule]) -> tuple[Replay, Hands]:
    """One model's round as a run would store it, and its hands."""
    first, hands = turns.iloc[0], {}
    rows: list[dict[str, Any]] = [{"seat": None, "card": first.opening, "accepted": True, "guess": None}]
    for turn in turns.itertuples():
        hands[turn.turn] = tuple(read_cards(turn.hand.split(), SETUP.deck))
        feedback = {"right": "correct", "wrong": "wrong"}.get(turn.guess)
        rows.append(
            {"seat": 0, "card": turn.card, "accepted": bool(turn.accepted), "guess": None}
            | {"action": "guess" if feedback else "draw", "feedback": feedback}
            | {
                "confidence": turn.confidence / 10 if turn.confidence <= 10 else None
            }  # a few are off the scale
        )
    outcome = {"cell": 0, "round": first["round"], "rule": rules[first.rule].text}
    return Replay(SETUP, [first.model], outcome, rows), hands


def diagnosed(turns: pd.DataFrame) -> Diagnosis:
    """The diagnosis of every model."""
    rules, frames = dict(solver_ai.load_rules("eleusis-llm")), []
    for _, own in turns.groupby("model"):
        rounds, hands = zip(*(as_stored(one, rules) for _, one in own.groupby("round")), strict=True)
        frames.append(observe(rounds, hands))
    return Diagnosis(pd.concat(frames).assign(swept=""), turns["round"].nunique())


def scored(turns: pd.DataFrame, diagnosis: Diagnosis) -> pd.DataFrame:
    """A row for each model and round, with its score and `COSTS`."""
    marked = turns.assign(solved=turns.guess == "right", wrong_guesses=turns.guess == "wrong")
    summed = {"rule": "first", "turn": "max", "solved": "any", "wrong_guesses": "sum"}
    rounds = marked.groupby(["model", "round"]).agg(summed)
    leads = diagnosis.rounds.query("figure == 'turns_before_lead'").rename(columns={"agent": "model"})
    rounds["turns_before_lead"] = leads.set_index(["model", "round"]).total
    rounds["turns_after_lead"] = rounds.turn - rounds.turns_before_lead
    rounds["wrong_guess_points"] = WRONG_GUESS_PENALTY * rounds.wrong_guesses
    rounds["score"] = rounds.solved * (TURNS + 1 - rounds[list(COSTS)].sum(axis=1)).clip(lower=0)
    return rounds


def figures(turns: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """Each model's figures, best score first; how they go with the score; the worst models minus the best."""
    diagnosis = diagnosed(turns)
    rounds, agents = scored(turns, diagnosis), diagnosis.agents.set_index("agent")
    means = rounds.groupby("model").mean(numeric_only=True).join(agents).sort_values("score", ascending=False)
    for model, own in means.iterrows():
        for name in ("score", "wrong_guesses", *COSTS):
            yield row(estimate(rounds.loc[model, name], rounds.loc[model, "rule"]), model=model, measure=name)
        yield from (_diagnosed_row(model, own, name) for name in DIAGNOSED)
    for name in (*DIAGNOSED, *COSTS):
        yield row(
            rank_correlation(means[name], means.score), model="rank correlation with score", measure=name
        )
    best, worst = (rounds.loc[ends].groupby("round") for ends in (means.index[:ENDS], means.index[-ENDS:]))
    for name in ("score", *COSTS):
        gap = estimate(worst[name].mean() - best[name].mean(), best.rule.first())
        yield row(gap, model=f"worst {ENDS} minus best {ENDS}", measure=name)


def yardsticks(rounds: int) -> Iterator[dict[str, Any]]:
    """The information of `bayes`'s cards and of random ones, in the same game on other deals."""
    game: dict[str, Any] = {
        "rules": "eleusis-llm",
        "mode": "solo",
        "house_rules": {"guess_test": "from_trail"},
    }
    agents = [["bayes"], ["bayes,informative=false"]]
    results = solver_ai.run(rounds=rounds, sweep={"agents": agents}, **game)
    for own in solver_ai.diagnose(results, rounds).agents.to_dict("records"):
        yield _diagnosed_row(own["agent"], own, "information")


def _diagnosed_row(model: str, own: Any, name: str) -> dict[str, Any]:
    return row(estimate_in(own, name)._replace(n=int(own["rounds"])), model=model, measure=name)


@style()
def study(workers: int | None) -> None:
    if not (path := os.environ.get(VARIABLE)):
        print(f"language_models: skipped, since {VARIABLE} names no file of turns")
        return
    turns = pd.read_csv(path)
    table = write("language_models", [*figures(turns), *yardsticks(turns["round"].nunique())])
    table = table[table.model.isin(turns.model)]
    figure = Plot(figsize=(9, 4.4))
    figure.suptitle(
        "What separates twelve language models", x=0.01, ha="left", fontweight="bold", fontsize=12
    )
    note = f"Worked out from {MODELS_CREDIT}.\nBars are 95% intervals, clustered by rule."
    figure.supxlabel(note, x=0.01, ha="left", fontsize=8, color=GREY)
    for ax, (name, label) in zip(figure.subplots(1, len(DRAWN), sharey=True), DRAWN.items(), strict=True):
        part = table[table.measure == name]
        bars = [part["mean"] - part.low, part.high - part["mean"]]
        ax.errorbar(part["mean"], part.model, xerr=bars, fmt="o", color=BLUE)
        ax.set(xlabel=label, xlim=(0, 1 if name == "information" else None), ylim=(len(part) - 0.5, -0.5))
    save(figure, cleared("language_models.png"))
