"""The guide's own words, in English and Portuguese."""

import tomllib
from pathlib import Path

from ..game.house_rules import HouseRules, Setup
from ..studies.ratings.rated import Rating
from ..studies.statistics import Estimate
from ..words.lexicon import Words

TIER_NAMES = {
    "easy": ("Easy rules", "Regras fáceis"),
    "medium": ("Medium rules", "Regras médias"),
    "hard": ("Hard rules", "Regras difíceis"),
    "impossible": ("Impossible rules", "Regras impossíveis"),
}
FEEDBACK_CARDS = {
    "nothing": ("nothing right", "nada correto"),
    "one": ("one element", "um elemento"),
    "two_or_more": ("two or more", "dois ou mais"),
    "correct": ("correct", "correto"),
}
PREFACE = Path(__file__).parent / "templates" / "guide-preface.toml"


def preface(w: Words, setup: Setup) -> list[tuple[str, str]]:
    """How to use the guide: each paragraph's title and text."""
    paragraphs = [both[w.lang] for both in tomllib.loads(PREFACE.read_text("utf-8"))["paragraphs"]]
    parts = [(p["title"], " ".join(p["text"].split()).format(players=setup.players)) for p in paragraphs]
    if notes := _deck_notes(w):
        parts.insert(2, (w.say("The cards", "As cartas"), " ".join(notes)))
    usual = HouseRules().model_dump()
    if changed := [f"{k} = {v}" for k, v in setup.house_rules.model_dump().items() if v != usual[k]]:
        parts.append((w.say("House rules", "Regras da casa"), "; ".join(changed) + "."))
    return parts


def _deck_notes(w: Words) -> list[str]:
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
    mean, low, high = (
        f"{value * (100 if percent else 1):z.{places}f}".replace("-", "−") for value in found[:3]
    )
    dash = w.say(" to ", " a ") if "−" in low else "–"
    return f"{mean}{'%' * percent} ({low}{dash}{high})".replace(".", w.say(".", ","))


def figures(w: Words, rating: Rating) -> list[tuple[str, str]]:
    """A rule's figures, each with its label."""
    difficulty = Estimate(rating.difficulty, *rating.difficulty_ci, rating.rounds)
    label = (
        ("Difficulty", "Dificuldade") if rating.in_reach else ("Estimated difficulty", "Dificuldade estimada")
    )
    return [
        (w.say(*label), figure(w, difficulty)),
        (w.say("Solved", "Descoberta"), figure(w, rating.solve_rate, percent=True)),
        (w.say("Cards played", "Cartas jogadas"), figure(w, rating.mean_cards, 1)),
        (w.say("Master's points", "Pontos do Mestre"), figure(w, rating.master_points, 1)),
        (w.say("Accepts", "Aceita"), f"{rating.acceptance_rate:.0%}"),
        (w.say("Rounds", "Rodadas"), str(rating.rounds)),
    ]


def out_of_reach(w: Words) -> str:
    """The caution for a rule that no agent can think of."""
    return w.say(
        "the simulated players can't think of this rule, so its difficulty is a model's estimate and the "
        "other figures say little about people",
        "os jogadores simulados não conseguem pensar nesta regra, então a dificuldade é a estimativa de um "
        "modelo e os outros números dizem pouco sobre pessoas",
    )
