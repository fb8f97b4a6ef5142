"""Lists of rules that are longer than a run needs."""

import pytest

import solver_ai
from solver_ai import InputError
from solver_ai.masters import rule_lists

RUN = {"agents": "random", "mode": "casual", "house_rules": {"card_limit": 4}}
RULES = [f"card.rank>{n}" for n in range(1, 7)] + ["card.colr == red"]


@pytest.fixture(autouse=True)
def short_head(monkeypatch):
    monkeypatch.setattr(rule_lists, "ALWAYS_CHECKED", 3)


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
