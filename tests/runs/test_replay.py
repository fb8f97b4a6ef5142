"""Playing stored rounds again."""

from dataclasses import replace

import pytest

import solver_ai
from solver_ai import Draw, Guess, Investigator, Swap
from solver_ai.runs.replay import played_again, stored_rounds

RULE = "card.suit != prev.suit"


def content(view):
    shown = view.seat, view.hand, str(view.layout), view.guesses, view.hand_sizes, view.lives
    return repr((*shown, view.can_swap, view.final, view.rng.bit_generator.state["state"]))


class Witness(Investigator):
    """Swaps, guesses, draws and passes at random, and keeps every view that it is shown."""

    seen = []  # noqa: RUF012

    def play(self, view):
        self.seen.append(content(view))
        return view.hand[-1]

    def act(self, view):
        self.seen.append(content(view))
        luck = view.rng.random()
        if luck < 0.1 and view.can_swap:
            return Swap()
        return Guess(RULE) if luck > 0.98 else Guess("card.face") if luck > 0.5 else Draw()


def views_again(results):
    rounds = (own for batch in stored_rounds(results) for own in played_again(batch))
    return sorted(content(decision.view) for own in rounds for decision in own)


@pytest.mark.parametrize(
    ("mode", "house_rules"),
    [
        ("competitive", {"card_limit": 10}),
        ("competitive", {"public_guesses": False, "slip_rate": 0.2, "judge": "solved"}),
        ("casual", {"hand_size": 2, "last_card_guess": False, "guess_discards": 1}),
        ("cooperative", {}),
        ("solo", {}),
    ],
)
def test_every_view_is_recovered_exactly(mode, house_rules):
    Witness.seen.clear()
    results = solver_ai.run(
        rule=RULE, agents=[Witness], rounds=7, batch_size=4, mode=mode, house_rules=house_rules
    )
    assert views_again(results) == sorted(Witness.seen)


def test_a_match_remembers_who_has_swapped(tmp_path):
    Witness.seen.clear()
    solver_ai.match(agents=[Witness], rule=RULE, matches=4, out=tmp_path)
    assert views_again(solver_ai.load(tmp_path)) == sorted(Witness.seen)


def test_a_round_that_does_not_fit_its_deal_leaves_the_others_whole():
    (batch,) = stored_rounds(solver_ai.run(rule=RULE, agents=["random"], rounds=4))
    whole = played_again(batch)
    held = whole[1][4].view.hand
    stranger = next(card.code for card in batch[1].setup.deck.cards if card not in held)
    batch[1].turns[3]["card"] = stranger
    batch[2] = replace(batch[2], turns=batch[2].turns[:5])
    assert [len(own) for own in played_again(batch)] == [len(whole[0]), 0, 0, len(whole[3])]
