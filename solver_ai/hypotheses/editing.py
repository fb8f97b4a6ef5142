"""Random edits of a rule's tree: regrowing a subtree (Goodman et al., 2008), and smaller steps."""

from collections.abc import Iterator

from .forms import Forms
from .productions import ANY_NUMBER, BODY, TEST, Symbol
from .subjects import Dice
from .trees import Tree, features, head, is_condition, parts

Path = tuple[int, ...]


def edited(tree: Tree, forms: Forms, dice: Dice) -> Tree:
    """The tree with one of its parts changed. Its types may no longer agree."""
    path, part = dice.choice(list(_places(tree, ())))
    return _with(tree, path, _instead_of(part, forms, dice))


def _instead_of(part: Tree, forms: Forms, dice: Dice) -> Tree:
    conditions, deck = forms.conditions, forms.conditions.deck
    if is_condition(part, deck):
        inner = [one for one in parts(part) if is_condition(one, deck)]
        move = dice.choice(["body", "test", "rule", "and", "or", "if", "drop" if inner else "body"])
        if move in ("body", "test"):
            return conditions.draw_condition(BODY if move == "body" else TEST, dice)
        if move in ("rule", "drop"):
            return forms.draw(dice) if move == "rule" else dice.choice(inner)
        if move == "if":
            return "if", conditions.draw_condition(TEST, dice), conditions.draw_condition(BODY, dice), part
        return move, part, conditions.draw_condition(BODY, dice)
    if isinstance(part, int) and dice.random() < 0.8:
        return part + dice.choice([-3, -2, -1, -1, 1, 1, 2, 3])
    if isinstance(part, str):
        return dice.choice([*deck.word_numbers] or [part])
    kinds = {name: deck.attributes[name].kind for _, name in sorted(features(part))}
    if head(part) == "." and kinds[part[2]] != "number":
        return ".", dice.choice(["card", "prev", "prev2", "prev3", "first"]), part[2]
    numbers = [name for name in kinds or deck.attributes if deck.attributes[name].kind == "number"]
    if not numbers or dice.random() < 0.1:
        return conditions.draw(ANY_NUMBER, dice)
    fresh = conditions.draw(Symbol(dice.choice(["own", "other"]), dice.choice(numbers)), dice)
    return fresh if dice.random() < 0.6 else (dice.choice("+-*%"), part, fresh)


def _places(tree: Tree, path: Path) -> Iterator[tuple[Path, Tree]]:
    if head(tree) not in ("list", "arm", "..") and tree != "else":
        yield path, tree
    for place, part in enumerate(parts(tree), 1):
        yield from _places(part, (*path, place))


def _with(tree: Tree, path: Path, new: Tree) -> Tree:
    return (*tree[: path[0]], _with(tree[path[0]], path[1:], new), *tree[path[0] + 1 :]) if path else new
