"""A designer's answer from a sweep: what each cell changes from the first, deal by deal."""

from collections.abc import Iterator, Sequence

from ..runs.results import Results
from ..support.document import Amount, Cell, Heading, Note, Part, Table, titles
from ..support.messages import Message
from .pairing import gaps
from .statistics import Estimate

Changes = dict[str, Estimate]  # by the figure's name in a summary
# Each figure's measure, which also titles its column, and its format.
_FIGURES = {
    "solve_rate": ("solved", "+.1%"),
    "mean_cards": ("cards", "+.1f"),
    "turns_per_player": ("turns_per_player", "+.2f"),
    "master_points": ("master_points", "+.2f"),
    "investigator_points": ("investigator_points", "+.2f"),
    "mean_score": ("score", "+.2f"),
}
_TABLES = (list(_FIGURES)[:3], list(_FIGURES)[3:])  # play, then points: all in one would not fit a terminal


def changes_of(results: Results, cell: int) -> Changes:
    """A cell's figures minus the first cell's, where both have them; none if they played other rules."""
    found = cell and gaps(results, [measure for measure, _ in _FIGURES.values()], cell, 0)
    return {name: gap for name, gap in zip(_FIGURES, found.values(), strict=True) if gap.n} if found else {}


def changes_section(header: Sequence[Cell], cells: Sequence[tuple[list[Cell], Changes]]) -> Iterator[Part]:
    """The changes of the cells after the first, each with the cells that name it under `header`."""
    paired = [(name, changes) for name, changes in cells if changes]
    if paired:
        yield Heading(Message("changes.title"))
    for figures in _TABLES:
        if shown := [figure for figure in figures if any(figure in changes for _, changes in paired)]:
            rows = [[*name, *(Amount(c.get(f), _FIGURES[f][1]) for f in shown)] for name, c in paired]
            yield Table(rows, [*header, *titles(*(_FIGURES[f][0] for f in shown))], may_cut=True)
    if paired:
        yield Note(Message("changes.note"))
    if len(paired) < len(cells):
        yield Note(Message("changes.unpaired", count=len(cells) - len(paired)))
