"""Judging guesses, a batch at a time: whether each is correct, or else which feedback card it earns.

Random play refutes nearly every wrong guess, and a kernel matches its elements by number. Python is left
with the guesses that may be right, and with elements that look like the secret's in other words.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from operator import attrgetter

import numpy as np

from ..rules.automaton import NO_CARDS
from ..rules.elements import ATTRIBUTES, IS_TEST, SIGNATURE, WORDING, element_rows
from ..rules.equivalence import CORRECT, TWO_OR_MORE, WRONG, difference, feedback_card
from ..rules.machine import evaluate, stack_size
from ..rules.rule import Rule
from ..support.jit import Array, kernel, lean_kernel
from ..support.randomness import below, mix
from .setup import Setup
from .state import Trails

FEW_CARDS, MANY_CARDS = 24, 2000  # played against every guess, and against one that is about to be searched
WALK = 24  # cards, after which the play starts over
UNSURE = -1
# [slot] a direct-mapped cache of the pairs of wordings a search has shown to mean the same, or opposites.
_SYNONYMS = np.zeros(1 << 14, np.int64)


class Ragged:
    """A ragged array: one array for each rule of a growing list, concatenated."""

    def __init__(self, rules: list[Rule], array_of: Callable[[Rule], Array]) -> None:
        self._rules, self._array_of = rules, array_of
        self._values: Array | None = None
        self._starts = np.zeros(1, np.int64)

    def __call__(self) -> tuple[Array, Array]:
        """The concatenated arrays, and [rule + 1] the offset at which each starts."""
        if new := list(map(self._array_of, self._rules[len(self._starts) - 1 :])):
            self._values = np.concatenate(new if self._values is None else [self._values, *new])
            self._starts = np.append(self._starts, self._starts[-1] + np.cumsum(list(map(len, new))))
        assert self._values is not None
        return self._values, self._starts


class GuessList:
    """The distinct rules guessed in a batch. A guess travels as its number, which is its place in `rules`."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self.rules = list(rules)
        self._places = {rule.text: place for place, rule in enumerate(self.rules)}
        self.codes = Ragged(self.rules, attrgetter("code"))
        self.element_rows = Ragged(self.rules, attrgetter("working_rows"))

    def places(self, rules: Iterable[Rule]) -> Array:
        """[i] each rule's number; a new one is added."""
        known, listed, places = self._places, self.rules, []
        for rule in rules:
            places.append(place := known.setdefault(rule.text, len(listed)))
            if place == len(listed):
                listed.append(rule)
        return np.array(places, np.int64)


class Referee:
    """Answers the guesses of one batch, whose round `r` has the secret `secrets[secret_of[r]]`."""

    def __init__(self, setup: Setup, secrets: list[Rule], secret_of: Array) -> None:
        self._setup, self._secrets, self._secret_of = setup, secrets, secret_of
        self.codes = Ragged(secrets, attrgetter("code"))
        self._element_rows = Ragged(secrets, _rows_of)

    def answers(self, trails: Trails, rows: Array, guesses: GuessList, places: Array) -> Array:
        """[i] the feedback in each of `rows` for the guess whose number is in [i] `places`."""
        deck, from_trail, asked = self._setup.deck, self._setup.guess_from_trail, self._secret_of[rows]
        lengths = trails.main_length[rows] * from_trail
        pairs = *self.codes(), asked, *guesses.codes(), places
        unrefuted = _unrefuted(*pairs, trails.main_trail, rows, lengths, deck.table, deck.size)

        def unsettled(where: Array) -> Iterator[tuple[int, Rule, Rule]]:
            at = np.flatnonzero(where)
            secrets = map(self._secrets.__getitem__, asked[at].tolist())
            return zip(at.tolist(), secrets, map(guesses.rules.__getitem__, places[at].tolist()), strict=True)

        answers = np.full(len(rows), WRONG, np.int8)
        for i, secret, guess in unsettled(unrefuted):
            if is_right(secret, guess, trails.main_trail[rows[i], : lengths[i]] if from_trail else NO_CARDS):
                answers[i] = CORRECT
        if self._setup.traits.feedback_cards:
            generous = self._setup.house_rules.feedback == "attribute"
            ours, theirs = self._element_rows(), guesses.element_rows()
            _match(*ours, asked, *theirs, places, generous, _SYNONYMS, answers)
            for i, secret, guess in unsettled(answers == UNSURE):
                answers[i], matches = feedback_card(secret, guess, generous)
                _learn_synonyms(secret, guess, matches)
        return answers


def is_right(secret: Rule, guess: Rule, start: Array = NO_CARDS) -> bool:
    """Whether a guess works exactly as the secret does; given a `start`, on that trail's continuations."""
    return _is_equivalent(secret, guess) or (len(start) > 0 and _agrees(secret, guess, start))


@lru_cache(maxsize=2048)  # few, since each guess keeps alive the arrays that it was cut from
def _is_equivalent(secret: Rule, guess: Rule) -> bool:
    return _agrees(secret, guess, NO_CARDS)


def _agrees(secret: Rule, guess: Rule, start: Array) -> bool:
    deck = secret.deck
    if _is_refuted(secret.code, guess.code, deck.table, start, deck.size, MANY_CARDS):
        return False
    return difference(secret, guess, start)[0] is None


@lru_cache(maxsize=1024)
def _rows_of(secret: Rule) -> Array:
    return element_rows(secret.elements, secret.deck)


def _learn_synonyms(secret: Rule, guess: Rule, matches: list[tuple[int, int]]) -> None:
    """Remember the wordings of matched elements, so that `_match` is sure of them next time."""
    guessed = element_rows(guess.working_elements, guess.deck)
    for theirs, mine in matches:
        pair = _rows_of(secret)[theirs, WORDING] ^ guessed[mine, WORDING]
        _SYNONYMS[pair % len(_SYNONYMS)] = pair


@kernel
def _is_refuted(secret: Array, guess: Array, table: Array, start: Array, longest: int, cards: int) -> bool:
    """Whether random play on from `start` meets a card that one rule surely accepts and the other rejects.

    An unknown answer may be excused, so False settles nothing.
    """
    stack = np.empty(stack_size(secret) + len(guess), np.int64)
    trail, length = np.empty(len(start) + WALK, np.uint8), 0
    for place in range(len(start)):
        trail[place] = start[place]
    for turn in range(cards):
        length, card = len(start) if turn % WALK == 0 else length, below(mix(0, turn), table.shape[1])
        ours = evaluate(secret, table, trail, length, card, stack)
        theirs = evaluate(guess, table, trail, length, card, stack)
        if (ours == 0 and theirs == 1) or (ours == 1 and theirs == 0):
            return True
        trail[length] = card
        length += ours != 0 and length < longest
    return False


@kernel
def _unrefuted(
    secrets: Array, secret_starts: Array, asked: Array, guesses: Array, guess_starts: Array, places: Array,
    trails: Array, rows: Array, lengths: Array, table: Array, longest: int,
) -> Array:  # fmt: skip
    """[i] whether a guess survives a short random play from the first `lengths` cards of its main trail."""
    unrefuted = np.empty(len(rows), np.bool_)
    for i in range(len(rows)):
        secret = secrets[secret_starts[asked[i]] : secret_starts[asked[i] + 1]]
        guess = guesses[guess_starts[places[i]] : guess_starts[places[i] + 1]]
        unrefuted[i] = not _is_refuted(
            secret, guess, table, trails[rows[i], : lengths[i]], longest, FEW_CARDS
        )
    return unrefuted


@lean_kernel
def _match(
    secrets: Array, secret_starts: Array, asked: Array, guesses: Array, guess_starts: Array, places: Array,
    generous: bool, synonyms: Array, answers: Array,
) -> None:  # fmt: skip
    """Turn each WRONG of [i] `answers` into its feedback card, or into UNSURE where wordings differ."""
    for i in range(len(answers)):
        matched, sure = 0, True
        for own in range(guess_starts[places[i]], guess_starts[places[i] + 1]):
            mine, found = guesses[own], False
            for other in range(secret_starts[asked[i]], secret_starts[asked[i] + 1]):
                theirs = secrets[other]
                apart, pair = mine[SIGNATURE] ^ theirs[SIGNATURE], mine[WORDING] ^ theirs[WORDING]
                if generous and mine[ATTRIBUTES] == theirs[ATTRIBUTES]:
                    found = True
                elif apart == 0 or (apart == 1 and mine[IS_TEST] | theirs[IS_TEST]):
                    found, sure = True, sure and (pair == 0 or synonyms[pair % len(synonyms)] == pair)
            matched += found
        if answers[i] == WRONG:
            answers[i] = min(matched, TWO_OR_MORE) if sure else UNSURE
