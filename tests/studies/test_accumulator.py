"""Adding up shards gives what the whole table gives."""

import pytest

import solver_ai
from solver_ai import estimate
from solver_ai.studies.accumulator import accumulate, count_endings, paired_differences

RULES = [f"card.rank > {rank}" for rank in range(3, 9)] + ["card.rank * card.rank % 7 < prev.rank % 5 + 2"]


@pytest.fixture(scope="module")
def gappy(tmp_path_factory):
    """Two cells of four shards, of which each lacks a different one."""
    out, house = tmp_path_factory.mktemp("run"), {"judge": "solved", "verdict_when": "unsolved"}
    sweep = {"card_limit": [6, 14]}
    solver_ai.run(rules=RULES, rounds=40, batch_size=10, sweep=sweep, house_rules=house, out=out)
    shards = sorted((out / "rounds").iterdir())
    shards[0].unlink()
    shards[6].unlink()
    with pytest.warns(UserWarning, match="60"):
        return solver_ai.load(out)


def test_means_and_shares_leave_out_what_is_null(gappy):
    rounds = gappy.rounds.query("cell == 1")
    judged = rounds.dropna(subset="verdict")
    assert 0 < len(judged) < len(rounds)
    expected = {
        "solved": estimate(rounds.solved, rounds.rule),
        "turns_per_player": estimate((rounds.cards - 1) / 3, rounds.rule),
        ("winner", 1): estimate(rounds.winner.fillna(-1).to_numpy(int) == 1, rounds.rule),
        ("verdict", "impossible"): estimate((judged.verdict == "impossible").to_numpy(bool), judged.rule),
    }
    totals = accumulate(gappy, 1, [*expected, "score"])
    for measure, by_hand in expected.items():
        assert totals.mean(measure) == pytest.approx(by_hand), measure
    assert totals.mean("score").n == 0


def test_endings_are_counted_by_outcome_rule_and_cards(gappy):
    rounds, endings = gappy.rounds.query("cell == 0"), count_endings(gappy, 0)
    by_hand = rounds.groupby([rounds.solved.astype(int), rounds["round"] % len(RULES), "cards"]).size()
    assert [endings[key] for key in by_hand.index] == by_hand.tolist()
    assert endings.sum() == 30


def test_a_paired_difference_takes_only_the_rounds_that_both_cells_have(gappy):
    cards = gappy.rounds.pivot(index=["round", "rule"], columns="cell", values="cards").dropna()
    (gap,) = paired_differences(gappy, [(1, ["cards"])], [(0, ["cards"])])
    assert gap.n == 20
    assert gap == pytest.approx(estimate(cards[1] - cards[0], cards.index.get_level_values("rule")))
