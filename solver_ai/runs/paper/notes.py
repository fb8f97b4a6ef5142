"""What people write in a playtest sheet's cells: who played, their guesses, the mode and the vote."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...game.modes import MODES
from ...game.scoring import VERDICTS
from ...support.errors import InputError
from ...support.messages import LANGUAGES, say
from ...support.text import fold, plain_line

_NONE = {"-", "–", "—", "0", "none", "nobody", "no one", "ninguem", "nenhum", "nenhuma"}
_ANSWERS = {
    "nothing": ("nothing", "none", "0", "nada", "nenhum"),
    "one": ("one", "1", "um", "uma", "1 element", "1 elemento", "um elemento", "one element"),
    "two_or_more": ("two or more", "two_or_more", "two", "2", "2+", "dois", "dois ou mais", "2 ou mais"),
    "correct": ("correct", "right", "correto", "certo", "acertou"),
    "wrong": ("wrong", "errado", "errou"),
}
_NUMBERED = re.compile(r"(?:[jp]|jogadora?|player)? ?(\d{1,3})")
_BETWEEN_NAMES = re.compile(r"[,;/\n&+]| e | and ")
_BETWEEN_GUESSES = re.compile(r"[;\n]|(?<!\|)\|(?!\|)|(?<=\))\s*[,./]?\s+(?=\w[\w ]{0,39}(?:@\s*\d+\s*)?:)")
_GUESSER = re.compile(r"(?P<who>\w[\w .'-]{0,39}?)?\s*(?:@\s*(?P<card>\d{1,4})\s*)?:")
_ANSWER = re.compile(r"\s\(([^()]*)\)\.?$")


class NotedGuess(NamedTuple):
    """As in `Ana @7: only even cards (nothing)`. All but the words may be missing."""

    who: str | None
    card: int | None  # the guesser's own, counted from 1
    words: str
    feedback: str | None


def says_none(cell: str) -> bool:
    """Whether a cell says that there was none, which a blank doesn't."""
    return fold(cell).strip(". ") in _NONE


def name_in(cell: str) -> str | None:
    """The nickname in a cell, if it names anyone."""
    return None if says_none(cell) or not cell.strip("? ") else plain_line(cell)


def guesses_in(cell: str) -> list[NotedGuess]:
    """A cell's guesses, in the order noted."""
    guesses = []
    for text in filter(None, map(str.strip, _BETWEEN_GUESSES.split("" if says_none(cell) else cell))):
        who = card = feedback = None
        if start := _GUESSER.match(text):
            who, card, text = start["who"], start["card"], text[start.end() :]
        if (end := _ANSWER.search(text)) and (feedback := _term("feedback", _ANSWERS, end[1])):
            text = text[: end.start()]
        guesses.append(NotedGuess(name_in(who or ""), int(card) if card else None, text.strip(), feedback))
    return guesses


def table_in(cell: str, master: str | None) -> tuple[int, list[str]]:
    """How many played, the Master included, and the investigators' nicknames if the cell lists them."""
    if re.fullmatch(r"[0-9]{1,4}", cell):
        return int(cell), []
    names = [name for part in _BETWEEN_NAMES.split(cell) if (name := plain_line(part))]
    if len({*map(fold, names)}) < len(names) or not any(map(str.isalpha, cell)):
        raise InputError.of("paper.bad_players", cell=cell)
    names = [name for name in names if fold(name) != fold(master or "")]
    return len(names) + 1, names


def seated(seats: int, listed: Sequence[str], named: Iterable[str], master: str | None) -> list[str | None]:
    """[seat] nicknames: as listed, or by the number in `J2`, or else as they come up in `named`."""
    names: list[str | None] = [*listed, *[None] * (seats - len(listed))]
    for name in sorted(named, key=lambda name: not _NUMBERED.fullmatch(fold(name))):
        if seat_of(name, names) is not None:
            continue
        if fold(name) == fold(master or ""):
            raise InputError.of("paper.is_master", name=name)
        numbered = _NUMBERED.fullmatch(fold(name))
        wanted = int(numbered[1]) - 1 if numbered else seats
        free = [seat for seat, taken in enumerate(names) if taken is None]
        if not free or not 0 <= wanted <= seats:  # the Master may have one of the numbers
            raise InputError.of("paper.not_at_table", name=name, seats=seats)
        names[wanted if wanted in free else free[0]] = name
    return names


def seat_of(name: str | None, names: Sequence[str | None]) -> int | None:
    """A nickname's seat, whatever its case and accents."""
    return next((seat for seat, one in enumerate(names) if name and one and fold(one) == fold(name)), None)


def mode_in(cell: str) -> str:
    """A mode's name, from either language; anything else as it is, for the setup to refuse."""
    return _term("mode", dict.fromkeys(MODES, ()), cell) or cell


def vote_in(cell: str) -> tuple[str | None, tuple[int, int] | None]:
    """The verdict, and if the cell is like `2 x 1` the votes for deducible and for impossible."""
    if count := re.fullmatch(r"(\d{1,2})\s*(?:[-–x×:]|a|to)\s*(\d{1,2})", fold(cell)):
        votes = int(count[1]), int(count[2])
        return None if votes[0] == votes[1] else VERDICTS[votes[0] > votes[1]], votes
    verdict = _term("verdict", dict.fromkeys(VERDICTS, ()), cell)
    if verdict is None and name_in(cell):
        raise InputError.of("paper.bad_verdict", cell=cell)
    return verdict, None


def _term(kind: str, terms: dict[str, tuple[str, ...]], text: str) -> str | None:
    """The term that the text is, by the catalogue's word for it or by one of its other spellings."""
    for term, others in terms.items():
        spellings = (term, *others, *(say(f"terms.{kind}_{term}", lang) for lang in LANGUAGES))
        if fold(text).strip(" .!") in (fold(spelling).strip(" .!") for spelling in spellings):
            return term
    return None
