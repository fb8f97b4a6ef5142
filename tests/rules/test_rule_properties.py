"""The library's evaluation and searches against brute force, on random rules and a tiny deck."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import example, given, settings

from solver_ai import check, compare, parse_rule
from solver_ai.rules.machine import UNKNOWN, values_after
from solver_ai.rules.pruning import pruned
from tests.rules import plain_rules
from tests.rules.plain_rules import accepts, read, value
from tests.rules.rule_strategies import all_trails, pairs, rules, tiny_deck

SHORT = tiny_deck([2, 1, 1])  # no trail is longer than 4, so brute force sees them all
LONGER = tiny_deck([2, 2, 2])
DEEP = tiny_deck([20, 10, 30])


def values(rule, trails):
    padded = np.array([[card.index for card in trail] + [0] * (8 - len(trail)) for trail in trails], np.uint8)
    found = values_after(rule.code, rule.deck.table, padded, np.array([len(trail) for trail in trails]))
    return tuple(None if one == UNKNOWN else bool(one) for one in found.ravel().tolist())


@settings(max_examples=250)
@given(rules())
def test_a_rule_and_its_canonical_text_have_the_plain_values(text):
    rule, trails = parse_rule(text, SHORT), all_trails(SHORT, 4)
    again = parse_rule(rule.text, SHORT)
    assert again.text == rule.text
    assert (
        values(rule, trails) == values(again, trails) == plain_rules.meaning(read(text, SHORT), SHORT, trails)
    )


def differences(secret, guess, deck, start=()):
    """Every counterexample, shortest first."""
    everywhere = all_trails(deck, deck.size)
    trails, counts = [start], {}
    for trail in trails:
        for card in deck.cards:
            accepted = accepts(secret, card, trail)
            if accepted != accepts(guess, card, trail):
                if card not in counts:
                    counts[card] = any(value(rule, card, t) for t in everywhere for rule in (secret, guess))
                if counts[card]:
                    yield trail, card
            if accepted and len(trail) < deck.size:
                trails.append((*trail, card))


def assert_answered_as_by_brute_force(secret, guess, deck, start=()):
    answer = compare(secret, guess, deck, main_trail=start)
    if not any(accepts(read(secret, deck), card, start) for card in deck.cards):
        start = ()  # a dead end has no continuations to judge by
    found = differences(read(secret, deck), read(guess, deck), deck, start)
    shortest = next(found, None)
    assert answer.exact
    assert answer.equivalent == (shortest is None) == (answer.feedback == "correct")
    if shortest:
        given = answer.counterexample.main_trail, answer.counterexample.card
        assert len(given[0]) == len(shortest[0])
        assert given == shortest or given in found


@settings(max_examples=300)
@given(pairs())
@example(("card.number > prev.number", "card.number > prev.number and card.number != 1"))
@example(("count(it.big) < 4 or card.big", "true"))
@example(("streak(it.color == card.color) < 3", "count(it.color == card.color) < 3"))
@example(("total(it.number - 2) % 3 != 1", "total(it.number - 2) != 1"))
def test_equivalence_and_its_shortest_counterexample(pair):
    assert_answered_as_by_brute_force(*pair, LONGER)


@settings(max_examples=100)
@given(pairs())
def test_equivalence_from_a_trail_on_the_table(pair):
    start = parse_rule(pair[0], SHORT).judge([SHORT.cards[2], SHORT.cards[0]]).main_trail
    assert_answered_as_by_brute_force(*pair, SHORT, start)


@settings(max_examples=150)
@given(pairs())
@example(("card.big", "card.big and not card.big and (if card.big then prev.big)"))
def test_feedback_counts_the_elements_that_mean_the_same(pair):
    trees = [read(text, SHORT) for text in pair]
    answer = compare(*pair, SHORT)
    assert answer.equivalent or answer.feedback == plain_rules.feedback(*trees, SHORT, all_trails(SHORT, 4))


@settings(max_examples=150)
@given(rules())
def test_pruning_keeps_every_answer_and_leaves_no_idle_part(text):
    left, trails = read(pruned(parse_rule(text, SHORT).node, SHORT).text, SHORT), all_trails(SHORT, 4)
    before, after = (list(plain_rules.answers(tree, SHORT, trails)) for tree in (read(text, SHORT), left))
    assert before == after
    again = plain_rules.pruned(left, SHORT, trails)
    assert list(plain_rules.elements(again, SHORT)) == list(plain_rules.elements(left, SHORT))


def graph(tree, deck, remember):
    """For each trail that the rule builds, cut down by `remember`: the trail after each accepted card."""
    following, pending = {}, [()]
    while pending:
        if (trail := pending.pop()) not in following:
            following[trail] = {c: remember((*trail, c)) for c in deck.cards if accepts(tree, c, trail)}
            pending += following[trail].values()
    return following


def acceptance_rate(following, deck):
    share = {card: deck.copies[card.index] / deck.size for card in deck.cards}
    opening = sum(share[card] for card in following[()])
    chances, accepted = Counter(), 0
    for card, trail in following[()].items():
        chances[trail] += share[card] / opening
    for _ in range(24):
        before, chances = chances, Counter()
        for trail, chance in before.items():
            for card in deck.cards:
                accepted += chance * share[card] * (card in following[trail])
                chances[following[trail].get(card, trail)] += chance * share[card]
    return accepted / 24


def accepted_from(start, following):
    reached = [start]
    for trail in reached:
        reached += set(following[trail].values()) - set(reached)
    return {card for trail in reached for card in following[trail]}


def assert_linted_as_by_brute_force(text, remember):
    following = graph(read(text, DEEP), DEEP, remember)
    rate, anywhere = acceptance_rate(following, DEEP), accepted_from((), following)
    warnings = {
        "dead_end": not all(following.values()),
        "lock_in": any(accepted_from(trail, following) != anywhere for trail in following),
        "too_strict": rate < 0.10,
        "too_loose": rate > 0.85,
    }
    found = check(text, deck=DEEP)
    assert found.exact
    assert found.acceptance_rate == pytest.approx(rate)
    assert set(found.warnings) - {"runs_out"} == {code for code in warnings if warnings[code]}


@settings(max_examples=50)
@given(rules(counters=False))
def test_warnings_and_acceptance_rate(text):
    assert_linted_as_by_brute_force(text, lambda trail: trail[:1] + trail[1:][-3:])


def by_counts(most):
    """Keeps the last card, and of the others up to `most` of each kind."""
    return lambda trail: (*(c for c in DEEP.cards for _ in range(min(most, trail[:-1].count(c)))), trail[-1])


@pytest.mark.parametrize(
    ("text", "remember"),
    [
        ("count(it.color == card.color) < 3", by_counts(3)),
        ("count(it.big) < 2 or card.number != prev.number", by_counts(2)),
        ("total(it.number) > 3 or card.color == red", by_counts(4)),
        ("streak(it.color == card.color) < 2", lambda trail: trail[-2:]),
        ("streak(it.big) < 3", lambda trail: trail[-3:]),
        ("card.color repeats [red, red, blue]", lambda trail: trail[: len(trail) % 3]),
        ("(position + card.number) % 4 != 0", lambda trail: trail[: len(trail) % 4]),
        ("position < 4 or card.big", lambda trail: trail[:3]),
    ],
)
def test_warnings_and_acceptance_rate_of_rules_that_count(text, remember):
    assert_linted_as_by_brute_force(text, remember)


def test_a_sampled_acceptance_rate_is_close_to_the_exact_one():
    text = "card.number != prev.number and (card.big or prev2.big)"
    exact = acceptance_rate(graph(read(text, LONGER), LONGER, lambda trail: trail[-2:]), LONGER)
    assert check(text, deck=LONGER).acceptance_rate == pytest.approx(exact, abs=0.005)
