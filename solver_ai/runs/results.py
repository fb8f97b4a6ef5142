"""A run's tables, whole or shard by shard.

Files among a run's shards that are none of them. Any Parquet reader would take them for its rows.

Which rule each round of a cell played. Whatever clusters rounds by rule asks here.
"""

import os
import warnings
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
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
from .store import COLUMNS_FILE, SET_ASIDE, Damaged, FolderStore, Store, check_columns, widened, widest

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = ["round", "rule_name", "rule"]


class RulesPlayed(NamedTuple):
    """A cell's rules, by name and text, and the order in which they came."""

    rules: list[tuple[str, str]]
    order: Array  # [round] a place in `rules`; later rounds go through it again

    @classmethod
    def in_turn(cls, rules: list[tuple[str, str]]) -> "RulesPlayed":
        """Round i played rule i mod n."""
        return cls(rules, np.arange(len(rules)))

    @classmethod
    def as_read(cls, written: list[tuple[str, str]], tables: Iterable[pa.Table]) -> "RulesPlayed":
        """Rules played in turn, with the names and canonical texts that pieces of `rounds` give them."""
        read: dict[int, tuple[str, str]] = {}
        for table in tables:
            for round, name, rule in zip(*(table[column].to_pylist() for column in COLUMNS), strict=True):
                read[round % len(written)] = name, rule
            if len(read) == len(written):
                break
        return cls.in_turn([read.get(place, rule) for place, rule in enumerate(written)])

    @classmethod
    def found_in(cls, tables: Iterable[pa.Table], rounds: int) -> "RulesPlayed":
        """The rules in pieces of the table `rounds`, in the order of their first rounds."""
        places, order = dict[tuple[str, str], int](), np.zeros(rounds, np.int32)
        for table in tables:
            rules = zip(table["rule_name"].to_pylist(), table["rule"].to_pylist(), strict=True)
            order[table["round"].to_numpy()] = [places.setdefault(rule, len(places)) for rule in rules]
        return cls(list(places), order)

    def of(self, rounds: Array) -> Array:
        """[i] the place in `rules` of the rule of each of these stored rounds."""
        return self.order[rounds % len(self.order)]


MOST_NAMED = 20  # of each kind


def warn_of_unexpected_files(store: Store, manifest: Manifest) -> None:
    """Name the foreign, duplicate and surplus files in a run's folder."""
    found: dict[str, list[str]] = {}
    for code, name in _strays(store, manifest):
        found.setdefault(code, []).append(name)
    for code, names in found.items():
        if len(names) > MOST_NAMED:
            names[MOST_NAMED:] = [Message("store.and_more", count=len(names) - MOST_NAMED)]
        warnings.warn(Message(code, folder=store.folder, names=names), stacklevel=3)


def _strays(store: Store, manifest: Manifest) -> Iterator[tuple[str, str]]:
    if store.folder is None:
        return
    shards = {shard.file_name: shard for shard in shards_of(manifest, manifest["rounds"])}
    for path in sorted(store.folder.glob("manifest*")):
        if path.name != MANIFEST:
            yield "store.duplicates", path.name
    for path in sorted(store.folder.glob("*/*.parquet*")):
        table, name = path.parent.name, f"{path.parent.name}/{path.name}"
        is_table = table in ("rounds", "turns") or path.name.startswith("part-")
        if table == SET_ASIDE or not is_table or path.name.startswith(".") or path.name == COLUMNS_FILE:
            continue
        if path.name in shards:
            if table != "rounds" and _lacks_table(store, shards[path.name], table):
                yield "store.surplus", name
        elif table == "rounds" and store.is_foreign(name):
            yield "store.foreign", name
        else:
            yield "store.duplicates" if _original(path) in shards else "store.surplus", name


def _original(copy: Path) -> str:
    """The name that a synced folder or a file manager has added to."""
    stem = Shard(0, 0, 0).file_name.removesuffix(".parquet")
    return copy.name[max(copy.name.find("part-"), 0) :][: len(stem)] + ".parquet"


def _lacks_table(store: Store, shard: Shard, table: str) -> bool:
    with suppress(Damaged):  # which is named in its own right
        return table not in store.tables(shard) and store.holds(shard)
    return False


MOST_CELLS_SHOWN = 20


class Piece(NamedTuple):
    """One shard's part of a table. Cells are cut at the same rounds, and at their Masters' stages."""

    cell: int
    start: int  # its first round
    table: pa.Table


class Results(Shown):
    """What `run` and `load` return."""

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
        """The first cell that has a round. Those of a logbook are numbered through all its cells."""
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
        return list(self._rules_played(cell).rules)

    def rule_places(self, cell: int, rounds: Array) -> Array:
        """[i] the place in `rules(cell)` of the rule that each of these stored rounds played."""
        return self._rules_played(cell).of(rounds)

    def seed(self, cell: int = 0) -> int:
        """The seed of a cell's deals."""
        return self._cells[cell]["seed"]

    def table(self, name: str, columns: Sequence[str] | None = None) -> "pd.DataFrame":
        """A whole table, or some of its columns."""
        parts = [piece.table for piece in self.scan(name, columns)]
        whole = pa.concat_tables(parts, promote_options="permissive") if parts else _no_rows(name, columns)
        return as_frame(whole, name)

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
        for shard in self._shards():
            if cells is not None and shard.cell not in cells:
                continue
            if round is not None and not shard.start <= round < shard.stop:
                continue
            if (table := self._read(shard, name, columns)) is not None:
                yield Piece(shard.cell, shard.start, table)

    def scan_agents_tables(self, cells: Container[int] | None = None) -> Iterator[Piece]:
        """The same for all the tables that agents made with `view.record`."""
        for shard in self._shards():
            if (cells is not None and shard.cell not in cells) or shard in self._damaged:
                continue
            try:
                names = [name for name in self._store.tables(shard) if name not in SCHEMAS]
            except Damaged as damage:
                self._leave_out(shard, damage)
                continue
            for name in names:
                if (table := self._read(shard, name)) is not None:
                    yield Piece(shard.cell, shard.start, table)

    def parts(self) -> Iterator[Part]:
        """What each cell played."""
        cells, rows = self.cells, []
        keys = [key for key in cells[0] if key not in ("mode", "players", "agents", "deck")]
        for cell, swept in enumerate(cells[:MOST_CELLS_SHOWN]):
            setup, agents = self.setup(cell), " + ".join(self.agents(cell))
            game = Message(f"terms.mode_{setup.mode}"), setup.players, agents, setup.deck.name
            sizes = Amount(len(self.rules(cell))), Amount(self._rounds)
            rows.append([cell, *game, *sizes, *(str(swept[key]) for key in keys)])
        header = titles("cell", "mode", "players", "investigators", "deck", "rules", "rounds")
        yield Table(rows, [*header, *keys])
        if len(cells) > MOST_CELLS_SHOWN:
            yield Note(Message("results.first_rows", most=MOST_CELLS_SHOWN, count=len(cells)))
        yield Note(Message("results.where_to_look"))

    @property
    def _cells(self) -> list[dict[str, Any]]:
        return self.manifest["configuration"]["cells"]

    def _rules_played(self, cell: int) -> RulesPlayed:
        if cell not in self._played:
            cell = range(len(self._cells))[cell]
            listed = self.manifest["configuration"]["rule_lists"][self._cells[cell]["rules"]]
            stored = (piece.table for piece in self.scan("rounds", COLUMNS, cells=[cell]))
            rules = [(rule["name"], rule["rule"]) for rule in listed]
            if stage_of(self.manifest, cell) or "logbook" in self.manifest:
                self._played[cell] = RulesPlayed.found_in(stored, self._rounds)
            elif self._cells[cell].get("rules_as_written"):
                self._played[cell] = RulesPlayed.as_read(rules[: self._rounds], stored)
            else:
                self._played[cell] = RulesPlayed.in_turn(rules)
        return self._played[cell]

    def _shards(self) -> Iterator[Shard]:
        return shards_of(self.manifest, self._rounds)

    def _read(self, shard: Shard, name: str, columns: Sequence[str] | None = None) -> pa.Table | None:
        lacks_slips = name == "turns" and self.manifest["format_version"] == 1
        some = columns and name in SCHEMAS and not lacks_slips
        table = self._stored(shard, name, list(dict.fromkeys(["round", *(columns or ())])) if some else None)
        if table is None:
            return None
        if lacks_slips:
            table = with_slips(table)
        if name == "rounds":
            table = self._with_swept_numbers(table, shard.cell)
        if name not in SCHEMAS:
            table = widened(table, self._columns_of(name))
        check_columns(name, columns, table.column_names)
        if shard.stop > self._rounds:
            table = table.filter(pa.array(table["round"].to_numpy() < self._rounds))
        return table.select(columns) if columns else table

    def _with_swept_numbers(self, rounds: pa.Table, cell: int) -> pa.Table:
        """Earlier releases stored decimals as text."""
        for key, value in self.cells[cell].items():
            if key in rounds.column_names and type(value) is not type(self._cells[cell]["swept"][key]):
                rounds = rounds.set_column(rounds.column_names.index(key), key, pa.repeat(value, len(rounds)))
        return rounds

    def _stored(self, shard: Shard, name: str, columns: Sequence[str] | None = None) -> pa.Table | None:
        try:
            return None if shard in self._damaged else self._store.read(shard, name, columns)
        except Damaged as damage:
            self._leave_out(shard, damage)
            return None

    def _columns_of(self, name: str) -> pa.Schema:
        """In an agent's own table, a shard may lack a column or hold only nulls in it."""
        if name not in self._columns:
            tables = (self._stored(shard, name) for shard in self._shards())
            self._columns[name] = widest(table.schema for table in tables if table is not None)
        return self._columns[name]

    def _leave_out(self, shard: Shard, damage: Damaged) -> None:
        self._damaged.add(shard)
        warnings.warn(Message("results.left_out", damage=damage), stacklevel=2)


def open_run(folder: str | os.PathLike[str]) -> Results:
    """A stored run, without reading its shards."""
    store = FolderStore(Path(folder))
    manifest = read_manifest(store)
    if manifest is None:
        raise InputError.of("results.no_run", folder=folder)
    return Results(store, manifest)


def load(folder: str | os.PathLike[str]) -> Results:
    """Open a stored run. One that is unfinished or damaged loads what it has, with a warning."""
    results, stored = open_run(folder), 0
    for shard in results._shards():
        try:
            stored += results._store.holds(shard) * (shard.stop - shard.start)
        except Damaged as damage:
            results._leave_out(shard, damage)
    warn_of_unexpected_files(results._store, results.manifest)
    if stored < (planned := sum(shard.stop - shard.start for shard in results._shards())):
        warnings.warn(Message("results.partial", folder=folder, stored=stored, planned=planned), stacklevel=2)
    return results


def _no_rows(name: str, columns: Sequence[str] | None) -> pa.Table:
    table = SCHEMAS.get(name, pa.schema([])).empty_table()
    return table.select(columns) if columns else table
