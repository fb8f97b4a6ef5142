"""Build the files of the benchmark `solver-1`: `python -m experiments.build_benchmark`.

The files are frozen. They depend on the generator and on the investigator of `solver deduce`, so once either
changes, what this writes is another benchmark, and needs another name.
"""

import argparse
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from solver_ai import Rule, kind_of, load_deck, load_rules
from solver_ai.game.batch import Batch
from solver_ai.guidebook.plain_rules import plain_rules
from solver_ai.masters.behaviours import Behaviours
from solver_ai.masters.generator import MOST_CELLS, has_idle_part, invented_rules
from solver_ai.people.ideas import ideas_of
from solver_ai.rules.warnings import is_plainly_playable
from solver_ai.runs.workers import in_parallel
from solver_ai.studies.benchmark import DEALS, FILES, RESERVES, SEED, SETUP, SMALL
from solver_ai.studies.deducibility import last_card, single_out
from solver_ai.support.jit import Array

from .family_rules import FAMILIES, family_rules

BUILD_SEED = 2**40 + 1  # of the generator, the samples, and the deals that decide the levels
GENERATED, IDEAS, FROM_A_TEMPLATE = 7_200, 6_000, 300
OTHER_SUITES = "eleusis-llm", "published", "more-published", "novel", "novel-practice"  # fitted to, or tests
NEW_KINDS = (
    "earlier/arithmetic",
    "earlier/combined",
    "position/combined",
    "trail/combined",
    "trail/conditional",
)
LEVELLING_DEALS = 6
LEVEL_ENDS = 12, 14, 16, 19, 25  # mean cards that single a rule out
TEST_RULES, DEV_RULES = 100, 50  # in each level
OF_NEW_KINDS = 5, 15, 20, 20, 20  # [level] among the test rules; few of them are easy
RULES_AT_ONCE = 100
COLUMNS = ["name", "rule", "level", "cards", "source", "kind"]


def proposed(share: float) -> Iterator[tuple[str, Rule]]:
    """A share of the rules of every source, each with the source's name."""
    deck, rng = load_deck(), np.random.default_rng(BUILD_SEED)
    ideas, plain = ideas_of(deck), list(plain_rules(deck))
    yield from family_rules(round(share * FROM_A_TEMPLATE), rng)
    yield from (("people", rule) for rule in plain[: round(share * len(plain))])
    yield from (("people", rule) for rule in ideas.rules(ideas.common[: round(share * IDEAS)]))
    generated = islice(invented_rules(deck, BUILD_SEED), round(share * GENERATED))
    yield from (("generator", rule) for _, rule in generated)


def candidates(share: float = 1) -> pd.DataFrame:
    """Playable rules, no two equivalent, and none equivalent to a rule of `OTHER_SUITES`.

    Equal fingerprints are enough to drop a rule. Between playable rules the leniency excuses nothing, so
    different ones prove a difference; the tests check that by other means.
    """
    taken = Behaviours(rule for suite in OTHER_SUITES for _, rule in load_rules(suite))
    kept: dict[int, tuple[str, str, str]] = {}
    # A behaviour is of a new kind only if no source words it as a familiar one.
    for source, rule in sorted(proposed(share), key=lambda pair: kind_of(pair[1]) in NEW_KINDS):
        if rule.fingerprint in kept or has_idle_part(rule) or not is_plainly_playable(rule, MOST_CELLS):
            continue
        if rule not in taken:
            kept[rule.fingerprint] = rule.text, source, kind_of(rule)
    return pd.DataFrame(kept.values(), columns=["rule", "source", "kind"])


def cards_needed(rules: pd.Series, rounds: Array, seed: int, workers: int | None) -> Array:
    """[rule, deal] the card at which the reference can name each rule in its [rule, deal] solo `rounds`."""
    groups = (slice(start, start + RULES_AT_ONCE) for start in range(0, len(rules), RULES_AT_ONCE))
    jobs = [(list(rules)[group], rounds[group], seed) for group in groups]
    cards = np.vstack([found for _, found in in_parallel(_single_out, jobs, workers)])
    return cards.clip(2, last_card(SETUP) + 1)  # a guess follows a card of one's own


def _single_out(job: tuple[list[str], Array, int]) -> Array:
    texts, rounds, seed = job
    secrets, secret_of = [rule for _, rule in load_rules(texts)], np.indices(rounds.shape)[0].ravel()
    return single_out(Batch(SETUP, secrets, secret_of, rounds.ravel(), seed), True).cards.reshape(
        rounds.shape
    )


def measured(rules: pd.DataFrame, workers: int | None) -> pd.DataFrame:
    """The rules with the mean `cards` that single each out, on deals that are never scored."""
    rounds = np.arange(len(rules) * LEVELLING_DEALS).reshape(len(rules), -1)
    return rules.assign(cards=cards_needed(rules.rule, rounds, BUILD_SEED, workers).mean(axis=1).round(2))


def spread(rules: pd.DataFrame, count: int, together: int, rng: np.random.Generator) -> Array:
    """[count, together] a systematic sample of the rules' labels, in groups of rules that are much alike."""
    ordered = rules.iloc[rng.permutation(len(rules))].sort_values(["source", "kind", "cards"], kind="stable")
    groups = ordered.index.to_numpy()[: len(rules) // together * together].reshape(-1, together)
    if len(groups) < count:
        raise ValueError(f"{len(rules)} rules can't fill {count} groups of {together}")
    # The families are small, so they count double.
    ends = np.cumsum(1 + rules.source[groups[:, 0]].isin(FAMILIES).to_numpy())
    return rng.permuted(groups[ends.searchsorted((np.arange(count) + 0.5) * ends[-1] / count)], axis=1)


def in_playing_order(levels: list[Array], rng: np.random.Generator) -> Array:
    """[place, member] from each level's groups: levels take turns, and a small run is a sample of each."""
    ordered = []
    for groups in levels:
        few = min(SMALL // len(levels), len(groups))
        small = np.isin(np.arange(len(groups)), (np.arange(few) + 0.5) * len(groups) // few)
        ordered.append(np.vstack([rng.permutation(groups[small]), rng.permutation(groups[~small])]))
    return np.stack(ordered, axis=1).reshape(-1, levels[0].shape[1])


def splits(rules: pd.DataFrame, share: float = 1) -> dict[str, pd.DataFrame]:
    """Measured rules, by the file that they go to. Each test rule is drawn together with its reserves."""
    rules = rules.assign(
        level=np.searchsorted(LEVEL_ENDS, rules.cards) + 1, new_kind=rules.kind.isin(NEW_KINDS)
    )
    rng, tests, devs = np.random.default_rng(BUILD_SEED), [], []
    for level, of_new_kinds in enumerate(OF_NEW_KINDS, 1):
        own = rules[rules.level == level]
        counts = {False: int(share * (TEST_RULES - of_new_kinds)), True: int(share * of_new_kinds)}
        tests += [
            np.vstack([spread(own[own.new_kind == new], n, 1 + RESERVES, rng) for new, n in counts.items()])
        ]
        left = own.drop(tests[-1].ravel())
        devs += [spread(left[~left.new_kind], int(share * DEV_RULES), 1, rng)]
    test, dev = in_playing_order(tests, rng), in_playing_order(devs, rng)
    left = rules.drop([*test.ravel(), *dev.ravel()])
    train = left[~left.new_kind & (left.level <= len(LEVEL_ENDS))]
    place, reserve = np.indices(test[:, 1:].shape).reshape(2, -1)
    return {
        "train": train.iloc[rng.permutation(len(train))],
        "dev": rules.loc[dev[:, 0]].assign(place=range(len(dev))),
        "test": rules.loc[test[:, 0]].assign(place=range(len(test))),
        "reserve": rules.loc[test[:, 1:].ravel()].assign(place=place, reserve=reserve),
    }


def write(files: dict[str, pd.DataFrame], folder: Path | None, workers: int | None) -> None:
    """Name the rules, play the reference on the deals that are scored, and store the files."""
    for split, rules in files.items():
        rules = rules.assign(name=[f"{split}-{number:04}" for number in range(len(rules))])
        if "place" in rules:
            rounds = rules.place.to_numpy()[:, None] + np.arange(DEALS) * rules.place.nunique()
            scores = last_card(SETUP) + 1 - cards_needed(rules.rule, rounds, SEED, workers).astype(int)
            rules = rules.assign(**{f"reference_{deal}": scores[:, deal] for deal in range(DEALS)})
        columns = [*COLUMNS, *(rules.columns.drop(COLUMNS) if "place" in rules else ())]
        path = folder / FILES[split].name if folder else FILES[split]
        rules[columns].to_csv(path, index=False, lineterminator="\n")
        print(f"{path.name}: {rules.level.value_counts().sort_index().tolist()} rules by level", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m experiments.build_benchmark", description=__doc__)
    parser.add_argument("--out", type=Path, help="a folder for the files; by default they replace ours")
    parser.add_argument("--workers", type=int, help="processes; all cores by default")
    given = parser.parse_args()
    write(splits(measured(candidates(), given.workers)), given.out, given.workers)


if __name__ == "__main__":
    main()
