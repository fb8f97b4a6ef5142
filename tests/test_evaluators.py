"""Every fast way to judge a rule, held against the bytecode machine."""

import numpy as np
import pytest

from solver_ai import Grammar, compare, generate, load_deck, parse_rule, run
from solver_ai.game.setup import HouseRules, Setup
from solver_ai.game.views import typed_table
from solver_ai.inference.circuit import new_circuit_state
from solver_ai.inference.library import allowed, library_of, look_after
from solver_ai.inference.posterior import unpacked
from solver_ai.people.revision import MIND, Thinking
from solver_ai.prior.situations import sample_of
from solver_ai.rules.automaton import REJECTED, UNEXPLORED, automata
from solver_ai.rules.machine import UNKNOWN, values_at
from solver_ai.rules.probes import truths
from solver_ai.support.jit import kernel

from .inference.test_inference import WIDE_DECK, belief_at, random_layout

DECKS = ["standard", "shapes", WIDE_DECK]


def sampled_rules(deck, count):
    return [Grammar().sample(seed, deck, most_bits=40) for seed in range(count)]


def random_trail(deck, length):
    return np.random.default_rng(length).integers(len(deck.cards), size=length).astype(np.uint8)


@kernel
def allowed_words(judging, bench, length, literals, words):
    look_after(bench, length)
    for word in range(words.shape[1]):
        for i in range(len(literals)):
            words[i, word] = allowed(judging, bench, literals[i], word)


@pytest.mark.parametrize("deck", DECKS, ids=str)
def test_the_circuit_and_its_tables(deck):
    deck = load_deck(deck)
    library = library_of(deck, Grammar().weights)
    literals = np.arange(0, len(library.costs.literals), 17)
    rules = [parse_rule(library.texts[literal], deck) for literal in literals.tolist()]
    for length in (0, 1, 2, 3, 9, 30):
        trail, bench = random_trail(deck, length), new_circuit_state(library.judging.circuit, length)
        bench.trail[:length], words = trail, np.zeros((len(literals), library.words), np.int64)
        allowed_words(library.judging, bench, length, literals, words)
        found = np.unpackbits(words.view(np.uint8), 1, len(deck.cards), "little")
        assert (found == [rule.accepted_after(trail) for rule in rules]).all()


@pytest.mark.parametrize("deck", DECKS, ids=str)
def test_records(deck):
    checked = 0
    for seed, secret in enumerate(sampled_rules(deck, 30)):
        layout = random_layout(secret, 5 + seed % 9, seed)
        belief, trail = belief_at(layout), [card.index for card in layout.main_trail]
        rules = [parse_rule(rule.text, deck) for rule in belief.survivors(0)]
        words = belief.posterior.held.accepts[0, : len(rules)]
        found = np.unpackbits(words.view(np.uint8), 1, len(secret.deck.cards), "little")
        assert found.tolist() == [rule.accepted_after(trail).tolist() for rule in rules]
        assert not any(rule.misjudged(layout) for rule in rules)
        checked += len(rules)
    assert checked > 500


@pytest.mark.parametrize("deck", DECKS, ids=str)
def test_joined_rules_are_what_their_text_parses_to(deck):
    secrets, kinds = [rule for _, rule in generate(40, seed=2, deck=deck)], set()
    library = library_of(secrets[0].deck, Grammar().weights)
    arms = [library.texts[body] for body in library.costs.bodies[:8:2]]
    cases = [parse_rule(text.format("true", *arms), deck) for text in library.selector_texts[:4]]
    layouts = [random_layout(secret, 6 + seed % 16, seed) for seed, secret in enumerate(secrets)]
    for layout in layouts + [random_layout(case, 30) for case in cases]:
        for joined in belief_at(layout).survivors(0)[::3]:
            parsed = parse_rule(joined.text, deck)
            assert joined.text == parsed.text
            assert (truths(joined.code, layout.deck) == truths(parsed.code, layout.deck)).all()
            assert as_set(joined.working_rows) == as_set(parsed.working_rows), joined
            kinds.add(parsed.kind)
    assert kinds >= {"and", "or", "if", "case", "comparison"}


def as_set(rows):
    return sorted((sampled | test, test, topic) for sampled, test, _, topic in rows.tolist())


@pytest.mark.parametrize("feedback", ["exact", "attribute"])
@pytest.mark.parametrize("agent", ["bayes", "human"])
def test_the_referee_answers_as_compare_does(agent, feedback):
    results = run(agents=agent, rules="published", rounds=58, house_rules={"feedback": feedback})
    turns = results.turns.dropna(subset="guess").merge(results.rounds[["round", "rule"]])
    expected = [compare(turn.rule, turn.guess, feedback=feedback).feedback for turn in turns.itertuples()]
    assert turns.feedback.tolist() == expected
    assert len(set(expected)) == 4


@pytest.mark.parametrize("deck", DECKS, ids=str)
def test_automata(deck):
    rules, looked_up = sampled_rules(deck, 60), 0
    following, starts = automata([rule.node for rule in rules], rules[0].deck)
    for rule, state in zip(rules, starts, strict=True):
        trail = []
        for card in random_trail(rule.deck, 25).tolist():
            if (after := following[state, card]) == UNEXPLORED:
                break
            assert (after != REJECTED) == rule.accepted_after(trail)[card]
            state, trail = (state, trail) if after == REJECTED else (after, [*trail, card])
            looked_up += 1
    assert looked_up > 500


@pytest.mark.parametrize("deck", DECKS, ids=str)
def test_the_grammars_values(deck):
    sample = sample_of(load_deck(deck))
    for rule in sampled_rules(deck, 200):
        for part in rule.walk():
            values = values_at(part.code, rule.deck.table, sample.trails, sample.lengths, sample.cards)
            assert (sample.truths(part.node) == np.where(values == UNKNOWN, 1, 2 * values)).all()


@pytest.mark.parametrize("deck", DECKS, ids=str)
def test_the_ideas_of_people(deck):
    deck = load_deck(deck)
    layouts = [random_layout(parse_rule("true", deck), length, length) for length in (1, 2, 3, 9)]
    table = typed_table(Setup("casual", 3, deck, HouseRules(hand_size=1)), layouts, [()] * len(layouts))
    thinking, minds = Thinking(table, True), np.zeros(334, MIND)
    minds["idea"] = thinking.ideas.common[:: len(thinking.ideas.common) // 334][:334]
    minds["idea"][0] = 0  # `false`, whose record is all zeros
    rules = [parse_rule(rule.text, deck) for rule in thinking.ideas.rules(minds["idea"])]
    assert (thinking.fingerprints(minds["idea"]) == [rule.fingerprint for rule in rules]).all()
    for row, layout in enumerate(layouts):
        trail = [card.index for card in layout.main_trail]
        found = unpacked(thinking.accepts(np.full(len(minds), row), minds)[:, 0], len(deck.cards))
        assert (found == [rule.accepted_after(trail) for rule in rules]).all()
