"""The story of one round, card by card."""

import os

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...guidebook.faces import spelt_out
from ...rules.rule import Rule
from ...runs.replay import Replay, replay
from ...runs.results import Results
from ...studies.story import story
from ...support.messages import Lang, Message, say
from ...support.text import check_language
from ...words.lexicon import Words
from .fitting import trimmings
from .style import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    VERMILION,
    Plot,
    as_numbers,
    as_percent,
    headline,
    look,
    plain,
    styled,
)

RIVALS, MOST_LABELLED = 4, 40


@styled
def plot_story(
    results: Results | str | os.PathLike[str], round: int, cell: int = 0, *, lang: Lang = "en"
) -> Figure:
    """The leading hypotheses and the uncertainty after each card, and each play against its hand's best."""
    check_language(lang)
    played, rows = replay(results, round, cell), story(results, round, cell)
    figure = Plot(figsize=(8.4, 7.6))
    key, leaders, doubt, moves = figure.subplots(4, height_ratios=[1.25, 2.6, 1.4, 1.7])
    _draw_leaders(leaders, key, rows, played.rule, lang)
    doubt.plot(rows.index, rows.uncertainty, color=INK, marker="o", markersize=3)
    doubt.set(ylabel=say("plots.uncertainty", lang), ylim=(0, None))
    _draw_moves(moves, rows, lang)
    as_numbers(doubt.yaxis, lang)
    for ax in (leaders, doubt, moves):
        ax.set(xlim=(0.4, len(rows) + 0.6))
        ax.tick_params(labelbottom=ax is moves)
        if len(rows) <= MOST_LABELLED:
            ax.set_xticks(rows.index)
    _label_cards(moves, played, lang)
    end = "plots.round_solved" if played.outcome["solved"] else "plots.round_unsolved"
    title = say(end, lang, round=round, seat=played.outcome["winner"], cards=len(rows))
    table, mode = plain(", ".join(dict.fromkeys(played.agents))), Message(f"terms.mode_{played.setup.mode}")
    headline(key, title, say("plots.one_round", lang, mode=mode, table=table), inches=7.4)
    return figure


def _draw_leaders(ax: Axes, key: Axes, rows: pd.DataFrame, secret: Rule, lang: Lang) -> None:
    chances, wordings = dict[int, np.ndarray](), dict[int, str]()
    for place, found in enumerate(rows.hypotheses):
        for one in found:
            chances.setdefault(one.rule.fingerprint, np.zeros(len(rows)))[place] += one.probability
            wordings.setdefault(one.rule.fingerprint, one.rule.in_language(lang))
    rivals = sorted(chances.keys() - {secret.fingerprint}, key=lambda one: (-chances[one].max(), one))[
        :RIVALS
    ]
    lines = ax.plot(rows.index, rows.secret_probability, **look(0), linewidth=2.6, zorder=3)
    for series, rival in enumerate(rivals, 1):
        lines += ax.plot(rows.index, chances[rival], **look(series), linewidth=1.3, markersize=3.5)
    labels = [
        say("plots.secret", lang, rule=plain(secret.in_language(lang), 85)),
        *(plain(wordings[rival], 95) for rival in rivals),
    ]
    guesses = rows.feedback.dropna()
    for right, marker, color in ((False, "x", VERMILION), (True, "*", INK)):
        if len(cards := guesses.index[(guesses == "correct") == right]):
            lines += ax.plot(cards, [1.08] * len(cards), marker, color=color, markersize=9 if right else 5)
            labels.append(say("plots.correct_guess" if right else "plots.wrong_guess", lang))
    ax.set(ylabel=say("plots.chance_of_rule", lang), yticks=np.linspace(0, 1, 5), ylim=(-0.03, 1.15))
    as_percent(ax.yaxis, lang)
    key.axis("off")
    trimmings(key).legend, trimmings(key).below = (lines, labels), False
    key.legend(lines, labels, loc="upper left", borderaxespad=0, handlelength=3, labelspacing=0.25)


def _draw_moves(ax: Axes, rows: pd.DataFrame, lang: Lang) -> None:
    ax.bar(rows.index, rows.information.fillna(0), color=BLUE, label=say("plots.card_played", lang))
    ax.bar(
        rows.index, rows.given_away.fillna(0), bottom=rows.information.fillna(0), facecolor="white",
        edgecolor=ORANGE, hatch="////", linewidth=0, label=say("plots.given_away", lang),
    )  # fmt: skip
    ax.set(ylabel=say("plots.information", lang), yticks=[0, 0.5, 1], ylim=(0, 1.3))
    as_numbers(ax.yaxis, lang)
    trimmings(ax).legend, trimmings(ax).below = ax.get_legend_handles_labels(), False
    ax.legend(loc="upper left", ncols=2, borderaxespad=0)
    ax.grid(False, axis="x")


def _label_cards(ax: Axes, played: Replay, lang: Lang) -> None:
    layout = played.layout
    if len(layout) > MOST_LABELLED:
        ax.set_xlabel(say("plots.cards_on_table", lang))
        return
    words = Words(layout.deck, lang)
    names = [plain(spelt_out(words, layout.deck.label(card)), 20) for card in layout.cards]
    names = [name if accepted else f"[{name}]" for name, accepted in zip(names, layout.accepted, strict=True)]
    crowded = max(map(len, names)) * len(names) > 100
    ax.set_xticks(range(1, len(names) + 1), names, rotation=90 * crowded)
    for label, accepted in zip(ax.get_xticklabels(), layout.accepted, strict=True):
        label.set(color=INK if accepted else GREY, fontweight="bold" if accepted else "normal")
    ax.set_xlabel(say("plots.cards_in_order", lang))
