"""Example layouts that teach a rule: each card is there to refute some other reading of it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from ..cards.layout import Layout
from ..inference.library import simple_conditions
from ..rules import nodes as n
from ..rules.rule import Rule

MAIN_CARDS, ERRORS_WANTED, ERRORS_IN_A_COLUMN = 8, 5, 2
TRIES, MOST_NEIGHBOURS = 16, 24
NEAR, FAR = 10.0, 1.0  # the worth of refuting a likely mistake, and any simple rule


def example_layout(rule: Rule, mistakes: Sequence[Rule] = (), seed: int = 0) -> Layout:
    """The best of some seeded layouts, judged by the rival rules that it refutes."""
    neighbours = [Rule(node, rule.deck) for node in islice(_neighbours(rule.node), MOST_NEIGHBOURS)]
    rivals = dict.fromkeys(simple_conditions(rule.deck), FAR) | dict.fromkeys([*mistakes, *neighbours], NEAR)
    rivals = {rival: worth for rival, worth in rivals.items() if rival.fingerprint != rule.fingerprint}
    rng = np.random.default_rng([seed, *rule.text.encode()])
    attempts = [_lay_out(rule, rivals, rng) for _ in range(TRIES)]
    if all(len(layout.main_trail) < MAIN_CARDS for _, layout in attempts):
        attempts.append(_lay_out(rule, rivals, rng, thrifty=True))
    return max(attempts, key=lambda attempt: attempt[0])[1]


def _neighbours(node: n.Node) -> Iterator[n.Node]:
    """The rule with one condition always true or always false, or with one limit moved by a step."""
    for place, part in enumerate(node.parts):
        changed = [n.TRUE, n.FALSE] if part.is_condition else []
        if isinstance(part, n.Constant) and type(part.value) is int:
            changed = [n.Constant(k, k, str(k)) for k in (part.number - 1, part.number + 1)]
        for other in (*changed, *islice(_neighbours(part), MOST_NEIGHBOURS)):
            yield replace(node, operands=(*node.parts[:place], other, *node.parts[place + 1 :]))  # type: ignore[type-var]


def _lay_out(
    rule: Rule, rivals: dict[Rule, float], rng: np.random.Generator, thrifty: bool = False
) -> tuple[float, Layout]:
    """One layout and its score. A `thrifty` one puts off a dead end by leaving the most cards playable."""
    deck, others = rule.deck, list(rivals)
    cards, verdicts, trail = list[int](), list[bool](), list[int]()
    left = np.array(deck.copies)
    seen = np.zeros(len(deck.cards))  # [card] how much it resembles the cards already laid
    standing = np.array(list(rivals.values()))  # [rival] its worth, or 0 once it is refuted
    accepts = np.zeros((len(others), len(deck.cards)), bool)  # [rival, card] after the trail

    def ask_rivals() -> None:
        before = np.array(trail, np.uint8)
        for place in np.flatnonzero(standing).tolist():
            accepts[place] = others[place].accepted_after(before)

    def play(accepted: bool, least_worth: float = 0.0) -> bool:
        before = np.array(trail, np.uint8)
        allowed = (rule.accepted_after(before) == accepted) & (left > 0)
        wrong = accepts != accepted
        worth = standing @ wrong
        allowed &= worth >= least_worth
        if not allowed.any():
            return False
        if thrifty and accepted:
            room = np.array([rule.accepted_after(np.append(before, c)).sum() for c in range(len(seen))])
            allowed &= room == room[allowed].max()
        repeated = left < deck.copies
        card = int(
            np.argmax(np.where(allowed, worth - seen - NEAR * repeated + 2 * rng.random(len(seen)), -np.inf))
        )
        standing[wrong[:, card]] = 0
        cards.append(card)
        verdicts.append(accepted)
        trail.extend([card] * accepted)
        left[card] -= 1
        seen[:] += (deck.table == deck.table[:, [card]]).mean(axis=0)
        if accepted:
            ask_rivals()
        return True

    ask_rivals()
    while len(trail) < MAIN_CARDS and play(True):
        # Errors are spread along the trail, and one that refutes a likely mistake is always worth its place.
        behind = verdicts.count(False) * MAIN_CARDS < ERRORS_WANTED * len(trail)
        if play(False, 0.0 if behind else NEAR):
            play(False, NEAR)
    for _ in range(0 if trail else ERRORS_IN_A_COLUMN):  # a rule that no card can open
        play(False)
    refuted = sum(rivals.values()) - standing.sum()
    score = refuted + 2 * NEAR * len(trail) + 2 * min(verdicts.count(False), ERRORS_WANTED) - len(cards) / 10
    return score, Layout(tuple(deck.cards[card] for card in cards), tuple(verdicts), deck)
