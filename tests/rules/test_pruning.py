"""Parts of a guess that do nothing earn no feedback, from `compare` and from the engine alike."""

import pytest

from solver_ai import Game, Guess, compare, parse_rule
from solver_ai.rules import pruning

EITHER = "card.face or card.suit == clubs"
SUITS = "case prev.suit {{hearts: {}, spades: {}, diamonds: {}, clubs: {}}}".format
RED, LOW, ODD = "card.color == red", "card.rank <= 7", "card.parity == odd"


@pytest.mark.parametrize(
    ("secret", "guess", "earned"),
    [
        (EITHER, f"{RED} and (true or {EITHER})", "nothing"),
        (EITHER, f"{RED} or card.face and card.rank < 5", "nothing"),
        (EITHER, f"{RED} and (card.face == card.face)", "nothing"),
        (EITHER, f"if card.face then {RED} else {RED}", "nothing"),
        (EITHER, "card.rank == king and card.face", "nothing"),
        (EITHER, "card.rank > (if card.face then 3 else 3)", "nothing"),
        (EITHER, f"{RED} and (position < 500 or {EITHER})", "nothing"),
        (EITHER, f"{RED} and (count(it.face) < position or {EITHER})", "nothing"),
        (EITHER, f"{RED} and (card.face or prev2.face or not prev2.face)", "nothing"),  # unknown accepts
        (EITHER, f"{RED} and ({EITHER})", "one"),
        (EITHER, f"{LOW} or {EITHER}", "two_or_more"),
        # These change the answer only after trails that no sample holds.
        (EITHER, f"count(it.rank == 2) != 30 or {EITHER}", "two_or_more"),
        (EITHER, f"prev.rank != 2 or prev2.rank != 9 or prev3.rank != 4 or {EITHER}", "two_or_more"),
        ("prev.suit == clubs or card.face", SUITS(RED, RED, RED, RED), "nothing"),
        ("prev.suit == clubs or card.face", SUITS(LOW, RED, RED, RED), "nothing"),
        ("prev.suit == clubs or card.face", SUITS(LOW, RED, ODD, "true"), "one"),
        ("card.rank > 2", "card.rank > (if card.face then 1 else 2) and card.color == red", "one"),
    ],
)
def test_only_working_parts_earn_feedback(secret, guess, earned):
    assert compare(secret, guess).feedback == earned
    game = Game(secret)
    game.play(game.view().hand[0])
    assert game.act(Guess(guess)) == earned


def test_a_generous_master_ignores_idle_parts_too():
    assert compare(LOW, f"{RED} and card.rank < 99", feedback="attribute").feedback == "nothing"
    assert compare(LOW, f"{RED} and card.rank < 9", feedback="attribute").feedback == "one"


def test_a_secret_keeps_its_idle_parts():
    padded = parse_rule(f"{RED} and (true or card.face)")
    assert [element.condition.text for element in padded.elements] == [RED, "card.face"]
    assert [element.condition.text for element in padded.working_elements] == [RED]
    assert compare(padded, "card.face").feedback == "one"


def test_ordinary_guesses_take_no_search(monkeypatch):
    monkeypatch.setattr(pruning, "situation_apart", None)
    for text in (
        f"if prev2.face then {RED} else {LOW} or {ODD}",
        SUITS(LOW, RED, ODD, "true"),
        f"{RED} or card.face repeats [true, false]",
    ):
        assert parse_rule(text).working_elements == parse_rule(text).elements
