"""The simplest agent, whose rounds show what the simple interface itself costs."""

from solver_ai import Card, Investigator, View


class FirstCard(Investigator):
    """Plays its first card, and draws."""

    def play(self, view: View) -> Card:
        return view.hand[0]
