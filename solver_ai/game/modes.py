"""What differs from one mode to another. Code asks a mode's record, never its name."""

from dataclasses import dataclass

from ..support.errors import InputError
from ..support.messages import Message
from ..support.text import suggestion


@dataclass(frozen=True)
class Mode:
    """One way to play. The defaults are the rulebook's casual game."""

    name: str
    players: range = range(3, 7)  # the Master included
    usual_players: int = 4
    hand_size: int = 8
    card_limit: int | None = 25
    race: bool = True  # several investigators vie to be first, and a solution falls in a bracket
    lives: bool = False  # a wrong guess costs one
    points: bool = False  # Master and solver earn points, and the table judges the rule
    score: bool = False  # the turns left, less a penalty for each wrong guess
    swaps: bool = True
    feedback_cards: bool = True  # else a guess is only right or wrong
    final_guesses: bool = True  # follow the last card, in place of an ordinary action
    guess_costs_card: bool = True  # else the investigator draws whatever they do
    opening_follows_rule: bool = False  # cards are set aside until one does


_PAIR = range(2, 3)
CASUAL = Mode("casual")
COMPETITIVE = Mode("competitive", points=True)
COOPERATIVE = Mode("cooperative", _PAIR, 2, hand_size=12, card_limit=None, race=False, lives=True)
# Not in the rulebook: the protocol of Hugging Face's Eleusis benchmark, an opening card and 30 turns.
SOLO = Mode(
    "solo",
    _PAIR,
    2,
    hand_size=12,
    card_limit=31,
    race=False,
    score=True,
    swaps=False,
    feedback_cards=False,
    final_guesses=False,
    guess_costs_card=False,
    opening_follows_rule=True,
)
MODES = {mode.name: mode for mode in (CASUAL, COMPETITIVE, COOPERATIVE, SOLO)}
WRONG_GUESS_PENALTY = 2  # of a score


def mode_named(name: object) -> Mode:
    """The record of a mode as users name it."""
    if not isinstance(name, str) or name not in MODES:
        hint = suggestion(str(name), MODES) or Message("game.the_modes", modes=list(MODES))
        raise InputError.of("game.unknown_mode", mode=name, hint=hint)
    return MODES[name]
