"""Rounds that people played, compared with simulated ones."""

import pytest

import solver_ai
from solver_ai.studies.real_vs_simulated import FEWEST_ROUNDS, real_play

RULE = "card.color == red"
REDS = [rank + suit for suit in "HD" for rank in ["A", *map(str, range(2, 11)), "J", "Q", "K"]]


def noted(folder, games, cards, winner="<b>Ana", out=None):
    """Made-up games that all took so many cards."""
    row = f"{RULE};3;{' '.join(REDS[:cards])};{winner}\n"
    (folder / "games.csv").write_text("Rule;Players;Cards;Winner\n" + row * games)
    return solver_ai.import_playtests(folder / "games.csv", out).results


@pytest.fixture(scope="module")
def simulated():
    return solver_ai.run(rule=RULE, players=3, rounds=40, agents="bayes")


@pytest.mark.parametrize(
    ("games", "cards", "winner", "finding"),
    [
        (FEWEST_ROUNDS - 1, 24, "Ana", "too_few"),
        (FEWEST_ROUNDS, 24, "", "too_few"),
        (FEWEST_ROUNDS, 24, "Ana", "slower"),
        (FEWEST_ROUNDS, 2, "Ana", "faster"),
    ],
)
def test_the_finding(tmp_path, simulated, games, cards, winner, finding):
    real = real_play([noted(tmp_path, games, cards, winner)], [simulated], "no-such-agent")
    assert real.finding.code == f"real_play.{finding}"


def test_a_run_at_another_table_is_not_the_spread(tmp_path):
    other = solver_ai.run(rule=RULE, players=4, rounds=40, agents="bayes")
    (one,) = real_play([noted(tmp_path, 1, 5)], [other], "random").rounds
    assert one.spread.agents == "random"


def test_a_report_on_several_folders(tmp_path, simulated):
    for name, games in (("monday", 2), ("tuesday", 1)):
        noted(tmp_path, games, 9, out=tmp_path / name)
    runs = [tmp_path / "monday", tmp_path / "tuesday", tmp_path / "monday", simulated]
    page = solver_ai.report(runs, tmp_path / "all.html").read_text("utf-8")
    assert "Rounds that people played: 3." in page
    assert "Too few to tell" in page
    assert "Rounds: 40." in page
    assert "<b>Ana" not in page


def test_a_rule_that_the_simulation_never_solves_is_pointed_out(tmp_path, simulated):
    class Silent(solver_ai.Investigator):
        def play(self, view):
            return view.hand[0]

        def act(self, view):
            return solver_ai.Draw()

    games = noted(tmp_path, 1, 5)
    never, usual = (str(list(real_play([games], runs, Silent).parts())) for runs in ([], [simulated]))
    assert "never solved" in never
    assert "never solved" not in usual
