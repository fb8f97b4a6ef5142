"""One row of a playtest sheet as a recorded round. What wasn't noted stays unknown."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...cards.layout import Layout
from ...game.house_rules import Setup
from ...game.modes import WRONG_GUESS_PENALTY
from ...rules.equivalence import difference
from ...rules.rule import Rule
from ...support.errors import InputError
from ...support.messages import Lang, Message
from ...support.text import plain_line
from ...words.reading.reader import understand
from ..recorded import ON_PAPER, PERSON, Player, RecordedRound, Row, counted, seating
from .notes import NotedGuess, guesses_in, is_nickname, name_in, says_none, seat_of, seated, vote_in


@dataclass
class NotedRound:
    """A row's cells, with its setup and its cards read. `doubt` is told of what is odd but possible."""

    cells: Mapping[str, str]
    setup: Setup
    listed: list[str]  # the investigators, if the sheet lists them
    layout: Layout
    lang: Lang
    doubt: Callable[[Message], None]

    def recorded(self) -> RecordedRound:
        """The round. One that can't have been played raises `InputError`."""
        self._check_cards()
        return RecordedRound(self.setup, self._outcome(), self._turns())

    @cached_property
    def secret(self) -> Rule:
        """The rule, from words or a formula."""
        return understand(self.cells["rule"], self.setup.deck, self.lang)

    @cached_property
    def _master(self) -> str | None:
        return name_in(self.cells.get("master", ""))

    @cached_property
    def _guesses(self) -> list[NotedGuess]:
        return guesses_in(self.cells.get("guesses", ""))

    @cached_property
    def _guessed_rules(self) -> list[Rule | None]:
        return [self._read(guess.words) for guess in self._guesses]

    def _read(self, words: str) -> Rule | None:
        try:
            return understand(words, self.setup.deck, self.lang)
        except InputError as error:
            self.doubt(Message("paper.unread_guess", words=words, cause=error))
            return None

    @cached_property
    def _winning(self) -> int | None:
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

    @cached_property
    def _winner(self) -> str | None:
        cell = self.cells.get("winner", "")
        winner, guesser = name_in(cell), None if self._winning is None else self._guesses[self._winning].who
        known = [*self.listed, self._master, *(guess.who for guess in self._guesses)]
        if winner and seat_of(winner, known) is None and not is_nickname(winner):
            raise InputError.of("paper.bad_winner", cell=cell)
        other = winner and guesser and seat_of(guesser, [winner]) is None
        if self._winning is not None and (says_none(cell) or other):
            raise InputError.of("paper.other_winner", winner=cell)
        return winner or guesser

    @cached_property
    def _names(self) -> list[str | None]:
        named = filter(None, [*(guess.who for guess in self._guesses), self._winner])
        return seated(self.setup.seats, self.listed, named, self._master)

    @cached_property
    def _at_limit(self) -> bool:
        return len(self.layout) == self.setup.last_card

    @cached_property
    def _solved(self) -> bool | None:
        """A blank for the winner means nobody only if the cards ran out."""
        if self._winner or self._winning is not None:
            return True
        cell = self.cells.get("winner", "?")
        return False if says_none(cell) or (self._at_limit and not cell) else None

    @property
    def _by_final_guess(self) -> bool | None:
        return self._solved and self._at_limit and self.setup.traits.final_guesses

    def _check_cards(self) -> None:
        deck, count = self.setup.deck, len(self.layout)
        if not count:
            raise InputError.of("paper.no_cards")
        if count > (self.setup.last_card or count):
            raise InputError.of("paper.past_limit", cards=count, limit=self.setup.last_card)
        for card, times in Counter(self.layout.cards).items():
            if times > (most := deck.copies[card.index]):
                raise InputError.of("paper.too_many_copies", card=deck.label(card), times=times, copies=most)
        if self._solved and count == 1:
            raise InputError.of("paper.won_unplayed")

    def _outcome(self) -> Row:
        setup, solved, cards = self.setup, self._solved, len(self.layout)
        players = [Player(PERSON, name) for name in self._names]
        winner = self._who(self._winner)["seat"] if solved else None
        noted = self.cells.get("guesses", "")
        wrong = len(self._guesses) - (self._winning is not None) if noted else None
        bracket = int(setup.bracket(np.array(cards), np.array(bool(self._by_final_guess))))
        return {
            "rule_name": plain_line(self.cells["rule"]),
            "rule": self.secret.text,
            "mode": setup.mode,
            "players": setup.players,
            "end": "solved" if solved else "card_limit" if solved is False and self._at_limit else None,
            "solved": solved,
            "final_guess": self._by_final_guess,
            "winner": winner,
            "winner_agent": (Player() if winner is None else players[winner]).name if solved else None,
            "cards": cards,
            "accepted_cards": len(self.layout.main_trail),
            "wrong_guesses": wrong,
            "bracket": bracket if solved and setup.traits.race else None,
            **self._points(bracket, wrong),
            "origin": ON_PAPER,
            "label": plain_line(self.cells.get("label", "")) or None,
            **seating(players, Player(PERSON, self._master)),
        }

    def _points(self, bracket: int, wrong: int | None) -> Row:
        setup, house, solved = self.setup, self.setup.house_rules, self._solved
        verdict, votes = vote_in(self.cells.get("verdict", ""))
        points: Row = {"verdict": verdict, **counted(votes)}
        if setup.traits.points and solved is not None:
            points["winner_points"] = solved * house.solver_points
            earned = solved * house.bracket_points[bracket]
            if solved and house.verdict_when != "always":
                points["master_points"] = earned
            elif verdict:
                points["master_points"] = earned + house.verdict_points * (
                    1 if verdict == "deducible" else -1
                )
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
