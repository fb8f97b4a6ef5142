"""`solver compare`."""

from typing import Annotated

from typer import Argument

from . import options as o
from .output import say, show_json

EXAMPLES = ("solver compare 'card.color == red and card.rank <= 7' 'card.suit in {hearts, diamonds}'",)
FEEDBACK_CARDS = {
    "nothing": "Wrong: nothing is right.",
    "one": "Wrong: one element is right.",
    "two_or_more": "Wrong: two or more elements are right.",
    "correct": "Correct: it works in exactly the same way.",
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
    from ..toml_files import validated

    house = o.house_rules(settings)
    rule = parse_rule(secret, house.pop("deck", deck))
    answer = compare(rule, guess, feedback=validated(HouseRules, house, "house rules").feedback)
    example = answer.counterexample
    if as_json:
        show_json(vars(answer) | {"counterexample": example and vars(example)})
        return
    say(FEEDBACK_CARDS[answer.feedback], "bold")
    if example:
        label = rule.deck.label
        where = (
            f"After {' '.join(map(label, example.main_trail))}" if example.main_trail else "On an empty trail"
        )
        verdicts = ("accepts", "rejects") if example.secret_accepts else ("rejects", "accepts")
        say(f"{where}, the secret {verdicts[0]} {label(example.card)} and the guess {verdicts[1]} it.")
    if not answer.exact:
        say("The rules have too many states to search them all, so this rests on sampling.")
