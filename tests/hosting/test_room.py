"""A room that deals as a run does, as `plan_sitting` makes it. The browser's rooms are in `tests/web`."""

import json

import pandas as pd
import pytest

import solver_ai
from solver_ai import Draw, Guess, InputError
from solver_ai.hosting.planning import plan_sitting

RED, FACE = "card.color == red", "card.face"


class Diarist(solver_ai.Investigator):
    def play(self, view):
        view.record("diary", cards=view.cards_played)
        return view.hand[0]

    def act(self, view):
        return Draw()


def win(host, turns=1):
    """The person to move draws for some turns, and then guesses right. The secret is not yet revealed."""
    for action in [Draw()] * (turns - 1) + [Guess(host.game.rule)]:
        list(host.advance())
        seat = host.waits_for
        host.move(seat, host.game.view(seat).hand[0])
        host.move(seat, action)


def test_a_round_is_stored_with_its_people_even_if_they_leave_before_the_reveal(tmp_path):
    for number in range(2):
        room = plan_sitting({0: "Ana", 2: None}, agents="random", rule=RED, mode="casual", out=tmp_path / "a")
        with room.opened():
            assert room.next_round() == number
            win(room.deal())
    results = solver_ai.load(tmp_path / "a")
    assert results.agents() == ["person:Ana", "random", "person"]
    assert results.rounds.winner_agent.tolist() == ["person:Ana"] * 2


def test_no_secret_is_revealed_until_its_round_is_stored(tmp_path):
    room = plan_sitting({0: None}, rule=RED, out=tmp_path / "a")
    with room.opened():
        win(host := room.deal())
        (tmp_path / "a" / "rounds").touch()
        with pytest.raises(solver_ai.RunError):
            host.step()
        assert not host.ended
        (tmp_path / "a" / "rounds").unlink()
        (ended,) = host.step()
    assert (ended.secret.text, len(solver_ai.load(tmp_path / "a").rounds)) == (RED, 1)


def test_a_secret_is_taken_only_from_a_master_who_is_asked_for_it():
    with pytest.raises(InputError, match="must give"):
        plan_sitting({0: None}, as_master=True).deal()
    with pytest.raises(InputError, match="list of rules"):
        plan_sitting({0: None}, rule=RED).deal(solver_ai.parse_rule(FACE))


def test_each_rule_that_a_master_gives_is_listed_at_its_round(tmp_path):
    secrets = [RED, RED, FACE, RED, "card.rank > 5"]
    for secret in secrets:
        room = plan_sitting({0: None}, as_master=True, out=tmp_path / "a")
        with room.opened():
            win(room.deal(solver_ai.parse_rule(secret)))
    results = solver_ai.load(tmp_path / "a")
    assert [results.rules()[place][1] for place in results.rule_places(0, results.rounds["round"])] == secrets
    assert results.rounds.master_agent.tolist() == ["person"] * len(secrets)


def test_an_agents_own_table_is_stored(tmp_path):
    room = plan_sitting({1: None}, agents=Diarist, players=3, rule=RED, out=tmp_path / "a")
    with room.opened():
        for turns in (1, 2):
            win(room.deal(), turns)
    assert pd.read_parquet(tmp_path / "a" / "diary")[["round", "cards"]].values.tolist() == [
        [0, 1],
        [1, 1],
        [1, 3],
    ]


def test_a_simulated_run_of_the_same_game_is_not_continued(tmp_path):
    game = {"rule": RED, "agents": "random", "mode": "casual", "seed": 1, "out": tmp_path}
    solver_ai.run(**game, rounds=1, batch_size=1)
    with pytest.raises(InputError, match="simulated run"):
        plan_sitting({}, as_master=True, **game)


def test_the_hands_are_recovered_from_the_folders_seed(tmp_path):
    room = plan_sitting({0: None}, rule=RED, seed=5, out=tmp_path)
    with room.opened():
        win(room.deal())
        hand = (host := room.deal()).game.view(0).hand
        win(host, 4)
    assert sorted(solver_ai.story(tmp_path, 1).hand[2].split()) == sorted(card.code for card in hand)
    with_hands = solver_ai.log_likelihood(tmp_path)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    manifest["configuration"]["cells"][0]["seed"] = 6
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    assert (solver_ai.log_likelihood(tmp_path) != with_hands).all()
