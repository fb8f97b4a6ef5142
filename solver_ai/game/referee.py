"""The Master's answers to guesses, made quick by remembering them."""

from functools import lru_cache

from ..kernels import Array
from ..rules.elements import matches
from ..rules.equivalence import CORRECT, TWO_OR_MORE, WRONG, difference, refuted_on
from ..rules.machine import walk
from ..rules.rule import Rule
from ..rules.search import NO_CARDS

REMEMBERED_ANSWERS = 1500
PROBE_STEPS = 24


class Referee:
    """Answers guesses at one secret."""

    def __init__(self, secret: Rule, generous: bool) -> None:
        self.secret, self.generous = secret, generous
        self.probe = walk(secret.code, secret.deck.table, NO_CARDS, PROBE_STEPS, 0, 0)
        self.answers: dict[str, int] = {}

    def feedback(self, guess: Rule) -> int:
        """The feedback card for a guess."""
        answer = self.answers.get(guess.text)
        if answer is None:
            secret = self.secret
            refuted = refuted_on(guess.code, secret.deck.table, *self.probe)
            if refuted or difference(secret, guess)[0] is not None:
                answer = min(matches(secret.elements, guess.elements, self.generous), TWO_OR_MORE)
            else:
                answer = CORRECT
            if len(self.answers) >= REMEMBERED_ANSWERS * (1 if refuted else 2):
                if refuted:  # cheap to work out again, unlike a search
                    return answer
                self.answers.clear()
            self.answers[guess.text] = answer
        return answer

    def solo_feedback(self, guess: Rule, main_trail: Array) -> int:
        """Right or wrong, by the continuations of the present main trail alone."""
        # Searching a rule that counts can take seconds, and what holds from an empty table holds from here.
        if "trail" in self.secret.node.reads and self.feedback(guess) == CORRECT:
            return CORRECT
        return CORRECT if difference(self.secret, guess, main_trail)[0] is None else WRONG


@lru_cache(maxsize=1024)
def referee(secret: Rule, generous: bool) -> Referee:
    """The referee for a secret, kept from one batch to the next."""
    return Referee(secret, generous)
