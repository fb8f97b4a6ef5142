"""Whether our own sentences read back as their rules: `python -m experiments.read_back [COUNT]`.

It tries every suite, and COUNT generated rules on each built-in deck, in both languages.
"""

import argparse
from collections.abc import Iterator

from solver_ai import NamedRule, Rule, compare, generate, load_rules, read_rule
from solver_ai.masters.suite_names import suite_names
from solver_ai.support.messages import LANGUAGES, Lang

DECKS = ("standard", "shapes", "iberian")


def reads_back(rule: Rule, lang: Lang) -> bool:
    """Whether the rule's sentence has one reading, which is equivalent to it."""
    readings = read_rule(rule.describe(lang), lang, rule.deck)
    return len(readings) == 1 and compare(rule, readings[0]).equivalent


def _sources(count: int, seed: int) -> Iterator[tuple[str, list[NamedRule]]]:
    for suite in suite_names():
        yield suite, load_rules(suite)
    for deck in DECKS:
        yield deck, generate(count, seed=seed, deck=deck)


def main() -> None:
    """Print the counts, and each sentence that fails."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, nargs="?", default=2000)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    for source, named in _sources(given.count, given.seed):
        for lang in LANGUAGES:
            failed = [rule for _, rule in named if not reads_back(rule, lang)]
            print(f"{source}, {lang}: {len(named) - len(failed)}/{len(named)}", flush=True)
            for rule in failed:
                print(f"  {rule.text}\n    {rule.describe(lang)}")


if __name__ == "__main__":
    main()
