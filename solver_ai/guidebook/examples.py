"""The guide's example layouts: lessons that show a rule and refute its nearest rivals."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from ..cards.layout import Layout
from ..game.setup import HouseRules, Setup
from ..inference.hindsight import MEASURING, TIE
from ..inference.teaching import Teacher
from ..rules import nodes as n
from ..rules.machine import values_after
from ..rules.rule import Rule

MAIN_CARDS, ERRORS_WANTED, ERRORS_IN_A_COLUMN = 8, 5, 2
TRIES, MOST_NEIGHBOURS = 4, 24
NEAR = 3.0  # the worth of refuting a likely mistake, where that of any simpler rule is 1


def example_layout(rule: Rule, mistakes: Sequence[Rule] = (), seed: int = 0) -> Layout:
    """The best of some seeded lessons with eight accepted cards, judged by the rivals that it refutes."""
    neighbours = [Rule(node, rule.deck) for node in islice(_neighbours(rule.node), MOST_NEIGHBOURS)]
    near = [one for one in dict.fromkeys([*mistakes, *neighbours]) if one.fingerprint != rule.fingerprint]
    rng = np.random.default_rng([seed, *rule.text.encode()])
    attempts = _lessons(rule, near, rng)
    if all(len(layout.main_trail) < MAIN_CARDS for _, layout in attempts):
        attempts += _lessons(rule, near, rng, thrifty=True)
    return max(attempts, key=lambda attempt: attempt[0])[1]


def _neighbours(node: n.Node) -> Iterator[n.Node]:
    """The rule with one condition always true or always false, or with one limit moved by a step."""
    for place, part in enumerate(node.parts):
        changed = [n.TRUE, n.FALSE] if part.is_condition else []
        if isinstance(part, n.Constant) and type(part.value) is int:
            changed = [n.Constant(k, k, str(k)) for k in (part.number - 1, part.number + 1)]
        for other in (*changed, *islice(_neighbours(part), MOST_NEIGHBOURS)):
            yield replace(node, operands=(*node.parts[:place], other, *node.parts[place + 1 :]))  # type: ignore[type-var]


def _lessons(
    rule: Rule, near: list[Rule], rng: np.random.Generator, thrifty: bool = False
) -> list[tuple[float, Layout]]:
    """Some lessons and their scores. A `thrifty` one puts off a dead end by leaving most cards playable."""
    deck = rule.deck
    teacher = Teacher(
        rule,
        Setup("cooperative", 2, deck, HouseRules(hand_size=1, lives=1)),
        TRIES,
        effort=MEASURING.times(0.25),
    )
    table, rows, every = teacher.table, np.arange(TRIES), np.arange(len(deck.cards))
    standing_near, in_column = np.ones((TRIES, len(near)), bool), np.zeros(TRIES, int)
    alike = (deck.table[:, :, None] == deck.table[:, None]).mean(axis=0)  # [card, card]
    while len(rows):
        standing, trails = teacher.weigher.weigh(rows), (table.main_trail[rows], table.main_length[rows])
        truth, length, laid = standing.truth, trails[1], deck.copies - teacher.left[rows]
        says = np.array([values_after(one.code, deck.table, *trails) != 0 for one in near], bool)
        wrong = says.reshape(len(near), *truth.shape) != truth  # [rival, i, card]
        worth = teacher.worth(rows, standing) + NEAR * np.einsum(
            "in,nic->ic", standing_near[rows], wrong * 1.0
        )
        # Errors are spread along the trail, and one that refutes a rival is always worth its place.
        behind = (table.cards_played[rows] - length) * MAIN_CARDS < ERRORS_WANTED * length
        may_err = (in_column[rows] < ERRORS_IN_A_COLUMN) & ((length > 0) | ~truth.any(axis=1))
        errors = ~truth & may_err[:, None] & ((worth >= 1) | (behind | (length == 0))[:, None])
        sound = truth & (length < MAIN_CARDS)[:, None] & (teacher.left[rows] > 0)
        for i in range(len(rows)) if thrifty else ():
            room = np.array(
                [rule.accepted_after(np.append(trails[0][i, : length[i]], c)).sum() for c in every]
            )
            sound[i] &= room == room[sound[i]].max(initial=0)
        allowed = sound | (errors & (teacher.left[rows] > 0))
        # The opening card is any that the rule accepts, so that no two examples look alike.
        telling = (np.sqrt(worth) + 2 * errors * behind[:, None]) * (length > 0)[:, None]
        scores = telling - 2 * laid - laid @ alike / 4
        cards = np.where(allowed, scores + rng.random(truth.shape) / 2, -np.inf).argmax(axis=1)
        going = np.flatnonzero(allowed.any(axis=1))
        rows, cards, accepted = rows[going], cards[going], truth[going, cards[going]]
        standing_near[rows] &= ~wrong[:, going, cards].T
        in_column[rows] = (in_column[rows] + 1) * ~accepted
        teacher.lay(rows, cards, accepted)
    singled_out = teacher.weigher.weigh(np.arange(TRIES)).lead > TIE
    scores = 4 * table.main_length + 2 * singled_out - standing_near.sum(axis=1)
    return list(zip(scores.tolist(), table.layouts(np.arange(TRIES)), strict=True))
