"""How far `deduce` can be trusted: `python -m experiments.deduction_checks [RULES]`.

It checks other wordings, more effort, lessons for hard rules, and agreement with `bayes` on RULES.
"""

import re
import sys

import numpy as np

import solver_ai
from solver_ai import Rule, estimate
from solver_ai.rules import nodes as n

from .studies.common import rank_correlation

PAIRS, SEED = 100, 12
SYNONYMS = {
    r"(\w+)\.color == red": r"(\1.suit == hearts or \1.suit == diamonds)",
    r"(\w+)\.color == black": r"(\1.suit != hearts and \1.suit != diamonds)",
    r"(\w+)\.parity == even": r"(\1.rank + 1) % 2 == 1",
    r"(\w+)\.parity == odd": r"\1.rank in {1, 3, 5, 7, 9, 11, 13}",
    r"(\w+)\.parity (==|!=) (\w+)\.parity": r"(\1.rank + \3.rank) % 2 \2 0",
    r"(\w+)\.face": r"(14 - \1.rank < 4)",
    r"(\w+)\.rank\b": r"(\1.rank + 0)",
}


def reworded(rule: Rule) -> Rule:
    """The rule with another connective at its top, and roundabout words for its conditions."""
    one, *rest = [f"({part.text})" for part in rule.node.parts] or [""]
    forms: dict[type, str] = {
        n.And: f"if {one} then {' and '.join(rest)} else false",
        n.Or: f"not (not {one} and not ({' or '.join(rest)}))",
    }
    text = forms.get(type(rule.node), f"not not ({rule.text})")
    for pattern, synonym in SYNONYMS.items():
        text = re.sub(pattern, synonym, text)
    return solver_ai.parse_rule(text)


def testing(rules: object, **options: object) -> np.ndarray:
    """[rule] `cards_testing`, with one past the card limit where it is null."""
    found = solver_ai.deduce(rules, workers=None, **options)  # type: ignore[arg-type]
    return np.array([one.cards_testing or (one.setup.last_card or 0) + 1 for one in found])


def main(listed: str) -> None:
    pairs = ((rule, reworded(rule)) for _, rule in solver_ai.generate(2 * PAIRS, seed=SEED))
    kept = [(a, b) for a, b in pairs if a != b and solver_ai.compare(a, b).equivalent][:PAIRS]
    gaps = np.abs(np.subtract(*map(testing, zip(*kept, strict=True))))
    print(f"wordings within a card: {estimate(gaps <= 1):.0%} of {len(gaps)}")
    usual, deeper = testing("published"), testing("published", effort=8)
    print(f"published: median {np.median(usual)}, and {np.median(deeper)} at eight times the effort")
    print(f"  mean change {estimate(deeper - usual):+.2f} of {len(usual)}")
    novel = solver_ai.deduce("novel", workers=None)
    lessons, reasons = np.sum([(bool(one.lesson), bool(one.unrefuted)) for one in novel], axis=0)
    print(f"novel: {lessons} lessons and {reasons} reasons for none, of {len(novel)}")
    rules = solver_ai.load_rules(listed)
    rounds = solver_ai.run(rules=rules, mode="solo", rounds=20 * len(rules), workers=None).rounds
    bayes = rounds.cards.groupby(rounds["round"] % len(rules)).median().to_numpy(float)
    for mode in ("competitive", "solo"):
        own = testing(rules, mode=mode)
        print(
            f"{mode}, against bayes solo: {rank_correlation(own.tolist(), bayes.tolist()):.2f} of {len(own)}"
        )
        for place in np.argsort(-np.abs(own - bayes))[:3]:
            print(f"  {own[place]} against {bayes[place]}: {rules[place].rule}")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "published")
