"""`tree`: fits a decision tree to the cards on the table, and reads it back as a rule."""

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier

from solver_ai import Card, Draw, Guess, Investigator, View, parse_rule, simple_conditions

from .options import PEOPLES_SUITES

CARDS_PER_LEAF = 2  # of evidence before a tree is worth a guess; a lone player wants more


class Tree(Investigator):
    """Induces rules with CART (Breiman, Friedman, Olshen and Stone, 1984) over simple conditions on cards."""

    shares_grammar, fitted_to = True, PEOPLES_SUITES  # by way of `simple_conditions`

    def __init__(self) -> None:
        self.features: dict[int, NDArray[np.float32]] = {}  # length of the main trail to [card, condition]
        self.random_state = np.random.RandomState()  # seeding one is much quicker than making one

    def features_after(self, view: View, length: int) -> NDArray[np.float32]:
        if length not in self.features:
            trail = np.array([card.index for card in view.main_trail[:length]])
            self.features[length] = np.array(
                [c.accepted_after(trail) for c in simple_conditions(view.deck)], np.float32
            ).T
        return self.features[length]

    def fit(self, view: View) -> DecisionTreeClassifier:
        lengths = np.cumsum([0, *view.layout.accepted]).tolist()
        rows = [
            self.features_after(view, length)[card.index]
            for card, length in zip(view.layout.cards, lengths, strict=False)
        ]
        self.random_state.seed(view.rng.integers(2**31))
        tree = DecisionTreeClassifier(max_depth=3, random_state=self.random_state)
        with config_context(skip_parameter_validation=True):  # the checks take far longer than the fit
            return tree.fit(np.array(rows), np.array(view.layout.accepted), check_input=False)

    def play(self, view: View) -> Card:
        hand = self.features_after(view, len(view.main_trail))[[card.index for card in view.hand]]
        wanted = 2 * len(view.main_trail) <= view.cards_played  # a tree learns best from balanced classes
        expected = self.fit(view).predict(hand, check_input=False)
        return view.hand[np.argmax((expected == wanted) + view.rng.random(len(hand)))]

    def act(self, view: View) -> Draw | Guess:
        most_leaves = view.cards_played // (CARDS_PER_LEAF * (1 if view.setup.traits.race else 3))
        if not view.final and (most_leaves < 2 or len(view.hand) < 2):
            return Draw()
        tree = self.fit(view)
        if not view.final and not 2 <= tree.get_n_leaves() <= most_leaves:
            return Draw()
        rule = parse_rule(self.text(view, tree, 0), view.deck)
        new = all(guess.rule.fingerprint != rule.fingerprint for guess in view.guesses)
        return Guess(rule) if new else Draw()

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
