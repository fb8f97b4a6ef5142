"""Does padding guesses with idle parts pay? `python -m experiments.padding [ROUNDS]`.

The padder and `bayes` take each seat of the same deals in turn, against `bayes` in the other seats.
"""

import sys
from collections.abc import Sequence

import numpy as np

import solver_ai
from solver_agents.bayes import Bayes
from solver_ai import Actions, BatchView, Rule

PLAYERS = 4
# The feedback card that these would earn is a free question to the Master.
IDLE = (
    "card.color == red",
    "card.color == black",
    "card.face",
    "card.parity == even",
    "card.parity == odd",
    "card.color != prev.color",
    "card.suit == prev.suit",
    "card.rank > prev.rank",
)


class Padder(Bayes):
    """Guesses what `bayes` does, with parts added that change none of its answers."""

    def act(self, view: BatchView) -> Actions:
        actions = super().act(view)
        guesses = {
            i: padded(solver_ai.parse_rule(guess, view.deck), IDLE[int(view.cards_played[i]) % 4 :: 4])
            for i, guess in actions.guesses.items()
        }
        return Actions(guesses, actions.swap, actions.confidence)


def padded(guess: Rule, idle: Sequence[str]) -> Rule:
    """A guess that gives the same answers. The idle parts come last, so that those of the guess stay."""
    return guess & " or ".join(["true", *idle])


def edge(rounds: int) -> solver_ai.Estimate:
    """The padder's win rate in a seat minus that of `bayes` in the same seat of the same deal."""
    seats = range(PLAYERS - 1)
    tables = [["bayes"], *([Padder if seat == own else "bayes" for seat in seats] for own in seats)]
    played = solver_ai.run(players=PLAYERS, rounds=rounds, sweep={"agents": tables}, log="rounds").rounds
    winners = played.winner.fillna(-1).to_numpy(int).reshape(len(tables), rounds)
    gaps = [(winners[1 + seat] == seat).astype(int) - (winners[0] == seat) for seat in seats]
    print(f"rounds with another winner: {(winners[1:] != winners[0]).sum():,} of {winners[1:].size:,}")
    return solver_ai.estimate(np.mean(gaps, axis=0), played.rule[:rounds])


if __name__ == "__main__":
    found = edge(int(sys.argv[1]) if sys.argv[1:] else 5000)
    print(f"edge in win rate over bayes: {found:+.2%}, over {found.n:,} deals in each seat")
