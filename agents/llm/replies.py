"""Reading a move from a model's reply. A reply that is none raises `InputError`, worded for the model."""

import re

from solver_ai import Card, Draw, Guess, InputError, Swap, View, parse_layout, parse_rule

from .client import Reply

# Models dress a line up as Markdown. DRAW, SWAP and PASS stand alone, lest prose be read as a move.
_MOVE = re.compile(
    r"[\s>#*`_-]*(?:(?P<word>play|guess)[*`_]*\s*:[\s*]*(?P<rest>.*)|(?P<bare>draw|swap|pass)[\s*`_.]*)",
    re.IGNORECASE,
)
_DRESSING = " \t*`\"'."
_UNFINISHED = {
    "length": "cut_off",
    "model_length": "cut_off",
    "max_tokens": "cut_off",
    "model_context_window_exceeded": "cut_off",
    "content_filter": "filtered",
    "refusal": "refusal",
}
_ERRORS = {
    "cut_off": "the reply was cut off; answer more briefly",
    "filtered": "the reply was stopped by a content filter",
    "refusal": "the reply was a refusal",
    "empty": "the reply was empty",
}


def cause_of(reply: Reply) -> str:
    """Why a reply gave no move, as the column `cause` has it."""
    if reply.rejection is not None:
        return "rejected"
    if reply.refusal:
        return "refusal"
    if reply.finish_reason in _UNFINISHED:
        return _UNFINISHED[reply.finish_reason]
    return "no_move" if _answer(reply).strip() else "empty"


def finished_text(reply: Reply) -> str:
    """The reply without its reasoning block. Half a rule may still be a rule, so a cut-off one is refused."""
    if reply.rejection is not None:
        raise InputError(f"the server rejected the prompt: {reply.rejection}")
    if (cause := cause_of(reply)) in _ERRORS:
        raise InputError(_ERRORS[cause])
    return _answer(reply)


def _answer(reply: Reply) -> str:
    return reply.text.rpartition("</think>")[2]


def read_play(text: str, view: View) -> Card:
    """The card on the last PLAY line."""
    _, named = _last_move(text, ["play"])
    cards = parse_layout(named, view.deck).cards
    if len(cards) != 1:
        raise InputError("PLAY takes exactly one card")
    if cards[0] not in view.hand:
        raise InputError(f"{cards[0]} is not in your hand")
    return cards[0]


def read_action(text: str, view: View) -> Draw | Swap | Guess:
    """The action on the last line that holds one."""
    word, rule = _last_move(text, ["guess", "draw", "swap", "pass"])
    if word == "guess":
        return Guess(parse_rule(rule, view.deck))
    if word == "swap" and not view.can_swap:
        raise InputError("you can't swap now")
    return Swap() if word == "swap" else Draw()


def _last_move(text: str, words: list[str]) -> tuple[str, str]:
    for line in reversed(text.splitlines()):
        if (match := _MOVE.fullmatch(line)) and (word := (match["word"] or match["bare"]).lower()) in words:
            return word, (match["rest"] or "").strip(_DRESSING)
    raise InputError("no line of the reply is a move in the form asked for")
