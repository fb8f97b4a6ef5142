"""The short walk that refutes solo guesses never contradicts the exact search."""

import numpy as np

from solver_ai import compare, load_rules, parse_rule
from solver_ai.game.batch import Batch
from solver_ai.game.house_rules import make_setup
from solver_ai.game.investigator import Actions
from solver_ai.rules.equivalence import CORRECT

# Some agree only from a trail on, or differ only late or where one is unknown.
TRICKY = ["card.color == first.color", "card.color == prev.color", "card.face or position > 20"]
TRICKY += ["card.color == red and card.color == prev2.color", "card.color != black", "false", "true"]


def test_solo_answers_are_those_of_compare():
    rules = [rule for _, rule in load_rules("eleusis-llm")] + list(map(parse_rule, TRICKY))
    rows = np.arange(len(rules) ** 2)
    batch = Batch(make_setup("solo", None, None, None), rules, rows // len(rules), rows)
    batch.play(rows, batch.hidden.hands[:, 0, 0])
    guesses = dict(enumerate(rules * len(rules)))
    batch.act(rows, 0, Actions(guesses))
    expected = [
        compare(batch.secret(row), guess, main_trail=batch.table.layout(row).main_trail).equivalent
        for row, guess in guesses.items()
    ]
    assert (batch.log.feedback[:, 1] == CORRECT).tolist() == expected
    assert sum(expected) > len(rules)
