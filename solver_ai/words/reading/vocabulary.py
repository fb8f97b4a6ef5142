"""The phrases of one language and one deck, and where they stand in a sentence."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from ...cards.deck import Attribute
from ...support.messages import Lang
from ..grammar import LEXICONS, lexicon, part_of_speech
from ..lexicon import Words, forms, gendered
from .chart import Edge
from .formulas import the_number
from .grammars import grammar, literal_words
from .patterns import Slot, Trie, slot
from .tokens import Speller, lowered

WORD = 3  # what any phrase costs, so that an idiom beats its words taken one by one
LETTER = 2  # and what it costs to take a letter for a card: `Q`


class Sense(NamedTuple):
    """What a phrase can be."""

    category: str
    meaning: str = ""
    cost: int = WORD


class Vocabulary:
    """Phrases with their senses."""

    def __init__(self) -> None:
        self.trie: Trie[Sense] = Trie()
        self.words: set[str] = set()

    def add(self, pattern: Sequence[Slot], sense: Sense) -> None:
        """One more phrase."""
        self.trie.add(pattern, sense)
        self.words.update(*[one.symbols for one in pattern])

    def add_all(self, phrases: Iterable[str], *senses: Sense) -> None:
        """Phrases that stand for themselves, with no notation."""
        for phrase in sorted(set(phrases)):
            for sense in senses:
                self.add([Slot(frozenset([word])) for word in lowered(phrase)], sense)

    def edges(self, words: Sequence[Mapping[str, int]]) -> Iterator[Edge]:
        """Every phrase in a sentence, each of whose words comes as its spellings and their costs."""
        for start in range(len(words)):
            reached, end = [(self.trie, 0)], start
            while reached and end < len(words):
                reached = [
                    (following, cost + extra)
                    for node, cost in reached
                    for word, extra in words[end].items()
                    for following in node.after.get(word, ())
                ]
                end += 1
                for node, cost in reached:
                    for category, meaning, own in node.results:
                        yield Edge(start, end, category, meaning, cost + own)


@cache
def speech(lang: Lang) -> dict[str, Any]:
    """`lexicons/LANG_speech.toml`, which says what its tables mean, with the words of `LANG_talk.toml`."""
    rules, talk = (
        tomllib.loads((LEXICONS / f"{lang}_{name}.toml").read_text("utf-8")) for name in ("speech", "talk")
    )
    return rules | {"words": rules["words"] | talk["words"]}


def _patterns(written: str, lang: Lang) -> Iterator[list[Slot]]:
    for phrase in filter(str.strip, written.split(",")):
        slots = map(slot, phrase.split())
        yield [
            Slot(frozenset(f for w in one.symbols for f in _inflected(w, lang)), one.optional)
            for one in slots
        ]


@cache
def _inflected(word: str, lang: Lang) -> tuple[str, ...]:
    if len(word) > 1 and word.endswith("+"):
        return forms(word[:-1], lang)
    if word.endswith("^"):
        verb = word.rstrip("^")
        ending, *rows = next(row for row in speech(lang)["verbs"] if verb.endswith(row[0]))
        endings = " ".join(rows[: word.count("^")]).split()
        return (verb, *(verb.removesuffix(ending) + other for other in endings))
    return (word,)


@cache
def _spoken(lang: Lang) -> Vocabulary:
    known = Vocabulary()
    for key, written in speech(lang)["words"].items():
        key, _, extra = key.partition(" costs ")
        category, _, meaning = key.partition(" ")
        for pattern in _patterns(written.replace("!", ""), lang):
            known.add(pattern, Sense(category, meaning, WORD + int(extra or 0)))
        for pattern in _patterns(",".join(re.findall("!([^,]+)", written)), lang):
            known.add(pattern, Sense("Fixed"))
    return known


def _spellings(w: Words, word: str) -> set[str]:
    """A deck's word in this language alone: were `hearts` Portuguese too, `no hearts` would lose its `no`."""
    twins = w.deck.portuguese.get(word, ()) if w.lang == "pt" else ()
    return {one.replace("_", " ") for one in twins or (word, *w.deck.aliases.get(word, ()))}


def _with_plurals(w: Words, word: str) -> set[str]:
    return {form for one in _spellings(w, word) for form in (one, w.plural(one))}


def _terms(w: Words, spoken: bool) -> Vocabulary:
    """A deck's own words. People use more of them than the describer does."""
    known, number = Vocabulary(), the_number(w.deck)
    synonyms = speech(w.lang)["synonyms"] if spoken else {}

    def add(word: str, phrases: Iterable[str], *senses: Sense) -> None:
        known.add_all(phrases, *senses)
        for pattern in _patterns(synonyms.get(word, ""), w.lang):
            for sense in senses:
                known.add(pattern, sense)

    for name, attribute in w.deck.attributes.items():
        said = _with_plurals(w, name) | {w.name(attribute).word}
        if attribute.kind == "flag":
            add(name, said, Sense("Flag", name))
            add(f"not {name}", [], Sense("Noun", f"(not @.{name})", WORD + 2))
            known.add_all({w.plural(one) for one in _spellings(w, name)}, Sense("Things", f"@.{name}"))
        elif attribute is number and spoken:
            add("number", said, Sense("Attr", "#"), Sense("Number"))
        else:
            add(name, said, Sense("Attr", name))
        for word, phrases, senses in _values(w, attribute):
            add(word, phrases, *senses)
    if spoken:
        for word, letter in w.deck.letters.get("en", {}).items() if number else ():
            if number and word in number.names:
                known.add_all([letter], Sense("Num", word, WORD + LETTER))
        if "parity" not in w.deck.vocabulary and "paridade" not in w.deck.vocabulary:
            add("parity", [], Sense("Attr", "# % 2"))
    return known


def _values(w: Words, attribute: Attribute) -> Iterator[tuple[str, set[str], list[Sense]]]:
    for name in attribute.names:
        yield name, _with_plurals(w, name), [Sense("Num", name)]
        yield "", {w.plural(w.word(name))}, [Sense("Things", f"@.# == {name}")]
    adjective = part_of_speech(attribute.name) == "adjective"
    for value in map(str, attribute.values) if attribute.kind == "category" else ():
        kind, spelt = f"@.{attribute.name} == {value}", _spellings(w, value)
        if adjective or part_of_speech(attribute.name) is None:
            spelt |= {gendered(one, feminine, w.lang) for one in spelt for feminine in (False, True)}
        plurals = {w.plural(one) for one in spelt}
        singulars = {re.sub("s$", "", one) for one in spelt if len(one) > 3}
        senses = [Sense("Word", value), Sense("Adj" if adjective else "Noun", kind)]
        yield value, spelt | plurals | singulars | set(w.deck.symbols.get(value, ())), senses
        as_nouns = not (adjective and w.style.agreement)
        yield (
            "",
            plurals | {one for one in spelt if one.endswith("s")},
            [Sense("Things" if as_nouns else "Plurals", kind)],
        )


@lru_cache(maxsize=32)
def spoken_vocabulary(w: Words) -> tuple[list[Vocabulary], Speller]:
    """What `speech.grammar` is made of."""
    known = [_spoken(w.lang), _terms(w, spoken=True)]
    strangers = re.sub("#.*", "", (LEXICONS / f"{w.lang}_strangers.txt").read_text("utf-8")).split()
    return known, Speller(
        {*known[0].words, *known[1].words, *literal_words(grammar("speech", w.lang)), *strangers}
    )


@lru_cache(maxsize=32)
def own_vocabulary(w: Words) -> tuple[list[Vocabulary], Speller]:
    """What `own.grammar` is made of: the describer's words."""
    known, language = _terms(w, spoken=False), lexicon(w.lang)
    for verbs in (*language.be.values(), *language.are.values()):
        for verb, sign in zip(verbs, "+-", strict=True):
            known.add_all([verb], Sense("Be", sign))
    articles = "|".join(language.small_words["the"].forms)
    for who, names in language.cards.items():
        bare = [re.sub(rf"^({articles}) ", "", name) for name in names]
        known.add_all([*bare, *(w.after("of", name) for name in names)], Sense("Ref", who))
    known.add_all(speech(w.lang)["small_words"].split(), Sense("Filler", cost=1))
    return [known], Speller(known.words | literal_words(grammar("own", w.lang)))
