"""A naive Bayes learner in the PettingZoo environment, against random play with random guesses.

It is never told a rule or what a guess means. From the rounds that it happens to win, it counts how often
each card was accepted under the winning guess. Run it with `python -m experiments.learner`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import solver_ai
from solver_ai import pettingzoo

CATALOGUE = "eleusis-llm"
Observation = dict[str, NDArray[Any]]


def at_random(observation: Observation, rng: np.random.Generator) -> int:
    """Any legal action."""
    return int(rng.choice(np.flatnonzero(observation["action_mask"])))


class Learner:
    """Plays any card, and makes the likeliest untried guess once it is likely enough."""

    def __init__(self, encoding: pettingzoo.Encoding) -> None:
        self.encoding, self.boldness = encoding, 0.3
        self.counts = np.full((len(encoding.catalogue), encoding.draw, 2), 0.5)  # [guess, card, accepted]

    def __call__(self, observation: Observation, rng: np.random.Generator, exploring: bool = False) -> int:
        if not observation["action_mask"][self.encoding.draw]:
            return at_random(observation, rng)
        cards, accepted, tried = self._seen(observation)
        chances = (self.counts[:, cards, accepted] / self.counts[:, cards].sum(axis=2)).prod(axis=1)
        chances[tried] = 0
        if not chances.any() or (chances.max() < self.boldness * chances.sum() and not exploring):
            return self.encoding.draw
        return self.encoding.first_guess + int(chances.argmax())

    def learn(self, won: Observation) -> None:
        """Count the cards of a won round under its last guess."""
        cards, accepted, tried = self._seen(won)
        np.add.at(self.counts[tried[-1]], (cards, accepted), 1)

    def _seen(self, observation: Observation) -> tuple[NDArray[Any], ...]:
        part = self.encoding.parts(observation["observation"])
        played = part["cards"] > 0
        return part["cards"][played] - 1, part["accepted"][played], part["guesses"][part["guesses"] > 0] - 1


def train(episodes: int) -> Learner:
    """A learner after so many solo rounds, in which it guesses on every turn."""
    env, rng = pettingzoo.env("solo", catalogue=CATALOGUE), np.random.default_rng(0)
    learner = Learner(env.unwrapped.encoding)
    for episode in range(episodes):
        env.reset(seed=None if episode else 0)
        for _ in env.agent_iter():
            observation, _, over, _, info = env.last()
            if over and info["solved"]:
                learner.learn(observation)
            env.step(None if over else learner(observation, rng, exploring=True))
    return learner


def compare(episodes: int = 3000, rounds: int = 520) -> dict[str, solver_ai.Estimate]:
    """Mean solo scores on the same deals, none of which was met in training."""
    scores = {}
    for name, policy in (("random", at_random), ("untrained", train(0)), ("learner", train(episodes))):
        agent = pettingzoo.investigator(policy, catalogue=CATALOGUE, name=name)
        table = solver_ai.run(agents=[agent], mode="solo", rules=CATALOGUE, rounds=rounds, seed=1).rounds
        scores[name] = table.score.to_numpy(float)
    scores["learner - random"] = scores["learner"] - scores["random"]
    return {name: solver_ai.estimate(values, table.rule) for name, values in scores.items()}


if __name__ == "__main__":
    for name, score in compare().items():
        print(f"{name:>16}: {score:.1f}, {score.n} rounds")
