"""The grammar that descriptions need: a deck's words in English or Portuguese, and how they inflect."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..cards.deck import Attribute, Deck, Value
from ..support.messages import Lang
from ..support.text import check_language

Mood = Literal["is", "must", "if", "that"]
_BE = {"is": "é", "must": "tem que ser", "if": "for", "that": "seja"}
_NOT_BE = {"is": "não é", "must": "não pode ser", "if": "não for", "that": "não seja"}
# Each card as the subject of a clause, and as what another card is compared with.
_CARDS = {
    "card": (("the card", "a carta"), ("the new card", "a nova carta")),
    "prev": (("the previous card", "a carta anterior"), ("the previous one", "a anterior")),
    "prev2": (("the second-to-last card", "a penúltima carta"), ("the second-to-last one", "a penúltima")),
    "prev3": (
        ("the third-to-last card", "a antepenúltima carta"),
        ("the third-to-last one", "a antepenúltima"),
    ),
    "first": (("the first card", "a primeira carta"), ("the first one", "a primeira da trilha")),
    "it": (("that card", "essa carta"), ("that card", "essa carta")),
}
_FEMININE = re.compile(
    r"(a|ã|dade|[çs]ão|gem|ez|ície)$|^(cor|flor|cruz|classe|face|fase|série|árvore|nuvem)$"
)
_MASCULINE = re.compile(r"ema$|^(dia|mapa|clima|planeta|idioma|coringa|curinga|coração|panda|gorila)$")
_PLURALS = {
    "en": (("(s|x|ch|sh)$", r"\1es"), ("([^aeiou])y$", r"\1ies"), ("$", "s")),
    "pt": (
        ("^ás$", "ases"),
        ("ão$", "ões"),
        ("m$", "ns"),
        ("vel$", "veis"),
        ("el$", "éis"),
        ("ol$", "óis"),
        ("i?l$", "is"),
        ("([rz])$", r"\1es"),
        ("s?$", "s"),
    ),
}


class Noun(NamedTuple):
    """What a card may be called: `ace`, `figura`."""

    word: str
    feminine: bool = False


@dataclass(frozen=True)
class Words:
    """One deck in one language."""

    deck: Deck
    lang: Lang

    def __post_init__(self) -> None:
        check_language(self.lang)

    def say(self, english: str, portuguese: str) -> str:
        """The one in this language."""
        return portuguese if self.lang == "pt" else english

    def word(self, word: str) -> str:
        """One of the deck's words; its own where it has no Portuguese twin."""
        return self.deck.translate(word, self.lang).replace("_", " ")

    def noun(self, word: str) -> Noun:
        """A word with its gender, going by its ending."""
        head = word.split()[0] if word.strip() else word
        return Noun(word, bool(_FEMININE.search(head)) and not _MASCULINE.search(head))

    def name(self, attribute: Attribute) -> Noun:
        """What an attribute is called. One that only renumbers a card is `rank (ace = 14)`."""
        source = self.deck.attributes.get(attribute.source or "")
        if source and attribute.kind == source.kind == "number":
            moved = {(a, b) for a, b in zip(source.of_card, attribute.of_card, strict=True) if a != b}
            if len(moved) == 1:
                ((old, new),) = moved
                return self.noun(f"{self.name(source).word} ({self.value(source, old)} = {new})")
        name = self.word(attribute.name)
        return self.noun("colour" if (name, self.lang) == ("color", "en") else name)

    def value(self, attribute: Attribute, value: Value, feminine: bool = False) -> str:
        """A value, in the feminine if asked and if the deck lists that form."""
        if attribute.kind == "number" and value not in attribute.names.values():
            return str(value)
        word = self.word(attribute.word(value))
        twins = self.deck.portuguese.get(attribute.word(value), ()) if self.lang == "pt" else ()
        wanted = word[:-1] + ("a" if feminine else "o")
        return wanted if word[-1] in "oa" and wanted.replace(" ", "_") in twins else word

    def card(self, who: str, compared: bool = False) -> str:
        """One of the cards that a rule can name."""
        return self.say(*_CARDS[who][compared])

    def plural(self, word: str) -> str:
        """English inflects a phrase's last word and Portuguese its first."""
        head, space, rest = word.partition(" ") if self.lang == "pt" else (word, "", "")
        if head[-1:].isdigit():
            return self.say(f"{word}s", word)
        ending, plural = next(pair for pair in _PLURALS[self.lang] if re.search(pair[0], head))
        return re.sub(ending, plural, head, count=1) + space + rest

    def a(self, noun: Noun) -> str:
        """With its indefinite article."""
        vowel = re.match(r"(?!uni|one\b|eu)[aeiou]|8|1[18]\b", noun.word)
        return f"{self.say('an' if vowel else 'a', 'uma' if noun.feminine else 'um')} {noun.word}"

    def the(self, noun: Noun) -> str:
        """With its definite article."""
        return f"{self.say('the', 'a' if noun.feminine else 'o')} {noun.word}"

    def of(self, phrase: str) -> str:
        """`of the card`; `da carta`."""
        contracts = phrase.startswith(("o ", "a ", "os ", "as ", "essa "))
        return self.say(f"of {phrase}", f"d{phrase}" if contracts else f"de {phrase}")

    def to(self, phrase: str) -> str:
        """`to the card`; `à carta`."""
        joined = {"o ": f"a{phrase}", "a ": f"à{phrase[1:]}"}.get(phrase[:2], f"a {phrase}")
        return self.say(f"to {phrase}", joined)

    def by(self, phrase: str) -> str:
        """`by the position`; `pela posição`."""
        return self.say(f"by {phrase}", f"pel{phrase}" if phrase[:2] in ("o ", "a ") else f"por {phrase}")

    def be(self, mood: Mood, negative: bool = False) -> str:
        """The verb of every clause."""
        if self.lang == "pt":
            return (_NOT_BE if negative else _BE)[mood]
        return ("must not be" if negative else "must be") if mood == "must" else "is" + " not" * negative

    def either(self, items: Sequence[str], fenced: bool = False) -> str:
        """`a, b or c`; fenced, `a, or b, or c`."""
        return _listed(items, self.say("or", "ou"), fenced)

    def both(self, items: Sequence[str]) -> str:
        """`a, b and c`."""
        return _listed(items, self.say("and", "e"))


def sentence(text: str) -> str:
    """With a capital and a full stop."""
    return f"{text[:1].upper()}{text[1:]}."


def _listed(items: Sequence[str], word: str, fenced: bool = False) -> str:
    # An item that is a list itself is fenced off by a comma.
    bare = (re.sub(r"\([^()]*\)", "", item) for item in items)
    if fenced or any(re.search(r" (or|ou|and|e) (?!(lower|higher|mais|igual|equal)\b)", x) for x in bare):
        return f", {word} ".join(items)
    return f" {word} ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
