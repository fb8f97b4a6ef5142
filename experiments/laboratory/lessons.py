"""Each study as lessons: what people were shown, what they were asked, and what they answered."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from solver_ai import Deck, Rule, load_deck, parse_rule
from solver_ai.people.ideas import ideas_of
from solver_ai.support.jit import Array

BLOCKS, ORDERS = 4, 4  # of `six-types`, whose order of objects was random
PLACES = 8  # of each rule in `steps`, by which it had been discovered
NUMBER_GROUPS = 16


@dataclass(frozen=True)
class Lesson:
    """One sequence of evidence. A *moment* is a point in it at which questions were asked."""

    study: str
    name: str
    group: str  # lessons of one group are left out together
    features: Array  # [rule, 1 + idea]
    explains: Array  # [item, rule] the chance that the rule gives what was seen
    labels: Array | None  # [item] the answers shown; None where the items were examples of the rule
    cards: int  # in the deck
    ages: Array  # [moment, item] negative if yet to be seen
    says: Array  # [question, rule] the chance that the rule gives the answer counted
    moments: Array  # [figure, answer] the answers that each published figure is the mean of
    questions: Array  # [figure, answer]
    shares: Array  # [figure] of people who gave the answer counted
    answers: Array  # [figure] how many answered
    truth: Array  # [figure] whether the answer counted was right
    trials: Array  # [figure] its place on a learning curve
    met: Array | float = 0.0  # [figure] the share of its objects that had been shown, with their answers


def deck_in(folder: Path, study: str) -> Deck:
    """A study's objects, as a deck."""
    return load_deck(folder / f"{study}.deck.toml")


def rules_in(folder: Path, study: str) -> pd.DataFrame:
    """A study's rules by `id`, with the `group` of those that are equivalent."""
    rules = pd.read_csv(folder / f"{study}.csv", dtype={"rule": str}).set_index("id", drop=False)
    return rules.assign(group=rules.same_as.fillna(rules.id) if "same_as" in rules else rules.id)


def read_lessons(folder: Path) -> list[Lesson]:
    """All five studies."""
    return [lesson for read in (_boolean, _six_types, _patterns, _steps, _numbers) for lesson in read(folder)]


@cache
def _common_rules(deck: Deck) -> list[Rule]:
    return ideas_of(deck).rules(ideas_of(deck).common)


@cache
def _accepted_after(deck: Deck, trail: tuple[int, ...]) -> Array:
    """[rule, card] for the ideas that come most readily to mind."""
    cards = np.array(trail, np.uint8)
    return np.array([rule.accepted_after(cards) for rule in _common_rules(deck)])


@cache
def _about_one_card(deck: Deck) -> tuple[Array, Array]:
    """The features and [card, rule] verdicts of the rules that a task without any order allows."""
    alone = np.array(
        [
            not re.search("prev|first|position|it\\.|repeats|follows", rule.text)
            for rule in _common_rules(deck)
        ]
    )
    return ideas_of(deck).common_features[alone], _accepted_after(deck, ())[alone].T.astype(float)


def _sorting(rule: Rule) -> tuple[Array, Array]:
    """The same with the task's own rule, at its price, if it is too dear to be among the common ideas."""
    features, verdicts = _about_one_card(rule.deck)
    own = rule.accepted_after(np.zeros(0))
    if (own == verdicts.T).all(axis=1).any():
        return features, verdicts
    return np.r_[features, [ideas_of(rule.deck).rule_features(rule)]], np.c_[verdicts, own]


def _foreseeing(rule: Rule, cards: list[int]) -> tuple[Array, Array]:
    """The features, and the [item, rule] chance of predicting each card of a sequence."""
    ideas, chances = ideas_of(rule.deck), []
    kept = np.r_[np.ones(len(ideas.common), bool), ideas.place(rule) < 0]
    for item, card in enumerate(cards):
        accepts = np.r_[
            _accepted_after(rule.deck, tuple(cards[:item])), [rule.accepted_after(np.array(cards[:item]))]
        ]
        accepts[~accepts.any(axis=1)] = True  # a rule that allows nothing leaves a blind choice
        chances.append(accepts[kept, card] / accepts[kept].sum(axis=1))
    return np.r_[ideas.common_features, [ideas.rule_features(rule)]][kept], np.array(chances)


def _in_turn(items: int) -> Array:
    return np.subtract.outer(np.arange(items), np.arange(items)) - 1


def _boolean(folder: Path) -> Iterator[Lesson]:
    deck, rules = deck_in(folder, "boolean"), rules_in(folder, "boolean")
    numbers, trials = (
        {str(card): card.index for card in deck.cards},
        pd.read_csv(folder / "boolean-trials.csv"),
    )
    for (name, _), rows in trials.groupby(["id", "list"]):
        features, verdicts = _sorting(parse_rule(rules.rule[name], deck))
        says, labels = verdicts[rows.card.map(numbers)], rows.accepted.to_numpy(bool)
        seen, moments = np.unique(rows.seen, return_inverse=True)
        yield Lesson(
            *(
                "boolean",
                name,
                rules.group[name],
                features,
                1.0 * (says == labels[:, None]),
                labels,
                len(numbers),
            ),
            *(np.subtract.outer(seen, np.arange(len(rows))) - 1, says),
            *(moments[:, None], np.arange(len(rows))[:, None]),
            *(rows.share_yes.to_numpy(), (rows.yes + rows.no).to_numpy(), labels, rows.set.to_numpy()),
            np.array(
                [card in set(rows.card[:known]) for card, known in zip(rows.card, rows.seen, strict=True)]
            ),
        )


def _six_types(folder: Path) -> Iterator[Lesson]:
    deck, rng = deck_in(folder, "six-types"), np.random.default_rng(0)
    count = len(deck.cards)
    orders = rng.permuted(np.tile(np.arange(count), (ORDERS * BLOCKS, 1)), axis=1).ravel()
    ages = np.kron(np.eye(ORDERS, dtype=int), _in_turn(BLOCKS * count) + 1) - 1
    blocks = np.arange(len(orders)).reshape(ORDERS, BLOCKS, count).swapaxes(0, 1).reshape(BLOCKS, -1)
    for name, row in rules_in(folder, "six-types").iterrows():
        features, verdicts = _sorting(rule := parse_rule(row.rule, deck))
        labels = rule.accepted_after(np.zeros(0))[orders]
        right = 1.0 * (verdicts[orders] == labels[:, None])
        shares = np.array([1 - row[f"error_block_{block + 1}"] for block in range(BLOCKS)])
        yield Lesson(
            *("six-types", name, name, features, right, labels, count, ages, right, blocks, blocks, shares),
            *(np.full(BLOCKS, row.n * count), np.ones(BLOCKS, bool), np.arange(BLOCKS) + 1),
            np.arange(BLOCKS) > 0,
        )


def _patterns(folder: Path) -> Iterator[Lesson]:
    deck, rules = deck_in(folder, "patterns"), rules_in(folder, "patterns")
    numbers = {str(card): card.index for card in deck.cards}
    for name, rows in pd.read_csv(folder / "patterns-trials.csv").groupby("id"):
        items = rows.groupby("position").agg({"card": "first", "n": "sum", "right": "sum"})
        cards, each = items.card.map(numbers).tolist(), np.arange(len(items))[:, None]
        features, right = _foreseeing(parse_rule(rules.rule[name], deck), cards)
        first = np.array(cards) == 0  # the answer counted is the deck's first colour
        shares = np.where(first, items.right, items.n - items.right) / items.n.to_numpy()
        yield Lesson(
            *("patterns", name, name, features, right, None, len(numbers), _in_turn(len(cards))),
            *(np.where(first[:, None], right, 1 - right), each, each, shares, items.n.to_numpy(), first),
            items.index.to_numpy(),
        )


def _steps(folder: Path) -> Iterator[Lesson]:
    deck = deck_in(folder, "steps")
    for name, row in rules_in(folder, "steps").iterrows():
        rule, cards = parse_rule(row.rule, deck), [int(place) - 1 for place in row.example.split("-")]
        while len(cards) < PLACES:
            cards.append(int(rule.accepted_after(np.array(cards)).argmax()))
        features, right = _foreseeing(rule, cards[:PLACES])
        asked = np.arange(1, PLACES)[None]
        share = 1 - (row.adt - 1) / asked.size  # wrong until the trial of discovery, and right from then on
        yield Lesson(
            *(
                "steps",
                name,
                name,
                features,
                right,
                None,
                len(deck.cards),
                _in_turn(PLACES),
                right,
                asked,
                asked,
            ),
            *(np.array([share]), np.array([row.n * asked.size]), np.ones(1, bool), np.ones(1), 1.0),
        )


def _numbers(folder: Path) -> Iterator[Lesson]:
    features, verdicts = _about_one_card(deck_in(folder, "numbers"))
    drawn = verdicts / np.maximum(verdicts.sum(axis=0), 1)
    trials = pd.read_csv(folder / "numbers-trials.csv", dtype={"examples": str})
    for group, rows in trials.groupby(pd.factorize(trials.examples)[0] % NUMBER_GROUPS):
        moments, sets = pd.factorize(rows.examples)
        examples = [(moment, int(one) - 1) for moment, some in enumerate(sets) for one in some.split()]
        owners, cards = np.array(examples).T
        ages = (np.arange(len(sets))[:, None] == owners) - 1  # a set's examples are shown all at once
        asked, answers = rows.card.to_numpy() - 1, (rows.yes + rows.no).to_numpy()
        shown = np.array([pair in examples for pair in zip(moments, asked, strict=True)])
        yield Lesson(
            *("numbers", str(group), str(group), features, drawn[cards], None, len(verdicts), ages, verdicts),
            *(moments[:, None], asked[:, None], rows.yes.to_numpy() / np.maximum(answers, 1), answers, shown),
            np.bincount(owners)[moments],
        )
