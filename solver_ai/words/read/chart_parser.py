"""A bottom-up chart parser with a beam: it keeps the cheapest few meanings of every span of a sentence."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, Generic, NamedTuple, TypeVar

from ...cards.deck import Deck
from ...support.errors import InputError
from ...support.memory import seldom_collecting

Result = TypeVar("Result")


class Slot(NamedTuple):
    """One place in a pattern, and the symbols that can fill it."""

    symbols: frozenset[str]
    optional: bool = False


def slot(written: str) -> Slot:
    """Parse a slot's notation: `a|b` is either, and `a|b?` may be left out."""
    return Slot(frozenset(written.removesuffix("?").split("|")), written.endswith("?"))


class Trie(Generic[Result]):
    """A prefix tree of patterns: of words for a vocabulary, and of categories for a grammar."""

    __slots__ = ("after", "by_slot", "results")

    def __init__(self) -> None:
        self.after: dict[str, list[Trie[Result]]] = {}
        self.by_slot: dict[frozenset[str], Trie[Result]] = {}
        self.results: list[Result] = []

    def add(self, pattern: Sequence[Slot], result: Result) -> None:
        """Give `result` wherever `pattern` is matched."""
        for slots in _spelt_out(pattern):
            node = self
            for symbols in slots:
                if symbols not in node.by_slot:
                    node.by_slot[symbols] = Trie()
                    for symbol in symbols:
                        node.after.setdefault(symbol, []).append(node.by_slot[symbols])
                node = node.by_slot[symbols]
            if slots and result not in node.results:
                node.results.append(result)


def _spelt_out(pattern: Sequence[Slot]) -> Iterator[list[frozenset[str]]]:
    for kept in product(*[(True, False) if one.optional else (True,) for one in pattern]):
        yield [one.symbols for one, keep in zip(pattern, kept, strict=True) if keep]


Meaning = Any  # a formula with holes, or a tuple of meanings; empty for a word that only shapes the sentence
Action = Callable[[Deck, tuple[Meaning, ...]], Meaning]
BEAM = 6  # meanings kept per stretch and category
WORK_PER_MEANING = 4


class Edge(NamedTuple):
    """An edge of the chart: a span of the sentence, parsed as a category."""

    start: int
    end: int
    category: str
    meaning: Meaning = ""
    cost: int = 0


class Production(NamedTuple):
    """A grammar rule's result. Its semantic action gives a meaning, a list of rival meanings, or None."""

    category: str
    action: Action
    cost: int


@dataclass
class Work:
    """The budget of steps that is left for all the parses of one sentence."""

    steps: int


Costs = dict[Meaning, int]
Partial = tuple[Trie[Production], int, tuple[Meaning, ...]]  # how far, from where, and with what meanings


def parse(
    grammar: Trie[Production],
    edges: Iterable[Edge],
    skips: Sequence[Edge],
    size: int,
    deck: Deck,
    steps: int,
    work: Work,
) -> Costs:
    """The meanings of `size` words as a `Rule`, within `steps`. A skip may be passed over, at its cost."""
    steps = min(steps, work.steps)
    chart = _Chart(grammar, edges, _passable(skips, size), deck, steps)
    try:
        with seldom_collecting():  # a chart's many tuples set off collections that take longer than the parse
            return chart.read(size)
    finally:
        work.steps -= steps - chart.steps_left
        chart.clear()


def _passable(skips: Sequence[Edge], size: int) -> list[dict[int, int]]:
    """[end] the places from which it is reached by skips alone, and at what cost."""
    reach = [{place: 0} for place in range(size + 1)]
    for skip in sorted(skips, key=lambda edge: edge.end):
        for start, cost in reach[skip.start].items():
            if skip.end - start <= 40:
                _keep(reach[skip.end], start, cost + skip.cost)
    return reach


def _keep(costs: dict[Any, int], key: Any, cost: int) -> bool:
    if cheaper := cost < costs.get(key, cost + 1):
        costs[key] = cost
    return cheaper


class _Chart:
    def __init__(
        self,
        grammar: Trie[Production],
        edges: Iterable[Edge],
        reach: list[dict[int, int]],
        deck: Deck,
        steps: int,
    ) -> None:
        self.grammar, self.reach, self.deck, self.steps_left = grammar, reach, deck, steps
        # [end][start][category]
        self.cells: dict[int, dict[int, dict[str, Costs]]] = defaultdict(lambda: defaultdict(dict))
        # [end][the category that would carry it on]
        self.waiting: dict[int, dict[str, dict[Partial, int]]] = defaultdict(lambda: defaultdict(dict))
        self.arrivals: dict[tuple[int, str], dict[Partial, int]] = {}
        for edge in edges:
            _keep(self.cells[edge.end][edge.start].setdefault(edge.category, {}), edge.meaning, edge.cost)

    def read(self, size: int) -> Costs:
        for end in range(1, size + 1):
            cells, start = self.cells[end], end
            # A pattern's last part is shorter than the whole, so later starts are finished first.
            while (start := max((one for one in cells if one < start), default=-1)) >= 0:
                self._finish(start, end)
        found: Costs = {}
        for end, after in self.reach[size].items():
            for start, cell in self.cells[end].items():
                for meaning, cost in cell.get("Rule", {}).items() if 0 in self.reach[start] else ():
                    _keep(found, meaning, self.reach[start][0] + cost + after)
        return found

    def clear(self) -> None:
        for table in (self.cells, self.waiting, self.arrivals):
            table.clear()

    def _finish(self, start: int, end: int) -> None:
        cell = self.cells[end][start]
        pending = [(category, meaning) for category, costs in cell.items() for meaning in _best(costs)]
        while pending:  # patterns of one part
            category, meaning = pending.pop()
            for node in self.grammar.after.get(category, ()):
                pending += self._complete(node, _with((), meaning), cell[category][meaning], start, end)
        for category, costs in cell.items():
            best = _best(costs)
            for (node, origin, parts), before in self._arriving(start, category).items():
                for following in node.after[category]:
                    for meaning in best:
                        longer, cost = _with(parts, meaning), before + costs[meaning]
                        if node is not self.grammar:
                            self._complete(following, longer, cost, origin, end)
                        for wanted in following.after:
                            _keep(self.waiting[end][wanted], (following, origin, longer), cost)
                        self._spend(1 + len(following.after) // 4)

    def _arriving(self, start: int, category: str) -> dict[Partial, int]:
        """The active edges: the patterns that `category` can carry on at `start`, or begin there."""
        if (start, category) not in self.arrivals:
            found = self.arrivals[start, category] = {}
            if category in self.grammar.after:
                found[self.grammar, start, ()] = 0
            for end, skipped in self.reach[start].items():
                for partial, cost in self.waiting[end].get(category, {}).items():
                    _keep(found, partial, cost + skipped)
            self._spend(len(found) // 2 + len(self.reach[start]) // 4)
        return self.arrivals[start, category]

    def _complete(
        self, node: Trie[Production], parts: tuple[Meaning, ...], cost: int, start: int, end: int
    ) -> list[tuple[str, Meaning]]:
        new = []
        for category, action, extra in node.results:
            made = action(self.deck, parts)
            for meaning in made if isinstance(made, list) else [made]:
                if meaning is None:
                    continue
                self._spend(WORK_PER_MEANING + len(meaning) // 100)
                if _keep(self.cells[end][start].setdefault(category, {}), meaning, cost + extra):
                    new.append((category, meaning))
        return new

    def _spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise InputError.of("reading.too_intricate")


def _best(costs: Costs) -> list[Meaning]:
    return list(costs) if len(costs) <= BEAM else sorted(costs, key=costs.__getitem__)[:BEAM]


def _with(parts: tuple[Meaning, ...], meaning: Meaning) -> tuple[Meaning, ...]:
    return parts if meaning == "" else (*parts, meaning)
