"""The guide's preface and figures, worded from the catalogue."""

from ..game.setup import HouseRules, Setup
from ..studies.ratings import Rating, shown_difficulty
from ..studies.statistics import Estimate
from ..support.messages import say, worded
from ..words.lexicon import Words

PARAGRAPHS = ("choosing", "judging", "answering", "figures")


def preface(w: Words, setup: Setup) -> list[tuple[str, str]]:
    """How to use the guide: each paragraph's title and text."""
    parts = [
        (say(f"guidebook.{name}_title", w.lang), say(f"guidebook.{name}", w.lang, players=setup.players))
        for name in PARAGRAPHS
    ]
    if notes := deck_notes(w):
        parts.insert(2, (say("guidebook.cards_title", w.lang), " ".join(notes)))
    usual = HouseRules().model_dump()
    if changed := [f"{k} = {v}" for k, v in setup.house_rules.model_dump().items() if v != usual[k]]:
        parts.append((say("guidebook.house_rules_title", w.lang), "; ".join(changed) + "."))
    return parts


def deck_notes(w: Words) -> list[str]:
    """What the words for cards mean, where the cards themselves don't show it."""
    notes = []
    for attribute in w.deck.attributes.values():
        source, title = w.deck.attributes.get(attribute.source or ""), w.name(attribute).word.capitalize()
        if not source and attribute.names:
            notes.append(f"{title}: {', '.join(f'{w.word(k)} = {v}' for k, v in attribute.names.items())}.")
        elif source and attribute.kind != "number" and attribute.name != "parity":
            pairs = dict(zip(source.of_card, attribute.of_card, strict=True))
            groups = []
            for value in [True] if attribute.kind == "flag" else attribute.values:
                members = ", ".join(w.value(source, v) for v in source.values if pairs[v] == value)
                named = w.value(attribute, value, w.name(attribute).feminine)
                groups.append(members if attribute.kind == "flag" else f"{named} ({members})")
            notes.append(f"{title}: {w.either(groups)}.")
    return notes


def figure(w: Words, found: Estimate, places: int = 0, percent: bool = False) -> str:
    """`12.5 (11.9–13.1)`, with a decimal comma in Portuguese."""
    scale = 100 if percent else 1
    mean, low, high = (worded(value * scale, w.lang, f"z.{places}f").replace("-", "−") for value in found[:3])
    # A dash beside a minus sign is hard to read.
    interval = say("guidebook.from_negative", w.lang, low=low, high=high) if "−" in low else f"{low}–{high}"
    return f"{mean}{'%' * percent} ({interval})"


def figures(w: Words, rating: Rating) -> list[tuple[str, str]]:
    """A rule's figures, each with its label."""
    difficulty = shown_difficulty(rating)
    return [
        (say("guidebook.difficulty", w.lang), figure(w, difficulty)),
        (say("guidebook.solved", w.lang), figure(w, rating.solve_rate, percent=True)),
        (say("guidebook.cards_played", w.lang), figure(w, rating.mean_cards, 1)),
        (say("guidebook.master_points", w.lang), figure(w, rating.master_points, 1)),
        (say("guidebook.accepts", w.lang), f"{rating.acceptance_rate:.0%}"),
        (say("guidebook.rounds", w.lang), str(rating.rounds)),
    ]
