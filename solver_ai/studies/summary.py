"""What a designer wants to know of a run.

A run's summary as a spreadsheet, in a language's headings and conventions.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..game.setup import Setup
from ..rules.rule import parse_rule
from ..runs.results import Results
from ..support.document import Amount, Bars, Code, Heading, Part, Shown, Table, titles
from ..support.messages import Lang, Message, say, templates
from ..support.outputs import DELIMITERS, sheet_bytes, suffix_of, write_output
from ..support.text import check_language, spreadsheet_text
from .changes import Changes, changes_of, changes_section
from .forfeits import Forfeits, forfeits_of, forfeits_section
from .statistics import Estimate, columns_of, intervals_note
from .tally import tally_of

if TYPE_CHECKING:
    import pandas as pd
if TYPE_CHECKING:
    import pandas as pd


def summary_csv(frame: "pd.DataFrame", lang: Lang) -> str:
    """No text in it reads as a formula. In English, it has the frame's own names and values."""
    safe = _worded(frame, lang).map(
        lambda value: spreadsheet_text(value) if isinstance(value, str) else value
    )
    return safe.to_csv(
        index=False, lineterminator="\n", sep=DELIMITERS[lang], decimal="," if lang == "pt" else "."
    )


def write_summary(path: Path, frame: "pd.DataFrame", lang: Lang) -> None:
    """Write the summary's frame; the suffix picks the format."""
    if suffix_of(path) == ".csv":
        data = summary_csv(frame, lang).encode("utf-8-sig")  # the mark is for Excel
    else:
        table = _worded(frame, lang).to_dict("split")
        data = sheet_bytes("xlsx", [table["columns"], *table["data"]], lang)
    write_output({path: data}, "summary")


def _worded(frame: "pd.DataFrame", lang: Lang) -> "pd.DataFrame":
    if lang != "en" and "mode" in frame:
        frame = frame.assign(mode=[say(f"terms.mode_{mode}", lang) for mode in frame["mode"]])
    return frame.rename(columns=lambda name: _heading(name, lang))


def _heading(name: str, lang: Lang) -> str:
    """A swept setting keeps the name by which it is set."""
    if name in templates("summary_sheet"):
        return say(f"summary_sheet.{name}", lang)
    if found := re.fullmatch("(.+)_(low|high|change)", name):
        return say(f"summary_sheet.{found[2]}", lang, figure=_heading(found[1], lang))
    if found := re.fullmatch(r"(seat|bracket)_(\d+)(_wins|_points|)", name):
        return say(f"summary_sheet.{found[1]}{found[3]}", lang, number=found[2])
    return name


MOST_BARS, RULES_SHOWN = 13, 3


@dataclass(frozen=True)
class RuleResult:
    """How one rule fared."""

    name: str
    rule: str
    solve_rate: Estimate
    mean_cards: Estimate


@dataclass(frozen=True)
class Summary(Shown):
    """One cell's figures. Each has a 95% interval that treats the rules as a sample."""

    cell: int
    swept: dict[str, Any]
    setup: Setup
    agents: list[str]  # [seat]
    rounds: int
    solve_rate: Estimate
    mean_cards: Estimate  # over all rounds, solved or not
    wrong_guesses: Estimate
    cards_to_solve: dict[int, int]  # how many rounds were solved with so many cards
    wins: list[Estimate]  # [seat] share of all rounds
    brackets: dict[str, Estimate]  # share of all rounds; casual and competitive only
    master_points: Estimate | None  # these three are competitive only
    seat_points: list[Estimate]
    verdicts: dict[str, Estimate]  # share of the rounds judged
    mean_score: Estimate | None  # solo only
    rules: list[RuleResult] = field(repr=False)  # easiest first
    forfeits: list[Forfeits] = field(default_factory=list, repr=False)
    turns_per_player: Estimate | None = None  # the cards that an investigator plays in a round
    investigator_points: Estimate | None = None  # over all seats; competitive only
    changes: Changes = field(default_factory=dict, repr=False)  # its figures minus the first cell's, paired

    def parts(self) -> Iterator[Part]:
        """The cell in full."""
        mode = Message(f"terms.mode_{self.setup.mode}")
        yield Heading(
            Message("studies.run", rounds=self.rounds, mode=mode, rules=len(self.rules), agents=self.agents)
        )
        figures = [
            (Message("studies.solved"), Amount(self.solve_rate, ".1%")),
            (Message("studies.cards"), Amount(self.mean_cards, ".1f")),
            (Message("changes.turns_per_player"), Amount(self.turns_per_player, ".1f")),
            (Message("studies.wrong_guesses"), Amount(self.wrong_guesses, ".1f")),
            (Message("studies.mean_score"), Amount(self.mean_score, ".2f")),
        ]
        swept = [(key, str(value)) for key, value in self.swept.items()]
        yield Table([*swept, *(row for row in figures if row[1].value)])
        yield from forfeits_section(self.forfeits)
        if self.cards_to_solve:
            yield from (Heading(Message("studies.cards_to_solve")), self._histogram())
        if self.brackets:
            yield from (Heading(Message("studies.brackets")), self._brackets())
        yield from self._seats()
        if count := min(RULES_SHOWN, len(self.rules) // 2):
            yield from (Heading(Message("studies.easiest")), self._rules(self.rules[:count]))
            yield from (Heading(Message("studies.hardest")), self._rules(self.rules[: -count - 1 : -1]))
        yield intervals_note(len(self.rules))

    def _histogram(self) -> Bars:
        most, counts = max(self.cards_to_solve), Counter[int]()
        width = -(-most // MOST_BARS)
        for cards, rounds in self.cards_to_solve.items():
            counts[(cards - 1) // width] += rounds
        bars = {}
        for place in range(min(counts), max(counts) + 1):
            low, high = place * width + 1, min((place + 1) * width, most)
            bars[f"{low}–{high}" if low < high else str(low)] = counts[place]
        bars[Message("studies.unsolved")] = self.rounds - counts.total()
        return Bars([(name, rounds / self.rounds) for name, rounds in bars.items()])

    def _brackets(self) -> Table:
        rows = []
        for (name, share), worth in zip(
            self.brackets.items(), self.setup.house_rules.bracket_points, strict=True
        ):
            paid = [Message("studies.for_master", points=worth)] if self.master_points else []
            rows.append([Message("studies.bracket", name=name), *paid, Amount(share, ".1%")])
        return Table(rows)

    def _seats(self) -> Iterator[Part]:
        seats = [Message("studies.seat", seat=seat, agent=agent) for seat, agent in enumerate(self.agents)]
        if self.master_points:
            points = zip(
                [Message("studies.master"), *seats], [self.master_points, *self.seat_points], strict=True
            )
            yield Heading(Message("studies.points"))
            yield Table([(role, Amount(mean, ".2f")) for role, mean in points])
            yield Heading(Message("studies.verdicts"))
            yield Table(
                [(Message(f"terms.verdict_{name}"), Amount(s, ".1%")) for name, s in self.verdicts.items()]
            )
        elif len(seats) > 1:
            yield Heading(Message("studies.wins"))
            yield Table([(seat, Amount(share, ".1%")) for seat, share in zip(seats, self.wins, strict=True)])

    def _rules(self, rules: list[RuleResult]) -> Table:
        rows = []
        for r in rules:
            figures = (
                Amount(r.solve_rate.mean, ".0%"),
                Amount(r.mean_cards.mean, ".1f"),
                Amount(r.solve_rate.n),
            )
            rows.append([*figures, Code(parse_rule(r.rule, self.setup.deck).in_language)])
        return Table(rows, titles("solved", "cards", "rounds", "rule"))


class Summaries(list[Summary], Shown):
    """A summary for each cell."""

    @property
    def frame(self) -> "pd.DataFrame":
        """One row per cell. A figure `x` has its interval in `x_low` and `x_high`.

        `x_change` is its paired difference from the first cell.
        """
        import pandas as pd

        return pd.DataFrame([_row(summary) for summary in self])

    def csv(self, lang: Lang = "en") -> str:
        """The frame as CSV in the conventions of `lang`, in which no text reads as a formula."""
        check_language(lang)
        return summary_csv(self.frame, lang)

    def parts(self) -> Iterator[Part]:
        """A line for each cell of a sweep, or the only cell in full."""
        if len(self) <= 1:
            yield from (part for summary in self for part in summary.parts())
            return
        play = {
            "rounds": [Amount(s.rounds) for s in self],
            "solved": [Amount(s.solve_rate, ".1%") for s in self],
            "cards": [Amount(s.mean_cards, ".1f") for s in self],
            "turns_per_player": [Amount(s.turns_per_player, ".1f") for s in self],
        }
        points = {
            "master_points": [Amount(s.master_points, ".2f") for s in self],
            "investigator_points": [Amount(s.investigator_points, ".2f") for s in self],
            "score": [Amount(s.mean_score, ".2f") for s in self],
        }
        if len({s.rounds for s in self}) == 1:  # they differ only in a partial run
            del play["rounds"]
        header, names = (
            [*titles("cell"), *self[0].swept],
            [[s.cell, *map(str, s.swept.values())] for s in self],
        )
        yield Heading(Message("studies.sweep", cells=len(self), rounds=max(s.rounds for s in self)))
        for columns in (play, points):
            if shown := {name: cells for name, cells in columns.items() if any(cell.value for cell in cells)}:
                rows = [[*name, *rest] for name, *rest in zip(names, *shown.values(), strict=True)]
                yield Table(rows, [*header, *titles(*shown)], may_cut=True)
        yield from changes_section(
            header, [(name, s.changes) for name, s in zip(names, self, strict=True)][1:]
        )
        yield from forfeits_section([one for s in self for one in s.forfeits], by_cell=True)
        yield intervals_note(max(len(s.rules) for s in self))


def _row(s: Summary) -> dict[str, Any]:
    table = {"mode": s.setup.mode, "players": s.setup.players, "agents": " + ".join(s.agents)}
    row = {"cell": s.cell, **table, **s.swept, "rounds": s.rounds}
    figures = {
        **{"solve_rate": s.solve_rate, "mean_cards": s.mean_cards, "wrong_guesses": s.wrong_guesses},
        **{"mean_score": s.mean_score, "master_points": s.master_points},
        **{f"seat_{seat}_wins": share for seat, share in enumerate(s.wins)},
        **{f"seat_{seat}_points": points for seat, points in enumerate(s.seat_points)},
        **{f"bracket_{place}": share for place, share in enumerate(s.brackets.values())},
        **s.verdicts,
        **{"turns_per_player": s.turns_per_player, "investigator_points": s.investigator_points},
        **{f"{name}_change": change for name, change in s.changes.items()},
    }
    for name, figure in figures.items():
        if figure is not None:
            row |= columns_of(name, figure)
    return row


def summarize(results: Results) -> Summaries:
    """The summary of each cell; a run without a sweep has one."""
    return Summaries(_summary(results, cell, swept) for cell, swept in enumerate(results.cells))


def _summary(results: Results, cell: int, swept: dict[str, Any]) -> Summary:
    tally = tally_of(results, cell)
    setup, paid = tally.setup, tally.setup.traits.points
    wins = [tally.mean(f"seat {seat}", True) for seat in range(setup.seats)]
    worth = setup.house_rules.solver_points
    points = [share.times(worth) for share in wins]
    rules = [
        RuleResult(*tally.rules[rule], tally.mean("solved", True, rule), tally.mean("cards", False, rule))
        for rule in np.flatnonzero(tally.sums["cards"][0]).tolist()
    ]
    return Summary(
        cell=cell,
        swept=swept,
        setup=setup,
        agents=results.agents(cell),
        rounds=tally.mean("cards").n,
        solve_rate=tally.mean("solved", True),
        mean_cards=tally.mean("cards"),
        wrong_guesses=tally.mean("wrong_guesses"),
        cards_to_solve={cards: int(tally.cards[cards]) for cards in np.flatnonzero(tally.cards).tolist()},
        wins=wins,
        brackets={name: tally.mean(name, True) for name in setup.bracket_names() if setup.traits.race},
        master_points=tally.mean("master_points") if paid else None,
        seat_points=points if paid else [],
        verdicts={name: tally.mean(name, True) for name in ("deducible", "impossible") if paid},
        mean_score=tally.mean("score") if setup.traits.score else None,
        rules=sorted(rules, key=lambda rule: (-rule.solve_rate.mean, rule.mean_cards.mean)),
        forfeits=forfeits_of(results, cell),
        turns_per_player=tally.mean("turns_per_player"),
        investigator_points=tally.mean("investigator_points") if paid else None,
        changes=changes_of(results, cell),
    )
