"""One round of Solver with lists and loops, written from the rulebook: the oracle for the batch engine.

Its Master only answers guesses at rules that look no further than `prev` and whether the position is odd.
"""

from functools import cache
from itertools import cycle

from tests.rules import plain_rules
from tests.rules.plain_rules import accepts, read, value

HOUSE_RULES = {
    **{"hand_size": None, "card_limit": None, "lives": 8, "solver_points": 3, "verdict_points": 3},
    **{"brackets": (8, 16), "bracket_points": (1, 3, 5), "opening_counts": True, "guess_discards": 0},
    **{"last_card_guess": True, "public_guesses": True, "feedback": "exact", "verdict_when": "always"},
    "guess_test": "exact",
}


def shortened(trail):
    """A trail of two cards at most with the same last card and the same parity of length."""
    return trail[-1:] * (2 - len(trail) % 2)


@cache
def short_trails(deck):
    return ((), *((card,) * length for card in deck.cards for length in (1, 2)))


@cache
def works_the_same(secret, guess, deck, start):
    trails = [start]
    for trail in trails:
        for card in deck.cards:
            accepted = accepts(secret, card, trail)
            if accepted != accepts(guess, card, trail) and any(
                value(rule, card, other) for other in short_trails(deck) for rule in (secret, guess)
            ):
                return False
            if accepted and (longer := shortened((*trail, card))) not in trails:
                trails.append(longer)
    return True


@cache
def feedback_card(secret, guess, deck, generous):
    if works_the_same(secret, guess, deck, ()):
        return "correct"
    return plain_rules.feedback(secret, guess, deck, short_trails(deck), generous)


class PlainRound:
    """`pile` is the shuffled deck, top first. `player` has `play(sight)` and `act(sight)`."""

    def __init__(self, secret, deck, pile, mode, players, player, **house_rules):
        self.secret, self.deck, self.pile = read(secret, deck), deck, list(pile)
        self.mode, self.player, self.house = mode, player, HOUSE_RULES | house_rules
        hand_size = self.house["hand_size"] or (8 if mode in ("casual", "competitive") else 12)
        self.hands = [self.take(hand_size) for _ in range(players - 1)]
        self.lives = self.take(self.house["lives"] if mode == "cooperative" else 0)
        self.swapped = [mode == "solo"] * len(self.hands)
        self.layout, self.main_trail, self.guesses, self.turns = [], (), [], []
        self.winner, self.final = None, False
        if mode == "solo" and any(accepts(self.secret, card, ()) for card in self.pile):
            while not accepts(self.secret, self.pile[0], ()):
                self.take(1)
        self.lay(None, *self.take(1))
        self.end = self.play_out()

    def take(self, count):
        taken, self.pile = self.pile[:count], self.pile[count:]
        return taken

    def lay(self, seat, card):
        accepted = accepts(self.secret, card, self.main_trail)
        self.main_trail += (card,) * accepted
        self.layout.append((card, accepted))
        self.log(seat, card=card.code, accepted=accepted)

    def log(self, seat, **known):
        blank = dict.fromkeys(["card", "accepted", "action", "guess", "feedback", "hand_size"])
        self.turns.append({"turn": len(self.turns), "seat": seat, **blank, **known})

    def sight(self, seat):
        return {
            "seat": seat,
            "hand": tuple(self.hands[seat]),
            "layout": tuple(self.layout),
            "guesses": tuple(g for g in self.guesses if self.house["public_guesses"] or g[0] == seat),
            "hand_sizes": tuple(map(len, self.hands)),
            "can_swap": bool(self.hands[seat]) and not self.swapped[seat] and not self.final,
            "lives": len(self.lives) if self.mode == "cooperative" else None,
            "final": self.final,
        }

    def counted_cards(self):
        return len(self.layout) - (0 if self.house["opening_counts"] or self.mode == "solo" else 1)

    def limit(self):
        return self.house["card_limit"] or {"cooperative": None, "solo": 31}.get(self.mode, 25)

    def play_out(self):
        for seat, hand in cycle(enumerate(self.hands)):
            if not any(self.hands):
                return "all_out"
            if not hand:
                continue
            hand.remove(card := self.player.play(self.sight(seat)))
            self.lay(seat, card)
            last = self.counted_cards() == self.limit()
            if last and self.mode != "solo":
                self.turns[-1]["hand_size"] = len(hand)
                return self.final_guesses(seat)
            end = self.act(seat, hand)
            self.turns[-1]["hand_size"] = len(hand)
            if end or last:
                return end or "card_limit"

    def act(self, seat, hand):
        free = hand or self.house["last_card_guess"] or self.mode == "solo"
        choice = self.player.act(self.sight(seat)) if free else "draw"
        self.turns[-1]["action"] = choice if choice in ("draw", "swap") else "guess"
        discards = min(len(hand), self.house["guess_discards"])
        if choice == "draw" or self.mode == "solo":
            hand += self.take(1)
        if choice == "swap":
            self.swapped[seat] = True
            self.pile += hand
            hand[:] = self.take(len(hand))
        elif choice != "draw":
            self.pile += hand[:discards]
            del hand[:discards]
            return self.answer(seat, choice)

    def final_guesses(self, first):
        self.final = True
        for seat in [*range(first, len(self.hands)), *range(first)]:
            if (seat == first or self.hands[seat]) and (guess := self.player.act(self.sight(seat))) != "draw":
                self.log(seat, action="final_guess", hand_size=len(self.hands[seat]))
                if end := self.answer(seat, guess):
                    return end
        return "card_limit"

    def answer(self, seat, text):
        rules = self.secret, read(text, self.deck), self.deck
        if self.mode == "solo":
            goes_on = any(accepts(self.secret, card, tuple(self.main_trail)) for card in self.deck.cards)
            start = shortened(self.main_trail) if goes_on and self.house["guess_test"] == "from_trail" else ()
            card = "correct" if works_the_same(*rules, start) else "wrong"
        else:
            card = feedback_card(*rules, self.house["feedback"] == "attribute")
        self.turns[-1] |= {"guess": text, "feedback": card}
        self.guesses.append((seat, text, card))
        if card == "correct":
            self.winner = seat
            return "solved"
        if self.lives:
            self.pile.append(self.lives.pop())
            return None if self.lives else "no_lives"

    def result(self):
        """The round's row of results, under the judge `solved`."""
        house, solved = self.house, self.end == "solved"
        wrong = len(self.guesses) - solved
        row = {"end": self.end, "solved": solved, "final_guess": solved and self.final, "winner": self.winner}
        row |= {"cards": len(self.layout), "accepted_cards": len(self.main_trail), "wrong_guesses": wrong}
        row |= dict.fromkeys(["verdict", "master_points", "winner_points", "score"])
        if self.mode == "solo":
            row["score"] = max(0, self.limit() - (len(self.layout) - 1) - 2 * wrong) if solved else 0
        if self.mode == "competitive":
            bracket = -1 if self.final else sum(self.counted_cards() > end for end in house["brackets"])
            row["master_points"] = house["bracket_points"][bracket] if solved else 0
            row["winner_points"] = house["solver_points"] if solved else 0
            if house["verdict_when"] == "always" or not solved:
                row["verdict"] = "deducible" if solved else "impossible"
                row["master_points"] += house["verdict_points"] if solved else -house["verdict_points"]
        return row
