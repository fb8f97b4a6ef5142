"""The batch engine against the plain one, move for move, on seeded random games."""

import random
from collections import Counter

import numpy as np
import pytest

from solver_agents.random_play import RandomPlay
from solver_ai import Draw, Guess, Investigator, Swap, load_deck, parse_rule
from solver_ai.game import batch
from solver_ai.game.batch import Batch
from solver_ai.game.log import rounds_table, turns_table
from solver_ai.game.scoring import deducible_if_solved, score
from solver_ai.game.seats import Agent, play_out
from solver_ai.game.setup import HouseRules, Setup, make_setup
from tests.game.plain_engine import PlainRound

ROUNDS, TABLES = 12, 24
# 24 cards, so that the deck runs out and swapped cards come back.
SHORT = {"copies": 3, "attributes": {"color": ["red", "blue"], "number": [1, 2, 3, 4]}}
SHAPE_RULES = [
    "card.color == red",
    "card.color == red and card.color == prev.color",
    "card.color == prev.color",
    "card.color != red or card.number > 2",
    "card.number > prev.number",
    "card.number > prev.number and card.number != 1",
    "card.number >= 3 and card.color == red",
    "card.color repeats [red, blue]",
    "if prev.color == red then card.number <= 2 else card.number >= 3",
    "card.number > 9",
]
CARD_RULES = [
    "card.color == red",
    "card.suit in {hearts, diamonds}",
    "card.color != prev.color",
    "card.color == red and card.rank <= 7",
    "card.rank < 8 or card.color != black",
    "card.suit follows [spades, hearts, diamonds, clubs]",
    "case prev.suit {hearts: card.face, spades: card.color == red, else: true}",
    "card.high_rank == ace",
]
DECKS = [("standard", CARD_RULES), ("shapes", SHAPE_RULES), (SHORT, SHAPE_RULES)]
VARIANTS = {
    "hand_size": [1, 2, 3, 5],
    "card_limit": [2, 5, 12, 40],
    "lives": [1, 3],
    "solver_points": [7],
    "verdict_points": [0, 10],
    "brackets": [(2, 4), (3, 9)],
    "bracket_points": [(2, 0, 9)],
    "opening_counts": [False],
    "guess_discards": [1, 3],
    "last_card_guess": [False],
    "public_guesses": [False],
    "feedback": ["attribute"],
    "verdict_when": ["unsolved"],
    "guess_test": ["from_trail"],
}


class Whim:
    """Moves at random, seeded by all that it sees: engines that show it different things soon part."""

    def __init__(self, rules, eagerness):
        self.rules, self.eagerness = rules, eagerness

    def play(self, sight):
        return random.Random(repr(sight)).choice(sight["hand"])

    def act(self, sight):
        rng = random.Random(repr(sight))
        if rng.random() < (0.7 if sight["final"] else self.eagerness):
            return rng.choice(self.rules)
        return "swap" if sight["can_swap"] and rng.random() < 0.2 else "draw"


class Seated(Investigator):
    def __init__(self, whim):
        self.whim = whim

    def play(self, view):
        return self.whim.play(sight_of(view))

    def act(self, view):
        choice = self.whim.act(sight_of(view))
        return {"draw": Draw(), "swap": Swap()}.get(choice) or Guess(choice)


def sight_of(view):
    return {
        "seat": view.seat,
        "hand": view.hand,
        "layout": tuple(view.layout),
        "guesses": tuple((heard.seat, heard.rule.text, heard.feedback) for heard in view.guesses),
        "hand_sizes": view.hand_sizes,
        "can_swap": view.can_swap,
        "lives": view.lives,
        "final": view.final,
    }


def random_table(mode, number):
    """The first tables play by the book; the others draw house rules."""
    rng = random.Random(f"{mode} {number}")
    deck, rules = DECKS[number % len(DECKS)]
    house = {key: rng.choice(values) for key, values in VARIANTS.items() if number > 1 and rng.random() < 0.4}
    if deck is SHORT:
        house["hand_size"] = rng.choice([1, 2, 4])
    players = rng.randint(3, 6) if mode in ("casual", "competitive") else 2
    return rng, load_deck(deck), rules, players, house


@pytest.mark.parametrize(
    ("mode", "ends"),
    [
        ("casual", {"solved", "card_limit", "all_out"}),
        ("competitive", {"solved", "card_limit", "all_out"}),
        ("cooperative", {"solved", "card_limit", "all_out", "no_lives"}),
        ("solo", {"solved", "card_limit", "all_out"}),
    ],
)
def test_the_batch_engine_plays_as_the_plain_one(mode, ends):
    met = Counter()
    for number in range(TABLES):
        rng, deck, rules, players, house = random_table(mode, number)
        whim = Whim(rules, rng.choice([0.05, 0.3, 0.9]))
        cards = [card for card in deck.cards for _ in range(deck.copies[card.index])]
        piles = [rng.sample(cards, len(cards)) for _ in range(ROUNDS)]
        secret_of = np.array([rng.randrange(len(rules)) for _ in piles])
        game = Batch(
            Setup(mode, players, deck, HouseRules(**house)),
            [parse_rule(rule, deck) for rule in rules],
            secret_of,
            np.arange(ROUNDS),
            decks=np.array([[card.index for card in pile] for pile in piles], np.uint8),
        )
        play_out(game, [Agent("whim", Seated, {"whim": whim})] * (players - 1))
        turns = turns_table(game, 0).to_pylist()
        results = rounds_table(game, score(game, deducible_if_solved), rules, ["whim"] * 5, 0).to_pylist()
        for row, pile in enumerate(piles):
            plain = PlainRound(rules[secret_of[row]], deck, pile, mode, players, whim, **house)
            own = [{key: turn[key] for key in plain.turns[0]} for turn in turns if turn["round"] == row]
            assert own == plain.turns, (number, row, house)
            assert {key: results[row][key] for key in plain.result()} == plain.result(), (number, row, house)
            met[plain.end] += 1
    assert set(met) == ends


@pytest.mark.parametrize("slip_rate", [0, 0.2])
@pytest.mark.parametrize("mode", ["casual", "solo", "cooperative"])
def test_a_verdict_that_is_looked_up_is_the_one_computed(mode, slip_rate, monkeypatch):
    """The last three rules have more states than an automaton keeps, and a slip leaves it too."""
    texts = [
        *CARD_RULES,
        "if position % 3 == 0 then card.face else card.rank >= first.rank",
        "card.rank != prev.rank and card.suit != prev2.suit or card.rank == prev3.rank",
        "(total(it.rank) + card.rank) % 47 < 30 or card.suit == prev.suit",
        "count(it.suit == card.suit) < 3",
    ]
    rules, rounds, played = list(map(parse_rule, texts)), np.arange(20 * len(texts)), []
    setup = make_setup(mode, None, None, {"slip_rate": slip_rate})
    for worth_tabling in (1, 1000):
        monkeypatch.setattr(batch, "WORTH_TABLING", worth_tabling)
        played.append(game := Batch(setup, rules, rounds % len(rules), rounds))
        assert game.hidden.secret_state.any() == (worth_tabling == 1)
        play_out(game, [Agent("random", RandomPlay)] * setup.seats)
    assert turns_table(played[0], 0).equals(turns_table(played[1], 0))


def test_the_shuffle_keeps_every_card_and_favours_no_place():
    rounds = np.arange(5200)
    game = Batch(Setup(), [parse_rule("card.face")], rounds * 0, rounds, seed=1)
    decks = game.hidden.deck
    assert (np.sort(decks, axis=1) == np.repeat(np.arange(52), 2)).all()
    seen = np.array([np.bincount(place, minlength=52) for place in decks.T])
    chi_squared, freedom = ((seen - 100) ** 2 / 100).sum(), 103 * 51
    assert abs(chi_squared - freedom) < 5 * (2 * freedom) ** 0.5
