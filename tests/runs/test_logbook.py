import pandas as pd
import pytest

import solver_ai
from solver_ai import Draw, Game, Guess
from solver_ai.game.scoring import deducible_if_solved, score
from solver_ai.runs.playtests import Logbook
from solver_ai.runs.recorded_rounds import Player, hosted_round
from solver_ai.support.errors import InputError


def hosted(players=3, mode="competitive", **more):
    """Two cards and a draw each, then seat 0 is right."""
    game = Game("card.face", mode, players)
    for action in [Draw()] * (players - 1) + [Guess("card.face")]:
        game.play(game.view().hand[0])
        game.act(action)
    seats = [Player(nickname="Ana"), *[Player("bayes")] * (players - 2)]
    return hosted_round(game, score(game.batch, deducible_if_solved), seats, **more)


def test_rounds_of_any_tables_share_a_folder(tmp_path):
    Logbook(tmp_path).add("a", hosted(seconds={(1, "play"): 2.5, (1, "act"): 1.0}))
    Logbook(tmp_path).add("b", hosted(2, "cooperative"))
    Logbook(tmp_path).add("c", hosted(5, master=Player(nickname="Bia")))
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
    assert [Logbook(tmp_path).add("a", hosted(votes=votes)) for votes in (None, (2, 1))] == [0, 0]
    rounds = solver_ai.load(tmp_path).rounds
    assert rounds[["votes_deducible", "votes_impossible"]].values.tolist() == [[2, 1]]


def test_a_stand_ins_moves_are_not_a_persons():
    book = Logbook()
    book.add("a", hosted(stand_ins={0: (2, "bayes")}))
    assert book.results().turns.query("seat == 0").agent.tolist() == ["person", "bayes"]
    assert book.results().rounds.winner_agent[0] == "bayes"


def test_recorded_and_simulated_rounds_never_mix(tmp_path):
    options = {"rule": "card.face", "rounds": 1, "agents": "random"}
    assert not solver_ai.run(**options, out=tmp_path / "run").recorded
    with pytest.raises(InputError, match="never mixed"):
        Logbook(tmp_path / "run")
    Logbook(tmp_path / "book").add("a", hosted())
    with pytest.raises(InputError, match="people played"):
        solver_ai.run(**options, out=tmp_path / "book")
