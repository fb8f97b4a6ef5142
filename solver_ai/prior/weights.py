"""The grammar's weights, which count each option of each choice, and the derivations that they price."""

import hashlib
import json
import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from ..support.errors import InputError
from ..support.messages import Message
from ..support.text import read_text
from ..support.toml_files import validated

STANDARD = Path(__file__).parent / "data" / "weights.json"
Count = Annotated[float, Field(ge=0, le=1e12)]


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")
    about: str = ""
    smoothing: Annotated[float, Field(gt=0, le=1e12)]
    counts: dict[str, dict[str, Count]]


@dataclass(frozen=True, eq=False)
class Weights:
    """Counts with additive smoothing: an option's chance is in proportion to its count plus `smoothing`."""

    counts: Mapping[str, Mapping[str, float]]
    smoothing: float = 1.0

    def bits(self, choice: str, options: Iterable[str]) -> dict[str, float]:
        """The cost in bits of each option, when only these are on offer."""
        counts = self.counts.get(choice, {})
        weights = {option: counts.get(option, 0) + self.smoothing for option in options}
        return {option: math.log2(sum(weights.values()) / weight) for option, weight in weights.items()}

    @cached_property
    def digest(self) -> str:
        """A short hash of the counts and the smoothing."""
        content = json.dumps([self.counts, self.smoothing], sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()[:16]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Weights) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def text(self, about: str = "") -> str:
        """The content of a file of weights."""
        counts = {choice: dict(sorted(options.items())) for choice, options in sorted(self.counts.items())}
        return json.dumps({"about": about, "smoothing": self.smoothing, "counts": counts}, indent=1) + "\n"


def read_weights(path: str | os.PathLike[str]) -> Weights:
    """The weights in a JSON file."""
    try:
        content = json.loads(read_text(Path(path), Message("hypotheses.weights_file")))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError.of("hypotheses.not_json", path=path, error=error) from None
    file = validated(_File, content, os.fspath(path))
    return Weights(file.counts, file.smoothing)


@cache
def standard_weights() -> Weights:
    """The shipped weights, fitted to rules that people have published."""
    return read_weights(STANDARD)


class Derivation(NamedTuple):
    """The derivations of one tree: their total probability in bits, and the likeliest one's choices."""

    bits: float  # of all of them together
    choices: tuple[tuple[str, str], ...] = ()  # of the likeliest: each choice and the option taken

    def then(self, *others: "Derivation") -> "Derivation":
        """This derivation followed by others: their probabilities multiply."""
        bits, choices = self
        for other in others:
            bits, choices = bits + other.bits, choices + other.choices
        return Derivation(bits, choices)


GIVEN, IMPOSSIBLE = Derivation(0.0), Derivation(math.inf)


def either(ways: Iterable[Derivation]) -> Derivation:
    """Alternative derivations of one tree: their probabilities add."""
    possible = [way for way in ways if way.bits < math.inf]
    if not possible:
        return IMPOSSIBLE
    best = min(possible, key=lambda way: way.bits)
    return Derivation(
        best.bits - math.log2(sum(2 ** (best.bits - way.bits) for way in possible)), best.choices
    )
