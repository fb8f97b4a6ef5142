"""`solver compare`."""

from typing import Annotated

from typer import Argument

from . import options as o
from .output import say, show_json

EXAMPLES = ("solver compare 'card.color == red and card.rank <= 7' 'card.suit in {hearts, diamonds}'",)
FEEDBACK_CARDS = {
    "nothing": ("Wrong: nothing is right.", "Errou: nada está correto."),
    "one": ("Wrong: one element is right.", "Errou: um elemento está correto."),
    "two_or_more": (
        "Wrong: two or more elements are right.",
        "Errou: dois ou mais elementos estão corretos.",
    ),
    "correct": ("Correct: it works in exactly the same way.", "Acertou: funciona exatamente da mesma forma."),
}


def command(
    secret: Annotated[str, Argument(help="The Master's rule.")],
    guess: Annotated[str, Argument(help="The investigator's guess.")],
    settings: o.Settings = None,
    deck: o.Deck = None,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Answer a guess as the Master would."""
    from ..game.house_rules import HouseRules
    from ..rules.equivalence import compare
    from ..rules.rule import parse_rule
    from ..support.toml_files import validated
    from ..words.lexicon import Words

    house = o.house_rules(settings)
    rule = parse_rule(secret, house.pop("deck", deck))
    answer = compare(rule, guess, feedback=validated(HouseRules, house, "house rules").feedback)
    example = answer.counterexample
    if as_json:
        show_json(vars(answer) | {"counterexample": example and vars(example)})
        return
    w = Words(rule.deck, lang.value)
    say(w.say(*FEEDBACK_CARDS[answer.feedback]), "bold")
    if example:
        card, trail = rule.deck.label(example.card), " ".join(map(rule.deck.label, example.main_trail))
        where = (
            w.say("After ", "Depois de ") + trail
            if trail
            else w.say("On an empty trail", "Com a trilha vazia")
        )
        verdicts = [w.say("rejects", "recusa"), w.say("accepts", "aceita")]
        ours, theirs = verdicts[example.secret_accepts], verdicts[not example.secret_accepts]
        english = f"{where}, the secret {ours} {card} and the guess {theirs} it."
        say(w.say(english, f"{where}, a Regra Secreta {ours} {card} e o palpite {theirs}."))
    if not answer.exact:
        english = "The rules have too many states to search them all, so this rests on sampling."
        say(
            w.say(
                english, "As regras têm estados demais para uma busca completa; a resposta é por amostragem."
            )
        )
