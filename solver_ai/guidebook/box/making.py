"""Making the box edition, from new rules or from a designer's."""

from collections.abc import Sequence
from typing import NamedTuple

from ...game.setup import Setup
from ...studies.panel import TIERS
from ...studies.ratings import Rating
from ...support.messages import Lang
from ..edits import Edits
from ..examples import example_layout
from .booklet import Booklet
from .entries import BoxEntry
from .families import names_for, translated


class _Row(NamedTuple):
    rating: Rating
    edits: Edits

    @property
    def own_name(self) -> str:
        """A rule that has no name is called by its text."""
        return "" if self.rating.name == self.rating.rule.text else self.rating.name


def booklet(
    ratings: Sequence[Rating], edits: Sequence[Edits], setup: Setup, seed: int, lang: Lang, cut_out: bool
) -> Booklet:
    """Rules go level by level, and within a level in the order given."""
    rows = [_Row(*pair) for pair in zip(ratings, edits, strict=True)]
    rows.sort(key=lambda row: list(TIERS).index(row.edits.level or row.rating.tier))
    own = [translated(row.own_name, lang) for row in rows]
    ours = iter(names_for([row.rating.rule for row in rows if not row.own_name], lang, own))
    entries = []
    for number, (name, (rating, edited)) in enumerate(zip(own, rows, strict=True), 1):
        example = example_layout(rating.rule, [guess for guess, _ in rating.mistaken_for], seed)
        entries.append(BoxEntry(number, rating, example, edited, lang, name or next(ours)))
    return Booklet(tuple(entries), setup, seed, lang, cut_out)
