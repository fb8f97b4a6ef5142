"""Word sense disambiguation: of a phrase's senses in the vocabulary, those that its neighbours leave open."""

from collections.abc import Iterator, Sequence

from .chart_parser import Edge
from .numbers import ACE
from .table_talk import PAUSES
from .vocabulary import MISSPELT, WORD

UNLIKELY = 14
_DECK_WORDS = ("Attr", "Adj", "Noun", "Flag")
_NAMES = ("Adj", "Noun", "Flag", "Num")
_KINDS = (*_NAMES, "Plural", "Vague", "Bound")
_PLURALS = ("Things", "Plurals")
_IDLE = ("Filler", "Verb", "Ok", "Chat", "That")
_OF_A_DECK = (*_KINDS, *_PLURALS, "Attr", "Word", "Name", "Number", "Unit", "Digits", "Counted", "Many")
_FOR_A_CARD = ("Cards", "Ref", "Many", "Counted", "Attr")
_LIKENING = ("Same", "Diff", "Alt")
_SMALL = ("Filler", "Article")
_RANKING = ("Cmp", "Move", "Vague", "Extreme", "AtMost", "AtLeast")
_COMPARING = ("Cmp", "Same", "Diff", "Follow", "Attr", "Away", "Op")
_BINDING = ("If", "Unless", "Must", "Only", "But", "Cmp", "Ref", "Free", "After", "Else")


def within(edge: Edge, other: Edge) -> bool:
    """Whether one edge's span lies inside another's."""
    return other.start <= edge.start and edge.end <= other.end


def likely(typed: Sequence[str], edges: Sequence[Edge]) -> list[Edge]:
    """The edges without the senses that can't be meant, and with a cost on those that seldom are."""
    around = _Neighbours(typed, edges)
    return [sense for edge in edges if not around.rule_out(edge) for sense in around.senses(edge)]


class _Neighbours:
    """A sentence's exactly spelt phrases by category, and the tests of a sense against them."""

    def __init__(self, typed: Sequence[str], edges: Sequence[Edge]) -> None:
        self.pauses = [place for place, word in enumerate(typed) if word in PAUSES]
        self.exact: dict[str, list[Edge]] = {}
        for edge in edges:
            if edge.cost <= WORD:
                self.exact.setdefault(edge.category, []).append(edge)
        self.mistyped = {e[:2] for e in edges if e.category in _DECK_WORDS and e.cost == WORD + MISSPELT}
        self.starts = {edge.start for edge in edges}
        self.onto = {edge[:2] for edge in edges if edge.category in ("After", "With", "Then")}
        self.unlike = {edge[:2] for edge in edges if edge.category == "Diff"}
        self.faces = [edge for edge in edges if edge[2:4] == ("Flag", "face")]
        # In `desde que seja`, the `que` is already spoken for.
        firm = self.all(*_BINDING)
        self.fixed = [
            one for one in self.all("Fixed") if not any(e.start < one.start < e.end < one.end for e in firm)
        ]
        self.numbers = [edge for edge in edges if edge.category == "Num"]  # with letters: `A`, `K`
        # In `4 de paus, 7 de copas e ás de ouros` no number counts anything.
        self.lists_cards = self.numbers[2:] and all(self.follow(n, ["Of"], ["Noun"]) for n in self.numbers)
        self.spanning = [edge for edge in self.all("To", "DownTo", "Toward") if self._may_be_declined(edge)]
        self.placed = [edge for edge in self.all("End") if self._places_a_card(edge)]

    def all(self, *categories: str) -> list[Edge]:
        return [edge for category in categories for edge in self.exact.get(category, ())]

    def at(self, place: int, *categories: str) -> list[Edge]:
        return [edge for edge in self.all(*categories) if edge.start == place]

    def follow(self, edge: Edge, *wanted: Sequence[str]) -> bool:
        """Whether phrases of these categories come next, in this order."""
        return not wanted or any(self.follow(one, *wanted[1:]) for one in self.at(edge.end, *wanted[0]))

    def rule_out(self, edge: Edge) -> bool:
        """Whether the neighbours show that this sense can't be meant."""
        if any(within(edge, whole) and edge[:2] != whole[:2] for whole in self.fixed):
            return True
        if edge.category in (*_SMALL, "AtMost", "Move") and any(within(edge, to) for to in self.spanning):
            return True  # a range with no reading must not fall apart into its two ends
        if edge.category in _RANKING and any(within(edge, end) for end in self.placed):
            return True
        deck_words = [word for word in self.all(*_DECK_WORDS) if edge.end == word.end]
        if edge.category in _FOR_A_CARD and self._is(edge, "Cards") and self._is(edge, "Attr"):
            return self._is_a_card(edge) if edge.category == "Attr" else self._is_an_attribute(edge)
        if edge.category not in _OF_A_DECK and any(within(edge, word) for word in deck_words):
            return True  # on a deck of shapes, `forma` is no verb
        if edge.category in (*_IDLE, "Article"):
            return self._says_something(edge)
        match edge.category:
            case "Adj" | "Bound":  # `par de reis`
                pairs = [one for one in self.at(edge.start, "Count") if self.follow(one, ["Things"])]
                return any(self.follow(one, ["Num", "Flag"]) for one in pairs)
            case "After" if edge.cost > WORD and self._is(edge, "With") and self.follow(edge, ["Name"]):
                return not self._lays_one_on_another(edge)  # `só no Norte` is a place, and no earlier card
            case "After":  # `vermelha depois preta` is in the order of play
                later = any(within(edge, one) for one in self.all("Later"))
                return later and self._earlier(edge, *_KINDS, "Move", "Cmp")
            case "Attr":
                return self._is(edge, "Number") and self._ends_a_kind(edge)
            case "Both":  # `the two together come to 12`
                return self._is(edge, "Op") and bool(self.all("Num")) and self._after(edge, "Consecutive")
            case "Cannot" | "Not":
                return self._describes_a_card(edge)
            case "Cmp":
                return self._compares_nothing(edge)
            case "Diff":  # `dif 1 ou 2`
                return self._is(edge, "Away") and self.follow(edge, ["Num"])
            case "Many":
                return self._are_number_cards(edge)
            case "Nothing":  # `no card of even rank`
                cards = any(one.end == edge.end for one in self.all("Cards"))
                return cards and self.follow(edge, ["Of", "With"])
            case "Noun":  # `carta de número par` may be a queen
                numbered = any(one.end == edge.end and one.start > edge.start for one in self.all("Number"))
                return numbered and self.follow(edge, ["Bound", "Cmp", "Num", "Multiple", "Same", "Diff"])
            case "Num" if edge.cost > WORD and self._is(edge, "Count"):  # `duas` is a step, and no card
                later = any(one.start >= edge.end for one in self.all("Away"))
                return not later and not self.all("Cmp", "Move", "Unit", "EitherWay", "Within")
            case "Num":  # `de 3 a 8, com os dois`
                earlier = [one for one in self.numbers if one.end <= edge.start]
                return len(earlier) == 2 and any(within(edge, both) for both in self.all("Both"))
            case "OneOrAny":  # where `one` can't be an article, it is just a step
                numeral = self.at(edge.start, "Num") and not self.at(edge.start, *_SMALL)
                return bool(numeral) or self._counts_a_step(edge) or self._after(edge, "Each")
            case "OnTrail":  # `in a row`
                return any(within(edge, run) for run in self.all("InARow"))
            case "OrLess" | "OrMore" if self._is(edge, "Move"):  # `5 pra baixo da anterior`, `one down`
                small = any(one.end == edge.start and one.meaning in ("1", "2") for one in self.numbers)
                return self.follow(edge, ["From"], ["Ref"]) or (small and not self._earlier(edge, "From"))
            case "Ref" if edge[:2] in self.unlike and edge.meaning == "card":  # `new suit, same colour`
                return self.follow(edge, ["Attr"], ["Same"], ["Attr"])
            case "Ref":  # `than the last red card`, which no rule can see
                kind = self.follow(edge, _NAMES) or self.follow(edge, ["Cards"], _NAMES)
                step = self.follow(edge, ["Num"], ["Unit", "Cmp", "Away", "Or", "To"])
                return kind and not step and edge.meaning != "card" and self._earlier(edge, *_COMPARING)
            case "Save":  # `any suit but the number has to be odd`
                soon = [one for one in self.all("Must", "Only", "Attr") if 0 <= one.start - edge.end <= 2]
                return any(
                    one.category != "Attr" or self.follow(one, ["Be", "Must", "Cannot"]) for one in soon
                )
        return False

    def senses(self, edge: Edge) -> Iterator[Edge]:
        """The edge, and the senses and costs that its neighbours add."""
        if edge.category == "Move" and self._is_a_particle(edge):
            edge = edge._replace(category="Filler", meaning="")  # `put a heart down`
        if edge.category in ("Not", "Nor") and not self.follow(edge, ["Ok", "Verb", "Be"]):
            yield edge._replace(category="Echo")  # `não pode rei não`
        if edge.category == "Number" and self._ends_a_kind(edge):
            edge = edge._replace(category="Noun", meaning="(not @.face)")
        elif edge.category == "Number" and (self.faces or self._are_number_cards(edge)):
            # `face, number, number`
            paired = any(1 in (edge.start - face.end, face.start - edge.end) for face in self.faces)
            meant = (paired and self.all("Alt", "Later", "Then")) or self._are_number_cards(edge)
            cost = -UNLIKELY // 2 if meant else UNLIKELY // 2
            yield Edge(edge.start, edge.end, "Noun", "(not @.face)", edge.cost + cost)
        if edge.category == "Num" and self.lists_cards:
            edge = edge._replace(category="Lone")
        if edge.category == "Num" and self._stands_apart(edge):
            yield edge._replace(category="Lone")
        if edge.category == "Num" and edge.meaning.isdigit():
            if self._only_counts(edge):
                edge = edge._replace(category="Count")
            elif self.follow(edge, [*_PLURALS, "Counted"]):  # `two reds` are seldom red twos
                yield edge._replace(category="Count")
                edge = edge._replace(cost=edge.cost + UNLIKELY)
        yield edge

    def _is(self, edge: Edge, *categories: str) -> bool:
        return any(one.end == edge.end for one in self.at(edge.start, *categories))

    def _after(self, edge: Edge, *categories: str) -> bool:
        return any(one.end == edge.start for one in self.all(*categories))

    def _earlier(self, edge: Edge, *categories: str) -> bool:
        """Whether a phrase of these categories comes before the edge, with no pause between."""
        pause = max((place for place in self.pauses if place < edge.start), default=-1)
        return any(pause < one.start and one.end <= edge.start for one in self.all(*categories))

    def _numbers_at(self, place: int) -> list[str]:
        """The numbers that come next, perhaps after an article."""
        starts = (place, *(edge.end for edge in self.at(place, *_SMALL)))
        return [edge.meaning for edge in self.numbers if edge.start in starts]

    def _is_a_card(self, edge: Edge) -> bool:
        """`Two animals of the same size`, where `animals` can't be the attribute."""
        starts = (edge.end, *(one.end for one in self.at(edge.end, *_SMALL)))
        likened = any(self.follow(one, ["Attr"]) for at in starts for one in self.at(at, *_LIKENING))
        is_earlier = self._after(edge, "Ref") or self.follow(edge, ["Ref"])  # `taller than the last animal`
        compared = is_earlier and self._earlier(edge, "Cmp", "Rel")
        return likened or compared or self.follow(edge, ["Flag", "Adj"])

    def _is_an_attribute(self, edge: Edge) -> bool:
        """`The same animal`, `repetir o animal` and `size or animal`, where the word can't be passed over."""
        ends = {edge.start, *(one.start for one in self.all(*_SMALL) if one.end == edge.start)}
        likened = any(one.end in ends for one in self.all(*_LIKENING))
        listed = any(one.end in ends and self._after(one, "Attr") for one in self.all("And", "Or", "Nor"))
        return (likened or listed or self.follow(edge, _LIKENING)) and not self._is_a_card(edge)

    def _may_be_declined(self, link: Edge) -> bool:
        """Whether a word links the ends of a range that may have no reading: `do 2 ao ás`."""
        ends = self._numbers_at(link.end) if any(one.end == link.start for one in self.numbers) else []
        return bool(ends) if link.category == "DownTo" else ACE in ends

    def _counts_a_step(self, edge: Edge) -> bool:
        """`Uma a mais` and `uma acima ou uma abaixo`, where `uma` can't be an article."""
        if not any(one.meaning == "1" for one in self.at(edge.start, "Count")):
            return False
        starts = {edge.start + 1, *(one.end for one in self.at(edge.start + 1, "Cards", "Unit"))}
        return any(one.start in starts or one.start < edge.start < one.end for one in self.all("Surplus"))

    def _places_a_card(self, edge: Edge) -> bool:
        """`O ás é a maior` and `a maior é o ás` compare nothing with the last card."""
        verbs = {one.start for one in self.all("Be", "As") if one.end == edge.start}
        named = any(one.end in verbs for one in self.numbers)
        return named or any(self._numbers_at(verb.end) for verb in self.at(edge.end, "Be"))

    def _stands_apart(self, edge: Edge) -> bool:
        """`Kings and the queen of hearts`: after a plural, the last item may keep its suit to itself."""
        gaps = {edge.start - one.end for one in self.all("Things", "Plural")}
        # It does so by having its own article, or by being one card.
        apart = 2 in gaps or (1 in gaps and not self._is(edge, "Things"))
        return apart and self.follow(edge, ["Of"], ["Noun"])

    def _says_something(self, edge: Edge) -> bool:
        """Whether a word that could be passed over has a meaning here."""
        if edge.category in _SMALL and (self._lays_one_on_another(edge) or self._counts_a_step(edge)):
            return True
        if edge.category == "Article":
            return False
        if edge[:2] in self.mistyped and edge.cost > WORD:
            return True  # `pretsa` is `preta`, not `presta`
        if edge.category != "Filler":
            return False
        if self._is(edge, "Example") and self._gives_an_example(edge):
            return True
        if self._is(edge, "Same") and self.follow(edge, ["Attr"]):
            return True  # `mesmo valor`
        # `E se for` opens a guess, but after another `se` it opens a case.
        ifs = sorted(one.start for one in self.all("If"))
        return any(edge.start <= one < edge.end and one > ifs[0] for one in ifs)

    def _gives_an_example(self, edge: Edge) -> bool:
        """`Even, like 2 4 6`; but `low, like 5 or less` says what was meant."""
        said = any(one.end <= edge.start for one in self.all(*_KINDS, *_RANKING, "Attr", "Multiple", "Alt"))
        starts = {edge.end, *(place + 1 for place in self.pauses if place == edge.end)}
        starts |= {one.end for one in self.at(edge.end, *_SMALL)}
        kinds = [one for one in (*self.all(*_NAMES, "Plural"), *self.numbers) if one.start in starts]
        demanded = self._after(edge, "Be", "Must", "Verb", "And", "Or", "Only")
        measured = any(self.follow(one, ["OrMore", "OrLess", "To", "Unit", "Cmp", "Away"]) for one in kinds)
        return said and bool(kinds) and not demanded and not measured

    def _compares_nothing(self, edge: Edge) -> bool:
        """`More red cards`, `passa de 6 pra cima`, `tudo menos de 6 pra baixo`."""
        if self.at(edge.start, "Quantifier") and self.follow(edge, ["Adj", "Noun", "Flag"]):
            return True
        ends = edge.end in self.pauses or edge.end not in self.starts
        numbered = any(self._after(one, "Num") for one in self.all("Or") if one.end == edge.start)
        if numbered and (ends or self.follow(edge, ["Away"])):
            return True  # `8 or more`, `3 ou menos de distância`
        rival = self.at(edge.start, "Ok") or (self.at(edge.start, "Except") and self._after(edge, "Any"))
        return bool(rival) and self.follow(edge, ["Num"], ["OrMore", "OrLess", "To"])

    def _describes_a_card(self, edge: Edge) -> bool:
        """In `the last card that was refused`, the negation is no part of the rule."""
        cards = {one.end for one in self.all("Ref") if one.meaning not in ("card", "^")}
        ends = {one.end for one in self.all("Relative") if one.start in cards}
        ends |= {one.end for one in self.all("Verb", "Be") if one.start in ends}
        return edge.start in ends

    def _only_counts(self, edge: Edge) -> bool:
        """Whether a number only counts: `three cards`, but not `three numbers` or `seven hearts`."""
        if self.follow(edge, ["Counted"]) and not self.follow(edge, ["Unit"]):
            return True
        plurals = self.at(edge.end, *_PLURALS)
        if self.follow(edge, _DECK_WORDS, ["Counted"]) or any(
            self._is(one, "Flag", "Num") for one in plurals
        ):
            return True  # `the two red suits`, `the four aces`
        plural = any(self._is(one, "Adj") for one in plurals)
        alike = self.follow(edge, ["Filler"], ["Same"]) or self.follow(edge, ["Filler"], _SMALL, ["Same"])
        if (plural or alike) and not self._earlier(edge, "Num", "Many", "Cmp", "AtMost", "AtLeast"):
            return True  # `três vermelhas`, `três da mesma cor`
        before_a_run = any(run.start > edge.end for run in self.all("InARow"))
        if self.follow(edge, ["Of"], ["One"], ["Attr"]) or (before_a_run and self.follow(edge, _PLURALS)):
            return True
        # `Two in a row are fine, but three aren't.`
        after_a_run = any(run.end <= edge.start for run in self.all("InARow")) and int(edge.meaning) <= 5
        return after_a_run and self.follow(edge, ["Not", "Cannot", "Ok", "Be"])

    def _are_number_cards(self, edge: Edge) -> bool:
        """`Figuras pretas e números vermelhos`: numbers that have a colour are cards."""
        kinds = [one for one in self.at(edge.end, "Adj", "Noun") if "parity" not in one.meaning]
        return bool(kinds and self.at(edge.start, "Number") and self.at(edge.start, "Many"))

    def _ends_a_kind(self, edge: Edge) -> bool:
        """`As vermelhas de número` and `numbers only`, with nothing said of the number."""
        idle = {p for one in self.all(*_IDLE, "Only", "Be", "Cards") for p in range(one.start, one.end)}
        if self.all("Only") and idle >= self.starts - {edge.start}:
            return True
        ofs = {one.start for one in self.all("Of") if one.end == edge.start}
        return edge.end not in self.starts and any(one.end in ofs for one in self.all("Adj", "Noun"))

    def _lays_one_on_another(self, edge: Edge) -> bool:
        """`Black on red`, where the small word is no filler."""
        kinds = self.all("Adj", "Noun")
        before = {one.meaning.split()[0] for one in kinds if one.end == edge.start}
        after = {one.meaning.split()[0] for one in kinds if one.start == edge.end}
        return edge[:2] in self.onto and bool(before & after)

    def _is_a_particle(self, edge: Edge) -> bool:
        laid = any(edge.start - 5 <= one.start < edge.start for one in self.all("Lays"))
        return laid and bool(self.at(edge.start, "Particle"))
