"""A rule's acceptance rate and warnings, with those that depend on the real deck's copies."""

import pytest

from solver_ai import check, load_deck


@pytest.mark.parametrize(
    ("rule", "warnings"),
    [
        ("card.color != prev.color", set()),
        ("card.color == prev.color", {"lock_in"}),
        ("card.rank > prev.rank", {"dead_end", "lock_in", "too_strict"}),
        ("card.rank == ace", {"too_strict"}),
        ("card.rank != ace", {"too_loose"}),
        ("false", {"dead_end", "too_strict"}),
        ("position == 1 or card.color != prev.color", {"opening_clause"}),
        ("if position > 1 then card.color != prev.color", {"opening_clause"}),
        ("position in {1} or card.color != prev.color", {"opening_clause"}),
        ("(position % 2 == 1) == (card.color == red)", set()),
    ],
)
def test_warnings(rule, warnings):
    assert set(check(rule).warnings) == warnings


def test_the_acceptance_rate_leaves_out_the_first_accepted_card():
    assert check("card.suit == prev.suit").acceptance_rate == pytest.approx(1 / 4)
    assert check("position <= 7").acceptance_rate == pytest.approx(6 / 24)


def numbers(tmp_path, copies, count=100):
    path = tmp_path / "numbers.toml"
    path.write_text(f'name = "n"\ncopies = {copies}\n[attributes]\nnumber = {list(range(count))}\n')
    return load_deck(path)


@pytest.mark.parametrize(("copies", "count"), [(2, 10), (8, 10), (1, 60)])
def test_a_rule_that_uses_up_the_cards_that_fit_is_warned_of(tmp_path, copies, count):
    deck = numbers(tmp_path, copies, count)  # only the zeros fit everywhere
    assert check("card.number % position == 0", deck=deck).warnings == ("runs_out",)


def test_more_copies_cure_it(tmp_path):
    rule = "if position % 10 == 0 then card.number < 5 else card.number > 50"
    assert check(rule, deck=numbers(tmp_path, 1)).warnings == ("runs_out",)
    assert check(rule, deck=numbers(tmp_path, 4)).warnings == ()


@pytest.mark.parametrize(
    ("rule", "deck"),
    [
        ("card.face", None),
        ("card.rank <= 2", None),
        ("if prev.rank == king then card.rank == ace", None),
        ("card.suit == coins", "iberian"),
        ("card.number == 1", "shapes"),
    ],
)
def test_rules_with_cards_enough_are_not(rule, deck):
    assert "runs_out" not in check(rule, deck=deck).warnings
