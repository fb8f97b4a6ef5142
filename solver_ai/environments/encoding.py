"""What the numeric environments share: observations and actions as numbers, and guesses built from parts.

An observation is made from a player's `View`, so it can hold nothing hidden. `investigator` seats a trained
policy in an ordinary run.
"""

import hashlib
import operator
import pickle
import uuid
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import accumulate, combinations
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from ..cards.deck import Attribute, Card, Deck, Value
from ..cards.deck_files import load_deck
from ..game.investigator import Action, Draw, Guess, Investigator, Swap
from ..game.setup import Setup
from ..game.state import ACT, FINAL, OVER, PLAY
from ..game.views import View
from ..masters.generator import generate_rules
from ..masters.rule_files import RulesLike, load_rules
from ..rules.editing import branched
from ..rules.equivalence import FEEDBACK
from ..rules.rule import Rule, parse_rule
from ..support.errors import InputError
from ..support.jit import Array

FORMS = ("alone", "and", "or", "if")
ALONE, AND, OR, IF = range(4)
PARTS_USED = (1, 2, 2, 3)  # [form]
MOST_PAIRED = 6  # an attribute with more values has no parts that name two of them
WAITING = OVER  # the phase of a seat whose move it isn't
CATALOGUE_SIZE = 200
CATALOGUES = Path(__file__).parent / "data"
Observation = dict[str, Array]
Policy = Callable[[Observation, np.random.Generator], Any]


class Encoding:
    """The numbering of observations and actions. Actions are the cards, draw, swap, and the guesses."""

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


def load_catalogue(catalogue: RulesLike | None, deck: Deck) -> tuple[Rule, ...]:
    """The rules that get a guess action, in order."""
    return (
        _default_catalogue(deck)
        if catalogue is None
        else tuple(rule for _, rule in load_rules(catalogue, deck))
    )


@cache
def _default_catalogue(deck: Deck) -> tuple[Rule, ...]:
    """A deck's default catalogue. Those of the built-in decks are fixed, since policies depend on them."""
    for file in CATALOGUES.glob("*.txt"):
        if _cards(load_deck(file.stem)) == _cards(deck):
            return load_catalogue(file, deck)
    return tuple(rule for _, rule in generate_rules(CATALOGUE_SIZE, 0, deck))


def _cards(deck: Deck) -> list[dict[str, Value]]:
    return [dict(card.attributes) for card in deck.cards]


@lru_cache(maxsize=50_000)
def built_rule(form: int, first: Rule, *others: Rule) -> Rule:
    """Join as many conditions as the form takes: `A`, `A and B`, `A or B` or `if A then B else C`."""
    if form == IF:
        return Rule(branched(first.node, others[0].node, others[1].node, first.deck), first.deck)
    return first if form == ALONE else first & others[0] if form == AND else first | others[0]


def basic_parts(deck: Deck) -> list[Rule]:
    """Simple conditions on the card, on the previous card and on both, with their opposites."""
    texts = [text for attribute in deck.attributes.values() for text in _conditions(attribute)]
    texts += ["position % 2 == 0", "position % 2 == 1"]
    return list(dict.fromkeys(parse_rule(text, deck) for text in texts))


def _conditions(attribute: Attribute) -> Iterator[str]:
    card, prev = f"card.{attribute.name}", f"prev.{attribute.name}"
    ordered = attribute.kind == "number"
    words = list(map(attribute.word, sorted(attribute.values) if ordered else attribute.values))
    for subject in (card, prev):
        if attribute.kind == "flag":
            yield from (subject, f"not {subject}")
            continue
        for sign in ("==", "!=") if len(words) > 2 else ("==",):
            yield from (f"{subject} {sign} {word}" for word in words)
        if ordered:
            yield from (f"{subject} <= {word}" for word in words[1:-2])
            yield from (f"{subject} >= {word}" for word in words[2:-1])
        elif 3 < len(words) <= MOST_PAIRED:
            yield from (f"{subject} in {{{one}, {other}}}" for one, other in combinations(words, 2))
    for sign in ("==", "!=", "<", "<=", ">", ">=") if ordered else ("==", "!="):
        yield f"{card} {sign} {prev}"


def investigator(policy: Policy, *, catalogue: RulesLike | None = None, name: str = "policy") -> Any:
    """An agent for `run` that moves by `policy(observation, rng)`, as in an `env` with this catalogue."""
    encodings: dict[Setup, Encoding] = {}

    def move(view: View, phase: int) -> Any:
        if view.setup not in encodings:
            encodings[view.setup] = Encoding(view.setup, load_catalogue(catalogue, view.deck))
        encoding = encodings[view.setup]
        return encoding.move(policy(encoding.observe(view, phase), view.rng))

    class Seated(Investigator):
        learned = _digest(policy, catalogue)  # so that a stored run refuses other weights

        def play(self, view: View) -> Any:
            return move(view, PLAY)

        def act(self, view: View) -> Any:
            return move(view, FINAL if view.final else ACT)

    Seated.__name__ = name
    return Seated


def _digest(*things: Any) -> str:
    try:
        return hashlib.sha256(cloudpickle.dumps(things)).hexdigest()
    except (pickle.PicklingError, TypeError):  # it can't be compared, so it is never taken for the same
        return uuid.uuid4().hex
