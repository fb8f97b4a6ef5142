"""Lists of rules that are longer than a run needs."""

import pytest

import solver_ai
from solver_ai import InputError
from solver_ai.masters import rule_files

RUN = {"agents": "random", "mode": "casual", "house_rules": {"card_limit": 4}}
RULES = [f"card.rank>{n}" for n in range(1, 7)] + ["card.colr == red"]


@pytest.fixture(autouse=True)
def short_head(monkeypatch):
    monkeypatch.setattr(rule_files, "ALWAYS_CHECKED", 3)


def test_a_rule_is_checked_before_any_run_plays_it(tmp_path):
    for rounds, read in ((2, 3), (5, 5)):
        with pytest.warns(UserWarning, match=f"7 rules; the first {read} were checked"):
            results = solver_ai.run(**RUN, rules=RULES, rounds=rounds, out=tmp_path)
    assert results.rounds.equals(solver_ai.run(**RUN, rules=RULES[:5], rounds=5).rounds)
    assert solver_ai.load(tmp_path).rules() == [(f"card.rank > {n}",) * 2 for n in range(1, 6)]
    with pytest.raises(InputError, match=r"rule 7.*colr"):
        solver_ai.run(**RUN, rules=RULES, rounds=7, out=tmp_path)
    assert solver_ai.load(tmp_path).planned_rounds == 5


def test_a_broken_row_is_reported_wherever_it_is(tmp_path):
    (tmp_path / "rules.txt").write_text("\n".join([*RULES[:6], "#NAME?"]))
    with pytest.raises(InputError, match="line 7"):
        solver_ai.run(**RUN, rules=tmp_path / "rules.txt", rounds=1)


def test_a_run_generates_only_the_rules_that_it_reaches_and_more_when_extended(tmp_path):
    options = {"agents": "random", "mode": "casual", "rule_count": 6}
    assert len(solver_ai.run(rounds=2, out=tmp_path, **options).rules()) == 2
    whole = solver_ai.run(rounds=9, **options)
    for rounds in (4, 9, 3):
        solver_ai.run(rounds=rounds, out=tmp_path, **options)
    stored = solver_ai.load(tmp_path)
    assert stored.rules() == whole.rules()
    assert len(whole.rules()) == 6
    assert stored.rounds.equals(whole.rounds)
    assert stored.manifest["run"] == whole.manifest["run"]


def test_another_count_of_generated_rules_is_another_run(tmp_path):
    options = {"agents": "random", "mode": "casual", "rounds": 2, "out": tmp_path}
    solver_ai.run(rule_count=6, **options)
    with pytest.raises(InputError, match="rule_count"):
        solver_ai.run(rule_count=7, **options)
