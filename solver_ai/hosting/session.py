"""A sitting: rounds one after another at one table, each stored as it ends."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..game.master import NamedRule
from ..rules.rule import Rule
from ..runs.plan import Plan
from ..runs.playtests import Playtest
from ..runs.results import Results
from ..support.errors import InputError
from .host import Host


class Sitting:
    """The rounds of a plan with one cell, kept in the folder `out` or in memory.

    `people` are the seats that no agent plays. With `asks_secret`, a person gives each round's rule.
    """

    def __init__(self, plan: Plan, out: Path | None, people: Collection[int], asks_secret: bool) -> None:
        self.out, self.people, self.asks_secret = out, frozenset(people), asks_secret
        self.setup, self.seats = plan.cells[0].setup, plan.cells[0].seats
        self._playtest = Playtest(plan, out)
        self._host: Host | None = None

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Be the folder's only writer. A round that was played out is stored, even after Ctrl-C."""
        with self._playtest.opened():
            try:
                yield
            except KeyboardInterrupt:
                self._keep_finished()
                raise
            self._keep_finished()

    @property
    def stored(self) -> int:
        """How many rounds are finished, those of earlier sittings included."""
        return self._playtest.manifest["rounds"]

    def next_round(self) -> int:
        """The number of the round that `deal` would deal. An unfinished one is dealt again."""
        self._keep_finished()
        return self._playtest.next_round()

    def deal(self, secret: Rule | None = None) -> Host:
        """The next round, with its agents seated. `secret` is given exactly if the sitting asks for one."""
        if (secret is not None) != self.asks_secret:
            raise InputError.of("hosting.needs_secret" if self.asks_secret else "hosting.has_secrets")
        playtest, number = self._playtest, self.next_round()
        if secret is not None:
            known = playtest.rules
            earlier = [known[place % len(known)] for place in range(number)]
            playtest.use_rules([*earlier, NamedRule(secret.text, secret), *known[number + 1 :]])
        agents = {seat: spec.load() for seat, spec in enumerate(self.seats) if seat not in self.people}
        self._host = Host(playtest.deal(number), agents, playtest.keep)
        return self._host

    def results(self) -> Results:
        """The finished rounds."""
        return self._playtest.results()

    def _keep_finished(self) -> None:
        # A person's round can't be played again.
        if self._host and self._host.game.over:
            self._host.step()
