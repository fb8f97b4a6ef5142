"""The limits on rules, large rules just below them, and text that is no rule at all."""

import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from solver_ai import InputError, check, compare, load_deck, parse_layout, parse_rule
from solver_ai.rules.syntax import KEYWORDS
from tests.rules.rule_strategies import all_trails, rules, tiny_deck
from tests.rules.test_rule_properties import values

NESTS = [
    "(@)",
    "not @",
    "if @ then card.face else prev.face",
    "if card.face then true else @",
    "(@) == prev.face",
    "case card.suit {hearts: @, else: prev.face}",
    "count(@) > 1",
]


def nested(form, levels):
    text = "card.rank > 3"
    for _ in range(levels):
        text = form.replace("@", text)
    return text


@pytest.mark.parametrize("form", NESTS)
def test_fifty_levels_work_and_one_more_is_refused(form):
    rule = parse_rule(nested(form, 50))
    assert parse_rule(rule.text) == pickle.loads(pickle.dumps(rule)) == rule
    assert rule.elements
    assert compare(rule, "card.rank == 1 and card.suit == clubs").counterexample
    with pytest.raises(InputError, match="limit of 50 levels"):
        parse_rule(nested(form, 51))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        pytest.param("card.face or " * 80_000 + "true", "the limit is 10,000", id="a megabyte"),
        pytest.param("(" * 5000 + "true" + ")" * 5000, "the limit is 10,000", id="5,000 brackets"),
        pytest.param("(" * 4000 + "true" + ")" * 4000, "50 levels", id="4,000 brackets"),
        pytest.param("(" * 5000, "ends too soon", id="unclosed brackets"),
        pytest.param("-" * 9000 + "1 < 2", "50 levels", id="signs"),
        pytest.param("1+" * 4000 + "1>2", "written in full", id="too long to read back"),
        pytest.param("9" * 5000 + " > 1", "64 bits", id="digits"),
        ("card.rank * 1000000000000000000 > 1", "64 bits"),
        ("position * position * position * position * position > 1", "64 bits"),
        ("total(total(total(total(total(it.rank))))) > 1", "64 bits"),
        ("-9223372036854775807 - card.rank < 0", "64 bits"),
    ],
)
def test_a_rule_past_a_limit_is_refused_by_name(text, message):
    with pytest.raises(InputError, match=message):
        parse_rule(text)


def test_large_primes_and_the_numbers_that_pass_for_them():
    primes = [4099, 2**31 - 1, 2**31 + 11, 2**61 - 1, 2**63 - 25]
    impostors = [4489, 25326001, 3215031751, 341550071728321, 3825123056546413051, (2**31 - 1) ** 2]
    assert [n for n in primes + impostors if parse_rule(f"prime({n})").accepts("AS")] == primes


def test_many_elements_that_differ_only_on_long_trails_stay_distinct():
    rule = parse_rule(" and ".join(f"count(it.rank == card.rank) < {most}" for most in range(70, 80)))
    assert len(rule.elements) == 10
    assert compare(rule, "card.face and count(card.rank == it.rank) <= 74").feedback == "one"
    assert compare(rule, "card.face and count(card.rank == it.rank) <= 84").feedback == "nothing"


def test_the_leniency_is_not_called_exact_when_its_search_runs_out(monkeypatch):
    monkeypatch.setattr("solver_ai.rules.automaton.MAX_STATES", 50)
    monkeypatch.setattr("solver_ai.rules.probes.SAMPLED_WALKS", 4)
    secret = "position == 1 and card.rank > prev.rank + count(it.rank == card.rank)"
    answer = compare(secret, "false")
    assert (answer.equivalent, answer.exact) == (True, False)


NO_REPEAT = "count(it.rank == card.rank and it.suit == card.suit) == 0"


@pytest.mark.parametrize(
    "extra",
    [
        "streak(it.suit == card.suit) < 7",
        "streak(it.rank == card.rank) < 3",
        "streak(it.face) < 11",
        "streak(it.rank > card.rank) != 30",
        "streak(it.suit == prev.suit) < 12",
        "(streak(it.color == red) < 9 or streak(it.parity == odd) < 9)",
        "(count(it.suit == hearts) < 10 or count(it.color == black) > 0)",
        "(position < 16 or count(it.rank < 9) > 0)",
    ],
)
def test_sampling_drives_each_tally_to_its_constant(extra, monkeypatch):
    monkeypatch.setattr("solver_ai.rules.automaton.MAX_STATES", 1000)  # it would run out later all the same
    guess = parse_rule(f"{NO_REPEAT} and {extra}")
    answer = compare(NO_REPEAT, guess)
    assert not answer.equivalent
    assert not guess.accepts(answer.counterexample.card, answer.counterexample.main_trail)
    assert all(parse_rule(NO_REPEAT).judge(answer.counterexample.main_trail).accepted)


def test_a_deck_of_256_cards():
    deck = load_deck({"attributes": {"number": list(range(256))}})
    example = compare("prev.number < 255 or card.number < 255", "true", deck).counterexample
    assert (example.main_trail, example.card) == (deck.cards[-1:], deck.cards[-1])
    assert "lock_in" in check("card.number < 255 or position < 3", deck=deck).warnings


DECK = tiny_deck([2, 1, 1])
RULE_WORDS = st.sampled_from([*KEYWORDS, *DECK.vocabulary, "0", "2", "9" * 19, "card.big", "it.number"])
CARD_WORDS = st.sampled_from([*"[]7AQTCEH♣️ ,->ßİ½", "10", " de ", " of ", "copas", "ás", "\u200b"])


@settings(max_examples=400)
@given(rules(), st.lists(st.tuples(st.integers(0), st.integers(0, 2), RULE_WORDS | st.text()), max_size=2))
def test_a_damaged_rule_is_refused_or_reads_back(text, damage):
    words = text.replace("(", "( ").replace(")", " )").split()
    for place, lost, word in damage:
        words[place % len(words) : place % len(words) + lost] = [word]
    try:
        rule = parse_rule(" ".join(words), DECK)
    except InputError:
        assert damage
        return
    again, trails = parse_rule(rule.text, DECK), all_trails(DECK, 2)
    assert (again.text, values(again, trails)) == (rule.text, values(rule, trails))


@settings(max_examples=300)
@given(st.lists(CARD_WORDS | st.text(max_size=1), max_size=6).map("".join), st.sampled_from(["en", "pt"]))
def test_any_text_is_refused_or_reads_back_as_a_layout(text, lang):
    try:
        layout = parse_layout(text, lang=lang)
    except InputError:
        return
    assert parse_layout(str(layout)) == layout


def test_a_rule_too_intricate_for_pythons_stack_is_refused():
    text = "card.face"
    for _ in range(49):
        text = f"true or true and 1 < 1 + 2 * count({text})"
    with pytest.raises(InputError, match="less nesting"):
        parse_rule(text)
