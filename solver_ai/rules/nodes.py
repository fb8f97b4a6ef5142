"""The abstract syntax tree of a rule: what is parsed, sampled, priced, edited, printed and compiled."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from typing import Any, ClassVar, TypeVar, cast

CARDS = ("card", "prev", "prev2", "prev3", "first", "it")
TALLIES = ("count", "total", "streak")
# Operator precedence, loosest first.
IF, OR, AND, NOT, COMPARISON, SUM, PRODUCT, SIGN, ATOM = range(9)
OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


class Node:
    """A condition or a value. Nodes never change, and two are equal if they have one shape and text."""

    binding: ClassVar[int] = ATOM

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.text}>"

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self.text == other.text and self.parts == other.parts

    def __hash__(self) -> int:
        return hash(self.text)

    @property
    def head(self) -> str:
        """The outermost operator, function or keyword, such as `+`, `abs` or `if`."""
        return type(self).__name__.lower()

    @property
    def parts(self) -> tuple[Node, ...]:
        """The node's children."""
        return ()

    @property
    def written_parts(self) -> tuple[Node, ...]:
        """The children that the node's text shows."""
        return self.parts

    def with_parts(self, parts: Sequence[Node]) -> Node:
        """A copy of the node with other children."""
        return self

    @property
    def is_condition(self) -> bool:
        """Whether the node is true or false, rather than a number or a word."""
        return True

    @cached_property
    def text(self) -> str:
        """The node's canonical text."""
        return self._text()

    @cached_property
    def reads(self) -> frozenset[str]:
        """What the node depends on: names from `CARDS`, `position`, and `trail` for a tally."""
        return self._reads()

    @cached_property
    def attributes(self) -> frozenset[str]:
        """The names of the cards' attributes that the node reads."""
        return frozenset([part.attribute for part in self.walk() if isinstance(part, Feature)])

    @cached_property
    def height(self) -> int:
        """The number of levels in the tree."""
        return 1 + max([part.height for part in self.parts], default=0)

    def walk(self) -> Iterator[Node]:
        """The node and all its descendants, in pre-order."""
        pending = [self]
        while pending:
            yield (current := pending.pop())
            pending.extend(reversed(current.parts))

    def within(self, binding: int) -> str:
        """The node's text, in brackets if its precedence is lower than `binding`."""
        return self.text if self._binding() >= binding else f"({self.text})"

    def _binding(self) -> int:
        return self.binding

    def _text(self) -> str:
        raise NotImplementedError

    def _reads(self) -> frozenset[str]:
        return frozenset().union(*[part.reads for part in self.parts])


@dataclass(frozen=True, repr=False)
class Constant(Node):
    """A number, a word of the deck, `true` or `false`."""

    value: int | str | bool
    number: int  # the value as compiled rules hold it
    word: str  # as written: `ace`, `red`, `7`

    @property
    def is_condition(self) -> bool:
        return isinstance(self.value, bool)

    def __reduce__(self) -> str | tuple[Any, ...]:
        # `TRUE` and `FALSE` are known by identity, so they are pickled by name.
        return self.word.upper() if self.is_condition else (Constant, (self.value, self.number, self.word))

    def _text(self) -> str:
        return self.word


TRUE, FALSE = Constant(True, 1, "true"), Constant(False, 0, "false")
Span = tuple[Constant, Constant]  # from and to; one value is the same constant twice


def _spans_text(spans: tuple[Span, ...], bare: bool = False) -> str:
    """`5..9` or `{1, 4..6}`; a single value drops its braces only if `bare`."""
    items = [low.word if low is high else f"{low.word}..{high.word}" for low, high in spans]
    alone = len(spans) == 1 and (bare or spans[0][0] is not spans[0][1])
    return items[0] if alone else "{" + ", ".join(items) + "}"


@dataclass(frozen=True, repr=False)
class Feature(Node):
    """One attribute of one card, as `prev.suit`."""

    card: str
    attribute: str
    row: int  # in `deck.table`
    flag: bool
    head = "."

    @property
    def is_condition(self) -> bool:
        return self.flag

    def _text(self) -> str:
        return f"{self.card}.{self.attribute}"

    def _reads(self) -> frozenset[str]:
        return frozenset([self.card])


class Position(Node):
    """The place on the main trail that the card would take."""

    is_condition = False

    def _text(self) -> str:
        return "position"

    def _reads(self) -> frozenset[str]:
        return frozenset(["position"])


@dataclass(frozen=True, eq=False, repr=False)
class Compound(Node):
    """A node with operands."""

    operands: tuple[Node, ...]

    @property
    def parts(self) -> tuple[Node, ...]:
        return self.operands

    def with_parts(self, parts: Sequence[Node]) -> Node:
        return replace(self, operands=tuple(parts))


@dataclass(frozen=True, eq=False, repr=False)
class Arithmetic(Compound):
    """A chain of `+` and `-`, or of `*` and `%`, read left to right."""

    operators: tuple[str, ...]  # one between each two operands
    is_condition = False

    @property
    def head(self) -> str:
        return self.operators[-1]

    def _binding(self) -> int:
        return SUM if self.operators[0] in "+-" else PRODUCT

    def _text(self) -> str:
        binding = self._binding()
        rest = zip(self.operators, self.operands[1:], strict=True)
        return self.operands[0].within(binding) + "".join([f" {o} {x.within(binding + 1)}" for o, x in rest])


@dataclass(frozen=True, eq=False, repr=False)
class Call(Compound):
    """A function of numbers."""

    name: str  # abs, min, max, gcd, prime, or - for a change of sign

    @property
    def head(self) -> str:
        return "negative" if self.name == "-" else self.name

    @property
    def is_condition(self) -> bool:
        return self.name == "prime"

    def _binding(self) -> int:
        return SIGN if self.name == "-" else ATOM

    def _text(self) -> str:
        if self.name == "-":
            return "-" + self.operands[0].within(SIGN)
        return f"{self.name}({', '.join([operand.text for operand in self.operands])})"


@dataclass(frozen=True, eq=False, repr=False)
class Tally(Compound):
    """`count`, `total` or `streak` over the main trail."""

    name: str
    is_condition = False

    @property
    def head(self) -> str:
        return self.name

    def _text(self) -> str:
        return f"{self.name}({self.operands[0].text})"

    def _reads(self) -> frozenset[str]:
        return self.operands[0].reads - {"it"} | {"trail"}


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Compound):
    """`a < b` and the like."""

    operator: str
    binding = COMPARISON

    @property
    def head(self) -> str:
        return self.operator

    def _text(self) -> str:
        left, right = self.operands
        return f"{left.within(SUM)} {self.operator} {right.within(SUM)}"


@dataclass(frozen=True, eq=False, repr=False)
class Member(Compound):
    """`in` or `not in`."""

    spans: tuple[Span, ...]
    negated: bool = False
    binding = COMPARISON

    def _text(self) -> str:
        return (
            f"{self.operands[0].within(SUM)} {'not in' if self.negated else 'in'} {_spans_text(self.spans)}"
        )


@dataclass(frozen=True, eq=False, repr=False)
class Follows(Compound):
    """`card.a follows [b, c]`. The operands are one attribute of `card` and the same of `prev`."""

    loop: tuple[Constant, ...]
    binding = COMPARISON

    @property
    def written_parts(self) -> tuple[Node, ...]:
        return self.operands[:1]

    def _text(self) -> str:
        return f"{self.operands[0].text} follows [{', '.join(value.word for value in self.loop)}]"


@dataclass(frozen=True, eq=False, repr=False)
class Repeats(Compound):
    """`a repeats [b, c]`."""

    pattern: tuple[Constant, ...]
    binding = COMPARISON

    def _text(self) -> str:
        return f"{self.operands[0].within(SUM)} repeats [{', '.join(value.word for value in self.pattern)}]"

    def _reads(self) -> frozenset[str]:
        return self.operands[0].reads | {"position"}


class Not(Compound):
    """`not a`."""

    binding = NOT

    def _text(self) -> str:
        return f"not {self.operands[0].within(SUM)}"


class And(Compound):
    """`a and b`, with any number of operands."""

    binding = AND

    def _text(self) -> str:
        return " and ".join([operand.within(AND) for operand in self.operands])


class Or(Compound):
    """`a or b`, with any number of operands."""

    binding = OR

    def _text(self) -> str:
        return " or ".join([operand.within(OR) for operand in self.operands])


class If(Compound):
    """`if a then b else c`, whose operands are those three."""

    binding = IF

    @property
    def is_condition(self) -> bool:
        return self.operands[1].is_condition

    def _text(self) -> str:
        test, then, otherwise = self.operands
        start = f"if {test.within(OR)} then {then.within(OR)}"
        return start if otherwise is TRUE else f"{start} else {otherwise.text}"


@dataclass(frozen=True, eq=False, repr=False)
class Case(Compound):
    """`case a {…}`. The operands are the subject and then the arms; an arm past the labels is the `else`."""

    labels: tuple[tuple[Span, ...], ...]

    @property
    def is_condition(self) -> bool:
        return self.operands[1].is_condition

    def _text(self) -> str:
        subject, *arms = self.operands
        labels = [_spans_text(spans, bare=True) for spans in self.labels] + ["else"]
        body = ", ".join([f"{label}: {arm.text}" for label, arm in zip(labels, arms, strict=False)])
        return f"case {subject.within(OR)} {{{body}}}"


def items_of(node: Member | Follows | Repeats) -> tuple[Span, ...]:
    """The values and ranges in a node's list."""
    if isinstance(node, Member):
        return node.spans
    return tuple([(value, value) for value in (node.loop if isinstance(node, Follows) else node.pattern)])


def negated(condition: Node) -> Node:
    """The opposite condition, with `not` pushed as far in as it reads well."""
    match condition:
        case Not((inner,)):
            return inner
        case Constant():
            return FALSE if condition.value else TRUE
        case Comparison(operands, operator):
            return Comparison(operands, OPPOSITE[operator])
        case Member(operands, spans, outside):
            return Member(operands, spans, not outside)
    return Not((condition,))


Function = TypeVar("Function", bound=Callable[..., Any])


def per_node(function: Function) -> Function:
    """Memoize `function(node)` or `function(node, deck)` on the node itself, which belongs to one deck."""
    slot = f"{function.__module__}.{function.__qualname__}"  # the dot sets it apart from a node's fields

    @wraps(function)
    def cached(node: Node, *deck: object) -> Any:
        kept = node.__dict__
        if slot in kept:
            return kept[slot]
        result = function(node, *deck)
        if not deck or (node is not TRUE and node is not FALSE):  # these two serve every deck
            kept[slot] = result
        return result

    return cast(Function, cached)
