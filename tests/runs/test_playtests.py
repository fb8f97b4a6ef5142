"""The logbook, with rounds of any tables."""

import pandas as pd
import pytest

import solver_ai
from solver_ai import InputError
from solver_ai.game.setup import Setup
from solver_ai.hosting.room import Command, Resources, Room, RoomSettings
from solver_ai.runs.playtests import Logbook
from solver_ai.runs.recorded_rounds import Player


def played(players=3, mode="competitive"):
    """A room in which Bia is Master. Each seat plays a card and draws, and then Ana guesses right."""
    people = [Player(nickname="Bia"), Player(nickname="Ana"), *[Player()] * (players - 2)]
    room = Room(RoomSettings(Setup(mode, players), "person", people, 0), Resources(Logbook(), {}))
    game = room.deal(solver_ai.parse_rule("card.face")).game
    for action in ["draw"] * (players - 1) + ["guess"]:
        (chair,) = room.waits_for
        room.do(Command("play", chair, game.view().hand[0].code, seconds=2.5))
        room.do(Command(action, chair, "card.face", seconds=1.0))
    return room


def test_rounds_of_any_tables_share_a_folder(tmp_path):
    for key, room in zip("abc", [played(), played(2, "cooperative"), played(5)], strict=True):
        Logbook(tmp_path).add({key: room.host.recorded()})
    results = solver_ai.load(tmp_path)
    assert results.recorded
    assert results.rounds[["cell", "round", "players"]].values.tolist() == [[0, 0, 3], [1, 1, 2], [0, 2, 5]]
    assert set(results.rounds.winner_agent) == {"person:Ana"}
    assert results.rounds.master_nickname[2] == "Bia"
    assert [solver_ai.replay(results, round).setup.players for round in range(3)] == [3, 2, 5]
    first = results.turns.iloc[1]
    assert (first.agent, first.nickname, first.play_seconds, first.act_seconds) == ("person", "Ana", 2.5, 1)
    assert len(pd.read_parquet(tmp_path / "turns")) == len(results.turns)
    assert [summary.rounds for summary in solver_ai.summarize(results)] == [2, 1]


def test_a_key_is_stored_once_and_its_vote_can_follow(tmp_path):
    room = played(4)
    assert Logbook(tmp_path).add({"a": room.host.recorded()}) == [0]
    assert solver_ai.load(tmp_path).rounds[["verdict", "master_points"]].isna().all(axis=None)
    for chair, deducible in zip(room.waits_for, (False, True, False), strict=True):
        room.do(Command("vote", chair, deducible=deducible))
    room.step()
    assert Logbook(tmp_path).add({"a": room.host.recorded()}) == [0]
    rounds = solver_ai.load(tmp_path).rounds[
        ["verdict", "master_points", "votes_deducible", "votes_impossible"]
    ]
    assert rounds.values.tolist() == [["impossible", 1 - 3, 1, 2]]
    with pytest.raises(InputError, match="another mode"):
        Logbook(tmp_path).add({"a": played(2, "cooperative").host.recorded()})


def test_a_win_is_the_persons_even_if_an_agent_then_takes_the_seat():
    room = played()
    room.do(Command("replace", 1, "random"))
    assert room.host.recorded().outcome["winner_agent"] == "person:Ana"


def test_recorded_and_simulated_rounds_never_mix(tmp_path):
    options = {"rule": "card.face", "rounds": 1, "agents": "random"}
    assert not solver_ai.run(**options, out=tmp_path / "run").recorded
    with pytest.raises(InputError, match="never mixed"):
        Logbook(tmp_path / "run")
    Logbook(tmp_path / "book").add({"a": played().host.recorded()})
    with pytest.raises(InputError, match="people played"):
        solver_ai.run(**options, out=tmp_path / "book")
