"""How hard to look for rivals to the leading hypothesis."""

import math
from typing import NamedTuple

from ..support.errors import InputError

NEAR_BITS = 13.0  # conditions up to this cost are always within a search's reach
CALIBRATORS = ("quick", "careful", "advice")
MOST_TERMS = 1_000_000
LEAST_EFFORT, MOST_EFFORT = 0.01, 1000


class Effort(NamedTuple):
    """The limits of a search. All count work done and none the clock, so that rounds can be reproduced."""

    calibrator: int  # the place in `CALIBRATORS` of the one that was fitted for it
    enough: int  # survivors; with fewer, search on until the budget is `margin` bits past their mass
    margin: float
    step: float  # bits added to the budget at a time
    most_bits: float
    deep_bits: float  # a search past so many bits is not repeated
    patience: int  # until there are so many more cards, or the last card is down
    steps: int  # of `and`, `or` and `if` in one rule; the last of them is no `if`
    work: int  # in one search, in looks at 32 bodies
    room: int  # the most hypotheses that a round holds at once
    terms: int  # that the proposer of unusual conditions tries
    caution: int  # it keeps so many bits in hand against terms that fit by chance
    first_card: int  # from which it is asked; until then the library does better
    daring: float  # one condition may cost so many bits more than there are cards
    feedback_bits: (
        float  # once a guess has earned a card, it must leave so many bits of the budget to the rest
    )
    negligible: (
        float  # a rule of up to this share of the leader's weight joins its class only if the probes agree
    )
    headroom: float = math.inf  # a whole rule may cost so many bits more than there are cards
    slipping_bits: float = 0.0  # a long table has more slips, so `most_bits` grows with its cards, this far

    def times(self, factor: float) -> "Effort":
        """About so many times the work."""
        if (
            isinstance(factor, bool)
            or not isinstance(factor, int | float)
            or not LEAST_EFFORT <= factor <= MOST_EFFORT
        ):
            raise InputError.of("hypotheses.bad_effort", least=LEAST_EFFORT, most=MOST_EFFORT, effort=factor)
        bits = math.log2(factor)
        return self._replace(
            margin=self.margin + bits,
            most_bits=self.most_bits + 2 * bits,
            deep_bits=self.deep_bits + 2 * bits,
            work=round(self.work * factor),
            terms=min(round(self.terms * factor), MOST_TERMS),
            daring=self.daring + bits,
            headroom=self.headroom + bits,
        )


# Where a guess costs only a card and earns feedback, asking the Master beats thinking longer.
QUICK = Effort(
    calibrator=CALIBRATORS.index("quick"),
    enough=1,
    margin=1.0,
    step=3.5,
    most_bits=37.0,
    deep_bits=23.0,
    patience=5,
    steps=2,
    work=500_000,
    room=128,
    terms=30_000,
    caution=4,
    first_card=25,
    daring=8.0,
    feedback_bits=10.0,
    negligible=1.0,
    headroom=14.0,
)
CAREFUL = Effort(
    calibrator=CALIBRATORS.index("careful"),
    enough=24,
    margin=10.0,
    step=3.0,
    most_bits=39.0,
    deep_bits=39.0,
    patience=10,
    steps=3,
    work=2_500_000,
    room=128,
    terms=200_000,
    caution=3,
    first_card=15,
    daring=8.0,
    feedback_bits=7.0,
    negligible=1 / 4,
)
# For a real table, whose Master may well have thought of a new kind of rule.
ADVICE = CAREFUL._replace(calibrator=CALIBRATORS.index("advice"))
