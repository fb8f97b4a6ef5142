"""Putting a hypothesis into the rule language, from ready-made parts: parsing would take ten times longer."""

import pickle
from functools import cache

from ...cards.deck import Deck
from ...hypotheses.phrases import listed
from ...rules import nodes as n
from ...rules.typecheck import checked
from ...support.kernels import Array
from .catalogue import listable
from .tables import ALWAYS, FREE, LAST, MAX_DEPTH, NEVER, PATTERN, SET


class Wording:
    """Words the records of one deck's space."""

    def __init__(self, deck: Deck, arrays: dict[str, Array]) -> None:
        self._opposite = arrays["opposite"].tolist()
        nodes, ends = arrays["nodes"].data, arrays["node_ends"].tolist()
        self.literal = cache(lambda literal: pickle.loads(nodes[ends[literal] : ends[literal + 1]]))
        tests = [tuple(test for test in arms if test)[:-1] for arms in arrays["selectors"].tolist()]
        self._cases = dict(zip(tests, arrays["selector_texts"].tolist(), strict=True))
        self._parsed = cache(lambda text: checked(text, deck))
        self._lists = [f"{a.name} repeats [{listed(a, a.values)}]" for a in listable(deck)]

    def hypothesis(self, record: list[int]) -> n.Node:
        """A record as a rule's node."""
        if record[0] > MAX_DEPTH:
            return self._list(record)
        tests, arms = record[1 : 2 * record[0] : 2], record[2 : 2 * record[0] + 1 : 2]
        literal, rest = self.literal, self.literal(record[LAST])
        if (text := self._cases.get(tuple(tests))) and NEVER not in arms and ALWAYS not in arms:
            case = self._parsed(text)
            assert isinstance(case, n.Case)
            return n.Case((case.operands[0], *map(literal, arms), rest), case.labels)
        for test, arm in zip(reversed(tests), reversed(arms), strict=True):
            if arm == NEVER:
                rest = n.And((literal(self._opposite[test]), rest))
            elif arm == ALWAYS:
                rest = n.Or((literal(test), rest))
            elif arm == FREE:
                rest = n.If((literal(self._opposite[test]), rest, n.TRUE))
            else:
                rest = n.If((literal(test), literal(arm), rest))
        return rest

    def _list(self, record: list[int]) -> n.Node:
        card, prev = (self._parsed(f"{who}.{self._lists[record[1]]}") for who in ("card", "prev"))
        assert isinstance(card, n.Repeats)
        if record[0] == PATTERN:
            places = (record[3 + place // 4] >> 4 * (place % 4) & 15 for place in range(record[2]))
            return n.Repeats(card.parts, tuple(card.pattern[place] for place in places))
        spans = tuple([(value, value) for place, value in enumerate(card.pattern) if record[2] >> place & 1])
        member = n.Member(card.parts, spans)
        return member if record[0] == SET else n.Comparison((member, n.Member(prev.parts, spans)), "!=")
