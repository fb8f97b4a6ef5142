"""What `rate` and `deduce` share: working through a list of rules, and naming each in the result."""

import os
from collections.abc import Callable, Sequence
from typing import TypeVar

from ..cards.deck import Deck
from ..game.master import NamedRule
from ..masters.rule_files import RulesLike, load_rules, suite_names
from ..rules.rule import Rule
from ..runs.workers import in_parallel
from ..support.document import Cell, Code
from ..support.messages import Message
from ..support.tables import SUFFIXES
from ..words.parse_input import take_rule

IN_FULL = 3  # results for more rules than this are shown a line each
RULES_AT_ONCE = 16
Result = TypeVar("Result")


def each_rule(
    task: Callable[[Sequence[NamedRule]], list[Result]],
    rules: RulesLike | Rule,
    deck: Deck,
    workers: int | None,
    progress: Callable[[int, int], None] | None,
) -> list[Result]:
    """What a task finds for one rule, or for each of a list, a file or a suite, in groups on some workers."""
    if isinstance(rules, str) and not (
        rules in suite_names() or os.path.exists(rules) or rules.lower().endswith((*SUFFIXES, ".txt"))
    ):
        rules = take_rule(rules, deck)
    listed, done = load_rules(rules, deck), list[Result]()
    groups = [listed[start : start + RULES_AT_ONCE] for start in range(0, len(listed), RULES_AT_ONCE)]
    for _, found in in_parallel(task, groups, workers):
        done += found
        if progress:
            progress(len(done), len(listed))
    return done


def named(name: str, rule: Rule) -> Cell:
    """A rule's formula, after its name if it has one."""
    text = Code(rule.in_language)
    return text if name == rule.text else Message("studies.named", name=name, text=text)
