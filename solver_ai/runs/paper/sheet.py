"""The columns of a playtest sheet, by their headings in either language."""

from pathlib import Path
from typing import NamedTuple

from ...support.errors import InputError
from ...support.messages import Lang, Message
from ...support.sheets.reading import Table, heading, read_table

HEADINGS = {  # in English and in Portuguese, the usual one first
    "label": ("game, round, match, id", "partida, jogo, rodada"),
    "rule": ("rule, secret rule, secret", "regra, regra secreta"),
    "cards": ("cards, layout, cards played", "cartas, trilhas, cartas jogadas"),
    "players": ("players, number of players", "jogadores, número de jogadores, nº de jogadores"),
    "guesses": ("guesses, guess", "palpites, palpite"),
    "winner": ("winner, solved by", "vencedor, vencedora, vencedor(a), ganhador, quem acertou"),
    "master": ("master", "mestre"),
    "mode": ("mode, game mode", "modo, modo de jogo"),
    "verdict": ("verdict, vote", "veredito, votação, voto"),
}
NEEDED = ("rule", "cards")
_SPELLINGS = {name: ", ".join(both).split(", ") for name, both in HEADINGS.items()}
_COLUMN_OF = {heading(one): name for name, spellings in _SPELLINGS.items() for one in spellings}


class SheetRow(NamedTuple):
    """One game as it was noted."""

    tab: str  # empty unless the workbook has several
    number: int  # as the spreadsheet shows it
    cells: dict[str, str]  # by the keys of `HEADINGS`, for the columns that the sheet has
    lang: Lang  # of its headings


def read_sheet(path: Path) -> list[SheetRow]:
    """The games of every tab that has any."""
    tables = read_table(path, Message("paper.sheet"), _fit)
    # A list of rules or a scoreboard shares a heading or two; a tab that shares more has lost a column.
    of_games = [table for table in tables if table.fit >= 3] or tables
    rows = [row for table in of_games for row in _games(table)]
    if not rows:
        raise InputError.of("paper.no_games", path=path)
    return rows


def _fit(headings: list[str]) -> float:
    """All whole headers score the same, so that none hides the games under an earlier one."""
    found = {*map(_COLUMN_OF.get, headings)} - {None}
    return len(HEADINGS) if found >= set(NEEDED) else len(found) * bool(found & set(NEEDED))


def _games(table: Table) -> list[SheetRow]:
    places = {name: table.column(*spellings) for name, spellings in _SPELLINGS.items()}
    for name in NEEDED:
        if places[name] is None:
            where = Message("paper.tab_of", path=table.path, tab=table.tab) if table.tab else table.path
            usual = [own.partition(",")[0] for own in HEADINGS[name]]
            raise InputError.of("paper.no_column", path=where, headings=usual)
    found = {name: place for name, place in places.items() if place is not None}
    table.check(found.values())
    lang: Lang = "en" if table.column(*HEADINGS["rule"][1].split(", ")) is None else "pt"
    games: list[SheetRow] = []
    for number, cells in table.rows:
        if any(cells[len(table.header.cells) :]):  # the columns have shifted
            raise InputError.of("paper.too_many_cells", path=table.path, row=number)
        own = {name: cells[x] for name, x in found.items() if cells[x] and (number, x) not in table.merged}
        if games and (number, found["cards"]) in table.merged and "label" not in own:
            for name, text in own.items():  # one game over several rows, as with a guess in each
                games[-1].cells[name] = f"{games[-1].cells[name]}\n{text}".strip()
        elif own.keys() - {"label"} or cells[found["cards"]]:  # not just numbered ahead
            games.append(SheetRow(table.tab, number, {name: cells[x] for name, x in found.items()}, lang))
    return games
