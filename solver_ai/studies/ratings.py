"""Rating how hard a rule is for people: the figures, the reason, and how they are shown and saved."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..cards.deck_files import DeckLike
from ..game.master import NamedRule
from ..game.setup import Setup, make_setup
from ..inference.teaching import in_reach
from ..masters.generator import checked_seed
from ..masters.rule_files import ListedRule, RulesLike, deck_of
from ..people.ideas import ideas_of
from ..people.prices import PLACES
from ..people.profile import Profile, ProfileLike
from ..prior.situations import sample_of
from ..rules import nodes as n
from ..rules.rule import Rule, parse_rule
from ..rules.warnings import lint, warnings_of
from ..runs.runner import Progress
from ..support.document import Amount, Cell, Code, Heading, Line, Note, Part, Shown, Table, Text, titles
from ..support.errors import InputError
from ..support.jit import Array
from ..support.messages import Lang, Message, say
from ..support.outputs import SheetCell, sheet_bytes, suffix_of, write_output
from ..words.describe.explanations import explain_warning, warning_names
from .deducibility import same_deals, single_out
from .panel import LAST_CARD_SCORE, PANEL, UNSOLVED_SCORE, Trial, effort_of, play_panel, tier_of
from .rule_lists import IN_FULL, each_rule, named
from .statistics import Estimate, estimate, kaplan_meier, possible

if TYPE_CHECKING:
    import pandas as pd

PRECISION = 3.0  # points either way
IDEAL_ROUNDS, MISTAKES_KEPT = 12, 3
LOPSIDED = 0.2  # a share of cards accepted, or rejected
OFTEN = 0.15  # a share of rounds in which a rival is guessed
# The reasons that lie in a rule's conditions, each with the ideas that show it.
DEMANDS = {
    "arithmetic": ("sum", "step", "prime", "remainder"),
    "looks_back": ("tally", "further_back", "pattern", "position"),
}


def reason_for(
    rule: Rule, solve_rate: float, accepted: float, mistakes: Sequence[tuple[Rule, float]]
) -> tuple[str, Rule | None]:
    """The first reason that holds of a rule that isn't easy, and for `near_rival` the rival."""
    rarer, features = min(accepted, 1 - accepted), ideas_of(rule.deck).rule_features(rule).copy()
    features[PLACES["remainder"]] -= features[PLACES["halves"]]  # odd and even take no reckoning
    for rival, share in mistakes:
        if share >= OFTEN and (_allows(rule) != _allows(rival)).mean() <= 0.4 * rarer:
            return "near_rival", rival
    holds = {
        **{reason: any(features[PLACES[idea]] for idea in ideas) for reason, ideas in DEMANDS.items()},
        "seldom_shown": rarer < LOPSIDED,
        "branches": isinstance(rule.node, n.If | n.Case) or any(element.test for element in rule.elements),
        "several_parts": len(rule.elements) > 1,
        "many_rivals": solve_rate >= 0.5,
        "unlikely": True,
    }
    return next(reason for reason in holds if holds[reason]), None


def _allows(rule: Rule) -> Array:
    return sample_of(rule.deck).truths(rule.node) > 0


@dataclass(frozen=True)
class Rating(Shown):
    """One rule's difficulty, and what the panel's rounds of it showed. Intervals are 95%."""

    name: str
    rule: Rule
    difficulty: float  # 0 to 100
    difficulty_ci: tuple[float, float]
    in_reach: bool  # False: no table solved it, and the search doesn't find it even from a lesson
    rounds: int
    solve_rate: Estimate
    mean_cards: Estimate  # on the table when the round ended, solved or not
    solved_by: dict[int, float]  # cards to the chance of a solution by then; unsolved rounds are censored
    brackets: dict[str, Estimate]  # share of all rounds
    master_points: Estimate
    tables: dict[str, Estimate]  # the solve rate of each table of the panel, and of the ideal investigators
    acceptance_rate: float
    warnings: tuple[str, ...]
    mistaken_for: tuple[tuple[Rule, float], ...]  # wrong guesses, with the share of rounds that made each
    setup: Setup  # the game that it was rated in
    ideal_difficulty: Estimate  # by the cards that single it out, as in `deduce`
    reason: str  # `easy`, or as `reason_for` gives it
    rival: Rule | None  # the near rival

    @property
    def tier(self) -> str:
        """`easy`, `medium`, `hard` or `impossible`."""
        return tier_of(self.difficulty)

    @property
    def median_cards(self) -> int | None:
        """The cards by which half of all tables have solved it; None if half never do."""
        return next((cards for cards, chance in self.solved_by.items() if chance >= 0.5), None)

    def why(self, lang: Lang = "en") -> str:
        """Why the rule is hard, or that it isn't, in a sentence."""
        return say(f"ratings.{self.reason}", lang, **_facts(self, lang))

    def parts(self) -> Iterator[Part]:
        """Every figure."""
        return Ratings([self]).parts()


class Ratings(tuple[Rating, ...], Shown):
    """Ratings in the order of their rules."""

    @property
    def frame(self) -> "pd.DataFrame":
        """One row per rule."""
        import pandas as pd

        return pd.DataFrame(
            {
                "name": r.name,
                "rule": r.rule.text,
                "difficulty": r.difficulty,
                "low": r.difficulty_ci[0],
                "high": r.difficulty_ci[1],
                "tier": r.tier,
                "solve_rate": r.solve_rate.mean,
                "mean_cards": r.mean_cards.mean,
                "master_points": r.master_points.mean,
                "acceptance_rate": r.acceptance_rate,
                "in_reach": r.in_reach,
                "warnings": " ".join(r.warnings),
                "rounds": r.rounds,
                "ideal_difficulty": r.ideal_difficulty.mean,
                "reason": r.reason,
            }
            for r in self
        )

    def parts(self) -> Iterator[Part]:
        """A few ratings in full; of more, a line each, easiest first."""
        if len(self) <= IN_FULL:
            for rating in self:
                yield from _in_full(rating)
        else:
            rows = [_in_a_line(rating) for rating in sorted(self, key=lambda rating: rating.difficulty)]
            names = (
                "difficulty",
                "tier",
                "ideal",
                "solved",
                "cards",
                "master_points",
                "rounds",
                "warnings",
                "rule",
            )
            yield Table(rows, titles(*names), may_cut=True)
        if not all(rating.in_reach for rating in self):
            yield Note(Message("studies.out_of_reach"))
        yield Note(Message("studies.panel"))


def shown_difficulty(rating: Rating, places: int = 0) -> Estimate:
    """The difficulty rounded down, so that the number shown lies in the rule's tier: 29.5 is an easy 29."""
    figures = rating.difficulty, *rating.difficulty_ci
    mean, low, high = (math.floor(figure * 10**places) / 10**places for figure in figures)
    return Estimate(mean, low, high, rating.rounds)


def _facts(r: Rating, lang: Lang) -> dict[str, str]:
    return {
        "share": f"{r.acceptance_rate:.0%}",
        "rival": r.rival.describe(lang).rstrip(".") if r.rival else "",
    }


def _in_full(r: Rating) -> Iterator[Part]:
    yield Heading(named(r.name, r.rule))
    yield Line(Text(r.rule.describe))
    yield Line(Text(r.why))
    steps = [cards for cards in r.solved_by if cards % 4 == 0 or cards == max(r.solved_by)][:12]
    within = [Message("studies.within", cards=cards, share=r.solved_by[cards]) for cards in steps]
    mistakes = [
        Message("studies.mistake", rule=Code(rule.in_language), share=s) for rule, s in r.mistaken_for
    ]
    rows = [
        (Message("studies.difficulty"), _difficulty(r)),
        (Message("ratings.ideal"), Amount(r.ideal_difficulty, ".0f")),
        (Message("studies.solved"), Message("studies.of_rounds", share=r.solve_rate, rounds=r.rounds)),
        *(
            (
                Message(
                    "studies.by_agent", agent=Message("ratings.ideal_table") if agent == "ideal" else agent
                ),
                Amount(s, ".0%"),
            )
            for agent, s in r.tables.items()
        ),
        (Message("studies.solved_within"), within),
        *((Message("studies.in_bracket", name=name), Amount(s, ".0%")) for name, s in r.brackets.items()),
        (Message("studies.master_points"), Amount(r.master_points, ".1f")),
        (Message("studies.accepts"), Message("studies.of_cards", share=Amount(r.acceptance_rate, ".0%"))),
        (Message("studies.warnings"), warning_names(r.warnings) or Message("studies.none")),
        *((Message("studies.mistaken_for"), mistake) for mistake in mistakes),
    ]
    yield Table(rows)


def _in_a_line(r: Rating) -> list[Cell]:
    means = (
        Amount(r.solve_rate.mean, ".0%"),
        Amount(r.mean_cards.mean, ".1f"),
        Amount(r.master_points.mean, ".1f"),
    )
    return [
        *_difficulty(r),
        Amount(r.ideal_difficulty.mean, ".0f"),
        *means,
        r.rounds,
        warning_names(r.warnings),
        named(r.name, r.rule),
    ]


def _difficulty(r: Rating) -> list[Cell]:
    figure = Amount(shown_difficulty(r), ".0f")
    return [
        figure if r.in_reach else Message("studies.starred", figure=figure),
        Message(f"terms.tier_{r.tier}"),
    ]


def rate(
    rules: RulesLike | Rule,
    *,
    deck: DeckLike = None,
    players: int | None = None,
    house_rules: Mapping[str, Any] | None = None,
    precision: float = PRECISION,
    profile: ProfileLike = None,
    seed: int = 0,
    workers: int | None = 1,
    progress: Progress | None = None,
) -> Ratings:
    """Rate one rule, a list of them, a rules file or a suite, by competitive play.

    Each rule is played until its interval is within `precision` points either way, or for 960 rounds.
    `profile` gives the panel other parameters, as from `fit`.
    """
    if not precision > 0:
        raise InputError.of("studies.bad_precision", precision=precision)
    setup = make_setup("competitive", players, deck or deck_of(rules), house_rules)
    task = partial(_rate_group, setup, checked_seed(seed), precision, Profile(profile))
    return Ratings(each_rule(task, rules, setup.deck, workers, progress))


def _rate_group(
    setup: Setup, seed: int, precision: float, profile: Profile, rules: Sequence[NamedRule]
) -> list[Rating]:
    plain = [rule for _, rule in rules]
    ideal = single_out(same_deals(plain, setup, IDEAL_ROUNDS, seed), testing=True)
    trials, cards = play_panel(plain, setup, seed, precision, profile), ideal.cards.reshape(len(rules), -1)
    return [_rating(*one, setup, trials[i], cards[i], ideal.weigher.found[i]) for i, one in enumerate(rules)]


def _ideal_difficulty(cards: Array, setup: Setup) -> Estimate:
    """The mean effort of rounds that singled a rule out at [round] `cards`."""
    found = estimate(np.where(cards < math.inf, effort_of(cards, setup), UNSOLVED_SCORE)).clipped(0, 100)
    # Rounds that all fail show no spread, and yet another might not.
    least = UNSOLVED_SCORE - estimate(cards < math.inf).high * (UNSOLVED_SCORE - LAST_CARD_SCORE)
    return found._replace(low=min(found.low, least))


def _rating(name: str, rule: Rule, setup: Setup, trial: Trial, ideal: Array, was_found: bool) -> Rating:
    solved, difficulty, found = trial["solved"], trial.mean("difficulty"), lint(rule)
    mistakes, reason, rival = _mistakes(trial, rule, solved.size), "easy", None
    if tier_of(difficulty.mean) != "easy":
        reason, rival = reason_for(rule, solved.mean(), found.acceptance_rate, mistakes)
    return Rating(
        name=name,
        rule=rule,
        difficulty=difficulty.mean,
        difficulty_ci=(max(difficulty.low, 0.0), min(difficulty.high, 100.0)),
        in_reach=bool(was_found or solved.any() or in_reach(rule, setup)),
        rounds=solved.size,
        solve_rate=estimate(solved.ravel()),
        mean_cards=possible(trial.mean("cards"), "cards", setup),
        solved_by=kaplan_meier(trial["cards"].ravel(), solved.ravel()),
        brackets={
            name: estimate(trial["bracket"].ravel() == i) for i, name in enumerate(setup.bracket_names())
        },
        master_points=possible(trial.mean("master_points"), "master_points", setup),
        tables={
            agent: estimate(row)
            for agent, row in zip((*PANEL, "ideal"), (*solved, ideal < math.inf), strict=True)
        },
        acceptance_rate=found.acceptance_rate,
        warnings=warnings_of(rule),
        mistaken_for=mistakes,
        setup=setup,
        ideal_difficulty=_ideal_difficulty(ideal, setup),
        reason=reason,
        rival=rival,
    )


def _mistakes(trial: Trial, secret: Rule, rounds: int) -> tuple[tuple[Rule, float], ...]:
    """The wrong behaviours most often guessed once the table had had a fair look."""
    wordings, weights, counts = dict[int, Rule](), Counter[int](), trial.mistakes
    for text in sorted(trial.weights, key=lambda text: (-trial.weights[text], text))[: 5 * MISTAKES_KEPT]:
        guess = parse_rule(text, secret.deck)
        wordings.setdefault(guess.fingerprint, guess)
        weights[guess.fingerprint] += trial.weights[text]
    kept = sorted((key for key, _ in weights.most_common(MISTAKES_KEPT)), key=lambda key: -counts[key])
    return tuple((wordings[key], counts[key] / rounds) for key in kept)


COLUMNS = (
    *("name", "rule", "read_as", "difficulty", "tier", "reason", "difficulty_low", "difficulty_high"),
    *("solved_percent", "mean_cards", "master_points", "accepted_percent", "rounds", "warnings", "formula"),
    *("ideal", "why"),
)


def write_rating_sheet(path: Path, rows: Sequence[ListedRule], ratings: Iterable[Rating], lang: Lang) -> None:
    """`ratings` are those of the rows that have a rule, in order."""
    rated = iter(ratings)
    table: list[Sequence[SheetCell]] = [titles(*COLUMNS)]
    for row in rows:
        cells: dict[str, SheetCell] = {"name": row.name, "rule": row.text}
        cells |= {"reason": row.error.message} if row.error else _figures(next(rated), lang)
        table.append([cells.get(column) for column in COLUMNS])
    write_output({path: sheet_bytes(suffix_of(path)[1:], table, lang)}, "ratings")


def _figures(rating: Rating, lang: Lang) -> dict[str, SheetCell]:
    difficulty = shown_difficulty(rating, places=1)
    warnings = [explain_warning(code, lang) for code in rating.warnings]
    if not rating.in_reach:
        warnings.append(say("rating_sheet.estimated", lang))
    return {
        "read_as": rating.rule.describe(lang),
        "difficulty": difficulty.mean,
        "tier": Message(f"terms.tier_{rating.tier}"),
        "difficulty_low": difficulty.low,
        "difficulty_high": difficulty.high,
        "solved_percent": round(100 * rating.solve_rate.mean, 1),
        "mean_cards": round(rating.mean_cards.mean, 1),
        "master_points": round(rating.master_points.mean, 1),
        "accepted_percent": round(100 * rating.acceptance_rate, 1),
        "rounds": rating.rounds,
        "warnings": "; ".join(warnings),
        "ideal": round(rating.ideal_difficulty.mean, 1),
        "why": rating.why(lang),
        "formula": rating.rule.in_language(lang),
    }
