"""Checking the options of the shipped agents, and what their priors were fitted to."""

import math
from typing import Any

from solver_ai import InputError

PEOPLES_SUITES = "published", "more-published", "eleusis-llm"


def share(name: str, value: object) -> float:
    """Return an option that is a number from 0 to 1, or refuse it."""
    if not isinstance(value, int | float) or not 0 <= value <= 1:
        raise InputError.of("agents.not_a_share", name=name)
    return value


def number(
    name: str,
    value: Any,
    least: float,
    most: float = math.inf,
    *,
    whole: bool = False,
    optional: bool = False,
) -> Any:
    """Return an option that is a number within limits, or refuse it."""
    if value is None and optional:
        return None
    kind = int if whole else int | float
    if isinstance(value, bool) or not isinstance(value, kind) or not least <= value <= most:
        code = "agents.too_small" if most == math.inf else "agents.out_of_range"
        raise InputError.of(code, name=name, whole=whole, least=least, most=most)
    return value
