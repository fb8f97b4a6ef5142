"""The contract that every shipped agent keeps, and the order of the ladder."""

import gc
import types

import numpy as np
import pytest

import solver_ai
from solver_ai import BatchInvestigator, Investigator, Rule, parse_rule
from solver_ai.game.batch import Batch
from solver_ai.game.seats import Seat
from solver_ai.game.setup import HouseRules, Setup
from solver_ai.game.state import ACT, PLAY
from solver_ai.runs.plugins import agent_spec

LADDER = ["random", "confirmer", "human", "tree", "bayes"]


@pytest.mark.parametrize("agent", LADDER)
def test_every_shipped_agent_conforms(agent):
    found = solver_ai.check_agent(agent)
    assert found.passed, found


@pytest.mark.parametrize("deck", ["shapes", "iberian"])
@pytest.mark.parametrize("agent", LADDER[1:])
def test_every_agent_solves_a_plain_rule_on_another_deck(agent, deck):
    rule = {"shapes": "card.color == red", "iberian": "card.parity == odd"}[deck]
    assert solver_ai.run(rule=rule, deck=deck, agents=agent, rounds=4).rounds.solved.any()


class Restless(Investigator):
    def play(self, view):
        return view.hand[np.random.default_rng().integers(len(view.hand))]


class Gregarious(BatchInvestigator):
    def play(self, view):
        return view.held((len(view) + 0 * view.hand_size) % view.hand_size)


class Copycat(BatchInvestigator):
    def play(self, view):
        return view.hand[:, 0]

    def act(self, view):
        return solver_ai.Actions({i: guess for i in range(len(view)) for guess in view.table.guesses[-1:]})


class Swapper(Investigator):
    def play(self, view):
        return view.hand[0]

    def act(self, view):
        return solver_ai.Swap()


@pytest.mark.parametrize(
    ("agent", "fault"),
    [(Restless, "same seed"), (Gregarious, "any batch"), (Copycat, "other rounds"), (Swapper, "solo")],
)
def test_the_conformance_check_names_what_is_wrong(agent, fault):
    failed = [name for name, problem in solver_ai.check_agent(agent).checks.items() if problem]
    assert any(fault in name for name in failed)


def test_conform_exits_with_one_for_an_agent_that_fails(solver):
    assert solver("conform", "random").code == 0
    failed = solver("conform", f"{__name__}:Swapper")
    assert (failed.code, "swapped" in failed.out) == (1, True)


def whole_round(agent, secret, decks):
    """Seat 0's moves while the others play their first card and draw."""
    rows, first_card = np.arange(len(decks)), agent_spec((FirstCard, {})).load()
    setup = Setup("casual", 4, house_rules=HouseRules(card_limit=11))
    game = Batch(setup, [parse_rule(secret)], rows * 0, rows, 5, decks=decks.copy())
    seats = [Seat(game, 0, agent_spec(agent).load()), Seat(game, 1, first_card), Seat(game, 2, first_card)]
    for _ in range(3):
        for seat in seats:
            seat.move(PLAY)
            seat.move(ACT)
    guesses = [[game.guesses[guess].text for guess in row if guess >= 0] for row in game.log.guess]
    return game.trails.cards.tolist(), game.log.action.tolist(), guesses


class FirstCard(Investigator):
    def play(self, view):
        return view.hand[0]


@pytest.mark.parametrize("agent", LADDER)
def test_moves_do_not_change_with_what_an_agent_may_not_see(agent):
    rng = np.random.default_rng(0)
    decks = np.array([rng.permutation(np.arange(104) % 52) for _ in range(12)], np.uint8)
    # The cards that rivals never play, and the part of the deck that nobody reaches.
    unseen = np.r_[11:16, 19:24, 50:104]
    others = decks.copy()
    others[:, unseen] = decks[:, rng.permutation(unseen)]
    # Two secrets that agree, in cards and in feedback, for as long as this round lasts.
    secrets = (f"card.rank * 7 % 11 < 5 or position == {late}" for late in (40, 41))
    seen = [whole_round(agent, secret, deck) for secret, deck in zip(secrets, (decks, others), strict=True)]
    assert seen[0] == seen[1]
    assert seen[0] != whole_round(agent, "card.rank * 7 % 11 < 5", decks[::-1])


@pytest.mark.parametrize("public_guesses", [True, False])
def test_nothing_hidden_can_be_reached_from_a_view(public_guesses):
    secret, rows = parse_rule("card.rank * 5 % 7 < 3"), np.arange(3)
    game = Batch(Setup(house_rules=HouseRules(public_guesses=public_guesses)), [secret], rows * 0, rows)
    pending, met, arrays = [game.view(rows, 0)], {}, []
    while pending:
        thing = pending.pop()
        if id(thing) in met or isinstance(thing, type | types.ModuleType | types.FunctionType):
            continue
        met[id(thing)] = thing
        arrays += [thing] * isinstance(thing, np.ndarray)
        pending += [*gc.get_referents(thing), *[getattr(thing, "base", None)] * isinstance(thing, np.ndarray)]
    assert len(arrays) > 10
    assert not any(isinstance(thing, Batch | Rule) for thing in met.values())
    assert not any(np.shares_memory(array, hidden) for array in arrays for hidden in game.hidden)


def test_chances_of_the_wrong_shape_stop_the_run_with_the_cause():
    class Muddled(BatchInvestigator):
        def play(self, view):
            return solver_ai.most_informative(view, np.zeros((len(view), 3)))

    with pytest.raises(solver_ai.AgentError, match="shape"):
        solver_ai.run(agents=Muddled, rule="card.face", rounds=2)


def test_the_ladder_rises():
    agents = ["random", "human,skill=0", "human,skill=1", "bayes"]
    found = solver_ai.bench(agents, rounds=120, rule_count=40, mode="casual").agents
    assert found.solve_rate.is_monotonic_increasing
    assert found.solve_rate.is_unique


def test_informative_play_beats_confirming():
    found = solver_ai.bench(["bayes", "confirmer"], rounds=120, rule_count=30, mode="solo").differences
    assert found.mean_score_low[0] > 0


@pytest.mark.parametrize("mode", ["competitive", "cooperative", "solo"])
@pytest.mark.parametrize("agent", ["bayes", "confirmer", "human"])
def test_a_refuted_guess_is_never_repeated(agent, mode):
    rules = ["card.rank * prev.rank % 7 < 3", "card.rank == ace", "card.face or card.suit == prev.suit"]
    guesses = solver_ai.run(rules=rules, rounds=9, mode=mode, agents=agent).turns.dropna(subset="guess")
    behaviours = guesses.guess.map(lambda text: parse_rule(text).fingerprint)
    assert len(guesses) > 5
    assert not guesses.assign(behaviour=behaviours).duplicated(["round", "behaviour"]).any()


def test_bayes_keeps_a_card_for_the_final_guess():
    rule = "(card.rank * card.rank + 3 * prev.rank * prev2.rank + position) % 11 < 5"  # far out of reach
    rounds = solver_ai.run(rule=rule, players=3, mode="casual", rounds=20).rounds
    assert (rounds.end == "card_limit").all()


@pytest.mark.parametrize(
    "spec", ["human,skill=2", "human,skill=high", "bayes,threshold=-1", "bayes,swap=maybe"]
)
def test_a_bad_option_is_refused(solver, spec):
    refused = solver("run", "--agent", spec)
    assert (refused.code, spec.split(",")[1].split("=")[0] in refused.err) == (2, True)


def test_padding_its_guesses_changes_nothing_for_an_agent():
    from experiments.padding import Padder

    plain, padded = (
        solver_ai.run(agents=[first, "bayes", "bayes"], rounds=60) for first in ("bayes", Padder)
    )
    assert padded.turns.guess.str.contains("true or").any()
    assert padded.turns.feedback.equals(plain.turns.feedback)
