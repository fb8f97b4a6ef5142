"""A round with people at it, told as events."""

import pytest

import solver_ai
from solver_ai import Draw, Guess, InputError, Swap
from solver_ai.hosting.host import MASTER, CardJudged, Drew, Ended, Guessed, Passed, Swapped, WentOut
from solver_ai.hosting.planning import plan_sitting
from solver_ai.runs.plugins import agent_spec

RED = "card.color == red"
WRONG = "card.rank == 11"


class Guesser(solver_ai.Investigator):
    def play(self, view):
        return view.hand[0]

    def act(self, view):
        return Guess(WRONG)


def table(agents=(), **house_rules):
    """A round of three seats, with a `Guesser` in each of `agents` and people in the others."""
    people, house_rules = dict.fromkeys({0, 1, 2} - {*agents}), house_rules | {"judge": "solved"}
    options = {"players": 4, "agents": Guesser if agents else None, "house_rules": house_rules}
    return plan_sitting(people, rule=RED, seed=0, **options).deal()


def turn(host, action=None):
    seat = host.waits_for
    host.move(seat, host.game.view(seat).hand[0])
    if action:
        host.move(seat, action)
    list(host.advance())


def told(events):
    return [(type(event), getattr(event, "seat", None)) for event in events]


def test_two_people_and_an_agent_play_a_round_to_its_reveal():
    host = table([1], card_limit=5)
    turn(host, Draw())
    turn(host, Swap())
    turn(host)
    with pytest.raises(InputError, match="only guess or pass"):
        host.move(host.waits_for, Swap())
    host.move(0, Draw())
    list(host.advance())
    host.move(2, Guess("card.color != black"))
    list(host.advance())
    assert told(host.events) == [
        *[(CardJudged, MASTER), (CardJudged, 0), (Drew, 0), (CardJudged, 1), (Guessed, 1)],
        *[(CardJudged, 2), (Swapped, 2), (CardJudged, 0), (Passed, 0), (Guessed, 1), (Guessed, 2)],
        (Ended, None),
    ]
    judged = [(event.card, event.accepted) for event in host.events if isinstance(event, CardJudged)]
    assert judged == list(host.game.layout)
    ended = host.events[-1]
    assert (ended.winner, ended.secret.text, ended.winner_points, ended.score) == (2, RED, 3, None)
    assert (host.waits_for, host.step()) == (None, [])


def test_a_move_out_of_turn_or_sent_twice_changes_nothing():
    host = table([1])
    card, agents_card = host.game.view(0).hand[0], host.game.view(1).hand[0]
    host.move(0, card)
    for seat, move, code in [(0, card, "game.waits_for_act"), (2, Draw(), "hosting.out_of_turn")]:
        with pytest.raises(InputError) as refused:
            host.move(seat, move)
        assert refused.value.code == code
    host.move(0, Draw())
    for seat, move in [(0, Draw()), (1, agents_card), (None, agents_card)]:
        with pytest.raises(InputError, match="not the move"):
            host.move(seat, move)
    assert (len(host.events), len(host.game.layout)) == (3, 2)


@pytest.mark.parametrize("public", [True, False])
@pytest.mark.parametrize("seat", [0, 1, MASTER, None])
def test_a_private_guess_reaches_only_its_guesser_and_the_master(seat, public):
    host = table(public_guesses=public)
    turn(host, Guess(WRONG))
    guessed, hears = host.seen_by(seat)[-1], public or seat in (0, MASTER)
    assert (guessed.rule is not None, guessed.feedback is not None) == (hears, hears)


def test_each_seat_heard_its_own_private_guesses_and_the_master_all():
    host = table([0, 1, 2], public_guesses=False, card_limit=6)
    list(host.advance())
    turns = [[guess.turn for guess in host.heard_by(seat)] for seat in (0, 1, 2, MASTER, None)]
    # Seat 1 plays the last card, on turn 5, and makes the first final guess.
    assert turns == [[1, 4, 8], [2, 6], [3, 7], [1, 2, 3, 4, 6, 7, 8], []]


def test_a_stand_ins_moves_are_not_the_persons():
    host = table(card_limit=5)
    for _ in range(3):
        turn(host, Draw())
    host.hand_over(0, "guesser", agent_spec(Guesser).load())
    list(host.advance())
    host.move(1, Draw())
    host.move(2, Draw())
    list(host.advance())
    assert [row["agent"] for row in host.recorded().turns if row["seat"] == 0] == [
        "person",
        "guesser",
        "guesser",
    ]


def test_a_last_card_ends_in_a_forced_draw_or_in_going_out():
    forced, free = table(hand_size=1, last_card_guess=False), table(hand_size=1)
    turn(forced)
    turn(free, Guess(WRONG))
    assert told(forced.events[2:]) == [(Drew, 0)]
    assert told(free.events[2:]) == [(Guessed, 0), (WentOut, 0)]
