"""How solo guesses are judged. The random play that refutes them never contradicts the exact search."""

import json

import numpy as np
import pytest

from solver_ai import Draw, Guess, Investigator, compare, load, load_rules, parse_rule, run
from solver_ai.game.batch import Batch
from solver_ai.game.investigator import Actions
from solver_ai.game.setup import make_setup
from solver_ai.rules.equivalence import CORRECT

# Some agree only from a trail on, or differ only late or where one is unknown.
TRICKY = ["card.color == first.color", "card.color == prev.color", "card.face or position > 20"]
TRICKY += ["card.color == red and card.color == prev2.color", "card.color != black", "false", "true"]


@pytest.mark.parametrize("test", ["exact", "from_trail"])
def test_solo_answers_are_those_of_compare(test):
    rules = [rule for _, rule in load_rules("eleusis-llm")] + list(map(parse_rule, TRICKY))
    rows = np.arange(len(rules) ** 2)
    batch = Batch(make_setup("solo", None, None, {"guess_test": test}), rules, rows // len(rules), rows)
    batch.play(rows, batch.hidden.hands[:, 0, 0])
    guesses = dict(enumerate(rules * len(rules)))
    batch.act(rows, 0, Actions(guesses))
    trails = [batch.table.layout(row).main_trail if test == "from_trail" else () for row in rows]
    expected = [
        compare(batch.secret(row), guess, main_trail=trails[row]).equivalent for row, guess in guesses.items()
    ]
    assert (batch.log.feedback[:, 1] == CORRECT).tolist() == expected
    assert sum(expected) > len(rules)


class DeadEnder(Investigator):
    def play(self, view):
        return max(view.hand, key=lambda card: card.attributes["rank"])

    def act(self, view):
        return Guess("false") if view.main_trail[-1].attributes["rank"] == 13 else Draw()


@pytest.mark.parametrize("house_rules", [{}, {"guess_test": "from_trail"}])
def test_a_dead_end_is_not_solved_by_a_guess_that_accepts_nothing(house_rules):
    results = run(
        rule="card.rank > prev.rank", mode="solo", agents=[DeadEnder], rounds=20, house_rules=house_rules
    )
    assert results.rounds.wrong_guesses.gt(0).sum() > 15
    assert not results.rounds.solved.any()


@pytest.mark.parametrize(("mode", "test"), [("solo", "from_trail"), ("casual", "exact")])
def test_a_run_from_before_the_house_rule_opens_as_it_was_judged(tmp_path, mode, test):
    run(rule="card.face", mode=mode, agents="random", rounds=2, out=tmp_path)
    manifest = json.loads((file := tmp_path / "manifest.json").read_text())
    del manifest["configuration"]["cells"][0]["house_rules"]["guess_test"]
    file.write_text(json.dumps(manifest | {"format_version": 2}))
    assert load(tmp_path).setup().house_rules.guess_test == test
