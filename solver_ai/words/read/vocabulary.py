"""What the chart parser is given: a sentence's tokens and phrases, and the grammar.

In order: the tokenizer, spelling correction, loading the grammars of `lexicons/` (whose notation
`own.grammar` explains), and the vocabulary of one language and one deck.
"""

import ast
import inspect
import re
import string
import tomllib
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import pairwise, product
from typing import Any, NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ...cards.deck import Attribute, Deck
from ...support.messages import Lang, templates
from ...support.text import fold
from ..lexicon import LEXICONS, Words, forms, gendered, lexicon, naming_attribute, part_of_speech
from . import comparisons, connectives, formulas, numbers, sequences, statements
from .chart_parser import Action, Edge, Meaning, Production, Slot, Trie, slot
from .formulas import the_number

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
    """Tokenize into words, numbers and signs. `can't` is `cant`, and `non-face` is two words."""
    text = unicodedata.normalize("NFC", text.strip()).replace("’", "'").replace("**", "")
    text = _NOT.sub("¬", text)
    text = _JOINED.sub(lambda found: " " if found[1] else "", text)
    return [_SIGNS.get(token, token) for token in _TOKEN.findall(text)]


def lowered(text: str) -> list[str]:
    """The text's tokens in lower case, as a vocabulary holds them."""
    return [token.lower() for token in split(text)]


class Speller:
    """A spelling corrector for a vocabulary's words."""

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
        """The known words for a drawled or diminutive one, or one edit away, or else that sound alike."""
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
    """A word's rough phonetic key. In a short word the vowels are kept."""
    for letters, sound in _SOUNDS if len(word) > 4 else _SOUNDS[:2]:
        word = letters.sub(sound, word)
    return _DOUBLED.sub(r"\1", word)


def _is_slip(typed: str, word: str) -> bool:
    """Whether `typed` is a likely typo. A short word, or another first letter, suggests an unknown word."""
    if sorted(typed) == sorted(word):
        return True
    if typed[0] != word[0]:
        return False
    if len(typed) == len(word):
        hit, meant = next(pair for pair in zip(typed, word, strict=True) if pair[0] != pair[1])
        return len(word) >= 5 and any(hit in keys and meant in keys for keys in _CONFUSED)
    return len(typed) >= 5 or (len(word) == 5 and len(typed) == 4)


LINE = re.compile(r"(\S+) := (.+?)(?: +=> (.+?))?(?: +~(-?\d+))?")
_PHRASE = re.compile(r"<(\w+)([^>]*)>(.*)")
PARTS = "abcdef"
_FUNCTIONS = {
    name: function
    for module in (formulas, connectives, comparisons, numbers, sequences, statements)
    for name, function in vars(module).items()
    if callable(function)
}


@cache
def grammar(name: str, lang: Lang) -> Trie[Production]:
    """The productions of `lexicons/NAME.grammar`, with the catalogue's phrases in `lang`."""
    trie: Trie[Production] = Trie()
    lines = [line.strip() for line in (LEXICONS / f"{name}.grammar").read_text("utf-8").splitlines()]
    lines = [line for line in lines if line and not line.startswith("#")]
    known = lexicon(lang)
    joining = {"and": known.and_word, "or": known.or_word}
    for line in [*lines, *_lists(lines)]:
        found = LINE.fullmatch(line)
        assert found, line
        category, written, action, cost = found.groups()
        pattern: list[Slot] = []
        order: Sequence[int] = ()
        if phrase := _PHRASE.fullmatch(written):
            pattern, order = _phrase(phrase[1], dict(pair.split("=") for pair in phrase[2].split()), lang)
            written = phrase[3]
        pattern += [slot(re.sub(r"^(and|or)\b", lambda m: joining[m[0]], one)) for one in written.split()]
        trie.add(pattern, Production(category, _action(action, order), int(cost or 0)))
    return trie


def _literal_words(trie: Trie[Production]) -> set[str]:
    """The words that a grammar names itself."""
    own = {symbol for symbol in trie.after if not symbol[0].isupper()}
    return own.union(*map(_literal_words, trie.by_slot.values()))


def _lists(lines: Sequence[str]) -> Iterator[str]:
    """The productions behind each `Item*joiner`."""
    for item, joiner in sorted(set(re.findall(r"\b([A-Z]\w*)\*(\w+|[,;→])", " ".join(lines)))):
        name = f"{item}*{joiner}"
        yield f"{name} := {item} => (a,)"
        if joiner in ("and", "or"):
            yield f"{name}… := {item} => (a,)"
            yield f"{name}… := {name}… , {joiner}? {item} => longer(a, b)"
            yield f"{name} := {name}… ,? {joiner} {item} => longer(a, b) ~1"
        else:
            yield f"{name} := {name} {joiner} {item} => longer(a, b)"


def _phrase(code: str, blanks: dict[str, str], lang: Lang) -> tuple[list[Slot], list[int]]:
    """One of the describer's phrases as a pattern, and where each of `blanks` comes in it."""
    pattern, met, known = [], [], lexicon(lang)
    articles = {*known.small_words["a"].forms, *known.small_words["the"].forms}
    for text, blank, spec, _ in string.Formatter().parse(templates("phrases")[code][lang]):
        genders = (spec or "").split("/")
        fixed = [{word} if word in articles else {word, *forms(word, lang)} for word in lowered(text)]
        agreeing = [set(words) for words in zip(*map(lowered, genders), strict=True)] if genders[1:] else []
        pattern += [Slot(frozenset(words)) for words in fixed + agreeing if not words <= articles]
        if blank and not agreeing:
            pattern.append(slot(blanks[blank]))
            met.append(blank)
    return pattern, [met.index(blank) for blank in blanks if blank in met]


def _action(written: str | None, order: Sequence[int]) -> Action:
    if written is None:
        return lambda deck, parts: parts[0] if parts else ""
    action = _compiled(ast.parse(written, mode="eval").body)
    if list(order) == sorted(order):
        return action
    return lambda deck, parts: action(deck, (*[parts[place] for place in order], *parts[len(order) :]))


def _compiled(node: ast.expr) -> Action:
    """Compile a grammar's semantic action, which is written as a Python expression."""
    match node:
        case ast.Name(name):
            return lambda deck, parts: parts[PARTS.index(name)]
        case ast.Constant(str() as template):
            return lambda deck, parts: formulas.filled(template, parts)
        case ast.Tuple(items):
            return _call(lambda *meanings: meanings, [_compiled(item) for item in items])
        case ast.List(items):
            inner = [_compiled(item) for item in items]
            return lambda deck, parts: [one for action in inner for one in _rivals(action(deck, parts))]
        case ast.Call(ast.Name(name), arguments):
            return _call(_FUNCTIONS[name], [_compiled(argument) for argument in arguments])
    raise ValueError(ast.unparse(node))


def _call(function: Callable[..., Any], arguments: Sequence[Action]) -> Action:
    takes_deck = "deck" in inspect.signature(function).parameters

    def call(deck: Deck, parts: tuple[Meaning, ...]) -> Meaning:
        given = [argument(deck, parts) for argument in arguments]
        if None in given:
            return None
        if not any(isinstance(one, list) for one in given):
            return apply(deck, given)
        return [one for chosen in product(*map(_rivals, given)) for one in _rivals(apply(deck, chosen))]

    def apply(deck: Deck, given: Sequence[Meaning]) -> Meaning:
        return function(deck, *given) if takes_deck else function(*given)

    return call


def _rivals(made: Meaning) -> list[Meaning]:
    return [one for one in (made if isinstance(made, list) else [made]) if one is not None]


WORD = 3  # what any phrase costs, so that an idiom beats its words taken one by one
LETTER = 2  # and what it costs to take a letter for a card: `Q`


class Sense(NamedTuple):
    """One sense of a phrase: its category, its meaning and its cost."""

    category: str
    meaning: str = ""
    cost: int = WORD


class Vocabulary:
    """Phrases with their senses."""

    def __init__(self) -> None:
        self.trie: Trie[Sense] = Trie()
        self.words: set[str] = set()

    def add(self, pattern: Sequence[Slot], sense: Sense) -> None:
        """Add a phrase, as a pattern, with one sense."""
        self.trie.add(pattern, sense)
        self.words.update(*[one.symbols for one in pattern])

    def add_all(self, phrases: Iterable[str], *senses: Sense) -> None:
        """Add phrases that stand for themselves, with no notation."""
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
            add(name, said | _flag_forms(w, name, spoken), Sense("Flag", name))
            known.add_all(() if spoken else _flag_forms(w, name, spoken), Sense("Adj", f"@.{name}"))
            add(f"not {name}", [], Sense("Noun", f"(not @.{name})", WORD + 2))
            known.add_all({w.plural(one) for one in _spellings(w, name)}, Sense("Things", f"@.{name}"))
        elif attribute is number and spoken:
            add("number", said, Sense("Attr", "#"), Sense("Number"))
            add(name, [], Sense("Attr", "#"))
        else:
            add(name, said, Sense("Attr", name))
        for sign in "<>" if attribute.kind == "number" else ():  # `dearer`, of a price
            sense = Sense("Cmp", sign) if attribute is number else Sense("Rel", f"@.{name} {sign} ?.{name}")
            add(f"{name} {sign}", [], sense)
        if spoken and attribute is naming_attribute(w.deck):  # `animal` is also a word for `card`
            known.add_all(said, Sense("Cards"), Sense("Ref", "card", WORD + 1))
            known.add_all(said - _spellings(w, name), Sense("Many"), Sense("Counted"))
        for word, phrases, senses in _values(w, attribute):
            add(word, phrases, *senses)
    if spoken:
        for word, letter in w.deck.letters.get("en", {}).items() if number else ():
            if number and word in number.names:
                known.add_all([letter], Sense("Num", word, WORD + LETTER))
        if "parity" not in w.deck.vocabulary and "paridade" not in w.deck.vocabulary:
            add("parity", [], Sense("Attr", "# % 2"))
    return known


def _flag_forms(w: Words, flag: str, spoken: bool) -> set[str]:
    """A flag's other forms: its genders and plurals, and in speech what is derived from it, as `voa`."""
    found = set(w.flag_adjective(flag) or ())
    for pattern, replacement in speech(w.lang)["flag_forms"] if spoken else ():
        if derived := re.fullmatch(pattern, w.word(flag)):
            found.add(derived.expand(replacement))
    return found | set(map(w.plural, found))


def _values(w: Words, attribute: Attribute) -> Iterator[tuple[str, set[str], list[Sense]]]:
    for name in attribute.names:
        yield name, _with_plurals(w, name), [Sense("Num", name)]
        yield "", {w.plural(w.word(name))}, [Sense("Things", f"@.# == {name}")]
    adjective = part_of_speech(attribute.name) == "adjective"
    is_trait = part_of_speech(attribute.name) is None and attribute is not naming_attribute(w.deck)
    for value in map(str, attribute.values) if attribute.kind == "category" else ():
        kind, spelt = f"@.{attribute.name} == {value}", _spellings(w, value)
        if adjective or is_trait:
            spelt |= {gendered(one, feminine, w.lang) for one in spelt for feminine in (False, True)}
        plurals = {w.plural(one) for one in (*spelt, w.word(value))}
        singulars = {re.sub("s$", "", one) for one in spelt if len(one) > 3}
        senses = [Sense("Word", value), Sense("Adj" if adjective else "Noun", kind)]
        senses += [Sense("Name", value)] if is_trait and "cards" in w.deck.definition else []
        yield value, spelt | plurals | singulars | set(w.deck.symbols.get(value, ())), senses
        as_nouns = not (adjective and w.style.agreement)
        in_plural = plurals | {one for one in spelt if one.endswith("s")}
        yield "", in_plural, [Sense("Things" if as_nouns else "Plurals", kind)]


@lru_cache(maxsize=32)
def spoken_vocabulary(w: Words) -> tuple[list[Vocabulary], Speller]:
    """The vocabularies and the speller for `speech.grammar`."""
    known = [_spoken(w.lang), _terms(w, spoken=True)]
    strangers = re.sub("#.*", "", (LEXICONS / f"{w.lang}_strangers.txt").read_text("utf-8")).split()
    return known, Speller(
        {*known[0].words, *known[1].words, *_literal_words(grammar("speech", w.lang)), *strangers}
    )


@lru_cache(maxsize=32)
def own_vocabulary(w: Words) -> tuple[list[Vocabulary], Speller]:
    """The vocabulary and the speller for `own.grammar`: the describer's words."""
    known, language = _terms(w, spoken=False), lexicon(w.lang)
    for verbs in (*language.be.values(), *language.are.values()):
        for verb, sign in zip(verbs, "+-", strict=True):
            known.add_all([verb], Sense("Be", sign))
    articles = "|".join(language.small_words["the"].forms)
    for who, names in language.cards.items():
        bare = [re.sub(rf"^({articles}) ", "", name) for name in names]
        known.add_all([*bare, *(w.after("of", name) for name in names)], Sense("Ref", who))
    known.add_all(speech(w.lang)["small_words"].split(), Sense("Filler", cost=1))
    return [known], Speller(known.words | _literal_words(grammar("own", w.lang)))
