"""A sheet of playtests as a results folder."""

import json
import os
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ...cards.deck_file import DeckLike
from ...cards.layout import Layout, parse_layout, parse_layouts
from ...game.house_rules import make_setup
from ...game.modes import COMPETITIVE, COOPERATIVE
from ...rules.rule import parse_rule
from ...support.errors import InputError
from ...support.markup import Shown
from ...support.messages import LANGUAGES, Lang, Message
from ...support.parts import Amount, Code, Heading, Line, Part, Table, titles
from ...support.sheets.reading import row_place
from ..logbook import Logbook
from ..recorded import RecordedRound
from ..replay import ending_in_brief
from ..results import Results
from ..sources import digest_of
from .notes import mode_in, name_in, table_in
from .rounds import NotedRound
from .sheet import SheetRow, read_sheet

MOST_FAULTS = 20


class NotedSlip(NamedTuple):
    """A card that lies on the other trail than the rule says."""

    row: int  # of the sheet
    round: int
    label: str | None  # the sheet's name for the game
    turn: int
    card: str
    accepted: bool  # what the Master said
    tab: str = ""  # if the workbook has several


@dataclass(frozen=True)
class Imported(Shown):
    """What `import_playtests` brought in."""

    results: Results
    slips: list[NotedSlip]

    def parts(self) -> Iterator[Part]:
        """Each round with its rule as it was read, then the Master's slips."""
        deck, rows = self.results.setup().deck, []
        for piece in self.results.scan():
            (one,) = piece.table.to_pylist()
            figures = one["players"], Amount(one["cards"]), ending_in_brief(one)
            rows.append(
                [one["round"], one["label"], *figures, Code(parse_rule(one["rule"], deck).in_language)]
            )
        yield Heading(Message("paper.imported", rounds=len(rows), slips=len(self.slips)))
        header = [Message("recorded.round"), Message("recorded.game"), *titles("players", "cards")]
        yield Table(rows, [*header, Message("recorded.ending"), *titles("rule")])
        labels = {card.code: deck.label(card) for card in deck.cards}
        for slip in self.slips:
            code = "paper.slip_accepted" if slip.accepted else "paper.slip_rejected"
            game = slip.label or slip.round + 1
            row = row_place(slip.tab, slip.row, "row")
            yield Line(Message(code, row=row, game=game, place=slip.turn + 1, card=labels[slip.card]))


def import_playtests(
    file: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    mode: str | None = None,
    players: int | None = None,
    deck: DeckLike = None,
    house_rules: Mapping[str, Any] | None = None,
) -> Imported:
    """Read games noted in a CSV, XLSX or ODS sheet, a row for each, into the folder `out` or into memory.

    `mode` and `players` are for rows that state none. If any row can't be, nothing is written.
    """
    rows, logbook = read_sheet(Path(file)), Logbook(out)
    deck = make_setup(mode or COMPETITIVE.name, None, deck, house_rules).deck
    layouts, rounds, faults = dict[int, Layout](), list[RecordedRound](), []
    for lang in LANGUAGES:
        layouts |= _layouts_together(rows, deck, lang)
    for index, (tab, number, cells, lang) in enumerate(rows):
        place = row_place(tab, number, "row")

        def doubt(message: Message, row: Message = place) -> None:
            warnings.warn(Message("paper.in_row", row=row, text=message), stacklevel=2)

        try:
            if not (noted := cells.get("players") or str(players or "")):
                raise InputError.of("paper.no_players")
            count, listed = table_in(noted, name_in(cells.get("master", "")))
            usual = COOPERATIVE if count in COOPERATIVE.players else COMPETITIVE
            setup = make_setup(mode_in(cells.get("mode") or mode or usual.name), count, deck, house_rules)
            layout = layouts.get(index) or parse_layout(cells["cards"], deck, lang)
            rounds.append(NotedRound(cells, setup, listed, layout, lang, doubt).recorded())
        except InputError as error:
            faults.append(Message("paper.in_row", row=place, text=error))
    if len(faults) > MOST_FAULTS:
        faults[MOST_FAULTS:] = [Message("store.and_more", count=len(faults) - MOST_FAULTS)]
    if faults:
        raise InputError.of("paper.faults", path=file, faults=faults)

    keyed = _keyed(rounds)
    if not keyed.keys() >= set(logbook.keys()):  # a sheet may have grown, but a correction would count twice
        raise InputError.of("paper.other_games", folder=out)
    slips = [
        NotedSlip(row.number, number, round.outcome["label"], t["turn"], t["card"], t["accepted"], row.tab)
        for row, round, number in zip(rows, rounds, logbook.add_all(keyed), strict=True)
        for t in round.turns
        if t.get("slip")
    ]
    return Imported(logbook.results(), slips)


def _layouts_together(rows: list[SheetRow], deck: Any, lang: Lang) -> dict[int, Layout]:
    """By index, if all use one language's letters: then one game's O or P settles another's C."""
    texts = {}
    for index, row in enumerate(rows):
        with suppress(InputError):  # it is raised again, for its own row
            if row.lang == lang:
                parse_layout(row.cells["cards"], deck)
                texts[index] = row.cells["cards"]
    with suppress(InputError):
        return dict(zip(texts, parse_layouts(list(texts.values()), deck, lang), strict=True))
    return {}


def _keyed(rounds: list[RecordedRound]) -> dict[str, RecordedRound]:
    """Each round under a digest of all that it holds."""
    keyed, seen = {}, Counter[str]()
    for round in rounds:
        # People judged these guesses, and keys that were stored before that house rule must still match.
        house = round.setup.house_rules.model_dump(exclude={"guess_test"})
        digest = digest_of(json.dumps([round.outcome, round.turns, house]))
        seen[digest] += 1
        keyed[f"{digest}-{seen[digest]}"] = round
    return keyed
