"""The few thousand rules that people are likeliest to think of with one deck, and the price of any other."""

import hashlib
import math
import os
import pickle
import uuid
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from ..cards.deck import Deck
from ..prior.productions import BODY, TEST, Symbol
from ..prior.situations import sample_of
from ..prior.weights import Derivation
from ..rules import nodes as n
from ..rules.bytecode import bytecode_of
from ..rules.editing import inverted, normalised
from ..rules.nodes import Node
from ..rules.rule import Rule
from ..support.cache import cache_folder, used
from ..support.jit import Array
from . import joining as j
from .literals import UNUSED, literals_of
from .prices import (
    EXCEPTION,
    attended,
    bill_of,
    branch_bill,
    condition_bills,
    grammar_of,
    own_weights,
    switched,
)
from .profile import IDEAS, tariff
from .weighing import cue_of

_OWN = ("prices", "literals", "joining", "repertoire", "weighing")
_SOURCES = (*(f"people/{name}.py" for name in _OWN), "prior/*.py", "rules/*.py", "cards/*.py")


class Repertoire:
    """The rules that are cheapest at the ideas' starting prices. Any profile may then price them.

    So a rule has the same bill in a fit as in play, and the list owes nothing to any fit.
    """

    def __init__(self, deck: Deck) -> None:
        self._listing = tariff({name: idea.start for name, idea in IDEAS.items()})
        arrays = _stored_arrays(deck, self._listing)
        self.deck = deck
        self.trees: list[Node] = pickle.loads(arrays["trees"].tobytes())  # [literal]
        self.forms, self.parts, self.clauses, self.bills = (arrays[name] for name in j.Joined._fields)
        self.codes, self.starts, self.cues = arrays["codes"], arrays["starts"], arrays["cues"]
        meanings = j.allowed_by(self.clauses, arrays["allows"])
        self._places = {meaning.tobytes(): place for place, meaning in enumerate(meanings)}
        self._literals = {meaning.tobytes(): place for place, meaning in enumerate(arrays["allows"])}
        self.rule, self.bill = cache(self._rule), lru_cache(4096)(self._bill)
        self._roles = {BODY: arrays["as_body"], TEST: arrays["as_test"]}
        self._part = lru_cache(4096)(self._part_bill)  # a chain's rest is priced in several ways

    def __len__(self) -> int:
        return len(self.forms)

    def prices(self, profile: Mapping[str, float]) -> Array:
        """[rule] in bits, with the listed rules' chances adding up to 1."""
        return self.bills @ tariff(profile) + self._excess(profile)

    def price(self, rule: Rule, profile: Mapping[str, float]) -> float:
        """The same for any rule, listed or not."""
        return float(self.bill(rule) @ tariff(profile) + self._excess(profile))

    def place(self, rule: Rule) -> int:
        """Where a rule of the same meaning is listed, or -1."""
        return self._places.get(self._meaning(rule.node), -1)

    def literals_in(self, rule: Rule) -> list[int]:
        """Those of a rule's elements that are listed."""
        meanings = (self._meaning(element.condition) for element in rule.elements)
        return [self._literals[meaning] for meaning in meanings if meaning in self._literals]

    def _excess(self, profile: Mapping[str, float]) -> float:
        return float(np.log2(np.exp2(-self.bills @ tariff(profile)).sum()))

    def _rule(self, place: int) -> Rule:
        tree = j.tree_from(self.forms[place], *(self.trees[part] for part in self.parts[place]))
        return Rule(tree, self.deck)

    def _meaning(self, tree: Node) -> bytes:
        return np.packbits(sample_of(self.deck).truths(tree) > 0).tobytes()

    def _bill(self, rule: Rule) -> Array:
        if (place := self.place(rule)) >= 0:
            return self.bills[place]
        tree, single = normalised(rule.node), j.form_bills(grammar_of(self.deck))[j.SINGLE]
        return attended(self._part_bill(tree, BODY) + single, len(tree.attributes))

    def _part_bill(self, tree: Node, role: Symbol) -> Array:
        return min(
            [bill_of(Derivation(UNUSED)), *self._ways(tree, role)], key=lambda bill: bill @ self._listing
        )

    def _ways(self, tree: Node, role: Symbol) -> Iterator[Array]:
        """Bills for a part of a rule: as a listed rule, as one condition, and as its own parts joined."""
        grammar, part = grammar_of(self.deck), self._part
        costs = j.form_bills(grammar)
        meaning = self._meaning(tree)
        if meaning in self._literals and (bill := self._roles[role][self._literals[meaning]])[0] < UNUSED:
            yield bill
            return
        if meaning in self._places:
            yield self.bills[self._places[meaning]] - costs[j.SINGLE]
            return
        yield from condition_bills(grammar.conditions, role, tree)
        costs = {form: cost - costs[j.SINGLE] for form, cost in costs.items()}
        match tree:
            case n.And((a, b)) | n.Or((a, b)):
                yield costs[j.AND if tree.head == "and" else j.OR] + part(a, BODY) + part(b, BODY)
                for x, y in ((a, b), (b, a)) if tree.head == "or" else ():
                    yield branch_bill(costs[j.IF_THEN], part(inverted(x), TEST)) + part(y, BODY)
            case n.If((a, b, n.TRUE)):
                yield branch_bill(costs[j.IF_THEN], part(a, TEST)) + part(b, BODY)
            case n.If((a, b, c)):
                yield branch_bill(costs[j.IF_ELSE], part(a, TEST)) + part(b, BODY) + part(c, BODY)
            case n.Comparison((a, b)) if a.is_condition:
                yield from (
                    branch_bill(costs[j.SAME], part(x, TEST)) + part(y, BODY) for x, y in ((a, b), (b, a))
                )
            case n.Not() | n.Member(negated=True):
                yield part(n.negated(tree), role) + EXCEPTION
        if isinstance(tree, n.If | n.Case) and (whole := grammar.derive(tree)).bits < math.inf:
            yield switched(bill_of(whole)) - j.form_bills(grammar)[j.SINGLE]


@lru_cache(maxsize=8)
def repertoire_of(deck: Deck) -> Repertoire:
    """The repertoire for a deck."""
    return Repertoire(deck)


def _built_arrays(deck: Deck, listing: Array) -> dict[str, Array]:
    grammar = grammar_of(deck)
    literals = literals_of(grammar.conditions, listing)
    codes = [bytecode_of(tree) for tree in literals.trees[::2]]
    return {
        **j.join(literals, grammar, listing)._asdict(),
        "trees": np.frombuffer(pickle.dumps(literals.trees), np.uint8),
        "allows": literals.allows,
        "as_body": literals.as_body,
        "as_test": literals.as_test,
        "codes": np.concatenate(codes).astype(np.int64),
        "starts": np.cumsum([0, *map(len, codes)]),
        "cues": np.array([cue_of(tree.reads) for tree in literals.trees[::2]]),
    }


def _stored_arrays(deck: Deck, listing: Array) -> dict[str, Array]:
    digest = hashlib.sha256((deck.digest + own_weights().digest).encode())
    digest.update(listing.tobytes() + " ".join(IDEAS).encode())
    for source in sorted(file for pattern in _SOURCES for file in Path(__file__).parents[1].glob(pattern)):
        digest.update(source.read_bytes())
    path = cache_folder() / f"space-people-{digest.hexdigest()[:16]}.npz"
    with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), np.load(path) as stored:
        used(path, written=False)
        return dict(stored)
    arrays, partial = _built_arrays(deck, listing), path.with_name(f"{uuid.uuid4().hex}.npz")
    try:
        np.savez(partial, allow_pickle=False, **arrays)
        os.replace(partial, path)
        used(path)
    except OSError:  # a full disk only costs the next run a few seconds
        partial.unlink(missing_ok=True)
    return arrays
