"""The interface for priors, and the standard one: a probabilistic context-free grammar for any deck."""

import math
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from ..cards.deck import Deck
from ..cards.deck_files import DeckLike, load_deck
from ..rules.bounds import may_overflow
from ..rules.editing import normalised
from ..rules.rule import Rule, parse_rule
from ..rules.typecheck import check_length
from ..support.errors import InputError
from ..support.outputs import write_output
from .conditions import Conditions, Dice, TooLong
from .forms import Forms
from .productions import BODY
from .weights import Weights, read_weights, standard_weights

VERSION = 2  # raise it when a change to the code alters what rules cost
SMOOTHING = 1.0  # each option is counted so often before any rule is seen
PASSES = 3  # of a fit; each reads the rules by the last one's weights
FEWEST_BITS = 16.0  # a lower limit on a drawing might never be met
Rng = np.random.Generator | int | None


class Prior:
    """How likely each rule is before any card is seen. Subclass it, and give it to `Belief` or to `bayes`."""

    def bits(self, rule: Rule) -> float:
        """Minus the base-2 logarithm of the rule's probability; `math.inf` rules it out."""
        raise NotImplementedError("a prior needs a bits method")


class Grammar(Prior):
    """Scores, samples and mutates rules. `weights` is a file from `save`; by default, the standard ones."""

    def __init__(self, weights: str | os.PathLike[str] | Weights | None = None) -> None:
        if not isinstance(weights, Weights):
            weights = standard_weights() if weights is None else read_weights(weights)
        self.weights = weights

    def __repr__(self) -> str:
        return f"Grammar({self.weights.digest})"

    @classmethod
    def fit(
        cls,
        rules: Iterable[Rule | str | tuple[str, Rule]],
        smoothing: float = SMOOTHING,
        deck: DeckLike = None,
    ) -> "Grammar":
        """Fit weights by counting the choices in these rules' derivations. Texts are parsed for `deck`."""
        if isinstance(rules, str | os.PathLike):
            raise InputError.of("hypotheses.not_a_list", given=os.fspath(rules))
        if not smoothing > 0:
            raise InputError.of("hypotheses.bad_smoothing", smoothing=smoothing)
        parsed = [parse_rule(rule[1] if isinstance(rule, tuple) else rule, deck) for rule in rules]
        weights = Weights({}, smoothing)
        for _ in range(PASSES):
            counts: dict[str, dict[str, float]] = {}
            for rule in parsed:
                for choice, option in forms_of(rule.deck, weights).derive(normalised(rule.node)).choices:
                    options = counts.setdefault(choice, {})
                    options[option] = options.get(option, 0.0) + 1
            weights = Weights(counts, smoothing)
        return cls(weights)

    def save(self, path: str | os.PathLike[str], about: str = "") -> None:
        """Write the weights as JSON."""
        write_output({Path(path): self.weights.text(about).encode()}, "grammar")

    def bits(self, rule: Rule | str) -> float:
        """The rule's description length as it is worded, but for synonyms and the order of operands."""
        rule = parse_rule(rule)
        return forms_of(rule.deck, self.weights).derive(normalised(rule.node)).bits

    def sample(self, rng: Rng = None, deck: DeckLike = None, most_bits: float = math.inf) -> Rule:
        """A random rule, perhaps unplayable, whose choices take up to `most_bits`, or 16 if that is more."""
        forms = forms_of(load_deck(deck), self.weights)
        return _first_sound(partial(_drawn, forms), rng, max(most_bits, FEWEST_BITS))

    def mutate(self, rule: Rule | str, rng: Rng = None) -> Rule:
        """The rule with one of its conditions, perhaps the whole, drawn anew."""
        rule = parse_rule(rule)
        return _first_sound(partial(_regenerated, rule, forms_of(rule.deck, self.weights)), rng)


@lru_cache(maxsize=8)
def forms_of(deck: Deck, weights: Weights) -> Forms:
    """The grammar for one deck."""
    return Forms(Conditions(deck, weights))


def _drawn(forms: Forms, dice: Dice) -> Rule:
    """Sample a rule. Parsing is slow, so only a tree that may be ill-typed or overflow is parsed."""
    tree, deck = forms.draw(dice), forms.conditions.deck
    if dice.well_typed and not may_overflow(tree, deck):
        check_length(tree)
        return Rule(tree, deck)
    parsed = parse_rule(tree.text, deck)
    return Rule(tree, deck) if parsed.text == tree.text else parsed


def _regenerated(rule: Rule, forms: Forms, dice: Dice) -> Rule:
    """Subtree regeneration (Goodman et al., 2008)."""
    parts = list(rule.walk())
    if not (place := dice.randrange(len(parts))):
        return _drawn(forms, dice)
    fresh = forms.conditions.draw_condition(BODY, dice)
    return rule.replace(parts[place], fresh.text, occurrence=parts[:place].count(parts[place]))


def _first_sound(draw: Callable[[Dice], Rule], rng: Rng, most_bits: float = math.inf) -> Rule:
    """Rejection sampling: the first sample that the rule language allows."""
    rng = np.random.default_rng(rng)
    while True:
        with suppress(TooLong, InputError, RecursionError):
            return draw(Dice(int(rng.integers(2**63)), most_bits))


def prior_version() -> str:
    """The standard weights' digest and the grammar's version, by which runs know their prior."""
    return f"{standard_weights().digest}-{VERSION}"
