"""How deducible a rule is: the cards that single it out, by watching, by testing and by being taught."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy.special import bdtr

from ..cards.deck import Card
from ..cards.deck_files import DeckLike
from ..cards.layout import Layout
from ..game.batch import Batch
from ..game.investigator import Actions
from ..game.master import NamedRule
from ..game.setup import Setup, make_setup
from ..game.state import ACT, PLAY
from ..game.views import LaidTable
from ..inference.decisions import most_informative
from ..inference.effort import Effort
from ..inference.evidence import WINDOW
from ..inference.hindsight import MEASURING, TIE, SecretWeigher
from ..inference.teaching import LONGEST_LESSON, Teacher, teach
from ..masters.generator import checked_seed
from ..masters.rule_files import RulesLike, deck_of
from ..prior.grammar import Prior
from ..rules.equivalence import difference
from ..rules.rule import Rule
from ..rules.warnings import lint
from ..runs.plugins import Part as AgentPart
from ..runs.runner import Progress
from ..support.document import Amount, Cell, Code, Heading, Line, Note, Part, Shown, Table, Text, titles
from ..support.errors import InputError
from ..support.jit import Array
from ..support.messages import Lang, Message, say
from .rule_lists import IN_FULL, each_rule, named
from .statistics import Estimate, estimate

if TYPE_CHECKING:
    import pandas as pd

ROUNDS, MOST_ROUNDS, RIVALS_KEPT = 20, 2000, 3


class Trials(NamedTuple):
    """Rounds that were played until the secret was singled out."""

    cards: Array  # [round] on both trails by then; infinite if that never happened
    shares: Array  # [round, cards - 1] the secret's share of the weight; NaN where it wasn't followed
    rivals: list[Rule | None]  # [round] the last to outweigh the secret
    weigher: SecretWeigher


def single_out(
    batch: Batch,
    testing: bool,
    prior: Prior | None = None,
    effort: Effort = MEASURING,
    to_the_end: bool = False,
) -> Trials:
    """Play a batch: each hand's most informative card when `testing`, and else the oldest.

    The secret steers the choice only by its weight among the rules that fit. A rival that no card can refute
    any more, as `same suit` after a heart, takes a guess, and so one more card.
    """
    rows, last = np.arange(len(batch.rounds)), last_card(batch.setup)
    laid = LaidTable(batch.setup, len(rows), last + 1)  # not the game's, where a guess has other costs
    weigher = SecretWeigher(laid.table, batch.secrets, batch.secret_of, prior, effort)
    cards, shares = np.full(len(rows), np.inf), np.full((len(rows), last), np.nan)
    records = np.zeros_like(weigher.belief.posterior.held.records[:, 0])
    for played in range(1, last + 1):
        laid.lay(rows, batch.table.cards[rows, played - 1], batch.table.accepted[rows, played - 1])
        standing = weigher.weigh(rows)
        for row, twin in weigher.twins(rows, standing):
            laid.hear(row, twin)
        leads, trails = standing.lead > TIE, (standing.lead <= TIE) & (cards[rows] == np.inf)
        # Past the search's reach, each bit of price is taken to need one more card.
        cards[rows[leads]] = np.minimum(cards[rows[leads]], played + np.ceil(standing.unsearched[leads]))
        records[rows[trails]] = weigher.belief.posterior.held.records[rows[trails], standing.rival[trails]]
        shares[rows, played - 1] = standing.share / np.exp2(standing.unsearched)
        going = ((cards[rows] > played + 1) | to_the_end) & (batch.progress.phase[rows] == PLAY)
        if played == last or not len(rows := rows[going]):
            break
        view = batch.view(rows, seat := int(batch.progress.seat[rows[0]]))
        batch.play(rows, most_informative(view, standing.chances[going]) if testing else view.hand[:, 0])
        if len(acting := rows[batch.progress.phase[rows] == ACT]):
            batch.act(acting, seat, Actions())
    had_one = np.flatnonzero(records.any(axis=1))
    rivals = dict(zip(had_one.tolist(), weigher.belief.posterior.rules(records[had_one]), strict=True))
    return Trials(
        np.where(cards > last, np.inf, cards), shares, list(map(rivals.get, range(len(cards)))), weigher
    )


def last_card(setup: Setup) -> int:
    """The cards within which a rule must be singled out: the card limit, or 64 where there is none."""
    return min(setup.last_card or WINDOW, setup.deck.size)


def same_deals(rules: Sequence[Rule], setup: Setup, rounds: int, seed: int) -> Batch:
    """The first `rounds` deals of a seed, for each rule in turn."""
    return Batch(setup, rules, *np.divmod(np.arange(len(rules) * rounds), rounds), seed)


class Rival(NamedTuple):
    """A rule that is hard to tell from the secret, and a card on which they differ after a main trail."""

    rule: Rule
    main_trail: tuple[Card, ...]
    card: Card


@dataclass(frozen=True)
class Deduction(Shown):
    """How soon the cards single one rule out. Cards count both trails and the opening card."""

    name: str
    rule: Rule
    bits: float  # the price of its cheapest wording
    wording: Rule
    watching: Estimate  # medians, infinite where most rounds never get there
    testing: Estimate
    within_limit: Estimate  # the share of rounds in which testing singles it out
    lesson: Layout | None
    unrefuted: Rule | None  # without a lesson, the rival that none could refute
    rivals: tuple[Rival, ...]
    searched_bits: float  # no dearer rival was looked for
    setup: Setup
    rounds: Mapping[str, Array] = field(compare=False, repr=False)  # by way, as `Trials.cards`
    method: tuple[AgentPart | None, Effort, int] = field(compare=False, repr=False)  # prior, effort, seed

    @property
    def cards_watching(self) -> float | None:
        """The median with cards turned at random; None if most rounds never get there."""
        return _finite(self.watching.mean)

    @property
    def cards_testing(self) -> float | None:
        """The median with cards chosen from a hand; None if most rounds never get there."""
        return _finite(self.testing.mean)

    @property
    def cards_taught(self) -> int | None:
        """The length of the lesson; None if there is none."""
        return None if self.lesson is None else len(self.lesson)

    @property
    def deducible(self) -> float:
        """The share of rounds in which testing singles it out within the card limit."""
        return self.within_limit.mean

    def sentence(self, lang: Lang = "en") -> str:
        """The figures in words, with the reason for any that is missing."""
        limit, rate = last_card(self.setup), lint(self.rule).acceptance_rate
        if math.isinf(self.bits):
            return say("deduce.ruled_out", lang)
        said = [Message("deduce.accepts_all" if rate else "deduce.accepts_none")] if rate in (0, 1) else []
        for way, cards in (("testing", self.cards_testing), ("watching", self.cards_watching)):
            said.append(
                Message(f"deduce.{way}" if cards else f"deduce.{way}_fails", cards=cards, limit=limit)
            )
        if self.unrefuted:
            said.append(
                Message(
                    "deduce.untaught", most=LONGEST_LESSON, rival=self.unrefuted.describe(lang).rstrip(".")
                )
            )
        else:
            said.append(Message("deduce.taught", cards=self.cards_taught))
        if self.bits > self.searched_bits:
            said.append(Message("deduce.past_the_search", bits=self.searched_bits))
        return " ".join(one.worded(lang) for one in said)

    def parts(self) -> Iterator[Part]:
        """Every figure."""
        return Deductions([self]).parts()


class Deductions(tuple[Deduction, ...], Shown):
    """Deductions in the order of their rules."""

    @property
    def frame(self) -> "pd.DataFrame":
        """One row per rule."""
        import pandas as pd

        figures = "bits", "cards_watching", "cards_testing", "cards_taught", "deducible"
        return pd.DataFrame(
            {
                "name": d.name,
                "rule": d.rule.text,
                **{key: getattr(d, key) for key in figures},
                "lesson": d.lesson and str(d.lesson),
            }
            for d in self
        ).astype(dict.fromkeys(figures, float))

    def parts(self) -> Iterator[Part]:
        """A few rules in full; of more, a line each."""
        headings = [
            Message(f"deduce.{name}_title") for name in ("bits", "watching", "testing", "taught", "deducible")
        ]
        if len(self) > IN_FULL:
            yield Table(
                [[*_figures(d), named(d.name, d.rule)] for d in self],
                [*headings, *titles("rule")],
                may_cut=True,
            )
        for d in self if len(self) <= IN_FULL else ():
            yield from (Heading(named(d.name, d.rule)), Line(Text(d.rule.describe)), Line(Text(d.sentence)))
            rows = [*zip(headings, _figures(d), strict=True)]
            rows += [(Message("deduce.wording"), Code(d.wording.in_language))] if d.wording != d.rule else []
            rows += [(Message("deduce.lesson"), d.lesson.text(d.rule.deck.label))] if d.lesson else []
            yield Table(
                [*rows, *((Message("deduce.rival"), _told_apart(d.rule, rival)) for rival in d.rivals)]
            )
        if self:
            yield Note(Message("deduce.method", rounds=self[0].testing.n, bits=self[0].searched_bits))


def _figures(d: Deduction) -> list[Cell]:
    def cards(count: float) -> Cell:
        return Amount(count, "g") if count < math.inf else f">{last_card(d.setup)}"

    medians = [
        Message("studies.interval", mean=cards(mean), low=cards(low), high=cards(high))
        if low < math.inf
        else cards(mean)
        for mean, low, high, _ in (d.watching, d.testing)
    ]
    return [Amount(d.bits, ".1f"), *medians, d.cards_taught, Amount(d.within_limit, ".0%")]


def _told_apart(secret: Rule, rival: Rival) -> Message:
    code = "accepted" if secret.accepts(rival.card, rival.main_trail) else "rejected"
    label = secret.deck.label
    trail = " ".join(map(label, rival.main_trail))
    where = Message("commands.after", trail=trail) if trail else Message("commands.at_first")
    return Message(f"deduce.{code}", rule=Code(rival.rule.in_language), where=where, card=label(rival.card))


def _finite(cards: float) -> float | None:
    return cards if cards < math.inf else None


def deduce(
    rules: RulesLike | Rule,
    *,
    deck: DeckLike = None,
    mode: str = "competitive",
    players: int | None = None,
    house_rules: Mapping[str, Any] | None = None,
    prior: Any = None,
    effort: float = 1.0,
    rounds: int = ROUNDS,
    seed: int = 0,
    workers: int | None = 1,
    progress: Progress | None = None,
) -> Deductions:
    """Measure how soon the cards single out one rule, or each of a list, a rules file or a suite.

    The figures are relative to `prior`, given as for `bayes`, and to the rivals that `effort` lets it search.
    """
    if not 1 <= rounds <= MOST_ROUNDS:
        raise InputError.of("deduce.bad_rounds", most=MOST_ROUNDS, rounds=rounds)
    setup = make_setup(mode, players, deck or deck_of(rules), house_rules)
    task = partial(
        _deductions, setup, AgentPart.prior(prior), MEASURING.times(effort), rounds, checked_seed(seed)
    )
    return Deductions(each_rule(task, rules, setup.deck, workers, progress))


def _deductions(
    setup: Setup, given: AgentPart | None, effort: Effort, rounds: int, seed: int, rules: Sequence[NamedRule]
) -> list[Deduction]:
    prior = given.instance if given else None
    lessons = [teach(rule, setup, prior, effort, seed) for _, rule in rules]
    wordings = [lesson.wording for lesson in lessons]
    watched, tested = (
        single_out(same_deals(wordings, setup, rounds, seed), way, prior, effort) for way in (False, True)
    )
    found = []
    for place, ((name, rule), lesson) in enumerate(zip(rules, lessons, strict=True)):
        own = slice(place * rounds, (place + 1) * rounds)
        bits, wording = min(
            (one.weigher.wordings[place] for one in (watched, tested)), key=lambda pair: pair[0]
        )
        found.append(
            Deduction(
                name=name,
                rule=rule,
                bits=min(bits, lesson.bits),
                wording=wording,
                watching=median_of(watched.cards[own]),
                testing=median_of(tested.cards[own]),
                within_limit=estimate(tested.cards[own] < math.inf),
                lesson=lesson.layout,
                unrefuted=lesson.rival,
                rivals=tuple(_longest_lasting(rule, [*tested.rivals[own], *watched.rivals[own]])),
                searched_bits=effort.most_bits,
                setup=setup,
                rounds={"watching": watched.cards[own], "testing": tested.cards[own]},
                method=(given, effort, seed),
            )
        )
    return found


def weight_curves(deduction: Deduction) -> dict[str, Array]:
    """For each way of laying cards, [round, cards - 1] the secret's share of the weight of all that fits."""
    (given, effort, seed), rule, setup, curves = deduction.method, deduction.wording, deduction.setup, {}
    prior = given.instance if given else None
    for way in ("watching", "testing"):
        deals = same_deals([rule], setup, deduction.testing.n, seed)
        shares = single_out(deals, way == "testing", prior, effort, to_the_end=True).shares
        curves[way] = shares[:, ~np.isnan(shares).any(axis=0)]
    if deduction.lesson:
        teacher, row, steps = Teacher(rule, setup, 1, prior, effort), np.zeros(1, np.int64), []
        for card, accepted in deduction.lesson:
            teacher.lay(row, np.array([card.index]), np.array([accepted]))
            steps.append(teacher.weigher.weigh(row).share)
        curves["taught"] = np.array(steps).T
    return curves


def median_of(values: Array) -> Estimate:
    """The median, with a 95% interval from order statistics."""
    ordered, count = np.sort(values).tolist(), len(values)
    cut = max(int((bdtr(np.arange(count), count, 0.5) <= 0.025).sum()) - 1, 0)
    return Estimate(float(np.median(values)), ordered[cut], ordered[-1 - cut], count)


def _longest_lasting(secret: Rule, last: list[Rule | None]) -> Iterator[Rival]:
    """The rivals that were most often the last to fall."""
    wordings = {rival.fingerprint: rival for rival in last if rival}
    for fingerprint, _ in Counter(rival.fingerprint for rival in last if rival).most_common(RIVALS_KEPT):
        if (way := difference(secret, wordings[fingerprint])[0]) is not None:
            *trail, card = (secret.deck.cards[index] for index in way.tolist())
            yield Rival(wordings[fingerprint], tuple(trail), card)
