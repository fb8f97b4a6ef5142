"""`solver advise`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ..support.errors import InputError
from . import options as o
from .output import heading, say, show_json, show_table

if TYPE_CHECKING:
    from ..studies.advice import Advice
    from ..support.messages import Lang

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
    count: Annotated[int, o.number(help="How many rules to list.")] = 5,
    mode: o.Mode = None,
    players: o.Players = None,
    settings: o.Settings = None,
    deck: o.Deck = None,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """The likeliest rules and the best move at a real table."""
    from ..studies.advice import advise

    advice = advise(
        layout, hand, [_split(text) for text in guess or ()], count=count, mode=mode or "competitive",
        players=players, house_rules=o.house_rules(settings), deck=deck, lang=lang.value,
    )  # fmt: skip
    if as_json:
        slip = advice.misjudged
        plain = {key: getattr(advice, key) for key in ("play", "accept_chance", "guess")}
        hypotheses = [vars(h) | {"description": h.rule.describe(lang.value)} for h in advice.hypotheses]
        show_json({"hypotheses": hypotheses, **plain, "misjudged": slip and vars(slip)})
    else:
        _show(advice, lang.value, bool(hand))


def _show(advice: "Advice", lang: "Lang", from_hand: bool) -> None:
    from ..words.lexicon import Words

    w, label = Words(advice.layout.deck, lang), advice.layout.deck.label
    say(advice.layout.text(label))
    if advice.hypotheses:
        heading(w.say("Likeliest rules", "Regras mais prováveis"))
        shares = [f"{h.probability:.1%}".replace(".", w.say(".", ",")) for h in advice.hypotheses]
        rules = [f"{h.rule.in_language(lang)}\n  {h.rule.describe(lang)}" for h in advice.hypotheses]
        show_table(zip(shares, rules, strict=True), right=[0])
    else:
        heading(w.say("No rule that we can think of fits this table.", "Não achamos regra para esta mesa."))
    if slip := advice.misjudged:
        heading(w.say("The Master may have slipped", "O Mestre pode ter se enganado"))
        card, chance = f"{slip.place + 1}, {label(slip.card)},", f"{slip.probability:.0%}"
        verdict = w.say("rejected", "recusada") if slip.accepted else w.say("accepted", "aceita")
        english = f"Card {card} should be {verdict} ({chance} likely)."
        say(w.say(english, f"A carta {card} deveria ser {verdict} ({chance} de chance)."))
        say(w.say("The rule would then be: ", "A regra seria então: ") + slip.rule.in_language(lang))
    if advice.play and advice.accept_chance is not None:
        best = w.say("The best card in the deck is", "A melhor carta do baralho é")
        heading(f"{w.say('Play', 'Jogue') if from_hand else best} {label(advice.play)}")
        chance = f"{advice.accept_chance:.0%}"
        say(w.say(f"Its chance of being accepted is {chance}.", f"A chance de ser aceita é de {chance}."))
        if advice.guess:
            worth = w.say("A guess is worth its cost now: ", "Já vale a pena dar um palpite: ")
            say(worth + advice.guess.in_language(lang))
        else:
            say(w.say("Don't guess yet; draw.", "Ainda não dê um palpite; compre."))


def _split(guess: str) -> tuple[str, str]:
    cut = max(guess.rfind(":"), guess.rfind("="))
    if cut < 0:
        raise InputError("write a guess with its feedback, as in --guess 'card.face: one'")
    return guess[:cut], guess[cut + 1 :]
