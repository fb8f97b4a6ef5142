"""The summary that `solver run` prints: each cell's figures, what a sweep changes, and their spreadsheet."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..game.scoring import VERDICTS
from ..game.setup import MODES, Setup
from ..rules.rule import parse_rule
from ..runs.experiment import terms_of
from ..runs.results import Results
from ..support.document import Amount, Cell, Code, Heading, Line, Note, Part, Shown, Table, titles
from ..support.messages import Lang, Message, say, templates
from ..support.outputs import sheet_bytes, suffix_of, write_output
from ..support.text import check_language
from .accumulator import Accumulator, paired_differences
from .forfeits import Forfeits, forfeits_of, forfeits_section
from .measures import FIGURES, Measure, read_measures
from .statistics import Estimate, columns_of, estimate, intervals_note

if TYPE_CHECKING:
    import pandas as pd

MOST_BARS, BAR_WIDTH, RULES_SHOWN, MOST_FINDINGS = 13, 16, 3, 40
FEWEST_SURE = 30  # rounds; fewer may all differ alike by chance, and then the interval has no width
# Figures that only repeat the others, unless this setting is what changed.
_SAID_FOR = {"turns_per_player": "players", "investigator_points": "solver_points"}
_FORMATS = dict.fromkeys(FIGURES, ".2f") | {"solve_rate": ".1%", "mean_cards": ".1f"}
# Play, then points: one table of all the columns would not fit a terminal.
_TABLES = ("rounds", "solved", "cards", "turns_per_player"), ("master_points", "investigator_points", "score")


@dataclass(frozen=True)
class RuleResult:
    """The figures of one rule in one cell."""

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
    forfeits: list[Forfeits] = field(repr=False)
    turns_per_player: Estimate  # the cards that an investigator plays in a round
    investigator_points: Estimate | None  # over all seats; competitive only
    changes: dict[str, Estimate] = field(repr=False)  # paired differences from the first cell, by figure
    playing_time: list[Line] = field(repr=False)  # of playtests that noted it

    @property
    def settings(self) -> dict[str, Cell]:
        """The swept values as people say them. A house rule left to the mode has the mode's value."""
        own = {key: getattr(self.setup.traits, key) for key, value in self.setup.house_rules if value is None}
        values = {key: own.get(key, value) for key, value in self.swept.items()}
        return {key: terms_of(key).get(str(value).lower(), value) for key, value in values.items()}

    def parts(self) -> Iterator[Part]:
        """The cell's figures, histogram, brackets, seats, and easiest and hardest rules."""
        mode = Message(f"terms.mode_{self.setup.mode}")
        yield Heading(
            Message("studies.run", rounds=self.rounds, mode=mode, rules=len(self.rules), agents=self.agents)
        )
        figures = [
            (Message("studies.solved"), Amount(self.solve_rate, ".1%")),
            (Message("studies.cards"), Amount(self.mean_cards, ".1f")),
            (Message("studies.turns_per_player"), Amount(self.turns_per_player, ".1f")),
            (Message("studies.wrong_guesses"), Amount(self.wrong_guesses, ".1f")),
            (Message("studies.mean_score"), Amount(self.mean_score, ".2f")),
        ]
        swept = [(key, str(value)) for key, value in self.swept.items()]
        yield Table([*swept, *(row for row in figures if row[1].value)])
        yield from (*self.playing_time, *forfeits_section(self.forfeits))
        if self.cards_to_solve:
            yield from (Heading(Message("studies.cards_to_solve")), self._histogram())
        if self.brackets:
            yield from (Heading(Message("studies.brackets")), self._brackets())
        yield from self._seats()
        if count := min(RULES_SHOWN, len(self.rules) // 2):
            yield from (Heading(Message("studies.easiest")), self._rules(self.rules[:count]))
            yield from (Heading(Message("studies.hardest")), self._rules(self.rules[: -count - 1 : -1]))
        yield intervals_note(len(self.rules))

    def _histogram(self) -> Table:
        most, counts = max(self.cards_to_solve), Counter[int]()
        width = -(-most // MOST_BARS)
        for cards, rounds in self.cards_to_solve.items():
            counts[(cards - 1) // width] += rounds
        bars = {}
        for place in range(min(counts), max(counts) + 1):
            low, high = place * width + 1, min((place + 1) * width, most)
            bars[f"{low}–{high}" if low < high else str(low)] = counts[place]
        bars[Message("studies.unsolved")] = self.rounds - counts.total()
        block = max(bars.values()) / BAR_WIDTH
        return Table(
            [(name, Amount(n / self.rounds, ".1%"), "█" * round(n / block)) for name, n in bars.items()]
        )

    def _brackets(self) -> Table:
        rows, points = [], self.setup.house_rules.bracket_points
        for (name, share), worth in zip(self.brackets.items(), points, strict=True):
            paid = [Message("studies.for_master", points=worth)] if self.master_points else []
            rows.append([Message("studies.bracket", name=name), *paid, Amount(share, ".1%")])
        return Table(rows)

    def _seats(self) -> Iterator[Part]:
        seats = [Message("studies.seat", seat=seat, agent=agent) for seat, agent in enumerate(self.agents)]
        if self.master_points:
            roles, points = [Message("studies.master"), *seats], [self.master_points, *self.seat_points]
            verdicts = {Message(f"terms.verdict_{name}"): share for name, share in self.verdicts.items()}
            yield Heading(Message("studies.points"))
            yield Table([(role, Amount(mean, ".2f")) for role, mean in zip(roles, points, strict=True)])
            yield Heading(Message("studies.verdicts"))
            yield Table([(verdict, Amount(share, ".1%")) for verdict, share in verdicts.items()])
        elif len(seats) > 1:
            yield Heading(Message("studies.wins"))
            yield Table([(seat, Amount(share, ".1%")) for seat, share in zip(seats, self.wins, strict=True)])

    def _rules(self, rules: list[RuleResult]) -> Table:
        rows = []
        for r in rules:
            means = Amount(r.solve_rate.mean, ".0%"), Amount(r.mean_cards.mean, ".1f")
            rule = Code(parse_rule(r.rule, self.setup.deck).in_language)
            rows.append([*means, Amount(r.solve_rate.n), rule])
        return Table(rows, titles("solved", "cards", "rounds", "rule"))


class Summaries(list[Summary], Shown):
    """A summary for each cell."""

    findings: Sequence[tuple[Message, list[Message]]] = ()  # what a sweep varied, and its effects in words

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
        return sheet_bytes("csv", _sheet(self, lang), lang).decode("utf-8-sig").replace("\r\n", "\n")

    def parts(self) -> Iterator[Part]:
        """A line for each cell of a sweep and then its findings, or the only cell in full."""
        if len(self) <= 1:
            yield from (part for summary in self for part in summary.parts())
            return
        yield Heading(Message("studies.sweep", cells=len(self), rounds=max(s.rounds for s in self)))
        yield from self._tables()
        yield from forfeits_section([one for s in self for one in s.forfeits], by_cell=True)
        yield from (line for s in self for line in s.playing_time)
        yield intervals_note(max(len(s.rules) for s in self))
        for title, sentences in self.findings:
            yield from list[Part]([Heading(title), *map(Line, sentences)])
        if self.findings:
            cut = Message("sweep.first_findings", most=MOST_FINDINGS) if self[MOST_FINDINGS + 1 :] else ""
            yield Note(Message("sweep.note", agents=sorted({one for s in self for one in s.agents}), cut=cut))

    def _tables(self) -> Iterator[Table]:
        known = [{name: one for name in FIGURES if (one := getattr(s, name))} for s in self]
        amounts = [{FIGURES[name]: Amount(own[name], _FORMATS[name]) for name in own} for own in known]
        if len({s.rounds for s in self}) > 1:  # they differ only in a partial run
            amounts = [own | {"rounds": Amount(s.rounds)} for s, own in zip(self, amounts, strict=True)]
        names = [[s.cell, *s.settings.values()] for s in self]
        keys = [Message("sweep.column", key=key, name=terms_of("key").get(key, key)) for key in self[0].swept]
        for columns in _TABLES:
            if shown := [column for column in columns if any(column in own for own in amounts)]:
                rows = [[*name, *map(own.get, shown)] for name, own in zip(names, amounts, strict=True)]
                yield Table(rows, [*titles("cell"), *keys, *titles(*shown)], may_cut=True)


def summarize(results: Results) -> Summaries:
    """The summary of each cell; a run without a sweep has one."""
    summaries = Summaries(_summary(results, cell) for cell in range(len(results.cells)))
    summaries.findings = list(islice(_findings(results, [s for s in summaries if s.rounds]), MOST_FINDINGS))
    return summaries


def playing_time(outcomes: Iterable[dict[str, Any]]) -> Iterator[Line]:
    """The minutes of a round, and of a competitive match, at each kind of table that noted its time."""
    timed = [(one["mode"], one["players"], one["minutes"]) for one in outcomes if one.get("minutes")]
    for (mode, players), own in groupby(sorted(timed), lambda one: one[:2]):
        round = estimate([minutes for *_, minutes in own]).clipped(0, math.inf)
        match = Message("recorded.match_minutes", minutes=round.times(players)) if MODES[mode].points else ""
        table = {"mode": Message(f"terms.mode_{mode}"), "players": players, "rounds": round.n}
        yield Line(Message("recorded.minutes", minutes=round, match=match, **table))


def _summary(results: Results, cell: int) -> Summary:
    setup = results.setup(cell)
    mode, seats = setup.traits, [("winner", seat) for seat in range(setup.seats)]
    brackets = {name: ("bracket", place) for place, name in enumerate(setup.bracket_names()) if mode.race}
    verdicts = {name: ("verdict", name) for name in reversed(VERDICTS) if mode.points}
    measures: list[Measure] = ["cards", "solved", "wrong_guesses", "turns_per_player", *seats]
    measures += [*brackets.values(), *verdicts.values()]
    measures += ["master_points", "investigator_points"] * mode.points + ["score"] * mode.score
    totals, solved_with = Accumulator(results, cell, measures), np.zeros(setup.most_turns + 1, int)
    for _, rules, values in read_measures(results, cell, measures):
        totals.add(rules, values)
        cards, solved = values[:2]
        solved_with += np.bincount(cards[solved == 1].astype(int), minlength=len(solved_with))
    means = {measure: totals.mean(measure) for measure in measures}
    by_rule = [
        RuleResult(*totals.rules[rule], totals.mean("solved", rule), totals.mean("cards", rule))
        for rule in totals.played
    ]
    pieces = results.scan(cells=[cell]) if "logbook" in results.manifest else ()
    return Summary(
        cell=cell,
        swept=results.cells[cell],
        setup=setup,
        agents=results.agents(cell),
        rounds=means["cards"].n,
        wrong_guesses=means["wrong_guesses"],
        cards_to_solve={cards: count for cards, count in enumerate(solved_with.tolist()) if count},
        wins=[means[seat] for seat in seats],
        seat_points=[means[seat].times(setup.house_rules.solver_points) for seat in seats if mode.points],
        brackets={name: means[bracket] for name, bracket in brackets.items()},
        verdicts={name: means[verdict] for name, verdict in verdicts.items()},
        rules=sorted(by_rule, key=lambda rule: (-rule.solve_rate.mean, rule.mean_cards.mean)),
        forfeits=forfeits_of(results, cell),
        changes=_changes(results, cell, 0) if cell else {},
        playing_time=list(playing_time(row for piece in pieces for row in piece.table.to_pylist())),
        **{name: means.get(measure) for name, measure in FIGURES.items()},  # type: ignore[arg-type]
    )


def _changes(results: Results, cell: int, baseline: int) -> dict[str, Estimate]:
    """A cell's figures minus the baseline's, where both have them; none if they played other rules."""
    measures = list(FIGURES.values())
    gaps = paired_differences(results, [(cell, measures)], [(baseline, measures)]) or []
    return {name: gap for name, gap in zip(FIGURES, gaps, strict=False) if gap.n}


def _findings(results: Results, cells: list[Summary]) -> Iterator[tuple[Message, list[Message]]]:
    """Each cell against the first of its table size, or against the very first if only the size varies."""
    firsts = {s.swept.get("players"): s for s in reversed(cells)}
    for after in cells:
        before = cells[0] if len(firsts) == len(cells) else firsts[after.swept.get("players")]
        old, new, players = before.settings, after.settings, after.setup.players
        if names := {key: name for key, name in terms_of("key").items() if old.get(key) != new.get(key)}:
            changed = [Message("sweep.changed", name=names[key], old=old[key], new=new[key]) for key in names]
            code = "sweep.changing_at" if before.setup.players == players else "sweep.changing"
            paired = _changes(results, after.cell, before.cell) if before.cell else after.changes
            said = [name for name in FIGURES if name not in _SAID_FOR or _SAID_FOR[name] in names]
            pairs = [(name, getattr(before, name), getattr(after, name)) for name in said]
            sentences = [_sentence(name, a, b, paired.get(name)) for name, a, b in pairs if a and b]
            yield Message(code, players=players, changed=changed), sentences


def _sentence(figure: str, old: Estimate, new: Estimate, change: Estimate | None) -> Message:
    """How a figure moved, by how much, and whether that is sure."""
    if change is None:  # the cells played other rules, so this is Newcombe's interval from their own two
        below = math.hypot(new.mean - new.low, old.high - old.mean)
        above = math.hypot(new.high - new.mean, old.mean - old.low)
        change = Estimate(gap := new.mean - old.mean, gap - below, gap + above, min(old.n, new.n))
    code = "rises" if change.low > 0 else "falls" if change.high < 0 else "unsure"
    code = "too_few" if change.n < FEWEST_SURE else code if any(change.interval) else "same"
    facts = {"old": Amount(old.mean, _FORMATS[figure]), "new": Amount(new.mean, _FORMATS[figure])}
    by = Message(f"sweep.{figure}_change", gap=change.times(100 if figure == "solve_rate" else 1))
    return Message(f"sweep.{code}", what=Message(f"sweep.{figure}"), by=by, rounds=change.n, **facts)


def write_summary(path: Path, summaries: Summaries, lang: Lang) -> None:
    """Write the summaries' frame as a spreadsheet; the suffix picks CSV or XLSX."""
    write_output({path: sheet_bytes(suffix_of(path)[1:], _sheet(summaries, lang), lang)}, "summary")


def _sheet(summaries: Summaries, lang: Lang) -> list[list[Any]]:
    rows = [_row(s) | {"mode": Message(f"terms.mode_{s.setup.mode}")} for s in summaries]
    columns = dict.fromkeys(name for row in rows for name in row)
    return [[_heading(name, lang) for name in columns], *([*map(row.get, columns)] for row in rows)]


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


def _heading(name: str, lang: Lang) -> str:
    """A column's heading in a language. A swept setting keeps the name by which it is set."""
    if name in templates("summary_sheet"):
        return say(f"summary_sheet.{name}", lang)
    if found := re.fullmatch("(.+)_(low|high|change)", name):
        return say(f"summary_sheet.{found[2]}", lang, figure=_heading(found[1], lang))
    if found := re.fullmatch(r"(seat|bracket)_(\d+)(_wins|_points|)", name):
        return say(f"summary_sheet.{found[1]}{found[3]}", lang, number=found[2])
    return name
