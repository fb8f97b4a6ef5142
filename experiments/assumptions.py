"""How far ratings move with what is assumed of people: `python -m experiments.assumptions`."""

import numpy as np

import solver_ai
from solver_ai.game.setup import HouseRules, Setup
from solver_ai.studies.panel import play_panel, tier_of

CHANGES: tuple[dict[str, float], ...] = (
    {"ideas": 1.5},
    {"ideas": 8},
    {"caution": 0.2},
    {"confirming": 0, "curiosity": 0},
    {"sum": 1, "tally": 0, "echo": 0},
)


def difficulties(change: dict[str, float]) -> np.ndarray:
    """Of every second rule of the suite `guide`, from one wave of the panel."""
    rules = [rule for _, rule in solver_ai.load_rules("guide")][::2]
    trials = play_panel(
        rules, Setup(house_rules=HouseRules(judge="solved")), 0, 100, solver_ai.Profile(change)
    )
    return np.array([trial.mean("difficulty").mean for trial in trials])


if __name__ == "__main__":
    usual = difficulties({})
    for change in CHANGES:
        other = difficulties(change)
        moved = sum(tier_of(one) != tier_of(two) for one, two in zip(usual, other, strict=True))
        shift = solver_ai.estimate(other - usual)
        points = f"{shift.mean:+.1f} ({shift.low:+.1f} to {shift.high:+.1f})"
        print(f"{change}: {points}, {moved} of {len(usual)} change tier")
