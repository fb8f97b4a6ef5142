"""The small print under a plot's title: how much was played, and what the intervals are."""

from collections.abc import Iterable

import numpy as np

from ...support.jit import Array
from ...support.messages import Lang, say, worded


def counted(numbers: Iterable[float], things: str, lang: Lang) -> str:
    """So many `rounds` or `rules`, as in `1 rule`, `2,000 rounds` or `40–42 rounds`."""
    ends = sorted({int(number) for number in numbers})
    span = "–".join(worded(end, lang, ",") for end in dict.fromkeys([ends[0], ends[-1]]))
    return say(f"plots.{things}", lang, span=span, most=ends[-1])


def sample_note(counts: Iterable[Array], each: str, lang: Lang) -> str:
    """For series whose [rule] numbers of rounds are `counts`; `each` is curve, agent, series or point."""
    counts = list(counts)
    rules = [int(np.count_nonzero(count)) for count in counts]
    rounds = counted((count.sum() for count in counts), "rounds", lang)
    size = f"plots.size_per_{each}" if len(counts) > 1 else "plots.size"
    return say(
        "plots.clustered" if max(rules) > 1 else "plots.intervals",
        lang,
        size=say(size, lang, rounds=rounds, rules=counted(rules, "rules", lang)),
    )
