"""What the cards on each table of a batch bring to a person's mind."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..game.views import Table
from ..rules.rule import Rule
from ..support.jit import Array
from .profile import Profile
from .repertoire import Repertoire, repertoire_of
from .weighing import WINDOW, Book, Leanings, Seen, Thoughts, foresee, weigh

DRAWS, FITTING = 12, 8  # rules that stand for all, and for those that fit
GUESS_PARTS = 4  # of a guess, that its feedback is put down to


class Candidates(NamedTuple):
    """The rules that fit every card, heaviest first, in some rounds."""

    places: Array  # [i, candidate] in the repertoire
    shares: Array  # [i, candidate] the chance that one idea is this rule; 0 past the end
    confidence: Array  # [i, candidate] that it is the secret, once it has been checked against the table

    def chances(self, ideas: Array | float) -> Array:
        """[i, candidate] that it is the best to come to mind in [i] so many ideas."""
        left = np.maximum(1 - np.cumsum(self.shares, axis=1), 0) ** np.reshape(ideas, (-1, 1))
        return -np.diff(left, axis=1, prepend=1)


class Outlook(NamedTuple):
    """What the rules in mind say of some cards that might be played next."""

    candidates: Candidates
    accepts: Array  # [i, candidate and then drawn rule, card]

    def expected(self, ideas: Array | float) -> Array:
        """[i, card] the chance that it is expected to pass, by the best idea that fits or else by any."""
        chances = self.candidates.chances(ideas)
        vague = np.repeat((1 - chances.sum(axis=1, keepdims=True)) / DRAWS, DRAWS, axis=1)
        return np.asarray((np.c_[chances, vague][:, :, None] * self.accepts).sum(axis=1).clip(0, 1))


def misfits(profile: Mapping[str, float], ages: Array) -> Array:
    """[accepted, ...] the logarithm of what a rule's weight keeps for getting a card of some age wrong."""
    trust, yes = profile["trust"], profile["yes_bias"]
    noise = (1 - trust) * np.array([1 - yes, yes])
    return np.multiply.outer(np.log(noise / (trust + noise)), (1.0 + ages) ** -profile["forgetting"])


class Mind:
    """An idea is a rule drawn by its price and by how well it suits the cards, the recent ones above all."""

    def __init__(self, table: Table, profile: Profile, feedback: bool = True) -> None:
        self.table, self.profile = table, profile
        self.repertoire = repertoire = repertoire_of(table.setup.deck)
        rounds, literals = len(table.cards), len(repertoire.trees)
        self._book = _own_book(repertoire)
        self._leanings = Leanings(
            prior=np.exp2(-repertoire.prices(profile)),
            misfit=np.exp(misfits(profile, np.arange(WINDOW))),
            heed=profile["heed"] if feedback else 1.0,
            fading=np.ones((WINDOW // 8, 256)),
            boosts=np.ones(literals),
            weights=np.zeros(len(repertoire)),
        )
        self._thoughts = Thoughts(
            read=np.zeros(rounds, np.int64),
            allowed=np.zeros((rounds, literals), np.uint32),
            drawn=np.zeros((rounds, DRAWS), np.int64),
            fitting=np.zeros((rounds, FITTING), np.int64),
            weights=np.zeros((rounds, FITTING)),
            totals=np.zeros((rounds, 2)),
        )
        self._heard = np.full(rounds, -1)
        self._guesses = np.zeros((0, 2 + GUESS_PARTS), np.int64)

    @classmethod
    def of(cls, table: Table, profile: Profile, feedback: bool = True) -> "Mind":
        """The one that all such people at a table share, since it holds only what is public."""
        if (key := (cls, profile.digest, feedback)) not in table.shared:
            table.shared[key] = cls(table, profile, feedback)
        mind: Mind = table.shared[key]
        return mind

    def rule_out(self, ideas: Array) -> None:
        """From now on the [rule] `ideas` that are true don't come to mind, as after a hint."""
        self._leanings.prior[ideas] = 1e-30

    def candidates(self, rows: Array, unlisted: Array | None = None) -> Candidates:
        """The rules that fit. `unlisted` is the [i] prior chance of one more, which gets the place -1."""
        thoughts = self._think(rows)
        places, weights, (total, fit) = (
            thoughts.fitting[rows],
            thoughts.weights[rows],
            thoughts.totals[rows].T,
        )
        refuted = weights * self._refuted(rows, places, weights > 0)
        weights, fit = weights - refuted, fit - refuted.sum(axis=1)
        if unlisted is not None:
            places, weights = np.c_[places, np.full(len(rows), -1)], np.c_[weights, unlisted]
            order = np.argsort(-weights, axis=1, kind="stable")
            places, weights = (np.take_along_axis(one, order, axis=1) for one in (places, weights))
            total, fit = total + unlisted, fit + unlisted
        # An unknown rule would have given each answer half the time.
        unknown = self.profile["suspicion"] * 0.5 ** np.minimum(self.table.cards_played[rows], WINDOW)
        rivals = self.profile["wariness"] * np.maximum(fit[:, None] - weights, 0) + unknown[:, None]
        return Candidates(places, weights / (total[:, None] + 1e-300), weights / (weights + rivals))

    def totals(self, rows: Array) -> Array:
        """[2, i] the weight of all listed rules, and of those that fit every card."""
        return self._think(rows).totals[rows].T

    def outlook(self, rows: Array, cards: Array, unlisted: Array | None = None) -> Outlook:
        """What the rules in mind say of [i, card] `cards`. What an `unlisted` one says is left to fill in."""
        found = self.candidates(rows, unlisted)
        return Outlook(
            found, self.accepts(rows, np.c_[found.places, self._thoughts.drawn[rows]].clip(0), cards)
        )

    def accepts(self, rows: Array, places: Array, cards: Array) -> Array:
        """[i, rule, card] whether the rules at [i, rule] `places` would accept [i, card] `cards` next."""
        accepts, table = np.empty((*places.shape, cards.shape[1]), np.bool_), self.table
        places, cards = (np.array(one, np.int64, order="C") for one in (places, cards))
        foresee(self._book, table.main_trail[rows], table.main_length[rows], places, cards, accepts)
        return accepts

    def _refuted(self, rows: Array, places: Array, live: Array) -> Array:
        """[i, candidate] whether it builds the same trails as a wrong guess, though it is listed apart."""
        heard = self.table.guess[rows]
        live = live & np.asarray((heard >= 0).any(axis=1))[:, None]
        if not live.any():
            return live
        distinct, which = np.unique(places[live], return_inverse=True)
        own = np.zeros(places.shape, np.int64)
        own[live] = np.array([self.repertoire.rule(place).fingerprint for place in distinct.tolist()])[which]
        guessed = np.array([guess.fingerprint for guess in self.table.guesses])[heard]
        return np.asarray(live & ((own[:, :, None] == guessed[:, None]) & (heard >= 0)[:, None]).any(axis=2))

    def _think(self, rows: Array) -> Thoughts:
        rows = self.table.checked_rows(rows)
        table, heard = self.table, (self.table.guess[rows] >= 0).sum(axis=1)
        stale = (table.cards_played[rows] != self._thoughts.read[rows]) | (heard != self._heard[rows])
        if stale.any():
            if new := table.guesses[len(self._guesses) :]:
                self._guesses = np.r_[self._guesses, [self._noted(guess) for guess in new]]
            cards = table.cards, table.accepted, table.cards_played, table.main_trail
            seen = Seen(*cards, table.turns, table.guess, table.feedback)
            weigh(self._book, seen, self._leanings, self._thoughts, self._guesses, rows[stale])
            self._heard[rows] = heard
        return self._thoughts

    def _noted(self, guess: Rule) -> list[int]:
        literals = self.repertoire.literals_in(guess)[:GUESS_PARTS]
        return [self.repertoire.place(guess), len(literals), *literals, *[0] * (GUESS_PARTS - len(literals))]


def accepted_after(repertoire: Repertoire, trail: list[int]) -> Array:
    """[rule, card] whether each listed rule accepts each card after a main trail."""
    rules, cards = np.arange(len(repertoire))[None], np.arange(len(repertoire.deck.cards))[None]
    accepts = np.empty((1, rules.size, cards.size), np.bool_)
    foresee(
        _own_book(repertoire),
        np.array([[*trail, 0]], np.uint8),
        np.array([len(trail)]),
        rules,
        cards,
        accepts,
    )
    return accepts[0]


def _own_book(repertoire: Repertoire) -> Book:
    """Threads may share what is known, but not the room to work it out."""
    book = _book(repertoire)
    return book._replace(stack=book.stack.copy())


@lru_cache(maxsize=4)
def _book(repertoire: Repertoire) -> Book:
    cards = len(repertoire.deck.cards)
    return Book(
        repertoire.codes,
        repertoire.starts,
        repertoire.cues,
        np.zeros((cards + 1, cards, len(repertoire.cues)), np.uint8),
        repertoire.deck.table,
        repertoire.clauses.astype(np.uint16),
        repertoire.parts.astype(np.uint16),
        np.zeros(np.diff(repertoire.starts).max() + 2, np.int64),
    )
