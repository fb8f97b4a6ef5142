"""`solver run`: play rounds, store them, and print a summary."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..support.messages import Message
from . import options as o
from .json_output import summaries_json
from .output import progress_bar, show_result



@o.examples('solver run', 'solver run --mode solo --rules eleusis-llm --rounds 2600', "solver run --rule 'card.color != prev.color' --agent bayes --agent random --set card_limit=20", 'solver run --agent human --sweep players=3,6 --sweep card_limit=25,30 --rounds 1000', 'solver run experiments/seats.toml --dry-run')
def run_command(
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
    sweep: Annotated[
        list[str] | None, Option(metavar="KEY=A,B", help="Compare, as card_limit=25,30. Repeat it for more.")
    ] = None,
    deck: o.Deck = None,
    seed: o.Seed = None,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    log: o.Log = None,
    out: o.OutFolder = None,
    batch_size: o.BatchSize = None,
    csv: Annotated[
        Path | None,
        Option(metavar="FILE", help="Also write the summary, a row for each cell: .csv or .xlsx."),
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="List the cells and estimate time and disk; store nothing.")
    ] = False,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Play rounds, store them, and print a summary."""
    given = o.arguments(
        locals(), "experiment", "workers", "scheduler", "batch_size", "csv", "dry_run", "lang"
    )
    from ..runs.dry_run import preview
    from ..runs.experiment import load_experiment
    from ..runs.plan import make_plan
    from ..runs.precompile import precompiling
    from ..runs.runner import execute
    from ..studies.summary import summarize, write_summary
    from ..support.outputs import check_output

    if csv:
        check_output(csv, "summary")
    stated, folder = load_experiment(experiment, given | {"sweep": o.sweep(sweep)})
    with precompiling(stated, 1 if scheduler else workers) as compile_own_share:
        with progress_bar("commands.preparing", lang.value) as progress:
            plan = make_plan(stated, folder)
            compile_own_share(progress)
            out = stated.out or plan.default_folder
            planned = preview(plan, out, workers, batch_size) if dry_run else None
        if planned:
            return show_result(as_json, vars(planned), planned.parts(), lang.value)
        with progress_bar("commands.playing", lang.value) as progress:
            results = execute(plan, out, workers, scheduler, batch_size, progress)
    summaries = summarize(results)
    if csv:
        write_summary(csv, summaries, lang.value)
    stored = Message("commands.stored", out=out)
    show_result(as_json, summaries_json(summaries) | {"out": out}, [*summaries.parts(), stored], lang.value)
