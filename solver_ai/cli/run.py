"""`solver run`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from . import options as o
from .output import progress_bar, say, show_json

EXAMPLES = (
    "solver run",
    "solver run --mode solo --rules eleusis-llm --rounds 2600",
    "solver run --rule 'card.color != prev.color' --agent bayes --agent random --set card_limit=20",
    "solver run experiments/seats.toml --dry-run",
)


def command(
    experiment: Annotated[Path | None, Argument(help="An experiment file; options override it.")] = None,
    rounds: o.Rounds = None,
    mode: o.Mode = None,
    players: o.Players = None,
    agent: o.Agents = None,
    master: o.Master = None,
    rule: o.Rule = None,
    rules: o.Rules = None,
    rule_count: o.RuleCount = None,
    settings: o.Settings = None,
    deck: o.Deck = None,
    seed: o.Seed = None,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    log: o.Log = None,
    out: o.OutFolder = None,
    batch_size: Annotated[
        int | None, Option(metavar="N", help="Rounds per shard; the tables don't change.")
    ] = None,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Play rounds, store them, and print a summary."""
    from ..analysis.summary import summarize
    from ..runs.experiment import load_experiment
    from ..runs.plan import make_plan
    from ..runs.runner import execute
    from .summaries import show_summaries, summaries_json

    given = {
        **{"rounds": rounds, "mode": mode, "players": players, "agents": agent or None, "master": master},
        **{"rule": rule, "rules": rules, "rule_count": rule_count, "house_rules": o.house_rules(settings)},
        **{"deck": deck, "seed": seed, "log": log, "out": out},
    }
    with progress_bar("Playing") as progress:
        stated, folder = load_experiment(experiment, given)
        plan = make_plan(stated, folder)
        results = execute(plan, stated.out or plan.default_folder, workers, scheduler, batch_size, progress)
    summaries = summarize(results)
    if as_json:
        show_json(summaries_json(summaries) | {"out": str(results.out)})
    else:
        show_summaries(summaries)
        say(f"\nStored in {results.out}")
