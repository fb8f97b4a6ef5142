"""The guide of suggested rules: what a Master needs to run each one."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from ..cards.deck_files import DeckLike
from ..game.setup import Setup, make_setup
from ..masters.rule_files import RulesLike, deck_of, load_rules
from ..people.profile import ProfileLike
from ..rules.rule import Rule
from ..runs.runner import Progress
from ..studies.ratings import Rating, rate
from ..support.errors import InputError
from ..support.memory import seldom_collecting
from ..support.messages import Lang
from ..support.outputs import PathLike, check_output, write_output
from ..support.text import check_language
from .box import choosing, making
from .box.booklet import Booklet
from .edits import Edits, read_edits
from .entries import Contents, entry
from .formats import format_of, render
from .selection import choose

DEFAULT_COUNT, MOST_ENTRIES = 60, 1_000


@dataclass(frozen=True)
class Guide(Contents):
    """Rated rules, easiest first, ready to be printed. Get one from `guide`."""

    def in_language(self, lang: Lang) -> "Guide":
        """The same rules, examples and figures in another language."""
        check_language(lang)
        return replace(self, lang=lang, entries=tuple(replace(one, lang=lang) for one in self.entries))

    def text(self, format: str = "html") -> str:
        """The whole guide as `html`, `md` or `csv`."""
        return render(self, format_of(f"guide.{format}", "study"))

    def data(self, format: str = "html") -> bytes:
        """The same as a file's content. Without a byte-order mark, spreadsheets garble accents and suits."""
        return self.text(format).encode("utf-8-sig" if format == "csv" else "utf-8")

    def save(self, path: PathLike) -> Path:
        """Write the guide; the suffix picks the format."""
        write_output({Path(path): self.data(format_of(path, "study"))}, "guide", self.source)
        return Path(path)


@seldom_collecting()
def guide(
    rules: RulesLike | Rule | None = None,
    *,
    out: PathLike | Sequence[PathLike] | None = None,
    edition: str | None = None,
    cards: bool = False,
    count: int | None = None,
    lang: Lang = "en",
    deck: DeckLike = None,
    players: int | None = None,
    house_rules: Mapping[str, Any] | None = None,
    profile: ProfileLike = None,
    seed: int = 0,
    workers: int | None = 1,
    progress: Progress | None = None,
) -> Any:
    """Lay out `rules`, or else `count` new ones (60 by default), and save the guide to each file in `out`.

    The `edition` is `study`, a `Guide`, or `box`, a `Booklet`. It is `box` if not given and only that can
    serve: for a `.pdf` or `.xlsx`, or for `cards` to cut out.
    """
    check_language(lang)
    paths = [Path(path) for path in ([out] if isinstance(out, str | os.PathLike) else out or ())]
    boxed = _is_box(edition, paths, cards)
    formats = {path: format_of(path, "box" if boxed else "study") for path in paths}
    setup = make_setup("competitive", players, deck or deck_of(rules), house_rules)
    rater = partial(
        rate,
        deck=setup.deck,
        players=players,
        house_rules=house_rules,
        profile=profile,
        seed=seed,
        workers=workers,
    )
    if rules is None:
        listed, source = None, None
        edits = [Edits()] * _checked(DEFAULT_COUNT if count is None else count)
    elif count is not None:
        raise InputError.of("guidebook.rules_and_count")
    else:
        listed = load_rules(rules, setup.deck)
        _checked(len(listed))
        edits, source = read_edits(rules, listed, levels=boxed)
    for path in paths:  # before the rating, which takes a while
        check_output(path, "guide", source, read=rules)
    ratings: Sequence[Rating]
    if listed is None:
        ratings = (choosing.choose if boxed else choose)(len(edits), setup.deck, seed, rater, progress)
    else:
        ratings = rater(listed, progress=progress)
    made: Guide | Booklet
    if boxed:
        made = replace(making.booklet(ratings, edits, setup, seed, lang, cards), source=source)
    else:
        made = replace(_study(ratings, edits, setup, seed, lang, generated=rules is None), source=source)
    write_output({path: made.data(format) for path, format in formats.items()}, "guide", source)
    return made


def box_pdf(rules: RulesLike | Rule, **options: Any) -> bytes:
    """The box edition of a list of rules, as a PDF's content. The options are those of `guide`."""
    made: Booklet = guide(rules, edition="box", **options)
    return made.data("pdf")


def _study(
    ratings: Sequence[Rating], edits: Sequence[Edits], setup: Setup, seed: int, lang: Lang, generated: bool
) -> Guide:
    rows = sorted(zip(ratings, edits, strict=True), key=lambda row: row[0].difficulty)
    entries = []
    for number, (rating, edited) in enumerate(rows, 1):
        named = replace(rating, name=f"guide-{number:02}") if generated else rating
        entries.append(entry(number, named, edited, setup, seed, lang))
    return Guide(tuple(entries), setup, seed, lang, generated)


def _is_box(edition: str | None, paths: list[Path], cards: bool) -> bool:
    if edition is None:
        return cards or any(path.suffix.lower() in (".pdf", ".xlsx") for path in paths)
    if edition not in ("box", "study"):
        raise InputError.of("box.unknown_edition", edition=edition)
    if cards and edition == "study":
        raise InputError.of("box.cards_need_box")
    return edition == "box"


def _checked(count: int) -> int:
    if not 1 <= count <= MOST_ENTRIES:
        raise InputError.of("guidebook.bad_count", most=MOST_ENTRIES, count=count)
    return count
