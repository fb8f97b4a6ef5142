"""The nodes that only the grammar uses: holes in its templates, and subjects that are several values."""

from dataclasses import dataclass

from ..rules.nodes import Compound, Node


class Hole(Node):
    """A place in a template that is left to fill."""


@dataclass(frozen=True, repr=False)
class Symbol(Hole):
    """A hole that one of the grammar's choices fills, perhaps within one attribute."""

    name: str
    attribute: str = ""

    def _text(self) -> str:
        return f"<{self.name} {self.attribute}>"


@dataclass(frozen=True, repr=False)
class Listing(Hole):
    """A hole for a node that has a list of any length."""

    keyword: str  # the node's head: member, follows, repeats or case
    subject: Symbol
    arm: Symbol = Symbol("condition")  # of a `case`

    def _text(self) -> str:
        return f"<{self.subject.text} {self.keyword}>"


class Group(Compound):
    """Nodes that are taken together, and have no value as a whole."""

    def _text(self) -> str:
        return f"{self.head}({', '.join([operand.text for operand in self.operands])})"


class Pair(Group):
    """Two values to compare."""


class Several(Group):
    """Three conditions to count."""


class EitherWay(Group):
    """The card's number and a term of the previous card's, which may change places."""


class Recent(Group):
    """An attribute of the card, to hold against that of the last few."""


class Range(Group):
    """The ends of a range in a list."""


def has_holes(template: Node) -> bool:
    """Whether anything in it is left to fill."""
    return isinstance(template, Hole) or any(map(has_holes, template.parts))
