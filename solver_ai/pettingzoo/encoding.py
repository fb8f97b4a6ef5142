"""Views and moves as numbers. An observation is made from a `View`, so it can hold nothing hidden."""

import operator
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from ..cards.deck import Card, Deck, Value
from ..cards.deck_file import load_deck
from ..game.house_rules import Setup
from ..game.investigator import Action, Draw, Guess, Swap
from ..game.state import ACT, FINAL, OVER, PLAY
from ..game.views import View
from ..masters.generator import generate_rules
from ..masters.rule_lists import RulesLike, load_rules
from ..rules.equivalence import FEEDBACK
from ..rules.rule import Rule, parse_rule
from ..support.errors import InputError
from ..support.kernels import Array

WAITING = OVER  # the phase of a seat whose move it isn't
CATALOGUE_SIZE = 200
CATALOGUES = Path(__file__).parent / "data"
Observation = dict[str, Array]


def load_catalogue(catalogue: RulesLike | None, deck: Deck) -> tuple[Rule, ...]:
    """The rules that get a guess action, in order."""
    return _usual(deck) if catalogue is None else tuple(rule for _, rule in load_rules(catalogue, deck))


@cache
def _usual(deck: Deck) -> tuple[Rule, ...]:
    """A trained policy depends on its actions' numbers, so the built-in decks' catalogues are fixed."""
    for file in CATALOGUES.glob("*.txt"):
        if _cards(load_deck(file.stem)) == _cards(deck):
            return load_catalogue(file, deck)
    return tuple(rule for _, rule in generate_rules(CATALOGUE_SIZE, 0, deck))


def _cards(deck: Deck) -> list[dict[str, Value]]:
    return [dict(card.attributes) for card in deck.cards]


class Encoding:
    """What the numbers mean. Actions are the deck's cards, `draw`, `swap`, and the catalogue's guesses."""

    def __init__(self, setup: Setup, catalogue: Sequence[Rule]) -> None:
        self.setup, self.catalogue = setup, tuple(catalogue)
        cards, turns = len(setup.deck.cards), setup.most_turns
        self.draw, self.swap, self.first_guess = cards, cards + 1, cards + 2
        self.actions = self.first_guess + len(catalogue)
        self._places = {rule.text: place for place, rule in enumerate(catalogue)}
        parts = {  # each part's length and highest value
            "phase": (1, WAITING),
            "can_swap": (1, 1),
            "lives": (1, max(setup.lives, 1)),
            "hand": (cards, setup.hand_size),
            "hand_sizes": (setup.seats, setup.hand_size),
            "cards": (turns, cards),
            "accepted": (turns, 1),
            "guesses": (turns, len(catalogue) + 1),
            "guessers": (turns, setup.seats),
            "feedback": (turns, len(FEEDBACK)),
        }
        lengths, highest = zip(*parts.values(), strict=True)
        ends = list(accumulate(lengths))
        self._slices = dict(zip(parts, map(slice, [0, *ends], ends), strict=True))
        self.highest = np.repeat(highest, lengths).astype(np.int32)  # [number]

    def parts(self, numbers: Array) -> dict[str, Array]:
        """The named parts of an observation's numbers, as views of them."""
        return {name: numbers[..., place] for name, place in self._slices.items()}

    def place_of(self, guess: Rule) -> int:
        """A guess's place in the catalogue; one past the end for any other rule."""
        return self._places.get(guess.text, len(self.catalogue))

    def observe(self, view: View, phase: int) -> Observation:
        """A view as numbers, with the mask of the actions open in this phase."""
        numbers = np.zeros(len(self.highest), np.int32)
        part = self.parts(numbers)
        part["phase"][:], part["can_swap"][:], part["lives"][:] = phase, view.can_swap, view.lives or 0
        for card in view.hand:
            part["hand"][card.index] += 1
        part["hand_sizes"][:] = view.hand_sizes[view.seat :] + view.hand_sizes[: view.seat]
        part["cards"][: view.cards_played] = [card.index + 1 for card in view.layout.cards]
        part["accepted"][: view.cards_played] = view.layout.accepted
        for guess in view.guesses:
            part["guesses"][guess.turn] = self.place_of(guess.rule) + 1
            part["guessers"][guess.turn] = (guess.seat - view.seat) % self.setup.seats + 1
            part["feedback"][guess.turn] = FEEDBACK.index(guess.feedback) + 1
        mask = np.zeros(self.actions, np.int8)
        if phase == PLAY:
            mask[: self.draw] = part["hand"] > 0
        elif phase != WAITING:
            mask[self.draw], mask[self.swap] = True, phase == ACT and view.can_swap
            mask[self.first_guess :] = phase == FINAL or bool(view.hand) or self.setup.last_card_guess
        return {"observation": numbers, "action_mask": mask}

    def move(self, action: Any) -> Card | Action:
        """The move that an action's number stands for. Text, or a `Rule`, is a guess."""
        if isinstance(action, str | Rule):
            return Guess(parse_rule(action, self.setup.deck))
        try:
            number = operator.index(action)
        except TypeError:
            number = -1
        if not 0 <= number < self.actions:
            raise InputError.of("pettingzoo.not_an_action", last=self.actions - 1, action=action)
        if number < self.draw:
            return self.setup.deck.cards[number]
        if number < self.first_guess:
            return Draw() if number == self.draw else Swap()
        return Guess(self.catalogue[number - self.first_guess])
