"""Many patterns matched at once: of words for a vocabulary, of categories for a grammar."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Generic, NamedTuple, TypeVar

Result = TypeVar("Result")


class Slot(NamedTuple):
    """One place in a pattern, and the symbols that can fill it."""

    symbols: frozenset[str]
    optional: bool = False


def slot(written: str) -> Slot:
    """`a|b` is either, and `a|b?` may be left out."""
    return Slot(frozenset(written.removesuffix("?").split("|")), written.endswith("?"))


class Trie(Generic[Result]):
    """What has been matched so far. Patterns that start alike share their work."""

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
