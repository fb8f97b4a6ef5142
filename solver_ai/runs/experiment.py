"""An experiment as its user states it: in a TOML file, as options, or both."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from ..game.master import NamedRule
from ..game.setup import KEYWORD, HouseRules, Setup, Whole, make_setup
from ..masters.rule_files import deck_of
from ..rules.rule import Rule
from ..support.errors import InputError
from ..support.messages import Message, templates
from ..support.text import fold, suggestion
from ..support.toml_files import read_toml, validated
from .plugins import each_once, is_with_options, parse_setting

MAX_CELLS = 10_000
MAX_ROUNDS = 10**10  # over all cells
Seed = Annotated[Whole, Field(ge=0, lt=2**63)]
_OPTIONS = Message("runs.in_options")  # where a setting came from, if from no file


def _as_list(agents: Any) -> Any:
    return [agents] if isinstance(agents, str | type) or is_with_options(agents) else agents


def _rules_like(rules: Any) -> Any:
    if rules is None or isinstance(rules, str | os.PathLike | Mapping | Rule | NamedRule):
        return rules
    if not isinstance(rules, Iterable):
        raise InputError.of("runs.not_rules")
    rules = rules if isinstance(rules, list) else list(rules)  # every cell reads them
    if any(isinstance(rule, list | tuple) and len(rule) != 2 for rule in rules):
        raise InputError.of("runs.not_named_rules")
    return rules


class Experiment(BaseModel):
    """The keys of an experiment file."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    rounds: Annotated[Whole, Field(ge=1, le=MAX_ROUNDS)] = 10_000
    mode: Annotated[str, KEYWORD] = "competitive"
    players: Whole | None = None
    agents: Annotated[list[Any], BeforeValidator(_as_list), Field(min_length=1)] = ["bayes"]
    master: Any = "plain"
    rule: Any = None
    rules: Annotated[Any, BeforeValidator(_rules_like)] = None
    rule_count: Whole = 200
    deck: Any = None
    house_rules: dict[str, Any] = {}
    seed: Seed = 0
    log: Annotated[Literal["turns", "rounds"], KEYWORD] = "turns"
    sweep: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}
    out: Path | None = None

    def setup(self) -> Setup:
        """The setup of one cell. A bad house rule is refused by its name in the reader's language."""
        try:
            return make_setup(self.mode, self.players, self.deck, self.house_rules)
        except InputError as error:
            if error.code != "support.bad_value":
                raise
            facts, key = dict(error.facts), error.facts["key"].partition(".")[0]
            if len(choices := list(terms_of(key).values())) > 1:
                facts["reason"] = Message("sweep.choices", choices=choices)
            raise InputError.of("sweep.bad_value", name=terms_of("key")[key], **facts) from None

    def cells(self) -> Iterator[tuple[dict[str, Any], "Experiment"]]:
        """Each combination of swept values, last key fastest, and the experiment with them set."""
        plain = {key: getattr(self, key) for key in type(self).model_fields if key != "sweep"}
        for values in product(*self.sweep.values()):
            swept = dict(zip(self.sweep, values, strict=True))
            house = {key: value for key, value in swept.items() if key in HouseRules.model_fields}
            others = {key: value for key, value in swept.items() if key not in house}
            yield swept, validated(Experiment, _overridden(plain, others | {"house_rules": house}), "sweep")


def load_experiment(
    file: str | os.PathLike[str] | None, options: Mapping[str, Any]
) -> tuple[Experiment, Path]:
    """The experiment in `file` with `options` overriding it, and the folder that its paths start from."""
    stated: dict[str, Any] = {}
    folder = Path()
    if file is not None:
        folder = Path(file).parent
        stated = _normalised(read_toml(Path(file), Message("runs.experiment_file")), str(file))
        if not stated:
            raise InputError.of("runs.empty_experiment", file=file)
        validated(Experiment, stated, str(file))
        stated = _with_files_beside(stated, folder)
    given = _normalised({key: value for key, value in options.items() if value is not None}, _OPTIONS)
    merged = _overridden(stated, given)
    if "deck" not in merged and (deck := deck_of(merged.get("rule")) or deck_of(merged.get("rules"))):
        merged["deck"] = deck
    experiment = validated(Experiment, merged, _OPTIONS)
    cells = math.prod(map(len, experiment.sweep.values()))
    if cells > MAX_CELLS:
        raise InputError.of("runs.too_many_cells", cells=cells, most=MAX_CELLS)
    if cells * experiment.rounds > MAX_ROUNDS:
        raise InputError.of("runs.too_many_rounds", rounds=cells * experiment.rounds, most=MAX_ROUNDS)
    return experiment, folder


def _normalised(settings: dict[str, Any], source: str) -> dict[str, Any]:
    """Accept the deck as a house rule, and house rules nested in a sweep; refuse unknown sweep keys."""
    settings, sweep = dict(settings), {}
    if misplaced := [key for key in settings if key in HouseRules.model_fields]:
        raise InputError.of("runs.misplaced_house_rule", source=source, key=misplaced[0])
    if isinstance(house := settings.get("house_rules"), HouseRules):
        settings["house_rules"] = house.model_dump(exclude_unset=True)
    elif isinstance(house, Mapping) and "deck" in house:
        settings["house_rules"] = dict(house)
        settings = each_once([*settings.items(), ("deck", settings["house_rules"].pop("deck"))])
    if isinstance(settings.get("sweep"), Mapping):
        sweep = dict(settings["sweep"])
        nested = sweep.pop("house_rules") if isinstance(sweep.get("house_rules"), Mapping) else {}
        listed = (*sweep.items(), *nested.items())
        sweep = each_once((stored_term("key", str(key).removeprefix("house_rules.")), v) for key, v in listed)
        for key in sweep.keys() - (known := terms_of("key")).keys():
            spellings = [*known, *(name.worded("pt").replace(" ", "_") for name in known.values())]
            hint = suggestion(key, spellings) or Message("sweep.the_keys", keys=list(known.values()))
            raise InputError.of("runs.not_sweepable", source=source, key=key, hint=hint)
        for key, values in sweep.items():
            if key in settings or (isinstance(house, Mapping) and key in house):
                raise InputError.of("runs.set_and_swept", source=source, key=key)
            is_list = isinstance(values := _plain(values), list | tuple)
            sweep[key] = [stored_value(key, one) for one in values] if is_list else values
        settings["sweep"] = sweep
    if {"rule", "rules"} <= {*settings, *sweep}:
        raise InputError.of("runs.rule_and_rules", source=source)
    return settings


def terms_of(kind: str) -> dict[str, Message]:
    """The stored words of a kind, each with its name: a setting's values, or with `key` all that is swept."""
    topic = "terms" if kind in ("mode", "tier", "verdict") else "settings"
    names = (name for name in templates(topic) if name.startswith(f"{kind}_"))
    return {name.removeprefix(f"{kind}_"): Message(f"{topic}.{name}") for name in names}


def stored_term(kind: str, text: str) -> str:
    """The stored word for a name in either language: the `mode` `Cooperativo` is `cooperative`, if any is."""
    typed = fold(text).strip(" .!").replace("_", " ")
    for stored, name in terms_of(kind).items():
        if typed in map(fold, (stored.replace("_", " "), name, name.worded("pt"))):
            return stored
    return text


def stored_value(key: str, value: Any) -> Any:
    """A setting's value from what was typed: a word in either language, or a list without its brackets."""
    if key in ("brackets", "bracket_points") and isinstance(value, str | int):
        return parse_setting(f"{key}=[{value}]")[1]
    return stored_term(key, value) if isinstance(value, str) else value


def _plain(values: Any) -> Any:
    """Convert numpy's and pandas' arrays and numbers to Python's."""
    if isinstance(values, list):
        return [_plain(value) for value in values]
    return values.tolist() if hasattr(values, "tolist") else values


def _overridden(stated: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """Merge two sets of settings. `given` wins, and a fixed value also cancels a sweep over its key."""
    fixed = {*given, *given.get("house_rules", ())}
    if fixed & {"rule", "rules"}:
        fixed |= {"rule", "rules"}
    merged = {key: value for key, value in stated.items() if key not in fixed} | given
    if isinstance(given.get("house_rules", {}), Mapping):
        merged["house_rules"] = {**stated.get("house_rules", {}), **given.get("house_rules", {})}
    if isinstance(given.get("sweep", {}), Mapping):
        kept = {key: values for key, values in stated.get("sweep", {}).items() if key not in fixed}
        merged["sweep"] = kept | given.get("sweep", {})
    return merged


def _with_files_beside(stated: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Look for the rules and deck files that an experiment names in its own folder first."""

    def found(name: Any) -> Any:
        return str(folder / name) if isinstance(name, str) and os.path.isfile(folder / name) else name

    files = ("rules", "deck")
    sweep = {
        k: list(map(found, values)) if k in files else values for k, values in stated.get("sweep", {}).items()
    }
    return stated | {key: found(stated[key]) for key in files if key in stated} | {"sweep": sweep}
