"""`solver advise`."""

from typing import Annotated

from typer import Argument, Option

from ..errors import InputError
from . import options as o
from .output import heading, say, show_json, show_table

EXAMPLES = (
    "solver advise '9♣ [5♠] J♥ [2♦ 3♥] 10♠ 4♦' --hand '2♣ 7♥ Q♠ K♦'",
    "solver advise '9C [5S] JH' --guess 'card.face: nothing' --guess 'card.color == red: one'",
)


def command(
    layout: Annotated[str, Argument(help="The cards in the order played, rejected ones in brackets.")],
    hand: Annotated[str | None, Option(metavar="TEXT", help="Your cards.")] = None,
    guess: Annotated[
        list[str] | None,
        Option(
            metavar="'RULE: FEEDBACK'", help="A wrong guess and its nothing, one or two_or_more. Repeat it."
        ),
    ] = None,
    count: Annotated[int, Option(metavar="N", help="How many rules to list.")] = 5,
    mode: o.Mode = None,
    players: o.Players = None,
    settings: o.Settings = None,
    deck: o.Deck = None,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """The likeliest rules and the best move at a real table."""
    from ..analysis.advice import advise

    advice = advise(
        layout, hand, [_split(text) for text in guess or ()], count=count, mode=mode or "competitive",
        players=players, house_rules=o.house_rules(settings), deck=deck, lang=lang.value,
    )  # fmt: skip
    slip, label = advice.misjudged, advice.layout.deck.label
    if as_json:
        plain = {key: getattr(advice, key) for key in ("play", "accept_chance", "guess")}
        show_json(
            {"hypotheses": list(map(vars, advice.hypotheses)), **plain, "misjudged": slip and vars(slip)}
        )
        return
    say(advice.layout.text(label))
    heading("Likeliest rules" if advice.hypotheses else "No rule that we can think of fits this table.")
    if advice.hypotheses:
        rows = [
            (f"{h.probability:.1%}", f"{h.rule}\n  {h.rule.describe(lang.value)}") for h in advice.hypotheses
        ]
        show_table(rows, right=[0])
    if slip:
        heading("The Master may have slipped")
        card = f"Card {slip.place + 1}, {label(slip.card)},"
        verdict = "rejected" if slip.accepted else "accepted"
        say(f"{card} should be {verdict} ({slip.probability:.0%} likely).")
        say(f"The rule would then be: {slip.rule}")
    if advice.play and advice.accept_chance is not None:
        heading(f"{'Play' if hand else 'The best card in the deck is'} {label(advice.play)}")
        say(f"It has a {advice.accept_chance:.0%} chance of being accepted.")
        say(f"A guess is worth its cost now: {advice.guess}" if advice.guess else "Don't guess yet; draw.")


def _split(guess: str) -> tuple[str, str]:
    cut = max(guess.rfind(":"), guess.rfind("="))
    if cut < 0:
        raise InputError("write a guess with its feedback, as in --guess 'card.face: one'")
    return guess[:cut], guess[cut + 1 :]
