"""The evidence on a table in the form that kernels read: its cards and guesses, and condition masks.

A condition mask says, with one bit for each turn, which of a round's cards a literal allows.
"""

import math
from typing import NamedTuple

import numpy as np

from ..game.views import Table
from ..support.jit import Array, helper, inline
from .circuit import SITUATIONS, CircuitState, evaluate_nodes, new_circuit_state
from .library import QUARTERS, Costs, Judging, Library

GUESS_ELEMENTS = 8  # of one guess that its feedback is read against
IMPOSSIBLE = 1000.0  # bits


class Facts(NamedTuple):
    """A batch's evidence."""

    opening_follows_rule: bool  # as in `Mode`
    use_feedback: bool
    last_card: int  # 0 where there is no limit
    slip_bits: float  # what a hypothesis pays for each card that it takes to be misjudged
    cards: Array  # these seven as in `Table`
    accepted: Array
    cards_played: Array
    main_trail: Array
    turns: Array
    guess: Array
    feedback: Array
    guess_codes: Array  # [guess, GUESS_ELEMENTS] its elements, numbered as in the library; 0 pads
    refuted: Array  # [guess] its behaviour. A guess that is on the table of a round in play was wrong.


class Evidence:
    """Keeps `facts` in step with a table."""

    def __init__(
        self, table: Table, library: Library, use_feedback: bool = True, slip_rate: float = 0.0
    ) -> None:
        self.table, self.library, mode = table, library, table.setup.traits
        self.generous = table.setup.house_rules.feedback == "attribute"
        self.facts = Facts(
            mode.opening_follows_rule,
            use_feedback and mode.feedback_cards,
            table.setup.last_card or 0,
            slip_bits(slip_rate),
            *(table.cards, table.accepted, table.cards_played, table.main_trail),
            *(table.turns, table.guess, table.feedback),
            guess_codes=np.zeros((64, GUESS_ELEMENTS), np.uint32),
            refuted=np.zeros(64, np.int64),
        )
        self._guesses_read = 0

    def read(self) -> Facts:
        """The facts, with every guess made so far."""
        start, stop = self._guesses_read, len(self.table.guesses)
        if stop > len(self.facts.refuted):
            self.facts = self.facts._replace(
                guess_codes=np.resize(self.facts.guess_codes, (2 * stop, GUESS_ELEMENTS)),
                refuted=np.resize(self.facts.refuted, 2 * stop),
            )
        if guesses := self.table.guesses[start:]:
            self.facts.refuted[start:stop] = [guess.fingerprint for guess in guesses]
            if self.facts.use_feedback:
                rows = [guess.working_rows for guess in guesses]
                codes = self.library.element_codes(rows, self.generous, GUESS_ELEMENTS)
                self.facts.guess_codes[start:stop] = codes
        self._guesses_read = stop
        return self.facts


def slip_bits(rate: float) -> float:
    """How much less likely a misjudged card is than a sound one. Past even odds, nothing more is assumed."""
    return max(math.log2((1 - rate) / rate), 1.0) if 0 < rate < 1 else 1.0 if rate else IMPOSSIBLE


@inline
def is_refuted(facts: Facts, row: int, since: int, behaviour: int) -> bool:
    """Whether a guess from turn `since` on had this behaviour."""
    refuted = False
    for turn in range(since, facts.turns[row]):
        refuted |= facts.guess[row, turn] >= 0 and facts.refuted[facts.guess[row, turn]] == behaviour
    return refuted


@inline
def main_length(facts: Facts, row: int, turns: int) -> int:
    """The length of a round's main trail after so many turns."""
    length = 0
    for turn in range(turns):
        length += facts.accepted[row, turn]
    return length


@inline
def lay_trail(facts: Facts, row: int, turns: int, trail: Array) -> int:
    """Copy that much of the main trail into `trail`, and return its length."""
    length = main_length(facts, row, turns)
    for place in range(length):
        trail[place] = facts.main_trail[row, place]
    return length


WINDOW = SITUATIONS  # a longer round's later cards are checked one by one
READ = np.dtype(
    [
        ("all", np.int64),  # the turns, as bits
        ("yes", np.int64),  # those whose card follows the secret
        ("reach", np.float64),  # the bits within which literals are read
        ("nodes", np.int64),  # how far the circuit, the literals and the bodies have been read
        ("literals", np.int64),
        ("bodies", np.int64),
    ]
)


class ConditionMasks(NamedTuple):
    """Which of one round's cards each literal allows. Literals are evaluated only as they are needed."""

    so_far: Array  # [1] READ
    allows: Array  # [literal] the turns whose card it allows
    wrong: Array  # [rank of a body] int32: those of the first 32 turns that it misjudges
    scratch: CircuitState


def new_condition_masks(library: Library, longest_trail: int) -> ConditionMasks:
    """Room for the condition masks of a library."""
    costs, scratch = library.costs, new_circuit_state(library.judging.circuit, longest_trail)
    return ConditionMasks(
        np.zeros(1, READ),
        np.empty(len(costs.literals), np.int64),
        np.zeros(len(costs.bodies), np.int32),
        scratch,
    )


@inline
def quarters(bits: float) -> int:
    """The place of so many bits in a table by quarter bits."""
    return int(min(max(4 * bits, 0.0), QUARTERS - 1))


@helper
def load_round(facts: Facts, masks: ConditionMasks, row: int) -> None:
    """Make `row` the round that the masks are about, with no literal evaluated yet."""
    scratch, so_far, played = masks.scratch, masks.so_far[0], min(facts.cards_played[row], WINDOW)
    lay_trail(facts, row, played, scratch.trail)
    length = yes = 0
    for turn in range(played):
        scratch.cards[turn], scratch.lengths[turn] = facts.cards[row, turn], length
        length += facts.accepted[row, turn]
        yes |= int(facts.accepted[row, turn]) << turn
    scratch.setting[0]["situations"] = played
    so_far["all"], so_far["yes"] = (1 << played) - 1 if played < WINDOW else -1, yes
    so_far["nodes"], so_far["literals"], so_far["bodies"] = 1, 0, 0


@helper
def read_within(judging: Judging, costs: Costs, masks: ConditionMasks, bits: float) -> None:
    """Read the literals that a search with so many bits for one of them may need."""
    so_far, place = masks.so_far[0], quarters(bits)
    so_far["reach"] = bits
    if costs.literals_within[place] <= so_far["literals"]:
        return
    everything, yes, sure = so_far["all"], so_far["yes"], masks.scratch.sure
    evaluate_nodes(judging.circuit, masks.scratch, so_far["nodes"], costs.nodes_within[place])
    for literal in range(so_far["literals"], costs.literals_within[place]):
        masks.allows[literal] = ~sure[judging.wires[literal] ^ 1] & everything
    for rank in range(so_far["bodies"], costs.bodies_within[place]):
        masks.wrong[rank] = masks.allows[costs.bodies[rank]] ^ yes
    so_far["nodes"], so_far["literals"] = costs.nodes_within[place], costs.literals_within[place]
    so_far["bodies"] = costs.bodies_within[place]
