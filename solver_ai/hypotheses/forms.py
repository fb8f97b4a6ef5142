"""How conditions make a rule: a chain of `and`, `or` and `if`, or one `case`.

A branch that follows another may be its opposite, say something else of the same subject, or be unrelated.
"""

import math
from collections.abc import Iterator
from functools import lru_cache

from .conditions import Conditions
from .derivations import IMPOSSIBLE, Derivation, either
from .productions import BODY, TEST
from .selectors import Selector, selectors_of
from .subjects import Dice
from .trees import TRUE, Tree, head, is_condition, negated

STEPS = ("single", "and", "or", "if_then", "if_else")
CHOICES = {
    "rule": (*STEPS, "case"),
    "rest": STEPS,  # of a chain, after its first step
    "else": ("opposite", "alike", "other"),
    "arm": ("free", "alike", "other"),  # of a `case`; a free one accepts any card
}


class Forms:
    """One deck's whole rules under some weights."""

    def __init__(self, conditions: Conditions) -> None:
        self.conditions, self.selectors = conditions, selectors_of(conditions.deck)
        offered = CHOICES | {"selector": tuple(self.selectors)}
        self.bits = {choice: conditions.weights.bits(choice, options) for choice, options in offered.items()}
        self.derive = lru_cache(2_000)(self._derive)

    def selector_bits(self) -> Iterator[tuple[Selector, Derivation]]:
        """Each selector, with its cost."""
        for name, selectors in self.selectors.items():
            way = self._taking("selector", name).then(Derivation(math.log2(len(selectors))))
            yield from ((selector, way) for selector in selectors)

    def draw(self, dice: Dice, choice: str = "rule") -> Tree:
        """A random rule."""
        conditions, step = self.conditions, self._choose(choice, dice)
        if step == "single":
            return conditions.draw_condition(BODY, dice)
        if step in ("and", "or"):
            return step, conditions.draw_condition(BODY, dice), self.draw(dice, "rest")
        if step == "case":
            return self._draw_case(dice)
        test = conditions.draw_condition(TEST, dice)
        if step == "if_then":
            return "if", test, self.draw(dice, "rest"), TRUE
        subject = conditions.draw(BODY, dice)
        then, branch = conditions.draw_about(subject, dice), self._choose("else", dice)
        if branch == "other":
            return "if", test, then, self.draw(dice, "rest")
        return (
            "if",
            test,
            then,
            negated(then) if branch == "opposite" else conditions.draw_about(subject, dice),
        )

    def _draw_case(self, dice: Dice) -> Tree:
        selector, conditions = (
            dice.pick((one, way.bits) for one, way in self.selector_bits()),
            self.conditions,
        )
        subject, bodies = None, []
        for _ in selector.labels:
            arm = self._choose("arm", dice)
            if arm == "other" or (arm == "alike" and subject is None):
                subject = conditions.draw(BODY, dice)
            bodies.append(TRUE if arm == "free" else conditions.draw_about(subject, dice))
        return selector.case(bodies)

    def _choose(self, choice: str, dice: Dice) -> str:
        return dice.pick(self.bits[choice].items())

    def _taking(self, choice: str, option: str) -> Derivation:
        return Derivation(self.bits[choice].get(option, math.inf), ((choice, option),))

    def _derive(self, tree: Tree, choice: str = "rule") -> Derivation:
        """The ways to a rule, with its operands in either order."""
        return either(self._taking(choice, step).then(way) for step, way in self._ways(tree))

    def _ways(self, tree: Tree) -> Iterator[tuple[str, Derivation]]:
        body, test = (
            lambda part, role=role: self.conditions.derive_condition(role, part) for role in (BODY, TEST)
        )
        yield "single", body(tree)
        match tree:
            case ("and" | "or" as step, left, right):
                yield step, body(left).then(self.derive(right, "rest"))
                if head(right) != step:
                    yield step, body(right).then(self.derive(left, "rest"))
            case ("not", ("and" | "or", *_) as inner):
                yield from list(self._ways(negated(inner)))[1:]
            case ("if", condition, then, otherwise) if otherwise == TRUE:
                yield "if_then", test(condition).then(self.derive(then, "rest"))
            case ("if", condition, then, otherwise):
                yield "if_else", test(condition).then(self._branches(then, otherwise))
                yield "if_else", test(negated(condition)).then(self._branches(otherwise, then))
            case ("==" | "!=" as sign, left, right) if is_condition(left, self.conditions.deck):
                for one, other in ((left, right), (right, left)):
                    then = other if sign == "==" else negated(other)
                    yield "if_else", test(one).then(body(then), self._taking("else", "opposite"))
            case ("case", subject, (_, *arms)):
                yield "case", self._case(subject, arms)

    def _branches(self, then: Tree, otherwise: Tree) -> Derivation:
        conditions, first = self.conditions, self.conditions.derive_condition(BODY, then)
        ways = [first.then(self._taking("else", "other"), self.derive(otherwise, "rest"))]
        if conditions.sample.signature(negated(then)) == conditions.sample.signature(otherwise):
            ways.append(first.then(self._taking("else", "opposite")))
        return either([*ways, first.then(self._taking("else", "alike"), self._alike(then, otherwise))])

    def _alike(self, earlier: Tree, body: Tree) -> Derivation:
        """The ways to say `body` of the subject of `earlier`."""
        subjects = self.conditions.readings(earlier)
        said = (way for subject, way in self.conditions.readings(body).items() if subject in subjects)
        return min(said, key=lambda way: way.bits, default=IMPOSSIBLE)

    def _case(self, subject: Tree, arms: list[Tree]) -> Derivation:
        labels = {label for _, label, _ in arms} - {"else"}
        way = either(
            way
            for selector, way in self.selector_bits()
            if selector.subject == subject
            and len(selector.labels) >= len(arms)
            and labels <= {("list", label) for label in selector.labels}
        )
        earlier = None
        for _, _, body in arms:
            if body == TRUE:
                way = way.then(self._taking("arm", "free"))
                continue
            fresh = self.conditions.derive_condition(BODY, body)
            alike = fresh if earlier is None else self._alike(earlier, body)
            ways = self._taking("arm", "other").then(fresh), self._taking("arm", "alike").then(alike)
            way, earlier = way.then(either(ways)), body
        return way
