"""Ideas: up to three of the library's conditions in one of a few forms, and the price of any rule to people.

An idea travels as one integer, made by `idea_of`. Conditions are numbered here in the order in which they
were priced. As in the library, 0 and 1 are `false` and `true`, and opposites differ in the last bit.
"""

import math
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..cards.deck import Deck
from ..inference.guesses import guesses_of
from ..inference.library import ALWAYS, FREE, NEVER, Library, library_of, packed, stored_arrays
from ..inference.records import DEPTH, FIELD, RECORD, predicted
from ..prior import productions
from ..prior.situations import sample_of
from ..prior.weights import GIVEN, Derivation, standard_weights
from ..rules import nodes as n
from ..rules.editing import inverted, moved, normalised
from ..rules.probes import signature, signature_of
from ..rules.rule import Rule
from ..support.jit import Array, inline, kernel, popcount
from .prices import (
    PLACES,
    condition_features,
    features_of,
    grammar_of,
    likeliest_conditions,
    own_weights,
    relation_in,
)
from .profile import IDEAS, Profile, coefficients

BODY, TEST = 0, 1  # the roles of a condition
ROLES = productions.BODY, productions.TEST
LISTED = (300, 4_000), (60, 500)  # [role] subjects that are looked at, and wordings that are kept
CONSTANT_BITS = 6.0  # of "any card" and of "no card"
UNTHINKABLE = 99.0  # bits
MOST_COMMON, MOST_TRIED = 6_000, 20_000  # ideas that are listed, and those of one form that are looked at
IN_SLOTS = {1: None, 2: 200, 3: 30}  # by a form's size, how many of the cheapest conditions are listed in it
# A form's slots. The partner of the last is the same relation the other way round, or its dead end.
A, B, C, PARTNER = 4, 6, 8, 10
MIRRORED, DEAD_END = 1, 2
CONDITION = np.dtype(
    [
        ("literal", np.int64),  # in the library
        ("attributes", np.int64),  # as bits
        ("relation", np.int64),  # shared by those that hold the card against an earlier one in the same way
        ("on_trail", np.int64),  # as a test, it leaves the new card out
        ("mirrored", np.int64),  # its partners; 0 for none
        ("dead_end", np.int64),
    ]
)


class Form(NamedTuple):
    """A way to join conditions."""

    steps: tuple[int, ...]  # as in a record: each test and arm, and then the last literal
    roles: tuple[int, ...]  # [slot]
    choices: str  # that the grammar makes for it: of the first step, and then of `rest` or `else`
    alike: tuple[int, ...] = ()  # slots that may change places
    idea: str = ""
    partner: int = 0


FORMS = {
    "single": Form((A,), (BODY,), "single"),
    "and": Form((A ^ 1, NEVER, B), (BODY, BODY), "and single", (0, 1)),
    "or": Form((A, ALWAYS, B), (BODY, BODY), "or single", (0, 1)),
    "not_both": Form((A ^ 1, ALWAYS, B ^ 1), (BODY, BODY), "and single", (0, 1), "exception"),
    "if_then": Form((A ^ 1, FREE, B), (TEST, BODY), "if_then single"),
    "same": Form((A, B, B ^ 1), (TEST, BODY), "if_else opposite"),
    "only_one": Form((A, B ^ 1, B), (TEST, BODY), "if_else opposite"),
    "mirror": Form((A, B, PARTNER), (TEST, BODY), "if_else opposite", partner=MIRRORED),
    "way_out": Form((A, ALWAYS, PARTNER), (BODY,), "single", idea="way_out", partner=DEAD_END),
    "if_else": Form((A, B, C), (TEST, BODY, BODY), "if_else other single"),
    "and_or": Form((A ^ 1, NEVER, B, ALWAYS, C), (BODY,) * 3, "and or single", (1, 2)),
    "or_and": Form((A, ALWAYS, B ^ 1, NEVER, C), (BODY,) * 3, "or and single", (1, 2)),
    "all": Form((A ^ 1, NEVER, B ^ 1, NEVER, C), (BODY,) * 3, "and and single", (0, 1, 2)),
    "any": Form((A, ALWAYS, B, ALWAYS, C), (BODY,) * 3, "or or single", (0, 1, 2)),
}
NUMBERS = {name: number for number, name in enumerate(FORMS)}
# The same for kernels, by a form's number. A role is -1 past the last slot.
SIZES = np.array([len(form.roles) for form in FORMS.values()])
ROLE_OF = np.array([(*form.roles, -1, -1)[:3] for form in FORMS.values()])
PARTNERS = np.array([form.partner for form in FORMS.values()])
TEMPLATES = np.array(
    [(len(f.steps) // 2, *(*f.steps[:-1], *[0] * 6)[:6], f.steps[-1]) for f in FORMS.values()]
)


@inline
def idea_of(form: int, a: int, b: int, c: int) -> int:
    """A form and the conditions in its slots, as one number."""
    return form | a << 16 | b << 32 | c << 48


@inline
def part(idea: int, slot: int) -> int:
    """The condition in one slot of an idea."""
    return idea >> 16 * (slot + 1) & 0x7FFF


@inline
def partner_of(conditions: Array, idea: int) -> int:
    """The condition that an idea's form adds by itself; 0 if its last condition has no such partner."""
    last = conditions[part(idea, SIZES[idea & 255] - 1)]
    return last["mirrored"] if PARTNERS[idea & 255] == MIRRORED else last["dead_end"]


@inline
def spell(conditions: Array, idea: int, record: Array) -> None:
    """Write an idea as a record of the library's literals."""
    for field in range(RECORD):
        code = TEMPLATES[idea & 255, field]
        if field != DEPTH and code >= A:
            condition = partner_of(conditions, idea) if code == PARTNER else part(idea, code - A >> 1)
            code = conditions[condition]["literal"] ^ code & 1
        record[field] = code


@inline
def interactions(conditions: Array, idea: int) -> tuple[int, int, int, int]:
    """What an idea's conditions do together, which its form charges for.

    That is: attributes past two, one relation used twice, a test of the trail alone, and a missing partner.
    """
    a, b, c = conditions[part(idea, 0)], conditions[part(idea, 1)], conditions[part(idea, 2)]
    attention = max(popcount(a["attributes"] | b["attributes"] | c["attributes"]) - 2, 0)
    echo = a["relation"] != 0 and a["relation"] == b["relation"] and a["literal"] != b["literal"]
    return attention, int(echo), a["on_trail"], int(PARTNERS[idea & 255] and not partner_of(conditions, idea))


@kernel
def spelt(conditions: Array, ideas: Array) -> tuple[Array, Array]:
    """[idea, field] records, and [idea, 5] a 1 followed by the `interactions`."""
    records, terms = np.empty((len(ideas), RECORD), FIELD), np.ones((len(ideas), 5))
    for i in range(len(ideas)):
        spell(conditions, ideas[i], records[i])
        terms[i, 1], terms[i, 2], terms[i, 3], terms[i, 4] = interactions(conditions, ideas[i])
    return records, terms


def form_features(deck: Deck, form: Form) -> Array:
    """[5, feature] those of a form alone, and what each of its `interactions` adds."""
    first, *later = form.choices.split()
    choices = (("rule", first), *(("else" if one in ("opposite", "other") else "rest", one) for one in later))
    bits = sum(grammar_of(deck).bits[choice][option] for choice, option in choices)
    orders = math.factorial(len(form.alike)) * (2 if first == "if_else" else 1)
    own, switch = features_of(Derivation(bits - math.log2(orders), choices), form.idea), features_of(GIVEN)
    if first == "if_else":  # branches on the trail are a switch between situations; on the card, a tangle
        switch[PLACES["switch"]] = 1
        switch[[PLACES["else"], PLACES["opposite"]]] = -own[[PLACES["else"], PLACES["opposite"]]]
    echo = features_of(GIVEN, "echo" if form.alike == (0, 1) else "")
    return np.array(
        [own, features_of(GIVEN, "attention"), echo, switch, features_of(Derivation(UNTHINKABLE))]
    )


STARTING = coefficients({name: idea.start for name, idea in IDEAS.items()})


class Ideas:
    """What people can think of with one deck, and the features by which any profile prices it.

    `common` lists the cheapest ideas, no two of one meaning. Nobody draws from that list: it gives a rule the
    price of its cheapest wording, and the scale on which prices are chances. What is listed goes by the
    starting coefficients, and so owes nothing to any fit.
    """

    def __init__(self, deck: Deck) -> None:
        self.deck, self.library = deck, library_of(deck, standard_weights())
        self.forms = np.array([form_features(deck, form) for form in FORMS.values()])  # [form, 5, feature]
        key = deck.digest + own_weights().digest + self.library.weights.digest + str(STARTING.tolist())
        arrays = stored_arrays(key, self._build, "people/prices.py", "people/ideas.py")
        self.conditions = arrays["conditions"]  # [condition] CONDITION
        self.features = arrays["features"]  # [role, condition, feature]
        self.common, self.common_features = arrays["common"], self.features_of(arrays["common"])
        self._common = {meaning.tobytes(): place for place, meaning in enumerate(arrays["meanings"])}
        self._conditions = {meaning.tobytes(): number for number, meaning in enumerate(arrays["allows"])}
        self.excess, self.rule_features = lru_cache(16)(self._excess), lru_cache(4096)(self._rule_features)
        self._part_features = lru_cache(4096)(self._cheapest_way)  # a chain's rest is priced in several ways

    def rules(self, ideas: Array, fingerprints: Array | None = None) -> list[Rule]:
        """[i] ideas as rules. Their `fingerprints`, if known, needn't be computed again."""
        return guesses_of(self.library).rules(spelt(self.conditions, ideas.copy())[0], fingerprints)

    def features_of(self, ideas: Array) -> Array:
        """[i, feature] for [i] ideas."""
        forms, terms = ideas & 255, spelt(self.conditions, ideas)[1]
        features = sum(terms[:, term, None] * self.forms[forms, term] for term in range(5))
        for roles, conditions in zip(ROLE_OF[forms].T, parts_of(ideas), strict=True):
            features = features + self.features[roles, conditions] * (roles >= 0)[:, None]
        return np.asarray(features)

    def _excess(self, profile: Profile) -> float:
        """The bits to add to every price, so that the chances of the common ideas add up to 1."""
        return float(np.log2(np.exp2(-self.common_features @ coefficients(profile)).sum()))

    def price(self, rule: Rule, profile: Profile) -> float:
        """Any rule's price in bits."""
        return float(self.rule_features(rule) @ coefficients(profile) + self.excess(profile))

    def place(self, rule: Rule) -> int:
        """Where an idea of the same meaning is in `common`, or -1."""
        return self._common.get(self._meaning(rule.node), -1)

    def _rule_features(self, rule: Rule) -> Array:
        """[feature] for any rule."""
        if (place := self.place(rule)) >= 0:
            return self.common_features[place]
        tree = normalised(rule.node)
        features = self._part_features(tree, BODY) + self.forms[0, 0]
        features[PLACES["attention"]] = max(len(tree.attributes) - 2, 0)
        return features

    def _meaning(self, tree: n.Node) -> bytes:
        return packed(sample_of(self.deck).truths(tree) > 0).tobytes()

    def _cheapest_way(self, tree: n.Node, role: int) -> Array:
        ways = [features_of(Derivation(UNTHINKABLE)), *self._ways(tree, role)]
        return min(ways, key=lambda features: features @ STARTING)

    def _ways(self, tree: n.Node, role: int) -> Iterator[Array]:
        """Features for a part of a rule: as listed, as one condition, and as its own parts joined."""
        grammar, meaning, single = grammar_of(self.deck), self._meaning(tree), self.forms[0, 0]

        def joined(name: str, *parts: n.Node) -> Array:
            own = [self._part_features(*pair) for pair in zip(parts, FORMS[name].roles, strict=True)]
            form, _, _, switch, _ = self.forms[NUMBERS[name]]
            return form - single + sum(own) + switch * (own[0][PLACES["trail_test"]] > 0)

        if meaning in self._conditions and self.features[role, self._conditions[meaning], 0] < UNTHINKABLE:
            yield self.features[role, self._conditions[meaning]]
            return
        if meaning in self._common:
            yield self.common_features[self._common[meaning]] - single
            return
        yield from condition_features(grammar.conditions, ROLES[role], tree)
        match tree:
            case n.And((a, b)):
                yield joined("and", a, b)
            case n.Or((a, b)):
                yield from (
                    joined("or", a, b),
                    joined("if_then", inverted(a), b),
                    joined("if_then", inverted(b), a),
                )
            case n.If((a, b, n.TRUE)):
                yield joined("if_then", a, b)
            case n.If((a, b, c)):
                yield joined("if_else", a, b, c)
            case n.Comparison((a, b)) if a.is_condition:
                yield from (joined("same", a, b), joined("same", b, a))
            case n.Not() | n.Member(negated=True):
                yield self._part_features(n.negated(tree), role) + features_of(GIVEN, "exception")
        if isinstance(tree, n.If | n.Case) and (whole := grammar.derive(tree)).bits < math.inf:
            features = features_of(whole)
            if features[PLACES["trail_test"]]:
                features[PLACES["switch"]] = features[PLACES["else"]]
                features[[PLACES["else"], PLACES["opposite"]]] = 0
            yield features - single

    def _build(self) -> dict[str, Array]:
        self.conditions, self.features, allows = _priced_conditions(self.library)
        ideas, prices = map(np.concatenate, zip(*map(self._cheapest_of, NUMBERS.values()), strict=True))
        ideas = ideas[np.argsort(prices, kind="stable")]
        by_literal = np.tile(allows[ALWAYS], (len(self.library.signatures), 1))
        by_literal[self.conditions["literal"]] = allows
        meanings = _allowed(by_literal, spelt(self.conditions, ideas)[0])
        kept = np.sort(np.unique(meanings, axis=0, return_index=True)[1])[:MOST_COMMON]
        listed = {"common": ideas[kept], "meanings": meanings[kept]}
        return {"conditions": self.conditions, "features": self.features, "allows": allows, **listed}

    def _cheapest_of(self, form: int) -> tuple[Array, Array]:
        """One form's cheapest ideas, and their starting prices."""
        orders = np.argsort((self.features @ STARTING).round(6), axis=1, kind="stable")
        slots = [
            orders[role][(orders[role] > ALWAYS) | (form == 0)][: IN_SLOTS[SIZES[form]]]
            for role in ROLE_OF[form, : SIZES[form]]
        ]
        ideas = form + np.sum(
            [grid.ravel() << 16 * slot for slot, grid in enumerate(np.meshgrid(*slots), 1)], axis=0
        )
        prices = (self.features_of(ideas) @ STARTING).round(6)
        cheapest = np.argsort(prices, kind="stable")[: min(MOST_TRIED, (prices < UNTHINKABLE / 2).sum())]
        return ideas[cheapest], prices[cheapest]


ideas_of = lru_cache(maxsize=8)(Ideas)


def parts_of(ideas: Array) -> Array:
    """[slot, i] the conditions of [i] ideas; 0 past the last."""
    return np.array([ideas >> 16 * slot & 0x7FFF for slot in (1, 2, 3)])


@kernel
def _allowed(allows: Array, records: Array) -> Array:
    """[record, word] from [literal, word] the probes that each literal allows."""
    words = np.empty((len(records), allows.shape[1]), np.int64)
    for i in range(len(records)):
        for word in range(allows.shape[1]):
            words[i, word] = predicted(allows[:, word], records[i])
    return words


def _priced_conditions(library: Library) -> tuple[Array, Array, Array]:
    """The library's conditions that come readily to mind: each as CONDITION, its features, and its probes."""
    deck, grammar = library.deck, grammar_of(library.deck).conditions
    literals = {key: literal for literal, key in enumerate(library.signatures.tolist())}
    trees: dict[int, n.Node] = {NEVER: n.FALSE, ALWAYS: n.TRUE}  # by literal
    known = {(BODY, literal): features_of(Derivation(CONSTANT_BITS), "constant") for literal in trees}
    for role in (TEST, BODY):
        for tree, own in likeliest_conditions(grammar, STARTING, ROLES[role], *LISTED[role]):
            literal = literals.get(signature_of(grammar.sample.truths(tree)), 0)
            if literal > FREE + 1 and (role == TEST or "card" in tree.reads):  # else no card could meet it
                trees |= {} if literal in trees else {literal: tree, literal ^ 1: inverted(tree)}
                known.setdefault((role, literal), own)
    unpriced = features_of(Derivation(UNTHINKABLE))
    features = np.array(
        [[known.get((role, literal), unpriced) for literal in trees] for role in (BODY, TEST)]
    )
    numbers = {library.signatures[literal]: number for number, literal in enumerate(trees) if number > ALWAYS}
    relations, ends = {"": 0}, _dead_ends(library, list(trees.items()))
    rows = [
        (
            literal,
            sum(1 << place % 63 for place, name in enumerate(deck.attributes) if name in tree.attributes),
            relations.setdefault(relation_in(tree), len(relations)),
            features[TEST, number, PLACES["trail_test"]] > 0,
            _mirrored(tree, number, numbers, deck),
            ends.get(number, 0),
        )
        for number, (literal, tree) in enumerate(trees.items())
    ]
    allows = packed(np.array([grammar.sample.truths(tree) > 0 for tree in trees.values()]))
    return np.array(rows, CONDITION), features, allows


def _mirrored(tree: n.Node, number: int, numbers: Mapping[int, int], deck: Deck) -> int:
    """The condition that `tree` becomes when the card and the previous one change places."""
    if tree.reads != {"card", "prev"}:
        return 0
    other = numbers.get(signature(moved(tree, {"card": "prev", "prev": "card"}), deck), 0)
    return other if other >> 1 != number >> 1 else 0


def _dead_ends(library: Library, conditions: list[tuple[int, n.Node]]) -> dict[int, int]:
    """For each condition that no card can meet after some cards, the test for those cards.

    A player who sees the dead end supposes that anything goes there, at hardly any cost.
    """
    tabled, after_prev = library.judging.tabled, library.judging.after_prev
    open_after = {
        number: after_prev[tabled[literal], 1:].any(axis=1)
        for number, (literal, tree) in enumerate(conditions)
        if tabled[literal] >= 0 and "prev" in tree.reads
    }
    tests = {
        own.tobytes(): number
        for number, own in open_after.items()
        if "card" not in conditions[number][1].reads
    }
    return {number: tests.get((~own).tobytes(), 0) for number, own in open_after.items()}
