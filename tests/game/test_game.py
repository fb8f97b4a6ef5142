"""One round to step, clone, pickle and imagine."""

import pickle
from collections import Counter

import numpy as np
import pytest

import solver_ai
from solver_ai import Draw, Game, Guess, InputError, Investigator, Swap

MODES = ["casual", "competitive", "cooperative", "solo"]
SECRET, WRONG = "card.color != prev.color", ["card.face", "card.color == red", "card.rank > 3"]


class Whim(Investigator):
    def play(self, view):
        return view.hand[view.rng.integers(len(view.hand))]

    def act(self, view):
        luck = view.rng.random()
        if luck < 0.3:
            return Guess(SECRET if luck < 0.02 else view.rng.choice(WRONG), 0.5)
        return Swap() if view.can_swap and luck > 0.9 else Draw()


def step(game):
    if game.phase == "play":
        return game.play(Whim().play(game.view()))
    return game.act(Whim().act(game.view()) if game.can_guess else Draw())


def played_out(game):
    answers = []
    while not game.over:
        answers.append(step(game))
    return answers, game.layout, game.end, game.winner, game.rewards


def sight(view):
    names = "seat", "hand", "layout", "guesses", "hand_sizes", "can_swap", "lives", "final"
    return [getattr(view, name) for name in names]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("house", [{}, {"slip_rate": 0.2, "hand_size": 2, "last_card_guess": False}])
def test_a_game_is_the_round_that_a_run_plays(mode, house):
    results = solver_ai.run(rule=SECRET, mode=mode, agents=Whim, rounds=8, seed=4, house_rules=house)
    for number in range(8):
        _, layout, end, winner, _ = played_out(Game(SECRET, mode, seed=4, round=number, house_rules=house))
        stored = solver_ai.replay(results, number)
        assert (layout, end, winner) == (stored.layout, stored.outcome["end"], stored.outcome["winner"])


@pytest.mark.parametrize("copy", [Game.clone, lambda game: pickle.loads(pickle.dumps(game))])
@pytest.mark.parametrize("mode", MODES)
def test_a_copy_is_independent_and_plays_out_alike(mode, copy):
    game = Game(SECRET, mode, seed=2, house_rules={"slip_rate": 0.1, "public_guesses": mode != "casual"})
    for _ in range(9):
        step(game)
    twin, before = copy(game), sight(game.view())
    assert sight(twin.view()) == before
    ending = played_out(twin)
    assert sight(game.view()) == before
    assert played_out(game) == ending


@pytest.mark.parametrize("public", [True, False])
@pytest.mark.parametrize("mode", MODES)
def test_an_imagined_round_shows_a_seat_what_it_saw_and_keeps_every_card(mode, public):
    game = Game(SECRET, mode, seed=3, house_rules={"public_guesses": public, "card_limit": 12})
    while not game.over:
        for seat in range(game.setup.seats):
            imagined = Game.imagine(game.view(seat), "card.face", seat)
            assert sight(imagined.view(seat)) == sight(game.view(seat))
            assert (imagined.seat, imagined.phase) == (game.seat, game.phase)
            hidden, lives = imagined.batch.hidden, imagined.view().lives or 0
            cards = [
                *np.roll(hidden.deck[0], -hidden.top[0])[: hidden.left[0]],
                *hidden.hands[hidden.hands >= 0],
                *hidden.life_cards[0, :lives],
                *(card.index for card in imagined.layout.cards),
            ]
            assert Counter(cards) == dict.fromkeys(range(52), 2)
            plays, seen = list(played_out(imagined)[1]), len(game.layout)
            assert plays[:seen] == list(game.layout)
            assert all(accepted == card.face for card, accepted in plays[seen:])
        step(game)


def test_an_imagined_round_judges_by_its_own_secret_and_knows_no_other_hand():
    game = Game("false", seed=1)
    one, other = (Game.imagine(game.view(), "true", seed) for seed in (1, 2))
    assert len({game.view(1).hand, one.view(1).hand, other.view(1).hand}) == 3
    assert one.play(one.view().hand[0])
    assert one.act(Guess("true")) == "correct"


def test_final_guesses_go_once_round_an_imagined_table():
    game = Game(SECRET, seed=1, house_rules={"card_limit": 3})
    while game.phase != "final":
        game.play(game.view().hand[0]) if game.phase == "play" else game.act(Draw())
    game.act(Draw())
    imagined, seats = Game.imagine(game.view(), SECRET), []
    while not imagined.over:
        seats.append(imagined.seat)
        imagined.act(Draw())
    assert seats == [2, 0]


def test_a_refused_move_names_its_cause_and_changes_nothing():
    game = Game("card.face", "solo", seed=1)
    absent = next(card for card in game.setup.deck.cards if card not in game.view().hand)

    def refused(move, *arguments):
        before = sight(game.view()), game.view().rng.random()
        with pytest.raises(InputError) as caught:
            move(*arguments)
        assert (sight(game.view()), game.view().rng.random()) == before
        return str(caught.value)

    assert "must play a card" in refused(game.act, Draw())
    assert "doesn't hold" in refused(game.play, absent)
    assert "no seat 3" in refused(game.view, 3)
    game.play(game.view().hand[0])
    assert "must draw, swap or guess" in refused(game.play, game.view().hand[0])
    assert "no swap" in refused(game.act, Swap())
    assert "unknown" in refused(game.act, Guess("card.colur == red"))
    assert "from 0 to 1" in refused(game.act, Guess("card.face", 2))
    assert game.act(Guess("card.face")) == "correct"
    assert game.rewards == (30,)
    assert "over" in refused(game.act, Draw())


@pytest.mark.parametrize("mode", ["competitive", "solo"])
def test_a_slipped_card_lies_where_it_was_put_and_later_cards_are_judged_on_that_trail(mode):
    results = solver_ai.run(
        rule=SECRET, mode=mode, agents="random", rounds=300, house_rules={"slip_rate": 0.1}
    )
    turns = results.turns
    assert 0.085 < turns[turns.turn > 0].slip.mean() < 0.115
    assert not turns[turns.turn == 0].slip.any()
    for number in range(20):
        played = solver_ai.replay(results, number)
        assert played.rule.misjudged(played.layout) == [turn["turn"] for turn in played.turns if turn["slip"]]


def test_guesses_are_judged_by_the_true_secret_whatever_slips():
    game = Game("card.color == red", seed=1, house_rules={"slip_rate": 1})
    card = game.view().hand[0]
    assert game.play(card) == (card.color == "black")
    assert game.clone().act(Guess("card.color == black")) == "nothing"
    assert game.act(Guess("card.color == red")) == "correct"


def test_views_made_together_are_each_rounds_own_and_stay_as_they_were():
    seen = []

    class Keeper(Whim):
        def play(self, view):
            seen.append(view)
            return super().play(view)

    solver_ai.run(rule=SECRET, mode="cooperative", agents=Keeper, rounds=6, seed=4)
    alone = []
    for number in range(6):
        game = Game(SECRET, "cooperative", seed=4, round=number)
        while not game.over:
            alone += [game.view()] * (game.phase == "play")
            step(game)
    assert any(view.guesses for view in seen)
    assert sorted(str(sight(view)) for view in seen) == sorted(str(sight(view)) for view in alone)
