"""The model of people: its prices, its moves, its judging, and fitting it to rounds."""

import json

import numpy as np
import pytest

import solver_ai
from experiments.laboratory.testing import play_task
from experiments.recovery import OTHER, simulated
from solver_ai import Game, InputError, Person, Profile, parse_rule
from solver_ai.people.ideas import ideas_of
from solver_ai.people.profile import PARAMETERS, SHIPPED

ROW = np.zeros(1, np.int64)


def price(text):
    rule = parse_rule(text)
    return ideas_of(rule.deck).price(rule, Profile())


def solved(rule, deck=None):
    return solver_ai.run(rule=rule, deck=deck, agents="human", rounds=60, workers=1).rounds.solved.mean()


@pytest.mark.parametrize(
    "rule",
    [
        "card.suit == spades or card.rank >= 8",
        "if prev.color == red then card.rank > prev.rank else card.rank < prev.rank",
        "if position % 2 == 0 then card.rank > prev.rank else card.rank < prev.rank",
        "(card.color == red) == (streak(it.color == black) == count(it.color == red) + 1)",
        "if position <= 4 then card.color == red else card.color != prev.color",
    ],
)
def test_short_rules_of_many_forms_are_within_reach(rule):
    assert solved(rule) > 0.2


def test_people_err_as_in_the_laboratory():
    found = play_task([rule for _, rule in solver_ai.load_rules("box")], {}, 10)
    assert 0.25 < found["contradicts"].mean < 0.45
    assert 0.58 < found["idea_accepts"].mean < 0.70
    assert 0.15 < found["kept_refuted"].mean < 0.35


def test_each_habit_has_its_own_effect():
    rules, careful = (
        [rule for _, rule in solver_ai.load_rules("eleusis-llm")],
        {"overlooking": 1e-9, "holding": 1e-9},
    )
    changes = {}, {"overlooking": 0.3}, {"holding": 0.99}, {"confirming": -3}
    plain, overlooking, holding, doubting = (play_task(rules, careful | change, 6) for change in changes)
    assert plain["contradicts"].mean < 0.08 < 0.2 < overlooking["contradicts"].mean
    assert plain["kept_refuted"].mean < 0.05 < 0.4 < holding["kept_refuted"].mean
    assert doubting["idea_accepts"].mean < 0.3 < plain["idea_accepts"].mean


def test_prices_follow_meaning_and_reach_unlisted_rules():
    assert price("card.color == red") == price("not (card.suit in {spades, clubs})")
    assert price("card.face and card.color == black") < price("prime(card.rank + prev.rank)") < 99
    assert price("card.rank % 3 == 0") < price("card.rank % 3 == 1")
    assert price("card.rank > prev.rank or prev.rank == king") < price("card.rank > prev.rank") + 2


def test_prices_follow_general_ideas():
    uno, unlike = (f"card.suit == prev.suit or card.rank {sign} prev.rank" for sign in ("==", "<"))
    assert price(uno) - price("card.rank == prev.rank") < price(unlike) - price("card.rank < prev.rank")
    assert price("card.rank % 3 == 0") + 4 < min(price(f"card.rank % {k} == 1") for k in (3, 4))
    assert price("card.rank % 5 == 1") == price("card.rank in {1, 6, 11}")  # three ranks, and no arithmetic
    assert price("card.rank < prev.rank") + 2 < price("card.rank < prev2.rank")
    both = "card.face and card.color == black"
    assert price(both) < price(f"not ({both})") < price(both) + 3
    assert price("card.face != (card.suit == hearts)") == price("card.face == (card.suit == hearts)")
    steady, halting = (f"(card.rank - prev.rank) % 13 repeats {steps}" for steps in ([1, 2], [0, 3]))
    assert price(steady) + 1 < price(halting)


def test_the_chances_of_a_move_add_up():
    game = Game("card.face", seed=3)
    chances = Person().play_chances(game.batch.peek(ROW, game.seat))
    assert chances.sum() == pytest.approx(1)
    assert np.count_nonzero(chances) == len(game.view().hand)
    game.play(game.view().hand[0])
    options = Person().options(game.batch.peek(ROW, game.seat))
    assert 0 < options.guesses.sum() + options.swap.sum() < 1


def test_a_round_does_not_depend_on_its_batch():
    class Alone(Person):
        batch_size = 1

    rules = ["card.suit != prev.suit", "card.rank in 5..9"]
    one, other = (
        solver_ai.run(rules=rules, agents=kind, rounds=6, workers=1).turns for kind in (Person, Alone)
    )
    assert one[["card", "action", "guess"]].equals(other[["card", "action", "guess"]])


def test_people_wait_for_some_evidence_and_skill_helps():
    slow, quick = (
        solver_ai.run(
            rule="card.face", agents=f"human,skill={skill}", rounds=100, workers=1
        ).rounds.cards.mean()
        for skill in (0, 1)
    )
    assert 3.5 < quick < slow


def test_skill_raises_the_solo_score():
    poor, middling, good = (
        solver_ai.run(
            rules="eleusis-llm", mode="solo", agents=f"human,skill={skill}", rounds=520, workers=1
        ).rounds.score.mean()
        for skill in (0, 0.5, 1)
    )
    assert poor + 2 < middling < good - 0.3


def test_a_table_calls_impossible_what_it_would_never_think_of():
    rounds = solver_ai.run(
        rule="(card.rank * prev.rank + position) % 7 < 3", agents="random", rounds=12, workers=1
    ).rounds
    assert set(rounds.verdict[~rounds.solved]) == {"impossible"}


def test_hunches_find_a_plain_rule():
    class Hunching(solver_ai.BatchInvestigator):
        def play(self, view):
            self.hunches = solver_ai.Hunches(view)
            return solver_ai.most_informative(view, self.hunches.accept_chances(view.rows))

        def act(self, view):
            hunches = solver_ai.Hunches(view)
            hunches.think(view)
            leaders = hunches.leaders(view.rows)
            assert leaders.accepts.shape == (len(view), 52)
            from_the_end = hunches.accept_chances(view.rows - len(view.table.cards))
            assert (from_the_end == hunches.accept_chances(view.rows)).all()
            return solver_ai.Actions(leaders.guesses(leaders.confidence > 0.5))

    assert solver_ai.run(rule="card.color == red", agents=Hunching, rounds=4, workers=1).rounds.solved.all()


def test_the_shipped_profile_says_what_was_fitted():
    entries = json.loads(SHIPPED.read_text("utf-8"))["parameters"]
    assert entries.keys() == PARAMETERS.keys()
    assert entries["trust"]["interval"][0] < entries["trust"]["value"] < entries["trust"]["interval"][1]
    assert not entries["caution"]["fitted"]


@pytest.mark.parametrize(
    ("given", "cause"),
    [({"cuation": 0.2}, "caution"), ({"trust": 1}, "under 1"), ({"ideas": "9"}, "number"), (3, "int")],
)
def test_a_bad_profile_names_its_fault(given, cause):
    with pytest.raises(InputError, match=cause):
        Profile(given)


def test_fit_finds_other_players_and_its_file_is_a_profile(tmp_path, solver):
    fitted = solver_ai.fit(simulated(1, 60), tmp_path / "table.json")
    for name, found in fitted.parameters.items():
        assert abs(found.mean - OTHER[name]) < abs(Profile()[name] - OTHER[name]), name
    fresh = simulated(2, 20)
    assert (
        solver_ai.log_likelihood(fresh, tmp_path / "table.json").sum() > solver_ai.log_likelihood(fresh).sum()
    )
    assert fitted.simulated
    assert "no evidence about people" in fitted._repr_html_()
    assert "guess sooner" in " ".join(fitted.findings())
    assert "--profile" in fitted._repr_html_()
    agent = f"human,profile={tmp_path / 'table.json'}"
    assert (
        solver("run", "--agent", agent, "--rule", "card.face", "--rounds", 4, "--out", tmp_path / "run").code
        == 0
    )
    assert solver("fit", tmp_path / "run", "--json").json["rounds"] == 4
    (tmp_path / "notes.txt").write_text("mine")
    assert solver("fit", tmp_path / "run", "--out", tmp_path / "notes.txt").code == 2
    assert solver("rate", "card.face", "--profile", tmp_path / "notes.txt").code == 2


def test_fit_takes_games_from_paper(tmp_path):
    (tmp_path / "games.csv").write_text("Rule,Players,Cards\ncard.color == red,4,2D 5H [3S] KD\n")
    fitted = solver_ai.fit(solver_ai.import_playtests(tmp_path / "games.csv", tmp_path / "games").results)
    assert (fitted.rounds, fitted.moves, fitted.simulated) == (1, 3, False)
    assert fitted.profile["caution"] == pytest.approx(Profile()["caution"], abs=0.01)
    assert [said.code for said in fitted.findings()] == [
        "people.no_difference",
        "people.too_few",
        "people.silent",
    ]
