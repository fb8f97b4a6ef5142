"""The rulings on the rulebook's silences, their house rules, and solo play."""

import pytest

import solver_ai
from solver_ai import BatchInvestigator, InputError, Person
from solver_ai.game.batch import IllegalMove
from solver_ai.game.seats import Agent
from solver_ai.runs.judges import load_judge
from tests.game.scripted import scripted_round

RED, WRONG = "card.color == red", "card.face"
EIGHT_CARDS = {"attributes": {"color": ["red", "blue"], "number": [1, 2, 3, 4]}}


def unsolved(secret=RED, **settings):
    game = scripted_round(secret, **settings)
    while not game.over:
        game.final_guess(None) if game.awaits_final_guess else game.turn()
    return game


def test_the_deck_is_two_standard_decks():
    game = scripted_round(RED, players=6)
    cards = [game.layout.strip("[]"), *game.deck, *(card for seat in range(5) for card in game.hand(seat))]
    assert len(set(cards)) == 52
    assert {cards.count(card) for card in cards} == {2}


def test_any_deck_will_do_if_it_covers_the_deal():
    assert scripted_round(RED, deck="shapes", top_of_deck="star-red-3").layout == "star-red-3"
    with pytest.raises(InputError, match="too small for the deal"):
        scripted_round(RED, deck=EIGHT_CARDS, players=3, hand_size=4)


def test_a_guess_need_not_hold_on_trails_longer_than_the_deck():
    class Limited(solver_ai.Investigator):
        def play(self, view):
            return view.hand[0]

        def act(self, view):
            return solver_ai.Guess("card.color == red and position <= 14")

    deck = {"copies": 2, "attributes": {"color": ["red", "blue"], "size": [1, 2, 3]}}
    table = {"mode": "casual", "players": 3, "house_rules": {"hand_size": 3}, "deck": deck}
    assert solver_ai.run(rule="card.color == red", agents=[Limited], rounds=2, **table).rounds.solved.all()


@pytest.mark.parametrize("players", [3, 4, 5])
def test_the_opening_card_counts_which_shares_24_plays_equally(players):
    seats = [turn["seat"] for turn in unsolved(players=players).log[1:]]
    assert [seats.count(seat) for seat in range(players - 1)] == [24 // (players - 1)] * (players - 1)


def test_an_opening_card_that_does_not_count_moves_the_limit_and_the_brackets():
    assert unsolved(opening_counts=False).result("cards") == 26
    game = scripted_round(RED, opening_counts=False, verdict_points=0)
    game.turns(7)
    game.turn(guess=RED)
    assert game.result("cards", "master_points") == (9, 1)


def test_guess_discards_sends_the_oldest_cards_under_the_deck():
    game = scripted_round(RED, guess_discards=2)
    hand = game.hand(seat=0)
    game.turn(guess=WRONG)
    assert (game.hand(seat=0), game.deck[-2:]) == (hand[3:], hand[1:3])


def test_the_last_card_buys_a_last_guess():
    assert scripted_round(RED, hand_size=1).turn(guess=RED) == "correct"


def test_drawing_after_the_last_card_keeps_an_investigator_in():
    game = scripted_round(RED, hand_size=1)
    game.turns(3)
    assert game.seat == 0


def test_without_last_card_guess_an_empty_hand_must_draw():
    with pytest.raises(IllegalMove, match="must draw"):
        scripted_round(RED, hand_size=1, last_card_guess=False).turn(guess=RED)


def test_an_empty_hand_cannot_be_swapped():
    with pytest.raises(IllegalMove, match="empty hand"):
        scripted_round(RED, hand_size=1).turn(swap=True)


def test_no_ordinary_action_follows_the_25th_card():
    last = unsolved().log[-1]
    assert (last["turn"], last["action"], last["hand_size"]) == (24, None, 7)


def test_final_guesses_start_with_whoever_played_the_last_card_and_the_first_correct_one_wins():
    game = scripted_round(RED)
    game.turns(24)
    game.final_guess(WRONG)
    game.final_guess(RED)
    assert [(turn["seat"], turn["action"]) for turn in game.log[25:]] == [
        (2, "final_guess"),
        (0, "final_guess"),
    ]
    assert game.result("winner", "final_guess") == (0, True)


@pytest.mark.parametrize("last_card_guess", [True, False])
def test_the_last_player_has_a_final_guess_even_with_an_empty_hand(last_card_guess):
    game = scripted_round(RED, hand_size=1, last_card_guess=last_card_guess)
    game.turns(24)
    assert game.hand(game.seat) == []
    assert game.final_guess(RED) == "correct"


def test_whoever_is_out_has_no_final_guess():
    game = scripted_round(RED, hand_size=1, card_limit=4)
    game.turn(guess=WRONG)
    game.turns(2)
    game.final_guess(WRONG)
    game.final_guess(WRONG)
    assert [turn["seat"] for turn in game.log[4:]] == [2, 1]
    assert game.result("end") == "card_limit"


def test_the_round_ends_unsolved_when_everyone_is_out():
    game = scripted_round(RED, players=3)
    game.turns(16, guess=WRONG)
    assert game.result("end", "solved", "cards") == ("all_out", False, 17)


def test_an_empty_deck_gives_nothing():
    game = scripted_round(RED, deck=EIGHT_CARDS, players=3, hand_size=3)
    game.turns(2)
    assert (game.deck, game.view(seat=0).hand_sizes) == ([], (3, 2))


@pytest.mark.parametrize(("public", "heard"), [(True, [1, 1, 1]), (False, [1, 0, 0])])
def test_everyone_hears_guesses_unless_they_are_private(public, heard):
    game = scripted_round(RED, public_guesses=public)
    game.turn(guess=WRONG)
    assert [len(game.view(seat).guesses) for seat in range(3)] == heard
    assert game.view(seat=0).guesses[0].feedback == "nothing"


def test_hands_the_deck_and_the_secret_are_private():
    one = scripted_round(RED, hands=["AS 2S", "KH"], hand_size=2, top_of_deck="QD 5C").view(seat=0)
    other = scripted_round(WRONG, hands=["AS 2S", "3C"], hand_size=2, top_of_deck="QD 9H").view(seat=0)
    assert vars(one) == vars(other)


@pytest.mark.parametrize(("feedback", "answer"), [("exact", "nothing"), ("attribute", "one")])
def test_the_right_attribute_with_a_wrong_value_counts_only_for_a_generous_master(feedback, answer):
    assert scripted_round(RED, feedback=feedback).turn(guess="card.color == black") == answer


def test_when_nobody_solves_only_the_verdict_counts_and_it_is_the_masters():
    assert unsolved().result("verdict", "master_points", "winner_points") == ("impossible", -3, 0)


def test_the_table_may_judge_unsolved_rounds_only():
    game = scripted_round(RED, verdict_when="unsolved")
    game.turn(guess=RED)
    assert game.result("verdict", "master_points") == (None, 1)
    assert unsolved(verdict_when="unsolved").result("verdict") == "impossible"


@pytest.mark.parametrize("kind", [BatchInvestigator, Person])
def test_the_plausible_judge_finds_a_rule_deducible_if_the_evidence_points_at_it(kind):
    judge = load_judge("plausible", None, [Agent("any", kind, {})])
    hands = ["2H 5S KD 9C 7H JS AD 4C", "QC 3D 8S 10H 6C JH 2S 9D", "KS 4H 7C QD AC 6D 10S 8H"]
    hidden = "card.color == red or position == 90"
    assert unsolved(RED, hands=hands).result("verdict", judge=judge) == "deducible"
    obscure = unsolved("(card.rank * 5 + total(it.rank * it.rank)) % 7 < 3", hands=hands)
    assert obscure.result("verdict", judge=judge) == "impossible"
    solved = scripted_round(hidden)
    solved.turn(guess=hidden)
    assert solved.result("verdict", judge=judge) == "deducible"


def test_cooperative_play_has_no_card_limit_and_is_lost_when_the_investigator_is_out():
    assert unsolved(mode="cooperative").result("end", "cards") == ("all_out", 104 - 8)
    assert unsolved(mode="cooperative", card_limit=25).result("end", "cards") == ("card_limit", 25)


def test_every_number_is_a_house_rule():
    points = {"solver_points": 10, "verdict_points": 100, "brackets": [2], "bracket_points": [20, 40]}
    game = scripted_round(RED, hand_size=5, **points)
    assert len(game.hand(seat=0)) == 5
    game.turn()
    game.turn(guess=RED)
    assert game.result("winner_points", "master_points") == (10, 140)
    assert unsolved(card_limit=10).result("cards") == 10
    assert scripted_round(RED, mode="cooperative", lives=2).view(seat=0).lives == 2


def test_solo_turns_cards_until_one_is_accepted_and_sets_the_others_aside():
    game = scripted_round(RED, mode="solo", top_of_deck="KC QC 2H JC")
    assert (game.layout, len(game.hand(seat=0)), game.deck[0]) == ("2H", 12, "JC")
    assert len(game.deck) == 104 - 12 - 3


def test_solo_opens_on_the_error_trail_if_no_card_is_accepted():
    assert scripted_round("card.rank > 13", mode="solo", top_of_deck="KC").layout == "[KC]"


def test_solo_always_draws_and_a_guess_is_only_right_or_wrong():
    game = scripted_round("card.color == red and card.face", mode="solo")
    assert game.turn(guess=RED) == "wrong"
    assert len(game.hand(seat=0)) == 12


def test_solo_has_no_swap():
    with pytest.raises(IllegalMove, match="no swap"):
        scripted_round(RED, mode="solo").turn(swap=True)


def test_solo_lasts_thirty_turns_and_scores_nothing_unsolved():
    assert unsolved(mode="solo").result("end", "cards", "score") == ("card_limit", 31, 0)


@pytest.mark.parametrize(
    ("mode", "test", "answer"),
    [("solo", "exact", "wrong"), ("solo", "from_trail", "correct"), ("cooperative", "from_trail", "nothing")],
)
def test_by_a_house_rule_a_solo_guess_need_only_agree_from_the_present_trail_on(mode, test, answer):
    game = scripted_round("card.color == prev.color", mode=mode, top_of_deck="2H", guess_test=test)
    assert game.turn(guess=RED) == answer


@pytest.mark.parametrize(("turn", "wrong", "points"), [(1, 0, 30), (10, 3, 15), (30, 0, 1), (20, 9, 0)])
def test_the_solo_score(turn, wrong, points):
    game = scripted_round(RED, mode="solo")
    game.turns(wrong, guess=WRONG)
    game.turns(turn - wrong - 1)
    game.turn(guess=RED)
    assert game.result("solved", "score") == (True, points)
