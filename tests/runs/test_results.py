"""The tables of a run: their columns, what they depend on, and their summary."""

import json

import pandas as pd
import pytest

import solver_ai

from .plugins import RULES, Dabbler, RedFan

ROUNDS = (
    "cell round rule_name rule mode players end solved final_guess winner winner_agent cards accepted_cards "
    "wrong_guesses verdict master_points winner_points score"
)
TURNS = "cell round turn seat card accepted action guess feedback hand_size"
TABLE = {"rules": RULES, "agents": [Dabbler, RedFan], "house_rules": {"judge": "solved"}, "rounds": 150}


def assert_same_tables(one, other):
    pd.testing.assert_frame_equal(one.rounds, other.rounds)
    pd.testing.assert_frame_equal(one.turns, other.turns)


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    return solver_ai.run(**TABLE, batch_size=40, seed=5, out=tmp_path_factory.mktemp("run"))


@pytest.mark.parametrize(("name", "columns"), [("rounds", ROUNDS), ("turns", TURNS)])
def test_plain_pandas_opens_the_tables(stored, name, columns):
    plain, loaded = pd.read_parquet(stored.out / name), getattr(solver_ai.load(stored.out), name)
    assert set(columns.split()) <= set(plain.columns)
    pd.testing.assert_frame_equal(plain.astype(loaded.dtypes), loaded)


def test_the_manifest_says_what_made_the_run(stored):
    manifest = json.loads((stored.out / "manifest.json").read_text())
    assert (manifest["format_version"], manifest["seed"], manifest["rounds"]) == (3, 5, 150)
    assert manifest["versions"]["solver_ai"] == solver_ai.__version__
    assert manifest["configuration"]["cells"][0]["house_rules"]["judge"] == "solved"


def test_the_rounds_table_agrees_with_the_turns(stored):
    rounds, turns = stored.rounds, stored.turns
    by_round, correct = turns.groupby("round"), turns[turns.feedback == "correct"].set_index("round")
    assert rounds["round"].tolist() == list(range(150))
    assert rounds.rule.tolist() == RULES * 50
    assert set(rounds.end) == {"solved", "card_limit"}
    assert rounds.cards.tolist() == by_round.card.count().tolist()
    assert rounds.accepted_cards.tolist() == by_round.accepted.sum().tolist()
    assert (rounds.wrong_guesses + rounds.solved).tolist() == by_round.guess.count().tolist()
    assert rounds.winner.dropna().to_dict() == correct.seat.to_dict()
    assert rounds.final_guess[rounds.solved].tolist() == (correct.action == "final_guess").tolist()
    assert rounds.winner_agent.dropna().tolist() == [
        ["Dabbler", "RedFan", "Dabbler"][s] for s in correct.seat
    ]
    assert rounds.verdict.tolist() == ["deducible" if won else "impossible" for won in rounds.solved]
    assert rounds.winner_points.tolist() == (3 * rounds.solved).tolist()
    assert rounds.score.isna().all()


def test_the_turns_table_has_its_nulls_where_promised(stored):
    turns = stored.turns
    final = turns.action == "final_guess"
    assert set(turns.action.dropna()) == {"draw", "swap", "guess", "final_guess"}
    assert turns.seat.isna().tolist() == (turns.turn == 0).tolist()
    assert turns.card.isna().tolist() == turns.accepted.isna().tolist() == final.tolist()
    assert turns.action.isna().tolist() == turns.turn.isin([0, 24]).tolist()
    assert turns.guess.notna().tolist() == turns.action.isin(["guess", "final_guess"]).tolist()


def test_points_are_competitive_and_scores_solo():
    rounds = solver_ai.run(rules=RULES, agents=Dabbler, rounds=30, sweep={"mode": ["casual", "solo"]}).rounds
    assert rounds[["verdict", "master_points", "winner_points"]].isna().all(axis=None)
    assert rounds.score.notna().tolist() == (rounds["mode"] == "solo").tolist()


@pytest.mark.parametrize("batch_size", [1, 64, None])
def test_the_batch_size_changes_nothing(stored, batch_size):
    assert_same_tables(solver_ai.run(**TABLE, seed=5, batch_size=batch_size), stored)


@pytest.mark.parametrize("mode", ["competitive", "cooperative", "solo"])
def test_nor_does_it_for_bayes_and_the_plausible_judge(mode):
    options = {"rounds": 80 if mode == "competitive" else 30, "rule_count": 20, "mode": mode}
    assert_same_tables(solver_ai.run(**options, batch_size=5), solver_ai.run(**options))


def test_neighbouring_seeds_share_no_rounds():
    options = {"rule": "card.face", "agents": "random", "mode": "casual", "rounds": 300}
    turns = solver_ai.run(**options, sweep={"seed": [0, 1, 2]}).turns
    assert turns.groupby(["cell", "round"]).card.agg(tuple).nunique() == 900


def test_the_summary_is_what_pandas_would_find(stored):
    [summary], rounds = solver_ai.summarize(stored), stored.rounds
    assert summary.solve_rate == pytest.approx(solver_ai.estimate(rounds.solved, rounds.rule))
    assert summary.mean_cards == pytest.approx(solver_ai.estimate(rounds.cards, rounds.rule))
    assert summary.master_points.mean == pytest.approx(rounds.master_points.mean())
    assert summary.cards_to_solve == rounds.cards[rounds.solved].value_counts().to_dict()
    assert [s.mean for s in summary.wins] == pytest.approx(
        [(rounds.winner == s).sum() / 150 for s in range(3)]
    )
    assert [s.mean * 150 for s in summary.brackets.values()] == pytest.approx(
        rounds.groupby("bracket").size()
    )
    assert summary.verdicts["impossible"].mean == pytest.approx(1 - rounds.solved.mean())
    rates = rounds.groupby("rule").solved.mean()
    assert [rule.solve_rate.mean for rule in summary.rules] == pytest.approx(sorted(rates, reverse=True))


def test_chunks_add_up_to_the_table(stored):
    chunks = list(stored.chunks("turns", ["card", "seat"]))
    assert len(chunks) == 4
    pd.testing.assert_frame_equal(pd.concat(chunks, ignore_index=True), stored.turns[["card", "seat"]])


def test_a_run_in_memory_writes_nothing_and_may_skip_the_turns(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    results = solver_ai.run(**TABLE, log="rounds")
    assert (results.out, len(results.rounds), len(results.turns)) == (None, 150, 0)
    assert set(TURNS.split()) <= set(results.turns.columns)
    assert not any(tmp_path.iterdir())


def test_a_scan_skips_missing_shards_and_differences_pair_only_what_both_cells_hold(tmp_path):
    game = {"rule": "card.face", "agents": ["random"], "sweep": {"card_limit": [10, 12]}}
    results = solver_ai.run(**game, rounds=12, batch_size=4, out=tmp_path / "run")
    shards = sorted((tmp_path / "run/rounds").iterdir())
    shards[0].unlink()
    shards[4].unlink()
    assert [piece[:2] for piece in results.scan()] == [(0, 4), (0, 8), (1, 0), (1, 8)]
    (piece,) = results.scan("rounds", ["round"], cells=[1], round=9)
    assert piece.table.to_pydict() == {"round": [8, 9, 10, 11]}
    assert solver_ai.differences(results, "cards").rounds.tolist() == [4]
