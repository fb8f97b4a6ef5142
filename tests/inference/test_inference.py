"""The hypothesis search against the rule language, which is the authority on what a rule means."""

import itertools

import numpy as np
import pytest
from numba import typeof

import solver_ai
from solver_agents.bayes import Bayes
from solver_agents.human import Human
from solver_agents.random_play import RandomPlay
from solver_ai import Belief, Grammar, load_deck, parse_rule
from solver_ai.game.batch import Batch
from solver_ai.game.seats import Agent, play_out
from solver_ai.game.setup import HouseRules, Setup, make_setup
from solver_ai.game.views import HeardGuess, typed_table
from solver_ai.inference.effort import CAREFUL, QUICK
from solver_ai.inference.evidence import slip_bits
from solver_ai.inference.hindsight import deducible_if_singled_out
from solver_ai.inference.library import Library, build_arrays, library_of
from solver_ai.inference.teaching import in_reach
from solver_ai.prior.grammar import forms_of
from solver_ai.rules.automaton import NO_CARDS
from solver_ai.rules.probes import fingerprint
from solver_ai.rules.rule import Rule
from solver_ai.runs.judges import load_judge

WIDE_DECK = {
    "attributes": {"tint": ["a", "b", "c", "d", "f"], "size": list(range(1, 15)), "lit": [True, False]}
}


def random_layout(rule, cards, seed=0):
    deck = rule.deck
    return rule.judge(
        [deck.cards[i] for i in np.random.default_rng(seed).integers(len(deck.cards), size=cards)]
    )


def belief_at(layout, guesses=(), **options):
    setup = Setup("casual", 3, layout.deck, HouseRules(hand_size=1))
    return Belief(typed_table(setup, [layout], [tuple(guesses)]), **{"effort": CAREFUL} | options)


def survivors(belief):
    return belief.survivors(0)


@pytest.mark.parametrize("deck", ["standard", "shapes", "iberian", WIDE_DECK], ids=str)
def test_every_survivor_fits_the_table_and_predicts_as_its_wording_does(deck):
    checked = 0
    for seed, (_, secret) in enumerate(solver_ai.generate(25, seed=3, deck=deck)):
        layout = random_layout(secret, 8 + seed % 12, seed)
        belief, trail = belief_at(layout), np.array([card.index for card in layout.main_trail])
        rules, weights = survivors(belief), belief.weights(0)
        assert not any(rule.misjudged(layout) for rule in rules)
        if rules:
            expected = np.average([rule.accepted_after(trail) for rule in rules], axis=0, weights=weights)
            assert belief.accept_chances(np.array([0]))[0] == pytest.approx(expected, abs=1e-4)
        checked += len(rules)
    assert checked > 300


@pytest.mark.parametrize("deck", ["standard", WIDE_DECK], ids=str)
def test_a_hypothesis_has_the_fingerprint_and_the_text_of_its_rule(deck):
    for seed, (_, secret) in enumerate(solver_ai.generate(20, seed=4, deck=deck)):
        belief = belief_at(random_layout(secret, 12, seed))
        found = belief.hypotheses(0, 5)
        fresh = [parse_rule(hypothesis.rule.text, deck) for hypothesis in found]
        assert [rule.text for rule in fresh] == [hypothesis.rule.text for hypothesis in found]
        behaviours = belief.behaviours(np.array([0]), 5)[0, : len(found)]
        assert [Rule(rule.node, rule.deck).fingerprint for rule in fresh] == behaviours.tolist()


def test_the_search_misses_no_single_condition_or_pair_within_its_budget():
    layout, grammar = random_layout(parse_rule("card.color == red or card.face"), 7, 2), Grammar()
    belief, library = belief_at(layout), library_of(load_deck(), grammar.weights)
    held = {rule.fingerprint for rule in survivors(belief)}
    budget = belief.posterior.held.rounds["budget"][0] - 0.25
    simplest = [library.texts[body] for body in library.costs.bodies[:200].tolist()]
    pairs = itertools.combinations(simplest[:40], 2)
    texts = simplest + [f"({one}) {word} ({other})" for one, other in pairs for word in ("and", "or")]
    fitting = [rule for rule in map(parse_rule, texts) if not rule.misjudged(layout)]
    fitting = [rule for rule in fitting if grammar.bits(rule) <= budget]
    assert len(fitting) > 10
    assert [rule.text for rule in fitting if rule.fingerprint not in held] == []


@pytest.mark.parametrize("slip_rate", [0, 0.2])
def test_the_search_misses_no_pair_of_branches_whichever_has_more_cards(slip_rate):
    secret = parse_rule("if prev.face then card.suit == clubs else card.color == red")
    layout, grammar = random_layout(secret, 14, 3), Grammar()
    belief = belief_at(
        layout, slip_rate=slip_rate, effort=CAREFUL._replace(room=2000, enough=1000, margin=30.0)
    )
    held = {rule.fingerprint for rule in survivors(belief)}
    budget = belief.posterior.held.rounds["budget"][0] - 1.5  # the grammar sums a rule's wordings
    library = library_of(secret.deck, grammar.weights)
    bodies = [library.texts[body] for body in library.costs.bodies[:20].tolist()]
    tests = ["prev.face", "not prev.face", "prev.color == red", "prev.suit == hearts", "position % 2 == 0"]
    rules = [
        parse_rule(f"if {test} then {then} else {otherwise}")
        for test in tests
        for then, otherwise in itertools.permutations(bodies, 2)
    ]
    slips = {rule: len(rule.misjudged(layout)) for rule in rules}
    near = [rule for rule in rules if slips[rule] <= (2 if slip_rate else 0)]
    fitting = [rule for rule in near if grammar.bits(rule) + slips[rule] * slip_bits(slip_rate) <= budget]
    assert fitting
    assert [rule.text for rule in fitting if rule.fingerprint not in held] == []


def test_feedback_prunes_no_rule_that_explains_it_within_the_budget():
    secret, grammar = parse_rule("if card.face then card.rank > prev.rank else card.color == red"), Grammar()
    guesses = map(parse_rule, ["card.color == red", "card.parity == odd", "card.suit == prev.suit"])
    heard = [HeardGuess(0, g, solver_ai.compare(secret, g).feedback, 3 + i) for i, g in enumerate(guesses)]
    layout = random_layout(secret, 8, 1)
    belief = belief_at(layout, heard, effort=CAREFUL._replace(room=1000, enough=300, margin=20.0))
    held = {rule.fingerprint for rule in survivors(belief)} | {one.rule.fingerprint for one in heard}
    budget = belief.posterior.held.rounds["budget"][0] - 0.5
    library = library_of(secret.deck, grammar.weights)
    bodies = [library.texts[body] for body in library.costs.bodies[:26].tolist()]
    forms = ["{1} or {2}", "{1} and {2}", "if {0} then {1} else {2}", "if {0} then {2}"]
    choices = itertools.product(["card.face", "not prev.face", "prev.color == red"], bodies)
    texts = {form.format(test, body, "card.color == red") for test, body in choices for form in forms}
    fitting = [
        rule
        for rule in map(parse_rule, sorted(texts))
        if not rule.misjudged(layout)
        and grammar.bits(rule) <= budget
        and all(solver_ai.compare(rule, one.rule).feedback == one.feedback for one in heard)
    ]
    assert len(fitting) > 3
    assert [rule.text for rule in fitting if rule.fingerprint not in held] == []


def unlisted(rule):
    reason = "its condition on `prev` costs more bits than any test that the library lists"
    return pytest.param(rule, marks=pytest.mark.xfail(reason=reason, raises=AssertionError, strict=True))


@pytest.mark.parametrize(
    "rule",
    [
        "card.parity != prev3.parity",
        "card.suit == first.suit or card.face",
        "card.rank in {2, 5, 6, 10, 13}",
        "card.suit repeats [clubs, clubs, hearts, spades]",
        "if prev.suit == clubs then card.face",
        "if card.parity == odd then card.suit == prev.suit else card.color == red",
        "card.color == black and card.parity == odd and card.rank < 10",
        "gcd(card.rank, prev.rank) == 1",
        "(total(it.rank) + card.rank) % 3 == 0",
        "streak(it.color == card.color) < 3",
        "count(it.suit == card.suit) < 4",
        "case position % 3 {1: card.face, 2: card.color == red, 0: card.parity == odd}",
        "case prev.rank % 3 {1: card.color == red, 2: card.face, 0: card.parity == even}",
        "case prev.rank {1..4: card.color == black, 5..9: card.parity == odd, else: card.color == red}",
        "if prime(position) then card.face else card.color == red",
        "if prev.rank > 8 then card.parity == odd else card.parity == even",
        "if prev.rank in 4..8 then card.parity == odd else card.parity == even",
        unlisted("(card.rank in {2, 3, 9, 10, 13}) != (prev.rank in {2, 3, 9, 10, 13})"),
        "if prev.color == red then (if prev.face then card.suit == clubs else card.suit == spades) "
        "else if prev.face then card.suit == hearts else card.suit == diamonds",
        "abs(card.high_rank - prev.high_rank) <= 3",
        "card.rank - prev.rank in {-2, 3}",
        "(card.rank * prev.rank + position) % 13 < 6",
        "card.color == red and card.rank > 7 or card.color == red and card.parity == odd "
        "or card.rank > 7 and card.parity == odd",
    ],
)
def test_rules_of_many_kinds_are_within_reach(rule):
    assert in_reach(parse_rule(rule), Setup())


@pytest.mark.parametrize(
    "values", [[4], [1, 2], [-1, 1], [2, 4, 8], [0, 3, 6, 9, 12], [True, False], ["x"], ["x", "y"]], ids=str
)
def test_every_kind_of_attribute_gives_conditions(values):
    deck = {"copies": 30, "attributes": {"mark": values, "tint": ["red", "blue", "green"]}}
    assert solver_ai.run(deck=deck, rounds=10, rule_count=5).rounds.solved.any()
    secret = parse_rule("card.mark != prev.mark" if values[1:] else "card.tint == red", deck)
    [leader] = belief_at(random_layout(secret, 40)).hypotheses(0, 1)
    assert solver_ai.compare(secret, leader.rule).equivalent


def test_a_rule_too_long_for_its_evidence_is_out_of_reach():
    assert not in_reach(parse_rule("card.rank * card.rank % 7 < prev.rank % 5 + 2"), Setup())


REPHRASINGS = [
    "card.color == red and card.rank <= 7",
    "not (card.color == black or card.rank > 7)",
    "if card.rank >= 8 then false else card.suit in {hearts, diamonds}",
    "card.suit != spades and card.suit != clubs and not card.face and card.rank not in 8..10",
    "case card.suit {hearts: card.rank < 8, diamonds: card.rank in 1..7, else: false}",
    "(if card.color == red then card.rank else 99) * 2 < 15",
    "(card.suit == hearts or card.suit == diamonds) and (card.rank < 4 or card.rank in 4..7)",
    "card.color == red and card.rank <= 7 and card.color == prev.color and (card.face or card.rank < 9)",
]


@pytest.mark.parametrize("secret", REPHRASINGS)
def test_no_rephrasing_of_a_secret_makes_bayes_rule_it_out(secret):
    assert solver_ai.compare(REPHRASINGS[0], secret).equivalent
    assert solver_ai.run(
        rule=secret, rounds=30, mode="cooperative", house_rules={"lives": 30}
    ).rounds.solved.all()
    assert solver_ai.run(rule=secret, rounds=30, mode="casual").rounds.solved.mean() > 0.7


def test_feedback_that_contradicts_every_wording_still_leaves_the_secret_in():
    secret = parse_rule(REPHRASINGS[0])
    answers = {"card.color == red": "nothing", "card.rank <= 7": "nothing", "card.face": "one"}
    lies = [HeardGuess(0, parse_rule(text), card, 40 + i) for i, (text, card) in enumerate(answers.items())]
    leaders = belief_at(random_layout(secret, 40), lies).hypotheses(0, 5)
    assert any(solver_ai.compare(secret, leader.rule).equivalent for leader in leaders)


def test_feedback_favours_rules_that_hold_the_element():
    layout, guess = solver_ai.parse_layout("QH [3S] KD"), parse_rule("card.face")
    for card, holds in (("one", True), ("nothing", False)):
        leader = belief_at(layout, [HeardGuess(0, guess, card, 3)]).hypotheses(0, 1)[0].rule
        assert (solver_ai.compare(leader, guess).feedback == "one") == holds


def test_confidence_belongs_to_a_behaviour_and_a_wrong_guess_removes_all_of_it():
    layout = solver_ai.parse_layout("[2S] AS [5H KD] AH [7C QH 3D] AD [9S JC 4H 6D] AC [8S 10H]")
    belief = belief_at(layout)
    leader, rival = belief.hypotheses(0, 2)
    assert leader.rule.text == "card.rank == ace"
    assert leader.probability > 0.8
    own, rivals = (
        belief.weights(0)[[rule.fingerprint == one.rule.fingerprint for rule in survivors(belief)]]
        for one in (leader, rival)
    )
    assert len(own) > 5
    masses = belief.update(np.array([0]), 2)["mass"][0]  # before the calibrator reweighs the rivals
    assert masses == pytest.approx([own.sum(), rivals.sum()])
    assert leader.probability > rival.probability
    wrong = HeardGuess(0, parse_rule("card.high_rank > 13 and card.parity == odd"), "wrong", len(layout))
    others = belief_at(layout, [wrong]).hypotheses(0, 10)
    assert others
    # Equivalence is one-sided: what is ruled out is a secret at which that guess would have been right.
    assert not any(solver_ai.compare(other.rule, wrong.rule).equivalent for other in others)
    assert leader.rule.fingerprint not in {other.rule.fingerprint for other in others}


def test_the_leaders_rivals_are_shown_in_proportion_to_their_masses():
    belief = belief_at(solver_ai.parse_layout("9C JH 10S [5C] 4D"))
    shown = np.array([rival.probability for rival in belief.hypotheses(0, 5)[1:]])
    masses = belief.update(np.array([0]), 5)["mass"][0, 1:]
    assert len(set(masses)) > 1
    assert shown / shown.sum() == pytest.approx(masses / masses.sum(), rel=1e-4)


@pytest.mark.parametrize("effort", [CAREFUL, QUICK], ids=["careful", "quick"])
def test_no_behaviour_is_listed_twice(effort):
    rivals = 0
    for seed, (_, secret) in enumerate(solver_ai.generate(30, seed=5)):
        belief = belief_at(random_layout(secret, 22, seed), effort=effort)
        listed = belief.behaviours(np.array([0]), 10)
        assert len(set(listed[listed != 0])) == (listed != 0).sum()
        rules = [parse_rule(hypothesis.rule.text) for hypothesis in belief.hypotheses(0, 10)]
        assert len({rule.fingerprint for rule in rules}) == len(rules)
        rivals += len(rules[1:])
    assert rivals > 30


def test_a_simple_investigator_can_play_by_the_likeliest_rules():
    class Borrower(solver_ai.Investigator):
        def play(self, view):
            return view.hand[0]

        def act(self, view):
            return solver_ai.Guess(solver_ai.likeliest_rules(view, 1)[0].rule)

    assert solver_ai.run(rule="card.color != prev.color", agents=[Borrower], rounds=5).rounds.solved.all()


def test_rounds_with_the_same_opening_card_get_what_each_would_alone():
    texts = ["7H", "[7H]", "KS", "7H", "[7H]", "7H"]
    layouts, rows = [solver_ai.parse_layout(text) for text in texts], np.arange(len(texts))
    setup = Setup("casual", 3, load_deck(), HouseRules())
    together = Belief(typed_table(setup, layouts, [()] * len(texts)), effort=QUICK)
    alone = [belief_at(layout, effort=QUICK) for layout in layouts]
    assert (together.accept_chances(rows) == [one.accept_chances(rows[:1])[0] for one in alone]).all()
    assert [together.hypotheses(row) for row in rows] == [one.hypotheses(0) for one in alone]


def test_cards_past_the_first_sixty_four_count_too():
    layout = solver_ai.parse_layout("2H [2S] 9D [KC] " * 17 + "[QH] 5D [JD] 7H [KH] 3D [KD] 10H")
    rules = survivors(belief_at(layout))
    assert rules
    assert not any(rule.misjudged(layout) for rule in rules)


def test_a_table_that_no_rule_fits_gives_no_hypothesis():
    belief = belief_at(solver_ai.parse_layout("2H [3S] 3S"))
    assert belief.hypotheses(0) == []
    belief.posterior.held.accepts[:] = -1  # whatever the memory held before must not steer a play
    leaders = belief.leaders(np.array([0]))
    assert (leaders.guesses(np.array([True])), leaders.accepts.any()) == ({}, False)


def test_an_unsolved_rule_is_deducible_only_if_the_evidence_points_to_it():
    rules = {"plain": "card.color != prev.color", "wild": "card.rank * card.rank % 7 < prev.rank % 5 + 2"}
    verdicts = (
        solver_ai.run(rules=rules, agents="random", rounds=20).rounds.groupby("rule_name").verdict.agg(set)
    )
    assert verdicts.to_dict() == {"plain": {"deducible"}, "wild": {"impossible"}}


@pytest.mark.parametrize(
    ("agents", "people"),
    [(["bayes", "bayes", "human"], False), (["human", "human", "bayes"], True), (["random"] * 3, False)],
)
def test_a_table_judges_as_people_would_only_if_half_of_it_are_people(agents, people):
    seats = [Agent(name, {"human": Human, "bayes": Bayes, "random": RandomPlay}[name]) for name in agents]
    assert (load_judge("plausible", None, seats) is not deducible_if_singled_out) == people


def test_a_library_from_the_cache_has_the_types_of_a_new_one():
    deck, weights = load_deck("shapes"), Grammar().weights
    library_of(deck, weights)
    stored, new = Library(deck, weights), build_arrays(forms_of(deck, weights))
    arrays = stored.costs._asdict() | {"nodes": stored.judging.circuit.nodes}
    assert {name: typeof(array) for name, array in arrays.items()} == {
        name: typeof(new[name]) for name in arrays
    }


@pytest.mark.parametrize(("mode", "rounds"), [("casual", 1500), ("solo", 150)])
def test_every_guess_of_bayes_carries_its_true_fingerprint_and_none_is_made_twice(mode, rounds):
    secrets, rows = [rule for _, rule in solver_ai.load_rules("published")], np.arange(rounds)
    batch = Batch(make_setup(mode, None, None, None), secrets, rows % len(secrets), rows)
    play_out(batch, [Agent("bayes", Bayes)] * batch.setup.seats)
    fingerprints = [fingerprint(guess.code, guess.deck.table, NO_CARDS) for guess in batch.guesses]
    assert [guess.fingerprint for guess in batch.guesses] == fingerprints
    made = [[fingerprints[guess] for guess in row if guess >= 0] for row in batch.log.guess.tolist()]
    assert all(len(set(own)) == len(own) for own in made)
