"""The diagnosis of agents: their cards, their guesses and their timing."""

import math
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import solver_ai
from experiments.studies import language_models
from solver_ai import Draw, Guess, InputError, Investigator, diagnose
from solver_ai.runs.replay import hands_in, played_again
from solver_ai.studies.diagnosis import observe, sentence

from .flawed import Forgetful, Late, RandomCards

TESTS, RED = Path(__file__).parents[1], "card.color == red"
NEARLY_RED = "card.color == red or position == 40"  # wrong, though no table of 25 cards says so


def scripted(guesses, confidence=None):
    """An agent that plays its oldest card, and guesses `guesses[cards on the table]`."""

    class Scripted(Investigator):
        def play(self, view):
            return view.hand[0]

        def act(self, view):
            guess = guesses.get(view.cards_played)
            return Guess(guess, confidence) if guess else Draw()

    return Scripted


def only(results):
    (row,) = diagnose(results).agents.to_dict("records")
    return row


def first_lead(found):
    """[round] the cards on the table when the secret first led."""
    return found.rounds.query("figure == 'turns_before_lead'").groupby("round").total.first() + 1


def test_each_flawed_bayes_is_diagnosed_with_its_own_flaw_alone():
    tables = {"agents": [["bayes"], [RandomCards], [Forgetful], [Late]]}
    results = solver_ai.run(mode="solo", rounds=40, rule_count=40, seed=2, sweep=tables)
    found = (diagnosis := diagnose(results)).agents
    assert found.flaws.tolist() == [[], ["information"], ["contradicting_guesses"], ["cards_late"]]
    said = [sentence(row) for row in found.to_dict("records")]
    for one, words in zip(said, ["no flaw", "choice of cards", "contradict", "waiting"], strict=True):
        assert words in one
    assert "demora" in said[-1].worded("pt")
    panels = solver_ai.plot_diagnosis(diagnosis).axes
    marked = [[line.get_ydata()[0] for line in ax.lines if line.get_marker() == "D"] for ax in panels]
    assert marked == [[1], [2], [], [3]]


def test_in_a_race_too_each_flawed_bayes_has_its_own_as_the_main_flaw():
    tables = {"agents": [["bayes"], [RandomCards], [Forgetful], [Late]]}
    flaws = diagnose(solver_ai.run(rounds=40, rule_count=40, seed=2, sweep=tables)).agents.flaws
    assert [own[:1] for own in flaws] == [[], ["information"], ["contradicting_guesses"], ["cards_late"]]


def test_a_refuted_behaviour_is_repeated_in_any_wording_and_confidence_is_held_to_account():
    reworded = "position == 40 or card.suit in {hearts, diamonds}"
    agent = scripted({2: NEARLY_RED, 3: reworded, 4: "card.color == black", 5: RED}, 0.75)
    row = only(solver_ai.run(rule=RED, mode="solo", agents=[agent], rounds=6))
    assert (row["repeated_guesses"], row["contradicting_guesses"], row["overconfidence"]) == (0.25, 0.25, 0.5)
    assert row["repeated_guesses_low"] < 0.25 < row["repeated_guesses_high"]


@pytest.mark.parametrize(("public", "repeated"), [(True, 3 / 4), (False, 1 / 4)])
def test_a_seat_is_judged_only_on_the_guesses_that_it_heard(public, repeated):
    agent = scripted(dict.fromkeys([2, 3, 4, 5], NEARLY_RED))  # seats 0, 1, 2, and 0 again
    results = solver_ai.run(rule=RED, agents=[agent], rounds=2, house_rules={"public_guesses": public})
    assert only(results)["repeated_guesses"] == repeated


def test_the_masters_slips_are_not_held_against_a_guess():
    game = {"rule": RED, "mode": "solo", "rounds": 6, "house_rules": {"slip_rate": 0.2}}
    results = solver_ai.run(**game, agents=[scripted({15: NEARLY_RED, 16: "card.color == black", 17: RED})])
    assert results.turns.query("turn < 15").slip.sum() > 6
    assert only(results)["contradicting_guesses"] == pytest.approx(1 / 3)


def test_a_guess_may_suppose_as_many_slips_as_the_table_leads_one_to_expect():
    game = {"mode": "solo", "rounds": 26, "rules": "eleusis-llm", "house_rules": {"slip_rate": 0.1}}
    assert only(solver_ai.run(**game))["contradicting_guesses"] < 0.1


@pytest.mark.parametrize(("guesses", "until"), [({20: RED}, 20), ({20: "card.face"}, 20), ({}, 31)])
def test_lateness_runs_from_the_lead_to_the_next_guess_or_the_end(guesses, until):
    found = diagnose(solver_ai.run(rule=RED, mode="solo", agents=[scripted(guesses)], rounds=5))
    assert first_lead(found).max() < 12
    assert found.agents.cards_late[0] == pytest.approx(until - first_lead(found).clip(lower=2).mean())


def test_an_early_guess_is_not_late_and_a_secret_that_never_leads_counts_for_nothing():
    game = {
        "rule": "card.rank in {2, 3, 9, 12}",
        "mode": "solo",
        "rounds": 3,
        "house_rules": {"card_limit": 3},
    }
    assert only(solver_ai.run(**game, agents=[scripted({2: game["rule"]})]))["cards_late"] == 0
    assert math.isnan(only(solver_ai.run(**game, agents=[scripted({})]))["cards_late"])


def test_at_a_shared_table_an_agent_waits_only_from_its_own_turn():
    eager = scripted(dict.fromkeys(range(26), "card.rank == 1 and position == 40"))
    found = diagnose(solver_ai.run(rule=RED, agents=[eager, "random", "random"], rounds=4)).agents
    assert found.cards_late[0] == 0
    assert found.cards_late[1] > 10


def test_a_cards_worth_is_that_of_the_story_and_owes_nothing_to_the_secret():
    results = solver_ai.run(rule=RED, mode="solo", agents=[scripted({3: "card.face", 9: RED})], rounds=1)
    played, told = solver_ai.replay(results, 0), solver_ai.story(results, 0)
    assert only(results)["information"] == pytest.approx(
        told.information.sum() / told.best_information.sum(), abs=0.02
    )
    hands, other = hands_in(*played_again([played])), played.outcome | {"rule": "card.rank > prev.rank"}
    true, false = (
        observe([one], [hands]).query("figure == 'information'")[["total", "weight"]].to_numpy().tolist()
        for one in (played, replace(played, outcome=other))
    )
    assert true == false


def test_the_first_rounds_of_each_cell_are_diagnosed_whatever_the_shards(solver):
    game = {"rules": "eleusis-llm", "rounds": 8, "sweep": {"mode": ["casual", "cooperative"]}}
    whole, _ = solver_ai.run(**game), solver_ai.run(**game, batch_size=3, out="run")
    pd.testing.assert_frame_equal(diagnose(whole, 5).agents, diagnose("run", 5).agents)
    agents = solver("diagnose", "run", "--rounds", 5, "--json").json["agents"]
    assert [(one["agent"], one["swept"], one["rounds"]) for one in agents] == [
        ("bayes", "mode=casual", 5),
        ("bayes", "mode=cooperative", 5),
    ]
    for name in ("information", "contradicting_guesses", "repeated_guesses", "cards_late"):
        assert agents[0][f"{name}_ci"][0] <= agents[0][name] <= agents[0][f"{name}_ci"][1]
    assert "first 5 rounds" in solver("diagnose", "run", "--rounds", 5).out
    assert "nenhum defeito" in solver("diagnose", "run", "--lang", "pt").out


def test_matches_are_diagnosed_as_one_run(tmp_path):
    solver_ai.match(agents=["bayes", "random", "random"], players=3, rule=RED, matches=2, out=tmp_path)
    found = diagnose(tmp_path).agents
    assert sorted(found.agent) == ["bayes", "random"]
    assert found.information.notna().all()


@pytest.mark.filterwarnings("ignore:.*partial run")
@pytest.mark.parametrize(
    ("folder", "hands"),
    [("1", True), ("2/run", True), ("2/played", True), ("2/served", False), ("2/imported", False)],
)
def test_what_releases_stored_is_diagnosed(folder, hands, solver):
    agents = solver("diagnose", TESTS / f"format-{folder}", "--json").json["agents"]
    assert {one["information"] is not None for one in agents} == {hands}
    nicknamed = {"2/played": ["person:Ana"], "2/served": ["person:Bia"]}.get(folder, [])
    assert [one["agent"] for one in agents if ":" in one["agent"]] == nicknamed


def test_people_on_paper_count_as_one_and_have_all_but_information(tmp_path):
    guesses = "Ana @3: card.color == black; Rui @4: card.color == black; Rui: card.face"
    cards = "2D 5H [3S] KD [9C] 7H 8D [QS] AH [4C] 10H JD"
    (tmp_path / "games.csv").write_text(
        f'Rule,Players,Cards,Guesses,Winner\n{RED},"Ana, Rui, Bia",{cards},{guesses},Bia\n'
    )
    results = solver_ai.import_playtests(tmp_path / "games.csv").results
    row = only(results)
    assert (row["agent"], row["contradicting_guesses"], row["repeated_guesses"]) == ("person", 1, 0.5)
    assert math.isnan(row["information"])
    assert row["cards_late"] >= 0
    assert "Cards late" in solver_ai.report(results, tmp_path / "r.html").read_text("utf-8")


def test_bad_input_is_refused(solver):
    results = solver_ai.run(rule=RED, agents=["random"], rounds=1, log="rounds", out="run")
    for arguments, cause in [
        (["run"], "no turn log"),
        (["run", "--rounds", 0], "at least 1"),
        (["nowhere"], "holds no Solver run"),
    ]:
        finished = solver("diagnose", *arguments)
        assert (finished.code, cause in finished.err) == (2, True)
    with pytest.raises(InputError, match="cell 3"):
        diagnose(results, cells=[3])


def test_a_models_file_of_turns_gives_the_diagnosis_of_the_same_rounds_in_a_run():
    rule, agent = dict(solver_ai.load_rules("eleusis-llm"))["only_red_cards"], scripted({9: RED}, 0.5)
    game = {"mode": "solo", "house_rules": {"guess_test": "from_trail"}}
    results, rows = solver_ai.run(rule=rule, agents=[agent], rounds=3, **game), []
    for round in range(3):
        told = solver_ai.story(results, round)
        turns = told.iloc[1:].assign(opening=told.card[1], round=round, turn=told.index[1:] - 1)
        rows.append(turns.assign(guess=turns.feedback.map({"correct": "right"}), confidence=5))
    turns = pd.concat(rows).assign(model="Scripted", rule="only_red_cards")
    found = language_models.diagnosed(turns)
    for name in language_models.DIAGNOSED:
        assert found.agents[name][0] == pytest.approx(only(results)[name])
    assert language_models.scored(turns, found).score.tolist() == results.rounds.score.tolist()
