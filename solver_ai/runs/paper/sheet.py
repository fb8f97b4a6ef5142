"""The columns of a playtest sheet, by their headings in either language."""

from pathlib import Path
from typing import NamedTuple

from ...support.errors import InputError
from ...support.messages import Lang, Message
from ...support.sheets.reading import heading, read_table

HEADINGS: dict[str, dict[Lang, tuple[str, ...]]] = {
    "label": {"en": ("game", "round", "match", "id"), "pt": ("partida", "jogo", "rodada")},
    "rule": {"en": ("rule", "secret rule", "secret"), "pt": ("regra", "regra secreta")},
    "cards": {"en": ("cards", "layout", "cards played"), "pt": ("cartas", "trilhas", "cartas jogadas")},
    "players": {"en": ("players", "number of players"), "pt": ("jogadores", "número de jogadores")},
    "guesses": {"en": ("guesses", "guess"), "pt": ("palpites", "palpite")},
    "winner": {"en": ("winner", "solved by"), "pt": ("vencedor", "vencedora", "ganhador", "quem acertou")},
    "master": {"en": ("master",), "pt": ("mestre",)},
    "mode": {"en": ("mode",), "pt": ("modo",)},
    "verdict": {"en": ("verdict", "vote"), "pt": ("veredito", "votação", "voto")},
}
NEEDED = ("rule", "cards")
_COLUMN_OF = {heading(h): name for name, both in HEADINGS.items() for own in both.values() for h in own}


class SheetRow(NamedTuple):
    """One game as it was noted."""

    number: int  # as the spreadsheet shows it
    cells: dict[str, str]  # by the keys of `HEADINGS`, for the columns that the sheet has


def read_sheet(path: Path) -> tuple[list[SheetRow], Lang]:
    """A sheet's games, and the language of its headings."""
    table = read_table(path, Message("paper.sheet"), lambda row: len({*map(_COLUMN_OF.get, row)} - {None}))
    places = {name: table and table.column(*both["en"], *both["pt"]) for name, both in HEADINGS.items()}
    for name in NEEDED:
        if places[name] is None:
            headings = [own[0] for own in HEADINGS[name].values()]
            raise InputError.of("paper.no_column", path=path, headings=headings)
    assert table is not None
    found = {name: place for name, place in places.items() if isinstance(place, int)}
    rows = []
    for number, cells in table.rows:
        if any(cells[len(table.header.cells) :]):  # the columns have shifted
            raise InputError.of("paper.too_many_cells", path=path, row=number)
        noted = {name: cells[place] for name, place in found.items()}
        if any(text for name, text in noted.items() if name != "label"):  # not just numbered ahead
            rows.append(SheetRow(number, noted))
    if not rows:
        raise InputError.of("paper.no_games", path=path)
    return rows, "en" if table.column(*HEADINGS["rule"]["pt"]) is None else "pt"
