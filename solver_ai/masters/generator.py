"""The generating Master: seeded rules that vary in shape and difficulty, all fit to be played."""

import hashlib
import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, islice, product

from ..cards.deck import Deck
from ..game.master import NamedRule
from ..hypotheses.families import body_families, test_families
from ..hypotheses.phrases import Phrases, blend, listed
from ..hypotheses.selectors import selectors
from ..inference.space.catalogue import listable
from ..rules import nodes as n
from ..rules.lint import lint
from ..rules.rule import Rule, parse_rule
from ..support.errors import InputError
from .rule_lists import MAX_RULES

# Each form's share of the candidates. B is a body, T a test, and O the opposite of the body before it.
FORMS = {
    "B": 0.40,
    "B and B": 0.14,
    "B or B": 0.11,
    "if T then B": 0.09,
    "if T then B else O": 0.08,
    "if T then B else B": 0.10,
    "T == B": 0.01,
    "B and (B or B)": 0.015,
    "B or B and B": 0.015,
    "case": 0.01,
    "pattern": 0.02,
    "set": 0.01,
}
MOST_TRIES = 20_000  # in a row without a new rule, before the deck is taken to have no more


class _Bag:
    """Draws phrases with their odds raised to a power: under 1 favours the rare, over 1 the plain."""

    def __init__(self, phrases: Phrases, power: float, rng: random.Random) -> None:
        self.texts, self.rng = list(phrases), rng
        self.odds = list(accumulate(chance**power for chance in phrases.values()))

    def draw(self) -> str:
        return self.rng.choices(self.texts, cum_weights=self.odds)[0]


class _Inventor:
    def __init__(self, deck: Deck, seed: int) -> None:
        self.deck, self.rng = deck, random.Random(f"rules {seed}")
        # People make a rule of one unusual condition, or of several plain ones.
        bodies = blend(*body_families(deck).values())
        self.wholes, self.bodies = _Bag(bodies, 0.85, self.rng), _Bag(bodies, 1.3, self.rng)
        self.tests = _Bag(blend(*test_families(deck).values()), 1.3, self.rng)
        self.selectors = [one for one in selectors(deck) if one.subject]  # the others are too long to say

    def candidate(self) -> str:
        rng = self.rng
        form = rng.choices(list(FORMS), list(FORMS.values()))[0]
        if form == "B":
            return self.wholes.draw()
        if form == "case":
            [selector] = rng.choices(self.selectors, [one.weight for one in self.selectors])
            return selector.case([self.bodies.draw() for _ in selector.tests])
        if form in ("pattern", "set"):
            return self._list(form)
        text, body = "", ""
        for letter in form:
            body = self.bodies.draw() if letter == "B" else body
            if letter == "O":
                text += f"({n.negated(parse_rule(body, self.deck).node).text})"
            else:
                text += (
                    f"({body})" if letter == "B" else f"({self.tests.draw()})" if letter == "T" else letter
                )
        return text

    def _list(self, form: str) -> str:
        rng = self.rng
        suitable = [a for a in listable(self.deck) if (len(a.values) > 4) == (form == "set")]
        if not suitable:
            return self.bodies.draw()
        attribute = rng.choice(suitable)
        if form == "pattern":
            values = rng.choices(attribute.values, k=rng.randint(3, 6 if len(attribute.values) == 2 else 4))
            return f"card.{attribute.name} repeats [{listed(attribute, values)}]"
        chosen = rng.sample(attribute.values, rng.randint(2, len(attribute.values) // 2))
        return (
            f"card.{attribute.name} in {{{listed(attribute, [v for v in attribute.values if v in chosen])}}}"
        )


def invented_rules(deck: Deck, seed: int) -> Iterator[NamedRule]:
    """Rules without warnings, no two alike in behaviour, until the deck seems to have no more."""
    inventor, texts, behaviours, tries = _Inventor(deck, seed), set[str](), set[int](), 0
    while (tries := tries + 1) <= MOST_TRIES:
        text = inventor.candidate()
        if text in texts:
            continue
        texts.add(text)
        rule = parse_rule(text, deck)
        if rule.fingerprint in behaviours or _remembers_too_much(rule) or _has_idle_part(rule):
            continue
        behaviours.add(rule.fingerprint)
        checked = lint(rule)
        if checked.exact and not checked.warnings:
            tries = 0
            yield NamedRule("rule-" + hashlib.sha256(rule.text.encode()).hexdigest()[:8], rule)


def generate_rules(count: int, seed: int, deck: Deck) -> list[NamedRule]:
    """The first `count` rules of a seed."""
    rules = list(islice(invented_rules(deck, seed), checked_count(count)))
    if len(rules) < count:
        raise InputError.of("masters.too_few_rules", found=len(rules), count=count)
    return rules


def checked_count(count: int) -> int:
    """A number of rules to generate."""
    if not 1 <= count <= MAX_RULES:
        raise InputError.of("masters.bad_count", most=MAX_RULES, count=count)
    return count


def checked_seed(seed: int) -> int:
    """A seed that rounds can be keyed by."""
    if not 0 <= seed < 2**63:
        raise InputError.of("masters.bad_seed", seed=seed)
    return seed


def _remembers_too_much(rule: Rule) -> bool:
    """No table could follow a rule that looks far back in several ways, and linting it takes seconds."""
    far = rule.node.reads - {"card", "prev"}
    if "trail" in far:
        tallies = (part for part in rule.node.walk() if isinstance(part, n.Tally))
        if any(tally.name == "count" and "card" in tally.reads for tally in tallies):
            return True
    alone = not isinstance(rule.node, n.And | n.Or | n.If | n.Case)
    return not alone and (len(far) > 1 or "prev3" in far)


def _has_idle_part(rule: Rule) -> bool:
    """Whether the rule behaves the same with one of its parts cut away."""
    return any(Rule(shorter, rule.deck).fingerprint == rule.fingerprint for shorter in _shortened(rule.node))


def _shortened(node: n.Node) -> Iterator[n.Node]:
    if isinstance(node, n.And | n.Or):
        for place, part in enumerate(node.parts):
            others = node.parts[:place] + node.parts[place + 1 :]
            yield type(node)(others) if len(others) > 1 else others[0]
            yield from (type(node)((*others, shorter)) for shorter in _shortened(part))
    elif isinstance(node, n.If | n.Case):
        yield from node.parts[1:]
        for place, constant in product(range(1, len(node.parts)), (n.TRUE, n.FALSE)):
            if node.parts[place] is not constant:
                yield replace(node, operands=(*node.parts[:place], constant, *node.parts[place + 1 :]))
