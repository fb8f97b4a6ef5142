"""The guide of suggested rules: what a Master needs to run each one."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from ..cards.deck_file import DeckLike
from ..game.house_rules import make_setup
from ..masters.rule_lists import RulesLike, deck_of, load_rules
from ..rules.rule import Rule
from ..runs.runner import Progress
from ..runs.store import write_atomically
from ..studies.ratings.rated import Rating
from ..studies.ratings.rating import rate
from ..support.errors import InputError
from ..support.messages import Lang
from ..support.outputs import check_replaceable, is_guide
from ..support.text import check_language
from .entries import Contents, entry
from .formats import format_of, render
from .selection import choose

DEFAULT_COUNT, MOST_ENTRIES = 60, 1_000
PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Guide(Contents):
    """Rated rules, easiest first, ready to be printed. Get one from `guide`."""

    def in_language(self, lang: Lang) -> "Guide":
        """The same rules, examples and figures in another language."""
        check_language(lang)
        return replace(self, lang=lang, entries=tuple(replace(one, lang=lang) for one in self.entries))

    def text(self, format: str = "html") -> str:
        """The whole guide as `html`, `md` or `csv`."""
        return render(self, format_of(f"guide.{format}"))

    def save(self, path: PathLike) -> Path:
        """Write the guide; the suffix picks the format."""
        format = format_of(path)
        check_replaceable(path, is_guide)
        # Without the mark, spreadsheets garble accents and suits.
        write_atomically(Path(path), self.text(format).encode("utf-8-sig" if format == "csv" else "utf-8"))
        return Path(path)


def guide(
    rules: RulesLike | Rule | None = None,
    *,
    out: PathLike | Sequence[PathLike] | None = None,
    count: int | None = None,
    lang: Lang = "en",
    deck: DeckLike = None,
    players: int | None = None,
    house_rules: Mapping[str, Any] | None = None,
    seed: int = 0,
    workers: int | None = 1,
    progress: Progress | None = None,
) -> Guide:
    """Lay out `rules`, or else `count` new ones (60 by default), and save the guide to each file in `out`."""
    check_language(lang)
    paths = [Path(path) for path in ([out] if isinstance(out, str | os.PathLike) else out or ())]
    for path in paths:  # before the rating, which takes a while
        _check_destination(path, rules)
    setup = make_setup("competitive", players, deck or deck_of(rules), house_rules)
    rater = partial(
        rate, deck=setup.deck, players=players, house_rules=house_rules, seed=seed, workers=workers
    )
    ratings: Sequence[Rating]
    if rules is None:
        ratings = choose(
            _checked(DEFAULT_COUNT if count is None else count), setup.deck, seed, rater, progress
        )
    elif count is not None:
        raise InputError.of("guidebook.rules_and_count")
    else:
        listed = load_rules(rules, setup.deck)
        _checked(len(listed))
        ratings = rater(listed, progress=progress)
    ratings = sorted(ratings, key=lambda rating: rating.difficulty)
    if rules is None:
        ratings = [replace(rating, name=f"guide-{number:02}") for number, rating in enumerate(ratings, 1)]
    entries = tuple(entry(number, rating, setup, seed, lang) for number, rating in enumerate(ratings, 1))
    made = Guide(entries, setup, seed, lang, rules is None)
    for path in paths:
        made.save(path)
    return made


def _checked(count: int) -> int:
    if not 1 <= count <= MOST_ENTRIES:
        raise InputError.of("guidebook.bad_count", most=MOST_ENTRIES, count=count)
    return count


def _check_destination(path: Path, rules: object) -> None:
    format_of(path)
    if os.path.isdir(path):
        raise InputError.of("guidebook.is_a_folder", path=path)
    folder = next(parent for parent in path.absolute().parents if os.path.exists(parent))
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError.of("guidebook.unwritable", path=path, folder=folder)
    is_file = isinstance(rules, str | os.PathLike) and os.path.exists(rules) and os.path.exists(path)
    if is_file and path.samefile(rules):  # type: ignore[arg-type]
        raise InputError.of("guidebook.is_the_rules_file", path=path)
    check_replaceable(path, is_guide)
