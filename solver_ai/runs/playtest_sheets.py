"""Importing playtests that were noted on paper and typed into a spreadsheet, a row for each game.

In order: the sheet's columns, what people write in its cells, a row as a recorded round, and the import.
What wasn't noted stays unknown.
"""

import json
import os
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..cards.deck import Deck
from ..cards.deck_files import DeckLike
from ..cards.layout import Layout, parse_layout, parse_layouts
from ..game.scoring import VERDICTS
from ..game.setup import COMPETITIVE, COOPERATIVE, WRONG_GUESS_PENALTY, Setup, make_setup
from ..masters.rule_files import MOST_ERRORS_SHOWN, RulesLike, listed_rules
from ..rules.equivalence import difference
from ..rules.rule import Rule, parse_rule
from ..support.document import Amount, Code, Heading, Line, Part, Shown, Table, titles
from ..support.errors import InputError
from ..support.messages import LANGUAGES, Lang, Message, saying_back, templates
from ..support.tables import SheetTable, heading, read_table, row_place
from ..support.text import fold, plain_line
from ..words.parse_input import feedback_in
from ..words.read.reader import understand
from .experiment import stored_term
from .playtests import Logbook
from .plugin_digests import digest_of
from .recorded_rounds import ON_PAPER, PERSON, Player, RecordedRound, Row, player_columns, vote_columns
from .replay import ending_in_brief
from .results import Results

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
    "minutes": ("duration, duration min, duration minutes", "duração, duração min, duração minutos"),
}
REQUIRED = ("rule", "cards")
MOST_MINUTES = 300  # of a round; more is likely mm:ss, which a spreadsheet takes for hours
_SPELLINGS = {name: ", ".join(both).split(", ") for name, both in HEADINGS.items()}
_COLUMN_OF = {heading(one): name for name, spellings in _SPELLINGS.items() for one in spellings}


class SheetRow(NamedTuple):
    """The cells of one game in a playtest sheet."""

    tab: str  # empty unless the workbook has several
    number: int  # as the spreadsheet shows it
    cells: dict[str, str]  # by the keys of `HEADINGS`, for the columns that the sheet has
    lang: Lang  # of its headings
    fault: str  # why its cells can't be trusted, if they can't
    layout: str  # the cards with square brackets for any round ones, so that those hide no other fault

    def about(self, text: object) -> Message:
        """A fault or a warning, with this row's place."""
        return Message("paper.in_row", row=row_place(self.tab, self.number, "row"), text=text)


def read_sheet(path: Path) -> list[SheetRow]:
    """The games in every tab of a playtest sheet."""
    tables = read_table(path, Message("paper.sheet"), _header_score)
    # A list of rules or a scoreboard shares a heading or two; a tab that shares more has lost a column.
    of_games = [table for table in tables if table.fit >= 3] or tables
    rows = [row for table in of_games for row in _games(table)]
    if not rows:
        raise InputError.of("paper.no_games", path=path)
    return rows


def _header_score(headings: list[str]) -> float:
    """How well a row fits as the header. Complete ones tie, so that a later one can't hide earlier games."""
    found = {*map(_COLUMN_OF.get, headings)} - {None}
    return len(HEADINGS) if found >= set(REQUIRED) else len(found) * bool(found & set(REQUIRED))


def _games(table: SheetTable) -> list[SheetRow]:
    places = {name: table.column(*spellings) for name, spellings in _SPELLINGS.items()}
    for name in REQUIRED:
        if places[name] is None:
            where = Message("paper.tab_of", path=table.path, tab=table.tab) if table.tab else table.path
            usual = [own.partition(",")[0] for own in HEADINGS[name]]
            raise InputError.of("paper.no_column", path=where, headings=usual)
    found = {name: place for name, place in places.items() if place is not None}
    needed = [place for name, place in found.items() if name != "minutes"]
    lang: Lang = "en" if table.column(*HEADINGS["rule"][1].split(", ")) is None else "pt"
    games: list[SheetRow] = []
    for number, cells in table.rows:
        shifted = any(cells[len(table.header.cells) :])
        fault = Message("paper.too_many_cells") if shifted else table.spoiled(cells, needed)
        own = {name: cells[x] for name, x in found.items() if cells[x] and (number, x) not in table.merged}
        if games and (number, found["cards"]) in table.merged and "label" not in own and not fault:
            for name, text in own.items():  # one game over several rows, as with a guess in each
                games[-1].cells[name] = f"{games[-1].cells[name]}\n{text}".strip()
        elif fault or own.keys() - {"label", "minutes"} or cells[found["cards"]]:  # not numbered ahead
            game = {name: cells[x] for name, x in found.items()}
            layout = game["cards"].replace("(", "[").replace(")", "]")
            games.append(SheetRow(table.tab, number, game, lang, fault, layout))
    return games


_NOBODY = re.compile(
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
_PLAYER_COUNT = re.compile(
    r"(\d{1,4}|[a-z]+?)(?:[.,]0+)? ?(?:j|p|jog\.?|jogador[ae]?s?|pessoas?|participantes|players?|people)?"
    r"(?P<but_master> ?investiga[dt]or[ae]?s?)?"
    r"(?P<and_master> ?(?:\+|e|mais|and|plus) ?(?:o |the )?m[ae]st(?:re|er))?"
)
_DATE = re.compile(r"\d+([-/:.])\d+\1\d+.*|\d\d?[-/][a-z]{3}\.?([-/]\d+)?|[a-z]{3}[-/]\d+|4\d{4}")
_DURATION = re.compile(
    r"(?:(?P<hours>\d{1,2}(?:\.\d+)?) ?(?::|h|horas?|hours?)(?: e| and)? ?)?"
    r"(?:(?P<minutes>\d{1,3}(?:\.\d+)?) ?(?:'|m|mins?\.?|minut[eo]s?)?(?::(?P<seconds>[0-5]\d(?:\.\d+)?))?)?"
)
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
    """A guess such as `Ana @7: only even cards (nothing)`. All but the words may be missing."""

    who: str | None
    card: int | None  # the guesser's own, counted from 1
    words: str
    feedback: str | None


def says_none(cell: str) -> bool:
    """Whether a cell says "nobody" or "none". A blank doesn't: it is unknown."""
    return bool(_NOBODY.fullmatch(fold(plain_line(cell)).strip(".! ")))


def name_in(cell: str) -> str | None:
    """The nickname in a cell, if it names anyone."""
    return None if says_none(cell) or not cell.strip("? ") else plain_line(cell)


def is_nickname(text: str) -> bool:
    """Whether a text is surely a name: `bia`, `J2` or `Ana Paula`, but not `deu empate`."""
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


def players_noted(cell: str, master: str | None) -> tuple[int, list[str]]:
    """How many played, the Master included, and the investigators' nicknames if the cell lists them."""
    if count := _PLAYER_COUNT.fullmatch(fold(plain_line(cell))):
        spelt = (number for number, words in enumerate(_NUMBERS.split(","), 1) if count[1] in words.split())
        if number := int(count[1]) if count[1].isdigit() else next(spelt, 0):
            return number + bool(count["but_master"] or count["and_master"]), []
    names = [name for part in _BETWEEN_NAMES.split(cell) if (name := plain_line(part))]
    unique = len({*map(fold, names)}) == len(names)
    if not (unique and all(map(_may_be_name, names)) and any(map(str.isalpha, cell))):
        raise InputError.of("paper.bad_players", cell=cell)
    names = [name for name in names if fold(name) != fold(master or "")]
    return len(names) + 1, names


def seat_names(
    seats: int, listed: Sequence[str], named: Iterable[str], master: str | None
) -> list[str | None]:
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


def vote_in(cell: str) -> tuple[str | None, tuple[int, int] | None]:
    """The verdict, and if the cell is like `2 x 1` the votes for deducible and for impossible."""
    if count := re.fullmatch(r"(\d{1,2})\s*(?:[-–x×:]|a|to)\s*(\d{1,2})", fold(cell)):
        votes = int(count[1]), int(count[2])
        return None if votes[0] == votes[1] else VERDICTS[votes[0] > votes[1]], votes
    if _DATE.fullmatch(fold(cell)):
        raise InputError.of("paper.vote_as_date", cell=cell)
    verdict = stored_term("verdict", cell)
    if verdict not in VERDICTS and name_in(cell):
        raise InputError.of("paper.bad_verdict", cell=cell)
    return verdict if verdict in VERDICTS else None, None


def minutes_in(row: SheetRow) -> float | None:
    """A round's duration, from `12`, `12 min`, `1h05`, `0:12` or a time cell. Another text is warned of."""
    cell = row.cells.get("minutes", "")
    found = _DURATION.fullmatch(fold(plain_line(cell)).replace(",", "."))
    hours, minutes, seconds = map(float, found.groups("0")) if found else (0, 0, 0)
    if 0 < (total := 60 * hours + minutes + seconds / 60) <= MOST_MINUTES:
        return total
    if name_in(cell):
        warnings.warn(row.about(Message("paper.unread_minutes", cell=cell, most=MOST_MINUTES)), stacklevel=1)
    return None


def guide_names(guides: Iterable[RulesLike], deck: Deck) -> dict[str, Rule | None]:
    """Each name's rule, or None if it has no single one. A stock name counts in Portuguese too."""
    stocks = [one for key, one in templates("guidebook").items() if key.startswith("names_")]
    english, portuguese = (" | ".join(one[lang] for one in stocks).split(" | ") for lang in LANGUAGES)
    twins, named = dict(zip(english, portuguese, strict=True)), dict[str, Rule | None]()
    with saying_back(None):
        for row in (row for guide in guides for row in listed_rules(guide, deck)):
            for name in {heading(row.name), heading(twins.get(row.name, ""))} - {""}:
                named[name] = row.rule if named.get(name, row.rule) == row.rule else None
    return named


class NotedRound:
    """What one row says of its round. If it can't have been played, `faults` has every reason."""

    def __init__(self, row: SheetRow, deck: Deck, read: Callable[[str, SheetRow], Rule]) -> None:
        self.row, self.cells, self._rule_in, self.faults = row, row.cells, read, list[Message]()
        self._master = name_in(self.cells.get("master", ""))
        self._guesses = guesses_in(self.cells.get("guesses", ""))
        self._guessed_rules = [self._read(guess.words, row) for guess in self._guesses]
        self.secret = parse_rule("true", deck)  # so that a bad rule hides no other fault
        with self.noting_fault("paper.unread_rule"):
            self.secret = read(self.cells["rule"], row)
        with self.noting_fault():
            self._vote = vote_in(self.cells.get("verdict", ""))
        if row.layout != self.cells["cards"]:
            self.faults.append(row.about(Message("paper.round_brackets", cards=plain_line(row.layout))))

    @contextmanager
    def noting_fault(self, code: str = "paper.fault") -> Iterator[None]:
        """Add the block's `InputError`, if it raises one, to `faults`."""
        try:
            yield
        except InputError as error:
            self.faults.append(self.row.about(Message(code, cause=error)))

    def recorded(self, setup: Setup, listed: list[str], layout: Layout) -> RecordedRound | None:
        """The round as it is stored, given its table and its cards. None if it has a fault."""
        self.setup, self.layout = setup, layout
        with self.noting_fault():
            self._check_cards()
        self._winning = self._winning_guess()
        self._winner = self._winners_name(listed)
        self._at_limit = len(layout) == setup.last_card
        self._solved = self._was_solved()
        if self._solved and len(layout) == 1:
            raise InputError.of("paper.won_unplayed")
        named = filter(None, [*(guess.who for guess in self._guesses), self._winner])
        self._names = seat_names(setup.seats, listed, named, self._master)
        turns = self._turns() if len(layout) else []
        return None if self.faults else RecordedRound(setup, self._outcome(), turns)

    def _read(self, words: str, row: SheetRow) -> Rule | None:
        try:
            return self._rule_in(words, row)
        except InputError as error:
            warnings.warn(row.about(Message("paper.unread_guess", words=words, cause=error)), stacklevel=1)
            return None

    def _winning_guess(self) -> int | None:
        """The place of the guess that solved the round, if it was noted."""
        right = [place for place, guess in enumerate(self._guesses) if guess.feedback == "correct"]
        if len(right) > 1:
            raise InputError.of("paper.two_correct")
        if right:
            return right[0]
        winner = name_in(self.cells.get("winner", ""))
        for place, (guess, rule) in enumerate(zip(self._guesses, self._guessed_rules, strict=True)):
            by_winner = winner and seat_of(guess.who or winner, [winner]) == 0
            if by_winner and rule and not guess.feedback and difference(self.secret, rule)[0] is None:
                return place
        return None

    def _winners_name(self, listed: list[str]) -> str | None:
        cell = self.cells.get("winner", "")
        winner, guesser = name_in(cell), None if self._winning is None else self._guesses[self._winning].who
        known = [*listed, self._master, *(guess.who for guess in self._guesses)]
        if winner and seat_of(winner, known) is None and not is_nickname(winner):
            raise InputError.of("paper.bad_winner", cell=cell)
        other = winner and guesser and seat_of(guesser, [winner]) is None
        if self._winning is not None and (says_none(cell) or other):
            raise InputError.of("paper.other_winner", winner=cell)
        return winner or guesser

    def _was_solved(self) -> bool | None:
        """None if it is unknown: a blank for the winner means nobody only if the cards ran out."""
        if self._winner or self._winning is not None:
            return True
        cell = self.cells.get("winner", "?")
        return False if says_none(cell) or (self._at_limit and not cell) else None

    def _check_cards(self) -> None:
        deck, count = self.setup.deck, len(self.layout)
        if not count:
            raise InputError.of("paper.no_cards")
        if count > (self.setup.last_card or count):
            raise InputError.of("paper.past_limit", cards=count, limit=self.setup.last_card)
        for card, times in Counter(self.layout.cards).items():
            if times > (most := deck.copies[card.index]):
                raise InputError.of("paper.too_many_copies", card=deck.label(card), times=times, copies=most)

    def _outcome(self) -> Row:
        setup, solved, cards = self.setup, self._solved, len(self.layout)
        players = [Player(PERSON, name) for name in self._names]
        winner = self._who(self._winner)["seat"] if solved else None
        noted = self.cells.get("guesses", "")
        wrong = len(self._guesses) - (self._winning is not None) if noted else None
        by_final_guess = solved and self._at_limit and setup.traits.final_guesses
        bracket = int(setup.bracket(np.array(cards), np.array(bool(by_final_guess))))
        return {
            "rule_name": plain_line(self.cells["rule"]),
            "rule": self.secret.text,
            "mode": setup.mode,
            "players": setup.players,
            "end": "solved" if solved else "card_limit" if solved is False and self._at_limit else None,
            "solved": solved,
            "final_guess": by_final_guess,
            "winner": winner,
            "winner_agent": (Player() if winner is None else players[winner]).name if solved else None,
            "cards": cards,
            "accepted_cards": len(self.layout.main_trail),
            "wrong_guesses": wrong,
            "bracket": bracket if solved and setup.traits.race else None,
            **self._points(bracket, wrong),
            "origin": ON_PAPER,
            "label": plain_line(self.cells.get("label", "")) or None,
            "minutes": minutes_in(self.row),
            **player_columns(players, Player(PERSON, self._master)),
        }

    def _points(self, bracket: int, wrong: int | None) -> Row:
        setup, house, solved = self.setup, self.setup.house_rules, self._solved
        verdict, votes = self._vote
        points: Row = {"verdict": verdict, **vote_columns(votes)}
        if setup.traits.points and solved is not None:
            points["winner_points"] = solved * house.solver_points
            earned = solved * house.bracket_points[bracket]
            if solved and house.verdict_when != "always":
                points["master_points"] = earned
            elif verdict:
                sign = 1 if verdict == "deducible" else -1
                points["master_points"] = earned + sign * house.verdict_points
        if setup.traits.score and solved is not None and wrong is not None:
            turns_left = (setup.last_card or 0) - (len(self.layout) - 1)
            points["score"] = solved * max(turns_left - WRONG_GUESS_PENALTY * wrong, 0)
        return points

    def _turns(self) -> list[Row]:
        """A row for each card, then one with no `turn` for each guess whose moment wasn't noted."""
        slips = self.secret.misjudged(self.layout)
        turns = [
            {"turn": turn, "card": card.code, "accepted": accepted, "slip": turn in slips}
            | (self._who(None) if turn else {})
            for turn, (card, accepted) in enumerate(self.layout)
        ]
        won: Row = {}
        for place, (guess, rule) in enumerate(zip(self._guesses, self._guessed_rules, strict=True)):
            row = {"action": "guess", "guess": rule and rule.text, "guess_as_noted": plain_line(guess.words)}
            row |= self._who(guess.who) | {"feedback": guess.feedback}
            if place == self._winning:
                won = row
                if guess.card not in (None, len(self.layout)):
                    raise InputError.of("paper.played_on", card=guess.card)
            else:
                self._put(row, guess.card, turns)
        if self._solved:  # a round ends with the right guess, which follows the guesser's own card
            won |= self._who(self._winner) | {"action": "guess", "feedback": "correct"}
            self._put(won, len(self.layout), turns)
        return turns

    def _put(self, guess: Row, card: int | None, turns: list[Row]) -> None:
        """Enter a guess in `turns`, on the turn of the card that it followed if that is known."""
        if card is None:
            turns.append(guess)
        elif card == self.setup.last_card == len(self.layout) and self.setup.traits.final_guesses:
            turns.append(guess | {"action": "final_guess"})
        elif not 2 <= card <= len(self.layout) or "action" in turns[card - 1]:
            raise InputError.of("paper.no_such_moment", card=card, cards=len(self.layout))
        else:
            turns[card - 1] |= guess

    def _who(self, name: str | None) -> Row:
        seat = 0 if self.setup.seats == 1 else seat_of(name, self._names)
        return {"seat": seat, "agent": PERSON, "nickname": None if seat is None else self._names[seat]}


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
    """The rounds that `import_playtests` stored, and the Master's slips in them."""

    results: Results
    slips: list[NotedSlip]

    def parts(self) -> Iterator[Part]:
        """Each round with its rule as it was read, then the Master's slips."""
        deck, rows = self.results.setup().deck, []
        for piece in self.results.scan():
            (one,) = piece.table.to_pylist()
            figures = one["players"], Amount(one["cards"]), ending_in_brief(one)
            rule = Code(parse_rule(one["rule"], deck).in_language)
            rows.append([one["round"], one["label"], *figures, rule])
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
    rules: RulesLike | None = None,
    deck: DeckLike = None,
    house_rules: Mapping[str, Any] | None = None,
) -> Imported:
    """Read games noted in a CSV, XLSX or ODS sheet, a row for each, into the folder `out` or into memory.

    `mode` and `players` are for rows that state none. The names in the guide `rules` stand for its rules.
    If any row is refused, nothing is written, and the error lists every fault.
    """
    rows, logbook = read_sheet(Path(file)), Logbook(out)
    deck = make_setup(mode or COMPETITIVE.name, None, deck, house_rules).deck
    rounds, faults = list[RecordedRound](), []
    layouts = _layouts_together(rows, deck, "en") | _layouts_together(rows, deck, "pt")
    names = guide_names([rules] if rules else ["box", "guide"], deck)

    def read(text: str, row: SheetRow) -> Rule:
        named = names.get(heading(text))
        if rules and not named and heading(text) in names:
            raise InputError.of("paper.unclear_name", name=text)
        if named and not rules:  # other guides give the same names to other rules, so a sentence comes first
            with suppress(InputError):
                return understand(text, deck, row.lang)
            warnings.warn(row.about(Message("paper.built_in_name", name=text)), stacklevel=1)
        return named or understand(text, deck, row.lang)

    for index, row in enumerate(rows):
        cells, noted, setup = row.cells, NotedRound(row, deck, read), None
        with noted.noting_fault():
            if not (stated := cells.get("players") or str(players or "")):
                raise InputError.of("paper.no_players")
            count, listed = players_noted(stated, name_in(cells.get("master", "")))
            usual = COOPERATIVE if count in COOPERATIVE.players else COMPETITIVE
            own_mode = stored_term("mode", cells.get("mode") or mode or usual.name)
            setup = make_setup(own_mode, count, deck, house_rules)
        with noted.noting_fault():
            layout = layouts.get(index) or parse_layout(row.layout, deck, row.lang)
            if setup and (round := noted.recorded(setup, listed, layout)):
                rounds.append(round)
        faults += [row.about(row.fault)] if row.fault else noted.faults
    if len(faults) > MOST_ERRORS_SHOWN:
        faults[MOST_ERRORS_SHOWN:] = [Message("store.and_more", count=len(faults) - MOST_ERRORS_SHOWN)]
    if faults:
        raise InputError.of("paper.faults", path=file, faults=faults)

    keyed = _keyed(rounds)
    if not keyed.keys() >= set(logbook.keys()):  # a sheet may have grown, but a correction would count twice
        raise InputError.of("paper.other_games", folder=out)
    slips = [
        NotedSlip(row.number, number, round.outcome["label"], t["turn"], t["card"], t["accepted"], row.tab)
        for row, round, number in zip(rows, rounds, logbook.add(keyed), strict=True)
        for t in round.turns
        if t.get("slip")
    ]
    return Imported(logbook.results(), slips)


def _layouts_together(rows: list[SheetRow], deck: Deck, lang: Lang) -> dict[int, Layout]:
    """By index, the layouts of one language's rows, read as one: a game's O or P settles another's C."""
    texts = {}
    for index, row in enumerate(rows):
        with suppress(InputError):  # it is raised again, for its own row
            if row.lang == lang:
                parse_layout(row.layout, deck)
                texts[index] = row.layout
    with suppress(InputError):
        return dict(zip(texts, parse_layouts(list(texts.values()), deck, lang), strict=True))
    return {}


def _keyed(rounds: list[RecordedRound]) -> dict[str, RecordedRound]:
    """Rounds by their keys in the logbook: a digest of the content, and a count of identical games."""
    keyed, seen = {}, Counter[str]()
    for round in rounds:
        # Keys that were stored without `guess_test` or the minutes must still match.
        house = round.setup.house_rules.model_dump(exclude={"guess_test"})
        outcome = {name: value for name, value in round.outcome.items() if name != "minutes"}
        digest = digest_of(json.dumps([outcome, round.turns, house]))
        seen[digest] += 1
        keyed[f"{digest}-{seen[digest]}"] = round
    return keyed
