"""Compiling a first run's kernels on several cores, which on two saves over a third of the wait.

A kernel compiles when it is first called, so each process makes a small call that needs some of them.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from ..cards.deck_files import load_deck
from ..cards.layout import Layout
from ..game.game import Game
from ..game.investigator import Draw, Guess
from ..game.setup import Setup
from ..game.views import Table, typed_table
from ..rules.rule import parse_rule
from ..support.jit import is_cold
from .experiment import Experiment
from .runner import Progress
from .workers import all_cores, pool_of

# A kernel serves every deck, and the library of this one takes no time to build.
TINY = {"name": "tiny", "copies": 20, "attributes": {"color": ["red", "black"]}}
RED = "card.color == red"


@contextmanager
def precompiling(experiment: Experiment, workers: int | None) -> Iterator[Callable[[Progress], None]]:
    """If the experiment needs the search and the cache lacks it, compile on other cores during the block.

    Yields a function that compiles this process's own share. Call it before play.
    """
    first = next(experiment.cells())[1]
    setup = first.setup()
    others = (workers or all_cores()) - 1
    if others < 1 or not _searches(first, setup) or not _search_is_cold():
        yield lambda progress: None
        return
    calls: list[Callable[[], None]] = [
        _compile_search,
        partial(_compile_engine, setup.mode),
    ]  # the longest first
    sent, kept = calls[:others], calls[others:]
    kept += [_compile_proposer, partial(_build_library, setup)]

    def own_share(progress: Progress) -> None:
        for done, call in enumerate(kept, 1):
            progress(done, len(kept) + 1)  # the first step was the plan, with its rules' kernels
            call()

    with pool_of(len(sent)) as submit:
        for call in sent:
            submit(call)  # never asked for its result: what it leaves undone, the run compiles
        yield own_share


def _searches(experiment: Experiment, setup: Setup) -> bool:
    """Whether the default agent or the default judge, which both use the search, is at the table."""
    names = {agent.partition(",")[0] for agent in experiment.agents if isinstance(agent, str)}
    usual = Experiment.model_fields["agents"].default[0]
    return usual in names or (setup.traits.points and setup.house_rules.judge == "plausible")


def _search_is_cold() -> bool:
    from ..inference import belief

    return is_cold(belief.__package__)


def _compile_search() -> None:
    from ..inference.belief import Belief
    from ..inference.proposers import Proposer

    class Red(Proposer):
        def propose(self, *_: Any) -> Iterable[str]:
            return [RED]

    Belief(_one_card_table(Setup(deck=load_deck(TINY))), proposers=[Red()]).hypotheses(0)


def _compile_engine(mode: str) -> None:
    """Play a round to its end, with a wrong guess on the way."""
    game = Game(RED, mode, deck=TINY)
    while not game.over:
        if game.phase == "play":
            game.play(game.view().hand[0])
        else:
            game.act(Guess("card.color == black") if len(game.layout) == 2 else Draw())


def _compile_proposer() -> None:
    from ..inference.arithmetic import Arithmetic
    from ..inference.proposers import Standing
    from ..prior.weights import standard_weights

    layout = parse_rule(RED, TINY).judge(load_deck(TINY).cards * 8)
    standing = Standing(layout, math.inf, list)
    list(Arithmetic(standard_weights(), 100, 0, 0).propose(standing, np.random.default_rng(0)))


def _build_library(setup: Setup) -> None:
    """Build the deck's library, and then wait for whichever process is compiling the search."""
    from ..inference.belief import Belief

    Belief(_one_card_table(setup)).accept_chances(np.zeros(1, np.int64))


def _one_card_table(setup: Setup) -> Table:
    return typed_table(setup, [Layout(setup.deck.cards[:1], (True,), setup.deck)], [()])
