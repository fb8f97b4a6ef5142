"""One round on the batch engine, with a stacked deck, moved by hand."""

import numpy as np

from solver_ai import Actions, load_deck, parse_layout, parse_rule
from solver_ai.game.batch import Batch
from solver_ai.game.log import rounds_table, turns_table
from solver_ai.game.scoring import deducible_if_solved, score
from solver_ai.game.setup import MODES, HouseRules, Setup
from solver_ai.game.state import ACT, FINAL


def scripted_round(
    secret, *, mode="competitive", players=None, deck=None, hands=(), top_of_deck="", **house_rules
):
    """`hands` gives each hand's first cards; `top_of_deck` is what lies there once all is dealt."""
    deck = load_deck(deck)
    setup = Setup(mode, players or MODES[mode].usual_players, deck, HouseRules(**house_rules))
    places = {seat * setup.hand_size: hand for seat, hand in enumerate(hands)}
    places[setup.seats * setup.hand_size + setup.lives] = top_of_deck
    stacked = {
        start + place: card.index
        for start, cards in places.items()
        for place, card in enumerate(parse_layout(cards, deck).cards)
    }
    rest = [
        card.index
        for copy in range(max(deck.copies))
        for card in deck.cards
        if deck.copies[card.index] > copy
    ]
    for card in stacked.values():
        rest.remove(card)
    pile = [stacked[place] if place in stacked else rest.pop(0) for place in range(deck.size)]
    row = np.zeros(1, np.int64)
    return ScriptedRound(Batch(setup, [parse_rule(secret, deck)], row, row, decks=np.array([pile], np.uint8)))


class ScriptedRound:
    def __init__(self, game):
        self.game, self.rows, self.cards = game, np.zeros(1, np.int64), game.setup.deck.cards

    @property
    def seat(self):
        """Whose move it is."""
        return int(self.game.progress.seat[0])

    @property
    def over(self):
        return self.game.over

    @property
    def awaits_final_guess(self):
        return self.game.progress.phase[0] == FINAL

    @property
    def layout(self):
        return str(self.game.table.layout(0))

    @property
    def deck(self):
        """What is left to draw, top first."""
        hidden = self.game.hidden
        return [self.cards[card].code for card in np.roll(hidden.deck[0], -hidden.top[0])[: hidden.left[0]]]

    @property
    def log(self):
        return turns_table(self.game, 0).to_pylist()

    def view(self, seat):
        return self.game.view(self.rows, seat)[0]

    def hand(self, seat):
        return [card.code for card in self.view(seat).hand]

    def turn(self, play=None, *, guess=None, swap=False):
        """Play a card, by default the oldest held, then guess, swap or draw. Returns the feedback."""
        card = parse_layout(play or self.hand(self.seat)[0], self.game.setup.deck).cards[0]
        self.game.play(self.rows, np.array([card.index]))
        if self.game.progress.phase[0] == ACT:
            return self.act(guess, swap)

    def turns(self, count, **moves):
        for _ in range(count):
            self.turn(**moves)

    def final_guess(self, guess):
        """None passes."""
        assert self.awaits_final_guess
        return self.act(guess, False)

    def act(self, guess, swap):
        self.game.act(self.rows, self.seat, Actions({0: guess} if guess else {}, np.array([swap])))
        return self.log[-1]["feedback"] if guess else None

    def result(self, *keys, judge=deducible_if_solved):
        """Columns of the finished round's row of results."""
        assert self.over
        row = rounds_table(self.game, score(self.game, judge), ["secret"], ["script"] * 5, 0).to_pylist()[0]
        return tuple(row[key] for key in keys) if len(keys) > 1 else row[keys[0]]
