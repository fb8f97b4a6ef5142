"""Generated rules."""

import re
from itertools import combinations

import pytest

import solver_ai
from solver_ai.masters import generator
from solver_ai.studies.difficulty_model import shape_of


@pytest.mark.parametrize("deck", ["standard", "shapes"])
def test_generated_rules_are_varied_distinct_and_free_of_warnings(deck):
    rules = [rule for _, rule in solver_ai.generate(60, seed=2, deck=deck)]
    assert len(set(map(shape_of, rules))) > 15
    assert not any(solver_ai.check(rule).warnings for rule in rules)
    assert not any(solver_ai.compare(one, other).equivalent for one, other in combinations(rules, 2))


def test_generated_rules_are_worded_as_a_person_would():
    texts = "\n".join(rule.text for _, rule in solver_ai.generate(200, seed=0))
    assert not re.findall(
        r"<= 0\b|!= (?:odd|even|red|black)|card\.rank % 13|\d \* card\.rank (?:not )?in", texts
    )


def test_a_seed_decides_the_rules_and_more_of_them_extend_the_list():
    assert (
        solver_ai.generate(30, seed=1)[:10]
        == solver_ai.generate(10, seed=1)
        != solver_ai.generate(10, seed=2)
    )


def test_generate_screens_by_tier(solver):
    easy, hard = (
        solver("generate", "--count", 6, "--tier", t, "--json").json["rules"] for t in ("easy", "hard")
    )
    ratings = solver_ai.rate([(r["name"], r["rule"]) for r in easy + hard], precision=100).frame.difficulty
    assert ratings[:6].max() < ratings[6:].min()
    assert "did you mean 'hard'" in solver("generate", "--tier", "hrad").err


def test_a_deck_with_next_to_no_playable_rules_is_refused_with_the_cause(tmp_path, monkeypatch):
    monkeypatch.setattr(generator, "FIRST_TRIES", 100)
    (tmp_path / "words.toml").write_text(f"copies = 4\n[attributes]\nw = {[f'v{n}' for n in range(100)]}")
    with pytest.raises(solver_ai.InputError, match=r"not 20: .* too few or too many cards"):
        solver_ai.generate(20, deck=tmp_path / "words.toml")
