"""Making a guide of suggested rules: choose or load the rules, rate them, lay them out and save them."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from ..cards.deck_files import DeckLike
from ..game.setup import make_setup
from ..masters.rule_files import RulesLike, deck_of, load_rules
from ..people.profile import ProfileLike
from ..rules.rule import Rule
from ..runs.runner import Progress
from ..studies.ratings import rate
from ..support.errors import InputError
from ..support.memory import seldom_collecting
from ..support.messages import Lang
from ..support.outputs import PathLike, check_output, suffix_of, write_output
from ..support.text import check_language
from .edits import Edits, read_edits
from .entries import Contents, entries_of
from .renderers import FORMATS, file_content, format_of
from .selection import choose

DEFAULT_COUNT, MOST_ENTRIES = 60, 1_000


@dataclass(frozen=True)
class Guide(Contents):
    """A guide of either edition, ready to be saved. Get one from `guide`."""

    def in_language(self, lang: Lang) -> "Guide":
        """The same rules, examples and figures in another language. What the designer wrote stays."""
        check_language(lang)
        return replace(self, lang=lang, entries=tuple(entry.in_language(lang) for entry in self.entries))

    def text(self, format: str = "html") -> str:
        """The guide as `html`, `md` or `csv` text."""
        return self.data(format).decode("utf-8-sig")

    def data(self, format: str) -> bytes:
        """The content of the guide's `pdf`, `html`, `md`, `csv` or `xlsx` file."""
        return file_content(self, format_of(f"guide.{format}", self.edition))

    def save(self, path: PathLike) -> Path:
        """Write the guide to a file, whose suffix picks the format."""
        write_output({Path(path): self.data(format_of(path, self.edition))}, "guide", self.source)
        return Path(path)


@seldom_collecting()
def guide(
    rules: RulesLike | Rule | None = None,
    *,
    out: PathLike | Sequence[PathLike] | None = None,
    edition: str | None = None,
    cards: bool = False,
    bleed: bool = False,
    count: int | None = None,
    lang: Lang = "en",
    deck: DeckLike = None,
    players: int | None = None,
    house_rules: Mapping[str, Any] | None = None,
    profile: ProfileLike = None,
    seed: int = 0,
    workers: int | None = 1,
    progress: Progress | None = None,
) -> Guide:
    """Lay out `rules`, or else `count` new ones (60 by default), and save the guide to each file in `out`.

    `edition` is `study` or `box`. The default is `box` for a `.pdf`, an `.xlsx` or `cards` to cut out.
    With `bleed`, the PDF has 3 mm more on every side, for a print shop to trim.
    """
    check_language(lang)
    paths = [Path(path) for path in ([out] if isinstance(out, str | os.PathLike) else out or ())]
    edition = _edition(edition, paths, cards or bleed)
    formats = {path: format_of(path, edition) for path in paths}
    setup = make_setup("competitive", players, deck or deck_of(rules), house_rules)
    in_game = partial(rate, deck=setup.deck, players=players, house_rules=house_rules)
    rater = partial(in_game, profile=profile, seed=seed, workers=workers)
    if rules is None:
        listed, source = None, None
        edits = [Edits()] * _checked(DEFAULT_COUNT if count is None else count)
    elif count is not None:
        raise InputError.of("guidebook.rules_and_count")
    else:
        listed = load_rules(rules, setup.deck)
        _checked(len(listed))
        edits, source = read_edits(rules, listed, levels=edition == "box")
    for path in paths:  # before the rating, which takes a while
        check_output(path, "guide", source, read=rules)
    if listed is None:
        ratings = choose(edition, len(edits), setup.deck, seed, rater, progress)
    else:
        ratings = list(rater(listed, progress=progress))
    entries = entries_of(ratings, edits, edition, lang, seed, generated=rules is None)
    made = Guide(
        entries, edition, setup, seed, lang, rules is None, cut_out=cards, source=source, bleed=bleed
    )
    write_output({path: made.data(format) for path, format in formats.items()}, "guide", source)
    return made


def box_pdf(rules: RulesLike | Rule, **options: Any) -> bytes:
    """The box edition of a list of rules, as a PDF's content. The options are those of `guide`."""
    return guide(rules, edition="box", **options).data("pdf")


def _edition(asked: str | None, paths: list[Path], needs_box: bool) -> str:
    if asked is None:
        return "box" if needs_box or any(suffix_of(path) in (".pdf", ".xlsx") for path in paths) else "study"
    if asked not in FORMATS:
        raise InputError.of("guidebook.unknown_edition", edition=asked)
    if needs_box and asked != "box":
        raise InputError.of("guidebook.cards_need_box")
    return asked


def _checked(count: int) -> int:
    if not 1 <= count <= MOST_ENTRIES:
        raise InputError.of("guidebook.bad_count", most=MOST_ENTRIES, count=count)
    return count
