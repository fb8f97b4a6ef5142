"""A model of a person, fitted to laboratory studies of rule learning and not yet to play of this game."""

from typing import Any

from solver_ai import Person, Profile

from .options import PEOPLES_SUITES, share


class Human(Person):
    """Rational Rules (Goodman, Tenenbaum, Feldman and Griffiths, 2008), with a few ideas each turn.

    `skill`, from 0 to 1, is a place in the spread of people: it sets how many ideas come to mind, and how
    keenly doubtful cards are tried. `profile` is a file of parameters. The other options are as in `Bayes`.
    """

    shares_grammar, fitted_to = True, PEOPLES_SUITES

    def __init__(
        self,
        skill: float = 0.5,
        feedback: bool = True,
        swap: bool = True,
        threshold: float | None = None,
        profile: Any = None,
    ) -> None:
        threshold = threshold if threshold is None else share("threshold", threshold)
        super().__init__(share("skill", skill), feedback, swap, threshold, profile)

    @classmethod
    def prepare(cls, options: dict[str, Any]) -> dict[str, Any]:
        """Read the file once, so that every seat and worker has the same."""
        if options.get("profile") is not None:
            options["profile"] = dict(Profile(options["profile"]))
        return options
