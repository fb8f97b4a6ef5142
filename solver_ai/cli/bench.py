"""`solver bench`: compare agents on the same deals."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from ..support.messages import Message
from . import options as o
from .json_output import records
from .output import progress_bar, show_result

FRAMES = "agents", "rules", "differences", "calibration", "mixed", "mixed_differences", "language_models"


@o.examples('solver bench --benchmark solver-1 --size small --agent my_agent.py:MyAgent', 'solver bench --agent bayes --agent human --mode solo --rules eleusis-llm --rounds 2600', 'solver bench --agent my_agent.py:MyAgent --agent bayes --mixed --rounds 1000')
def bench_command(
    agent: o.Agents = None,
    benchmark: Annotated[str | None, Option(metavar="solver-1", help="Play this benchmark.")] = None,
    split: Annotated[str | None, Option(metavar="dev|test", help="[default: test]")] = None,
    size: Annotated[str | None, Option(metavar="small|full", help="100 rounds, or all.")] = None,
    mixed: Annotated[
        bool, Option("--mixed", help="Also seat the agents together, in every rotation.")
    ] = False,
    rounds: o.Rounds = None,
    mode: o.Mode = None,
    players: o.Players = None,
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
    batch_size: o.BatchSize = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="The plot: .png, .svg or .pdf. [default: DIR/bench.png]")
    ] = None,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Compare agents: each fills the table, on the same deals."""
    from ..display.ranking_plots import plot_bench
    from ..display.round_plots import plot_diagnosis
    from ..display.style import save
    from ..studies.bench import bench_plan, play_bench
    from ..studies.benchmark import protocol_of
    from ..support.outputs import check_output

    agents = agent or ["bayes"]
    options = {
        **{"rounds": rounds, "mode": mode, "players": players, "rule": rule, "rules": rules, "log": log},
        **{"rule_count": rule_count, "deck": deck, "house_rules": o.house_rules(settings), "seed": seed},
    }
    with progress_bar("commands.playing", lang.value) as progress:
        protocol = protocol_of(benchmark, split, size, {**options, "mixed": mixed})
        plan = bench_plan(agents, mixed, options, protocol)
        folder = out or plan.default_folder
        check_output(plot := plot or folder / "bench.png", "plot")
        found = play_bench(plan, len(agents), protocol, folder, workers, scheduler, batch_size, progress)
    save(plot_bench(found, lang=lang.value), plot)
    data: dict[str, Any] = {name: records(getattr(found, name)) for name in FRAMES}
    data |= {"forfeits": [one._asdict() for one in found.forfeits], "copying": found.copying}
    data |= {"cards": found.cards, "diagnosis": records(found.diagnosis.agents) if found.diagnosis else []}
    files = [Message("commands.stored", out=folder), Message("commands.plotted", out=plot)]
    if found.diagnosis:
        save(plot_diagnosis(found.diagnosis, lang=lang.value), folder / "diagnosis.png")
        files.append(Message("commands.plotted", out=folder / "diagnosis.png"))
    show_result(as_json, data | {"out": folder, "plot": plot}, [*found.parts(), *files], lang.value)
