"""Does `fit` find the parameters of simulated players again? `python -m experiments.recovery`."""

import solver_ai

OTHER = {"ideas": 8.0, "confirming": 0.5, "curiosity": 1.0, "caution": 0.25}
ROUNDS = 200


def simulated(seed: int, rounds: int = ROUNDS) -> solver_ai.Results:
    """Rounds by players who differ from the shipped ones."""
    players = solver_ai.Person, {"profile": OTHER}
    return solver_ai.run(rules="guide", agents=[players], rounds=rounds, seed=seed, workers=1)


if __name__ == "__main__":
    fitted, fresh = solver_ai.fit(simulated(1)), simulated(2)
    for name, found in fitted.parameters.items():
        print(f"{name}: {OTHER[name]} found as {found.mean:.2f} ({found.low:.2f} to {found.high:.2f})")
    gain = solver_ai.estimate(
        solver_ai.log_likelihood(fresh, fitted.profile) - solver_ai.log_likelihood(fresh)
    )
    print(f"log-likelihood gained on a fresh round: {gain.mean:.2f} ({gain.low:.2f} to {gain.high:.2f})")
