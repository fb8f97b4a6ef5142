"""One round at the terminal, told move by move."""

import time
from collections.abc import Sequence

import numpy as np

from ...game.batch import Batch
from ...game.investigator import Actions, Guess, Swap
from ...game.scoring import VERDICTS, Outcome
from ...game.seats import Seat
from ...game.state import ACT, ENDS, FINAL, FINAL_GUESS, GUESS, NONE, PLAY, SWAP
from ...game.table import HeardGuess
from ...inference.hindsight import hindsight
from ...rules.equivalence import FEEDBACK
from ...runs.plugins import Spec
from .person import Person

ROW = np.zeros(1, np.int64)  # the round is a batch of one
PAUSE = 0.5  # seconds after an agent's card, so that a person can follow


class Round:
    """A game of one round. The person sits in `seat`, or is the Master if that is None."""

    def __init__(self, game: Batch, agents: Sequence[Spec], seat: int | None, person: Person) -> None:
        self.game, self.seat, self.person, self.screen = game, seat, person, person.screen
        self.agents = {s: Seat(game, s, agent.load()) for s, agent in enumerate(agents) if s != seat}
        self.names = [
            self.screen.phrase("you")
            if s == seat
            else self.screen.phrase("seat", s, agent.name.split(",")[0])
            for s, agent in enumerate(agents)
        ]

    def play(self) -> None:
        """Play to the end."""
        game, screen = self.game, self.screen
        screen.verdict(screen.phrase("opening"), *game.table.layout(0)[0])
        while not game.over:
            phase, seat = int(game.progress.phase[0]), int(game.progress.seat[0])
            logged = int(game.log.turns[0])
            if seat == self.seat:
                self._persons_move(phase, seat)
            else:
                with screen.thinking():
                    self.agents[seat].move(phase)
            if phase == PLAY:
                screen.verdict(screen.phrase("played", self.names[seat]), *game.table.layout(0)[-1])
                time.sleep(PAUSE * (seat != self.seat and screen.console.is_terminal))
            elif phase == FINAL and game.log.turns[0] == logged:
                screen.say(screen.phrase("passed", self.names[seat]))
            else:
                self._tell_action(seat, int(game.log.turns[0]) - 1)
            lap_ended = phase == ACT and game.progress.seat[0] <= seat and not game.over
            if self.seat is None and lap_ended and game.setup.seats > 1:
                screen.trails(game.table.layout(0))

    def reveal(self, outcome: Outcome) -> None:
        """Show the last table, the result, the secret, and when it could have been known."""
        game, screen, secret = self.game, self.screen, self.game.secret(0)
        layout, solved = game.table.layout(0), outcome.solved[0]
        screen.trails(layout)
        screen.say()
        if solved:
            screen.say(screen.phrase("solved", self.names[game.progress.seat[0]], len(layout)), style="bold")
        else:
            screen.say(screen.phrase(ENDS[game.progress.end[0]]), style="bold")
        screen.say(screen.phrase("secret", secret.in_language(screen.lang)), style="bold cyan")
        screen.say(secret.describe(screen.lang))
        if game.setup.solo:
            screen.say(screen.phrase("score", outcome.score[0]))
        elif game.setup.mode == "competitive":
            points = ("points", outcome.winner_points[0]) if solved else ("master_points",)
            verdict = "" if outcome.verdict[0] == NONE else screen.phrase(VERDICTS[outcome.verdict[0]])
            screen.say(screen.phrase(*points, outcome.master_points[0]), verdict)
        heard = game.table.heard(0) if self.seat is None else game.view(ROW, self.seat)[0].guesses
        with screen.thinking():
            found = hindsight(game.setup, secret, layout, heard)
        if found.known_at:
            screen.say(screen.phrase("known", found.known_at, found.leading_at))
        elif found.leading_at:
            screen.say(screen.phrase("leading", found.leading_at, found.probability))
        elif found.leader:
            screen.say(screen.phrase("unknown", found.leader.in_language(screen.lang)))
        else:
            screen.say(screen.phrase("beyond"))

    def _persons_move(self, phase: int, seat: int) -> None:
        game, view = self.game, self.game.view(ROW, seat)[0]
        if phase != ACT:
            self.screen.trails(view.layout)
            for guess in view.guesses:
                self.screen.guess("  ", guess)
            self._show_counts()
        if phase == PLAY:
            game.play(ROW, np.array([self.person.play(view).index]))
        elif not game.can_guess(ROW, seat)[0]:
            game.act(ROW, seat, Actions())
        else:
            action = self.person.act(view)
            guesses = {0: action.rule} if isinstance(action, Guess) else {}
            game.act(ROW, seat, Actions(guesses, np.array([isinstance(action, Swap)])))

    def _show_counts(self) -> None:
        setup, table, phrase = self.game.setup, self.game.table, self.screen.phrase
        counts = [phrase("cards_of" if setup.last_card else "cards", table.cards_played[0], setup.last_card)]
        if setup.lives:
            counts.append(phrase("lives", table.lives[0]))
        if setup.seats > 1:
            counts.append(phrase("hands", " ".join(map(str, table.hand_sizes[0]))))
        self.screen.say("   ".join(counts), style="dim")
        self.screen.say()

    def _tell_action(self, seat: int, turn: int) -> None:
        game, screen, name = self.game, self.screen, self.names[seat]
        action = game.log.action[0, turn]
        if action == SWAP:
            screen.say(screen.phrase("swapped", name))
        elif action in (GUESS, FINAL_GUESS):
            if game.setup.house_rules.public_guesses or self.seat in (None, seat):
                rule, feedback = game.guesses[game.log.guess[0, turn]], FEEDBACK[game.log.feedback[0, turn]]
                screen.guess(screen.phrase("guessed", name), HeardGuess(seat, rule, feedback, turn))
            else:
                screen.say(screen.phrase("guessed_privately", name))
        if action == GUESS and not game.over and not game.progress.hand_sizes[0, seat]:
            screen.say(screen.phrase("out", name))
