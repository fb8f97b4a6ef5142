"""What the studies share: running their experiment files, statistics, and writing tables and figures."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter
from scipy import stats

import solver_ai
from solver_ai import Estimate, estimate
from solver_ai.display.style import GREY, Plot, look, save

EXPERIMENTS = Path(__file__).parents[1]
RESULTS = EXPERIMENTS.parent / "results"
TABLES = ("human", "bayes")
SIZES, ALL_SIZES = (3, 4, 5, 6), "all"  # values of a table's column `players`
SMALL_PRINT = (
    "Any bars are 95% intervals. Players are simulated: models of people, not evidence about people."
)


def cleared(name: str) -> Path:
    """Delete a result and return its path. The library won't replace a file that came with the clone."""
    (RESULTS / name).unlink(missing_ok=True)
    return RESULTS / name


def rounds_of(name: str, workers: int | None, **options: Any) -> pd.DataFrame:
    """The rounds of `experiments/NAME.toml`."""
    return solver_ai.run(EXPERIMENTS / f"{name}.toml", workers=workers, **options).rounds


def by_size(rounds: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """The rounds of all table sizes together, and then those of each size if there are several."""
    yield ALL_SIZES, rounds
    if rounds.players.nunique() > 1:
        yield from ((str(players), part) for players, part in rounds.groupby("players"))


def won(rounds: pd.DataFrame, seat: int | pd.Series) -> pd.Series:
    """Whether this seat solved each round."""
    return (rounds.winner == seat).fillna(False).astype(bool)


def paired_difference(changed: pd.Series, base: pd.Series, rules: pd.Series) -> Estimate:
    """The mean difference between two columns of rounds that share their deals."""
    return estimate(changed.to_numpy(float) - base.to_numpy(float), rules)


def unpaired_difference(one: Sequence[float], other: Sequence[float]) -> Estimate:
    """The difference between the means of two independent groups, by Welch's interval."""
    low, high = stats.ttest_ind(one, other, equal_var=False).confidence_interval()
    return Estimate(float(np.mean(one) - np.mean(other)), low, high, len(one) + len(other))


def rank_correlation(one: Sequence[float], other: Sequence[float]) -> Estimate:
    """Spearman's correlation, with a bootstrap percentile interval."""
    a, b = np.asarray(one), np.asarray(other)
    draws = np.random.default_rng(0).integers(0, len(a), (2000, len(a)))
    resampled = stats.pearsonr(
        stats.rankdata(a[draws], axis=1), stats.rankdata(b[draws], axis=1), axis=1
    ).statistic
    low, high = np.nanquantile(resampled, [0.025, 0.975])
    return Estimate(stats.spearmanr(a, b).statistic, low, high, len(a))


def row(figure: Estimate, **labels: Any) -> dict[str, Any]:
    """One line of a study's table."""
    return labels | figure._asdict()


def write(name: str, rows: Sequence[dict[str, Any]]) -> pd.DataFrame:
    """Store a study's table, with the estimate's columns last."""
    table = pd.DataFrame(rows)
    table = table[[*table.columns.drop(list(Estimate._fields)), *Estimate._fields]]
    RESULTS.mkdir(exist_ok=True)
    table.to_csv(RESULTS / f"{name}.csv", index=False, float_format="%.4g", lineterminator="\n")
    return table


def panels(
    title: str, note: str, count: int = 2, height: float = 3.8, **sharing: Any
) -> tuple[Plot, list[Axes]]:
    """A figure with panels side by side. Call it inside `style()`."""
    figure = Plot(figsize=(9, height))
    figure.suptitle(title, x=0.01, ha="left", fontweight="bold", fontsize=12)
    figure.supxlabel(f"{note}\n{SMALL_PRINT}", x=0.01, ha="left", fontsize=8, color=GREY)
    return figure, list(figure.subplots(1, count, squeeze=False, **sharing)[0])


def draw(ax: Axes, x: Any, part: pd.DataFrame, series: int, label: str, **changes: Any) -> None:
    """Rows of a study's table as points with their intervals."""
    bars = [part["mean"] - part.low, part.high - part["mean"]]
    ax.errorbar(x, part["mean"], bars, label=label, capsize=2.5, **look(series, **changes))


def forest(ax: Axes, table: pd.DataFrame, by: str, label: str, *, percent: bool = False) -> None:
    """A forest plot: one line for each value of `by`, with a point and interval for each agent."""
    names = list(dict.fromkeys(table[by]))
    for series, agent in enumerate(TABLES):
        part = table[table.table == agent]
        places = np.array([names.index(name) for name in part[by]]) + 0.24 * (series - 0.5)
        bars = [part["mean"] - part.low, part.high - part["mean"]]
        ax.errorbar(
            part["mean"], places, xerr=bars, label=agent, capsize=2.5, **look(series, linestyle="none")
        )
    ax.axvline(0, color=GREY, linewidth=0.8)
    ax.set_yticks(range(len(names)), names)
    ax.set(xlabel=label, ylim=(len(names) - 0.5, -0.5))
    if percent:
        ax.xaxis.set_major_formatter(PercentFormatter(1, symbol=""))


def finish(figure: Plot, name: str, legend_from: Axes) -> None:
    """Add the legend and store the figure."""
    figure.legend(*legend_from.get_legend_handles_labels(), loc="outside right upper")
    save(figure, cleared(f"{name}.png"))
