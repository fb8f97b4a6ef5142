"""The story of a round."""

import math

import pytest

import solver_ai
from solver_ai import Draw, Guess, InputError, Investigator, Swap

RULE = "card.suit != prev.suit"


class Diarist(Investigator):
    """Swaps, guesses wrongly and draws, and writes down each hand that it plays from."""

    hands = []  # noqa: RUF012

    def play(self, view):
        self.hands.append(" ".join(card.code for card in view.hand))
        return view.hand[-1]

    def act(self, view):
        if view.can_swap and view.cards_played > 3:
            return Swap()
        return Guess("card.face") if view.cards_played % 3 == 0 else Draw()


@pytest.mark.parametrize("mode", ["competitive", "cooperative", "solo"])
def test_hands_are_rebuilt_as_they_were_held(mode):
    options = {"house_rules": {"card_limit": 12, "guess_discards": 1}, "mode": mode, "seed": 7}
    first = len(Diarist.hands)
    results = solver_ai.run(rule=RULE, agents=[Diarist], rounds=1, **options)
    assert solver_ai.story(results, 0).hand.dropna().tolist() == Diarist.hands[first:]


def test_each_play_is_measured_against_the_best_in_its_hand():
    results = solver_ai.run(rule=RULE, rounds=3, sweep={"agents": [["bayes"], ["random"]], "seed": [0, 5]})
    careful, careless = (solver_ai.story(results, 2, cell).iloc[1:] for cell in (1, 3))
    for row in careless.itertuples():
        p = row.accept_chance
        assert row.information == pytest.approx(-sum(q * math.log2(q) for q in (p, 1 - p) if q), abs=1e-6)
        assert {row.card, row.best_card} <= set(row.hand.split())
        assert row.given_away == 0 if row.best_card == row.card else row.given_away > 0
        assert 0 <= row.information <= row.best_information <= 1
    assert careful.given_away.mean() < careless.given_away.mean()
    assert careless.secret_probability.iloc[-1] > careless.secret_probability.iloc[0]
    assert careless.uncertainty.iloc[-1] < careless.uncertainty.iloc[0]


def test_a_story_is_drawn_on_any_deck():
    results = solver_ai.run(rule="card.color != prev.color", deck="shapes", rounds=1)
    *_, moves = solver_ai.plot_story(results, 0).axes
    assert [label.get_text().strip("[]") for label in moves.get_xticklabels()] == results.turns.card.tolist()


def test_a_round_that_its_seed_does_not_deal_is_refused():
    results = solver_ai.run(rule=RULE, agents=["random"], rounds=1)
    results.manifest["configuration"]["cells"][0]["seed"] = 1
    with pytest.raises(InputError, match="don't fit the deal"):
        solver_ai.story(results, 0)


def test_in_solo_play_a_rule_that_agrees_from_here_on_counts_as_the_secret():
    results = solver_ai.run(rule="card.color == prev.color", mode="solo", rounds=1)
    last = solver_ai.story(results, 0).iloc[-1]
    assert last.feedback == "correct"
    assert last.secret_probability >= last.leader_probability > 0.3
