"""What people write in a playtest sheet's cells: who played, their guesses, the mode and the vote."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...game.modes import MODES
from ...game.scoring import VERDICTS
from ...support.errors import InputError
from ...support.messages import LANGUAGES, say
from ...support.text import fold, plain_line
from ...words.feedback import feedback_in

_NONE = re.compile(
    r"[-–—]+|0|(ninguem|ngm|nenhuma?|nobody|no.?one|none|(no|sem)(?= )|nao (houve|teve))"
    r"( (palpites?|guess(es)?|vencedora?|ganhadora?|winner|jogadora?|investigadora?|player|deles))?"
    r"( (acertou|ganhou|venceu|descobriu|adivinhou|conseguiu|won|(got|guessed|solved|found)( it)?( right)?))?"
    r"( a regra| the rule)?( \(.*\))?"
)
# What people write for a table or an ending, which would otherwise pass for somebody's nickname.
_NO_NAME = re.compile(
    r"ninguem|nenhuma?|nada|nao|sem|sim|empat\w+|tod[oa]s|ambos|vari[oa]s|outr[oa]s|mais|mestre|mesa|time|equipe"
    r"|grupo|dupla|jogadores|pessoas|investigadores|vitoria|derrota|desist\w+|\w{3,}(aram|eram|iram|amos|emos)"
    r"|(cancel|anul|abandon|inacab|encerr|interromp)\w+|acabou|nobody|none|x|not|yes|tie|draw|all|everyone|both"
    r"|several|others|more|master|table|team|group|players|people|investigators|won|lost|unsolved|unfinished"
)
_NUMBERS = "um one, dois duas two, tres three, quatro four, cinco five, seis six, sete seven, oito eight"
_COUNT = re.compile(
    r"(\d{1,4}|[a-z]+?)(?:[.,]0+)? ?(?:j|p|jog\.?|jogador[ae]?s?|pessoas?|participantes|players?|people)?"
    r"(?P<but_master> ?investiga[dt]or[ae]?s?)?"
    r"(?P<and_master> ?(?:\+|e|mais|and|plus) ?(?:o |the )?m[ae]st(?:re|er))?"
)
_DATE = re.compile(r"\d+([-/:.])\d+\1\d+.*|\d\d?[-/][a-z]{3}\.?([-/]\d+)?|[a-z]{3}[-/]\d+|4\d{4}")
_NUMBERED = re.compile(r"(?:[jp]|jogadora?|player)? ?(\d{1,3})")
_BETWEEN_NAMES = re.compile(r"[,;/\n&+]| e | and ")
_BETWEEN_GUESSES = re.compile(r"[;\n]|(?<!\|)\|(?!\|)|(?<=\))\s*[,./]?\s+(?=\w[\w ]{0,39}(?:@\s*\d+\s*)?:)")
_GUESSER = re.compile(r"(?P<who>\w[\w .'-]{0,39}?)?\s*(?:@\s*(?P<card>\d{1,4})\s*)?:")
# In brackets, or in words after a dash or the like: `- 1` would be part of a formula.
_ANSWER = re.compile(
    r"(?:[(\[]([^()\[\]]*)[)\]]"
    r"|(?:[-=]>|[→:]|\s[-–—]|[,.](?=[\w ]+(?:corretos?|right)))\s*([^\W\d][\w ]*))[.!]?$"
)


class NotedGuess(NamedTuple):
    """As in `Ana @7: only even cards (nothing)`. All but the words may be missing."""

    who: str | None
    card: int | None  # the guesser's own, counted from 1
    words: str
    feedback: str | None


def says_none(cell: str) -> bool:
    """Whether a cell says that there was none, which a blank doesn't."""
    return bool(_NONE.fullmatch(fold(plain_line(cell)).strip(".! ")))


def name_in(cell: str) -> str | None:
    """The nickname in a cell, if it names anyone."""
    return None if says_none(cell) or not cell.strip("? ") else plain_line(cell)


def is_nickname(text: str) -> bool:
    """Whether it can be taken for a name unasked: `bia`, `J2` or `Ana Paula`, but not `deu empate`."""
    words = [word for word in text.split() if word not in ("da", "de", "do", "das", "dos")]
    capitalised = len(words) == 1 or not any(word.islower() for word in words)
    return bool(_NUMBERED.fullmatch(fold(text))) or (capitalised and _may_be_name(text))


def _may_be_name(text: str) -> bool:
    is_remark = any(map(_NO_NAME.fullmatch, re.findall(r"\w+", fold(text))))
    return not is_remark and not re.search(r"^[\d#]|[(),;/&+?]|\bno\b", text.lower())  # `Nô` is a name


def guesses_in(cell: str) -> list[NotedGuess]:
    """A cell's guesses, in the order noted."""
    guesses = []
    for text in filter(None, map(str.strip, _BETWEEN_GUESSES.split("" if says_none(cell) else cell))):
        who = card = feedback = None
        if start := _GUESSER.match(text):
            who, card, text = start["who"], start["card"], text[start.end() :]
        if (end := _ANSWER.search(text)) and (feedback := feedback_in(end[1] or end[2] or "")):
            text = text[: end.start()]
        guesses.append(NotedGuess(name_in(who or ""), int(card) if card else None, text.strip(), feedback))
    return guesses


def table_in(cell: str, master: str | None) -> tuple[int, list[str]]:
    """How many played, the Master included, and the investigators' nicknames if the cell lists them."""
    if count := _COUNT.fullmatch(fold(plain_line(cell))):
        spelt = (number for number, words in enumerate(_NUMBERS.split(","), 1) if count[1] in words.split())
        if number := int(count[1]) if count[1].isdigit() else next(spelt, 0):
            return number + bool(count["but_master"] or count["and_master"]), []
    names = [name for part in _BETWEEN_NAMES.split(cell) if (name := plain_line(part))]
    unique = len({*map(fold, names)}) == len(names)
    if not (unique and all(map(_may_be_name, names)) and any(map(str.isalpha, cell))):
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
    return _term("mode", MODES, cell) or cell


def vote_in(cell: str) -> tuple[str | None, tuple[int, int] | None]:
    """The verdict, and if the cell is like `2 x 1` the votes for deducible and for impossible."""
    if count := re.fullmatch(r"(\d{1,2})\s*(?:[-–x×:]|a|to)\s*(\d{1,2})", fold(cell)):
        votes = int(count[1]), int(count[2])
        return None if votes[0] == votes[1] else VERDICTS[votes[0] > votes[1]], votes
    if _DATE.fullmatch(fold(cell)):
        raise InputError.of("paper.vote_as_date", cell=cell)
    verdict = _term("verdict", VERDICTS, cell)
    if verdict is None and name_in(cell):
        raise InputError.of("paper.bad_verdict", cell=cell)
    return verdict, None


def _term(kind: str, terms: Iterable[str], text: str) -> str | None:
    """The term that the text is, by the catalogue's word for it."""
    for term in terms:
        spellings = (term, *(say(f"terms.{kind}_{term}", lang) for lang in LANGUAGES))
        if fold(text).strip(" .!") in (fold(spelling).strip(" .!") for spelling in spellings):
            return term
    return None
