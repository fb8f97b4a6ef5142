"""Rendering the templates in a language. Every value is escaped, so a nickname or a rule stays text."""

from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..cards.deck import Deck
from ..cards.layout import INKS, columns
from ..guidebook.card_faces import Face, face
from ..hosting.advice import example_rule
from ..rules.rule import Rule
from ..studies.ratings import shown_difficulty
from ..support.messages import LANGUAGES, Lang, say, worded
from ..words.lexicon import Words

STATIC = Path(__file__).with_name("static")


def render(template: str, lang: Lang, /, **facts: Any) -> str:
    """A whole page."""
    return _TEMPLATES[lang].get_template(f"{template}.html.jinja").render(facts)


def parts(template: str, lang: Lang, /, *names: str, **facts: Any) -> dict[str, str]:
    """The blocks of a template, or those named, each for the element of the page that has its name as id."""
    found = _TEMPLATES[lang].get_template(f"{template}.html.jinja")
    context = found.new_context(facts)
    return {name: "".join(found.blocks[name](context)).strip() for name in names or found.blocks}


@lru_cache(maxsize=4096)
def _face(lang: Lang, deck: Deck, index: int) -> Face:
    return face(Words(deck, lang), deck.cards[index])


@lru_cache(maxsize=4096)
def _card_name(lang: Lang, deck: Deck, index: int) -> str:
    """A card's name for a screen reader."""
    card = deck.cards[index]
    words = [deck.spelt(word, lang) for word in deck.words_on(card)]
    if deck.letters and len(words) == 2:
        return say("web.card_name", lang, rank=words[0], suit=words[1])
    return " ".join(words)


@lru_cache(maxsize=4096)
def _sentence(lang: Lang, deck: Deck, rule: Rule) -> str:  # the deck is part of the cache's key
    return rule.describe(lang)


@lru_cache(maxsize=16_384)
def _move_text(lang: Lang, deck: Deck, code: str, who: str, card: int | None) -> str:
    """A line of the list of moves, which is drawn again after every move."""
    return say(f"web.{code}", lang, who=who, card=None if card is None else _face(lang, deck, card).label)


def _environment(lang: Lang) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")), autoescape=True, auto_reload=False,
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True,
    )  # fmt: skip
    environment.globals.update(
        lang=lang,
        t=lambda code, /, **facts: say(code if "." in code else f"web.{code}", lang, **facts),
        number=lambda value, spec: worded(value, lang, spec),
        face=partial(_face, lang),
        card_name=partial(_card_name, lang),
        sentence=lambda rule: _sentence(lang, rule.deck, rule),
        move_text=partial(_move_text, lang),
        card=lru_cache(maxsize=4096)(lambda *what: drawing.new_card(*what)),
        example=lru_cache(lambda deck: example_rule(deck).describe(lang)),
        words_of=lambda deck: Words(deck, lang),
        shown_difficulty=shown_difficulty,
        columns=columns,
        inks={ink: name for name, ink in INKS.items()},
    )
    drawing: Any = environment.get_template("drawing.html.jinja").module
    environment.globals["draw"] = drawing
    for name in environment.list_templates():  # compiled now, and not while someone waits
        environment.get_template(name)
    return environment


_TEMPLATES = {lang: _environment(lang) for lang in LANGUAGES}
