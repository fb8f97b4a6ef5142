"""Keeping a function's results on the nodes that they are about.

Guesses share their nodes, so a part is worked out once for all of them. What is kept lives, dies and is
pickled with its node. Each cache belongs to one function, and has that function's types.
"""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeVar, cast

from .nodes import FALSE, TRUE, Node

Function = TypeVar("Function", bound=Callable[..., Any])


def per_node(function: Function) -> Function:
    """Keep `function(node)` or `function(node, deck)`: a node belongs to one deck."""
    slot = _slot(function)

    @wraps(function)
    def cached(node: Node, *deck: object) -> Any:
        kept = node.__dict__
        if slot in kept:
            return kept[slot]
        result = function(node, *deck)
        if not (deck and _is_shared(node)):
            kept[slot] = result
        return result

    return cast(Function, cached)


def per_arguments(function: Function) -> Function:
    """Keep `function(node, ...)` for each set of further arguments."""
    slot = _slot(function)

    @wraps(function)
    def cached(node: Node, *arguments: Hashable) -> Any:
        results = node.__dict__.get(slot)
        if results is None:
            results = {} if _is_shared(node) else node.__dict__.setdefault(slot, {})
        if arguments not in results:
            results[arguments] = function(node, *arguments)
        return results[arguments]

    return cast(Function, cached)


def _slot(function: Callable[..., Any]) -> str:
    """The key in a node's `__dict__`. Its dot sets it apart from the node's fields."""
    return f"{function.__module__.removeprefix('solver_ai.')}.{function.__qualname__}"


def _is_shared(node: Node) -> bool:
    """`true` and `false` serve every deck, so they keep nothing that depends on one."""
    return node is TRUE or node is FALSE
