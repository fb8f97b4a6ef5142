"""A layout or a card of one deck is never taken for another's."""

import pickle
from dataclasses import replace

import pytest

import solver_ai
from solver_ai import Game, InputError, Layout, load_deck, parse_layout, parse_rule

RULE, STANDARD = parse_rule("card.face"), load_deck()
# Its cards have the codes of standard ones, in other places.
SHORT = load_deck(
    {"name": "short", "copies": 9, "attributes": {"rank": [2, 3], "suit": ["clubs", "hearts"]}}
    | {"letters": {"en": {"clubs": "C", "hearts": "H"}}}
)
FOREIGN = parse_layout("2H [3C]", SHORT)
CARD = FOREIGN.cards[0]


def game():
    return Game(rule=RULE, mode="solo", seed=0)


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: RULE.misjudged(FOREIGN),
        lambda: solver_ai.judge_rules([RULE], FOREIGN, STANDARD),
        lambda: solver_ai.check(RULE, FOREIGN),
        lambda: solver_ai.advise(FOREIGN, deck=STANDARD),
        lambda: solver_ai.plot_layout(FOREIGN, deck=STANDARD),
        lambda: Game.typed_in(game().setup, FOREIGN),
        lambda: solver_ai.likeliest_rules(replace(game().view(), layout=FOREIGN)),
    ],
)
def test_a_layout_of_another_deck_is_refused(attempt):
    with pytest.raises(InputError, match=r"another deck \(short\)"):
        attempt()


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: Layout(FOREIGN.cards, FOREIGN.accepted, STANDARD),
        lambda: Layout(STANDARD.cards[-1:], (True,), SHORT),
        lambda: Layout(("2H",), (True,), STANDARD),
        lambda: RULE.accepts(CARD),
        lambda: RULE.accepted_cards([CARD]),
        lambda: RULE.judge(FOREIGN.cards),
        lambda: solver_ai.compare(RULE, RULE, main_trail=[CARD]),
        lambda: solver_ai.advise("2H", [CARD]),
        lambda: game().play(CARD),
        lambda: Game.typed_in(game().setup, parse_layout("2H"), [CARD]),
    ],
)
def test_a_card_of_another_deck_is_refused(attempt):
    with pytest.raises(InputError, match="not a Card of the deck"):
        attempt()


@pytest.mark.parametrize("verdicts", [(True,), (True, False, True)])
def test_each_card_needs_one_verdict(verdicts):
    with pytest.raises(InputError, match=f"cards number 2 and its verdicts {len(verdicts)}"):
        Layout(STANDARD.cards[:2], verdicts, STANDARD)


def test_cards_from_another_process_are_still_the_decks_own():
    cards = pickle.loads(pickle.dumps(parse_layout("KH 2H").cards))
    assert RULE.misjudged(Layout(cards, (True, True), STANDARD)) == [1]
    assert RULE.accepts(cards[0])
