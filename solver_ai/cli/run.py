"""`solver run`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ..support.text import counted
from . import options as o
from .output import progress_bar, say, show_json, show_table

if TYPE_CHECKING:
    from ..runs.preview import DryRun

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
    batch_size: Annotated[int | None, o.number(help="Rounds per shard; the tables don't change.")] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="List the cells and estimate time and disk; store nothing.")
    ] = False,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Play rounds, store them, and print a summary."""
    from ..runs.experiment import load_experiment
    from ..runs.plan import make_plan
    from ..runs.preview import preview
    from ..runs.runner import execute
    from ..studies.summary import summarize
    from .summaries import show_summaries, summaries_json

    given = {
        **{"rounds": rounds, "mode": mode, "players": players, "agents": agent or None, "master": master},
        **{"rule": rule, "rules": rules, "rule_count": rule_count, "house_rules": o.house_rules(settings)},
        **{"deck": deck, "seed": seed, "log": log, "out": out},
    }
    with progress_bar("Preparing"):
        stated, folder = load_experiment(experiment, given)
        plan = make_plan(stated, folder)
        out = stated.out or plan.default_folder
        planned = preview(plan, out, workers, batch_size) if dry_run else None
    if planned:
        return show_json(vars(planned)) if as_json else _show_dry_run(planned)
    with progress_bar("Playing") as progress:
        results = execute(plan, out, workers, scheduler, batch_size, progress)
    summaries = summarize(results)
    if as_json:
        show_json(summaries_json(summaries) | {"out": str(out)})
    else:
        show_summaries(summaries, lang.value)
        say(f"\nStored in {out}")


def _show_dry_run(planned: "DryRun") -> None:
    cells = planned.cells
    each = f"{len(cells):,} cells of " * (len(cells) > 1)
    say(f"{each}{planned.rounds // len(cells):,} rounds, to be stored in {planned.out}", "bold")
    if cells[0]:
        show_table(
            ([cell, *swept.values()] for cell, swept in enumerate(cells)), ["cell", *cells[0]], right=[0]
        )
        say()
    say(f"{planned.rounds - planned.stored:,} rounds to play; {planned.stored:,} already stored.")
    if planned.seconds is None or planned.disk_bytes is None:
        say("No estimate: trying a round would cost money or a person's time.")
    elif planned.sampled:
        duration = _scaled(planned.seconds, {"s": 1, "min": 60, "h": 3600, "days": 86_400})
        disk = _scaled(planned.disk_bytes, {"kB": 10**3, "MB": 10**6, "GB": 10**9})
        workers = counted([planned.workers], "worker")
        say(f"About {duration} on {workers} and {disk} of disk, from a sample of {planned.sampled:,} rounds.")


def _scaled(amount: float, units: dict[str, int]) -> str:
    unit = max(
        (name for name in units if units[name] <= amount), key=units.__getitem__, default=next(iter(units))
    )
    return f"{float(f'{amount / units[unit]:.2g}'):g} {unit}"
