"""Each sentence of the rulebook, as a short scripted game."""

import pytest

from solver_ai import InputError
from solver_ai.game.batch import IllegalMove
from tests.game.scripted import scripted_round

RED, WRONG = "card.color == red", "card.face"


@pytest.mark.parametrize("mode", ["casual", "competitive"])
@pytest.mark.parametrize("players", [3, 4, 5, 6])
def test_three_to_six_play_and_each_investigator_gets_eight_cards(mode, players):
    game = scripted_round(RED, mode=mode, players=players)
    assert game.view(seat=0).hand_sizes == (8,) * (players - 1)


@pytest.mark.parametrize(
    ("mode", "players"),
    [("casual", 2), ("casual", 7), ("competitive", 2), ("competitive", 7), ("cooperative", 3), ("solo", 3)],
)
def test_other_numbers_of_players_are_refused(mode, players):
    with pytest.raises(InputError, match=f"not {players}"):
        scripted_round(RED, mode=mode, players=players)


def test_cooperative_play_deals_twelve_cards_and_takes_eight_lives_from_the_deck():
    game = scripted_round(RED, mode="cooperative")
    assert (len(game.hand(seat=0)), game.view(seat=0).lives) == (12, 8)
    assert len(game.deck) == 104 - 12 - 8 - 1


@pytest.mark.parametrize(("top", "layout"), [("2H", "2H"), ("2C", "[2C]")])
def test_the_top_card_opens_the_main_trail_or_the_error_trail(top, layout):
    assert scripted_round(RED, top_of_deck=top).layout == layout


def test_play_goes_round_the_table():
    game = scripted_round(RED)
    game.turns(7)
    assert [turn["seat"] for turn in game.log] == [None, 0, 1, 2, 0, 1, 2, 0]


def test_a_card_extends_the_main_trail_or_goes_below_its_last_card():
    game = scripted_round(RED, hands=["5S", "6C", "7D"], top_of_deck="2H")
    game.turns(3)
    assert game.layout == "2H [5S 6C] 7D"


def test_only_the_main_trail_is_the_sequence_that_rules_look_at():
    game = scripted_round("card.rank > prev.rank", hands=["2S", "3S", "9S"], top_of_deck="8H")
    game.turns(3)
    assert game.layout == "8H [2S 3S] 9S"


def test_the_card_played_must_come_from_the_hand():
    with pytest.raises(IllegalMove, match="KC, which it doesn't hold"):
        scripted_round(RED).turn(play="KC")


def test_drawing_takes_the_top_card():
    game = scripted_round(RED, hands=["5S"], top_of_deck="2H KC QC")
    kept = game.hand(seat=0)[1:]
    game.turn(play="5S")
    assert game.hand(seat=0) == [*kept, "KC"]
    assert game.deck[0] == "QC"


def test_a_wrong_guess_leaves_the_played_card_unreplaced():
    game = scripted_round(RED, hands=["5S"], top_of_deck="2H")
    kept, deck = game.hand(seat=0)[1:], game.deck
    game.turn(play="5S", guess=WRONG)
    assert (game.hand(seat=0), game.deck, game.seat) == (kept, deck, 1)


@pytest.mark.parametrize(
    ("guess", "feedback"),
    [
        ("card.suit == spades", "nothing"),
        ("card.color == red and card.face", "one"),
        ("card.color == red or card.rank <= 7", "two_or_more"),
        ("card.color == red and card.rank <= 7", "correct"),
    ],
)
def test_the_master_answers_with_one_of_four_feedback_cards(guess, feedback):
    assert scripted_round("card.color == red and card.rank <= 7").turn(guess=guess) == feedback


@pytest.mark.parametrize("mode", ["casual", "competitive", "cooperative"])
def test_a_rule_that_works_the_same_way_wins_at_once(mode):
    game = scripted_round(RED, mode=mode)
    game.turn(guess="card.suit not in {clubs, spades}")
    assert game.result("end", "winner", "cards") == ("solved", 0, 2)


def test_a_swap_puts_the_hand_under_the_deck_and_draws_as_many():
    game = scripted_round(RED)
    old, deck = game.hand(seat=0)[1:], game.deck
    game.turn(swap=True)
    assert game.hand(seat=0) == deck[:7]
    assert game.deck == deck[7:] + old


def test_each_investigator_swaps_once():
    game = scripted_round(RED)
    game.turns(3, swap=True)
    assert not game.view(seat=0).can_swap
    with pytest.raises(IllegalMove, match="swapped twice"):
        game.turn(swap=True)


def test_a_turn_has_one_action():
    game = scripted_round(RED)
    kept = game.hand(seat=0)[1:]
    game.turn(guess=WRONG, swap=True)
    assert (game.hand(seat=0), game.log[-1]["action"]) == (kept, "guess")


def test_an_investigator_with_no_cards_is_out():
    game = scripted_round(RED, players=3)
    for _ in range(8):
        game.turn(guess=WRONG)
        game.turn()
    game.turns(2)
    assert game.hand(seat=0) == []
    assert [turn["seat"] for turn in game.log[-4:]] == [0, 1, 1, 1]


def test_a_wrong_guess_sends_a_life_to_the_bottom_of_the_deck():
    game = scripted_round(RED, mode="cooperative")
    deck = game.deck
    game.turn(guess=WRONG)
    assert game.view(seat=0).lives == 7
    assert game.deck == [*deck, game.cards[game.game.hidden.life_cards[0, 7]].code]


@pytest.mark.parametrize(("eighth", "end"), [(RED, "solved"), (WRONG, "no_lives")])
def test_the_team_must_solve_before_losing_all_eight_lives(eighth, end):
    game = scripted_round(RED, mode="cooperative")
    game.turns(7, guess=WRONG)
    game.turn(guess=eighth)
    assert game.result("end") == end


@pytest.mark.parametrize("mode", ["casual", "competitive"])
def test_the_25th_card_gives_everyone_one_final_guess_and_then_nobody_wins(mode):
    game = scripted_round(RED, mode=mode)
    game.turns(23)
    assert not game.awaits_final_guess
    game.turn()
    for _ in range(3):
        game.final_guess(WRONG)
    assert game.result("end", "winner", "cards", "wrong_guesses") == ("card_limit", None, 25, 3)


@pytest.mark.parametrize("mode", ["casual", "cooperative"])
def test_only_competitive_play_has_points_and_a_verdict(mode):
    game = scripted_round(RED, mode=mode)
    game.turn(guess=RED)
    assert game.result("solved", "master_points", "winner_points", "verdict") == (True, None, None, None)


@pytest.mark.parametrize(("cards", "points"), [(2, 1), (8, 1), (9, 3), (16, 3), (17, 5), (24, 5)])
def test_the_solver_gets_three_points_and_the_master_more_the_longer_it_took(cards, points):
    game = scripted_round(RED, verdict_points=0)
    game.turns(cards - 2)
    game.turn(guess=RED)
    assert game.result("cards", "winner_points", "master_points") == (cards, 3, points)


def test_a_final_guess_gives_the_master_five_points():
    game = scripted_round(RED, verdict_points=0)
    game.turns(24)
    game.final_guess(RED)
    assert game.result("final_guess", "winner_points", "master_points") == (True, 3, 5)


def test_the_table_adds_three_points_for_a_deducible_rule_and_takes_three_for_an_impossible_one():
    game = scripted_round(RED)
    game.turn(guess=RED)
    assert game.result("verdict", "master_points") == ("deducible", 1 + 3)
    harsh = game.result("verdict", "master_points", judge=lambda table, rows, secrets, solved: ~solved)
    assert harsh == ("impossible", 1 - 3)
