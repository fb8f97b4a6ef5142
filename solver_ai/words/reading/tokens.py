"""A sentence's words, and the known words that each may be a spelling of."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ...support.text import fold

_SIGNS = {"->": "→", "=>": "→", "⇒": "→", "==": "=", "!=": "≠", "<>": "≠", "<=": "≤", ">=": "≥", "−": "-"}
_SIGNS |= {"–": "-", "—": "-", "?": ":", "!": ".", "\n": ";", "+/-": "±", "+-": "±", "×": "*", "...": "…"}
_SIGNS |= {"∈": "=", "∉": "≠", "∧": "&", "⩽": "≤", "⩾": "≥", "⟶": "→", "➔": "→", "➡": "→", "•": ";"}
_SIGNS |= {"[": "(", "]": ")", "{": "(", "}": ")"}
_TOKEN = re.compile(r"[0-9]+|'s\b|[^\W\d_]+|\+/?-|[-=]>|[=!<>]=|<>|\.\.\.?|\n|[^\s_'\"‘¿¡\ufe0f\ufeff\u200b]")
_JOINED = re.compile(r"(?<=[^\W\d])(?:(-)|'(?!s\b))(?=[^\W\d])")
_NOT = re.compile(r"(?<![^\s(])[!~](?=[^\W\d]|\()")  # as a programmer writes it
_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
# Letters that are typed for one another: neighbours on the keyboard, and those that sound alike.
_CONFUSED = [
    *(
        upper[place : place + 2] + lower[place : place + 1]
        for upper, lower in pairwise(_ROWS)
        for place in range(9)
    ),
    *(_ROWS[2][place : place + 2] for place in range(6)),
    *("aei", "ou", "szc", "ul", "iy", "gj", "ck"),
]
_DRAWLED, _DOUBLED = re.compile(r"(.)\1\1+"), re.compile(r"(.)\1")
_DIMINUTIVE = re.compile(r"(\w{3,}?)z?inh([oa])(s?)")
_SOUNDS = [
    (re.compile(letters), sound)
    for letters, sound in [
        ("c(?=[ei])|z", "s"),
        ("qu|c", "k"),
        ("lh", "li"),
        ("[ey]", "i"),
        ("o", "u"),
        ("m", "n"),
    ]
]
# What a slip costs a reading, in the units of the grammars' costs.
UNACCENTED, MISSPELT = 12, 6


def split(text: str) -> list[str]:
    """Words, numbers and signs, in their own letter case. `can't` is `cant`, and `non-face` is two words."""
    text = unicodedata.normalize("NFC", text.strip()).replace("’", "'").replace("**", "")
    text = _NOT.sub("¬", text)
    text = _JOINED.sub(lambda found: " " if found[1] else "", text)
    return [_SIGNS.get(token, token) for token in _TOKEN.findall(text)]


def lowered(text: str) -> list[str]:
    """The same, as a vocabulary holds them."""
    return [token.lower() for token in split(text)]


class Speller:
    """Knows a vocabulary's words."""

    def __init__(self, words: Iterable[str]) -> None:
        self.by_letters: dict[str, list[str]] = {}
        for word in sorted(words):
            self.by_letters.setdefault(fold(word), []).append(word)
        self.by_sound: dict[str, list[str]] = {}
        for letters in self.by_letters:
            self.by_sound.setdefault(_sound(letters), []).append(letters)

    def spellings(self, typed: str) -> dict[str, int]:
        """The words with these letters, and what each costs: `e` may be `é`, but `é` is never `e`."""
        found = self.by_letters.get(fold(typed), [])
        if typed not in found:
            return dict.fromkeys(found, 0)
        others = found if typed == fold(typed) and typed.isalpha() else []  # `=` is no `≠`
        return dict.fromkeys(others, UNACCENTED) | {typed: 0}

    def corrections(self, typed: str) -> dict[str, int]:
        """The words that are drawled or made little in it, one slip away, or else that sound like it."""
        typed = fold(typed)
        for plain in (_DRAWLED.sub(r"\1\1", typed), _DRAWLED.sub(r"\1", typed), _DOUBLED.sub(r"\1", typed)):
            if plain in self.by_letters:
                return dict.fromkeys(self.by_letters[plain], MISSPELT)
        if little := _DIMINUTIVE.fullmatch(typed):
            stem, vowel, plural = little.groups()
            plain_words = [stem + ending + plural for ending in (vowel, "e", "")]
            if found := [word for letters in plain_words for word in self.by_letters.get(letters, ())]:
                return dict.fromkeys(found, MISSPELT)
        if not 3 <= len(typed) <= 40 or not typed.isalpha():
            return {}
        near = process.extract(typed, list(self.by_letters), scorer=OSA.distance, score_cutoff=1, limit=20)
        slips = [word for word, _, _ in near if _is_slip(typed, word)]
        slips = slips or self.by_sound.get(_sound(typed), [])
        return {word: MISSPELT for letters in slips for word in self.by_letters[letters]}


def _sound(word: str) -> str:
    """How it sounds, roughly. In a short word the vowels are kept."""
    for letters, sound in _SOUNDS if len(word) > 4 else _SOUNDS[:2]:
        word = letters.sub(sound, word)
    return _DOUBLED.sub(r"\1", word)


def _is_slip(typed: str, word: str) -> bool:
    """A short word, or one with another first letter, is more likely a word that we don't know."""
    if sorted(typed) == sorted(word):
        return True
    if typed[0] != word[0]:
        return False
    if len(typed) == len(word):
        hit, meant = next(pair for pair in zip(typed, word, strict=True) if pair[0] != pair[1])
        return len(word) >= 5 and any(hit in keys and meant in keys for keys in _CONFUSED)
    return len(typed) >= 5 or (len(word) == 5 and len(typed) == 4)
