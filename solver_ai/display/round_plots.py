"""Plots that look inside rounds: a layout, a story, a diagnosis, a secret's weight, and real play."""

import os

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyBboxPatch, PathPatch
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from ..cards.deck_files import DeckLike
from ..cards.layout import Layout, columns, layout_of_deck
from ..guidebook.card_faces import Face, face, spelt_out
from ..rules.rule import Rule
from ..runs.replay import Replay, replay
from ..runs.results import Results
from ..studies.deducibility import Deduction, weight_curves
from ..studies.diagnosis import FORMATS, LIMITS, Diagnosis, name_of
from ..studies.real_vs_simulated import RealPlay
from ..studies.story import story
from ..support.errors import InputError
from ..support.messages import Lang, Message, say
from ..words.lexicon import Words
from .labels import counted, headline, legend, numbered, plain
from .style import BLUE, DOTTED, GREY, INK, ORANGE, SKY, VERMILION, Plot, canvas, look, styled

ACROSS = 14  # columns; a longer main trail goes on in another band
STEP, GAP = 1.16, 0.14  # in card widths
INCHES, MOST_INCHES = 0.52, 60  # a card's width; the figure's height
_ACCEPTED: dict = {"facecolor": "white", "edgecolor": INK, "linestyle": "-", "linewidth": 1.2}
_REJECTED: dict = {"facecolor": "#EEEEEE", "edgecolor": GREY, "linestyle": "--", "linewidth": 0.9}
RIVALS, MOST_LABELLED = 4, 40  # in a story: the hypotheses beside the secret; the cards that are named
MOST_ROUNDS = 40  # real rounds, or diagnosed agents, in one plot
_LOOKS: dict[str, dict] = {
    "key_spread": {"color": SKY, "linewidth": 7, "solid_capstyle": "butt"},
    "key_median": {"color": BLUE, "marker": "|", "markersize": 13, "markeredgewidth": 2, "linestyle": ""},
    "key_people": {"color": VERMILION, "marker": "o", "markersize": 7, "linestyle": ""},
    "key_left_out": {"color": GREY, "marker": "o", "markersize": 7, "fillstyle": "none", "linestyle": ""},
}


@styled
def plot_layout(
    layout: Layout | str, *, deck: DeckLike = None, lang: Lang = "en", ax: Axes | None = None
) -> Figure:
    """The main trail from left to right, with each rejected card below the one that it failed to follow.

    A card's corner gives its place in the order of play.
    """
    layout = layout_of_deck(layout, deck, lang)
    words, piles = Words(layout.deck, lang), columns(layout)
    faces = {card.index: face(words, card, our_font=True) for card in layout.cards}
    height = max([1.4, *(0.4 + sum(size for _, size in _lines(one)) for one in faces.values())])
    bands = [piles[start : start + ACROSS] for start in range(0, len(piles), ACROSS)] or [[[None]]]
    depths = [max(map(len, band)) * (height + GAP) + 0.6 for band in bands]
    left, right = -1.5, len(bands[0]) * STEP
    inches = min(INCHES, MOST_INCHES / sum(depths))
    figure, ax = canvas(ax, sum(depths) * inches + 0.1, (right - left) * inches + 0.2)
    top, number = 0.0, 0
    for band, depth in zip(bands, depths, strict=True):
        trails = say("plots.main_trail", lang), say("plots.error_trail", lang)
        for row, name in enumerate(trails[: max(map(len, band))]):
            y = top - row * (height + GAP + 0.2) - height / 2
            ax.text(-0.2, y, name, ha="right", va="center", color=GREY)
        for column, pile in enumerate(band):
            x = column * STEP
            if len(pile) > 1:
                ax.plot([x + 0.5] * 2, [top - height, top - height - GAP - 0.2], color=GREY, linewidth=1)
            for row, card in enumerate(pile):
                if card is not None:
                    y, number = top - row * (height + GAP) - 0.2 * (row > 0), number + 1
                    _draw_card(ax, faces[card.index], x, y, height, number, accepted=row == 0)
        top -= depth
    ax.set(xlim=(left, right), ylim=(top + 0.3, 0.15), aspect="equal")
    ax.axis("off")
    return figure


def _lines(one: Face) -> list[tuple[str, float]]:
    """What a card shows, from the top, with each line's height."""
    large = [(text, 0.48) for text in [*one.marks, one.symbols] if text]
    return large + [(word, 0.28) for word in one.words]


def _draw_card(ax: Axes, one: Face, x: float, top: float, height: float, number: int, accepted: bool) -> None:
    corner, paper = (x + 0.1, top - height + 0.1), _ACCEPTED if accepted else _REJECTED
    ax.add_artist(FancyBboxPatch(corner, 0.8, height - 0.2, boxstyle="round,pad=0.1", **paper))
    _write(ax, str(number), x + 0.18, top - 0.23, 0.19, GREY)
    y = top - 0.08 - (height - sum(size for _, size in _lines(one))) / 2
    for text, size in _lines(one):
        y -= size
        hollow = one.hollow and text == one.symbols
        _write(ax, text, x + 0.5, y + 0.2 * size, size * 0.9, one.ink, hollow)


def _write(ax: Axes, text: str, x: float, y: float, size: float, ink: str, hollow: bool = False) -> None:
    """Draw text as outlines, centred on `x`, so that it scales with the card and shrinks to fit it."""
    if not plain(text):
        return
    path = TextPath((0, 0), plain(text, 16), size=10)
    start, stop = path.vertices[:, 0].min(), path.vertices[:, 0].max()
    scale = min(size / 10, 0.86 / max(stop - start, 1))
    placed = path.transformed(Affine2D().translate(-(start + stop) / 2, 0).scale(scale).translate(x, y))
    fill = "#FFE3E3" if hollow else ink
    ax.add_artist(PathPatch(placed, facecolor=fill, edgecolor=ink, linewidth=0.9 * hollow))


@styled
def plot_deduction(deduction: Deduction, *, lang: Lang = "en", ax: Axes | None = None) -> Figure:
    """The secret's weight after each card, by watching, by testing and by being taught."""
    curves, marks = (
        weight_curves(deduction),
        (deduction.cards_watching, deduction.cards_testing, deduction.cards_taught),
    )
    labels = [say(f"deduce.{way}_title", lang) for way in curves]
    (figure, ax), lines = canvas(ax, legend=labels), []
    for series, (shares, mark) in enumerate(zip(curves.values(), marks, strict=False)):
        cards, (low, middle, high) = (
            np.arange(1, shares.shape[1] + 1),
            np.quantile(shares, [0.25, 0.5, 0.75], axis=0),
        )
        lines += ax.plot(cards, middle, **look(series, marker=""))
        ax.fill_between(cards, low, high, color=look(series)["color"], alpha=0.15, linewidth=0)
        if mark:
            ax.plot(mark, np.interp(mark, cards, middle), **look(series, markersize=8))
    ax.set(
        xlabel=say("deduce.plot_cards", lang),
        ylabel=say("deduce.plot_share", lang),
        ylim=(0, 1.02),
        xlim=(1, None),
    )
    numbered(ax.yaxis, lang, percent=True)
    rule = plain(deduction.rule.describe(lang).rstrip("."), 120)
    headline(
        ax,
        say("deduce.plot_title", lang),
        say("deduce.plot_note", lang, rule=rule, rounds=deduction.testing.n),
    )
    legend(ax, lines, labels)
    return figure


@styled
def plot_story(
    results: Results | str | os.PathLike[str], round: int, cell: int = 0, *, lang: Lang = "en"
) -> Figure:
    """The leading hypotheses and the uncertainty after each card, and each play against its hand's best."""
    played, rows = replay(results, round, cell), story(results, round, cell)
    figure = Plot(figsize=(8.4, 7.6))
    key, leaders, doubt, moves = figure.subplots(4, height_ratios=[1.25, 2.6, 1.4, 1.7])
    _draw_leaders(leaders, key, rows, played.rule, lang)
    doubt.plot(rows.index, rows.uncertainty, color=INK, marker="o", markersize=3)
    doubt.set(ylabel=say("plots.uncertainty", lang), ylim=(0, None))
    _draw_moves(moves, rows, lang)
    numbered(doubt.yaxis, lang)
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
    rivals = sorted(chances.keys() - {secret.fingerprint}, key=lambda one: (-chances[one].max(), one))
    lines = ax.plot(rows.index, rows.secret_probability, **look(0), linewidth=2.6, zorder=3)
    labels = [say("plots.secret", lang, rule=plain(secret.in_language(lang), 85))]
    for series, rival in enumerate(rivals[:RIVALS], 1):
        lines += ax.plot(rows.index, chances[rival], **look(series), linewidth=1.3, markersize=3.5)
        labels.append(plain(wordings[rival], 95))
    guesses = rows.feedback.dropna()
    for right, marker, color in ((False, "x", VERMILION), (True, "*", INK)):
        if len(cards := guesses.index[(guesses == "correct") == right]):
            lines += ax.plot(cards, [1.08] * len(cards), marker, color=color, markersize=9 if right else 5)
            labels.append(say("plots.correct_guess" if right else "plots.wrong_guess", lang))
    ax.set(ylabel=say("plots.chance_of_rule", lang), yticks=np.linspace(0, 1, 5), ylim=(-0.03, 1.15))
    numbered(ax.yaxis, lang, percent=True)
    key.axis("off")
    legend(key, lines, labels, handlelength=3, labelspacing=0.25)


def _draw_moves(ax: Axes, rows: pd.DataFrame, lang: Lang) -> None:
    bits, lost = rows.information.fillna(0), rows.given_away.fillna(0)
    played = ax.bar(rows.index, bits, color=BLUE)
    given_away = ax.bar(rows.index, lost, bottom=bits, color="white", edgecolor=ORANGE, hatch="////", lw=0)
    ax.set(ylabel=say("plots.information", lang), yticks=[0, 0.5, 1], ylim=(0, 1.3))
    numbered(ax.yaxis, lang)
    legend(ax, [played, given_away], [say("plots.card_played", lang), say("plots.given_away", lang)], ncols=2)
    ax.grid(False, axis="x")


def _label_cards(ax: Axes, played: Replay, lang: Lang) -> None:
    layout = played.layout
    if len(layout) > MOST_LABELLED:
        ax.set_xlabel(say("plots.cards_on_table", lang))
        return
    words = Words(layout.deck, lang)
    names = [plain(spelt_out(words, layout.deck.label(card)), 40) for card in layout.cards]
    names = [name if accepted else f"[{name}]" for name, accepted in zip(names, layout.accepted, strict=True)]
    crowded = max(map(len, names)) * len(names) > 100
    ax.set_xticks(range(1, len(names) + 1), names, rotation=90 * crowded)
    for label, accepted in zip(ax.get_xticklabels(), layout.accepted, strict=True):
        label.set(color=INK if accepted else GREY, fontweight="bold" if accepted else "normal")
    ax.set_xlabel(say("plots.cards_in_order", lang))


@styled
def plot_diagnosis(diagnosis: Diagnosis, *, lang: Lang = "en") -> Figure:
    """A panel for each known figure of a diagnosis, with a row for each agent. Flaws are marked."""
    agents = diagnosis.agents[:MOST_ROUNDS]
    if not (names := [name for name in LIMITS if agents[name].notna().any()]):
        raise InputError.of("diagnose.nothing")
    figure = Plot(figsize=(9, 1.9 + 0.28 * len(agents)))
    axes = figure.subplots(1, len(names), sharey=True, squeeze=False)[0]
    for ax, name in zip(axes, names, strict=True):
        for place, row in enumerate(agents.to_dict("records")):
            color, marker = (VERMILION, "D") if name in row["flaws"] else (BLUE, "o")
            ax.plot([row[f"{name}_low"], row[f"{name}_high"]], [place] * 2, color=color)
            ax.plot(row[name], place, marker, color=color, clip_on=False)
        ax.axvline(LIMITS[name][1], **DOTTED)
        share = "%" in FORMATS[name]
        ax.set(xlabel=say(f"diagnose.{name}", lang).capitalize(), xlim=(0, 1 if share else None))
        numbered(ax.xaxis, lang, percent=share)
    labels = [plain(name_of(row), 36) for row in agents.to_dict("records")]
    axes[0].set(yticks=range(len(agents)), yticklabels=labels, ylim=(len(agents) - 0.5, -0.5))
    note = say("diagnose.plot_note", lang, rounds=counted(agents.rounds, "rounds", lang))
    figure.suptitle(say("diagnose.title", lang), x=0.01, ha="left", fontweight="bold")
    figure.supxlabel(note, x=0.01, ha="left", fontsize=8, color=GREY)
    return figure


@styled
def plot_real_play(real: RealPlay, *, lang: Lang = "en") -> Figure:
    """The cards that each recorded round took, on the middle 80% of the simulated ones."""
    rounds = real.rounds[:MOST_ROUNDS]
    figure, ax = canvas(None, 2.1 + 0.3 * len(rounds))
    seen = np.concatenate([[one.played.outcome["cards"], *one.spread.cards] for one in rounds])
    last = int(seen[np.isfinite(seen)].max())
    unsolved = last * 1.16  # a column of its own, past the last card
    for row, one in enumerate(rounds):
        low, middle, high = np.minimum(one.spread.quantiles, unsolved)
        ax.plot([low - 0.3, high + 0.3], [row, row], **_LOOKS["key_spread"])
        ax.plot(middle, row, **_LOOKS["key_median"])
        cards = unsolved if one.played.outcome["solved"] is False else one.played.outcome["cards"]
        ax.plot(cards, row, **_LOOKS["key_left_out" if one.rank is None else "key_people"])
    names = [plain(f"{one.name}: {one.played.rule.in_language(lang)}", 38) for one in rounds]
    ax.set_yticks(range(len(rounds)), names, fontsize=8)
    ticks = range(0, last + 1, 5 * -(-last // 40))
    ax.set_xticks([*ticks, unsolved], [*map(str, ticks), say("recorded.brief_unsolved", lang)])
    ax.axvline(last * 1.06, **DOTTED)
    ax.set(xlim=(0, last * 1.26), ylim=(len(rounds) - 0.5, -0.5), xlabel=say("plots.cards_on_table", lang))
    cut = say("results.first_rows", lang, most=MOST_ROUNDS, count=len(real.rounds))
    headline(ax, say("real_play.plot", lang), cut if len(real.rounds) > MOST_ROUNDS else "")
    keys = list(_LOOKS)[: 3 + any(one.rank is None for one in rounds)]
    labels = [say(f"real_play.{key}", lang) for key in keys]
    legend(ax, [Line2D([], [], **_LOOKS[key]) for key in keys], labels)
    return figure
