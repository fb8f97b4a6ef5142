"""The Master's answers to many guesses at once. A short walk refutes most; the rest take a search."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ..rules.elements import UNSETTLED, matches
from ..rules.equivalence import CORRECT, TWO_OR_MORE, WRONG, difference, feedback_card
from ..rules.machine import UNKNOWN, evaluate, stack_size, walk
from ..rules.rule import Rule
from ..rules.search import NO_CARDS
from ..support.kernels import Array, inline, kernel

REMEMBERED_SEARCHES = 1000  # for each secret
PROBE_STEPS = 24
UNSURE = 2  # in a probe, where the secret is neither false (0) nor true (1)


class Referee:
    """Answers guesses at one secret."""

    def __init__(self, secret: Rule) -> None:
        self.secret, self.searched = secret, dict[str, bool]()
        steps = min(PROBE_STEPS, secret.deck.size + 1)  # no trail is longer than the deck
        trail, values = walk(secret.code, secret.deck.table, NO_CARDS, steps, 0, 0)
        # [step, the secret's value for each card | the card that the walk went on with]
        probe = np.full((PROBE_STEPS, len(secret.deck.cards) + 1), UNSURE, np.uint8)
        probe[: len(values), :-1], probe[: len(trail), -1] = np.where(values < 0, UNSURE, values), trail
        self.probe = probe.tobytes()

    def is_correct(self, guess: Rule) -> bool:
        """Whether a guess works in exactly the same way as the secret."""
        if guess.text not in self.searched:
            if len(self.searched) >= REMEMBERED_SEARCHES:
                self.searched.clear()
            self.searched[guess.text] = difference(self.secret, guess)[0] is None
        return self.searched[guess.text]

    def solo_feedback(self, guess: Rule, main_trail: Array) -> int:
        """Right or wrong, by the continuations of the present main trail alone."""
        # Searching a rule that counts can take seconds, and what holds from an empty table holds from here.
        if "trail" in self.secret.node.reads and self.is_correct(guess):
            return CORRECT
        return CORRECT if difference(self.secret, guess, main_trail)[0] is None else WRONG


referee = lru_cache(maxsize=1024)(Referee)  # kept from one batch to the next


def feedback_cards(
    referees: Sequence[Referee], asked: Array, guesses: Sequence[Rule], generous: bool
) -> Array:
    """[i] the answer to `guesses[i]` from `referees[asked[i]]`."""
    table = referees[0].secret.deck.table
    probes = np.frombuffer(b"".join([one.probe for one in referees]), np.uint8)
    pairs = list(zip(map(referees.__getitem__, asked.tolist()), guesses, strict=True))
    unrefuted = np.array([guess.text in one.searched for one, guess in pairs])  # these need no walk
    answers, earning = _answer(
        _joined([one.secret for one in referees]), probes.reshape(len(referees), PROBE_STEPS, -1),
        asked, _joined(guesses), table, generous, unrefuted,
    )  # fmt: skip
    answers[[i for i in np.flatnonzero(unrefuted).tolist() if Referee.is_correct(*pairs[i])]] = CORRECT
    for i in np.flatnonzero(earning & (answers != CORRECT)).tolist():
        one, guess = pairs[i]
        if guess.working_elements is not guess.elements:
            answers[i] = feedback_card(one.secret, guess, generous)
    return answers


def _joined(rules: Sequence[Rule]) -> Array:
    return np.frombuffer(b"".join([rule.packed for rule in rules]), np.int64)


@inline
def _places(words: Array, at: int) -> tuple[int, int, int]:
    """Where the packed rule at a place has its elements and its code, and where the next rule starts."""
    return at + 2, at + 2 + words[at], at + 2 + words[at] + words[at + 1]


@inline
def _is_refuted(code: Array, table: Array, probe: Array, trail: Array, stack: Array) -> bool:
    for step in range(PROBE_STEPS):
        trail[step] = probe[step, table.shape[1]]
    # Prime strides, since neighbours tend to be judged alike. Every card comes up at every step.
    card, stride = 0, 263 % table.shape[1]
    for first in range(PROBE_STEPS):
        step = PROBE_STEPS - 1 - first
        for _ in range(table.shape[1]):
            if probe[step, card] != UNSURE:
                answer = evaluate(code, table, trail, step, card, stack)
                if answer != UNKNOWN and answer != probe[step, card]:
                    return True
            card += stride if card + stride < table.shape[1] else stride - table.shape[1]
            step += 7 if step + 7 < PROBE_STEPS else 7 - PROBE_STEPS
    return False


@kernel
def _answer(
    secrets: Array,
    probes: Array,
    asked: Array,
    guesses: Array,
    table: Array,
    generous: bool,
    unrefuted: Array,
) -> tuple[Array, Array]:
    """[i] each guess's feedback card if it is wrong and has no idle part, and whether one could change that.

    Sets `unrefuted` where the guess may be right.
    """
    earning = np.empty(len(asked), np.bool_)
    starts, answers = np.zeros(len(probes) + 1, np.int64), np.empty(len(asked), np.int8)
    for secret in range(len(probes)):
        starts[secret + 1] = _places(secrets, starts[secret])[2]
    trail, stack, at = np.empty(PROBE_STEPS, np.uint8), np.empty(stack_size(guesses), np.int64), 0
    for i in range(len(asked)):
        elements, code, at = _places(guesses, at)
        start, stop, _ = _places(secrets, starts[asked[i]])
        answers[i] = min(matches(secrets[start:stop], guesses[elements:code], generous), TWO_OR_MORE)
        earning[i] = answers[i] > 0
        for element in guesses[elements:code]:
            earning[i] |= element >= UNSETTLED
        unrefuted[i] = unrefuted[i] or not _is_refuted(
            guesses[code:at], table, probes[asked[i]], trail, stack
        )
    return answers, earning
