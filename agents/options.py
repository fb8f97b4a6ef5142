"""Checking the options of the shipped agents."""

from solver_ai import InputError


def share(name: str, value: object) -> float:
    """An option that runs from 0 to 1."""
    if not isinstance(value, int | float) or not 0 <= value <= 1:
        raise InputError.of("agents.not_a_share", name=name)
    return value
