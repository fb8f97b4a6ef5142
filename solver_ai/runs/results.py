"""Reading a run's results: its tables, whole or shard by shard, and what each cell played."""

import os
import warnings
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa

from ..cards.deck_files import load_deck
from ..game.log import SCHEMAS, as_frame, with_slips
from ..game.setup import HouseRules, Setup
from ..support.document import Amount, Note, Part, Shown, Table, titles
from ..support.errors import InputError
from ..support.jit import Array
from ..support.messages import Message
from .manifest import MANIFEST, Manifest, read_manifest, shards_of, stage_of
from .plan import swept_values
from .recorded_rounds import PERSON, Player
from .shards import Shard
from .store import SET_ASIDE, Damaged, FolderStore, Store, check_columns, widened, widest

if TYPE_CHECKING:
    import pandas as pd

MOST_NAMED = 20  # files in one warning
# A cell's rules by name and text, and [round] a place among them, which later rounds go through again.
RulesPlayed = tuple[list[tuple[str, str]], Array]


class Piece(NamedTuple):
    """One shard's part of a table. Cells are cut at the same rounds, and at their Masters' stages."""

    cell: int
    start: int  # its first round
    table: pa.Table


class Results(Shown):
    """A run's tables and configuration, as `run` and `load` return them."""

    def __init__(self, store: Store, manifest: Manifest, rounds: int | None = None) -> None:
        self._store, self.manifest = store, manifest
        self._rounds = rounds or manifest["rounds"]
        self._damaged: set[Shard] = set()
        self._played: dict[int, RulesPlayed] = {}
        self._columns: dict[str, pa.Schema] = {}

    def __repr__(self) -> str:
        cells = f" in each of {len(self._cells)} cells" if len(self._cells) > 1 else ""
        return f"<Results: {self._rounds:,} rounds{cells}, in {self.out or 'memory'}>"

    @property
    def out(self) -> Path | None:
        """The folder that holds the run; None if it is in memory."""
        return self._store.folder

    @property
    def recorded(self) -> bool:
        """Whether people played these rounds, at a table or on paper. If not, they are simulated."""
        # Format 1 has no mark, but its playtests name a person among the agents.
        seated = (Player.named(name) for cell in range(len(self._cells)) for name in self.agents(cell))
        return self.manifest.get("recorded", any(player.agent == PERSON for player in seated))

    @cached_property
    def rounds(self) -> "pd.DataFrame":
        """One row per round."""
        return self.table("rounds")

    @cached_property
    def turns(self) -> "pd.DataFrame":
        """One row per turn; empty if the run logged only rounds."""
        return self.table("turns")

    @cached_property
    def cells(self) -> list[dict[str, Any]]:
        """Each cell's swept values."""
        return swept_values(self._cells)

    @property
    def planned_rounds(self) -> int:
        """How many rounds each cell has once the run is finished."""
        return self._rounds

    def cell_of(self, round: int) -> int:
        """The cell of a round in a logbook, which numbers its rounds through all cells. Otherwise 0."""
        return self.manifest["logbook"][round]["cell"] if "logbook" in self.manifest else 0

    def setup(self, cell: int = 0) -> Setup:
        """A cell's mode, players, deck and house rules. In a logbook, its largest table's."""
        stored = self._cells[cell]
        deck = load_deck(self.manifest["configuration"]["decks"][stored["deck"]])
        return Setup(stored["mode"], stored["players"], deck, HouseRules(**stored["house_rules"]))

    def agents(self, cell: int = 0) -> list[str]:
        """[seat] the agents at a cell's table."""
        return [agent["name"] for agent in self._cells[cell]["agents"]]

    def rules(self, cell: int = 0) -> list[tuple[str, str]]:
        """The names and texts of a cell's rules.

        Round i played rule i mod n, unless the Master chose in stages: then these are the rules that the
        stored rounds played, each once. Of generated rules or a very long list, they are those that the
        run reaches.
        """
        return list(self._rules_played(cell)[0])

    def rule_places(self, cell: int, rounds: Array) -> Array:
        """[i] the place in `rules(cell)` of the rule that each of these stored rounds played."""
        _, order = self._rules_played(cell)
        return order[rounds % len(order)]

    def seed(self, cell: int = 0) -> int:
        """The seed of a cell's deals."""
        return self._cells[cell]["seed"]

    def table(self, name: str, columns: Sequence[str] | None = None) -> "pd.DataFrame":
        """A whole table, or some of its columns."""
        parts = [piece.table for piece in self.scan(name, columns)]
        if not parts:
            empty = SCHEMAS.get(name, pa.schema([])).empty_table()
            parts = [empty.select(columns) if columns else empty]
        return as_frame(pa.concat_tables(parts, promote_options="permissive"), name)

    def chunks(self, name: str = "rounds", columns: Sequence[str] | None = None) -> Iterator["pd.DataFrame"]:
        """A table one shard at a time, for runs too large for memory."""
        return (as_frame(piece.table, name) for piece in self.scan(name, columns))

    def scan(
        self,
        name: str = "rounds",
        columns: Sequence[str] | None = None,
        *,
        cells: Container[int] | None = None,
        round: int | None = None,
    ) -> Iterator[Piece]:
        """A table as Arrow, shard by shard in order: of all cells or some, and all rounds or one's shard.

        Shards that are missing or damaged are left out.
        """
        for shard in self._shards(cells):
            if round is None or shard.start <= round < shard.stop:
                yield from self._pieces(shard, name, columns)

    def scan_agents_tables(self, cells: Container[int] | None = None) -> Iterator[Piece]:
        """Every table that agents made with `view.record`, as Arrow, shard by shard."""
        for shard in self._shards(cells):
            with self._skipping_damage(shard):
                for name in self._store.tables(shard):
                    if name not in SCHEMAS:
                        yield from self._pieces(shard, name)

    def parts(self) -> Iterator[Part]:
        """A table of what each cell played."""
        cells, rows = self.cells, []
        keys = [key for key in cells[0] if key not in ("mode", "players", "agents", "deck")]
        for cell, swept in enumerate(cells):
            setup, agents = self.setup(cell), " + ".join(self.agents(cell))
            game = Message(f"terms.mode_{setup.mode}"), setup.players, agents, setup.deck.name
            sizes = Amount(len(self.rules(cell))), Amount(self._rounds)
            rows.append([cell, *game, *sizes, *(str(swept[key]) for key in keys)])
        header = titles("cell", "mode", "players", "investigators", "deck", "rules", "rounds")
        yield Table(rows, [*header, *keys], may_cut=True)
        yield Note(Message("results.where_to_look"))

    @property
    def _cells(self) -> list[dict[str, Any]]:
        return self.manifest["configuration"]["cells"]

    def _rules_played(self, cell: int) -> RulesPlayed:
        if cell not in self._played:
            self._played[cell] = self._find_rules(range(len(self._cells))[cell])
        return self._played[cell]

    def _find_rules(self, cell: int) -> RulesPlayed:
        stored = (
            (row["round"], (row["rule_name"], row["rule"]))
            for piece in self.scan("rounds", ["round", "rule_name", "rule"], cells=[cell])
            for row in piece.table.to_pylist()
        )
        if stage_of(self.manifest, cell) or "logbook" in self.manifest:  # only the rows say what was played
            places, order = dict[tuple[str, str], int](), np.zeros(self._rounds, np.int32)
            for round, rule in stored:
                order[round] = places.setdefault(rule, len(places))
            return list(places), order
        listed = self.manifest["configuration"]["rule_lists"][self._cells[cell]["rules"]]
        rules = [(rule["name"], rule["rule"]) for rule in listed]
        if self._cells[cell].get("rules_as_written"):  # only the rows have the canonical texts
            rules, unseen = rules[: self._rounds], set(range(min(len(rules), self._rounds)))
            for round, rule in takewhile(lambda _: unseen, stored):
                rules[round % len(rules)] = rule
                unseen.discard(round % len(rules))
        return rules, np.arange(len(rules))

    def _shards(self, cells: Container[int] | None = None) -> Iterator[Shard]:
        """The shards of all cells or some, without those found to be damaged."""
        for shard in shards_of(self.manifest, self._rounds):
            if shard not in self._damaged and (cells is None or shard.cell in cells):
                yield shard

    @contextmanager
    def _skipping_damage(self, shard: Shard) -> Iterator[None]:
        """If the block finds the shard damaged, warn, and leave it out from now on."""
        try:
            yield
        except Damaged as damage:
            self._damaged.add(shard)
            warnings.warn(Message("results.left_out", damage=damage), stacklevel=3)

    def _pieces(self, shard: Shard, name: str, columns: Sequence[str] | None = None) -> Iterator[Piece]:
        """A shard's piece of a table in today's format, or nothing if it is missing or damaged."""
        lacks_slips = name == "turns" and self.manifest["format_version"] == 1
        some = columns and name in SCHEMAS and not lacks_slips
        table, read = None, list(dict.fromkeys(["round", *(columns or ())])) if some else None
        with self._skipping_damage(shard):
            table = self._store.read(shard, name, read)
        if table is None:
            return
        if lacks_slips:
            table = with_slips(table)
        if name == "rounds":
            table = self._with_swept_numbers(table, shard.cell)
        if name not in SCHEMAS:
            table = widened(table, self._columns_of(name))
        check_columns(name, columns, table.column_names)
        if shard.stop > self._rounds:
            table = table.filter(pa.array(table["round"].to_numpy() < self._rounds))
        yield Piece(shard.cell, shard.start, table.select(columns) if columns else table)

    def _with_swept_numbers(self, rounds: pa.Table, cell: int) -> pa.Table:
        """Put numbers in the swept columns in which format 2 stored decimals as text."""
        for key, value in self.cells[cell].items():
            if key in rounds.column_names and type(value) is not type(self._cells[cell]["swept"][key]):
                rounds = rounds.set_column(rounds.column_names.index(key), key, pa.repeat(value, len(rounds)))
        return rounds

    def _columns_of(self, name: str) -> pa.Schema:
        """All the columns of an agent's own table. A shard may lack one, or hold only nulls in it."""
        if name not in self._columns:
            schemas = []
            for shard in self._shards():
                with self._skipping_damage(shard):
                    if (table := self._store.read(shard, name)) is not None:
                        schemas.append(table.schema)
            self._columns[name] = widest(schemas)
        return self._columns[name]


def load(folder: str | os.PathLike[str]) -> Results:
    """Open a stored run. One that is unfinished or damaged loads what it has, with a warning."""
    results, stored = open_run(folder), 0
    planned = sum(shard.stop - shard.start for shard in results._shards())
    for shard in results._shards():
        with results._skipping_damage(shard):
            stored += results._store.holds(shard) * (shard.stop - shard.start)
    warn_of_unexpected_files(results._store, results.manifest)
    if stored < planned:
        warnings.warn(Message("results.partial", folder=folder, stored=stored, planned=planned), stacklevel=2)
    return results


def open_run(folder: str | os.PathLike[str]) -> Results:
    """A stored run, without reading its shards."""
    store = FolderStore(Path(folder))
    manifest = read_manifest(store)
    if manifest is None:
        raise InputError.of("results.no_run", folder=folder)
    return Results(store, manifest)


def warn_of_unexpected_files(store: Store, manifest: Manifest) -> None:
    """Name the files in a run's folder that are not its own, which a plain Parquet reader would load."""
    if store.folder is None:
        return
    shards = {shard.file_name: shard for shard in shards_of(manifest, manifest["rounds"])}
    names = sorted(path.name for path in store.folder.glob("manifest*") if path.name != MANIFEST)
    for path in sorted(store.folder.glob("*/[!.]*.parquet*")):
        table, shard = path.parent.name, shards.get(path.name)
        if table == SET_ASIDE or not (table in SCHEMAS or path.name.startswith("part-")):
            continue
        with suppress(Damaged):  # a damaged shard has a warning of its own
            if not shard or (table != "rounds" and table not in store.tables(shard) and store.holds(shard)):
                names.append(f"{table}/{path.name}")
    if len(names) > MOST_NAMED:
        names[MOST_NAMED:] = [Message("store.and_more", count=len(names) - MOST_NAMED)]
    if names:
        warnings.warn(Message("store.unexpected_files", folder=store.folder, names=names), stacklevel=3)
