"""`solver compare`: answer a guess as the Master would."""

from typing import Annotated

from typer import Argument

from ..support.document import Heading
from ..support.messages import Message
from . import options as o
from .output import show_result



@o.examples("solver compare 'card.color == red and card.rank <= 7' 'card.suit in {hearts, diamonds}'")
def compare_command(
    secret: Annotated[str, Argument(help="The Master's rule.")],
    guess: Annotated[str, Argument(help="The investigator's guess.")],
    settings: o.Settings = None,
    deck: o.Deck = None,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Answer a guess as the Master would."""
    from ..game.setup import HouseRules
    from ..studies.checking import compare
    from ..support.toml_files import validated
    from ..words.parse_input import take_rule

    house = o.house_rules(settings)
    rule = take_rule(secret, house.pop("deck", deck))
    feedback = validated(HouseRules, house, Message("game.house_rules")).feedback
    answer = compare(rule, guess, feedback=feedback)
    example = answer.counterexample
    parts: list[Heading | Message] = [Heading(Message(f"commands.answer_{answer.feedback}"))]
    if example:
        card, trail = rule.deck.label(example.card), " ".join(map(rule.deck.label, example.main_trail))
        where = Message("commands.after", trail=trail) if trail else Message("commands.at_first")
        code = "commands.secret_accepts" if example.secret_accepts else "commands.secret_rejects"
        parts.append(Message(code, where=where, card=card))
    if not answer.exact:
        parts.append(Message("commands.sampled"))
    show_result(as_json, vars(answer) | {"counterexample": example and vars(example)}, parts, lang.value)
