"""Noun phrases for kinds of card: `a red face card`, `carta de copas maior que a anterior`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...cards.deck import Attribute, Value
from ...rules.nodes import CARDS
from ..lexicon import Mood, Noun, Words, naming_attribute, part_of_speech


@dataclass(frozen=True)
class Claim:
    """One condition, as `subject is complement`."""

    subject: str
    complement: str
    negative: bool = False
    who: str = ""  # the card that it qualifies, if any
    nouns: tuple[Noun, ...] = ()  # what such a card is called
    adjectives: tuple[tuple[str, str], ...] = ()  # or what is said of it, masculine and feminine
    whose: str = ""  # the subject as a relative, when it is not the card itself
    brief: str = ""  # the complement when the previous card has just been named
    alike: bool = False  # whether it asks for the same value as another card's
    relative: bool = False  # whether, after a noun, it needs `that is` even when it is plain and positive

    def opposite(self) -> "Claim":
        return replace(self, negative=not self.negative)

    def clause(self, w: Words, mood: Mood) -> str:
        return f"{self.subject} {w.be(mood, self.negative)} {self.complement}"


def trait(w: Words, who: str, complement: str, brief: str = "") -> Claim:
    """A claim about a card whose complement can also follow the word `card`."""
    return Claim(w.card(who), complement, who=who, brief=brief)


def is_the_number(w: Words, attribute: Attribute) -> bool:
    """Whether an attribute is the card's only number, so that `a 7` and `a higher card` are clear."""
    numbers = [a for a in w.deck.printed if a.kind == "number"]
    return part_of_speech(attribute.name) == "number" and numbers == [attribute]


def having(w: Words, who: str, attribute: Attribute, values: Sequence[Value]) -> Claim:
    """The claim that a card's attribute is one of `values`, which are some but not all of the deck's."""
    others = [value for value in attribute.values if value not in values]
    if attribute.kind == "flag":
        return _flagged(w, who, attribute) if values[0] else _flagged(w, who, attribute).opposite()
    if attribute.kind == "number":
        return _numbered(w, who, attribute, sorted(map(int, values)), sorted(map(int, others)))
    if len(others) < len(values) > 2:
        return having(w, who, attribute, others).opposite()
    words, name = [w.value(attribute, value) for value in values], w.name(attribute)
    if part_of_speech(attribute.name) == "adjective":
        forms = tuple((w.value(attribute, value), w.value(attribute, value, True)) for value in values)
        return replace(trait(w, who, w.either([feminine for _, feminine in forms])), adjectives=forms)
    # Suits are named in the plural: `a heart`, but `carta de copas`.
    if all(w.value(attribute, value).endswith("s") for value in attribute.values):
        if not w.style.values_name_cards:
            return trait(w, who, w.either([w.phrase("of_suit", suit=word) for word in words]))
        if not any(str(value).endswith(tuple(w.lexicon.irregular_plurals)) for value in attribute.values):
            return _called(w, who, [word[:-1] for word in words])
    elif part_of_speech(attribute.name) == "noun" or attribute is naming_attribute(w.deck):
        return _called(w, who, words)
    listed = w.either([w.value(attribute, value, name.feminine) for value in values])
    return trait(w, who, w.phrase("of_name" if listed[0].isupper() else "of_value", name=name, values=listed))


def _called(w: Words, who: str, words: Sequence[str]) -> Claim:
    nouns = tuple(w.noun(word) for word in words)
    return replace(trait(w, who, _one_of(w, nouns)), nouns=nouns)


def _one_of(w: Words, nouns: Sequence[Noun]) -> str:
    return w.either(
        [w.after("a", noun) if len(nouns) < 3 or noun is nouns[0] else noun.word for noun in nouns]
    )


def _flagged(w: Words, who: str, attribute: Attribute) -> Claim:
    word = w.word(attribute.name)
    if forms := w.flag_adjective(attribute.name):
        return replace(trait(w, who, forms[1]), adjectives=(forms,))
    if w.style.values_name_cards:
        return _called(w, who, [w.phrase("flagged", flag=word)])
    if word in w.lexicon.flag_nouns:
        return replace(_called(w, who, [word]), complement=word)
    return trait(w, who, w.phrase("flagged", flag=word))


def _numbered(w: Words, who: str, attribute: Attribute, values: list[int], others: list[int]) -> Claim:
    name, plain = w.name(attribute).word, is_the_number(w, attribute)
    low, high = w.value(attribute, values[0]), w.value(attribute, values[-1])
    if len(values) > 2 and not any(values[0] < other < values[-1] for other in others):
        if len(others) == 1:
            return _numbered(w, who, attribute, others, values).opposite()
        if values[-1] < others[0]:
            return trait(w, who, w.phrase("of_value_up_to", name=name, high=high))
        if values[0] > others[-1]:
            return trait(w, who, w.phrase("of_value_from", name=name, low=low))
        return trait(
            w, who, w.phrase("between" if plain else "of_value_between", name=name, low=low, high=high)
        )
    if len(values) > max(3, len(others)):
        return _numbered(w, who, attribute, others, values).opposite()
    words = [w.value(attribute, value) for value in values]
    if plain and len(words) < 3:
        return _called(w, who, words)
    return trait(w, who, w.phrase("of_value", name=name, values=w.either(words)))


def kind(w: Words, claims: Sequence[Claim], *, article: bool = True, many: bool = False) -> str:
    """A noun phrase for the cards of which all `claims` hold."""
    alone, positive = len(claims) == 1, [claim for claim in claims if not claim.negative]
    named = next((c for c in positive if len(c.nouns) == 1 or (c.nouns and alone)), None)
    described = [c for c in positive if len(c.adjectives) == 1 or (c.adjectives and alone)]
    nouns = named.nouns if named else (w.noun(w.phrase("card")),)
    inflect = w.plural if many else str
    if not w.style.values_name_cards and nouns[0].word[-1].isdigit() and (many or not article):
        nouns = (w.noun(w.phrase("numbered_card", numbers=w.either([noun.word for noun in nouns]))),)
    if len(nouns) > 1:
        return _one_of(w, nouns) if article and not many else w.either([inflect(n.word) for n in nouns])
    head, feminine = inflect(nouns[0].word), nouns[0].feminine
    agree = inflect if w.style.agreement else str
    said = [w.either([agree(forms[feminine]) for forms in claim.adjectives]) for claim in described]
    also = f" {w.lexicon.and_word} "
    words = [head, also.join(said)] if w.style.head_first else [*said, head]
    rest = [claim for claim in claims if claim is not named and claim not in described]
    phrase, before = " ".join(filter(None, words)), None
    for claim in sorted(rest, key=lambda c: (_is_relative(c), _names_card(w, c), not _is_short(c))):
        # `and` is needed where the rest could be taken to speak of a value or a card just named.
        closed = before and not _is_relative(before) and not _names_card(w, before)
        direct = not before or (closed and (_is_relative(claim) or _is_short(before)))
        phrase, before = phrase + (" " if direct else also) + _tail(w, claim, many), claim
    return w.after("a", Noun(phrase, feminine)) if article and not many else phrase


def _is_relative(claim: Claim) -> bool:
    """Whether a claim needs a relative clause, with `that` or `whose`, after a noun."""
    return bool(claim.relative or claim.negative or claim.nouns or claim.adjectives or claim.whose)


def _is_short(claim: Claim) -> bool:
    return claim.complement.count(" ") == 1  # `de copas`


def _names_card(w: Words, claim: Claim) -> bool:
    return any(w.card(who, compared=True)[1:] in claim.complement for who in CARDS)


def _tail(w: Words, claim: Claim, many: bool) -> str:
    if claim.whose:
        return f"{claim.whose} {w.be('that', claim.negative)} {claim.complement}"
    complement, verb = claim.complement, w.be("that", claim.negative, many)
    if many:
        if claim.nouns:
            complement = kind(w, [replace(claim, negative=False)], many=True)
        elif w.style.agreement and claim.adjectives:
            complement = w.either([w.plural(feminine) for _, feminine in claim.adjectives])
        else:
            complement = w.of_many(complement)
    return w.phrase("that_is", be=verb, complement=complement) if _is_relative(claim) else complement
