"""Every command and public call, each with a small input and a large one.

Inputs are kept in the working folder, and are made before the clock starts.
"""

import csv
import random
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import solver_ai

from .measures import command_cost, distinct_rules, seconds

SUITE = "guide"  # its rules never change
RULE = "if prev.color == black then card.face else card.rank < prev.rank"
SIMPLE = f"{Path(__file__).with_name('first_card.py')}:FirstCard"
Work = Callable[[], object]


class Case(NamedTuple):
    """Something to time. Given a size, `make` gives a command's arguments, or the work of a call."""

    unit: str
    small: int
    large: int
    make: Callable[[int], Any]

    def sizes(self, scale: float) -> list[int]:
        return sorted({self.small, max(self.small, round(self.large * scale))})


def command_names() -> list[str]:
    """The subcommands of this installation's `solver`."""
    from solver_ai.cli.main import app

    return [command.name or "" for command in app.registered_commands]


def command_time(name: str, size: int) -> float:
    """The CPU-seconds of one of `COMMANDS`."""
    return command_cost(*name.split(), *map(str, COMMANDS[name].make(size)))["cpu"]


def call_times(name: str, sizes: list[int]) -> list[float]:
    """[size] the CPU-seconds of one of `CALLS`."""
    return [seconds(CALLS[name].make(size)) for size in sizes]


def _rules(count: int) -> list[Any]:
    return [rule for _, rule in islice(cycle(solver_ai.load_rules(SUITE)), count)]


def _layout(cards: int, rule: Any = RULE, seed: int = 0) -> Any:
    secret = solver_ai.parse_rule(rule)
    pile = [
        card
        for card, copies in zip(secret.deck.cards, secret.deck.copies, strict=True)
        for _ in range(copies)
    ]
    return secret.judge(random.Random(seed).sample(pile, min(cards, len(pile))))


def _long_rule(parts: int) -> str:
    return " or ".join(f"({text})" for text in distinct_rules(parts))


def _rules_file(count: int) -> Path:
    path = Path(f"rules-{count}.txt").absolute()
    path.write_text("\n".join(distinct_rules(count)), "utf-8")
    return path


def _sheet(games: int) -> Path:
    """Made-up games of up to 60 rules, at one size of table."""
    path = Path(f"games-{games}.csv").absolute()
    with path.open("w", encoding="utf-8", newline="") as file:
        sheet = csv.writer(file)
        sheet.writerow(["Rule", "Players", "Cards", "Guesses", "Winner"])
        for game, rule in enumerate(_rules(games)):
            sheet.writerow([rule, 4, _layout(6 + game % 17, rule, game), "J1: card.face", "J2"])
    return path


def _stored(name: str, *command: object) -> Path:
    """The folder that a command writes. Another process does so, or this one's caches would be warm."""
    if not (path := Path(name).absolute()).exists():
        command_cost(*map(str, command), "--out", str(path))
    return path


def _playtests(games: int) -> Path:
    return _stored(f"playtests-{games}", "import", _sheet(games))


def _run(rounds: int, agent: str = "bayes") -> Path:
    return _stored(f"{agent}-{rounds}", "run", "--agent", agent, "--rules", SUITE, "--rounds", rounds)


def _sweep(rounds: int) -> Any:
    experiment = Path("sweep.toml").absolute()
    experiment.write_text(f'rules = "{SUITE}"\n[sweep]\nplayers = [3, 4]\n')
    return solver_ai.load(_stored(f"sweep-{rounds}", "run", experiment, "--rounds", rounds))


def _rounds(count: int) -> list[object]:
    return ["--rules", SUITE, "--rounds", count, "--workers", 1]


def _each(function: Callable[..., object], items: list[Any]) -> Work:
    return lambda: [function(item) for item in items]


def _played_by(agent: str, mode: str) -> Callable[[int], Work]:
    return lambda rounds: partial(solver_ai.run, agents=agent, mode=mode, rules=SUITE, rounds=rounds)


def _on_sweep(name: str) -> Case:
    return Case(
        "rounds in each of 2 cells", 60, 5_000, lambda n: partial(getattr(solver_ai, name), _sweep(n))
    )


def _step_through(round: int) -> None:
    game = solver_ai.Game(RULE, round=round)
    while not game.over:
        view = game.view()
        if game.phase == "play":
            game.clone().play(view.hand[0])
            game.play(view.hand[0])
        else:
            game.act(solver_ai.Draw())


def _view(round: int) -> Any:
    game = solver_ai.Game(RULE, "solo", round=round)
    for _ in range(12):
        game.play(game.view().hand[0])
        game.act(solver_ai.Draw())
    return game.view()


def _on_views(work: Callable[[Any], object], large: int) -> Case:
    return Case("views", 1, large, lambda n: _each(work, list(map(_view, range(n)))))


def _on_rules(name: str, large: int) -> Case:
    def make(count: int) -> Work:
        return partial(getattr(solver_ai, name), list(map(solver_ai.parse_rule, distinct_rules(count))))

    return Case("rules", 10, large, make)


def _sample_and_mutate(count: int) -> Work:
    grammar, rng = solver_ai.Grammar(), np.random.default_rng(0)
    return lambda: [grammar.bits(grammar.mutate(grammar.sample(rng), rng)) for _ in range(count)]


# `solver serve` and `judge_rules` have sections of their own, and `solver bench` draws `plot_bench`.
COMMANDS = {
    "run": Case("rounds", 10, 5_000, _rounds),
    "run --dry-run": Case("rounds", 10, 10**6, _rounds),
    "bench --agent bayes --agent human": Case("rounds", 10, 1_000, _rounds),
    "match": Case("matches", 2, 500, _rounds),
    "conform": Case("agents", 1, 1, lambda n: [SIMPLE]),
    "check": Case("parts", 1, 12, lambda n: [_long_rule(n), "--layout", _layout(25)]),
    "compare": Case("parts", 1, 12, lambda n: [_long_rule(n), _long_rule(n + 1)]),
    "advise": Case("cards", 3, 24, lambda n: [_layout(n), "--hand", "2S 7H QD"]),
    "replay": Case("rounds stored", 10, 5_000, lambda n: [_run(n), n - 1]),
    "diagnose": Case("rounds", 10, 500, lambda n: [_run(n), "--rounds", n]),
    "export --out chats.jsonl": Case("rounds", 10, 500, lambda n: [_run(n)]),
    "rate --workers 1": Case("rules", 1, 60, _rules),
    "deduce --workers 1": Case("rules", 1, 60, _rules),
    "generate": Case("rules", 10, 500, lambda n: ["--count", n]),
    "generate --tier hard": Case("rules", 1, 100, lambda n: ["--count", n]),
    "guide --workers 1 --out guide.html": Case("rules", 3, 60, lambda n: ["--count", n]),
    "guide --workers 1 --out guide.pdf": Case("rules", 3, 60, lambda n: ["--count", n]),
    "import": Case("games", 2, 600, lambda n: [_sheet(n)]),
    "report --out games.html": Case("games imported", 2, 600, lambda n: [_playtests(n)]),
    "report --out run.html": Case("rounds stored", 10, 5_000, lambda n: [_run(n)]),
    "fit --out profile.json": Case("rounds stored", 10, 500, lambda n: [_run(n, "human")]),
    "play --as-master": Case("rounds", 1, 20, lambda n: ["--rules", SUITE, "--rounds", n, "--seed", 0]),
}
CALLS = {
    "`run`, a simple agent": Case("rounds", 10, 2_000, _played_by(SIMPLE, "competitive")),
    "`run`, a simple agent in solo": Case("rounds", 10, 2_000, _played_by(SIMPLE, "solo")),
    "`run`, `tree` in solo": Case("rounds", 2, 120, _played_by("tree", "solo")),
    "`run`, `human`": Case("rounds", 10, 2_000, _played_by("human", "competitive")),
    "`run`, `confirmer`": Case("rounds", 10, 1_000, _played_by("confirmer", "competitive")),
    "`parse_rule`": Case("rules", 1, 5_000, lambda n: _each(solver_ai.parse_rule, distinct_rules(n))),
    "`load_rules`": Case("rules", 1, 5_000, lambda n: partial(solver_ai.load_rules, _rules_file(n))),
    "`read_rule`": Case(
        "sentences", 1, 60, lambda n: _each(solver_ai.read_rule, [rule.describe() for rule in _rules(n)])
    ),
    "`Rule.describe`": Case(
        "rules",
        1,
        2_000,
        lambda n: _each(solver_ai.Rule.describe, [*map(solver_ai.parse_rule, distinct_rules(n))]),
    ),
    "`kind_of`": Case("rules", 1, 2_000, lambda n: _each(solver_ai.kind_of, distinct_rules(n))),
    "`split_rules`": _on_rules("split_rules", 2_000),
    "`predict_difficulty`": _on_rules("predict_difficulty", 500),
    "`Grammar.sample`, `mutate` and `bits`": Case("rules", 1, 500, _sample_and_mutate),
    "`Grammar.fit`": Case("rules", 2, 200, lambda n: partial(solver_ai.Grammar.fit, distinct_rules(n))),
    "`parse_layout`": Case(
        "layouts", 1, 2_000, lambda n: _each(solver_ai.parse_layout, [str(_layout(25))] * n)
    ),
    "`load_deck`": Case(
        "decks", 1, 3, lambda n: _each(solver_ai.load_deck, ["standard", "shapes", "iberian"][:n])
    ),
    "`Game`, with `view` and `clone`": Case("rounds", 1, 100, lambda n: _each(_step_through, [*range(n)])),
    "`Game.imagine`": _on_views(lambda view: solver_ai.Game.imagine(view, RULE, 0), 200),
    "`likeliest_rules`": _on_views(lambda view: solver_ai.likeliest_rules(view), 100),
    "`load` and `Results.turns`": Case(
        "rounds", 10, 5_000, lambda n: _each(lambda folder: solver_ai.load(folder).turns, [_run(n)])
    ),
    "`log_likelihood`": Case(
        "rounds", 10, 500, lambda n: partial(solver_ai.log_likelihood, _run(n, "human"))
    ),
    "`story`": Case("rounds", 1, 10, lambda n: _each(partial(solver_ai.story, _run(10)), [*range(n)])),
    "`plot_story`": Case(
        "rounds", 1, 5, lambda n: _each(partial(solver_ai.plot_story, _run(10)), [*range(n)])
    ),
    "`estimate`": Case(
        "values", 10, 10**6, lambda n: partial(solver_ai.estimate, [*range(n)], [k % 200 for k in range(n)])
    ),
    **{
        f"`{name}`": _on_sweep(name)
        for name in ("summarize", "differences", "plot_solve_curves", "plot_points")
    },
    **{f"`{name}`": _on_sweep(name) for name in ("plot_sweep", "plot_heat_map", "plot_reliability")},
    "`plot_layout`": Case("cards", 3, 50, lambda n: partial(solver_ai.plot_layout, _layout(n))),
    "`plot_difficulty`": Case(
        "rules", 2, 12, lambda n: partial(solver_ai.plot_difficulty, solver_ai.rate(_rules(n)))
    ),
}
