"""Moves that agents forfeited: the rows of their own tables in which the column `forfeit` is true."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa

from ..runs.results import Results
from ..support.document import Amount, Cell, Heading, Note, Part, Table, titles
from ..support.messages import Message, templates


class Forfeits(NamedTuple):
    """The moves that one agent forfeited in one cell, for one cause."""

    cell: int
    agent: str
    cause: str | None  # from the column `cause`, if the agent's table has one
    moves: int
    rounds: int  # in which it happened


def forfeits_of(results: Results, cell: int) -> list[Forfeits]:
    """A cell's forfeits, the most frequent first."""
    agents = results.agents(cell)
    rounds = defaultdict[tuple[str, str | None], Counter[int]](Counter)
    for _, _, table in results.scan_agents_tables([cell]):
        if "forfeit" in table.column_names and pa.types.is_boolean(table["forfeit"].type):
            wanted = [name for name in ("round", "seat", "cause") if name in table.column_names]
            for row in table.select(wanted).filter(table["forfeit"]).to_pylist():
                cause = None if row.get("cause") is None else str(row["cause"])
                rounds[agents[row["seat"]], cause][row["round"]] += 1
    found = [Forfeits(cell, *key, counts.total(), len(counts)) for key, counts in rounds.items()]
    return sorted(found, key=lambda one: -one.moves)


def forfeits_section(forfeits: Sequence[Forfeits], by_cell: bool = False) -> Iterator[Part]:
    """The table of who forfeited how many moves, and why. Nothing if nobody did."""
    if not forfeits:
        return
    rows = [
        [one.cell, Amount(one.moves), Amount(one.rounds), _cause(one.cause), one.agent] for one in forfeits
    ]
    header = [*titles("cell"), Message("forfeits.moves"), *titles("rounds"), Message("forfeits.cause")]
    first = 0 if by_cell else 1
    yield Heading(Message("forfeits.title"))
    yield Table([row[first:] for row in rows], [*header[first:], *titles("agent")], may_cut=True)
    yield Note(Message("forfeits.note"))


def _cause(cause: str | None) -> Cell:
    """A cause in the catalogue's words if it has any, else in the agent's own."""
    name = f"cause_{cause or 'unrecorded'}"
    return Message(f"forfeits.{name}") if name in templates("forfeits") else cause
