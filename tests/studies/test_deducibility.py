"""How soon the cards single a rule out, against a plain brute-force version on a small deck and prior."""

import itertools
import math

import numpy as np
import pytest

import solver_ai
from solver_ai import Game, Grammar, Prior, parse_rule
from solver_ai.game.setup import Setup, make_setup
from solver_ai.inference.decisions import most_informative
from solver_ai.inference.hindsight import hindsight
from solver_ai.inference.teaching import teach
from solver_ai.prior.weights import Weights

DECK = solver_ai.load_deck(
    {"copies": 12, "attributes": {"shape": ["ball", "cube", "cone"], "tint": ["red", "blue"]}}
)
HOUSE, ROUNDS = {"hand_size": 4, "card_limit": 20}, 15
# Any choice that isn't counted here is out of the question, so every hypothesis can be listed.
COUNTS = {
    "rule": {"single": 3, "and": 2},
    "rest": {"single": 1},
    "body": {"word": 3, "word_pair": 2},
    "earlier": {"prev": 1},
    "of_word": {"is": 3, "is_not": 1},
    "of_words": {"same": 2, "differ": 3},
}
SMALL = Grammar(Weights(COUNTS, 1e-30))


@pytest.fixture(scope="module")
def listed():
    """Each behaviour of the small prior: its cheapest wording, that wording's bits, and the weight of all."""
    conditions = [f"card.shape {sign} {word}" for sign in ("==", "!=") for word in ("ball", "cube", "cone")]
    conditions += ["card.tint == red", "card.tint == blue"]
    conditions += [f"card.{name} {sign} prev.{name}" for name in ("shape", "tint") for sign in ("==", "!=")]
    pairs = itertools.product(itertools.combinations(conditions, 2), ["and"])
    behaviours = {}
    for text in [*conditions, *(f"{one} {word} {other}" for (one, other), word in pairs)]:
        rule = parse_rule(text, DECK)
        if rule.accepted_after(np.zeros(0)).any():  # the search leaves out `A and not A`
            behaviours.setdefault(rule.fingerprint, []).append((SMALL.bits(rule), rule))
    return [
        (
            min(own, key=lambda pair: pair[0])[1],
            min(bits for bits, _ in own),
            sum(2**-bits for bits, _ in own),
        )
        for own in behaviours.values()
    ]


@pytest.fixture(scope="module")
def measured(listed):
    secrets = [rule for rule, _, _ in listed if not solver_ai.check(rule).warnings]
    found = solver_ai.deduce(secrets, mode="casual", players=3, house_rules=HOUSE, prior=SMALL, rounds=ROUNDS)
    assert len(found) >= 15
    return found


def rivals_of(secret, listed):
    bits = next(bits for rule, bits, _ in listed if rule == secret)
    return [rule for rule, own, _ in listed if own <= bits + 1e-6 and rule != secret]


def is_twin(secret, rival, last, seen=()):
    """Whether two rules agree on every trail that the secret can build from this last card."""
    accepted = secret.accepted_cards(last)
    later = (card for card in accepted if card not in seen)
    return accepted == rival.accepted_cards(last) and all(
        is_twin(secret, rival, [card], (*seen, *accepted)) for card in later
    )


def plain_cards(secret, listed, round, testing):
    """Play one round, filtering the whole list after each card."""
    game, rivals = (
        Game.dealt(make_setup("casual", 3, DECK, HOUSE), secret, 0, round),
        rivals_of(secret, listed),
    )
    while rivals := [rival for rival in rivals if not rival.misjudged(game.layout)]:
        if all(is_twin(secret, rival, game.layout.main_trail[-1:]) for rival in rivals):
            guessed = rivals.pop()
            listed = [one for one in listed if one[0] != guessed]
        if len(game.layout) == HOUSE["card_limit"]:
            return math.inf
        if game.phase == "act":
            game.act(solver_ai.Draw())
        view, trail = game.batch.view(np.zeros(1, int), game.seat), [c.index for c in game.layout.main_trail]
        fitting = [(rule, weight) for rule, _, weight in listed if not rule.misjudged(game.layout)]
        says = [rule.accepted_after(np.array(trail)) for rule, _ in fitting]
        chances = np.average(says, axis=0, weights=[weight for _, weight in fitting])
        game.play(DECK.cards[most_informative(view, chances[None])[0] if testing else view.hand[0, 0]])
    return len(game.layout)


def shortest_lesson(secret, listed):
    """Breadth-first over the last accepted card and the rivals left."""
    states = {((), frozenset(rivals_of(secret, listed)))}
    for length in itertools.count(1):
        states = {
            (
                (card,) if secret.accepts(card, last) else last,
                frozenset(r for r in left if r.accepts(card, last) == secret.accepts(card, last)),
            )
            for last, left in states
            for card in DECK.cards
        }
        if any(not left for _, left in states):
            return length


def test_watching_and_testing_agree_with_brute_force(listed, measured):
    medians = []
    for one in measured:
        watching, testing = (
            [plain_cards(one.rule, listed, r, way) for r in range(ROUNDS)] for way in (False, True)
        )
        assert one.rounds["watching"].tolist() == watching, one.rule
        assert one.bits == pytest.approx(SMALL.bits(one.rule), abs=0.01)
        medians.append(min(one.testing.mean, 21) - min(np.median(testing), 21))
    # A near tie between two cards may go the other way, since the search leaves out the lightest rules.
    assert max(map(abs, medians)) <= 1
    assert np.mean(np.array(medians) == 0) >= 0.9


def test_a_lesson_refutes_every_rival_and_is_nearly_the_shortest(listed, measured):
    for one in measured:
        assert not one.rule.misjudged(one.lesson)
        assert all(rival.misjudged(one.lesson) for rival in rivals_of(one.rule, listed)), one.rule
    extra = np.array([one.cards_taught - shortest_lesson(one.rule, listed) for one in measured])
    assert extra.min() == 0
    assert (extra <= 1).mean() >= 0.9


@pytest.mark.parametrize(
    ("plain", "roundabout"),
    [
        ("card.color == red", "not (card.suit == spades or card.suit == clubs)"),
        ("card.rank % 4 == 0", "(total(it.rank) + card.rank) % 4 == 0"),
        ("card.rank > prev.rank", "card.rank > prev.rank and card.rank != ace"),
        ("if prev.color == black then card.face", "card.rank >= 11 or prev.suit in {hearts, diamonds}"),
    ],
)
def test_the_wording_does_not_matter(plain, roundabout):
    one, other = solver_ai.deduce([plain, roundabout])
    assert (one.cards_testing, one.cards_watching) == (other.cards_testing, other.cards_watching)
    assert one.bits == pytest.approx(other.bits, abs=0.05)


def test_a_guess_that_is_right_by_the_leniency_is_no_rival():
    plain, fussy = map(parse_rule, ["card.rank > prev.rank", "card.rank > prev.rank and card.rank >= 2"])
    setup, layout = Setup(), solver_ai.deduce([plain])[0].lesson
    assert not fussy.misjudged(layout)
    assert hindsight(setup, fussy, layout, ()).leading_at == len(layout)
    for seed in range(12, 15):
        assert not fussy.misjudged(teach(fussy, setup, seed=seed).layout)


def test_a_rare_exception_is_not_taken_for_the_plain_rule():
    plain, odd = solver_ai.deduce(
        ["card.color == red", "card.color == red or card.rank == 2 and prev.rank == 9 and prev2.rank == 5"]
    )
    assert (plain.deducible, odd.deducible) == (1, 0)
    assert odd.bits > plain.bits + 20


def test_a_rule_that_the_search_lacks_is_measured_all_the_same():
    [found] = solver_ai.deduce(
        "(card.rank in {2, 3, 9, 10, 13}) != (prev.rank in {2, 3, 9, 10, 13})", mode="solo"
    )
    assert found.cards_taught < found.cards_testing < 31


def test_a_rival_comes_with_a_card_that_tells_it_apart():
    [found] = solver_ai.deduce("if prev.color == black then card.face")
    assert len(found.rivals) == 3
    for rival, trail, card in found.rivals:
        assert rival.accepts(card, trail) != found.rule.accepts(card, trail)
    assert found.cards_taught < found.cards_testing < (found.cards_watching or 26)


def test_a_rival_that_no_card_can_refute_takes_a_guess():
    [found] = solver_ai.deduce("card.suit != prev.suit and card.color == prev.color", mode="solo")
    assert found.deducible == 1
    # After a red opening card, no card tells it from the simpler `red, and another suit`.
    [simpler] = solver_ai.deduce("card.suit != prev.suit and card.color == red", mode="solo")
    assert simpler.bits < found.bits


def test_house_rules_count():
    rule = "card.suit == prev.suit or card.rank == prev.rank"
    usual, short, slipping = (
        solver_ai.deduce(rule, house_rules=own)[0] for own in ({}, {"card_limit": 4}, {"slip_rate": 0.15})
    )
    assert (short.cards_testing, short.deducible) == (None, 0)
    assert usual.cards_testing < (slipping.cards_testing or 26)


def test_another_prior_gives_other_figures():
    class Colourblind(Prior):
        def bits(self, rule):
            return Grammar().bits(rule) + 6 * ("color" in rule.text or "suit" in rule.text)

    usual, blind = (
        solver_ai.deduce("card.color == red", prior=prior, rounds=5)[0] for prior in (None, Colourblind())
    )
    assert blind.bits == pytest.approx(usual.bits + 6, abs=0.5)
    assert blind.cards_testing > usual.cards_testing + 2


def test_the_command(solver, tmp_path):
    # Once the trail has gone up or down, counting places gives the same answers for ever.
    zigzag = "if prev.rank < prev2.rank then card.rank > prev.rank else card.rank < prev.rank"
    everything, nothing, locked = solver("deduce", "true", "false", zigzag, "--json").json["rules"]
    assert "accepts every card" in everything["sentence"]
    assert "accepts no card" in nothing["sentence"]
    assert not parse_rule("true").misjudged(solver_ai.parse_layout(everything["lesson"]))
    assert (locked["lesson"], locked["cards_taught"]) == (None, None)
    assert "No lesson" in locked["sentence"]
    assert set(everything["rivals"][0]) == {"rule", "main_trail", "card"}
    shown = solver("deduce", "card.shape == star", "--deck", "shapes", "--lang", "pt", "--plot", "w.png").out
    assert "isolam a regra em" in shown
    assert (tmp_path / "w.png").stat().st_size > 10_000
    for bad in (
        [],
        ["card.fase"],
        ["true", "--effort", 0],
        ["true", "--rounds", 0],
        ["true", "--prior", "no.json"],
    ):
        assert solver("deduce", *bad).code == 2
