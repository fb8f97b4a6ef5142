"""The public surface of whichever Solver is installed, as data, and what of an older one it has lost.

To pin a release, install it and run `python tests/public_api.py > tests/releases/COMMIT.json`.
"""

import ast
import importlib
import inspect
import json
import pkgutil
import textwrap
from enum import Enum
from importlib.metadata import entry_points
from itertools import takewhile

import typer

import solver_ai
from solver_ai.cli.main import app

# Classes that users reach through a result or a view, and never import. They may move between files.
REACHED = """
    Advice Answer Attribute Bench Check Conformance Counterexample DryRun Element Entry Guide HeardGuess
    HouseRules Hypothesis Leaders Matches ParseError Plot Rating Ratings Replay RuleResult Setup Slip
    SolverEnv Summaries Summary Table Trial WrongGuess
"""
# Part of the module's name, where classes share a name.
HOMES = {"Bench": ".studies.", "Entry": "guide", "Table": ".game."}
PROTOCOLS = {"__bool__", "__call__", "__contains__", "__getitem__", "__iter__", "__len__", "_repr_html_"}


def surface():
    """Each public name, with its parameters if it can be called, else a word for what it is."""
    found = {}
    for prefix, module in (("", solver_ai), ("pettingzoo.", solver_ai.pettingzoo)):
        for name in module.__all__:
            found |= described(prefix + name, getattr(module, name))
    classes = list(own_classes())
    for name in REACHED.split():
        kinds = [kind for kind in classes if kind.__name__ == name and HOMES.get(name, "") in kind.__module__]
        assert len(kinds) <= 1, f"say in HOMES which {name} is public: {kinds}"
        for kind in kinds:
            found |= members(name, kind)
    for entry in entry_points(group="solver_ai.agents"):
        if entry.module.startswith("solver_agents."):
            found[f"agent {entry.name}"] = parameters(entry.load())
    return dict(sorted((found | commands()).items()))


def described(name, thing):
    if not inspect.isclass(thing):
        return {name: parameters(thing) if callable(thing) else "value"}
    if issubclass(thing, Exception):
        return {name: "class"} | members(name, thing)
    taken = parameters(thing)
    only_ours_to_build = any(parameter.startswith("_") for parameter in taken)
    return {name: "class" if only_ours_to_build else taken} | members(name, thing)


def own_classes():
    for found in pkgutil.walk_packages(solver_ai.__path__, "solver_ai."):
        if not found.name.endswith("__main__"):
            for thing in list(vars(importlib.import_module(found.name)).values()):
                if inspect.isclass(thing) and thing.__module__ == found.name:
                    yield thing


def members(name, kind):
    found = {}
    for base in reversed(kind.__mro__[:-1]):
        ours = base.__module__.startswith("solver_ai.")
        if base is not kind and (base.__name__ in solver_ai.__all__ or base.__module__ == "builtins"):
            found[f"{name} is a {base.__name__}"] = "base"
        if not ours:
            continue
        for member in {*vars(base), *inspect.get_annotations(base), *assigned(base)}:
            if member in PROTOCOLS or not member.startswith(("_", "model_")):
                thing = inspect.getattr_static(kind, member, None)
                thing = thing.__func__ if isinstance(thing, classmethod | staticmethod) else thing
                found[f"{name}.{member}"] = parameters(thing) if inspect.isfunction(thing) else "value"
    if hasattr(kind, "_fields"):
        found[f"{name} unpacks as"] = ", ".join(kind._fields)
    for field, about in getattr(kind, "model_fields", {}).items():
        found[f"{name}.{field}"] = f"default {about.default!r}"
    return found


def assigned(kind):
    """The attributes that a class's methods set on `self`."""
    for method in vars(kind).values():
        if inspect.isfunction(method) and method.__code__.co_filename == inspect.getfile(kind):
            for node in ast.walk(ast.parse(textwrap.dedent(inspect.getsource(method)))):
                stored = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
                if stored and getattr(node.value, "id", "") == "self":
                    yield node.attr


def parameters(function):
    """As Python writes them, without annotations: `["rule", "deck=None", "*", "lang='en'"]`."""
    written = []
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind is parameter.KEYWORD_ONLY and not any(one.startswith("*") for one in written):
            written.append("*")
        if parameter.name not in ("self", "cls"):
            text = str(parameter.replace(annotation=parameter.empty))
            written.append(text + " /" * (parameter.kind is parameter.POSITIONAL_ONLY))
    return written


def commands():
    root, found = typer.main.get_command(app), {}
    for name, command in {"solver": root, **{f"solver {n}": c for n, c in root.commands.items()}}.items():
        found[name] = []
        for one in command.params:
            default = "" if one.required else f"={getattr(one.default, 'value', one.default)!r}"
            if one.param_type_name == "argument":
                found[name].append(one.name + "..." * (one.nargs == -1) + default)
                continue
            takes = "switch" if one.is_flag else "repeated value" if one.multiple else "value"
            for flag in (*one.opts, *one.secondary_opts):
                found[f"{name} {flag}"] = takes + default
                for choice in type(one.default) if isinstance(one.default, Enum) else ():
                    found[f"{name} {flag} {choice.value}"] = "choice"
        found[name] += [
            "*",
            *(one.opts[0] for one in command.params if one.required and one.opts[0][0] == "-"),
        ]
    return found


def broken(old, new):
    """What a program written for the `old` surface may miss in the `new`."""
    return [
        f"{name}: was {was}, is {new.get(name, 'gone')}"
        for name, was in old.items()
        if not still_serves(was, new.get(name))
    ]


def still_serves(was, now):
    if not (isinstance(was, list) and isinstance(now, list)):
        return was == now or (was == "class" and now is not None)
    # A command's argument that took one value may come to take several.
    now = [one.removesuffix("...") if one.removesuffix("...") in was else one for one in now]
    in_order = list(takewhile(lambda parameter: not parameter.startswith("*"), was))
    kept = [parameter for parameter in now if parameter in was and parameter != "*"]
    return (
        now[: len(in_order)] == in_order
        and kept == [parameter for parameter in was if parameter != "*"]
        and keyword_only(was) <= keyword_only(now)
        and all("=" in added or added.startswith("*") for added in set(now) - set(was))
    )


def keyword_only(written):
    return set(written[written.index("*") + 1 :]) if "*" in written else set()


if __name__ == "__main__":
    lines = (f" {json.dumps(name)}: {json.dumps(facts)}" for name, facts in surface().items())
    print("{\n" + ",\n".join(lines) + "\n}")
