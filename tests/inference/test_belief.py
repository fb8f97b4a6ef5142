"""Probabilities, slips, suppositions, and the parts that users replace."""

import math

import numpy as np
import pytest

import solver_ai
from solver_ai import Grammar, Prior, Proposer, parse_layout, parse_rule
from solver_ai.inference.arithmetic import Arithmetic
from solver_ai.inference.proposers import Standing
from solver_ai.rules.editing import apply, feature

from .test_inference import belief_at, random_layout

ROW = np.array([0])
WILD = "card.rank * card.rank % 7 < prev.rank % 5 + 2"


class Hint(Proposer):
    def propose(self, standing, rng):
        return [WILD]


class NoColours(Prior):
    def bits(self, rule):
        return math.inf if "color" in rule.text or "suit" in rule.text else len(rule.text) / 4


@pytest.mark.parametrize("slip_rate", [0, 0.05])
def test_the_probabilities_and_the_unknown_share_sum_to_one(slip_rate):
    for seed, (_, secret) in enumerate(solver_ai.generate(30, seed=6)):
        belief = belief_at(random_layout(secret, 2 + 2 * seed % 37, seed), slip_rate=slip_rate)
        chances = [hypothesis.probability for hypothesis in belief.hypotheses(0, 200)]
        assert chances == sorted(chances, reverse=True)
        assert sum(chances) + belief.unknown(ROW)[0] == pytest.approx(1, abs=0.01)
        assert sum(chances) + belief.unknown(ROW)[0] <= 1 + 1e-6


def test_several_slips_are_forgiven_at_a_slip_rate():
    secret = parse_rule("card.color == red")
    sound = random_layout(secret, 40)
    verdicts = [verdict != (place in (5, 17, 30)) for place, verdict in enumerate(sound.accepted)]
    slipped = solver_ai.Layout(sound.cards, tuple(verdicts), sound.deck)
    assert belief_at(slipped, slip_rate=0.05).hypotheses(0, 1)[0].rule == secret
    assert solver_ai.advise(slipped).hypotheses[0].rule == secret
    assert secret not in belief_at(slipped).survivors(0)


@pytest.mark.parametrize(("cards", "every"), [(72, 12), (120, 12)])
def test_a_longer_table_is_forgiven_more_slips(cards, every):
    secret = parse_rule("card.color == red")
    sound = random_layout(secret, cards)
    verdicts = [verdict != (place % every == 5) for place, verdict in enumerate(sound.accepted)]
    [leader] = solver_ai.advise(
        solver_ai.Layout(sound.cards, tuple(verdicts), sound.deck), count=1
    ).hypotheses
    assert leader.rule == secret


@pytest.mark.parametrize(
    "ask",
    [
        lambda belief, row: belief.hypotheses(row),
        lambda belief, row: belief.survivors(row),
        lambda belief, row: belief.weights(row).tolist(),
        lambda belief, row: belief.supposing(row, "KC").hypotheses(0),
        lambda belief, row: belief.accept_chances([row]).tolist(),
        lambda belief, row: belief.leaders([row]).confidence.tolist(),
        lambda belief, row: belief.unknown([row]).tolist(),
        lambda belief, row: belief.behaviours([row], 2).tolist(),
    ],
)
def test_a_negative_row_counts_from_the_end_and_a_missing_one_is_refused(ask):
    layout = parse_layout("2H [3S] 9D")
    assert ask(belief_at(layout), -1) == ask(belief_at(layout), 0)
    for row in (1, -2):
        with pytest.raises(IndexError):
            ask(belief_at(layout), row)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"prior": NoColours}, "instance of a Prior"),
        ({"proposers": [Hint]}, "list of Proposer instances"),
        ({"proposers": Hint()}, "list of Proposer instances"),
        ({"slip_rate": math.nan}, "from 0 to 1"),
    ],
)
def test_a_bad_option_of_a_belief_is_named(options, said):
    with pytest.raises(solver_ai.InputError, match=said):
        belief_at(parse_layout("2H"), **options)


@pytest.mark.parametrize("given", [None, "card.face", parse_rule("card.face")])
def test_a_proposer_that_returns_no_list_is_told_so(given):
    class Careless(Proposer):
        def propose(self, standing, rng):
            return given

    with pytest.raises(TypeError, match=r"Careless\.propose must return a list of rules"):
        belief_at(parse_layout("2H"), proposers=[Careless()]).hypotheses(0)


def test_a_prior_that_is_costlier_all_round_believes_the_same():
    class Costlier(Prior):
        def __init__(self, extra):
            self.extra = extra

        def bits(self, rule):
            return Grammar().bits(rule) + self.extra

    layout = parse_layout("2H [3S] 9D KH [4C] 7D")
    near, far = (belief_at(layout, prior=Costlier(extra)).hypotheses(0) for extra in (10, 500))
    assert [one.rule for one in near] == [one.rule for one in far]
    assert [one.probability for one in near] == pytest.approx([one.probability for one in far], rel=0.001)
    assert far[0].probability == pytest.approx(belief_at(layout).hypotheses(0)[0].probability, abs=0.1)


def test_a_supposition_is_the_belief_with_that_card_down():
    belief = belief_at(parse_layout("2H [3S] 9D"))
    before = belief.hypotheses(0)
    assert belief.supposing(0, "KC").hypotheses(0) == belief_at(parse_layout("2H [3S] 9D KC")).hypotheses(0)
    assert belief.supposing(0, "KC", False).hypotheses(0) != belief.supposing(0, "KC").hypotheses(0)
    assert belief.hypotheses(0) == before


def test_a_proposer_brings_a_rule_within_reach():
    layout = random_layout(parse_rule(WILD), 60)
    assert belief_at(layout, proposers=[]).hypotheses(0) == []
    assert belief_at(layout, proposers=[Hint()]).hypotheses(0)[0].rule == parse_rule(WILD)


def test_a_proposed_rule_that_the_cards_refute_is_not_believed():
    layout = random_layout(parse_rule("card.face"), 30)
    assert parse_rule(WILD) not in belief_at(layout, proposers=[Hint()]).survivors(0)


def test_no_proposal_has_arithmetic_that_the_language_refuses(monkeypatch):
    deck = solver_ai.load_deck({"copies": 2500, "attributes": {"size": [1, 2, 3, 10**6]}})
    card, prev, it = (feature(who, "size", deck) for who in ("card", "prev", "it"))
    products = apply("*", apply("*", card, apply("total", it)), prev), apply("*", card, prev)
    found = [(apply(">", product, 5), 30.0) for product in products]
    monkeypatch.setattr(Arithmetic, "_ranges", lambda *_: found)
    standing = Standing(random_layout(parse_rule("card.size > 2", deck), 4), math.inf, list)
    proposed = Arithmetic(Grammar().weights, 100, 9, 0).propose(standing, np.random.default_rng(0))
    assert [rule.text for rule, _ in proposed] == ["card.size * prev.size > 5"]


def test_a_prior_of_ones_own_rules_hypotheses_out():
    layout = parse_layout("2H [3S] 9D")
    assert any("color" in one.rule.text for one in belief_at(layout).hypotheses(0, 10))
    found = belief_at(layout, prior=NoColours()).hypotheses(0, 10)
    assert found
    assert not any("color" in one.rule.text for one in found)


def test_bayes_takes_its_parts_as_options_and_plays_the_same_in_any_batch(tmp_path):
    (tmp_path / "hint.py").write_text(
        f"import solver_ai\nclass Hint(solver_ai.Proposer):\n    def propose(self, *_): return [{WILD!r}]\n"
    )
    agent = f"bayes,effort=0.5,proposer={tmp_path / 'hint.py'}:Hint"
    one, other = (
        solver_ai.run(rule=WILD, agents=agent, mode="cooperative", rounds=4, batch_size=size)
        for size in (1, 4)
    )
    assert one.rounds.solved.any()
    assert one.turns.equals(other.turns)


@pytest.mark.parametrize("mode", ["competitive", "solo"])
def test_rounds_that_need_the_standard_proposers_are_the_same_in_any_batch(mode):
    rules = [rule for _, rule in solver_ai.load_rules("novel-practice")][:6]
    one, other = (solver_ai.run(rules=rules, mode=mode, rounds=6, batch_size=size) for size in (1, 6))
    assert one.turns.equals(other.turns)
