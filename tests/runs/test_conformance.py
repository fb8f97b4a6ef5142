"""One round must not give away another's secret."""

import numpy as np
import pytest

import solver_ai
from solver_ai import Actions, BatchInvestigator, Game, Guess

RED = "card.color == red"


class Onlooker(BatchInvestigator):
    def play(self, view):
        table = view.table
        assert not (table.feedback == 3).any()
        assert RED not in [guess.text for guess in table.guesses]
        assert ((table.guess >= 0) == (table.feedback >= 0)).all()
        return view.hand[:, 0]

    def act(self, view):
        return Actions({i: RED if row % 2 else "card.face" for i, row in enumerate(view.rows)})


class Peeker(BatchInvestigator):
    """Its card depends on the other rounds' trails."""

    def play(self, view):
        return view.held(view.table.accepted.sum() % view.hand_size)


def heard_the_winner(secret, layout, guesses, solved):
    return guesses[-1].feedback == "correct"


@pytest.mark.parametrize("public", [True, False])
def test_a_batch_view_shows_no_correct_guess_but_a_round_sees_its_own(public):
    house = {"public_guesses": public, "judge": f"{__name__}:heard_the_winner" if public else "solved"}
    rounds = solver_ai.run(rule=RED, agents=Onlooker, rounds=6, house_rules=house).rounds
    assert rounds.solved.tolist() == (rounds.verdict == "deducible").tolist() == [False, True] * 3
    game = Game(RED, house_rules={"public_guesses": public})
    game.play(game.view().hand[0])
    game.act(Guess(RED))
    assert [guess.feedback for guess in game.view().guesses] == ["correct"]


def test_bench_says_which_agent_uses_other_rounds(solver):
    agents = [Peeker, "tests.runs.plugins:RedFan", type("Costly", (Peeker,), {"costly": True})]
    with pytest.warns(UserWarning, match="Peeker fails the check for copying"):
        found = solver_ai.bench(agents, rule=RED, rounds=4, batch_size=np.int64(2), workers=np.int64(1))
    assert list(found.copying) == ["Peeker"]
    ran = solver("bench", "--agent", f"{__name__}:Peeker", "--rule", RED, "--rounds", 4, "--batch-size", 4)
    assert "Peeker fails the check for copying" in " ".join(ran.out.split())
