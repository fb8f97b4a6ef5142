"""Keeping a function's result on the node that it is about, so that it lives and dies with that node."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from .nodes import FALSE, TRUE, Node

Function = TypeVar("Function", bound=Callable[..., Any])


def per_node(function: Function) -> Function:
    """Keep `function(node)` or `function(node, deck)`: a node belongs to one deck."""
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
