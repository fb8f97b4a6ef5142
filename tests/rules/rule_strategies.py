"""Random rules in every form of the language, on a deck small enough for brute force."""

import random
from functools import cache
from itertools import product

from hypothesis import strategies as st

from solver_ai import load_deck


def tiny_deck(copies):
    cards = [("red", 1), ("red", 3), ("blue", 2)]
    return load_deck(
        {
            "cards": [
                {"color": color, "number": number, "copies": count}
                for (color, number), count in zip(cards, copies, strict=True)
            ],
            "derived": {"big": {"from": "number", "values": [False, True, True]}},
        }
    )


@cache
def all_trails(deck, longest):
    return tuple(trail for length in range(longest + 1) for trail in product(deck.cards, repeat=length))


class Writer:
    """Writes rules from a random source. Parts come back often, so that two rules are often close."""

    def __init__(self, rng, cards, counters):
        self.rng, self.cards, self.counters = rng, cards, counters

    def pick(self, *choices):
        return self.rng.choice(choices)

    def card(self, inside):
        return self.pick("card", *self.cards, *["it"] * (4 * inside))

    def color(self, inside):
        return self.pick("red", "blue", f"{self.card(inside)}.color", f"{self.card(inside)}.color")

    def number(self, depth, inside=False):
        def part():
            return self.number(depth - 1, inside)

        def test(inside=inside):
            return self.condition(depth - 1, inside)

        forms = [lambda: f"{self.card(inside)}.number"] * 2 + [lambda: str(self.rng.randint(-1, 4))]
        forms += [lambda: "position"] * self.counters
        if depth > 0:
            forms += [
                lambda: f"{part()} {self.pick(*'+-*%')} {part()}",
                lambda: f"({part()} {self.pick(*'+-*')} {part()}) % {self.pick(2, 3, -2)}",
                lambda: f"{self.pick('abs', '-', '')}({part()})",
                lambda: f"{self.pick('min', 'max', 'gcd')}({part()}, {part()})",
                lambda: f"(if {test()} then {part()} else {part()})",
                lambda: f"case {self.card(inside)}.color {{red: {part()}, blue: {part()}}}",
            ]
            forms += [
                lambda: f"count({test(True)})",
                lambda: f"streak({test(True)})",
                lambda: f"total({self.number(depth - 1, True)})",
            ] * (2 * self.counters)
        return self.pick(*forms)()

    def condition(self, depth, inside=False):
        def part():
            return self.condition(depth - 1, inside)

        def number():
            return self.number(min(depth, 2), inside)

        forms = [
            lambda: f"{self.card(inside)}.big",
            lambda: f"{self.card(inside)}.color {self.pick('==', '!=')} {self.color(inside)}",
            lambda: (
                f"{number()} {self.pick('==', '!=', '<', '<=', '>', '>=')} {self.number(depth - 1, inside)}"
            ),
            lambda: f"{number()} {self.pick('in', 'not in')} {self.pick('1..2', '{0, 3}', '{-1..1, 4}')}",
            lambda: self.pick(
                f"prime({number()})", f"card.number follows {self.pick([1, 2, 3], [2, 1], [1, 1, 3])}"
            ),
        ]
        forms += [
            lambda: self.pick(
                f"{self.card(inside)}.color repeats [red, red, blue]", f"{number()} repeats [1, 2]"
            )
        ] * self.counters
        if depth > 0:
            truth = self.pick("true", "false")
            forms += [
                lambda: f"{part()} and {part()}",
                lambda: f"{part()} or {part()}",
                lambda: self.pick("not {}", "not ({})").format(part()),
                lambda: f"({part()}) {self.pick('==', '!=')} ({part()})",
                lambda: f"(if {part()} then {part()}{self.pick('', f' else {part()}')})",
                lambda: f"case {number()} {{1: {part()}, {{0, 2..3}}: {part()}, else: {truth}}}",
            ]
        return self.pick(*forms)()


def writers(cards=("prev", "prev2", "prev3", "first"), counters=True):
    """Each looks at a few of `cards`, and some at nothing that counts."""

    def writer(seed):
        rng = random.Random(seed)
        return Writer(rng, rng.choices(cards, k=rng.randint(1, 2)), counters and rng.random() < 0.6)

    return st.integers(0, 2**32).map(writer)


def rules(**kinds):
    return writers(**kinds).map(lambda writer: writer.condition(writer.pick(1, 2, 2, 3)))


def pairs(**kinds):
    """A secret, and a guess that shares a part with it."""

    def pair(writer):
        shared, one, other = (f"({writer.condition(writer.pick(0, 1, 2))})" for _ in range(3))
        forms = ("{0}", "{0} and {1}", "{0} or {1}", "not (not {0} or {1})", "if {1} then {0} else {2}")
        return writer.pick(*forms).format(shared, one, other), writer.pick(*forms).format(shared, other, one)

    return writers(**kinds).map(pair)
