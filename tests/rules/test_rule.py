"""Walking, combining, editing and judging rules, against the plain implementation."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from solver_ai import InputError, Layout, judge_rules, parse_layout, parse_rule
from solver_ai.rules.warnings import TOO_LOOSE, TOO_STRICT, WARNINGS
from solver_ai.support.messages import LANGUAGES, say
from tests.rules.plain_rules import accepts, meaning, read
from tests.rules.rule_strategies import all_trails, rules, tiny_deck
from tests.rules.test_rule_properties import values

DECK = tiny_deck([2, 1, 1])
TRAILS = all_trails(DECK, 3)


def assert_means(rule, text):
    """It has the plain values of `text`, and is what its own text parses to."""
    again = parse_rule(rule.text, DECK)
    assert again == rule
    assert [(p.kind, p.text) for p in again.walk()] == [(p.kind, p.text) for p in rule.walk()]
    assert values(rule, TRAILS) == values(again, TRAILS) == meaning(read(text, DECK), DECK, TRAILS)


@given(rules(), rules())
def test_combined_rules_mean_what_the_words_do(one, other):
    a, b = parse_rule(one, DECK), parse_rule(other, DECK)
    assert_means(a & b, f"({one}) and ({other})")
    assert_means(one | b, f"({one}) or ({other})")
    assert_means(~a, f"not ({one})")
    assert_means(~(a | other) & (one & b), f"not (({one}) or ({other})) and ({one}) and ({other})")


@given(rules())
def test_every_part_is_a_rule_by_itself(text):
    for part in parse_rule(text, DECK).walk():
        assert_means(part, part.text)


@settings(max_examples=200)
@given(rules(), rules(), st.data())
def test_a_replaced_condition_is_as_if_written_there(text, new, data):
    rule, mark = parse_rule(text, DECK), "card.number == 777"
    parts = list(rule.walk())
    place = data.draw(st.integers(0, len(parts) - 1))
    old, occurrence = parts[place], parts[:place].count(parts[place])
    marked = rule.replace(old, mark, occurrence)
    assert list(marked.walk())[place].text == mark
    assert marked.replace(mark, old) == rule
    assert_means(rule.replace(old, new, occurrence), marked.text.replace(mark, f"({new})"))


@given(st.lists(rules(), max_size=4), st.lists(st.tuples(st.sampled_from(DECK.cards), st.booleans())))
def test_many_rules_are_judged_on_the_trail_as_it_lies(texts, plays):
    layout = Layout(tuple(card for card, _ in plays), tuple(laid for _, laid in plays), DECK)
    trails = [tuple(card for card, laid in plays[:turn] if laid) for turn in range(len(plays))]
    verdicts = judge_rules(iter(texts), layout)
    assert (verdicts.shape, verdicts.dtype) == ((len(texts), len(plays)), bool)
    for text, row in zip(texts, verdicts.tolist(), strict=True):
        tree = read(text, DECK)
        assert row == [accepts(tree, card, trail) for card, trail in zip(layout.cards, trails, strict=True)]


@pytest.mark.parametrize(
    ("text", "kind", "parts"),
    [
        ("(card.face and prev.face) and true", "and", ["card.face", "prev.face", "true"]),
        ("if prev.face then card.rank > 3", "if", ["prev.face", "card.rank > 3", "true"]),
        ("card.rank > (if prev.face then 9 else 3)", "comparison", ["prev.face"]),
        ("count(it.face and prev.face) in 1..2", "in", ["prev.face"]),
        ("card.face follows [true, false]", "follows", []),
        ("case prev.color {red: card.face, black: false}", "case", ["card.face", "false"]),
    ],
)
def test_kinds_and_parts(text, kind, parts):
    rule = parse_rule(text)
    assert (rule.kind, [part.text for part in rule.parts]) == (kind, parts)


@pytest.mark.parametrize(
    ("text", "old", "new", "expected"),
    [
        ("card.rank * 2 > 7", "card.rank", "prev.rank + 1", "(prev.rank + 1) * 2 > 7"),
        ("card.rank == ace", "card.rank", "card.high_rank", "card.high_rank == ace"),
        ("count(it.face) > 1", "it.face", "it.color == red", "count(it.color == red) > 1"),
        ("card.rank follows [1, 2]", "card.rank", "card.high_rank", "card.high_rank follows [1, 2]"),
        ("card.face or not card.face", "carta.figura", "prev.face", "prev.face or not prev.face"),
        (
            "if true then card.face else card.high_rank > 3",
            "card.face",
            "prime(ace - 1)",
            "if true then prime(ace - 1) else card.high_rank > 3",
        ),
    ],
)
def test_replacing_reads_words_in_their_new_place(text, old, new, expected):
    rule, written = parse_rule(text).replace(old, new), parse_rule(expected)
    assert (rule, rule.code.tolist()) == (written, written.code.tolist())


def grown(step):
    rule = parse_rule("card.face")
    for _ in range(2_000):
        rule = step(rule)
    return rule


RULE = parse_rule("card.color == red and card.rank * 4 > 2")
FOREIGN = parse_rule("card.big", DECK)


@pytest.mark.parametrize(
    ("attempt", "said"),
    [
        (lambda: RULE & FOREIGN, "another deck"),
        (lambda: RULE.replace(RULE, FOREIGN), "another deck"),
        (lambda: judge_rules([RULE, FOREIGN], "2H"), "another deck"),
        (lambda: judge_rules([], parse_layout("2H"), DECK), "another deck"),
        (lambda: judge_rules("card.face", "2H"), "a list of rules"),
        (lambda: judge_rules([RULE], 7), "a Layout or text"),
        (lambda: RULE | 3, "must be text"),
        (lambda: RULE | "card.rank", "a condition is needed"),
        (lambda: RULE.replace("card.face", "true"), "not a part"),
        (lambda: RULE.replace("red", "black", 1), "no occurrence 1"),
        (lambda: RULE.replace("red", "hearts"), "a color is needed"),
        (lambda: RULE.replace("red", "card.face"), "can't replace the value"),
        (lambda: RULE.replace("card.color == red", "7"), "can't replace the condition"),
        (lambda: RULE.replace("card.color == red", "it.face"), "inside count"),
        (lambda: RULE.replace("4", str(2**62)), "overflow"),
        (lambda: grown(lambda rule: rule & RULE), "the limit is 10,000"),
        (lambda: grown(lambda rule: (rule | "true") & "true"), "limit of 50 levels"),
        (lambda: grown(lambda rule: rule.replace("card.face", "not card.face")), "limit of 50 levels"),
    ],
)
def test_a_mistake_is_refused_in_both_languages(attempt, said):
    with pytest.raises(InputError, match=re.escape(said)) as caught:
        attempt()
    assert caught.value.code
    assert said not in caught.value.in_language("pt")


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_warning_is_worded_with_its_own_threshold(lang):
    worded = {code: say(f"rules.warning_{code}", lang) for code in WARNINGS}
    assert f"{TOO_STRICT:.0%}" in worded["too_strict"]
    assert f"{TOO_LOOSE:.0%}" in worded["too_loose"]
