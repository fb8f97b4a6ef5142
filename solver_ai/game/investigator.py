"""The interfaces for investigators, and their actions: one round at a time, or a batch at once."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from ..cards.deck import Card
from ..rules.rule import Rule
from ..support.jit import Array
from .views import BatchView, View


@dataclass(frozen=True)
class Draw:
    """Draw the top card."""


@dataclass(frozen=True)
class Swap:
    """Put the whole hand under the deck and draw as many cards. Once per game."""


@dataclass(frozen=True)
class Guess:
    """Guess the rule. `confidence`, from 0 to 1, is logged so that it can be checked for calibration."""

    rule: Rule | str
    confidence: float | None = None


Action = Draw | Swap | Guess


class Pluggable:
    """How a run treats the options of an agent or a Master."""

    # Options that change no move, as a time-out. They stay out of the agent's name, and so of the results,
    # and a run may be resumed with other values.
    unrecorded: ClassVar[tuple[str, ...]] = ()
    unlabelled: ClassVar[tuple[str, ...]] = ()  # options that stay out of its name, but make it another agent
    costly: ClassVar[bool] = False  # true if it spends money or a person's time: a dry run won't try it
    # What flatters an agent, for `bench` to mark.
    shares_grammar: ClassVar[bool] = False  # its prior is the grammar from which rules are generated
    fitted_to: ClassVar[tuple[str, ...]] = ()  # the suites or files of rules that it learned from

    @classmethod
    def prepare(cls, options: dict[str, Any]) -> dict[str, Any]:
        """Called once as a run starts or resumes: the options that its instances get, on every worker."""
        return options


class Investigator(Pluggable):
    """An agent that decides for one round. There is one instance per seat and round.

    Options given as `NAME,option=value` arrive as keyword arguments of the constructor.
    """

    batch_size: ClassVar[int] = 250  # rounds are stored, and shared among workers, so many at a time

    def play(self, view: View) -> Card | str:
        """Choose a card from `view.hand`."""
        raise NotImplementedError("an investigator needs a play method")

    def act(self, view: View) -> Action:
        """Choose what to do once the Master has judged the card."""
        return Draw()


@dataclass(frozen=True)
class Actions:
    """A batch's actions, by `i` as in the view. Whoever neither guesses nor swaps draws, or passes."""

    guesses: Mapping[int, Rule | str] = field(default_factory=dict)
    swap: Array | None = None  # [i] ignored where there is a guess
    confidence: Array | None = None  # [i] from 0 to 1, or NaN


class BatchInvestigator(Pluggable):
    """An agent that decides for many rounds at once. There is one instance per seat and batch.

    Its move in a round must depend on that round alone: keep state by `view.rows`, and take random
    numbers from `view.random`.
    """

    batch_size: ClassVar[int] = 2500  # the most rounds worth giving it at once; lower it for a slow agent

    def play(self, view: BatchView) -> Array:
        """[i] a card from each hand."""
        raise NotImplementedError("an investigator needs a play method")

    def act(self, view: BatchView) -> Actions:
        """Choose what to do once the Master has judged the cards."""
        return Actions()
