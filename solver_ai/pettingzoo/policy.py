"""A trained policy as an agent, so that its rounds go in the same tables as any other's."""

import hashlib
import pickle
import uuid
from collections.abc import Callable
from typing import Any

import cloudpickle
import numpy as np

from ..game.house_rules import Setup
from ..game.investigator import Investigator
from ..game.state import ACT, FINAL, PLAY
from ..game.views import View
from ..masters.rule_lists import RulesLike
from .encoding import Encoding, Observation, load_catalogue

Policy = Callable[[Observation, np.random.Generator], Any]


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
