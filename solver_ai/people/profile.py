"""The parameters of the model of people, and the file that holds one set of them."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..support.errors import InputError
from ..support.jit import Array
from ..support.messages import Message
from ..support.text import read_text, suggestion

SHIPPED = Path(__file__).parent / "data" / "profile.json"


class Parameter(NamedTuple):
    """What is supposed of a parameter before any data."""

    start: float
    doubt: float  # a standard deviation; of the logarithm, or the log odds, where `scale` says so
    scale: str = "plain"

    def free(self, value: float) -> float:
        """The value on a scale without ends."""
        odds = value / (1 - value) if self.scale == "share" else value
        return value if self.scale == "plain" else float(np.log(odds))

    def bound(self, free: float) -> float:
        """The inverse of `free`."""
        if self.scale == "plain":
            return float(free)
        return float(1 / (1 + np.exp(-free)) if self.scale == "share" else np.exp(free))

    def allows(self, value: float) -> bool:
        """Whether the model can work with the value."""
        low, high = {"plain": (-20, 20), "positive": (0, 1e6), "share": (0, 1)}[self.scale]
        return low < value < high


# Bits that each use of an idea adds to the grammar's price of a rule. `prices.py` says what counts as one.
IDEAS = {
    **dict.fromkeys(["and", "or", "if", "else", "opposite", "not", "majority"], Parameter(0, 1)),
    **dict.fromkeys(["number", "value", "extreme", "limit", "range", "set", "prime"], Parameter(0, 1)),
    **dict.fromkeys(
        ["remainder", "halves", "hard_divisor", "offset", "previous"],
        Parameter(0, 1),
    ),
    **dict.fromkeys(["trail_test", "switch", "position", "constant"], Parameter(0, 1)),
    "pattern": Parameter(-1, 1),
    "growing": Parameter(1, 1.5),
    "partway": Parameter(-4, 2),
    "step": Parameter(-2, 0.5),
    "stride": Parameter(-2, 0.75),
    **dict.fromkeys(["leap", "descent", "pause"], Parameter(0.5, 1.5)),
    "exception": Parameter(2, 1),
    "attention": Parameter(1, 1.5),
    "further_back": Parameter(0, 0.5),
    "digit": Parameter(0, 3),
    "gap": Parameter(1.5, 1.5),
    "chunk": Parameter(0.5, 1),
    "hard_offset": Parameter(4, 2),  # as dear as a sum: the studies only set a floor under it
    "echo": Parameter(-3, 1.5),
    "sum": Parameter(4, 1.5),
    "tally": Parameter(2, 1.5),
    "way_out": Parameter(1, 1.5),
    # These two are per bit of what is said of a subject, which people partly read off the cards.
    "detail": Parameter(0, 0.1),
    "pattern_detail": Parameter(-0.1, 0.1),
}
LEARNING = {
    "trust": Parameter(0.9, 1.5, "share"),  # that an answer follows the rule, and isn't noise
    "yes_bias": Parameter(0.5, 1, "share"),  # that noise, or a lapse, says yes
    "forgetting": Parameter(0.3, 1, "positive"),  # a card of some age counts (1 + age) ** -forgetting
    "lapse": Parameter(0.1, 1, "share"),  # that an answer is given without thought
}
TESTING = {
    "overlooking": Parameter(0.1, 1, "share"),  # the chance that a card goes unnoticed for the whole round
    "holding": Parameter(0.7, 1, "share"),  # that a card against a sure idea is explained away
    "confirming": Parameter(1.5, 1.5),  # the pull of a card that the idea held accepts
}
PLAYING = {
    "ideas": Parameter(3, 1, "positive"),  # tried in a turn, at skill 0.5
    "spread": Parameter(100, 0.5, "positive"),  # times as many at skill 1 as at skill 0
    "curiosity": Parameter(2, 1.5),  # the pull of a card on which the idea and its rival disagree
    "probing": Parameter(16, 0.5, "positive"),  # times the curiosity at skill 1 as at skill 0
    "caution": Parameter(0.5, 1, "share"),  # the confidence at which a guess is dared half the time
    "suspicion": Parameter(0.3, 1, "positive"),  # the prior weight of "a rule that I haven't thought of"
    "wariness": Parameter(0.05, 1, "share"),  # how much of a rival that fits is kept in view
    "heed": Parameter(
        3, 0.7, "positive"
    ),  # how many times less likely an idea is for each feedback card against it
    "swapping": Parameter(0.5, 1, "share"),  # the chance of a swap when no card in hand is expected to pass
}
PARAMETERS = IDEAS | LEARNING | TESTING | PLAYING


class Profile(Mapping[str, float]):
    """A value for every parameter of the model of people.

    `given` is a file that `solver fit` wrote, or some values by name. The rest are the shipped ones.
    """

    def __init__(self, given: "ProfileLike" = None) -> None:
        values = _read(Path(given)) if isinstance(given, str | os.PathLike) else given or {}
        if not isinstance(values, Mapping):
            raise InputError.of("people.not_a_profile", given=type(given).__name__)
        self._values = shipped_values() | {name: _checked(name, value) for name, value in values.items()}
        self.digest = hashlib.sha256(json.dumps(self._values).encode()).hexdigest()[:16]

    def __getitem__(self, name: str) -> float:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"Profile({self.digest})"

    def but(self, **values: float) -> "Profile":
        """The same with some other values."""
        return Profile(self._values | values)


ProfileLike = Mapping[str, float] | str | os.PathLike[str] | None


def coefficients(values: Mapping[str, float]) -> Array:
    """[1 + idea] what a rule's features are multiplied by to give its price in bits."""
    return np.array([1.0, *(values[name] for name in IDEAS)])


def profile_text(
    values: Mapping[str, float], intervals: Mapping[str, tuple[float, float]], about: str
) -> str:
    """The content of a profile's file. The parameters that have an interval are those that were fitted."""
    entries = {
        name: {"value": round(value, 4), "fitted": name in intervals}
        | ({"interval": [round(end, 4) for end in intervals[name]]} if name in intervals else {})
        for name, value in values.items()
    }
    lines = ",\n".join(f"  {json.dumps(name)}: {json.dumps(entry)}" for name, entry in entries.items())
    return f'{{\n "about": {json.dumps(about)},\n "parameters": {{\n{lines}\n }}\n}}\n'


@cache
def shipped_values() -> dict[str, float]:
    """The values of the shipped profile."""
    return {name: float(parameter.start) for name, parameter in PARAMETERS.items()} | _read(SHIPPED)


def _read(path: Path) -> dict[str, Any]:
    text = read_text(path, Message("people.profile_file"))
    try:
        return {name: entry["value"] for name, entry in json.loads(text)["parameters"].items()}
    except (ValueError, RecursionError, KeyError, TypeError, AttributeError):
        raise InputError.of("people.bad_profile", path=path) from None


def _checked(name: str, value: object) -> float:
    if name not in PARAMETERS:
        raise InputError.of("people.unknown_parameter", name=name, hint=suggestion(str(name), PARAMETERS))
    if isinstance(value, bool) or not isinstance(value, int | float) or not PARAMETERS[name].allows(value):
        raise InputError.of(f"people.not_{PARAMETERS[name].scale}", name=name, value=str(value))
    return float(value)
