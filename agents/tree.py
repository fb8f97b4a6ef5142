"""Fits a decision tree to the cards on the table, and reads it back as a rule."""

import numpy as np
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeClassifier

from solver_ai import Card, Draw, Guess, Investigator, View, parse_rule, simple_conditions

CARDS_PER_LEAF = 2  # of evidence before a tree is worth a guess; a lone player wants more


class Tree(Investigator):
    """Induces rules with CART (Breiman, Friedman, Olshen and Stone, 1984) over simple conditions on cards."""

    def __init__(self) -> None:
        self.features: dict[int, NDArray[np.bool_]] = {}  # length of the main trail to [card, condition]

    def after(self, view: View, length: int) -> NDArray[np.bool_]:
        if length not in self.features:
            trail = np.array([card.index for card in view.main_trail[:length]])
            self.features[length] = np.array(
                [c.accepted_after(trail) for c in simple_conditions(view.deck)]
            ).T
        return self.features[length]

    def fit(self, view: View) -> DecisionTreeClassifier:
        lengths = np.cumsum([0, *view.layout.accepted]).tolist()
        rows = [
            self.after(view, length)[card.index]
            for card, length in zip(view.layout.cards, lengths, strict=False)
        ]
        return DecisionTreeClassifier(max_depth=3, random_state=view.rng.integers(2**31)).fit(
            rows, view.layout.accepted
        )

    def play(self, view: View) -> Card:
        hand = self.after(view, len(view.main_trail))[[card.index for card in view.hand]]
        wanted = 2 * len(view.main_trail) <= view.cards_played  # a tree learns best from balanced classes
        return view.hand[np.argmax((self.fit(view).predict(hand) == wanted) + view.rng.random(len(hand)))]

    def act(self, view: View) -> Draw | Guess:
        tree = self.fit(view)
        needed = CARDS_PER_LEAF * tree.get_n_leaves() * (1 if view.setup.traits.race else 3)
        ready = tree.get_n_leaves() > 1 and view.cards_played >= needed and len(view.hand) > 1
        rule = parse_rule(self.text(view, tree, 0), view.deck)
        new = all(guess.rule.fingerprint != rule.fingerprint for guess in view.guesses)
        return Guess(rule) if (ready or view.final) and new else Draw()

    def text(self, view: View, tree: DecisionTreeClassifier, node: int) -> str:
        nodes = tree.tree_
        if nodes.children_left[node] < 0:
            return str(tree.classes_[nodes.value[node].argmax()]).lower()
        test = simple_conditions(view.deck)[nodes.feature[node]].text
        no, yes = (
            self.text(view, tree, child[node]) for child in (nodes.children_left, nodes.children_right)
        )
        if {yes, no} == {"true", "false"}:
            return test if yes == "true" else f"not ({test})"
        return yes if yes == no else f"if {test} then ({yes}) else ({no})"
