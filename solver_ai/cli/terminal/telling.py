"""A round's events, put into words."""

import time
from collections.abc import Sequence

from ...hosting.events import MASTER, CardJudged, Ended, Event, Guessed, Passed, Swapped, WentOut
from ...inference.hindsight import Hindsight
from ...support.messages import Message
from .screen import Screen

PAUSE = 0.5  # seconds after an agent's card, so that a person can follow


class Teller:
    """Tells events to the person in `seat`. `players` are the seats' stored names."""

    def __init__(self, screen: Screen, players: Sequence[str], seat: int) -> None:
        self.screen, self.seat = screen, seat
        self.names = [
            Message("terminal.you")
            if place == seat
            else Message("terminal.seat", seat=place, name=player.split(",")[0])
            for place, player in enumerate(players)
        ]

    def tell(self, event: Event) -> None:
        """Show one event. A draw goes without saying."""
        screen, names = self.screen, self.names
        match event:
            case CardJudged(seat, card, accepted) if seat == MASTER:
                screen.say("terminal.opening", card=screen.card(card), verdict=screen.verdict(accepted))
            case CardJudged(seat, card, accepted):
                verdict = screen.verdict(accepted)
                screen.say("terminal.played", who=names[seat], card=screen.card(card), verdict=verdict)
                if seat != self.seat and screen.console.is_terminal:
                    time.sleep(PAUSE)
            case Guessed(seat, rule, feedback) if rule is not None and feedback is not None:
                screen.say("terminal.guessed", who=names[seat], guess=screen.guess(rule, feedback))
            case Guessed(seat):
                screen.say("terminal.guessed_privately", who=names[seat])
            case Swapped(seat):
                screen.say("terminal.swapped", who=names[seat])
            case Passed(seat):
                screen.say("terminal.passed", who=names[seat])
            case WentOut(seat):
                screen.say("terminal.out", who=names[seat])
            case Ended():
                self._reveal(event)

    def look_back(self, found: Hindsight) -> None:
        """Say when the secret could have been known."""
        screen = self.screen
        if found.known_at:
            screen.say("terminal.known", known=found.known_at, leading=found.leading_at)
        elif found.leading_at:
            screen.say("terminal.leading", leading=found.leading_at, chance=found.probability)
        elif found.leader:
            screen.say("terminal.unknown", rule=found.leader.in_language(screen.lang))
        else:
            screen.say("terminal.beyond")

    def _reveal(self, ended: Ended) -> None:
        screen = self.screen
        screen.show()
        if ended.winner is None:
            screen.say(f"terminal.end_{ended.end}", style="bold")
        else:
            screen.say("terminal.solved", who=self.names[ended.winner], cards=ended.cards, style="bold")
        screen.say("terminal.secret", rule=ended.secret.in_language(screen.lang), style="bold cyan")
        screen.show(ended.secret.describe(screen.lang))
        if ended.score is not None:
            screen.say("terminal.score", score=ended.score)
        if ended.master_points is not None:
            code = "terminal.master_points" if ended.winner is None else "terminal.points"
            screen.say(code, solver=ended.winner_points, master=ended.master_points)
        if ended.verdict:
            screen.say("terminal.table_verdict", verdict=Message(f"terms.verdict_{ended.verdict}"))
