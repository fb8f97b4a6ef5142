"""Checking the options of the shipped agents."""

from solver_ai import InputError


def share(name: str, value: object) -> float:
    """An option that runs from 0 to 1."""
    if not isinstance(value, int | float) or not 0 <= value <= 1:
        raise InputError.of("agents.not_a_share", name=name)
    return value


def between(name: str, value: object, least: float, most: float) -> float:
    """A number within limits."""
    if isinstance(value, bool) or not isinstance(value, int | float) or not least <= value <= most:
        raise InputError.of("agents.out_of_range", name=name, whole=False, least=least, most=most)
    return value
