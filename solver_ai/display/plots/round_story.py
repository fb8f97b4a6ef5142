"""The story of one round, card by card."""

import os

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...rules.rule import Rule
from ...runs.replay import Replay, replay
from ...runs.results import Results
from ...studies.story import story
from .style import BLUE, GREY, INK, ORANGE, VERMILION, Plot, as_percent, headline, look, plain, style

RIVALS, MOST_LABELLED = 4, 40


@style()
def plot_story(results: Results | str | os.PathLike[str], round: int, cell: int = 0) -> Figure:
    """The leading hypotheses and the uncertainty after each card, and each play against its hand's best."""
    played, rows = replay(results, round, cell), story(results, round, cell)
    figure = Plot(figsize=(8.4, 7.6))
    key, leaders, doubt, moves = figure.subplots(4, height_ratios=[1.25, 2.6, 1.4, 1.7])
    _draw_leaders(leaders, key, rows, played.rule)
    doubt.plot(rows.index, rows.uncertainty, color=INK, marker="o", markersize=3)
    doubt.set(ylabel="Uncertainty\n(bits, at least)", ylim=(0, None))
    _draw_moves(moves, rows)
    for ax in (leaders, doubt, moves):
        ax.set(xlim=(0.4, len(rows) + 0.6))
        ax.tick_params(labelbottom=ax is moves)
        if len(rows) <= MOST_LABELLED:
            ax.set_xticks(rows.index)
    _label_cards(moves, played)
    end = f"solved by seat {played.outcome['winner']} with" if played.outcome["solved"] else "unsolved after"
    table = plain(", ".join(dict.fromkeys(played.agents)))
    note = (
        f"One {played.setup.mode} round by {table}; chances are on public evidence, under the standard prior"
    )
    headline(key, f"Round {round}: {end} {len(rows)} cards", note, inches=7.4)
    return figure


def _draw_leaders(ax: Axes, key: Axes, rows: pd.DataFrame, secret: Rule) -> None:
    chances, wordings = dict[int, np.ndarray](), dict[int, str]()
    for place, found in enumerate(rows.hypotheses):
        for one in found:
            chances.setdefault(one.rule.fingerprint, np.zeros(len(rows)))[place] += one.probability
            wordings.setdefault(one.rule.fingerprint, one.rule.text)
    rivals = sorted(chances.keys() - {secret.fingerprint}, key=lambda one: (-chances[one].max(), one))[
        :RIVALS
    ]
    lines = ax.plot(rows.index, rows.secret_probability, **look(0), linewidth=2.6, zorder=3)
    for series, rival in enumerate(rivals, 1):
        lines += ax.plot(rows.index, chances[rival], **look(series), linewidth=1.3, markersize=3.5)
    labels = [f"the secret: {plain(secret, 85)}", *(plain(wordings[rival], 95) for rival in rivals)]
    guesses = rows.feedback.dropna()
    for right, marker, color in ((False, "x", VERMILION), (True, "*", INK)):
        if len(cards := guesses.index[(guesses == "correct") == right]):
            lines += ax.plot(cards, [1.08] * len(cards), marker, color=color, markersize=9 if right else 5)
            labels.append("the correct guess" if right else "a wrong guess")
    ax.set(ylabel="Chance of being the rule", yticks=np.linspace(0, 1, 5), ylim=(-0.03, 1.15))
    as_percent(ax.yaxis)
    key.axis("off")
    key.legend(lines, labels, loc="upper left", borderaxespad=0, handlelength=3, labelspacing=0.25)


def _draw_moves(ax: Axes, rows: pd.DataFrame) -> None:
    ax.bar(rows.index, rows.information.fillna(0), color=BLUE, label="the card played")
    ax.bar(
        rows.index, rows.given_away.fillna(0), bottom=rows.information.fillna(0), facecolor="white",
        edgecolor=ORANGE, hatch="////", linewidth=0, label="given away against the best card in the hand",
    )  # fmt: skip
    ax.set(ylabel="Expected\ninformation (bits)", yticks=[0, 0.5, 1], ylim=(0, 1.3))
    ax.legend(loc="upper left", ncols=2, borderaxespad=0)
    ax.grid(False, axis="x")


def _label_cards(ax: Axes, played: Replay) -> None:
    layout = played.layout
    if len(layout) > MOST_LABELLED:
        ax.set_xlabel("Cards on the table")
        return
    names = [plain(layout.deck.label(card), 20) for card in layout.cards]
    names = [name if accepted else f"[{name}]" for name, accepted in zip(names, layout.accepted, strict=True)]
    crowded = max(map(len, names)) * len(names) > 100
    ax.set_xticks(range(1, len(names) + 1), names, rotation=90 * crowded)
    for label, accepted in zip(ax.get_xticklabels(), layout.accepted, strict=True):
        label.set(color=INK if accepted else GREY, fontweight="bold" if accepted else "normal")
    ax.set_xlabel("Cards in the order played; rejected ones in brackets")
