"""`solver advise`: the likeliest rules and the best move at a real table."""

from typing import Annotated

from typer import Argument, Option

from ..support.errors import InputError
from . import options as o
from .output import show_result



@o.examples("solver advise '9♣ [5♠] J♥ [2♦ 3♥] 10♠ 4♦' --hand '2♣ 7♥ Q♠ K♦'", "solver advise '9C [5S] JH' --guess 'card.face: nothing' --guess 'only red cards: one element'")
def advise_command(
    layout: Annotated[str, Argument(help="The cards in the order played, rejected ones in brackets.")],
    hand: Annotated[str | None, Option(metavar="TEXT", help="Your cards.")] = None,
    guess: Annotated[
        list[str] | None,
        Option(
            metavar="'RULE: FEEDBACK'",
            help="A wrong guess and its feedback card, as one element. Repeat it.",
        ),
    ] = None,
    count: Annotated[int, o.number(help="How many rules to list.")] = 5,
    mode: o.Mode = None,
    players: o.Players = None,
    settings: o.Settings = None,
    deck: o.Deck = None,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """The likeliest rules and the best move at a real table."""
    given = o.arguments(locals(), "guess", "lang")
    from ..studies.advice import advise

    advice = advise(**given, guesses=[_split(text) for text in guess or ()], lang=lang.value)
    hypotheses = [vars(h) | {"description": h.rule.describe(lang.value)} for h in advice.hypotheses]
    move = {key: getattr(advice, key) for key in ("play", "accept_chance", "guess", "unknown")}
    data = {"hypotheses": hypotheses, **move, "misjudged": advice.misjudged and vars(advice.misjudged)}
    show_result(as_json, data, advice.parts(from_hand=bool(hand)), lang.value)


def _split(guess: str) -> tuple[str, str]:
    cut = max(guess.rfind(":"), guess.rfind("="))
    if cut < 0:
        raise InputError.of("commands.guess_without_feedback")
    return guess[:cut], guess[cut + 1 :]
