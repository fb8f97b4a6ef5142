"""The benchmark `solver-1`: its frozen files and deals, its protocol, scores, cards and leaderboard."""

import hashlib
import json
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import solver_ai
from experiments import build_benchmark, leaderboard
from experiments.family_rules import FAMILIES
from solver_ai import Draw, Game, Guess, InputError, Investigator, benchmark_rounds, benchmark_score
from solver_ai.masters.behaviours import Behaviours
from solver_ai.studies.benchmark import FILES, Protocol

SMALL = "bench", "--benchmark", "solver-1", "--size", "small", "--workers", 1
TABLES = {split: pd.read_csv(file) for split, file in FILES.items()}
# These never change. Other files or deals are another benchmark, with another name.
DIGESTS = {
    "train": "f70039efa9620943",
    "dev": "80f87de626def3b4",
    "test": "1c3176974bc237b9",
    "reserve": "45d9f1682cc5c873",
}
DIGEST = "67ac5cfd61cef959ae1360c9d13296fdb22d56188125fcacbfe339ee6405a33b"
DEALS, FIRST_DRAW = "a73f204cad8633dc", "b9876907892d7d0a"


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@pytest.fixture(scope="module")
def rules():
    return {split: [rule for _, rule in solver_ai.load_rules(file)] for split, file in FILES.items()}


@pytest.fixture(scope="module")
def small():
    return solver_ai.bench(["confirmer", "random"], benchmark="solver-1", size="small")


def test_the_files_are_frozen():
    assert {split: digest(file.read_text("utf-8")) for split, file in FILES.items()} == DIGESTS
    assert Protocol().identity()["digest"] == DIGEST


class Oldest(Investigator):
    batch_size = 1000

    def play(self, view):
        return view.hand[0]


def test_the_deals_the_verdicts_and_the_private_draws_are_frozen():
    turns = solver_ai.bench(Oldest, benchmark="solver-1").results.turns
    assert digest(str(list(zip(turns.card, map(int, turns.accepted), strict=True)))) == DEALS
    assert digest(" ".join(benchmark_rounds(seed=1).rule_name)) == FIRST_DRAW


def test_no_behaviour_is_in_two_splits_or_in_the_older_suites(rules):
    older = [rule for suite in build_benchmark.OTHER_SUITES for _, rule in solver_ai.load_rules(suite)]
    lists = {"dev": rules["dev"], "test": rules["test"], "older": older, **rules}
    known = {name: Behaviours(own) for name, own in lists.items()}
    for one, other in combinations(lists, 2):
        assert [rule for rule in lists[one] if rule in known[other]] == [], (one, other)
    assert solver_ai.parse_rule(f"not (not ({rules['train'][0]})) and card.rank > 0") in known["train"]


def test_the_rules_are_playable_and_written_as_results_store_them(rules):
    for split, own in rules.items():
        assert [rule.text for rule in own] == TABLES[split].rule.tolist()
        assert [rule for rule in own[:: len(own) // 100] if solver_ai.check(rule).warnings] == []


def test_the_splits_have_their_sizes_levels_sources_and_kinds(rules):
    train, dev, test, _ = TABLES.values()
    assert len(train) >= 4000
    assert (dev.groupby("level").size().tolist(), test.groupby("level").size().tolist()) == (
        [50] * 5,
        [100] * 5,
    )
    assert {*train.source} == {*test.source} == {"generator", "people", *FAMILIES}
    trained = {solver_ai.kind_of(rule) for rule in rules["train"] + rules["dev"]}
    assert [solver_ai.kind_of(rule) not in trained for rule in rules["test"]] == test.new_kind.tolist()
    assert test.new_kind.sum() == 80
    references = benchmark_rounds().groupby("level").reference.mean()
    assert references.is_monotonic_decreasing
    assert references.min() > 8


def test_a_private_set_has_new_rules_of_the_same_make_up():
    public, one, other = (benchmark_rounds(seed=seed) for seed in (0, 1, 2))
    make_up = ["round", "seed", "level", "new_kind"]
    assert one[make_up].equals(public[make_up])
    assert (one.rule.nunique(), one.rule.isin(public.rule).any()) == (500, False)
    assert (one.rule == other.rule).mean() < 0.35
    assert benchmark_rounds(size="small", seed=1).equals(one[:100])


def test_the_listed_rounds_are_those_that_bench_plays(small):
    listed, played = benchmark_rounds(size="small"), small.results.rounds.query("cell == 0")
    assert (listed.rule.tolist(), listed.level.value_counts().tolist()) == (played.rule.tolist(), [20] * 5)
    row = listed.iloc[37]
    game = Game(row.rule, "solo", seed=row.seed, round=row["round"])
    assert game.layout.cards[0].code == small.results.turns.query("round == 37").card.iloc[0]


def test_the_reference_scores_100_and_the_score_is_a_ratio_of_totals(small):
    listed = benchmark_rounds("solver-1", "dev")
    perfect = benchmark_score(listed.assign(score=listed.reference))
    assert np.allclose([one[:3] for one in (perfect.score, *perfect.levels.values())], 100)
    points = small.results.rounds.query("cell == 0").score.sum()
    score = small.scores["confirmer"].score
    assert score.mean == pytest.approx(100 * points / benchmark_rounds(size="small").reference.sum())
    assert score.low < score.mean < score.high
    assert benchmark_score(small.results, 1).score[:3] == (0, 0, 0)
    assert small.differences.benchmark_score[0] == pytest.approx(score.mean)


def test_the_interval_is_as_wide_as_a_bootstrap_over_rules(small):
    rounds = benchmark_rounds(size="small").assign(score=small.results.rounds.score[:100].to_numpy(float))
    draws = np.random.default_rng(0).integers(100, size=(2000, 100))
    ratios = 100 * rounds.score.to_numpy()[draws].sum(axis=1) / rounds.reference.to_numpy()[draws].sum(axis=1)
    assert benchmark_score(rounds).score.interval == pytest.approx(np.quantile(ratios, [0.025, 0.975]), abs=1)


@pytest.mark.parametrize(
    "change",
    [{"seed": 1}, {"mode": "casual"}, {"house_rules": {"guess_test": "from_trail"}}, {"rules": "novel"}],
)
def test_other_rounds_get_no_score(change):
    options = {"mode": "solo", "rules": "solver-1-dev", "rounds": 5, "agents": "random"}
    assert benchmark_score(solver_ai.run(**options)).score.n == 5
    with pytest.raises(InputError, match="solver-1"):
        benchmark_score(solver_ai.run(**options | change))


@pytest.mark.parametrize("rounds", ["folder", pd.DataFrame({"score": [1]})])
def test_what_is_no_table_of_rounds_gets_no_score(rounds):
    with pytest.raises(InputError, match="columns"):
        benchmark_score(rounds)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--benchmark solver-2", "solver-1"),
        ("--benchmark solver-1 --split train", "dev or test"),
        ("--benchmark solver-1 --size big", "small or full"),
        ("--benchmark solver-1 --split dev --seed 3", "private"),
        ("--benchmark solver-1 --rounds 0", "rounds"),
        ("--benchmark solver-1 --mode casual", "mode"),
        ("--benchmark solver-1 --rules novel", "rules"),
        ("--benchmark solver-1 --deck shapes", "deck"),
        ("--benchmark solver-1 --set guess_test=from_trail", "house_rules"),
        ("--benchmark solver-1 --mixed", "mixed"),
        ("--size small", "--benchmark"),
    ],
)
def test_what_would_change_the_protocol_is_refused(solver, tmp_path, arguments, cause):
    refused = solver("bench", *arguments.split())
    assert (refused.code, cause in refused.err, list(tmp_path.iterdir())) == (2, True, [])


def test_a_stopped_run_resumes_and_a_small_one_grows(tmp_path):
    def stop(done, total):
        if done >= 200:
            raise KeyboardInterrupt

    options, done = {"agents": "confirmer", "benchmark": "solver-1", "split": "dev"}, []
    solver_ai.bench(**options, size="small", out=tmp_path)
    with pytest.raises(KeyboardInterrupt):
        solver_ai.bench(**options, out=tmp_path, progress=stop)
    resumed = solver_ai.bench(**options, out=tmp_path, progress=lambda count, total: done.append(count))
    assert done == [200, 300, 400, 500]
    assert resumed.cards == solver_ai.bench(**options).cards
    assert benchmark_score(solver_ai.load(tmp_path)) == resumed.scores["confirmer"]


def test_the_command_stores_a_card_that_the_leaderboard_takes(solver):
    arguments = *SMALL, "--seed", 5, "--agent", "human,skill=0.25", "--out", "run"
    found = solver(*arguments, "--json").json
    (agent,), card = found["agents"], json.loads(Path("run/card-0-small.json").read_text())
    assert found["cards"] == [card]
    assert all(agent[key] == card[key] for key in ("benchmark_score", "benchmark_score_ci", "levels"))
    assert (card["digest"], card["seed"], card["options"]) == (DIGEST, 5, {"skill": "0.25"})
    assert "nível 5" in solver(*arguments, "--lang", "pt").out
    page = leaderboard.page([card | {"agent": "<b>|"}])
    assert "private seed 5, 100 rounds" in page
    assert r"| \<b\>\| | grammar |" in page


@pytest.mark.parametrize("text", ["{", "[]", "{}", None])
def test_the_leaderboard_refuses_what_is_no_card_of_this_benchmark(small, tmp_path, text):
    (tmp_path / "odd.json").write_text(text or json.dumps(small.cards[0] | {"digest": "0"}))
    with pytest.raises(SystemExit, match=r"odd\.json"):
        leaderboard.read_cards(tmp_path)


def test_the_committed_leaderboard_is_that_of_the_committed_cards():
    page = leaderboard.page(leaderboard.read_cards(leaderboard.CARDS))
    assert (leaderboard.RESULTS / "leaderboard.md").read_text("utf-8") == page


class Crammer(Oldest):
    fitted_to = "eleusis-llm"

    def act(self, view):
        return Guess("card.face") if view.cards_played == 2 else Draw()


def test_flattered_agents_are_marked_on_any_rules(solver):
    played = ["card.rank >= 11", "card.rank in {2, 5, 6}"]
    found = solver_ai.bench([Crammer, "confirmer", "random"], rules=played, rounds=2, mode="solo")
    assert found.agents.shares_grammar.tolist() == [False, True, False]
    assert found.agents.fitted_rules.tolist() == [1, 1, 0]
    said = solver("bench", "--agent", "confirmer", "--rules", "eleusis-llm", "--rounds", 26).out
    assert "confirmer: it was fitted to 26 of the rules played" in said


@pytest.mark.parametrize("rule", ["card.color == red and card.parity != prev.parity", "card.face"])
def test_the_baseline_solves_rules_made_of_the_training_rules_parts(rule):
    assert solver_ai.run(rule=rule, agents="recombiner", mode="solo", rounds=4).rounds.solved.all()


def test_the_baseline_conforms():
    assert solver_ai.check_agent("recombiner").passed


def test_a_small_build_keeps_its_rules_apart_and_stores_references(tmp_path):
    rules = pd.concat(TABLES.values(), ignore_index=True)[["rule", "source", "kind", "cards"]]
    files = build_benchmark.splits(rules, 0.04)
    assert not pd.concat(files.values()).rule.duplicated().any()
    build_benchmark.write({"test": files["test"]}, tmp_path, 1)
    built = pd.read_csv(tmp_path / FILES["test"].name)
    assert built.columns.tolist() == TABLES["test"].columns.tolist()
    assert built.reference_0[built.level == 1].mean() > built.reference_0[built.level == 5].mean()
