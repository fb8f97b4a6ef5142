"""Users' Masters: choosing, adapting and judging."""

import shutil

import pytest

import solver_ai
from solver_ai import AgentError, InputError, Master
from solver_ai.studies.accumulator import accumulate

RUN = {"agents": "random", "rule": "card.face", "house_rules": {"judge": "solved"}}


class Echo(Master):
    """Its secrets show what it has seen."""

    stage = 6

    def choose(self, view):
        assert view.history["round"].tolist() == list(range(view.round))
        return [
            f"card.rank > {view.history.accepted_cards.sum() % 12}",
            f"card.rank < {view.rng.integers(2, 14)}",
        ]


class Grudging(Master):
    def __init__(self, patience=3):
        self.patience = patience

    def judge(self, secret, card, layout, rng):
        self.patience -= 1
        return self.patience >= 0 and super().judge(secret, card, layout, rng)


class Moody(Master):
    def judge(self, secret, card, layout, rng):
        return rng.random() < 0.5


def test_an_adapting_master_is_the_same_for_any_batch_workers_and_interruption(tmp_path):
    whole = solver_ai.run(**RUN, master=Echo, rounds=20)
    assert whole.rounds.rule.nunique() > 4
    assert solver_ai.run(**RUN, master=Echo, rounds=20, batch_size=4, workers=2).turns.equals(whole.turns)
    solver_ai.run(**RUN, master=Echo, rounds=9, batch_size=5, out=tmp_path)
    (tmp_path / "rounds" / "part-00000-00000000005.parquet").unlink()
    assert solver_ai.run(**RUN, master=Echo, rounds=20, out=tmp_path).rounds.equals(whole.rounds)


def test_summaries_follow_the_rules_that_an_adapting_master_played():
    results = solver_ai.run(**RUN, master=Echo, rounds=20)
    counts = {one.rule: one.solve_rate.n for one in solver_ai.summarize(results)[0].rules}
    assert counts == results.rounds.rule.value_counts().to_dict()


def test_a_master_judges_each_round_afresh_and_its_errors_are_marked():
    turns = solver_ai.run(**RUN | {"rule": "true"}, master=(Grudging, {"patience": 2}), rounds=5).turns
    assert (turns.accepted == (turns.turn <= 2)).all()
    assert (turns.slip == (turns.turn > 2)).all()


def test_a_masters_whims_do_not_depend_on_the_batch_and_its_story_can_be_told():
    one, other = (solver_ai.run(**RUN, master=Moody, rounds=6, batch_size=size) for size in (1, 6))
    assert one.turns.equals(other.turns)
    assert solver_ai.story(one, 2).accepted.tolist() == list(solver_ai.replay(one, 2).layout.accepted)


def test_a_master_from_a_file_takes_options_and_a_changed_one_cannot_resume(solver, tmp_path):
    shutil.copy(__file__, tmp_path / "mine.py")
    command = "run", "--rounds", 4, "--agent", "random", "--rule", "true", "--out", "run", "--master"
    assert solver(*command, "mine.py:Grudging,patience=1").code == 0
    assert set(solver_ai.load("run").rounds.accepted_cards) == {2}
    assert "different run" in solver(*command, "mine.py:Grudging,patience=2").err


def test_in_a_match_a_master_learns_from_its_own_rounds():
    class Counting(Master):
        stage = 2

        def choose(self, view):
            return [f"card.rank > {len(view.history)}"]

    rounds = solver_ai.match(5, masters=[Counting, "plain"], **RUN).rounds
    assert rounds[rounds.master == 2].rule.tolist() == [f"card.rank > {n}" for n in (0, 0, 2, 2, 4)]
    assert set(rounds[rounds.master == 1].rule) == {"card.face"}


@pytest.mark.parametrize(
    ("members", "error", "cause"),
    [
        ({"choose": lambda self, view: 1 / 0}, AgentError, "Master Bad in round 0: raised ZeroDivisionError"),
        ({"choose": lambda self, view: []}, AgentError, "no usable rules"),
        ({"choose": lambda self, view: None}, AgentError, "no usable rules"),
        ({"choose": lambda self, view: "published"}, AgentError, "didn't understand 'published'"),
        ({"judge": lambda *_: None}, AgentError, "judge returned 'None'"),
        ({"judge": lambda *_: {}["key"]}, AgentError, "raised KeyError"),
        ({"stage": 0}, InputError, "stage must be"),
    ],
)
def test_a_faulty_master_is_named_with_the_cause(members, error, cause):
    with pytest.raises(error, match=cause):
        solver_ai.run(**RUN, rounds=2, master=type("Bad", (Master,), members))


class Steady(Master):
    stage = 3


def test_measures_and_differences_go_by_the_rule_played():
    results = solver_ai.run(**RUN, sweep={"master": ["plain", Steady, Echo]}, rounds=20, batch_size=8)
    rounds = results.rounds.query("cell == 2")
    played = [results.rules(2)[place][1] for place in results.rule_places(2, rounds["round"].to_numpy())]
    assert played == rounds.rule.tolist()
    sums = accumulate(results, 2, ["accepted_cards"]).moments["accepted_cards"][1]
    assert sums.tolist() == rounds.groupby("rule", sort=False).accepted_cards.sum().tolist()
    with pytest.raises(InputError, match="cells 0 and 2"):
        solver_ai.differences(results)
    alike = solver_ai.run(**RUN, sweep={"master": ["plain", Steady]}, rounds=20, batch_size=8)
    gap = solver_ai.differences(alike, "accepted_cards").loc[1]
    assert (gap.rounds, gap.accepted_cards) == (20, 0)
