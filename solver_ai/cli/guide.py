"""`solver guide`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ..support.console import show
from ..support.document import Line
from ..support.errors import InputError
from ..support.messages import Message
from . import options as o
from .output import complain, progress_bar, show_json

if TYPE_CHECKING:
    from ..guidebook.guide import Guide



@o.examples('solver guide --lang pt --out guia.pdf --out guia.xlsx', 'solver guide --lang pt --rules guia.xlsx --cards --out cartas.pdf', 'solver guide --lang pt --players 5 --out guia.html', 'solver guide --rules my-rules.csv --out mine.html --out mine.md', 'solver guide --deck shapes --count 12 --out shapes.csv')
def guide_command(
    out: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Ends in .pdf, .html, .md, .csv or .xlsx. Repeat it for more."),
    ] = None,
    edition: Annotated[
        str | None,
        Option(
            metavar="box|study",
            help="A booklet to play with, or a report. [default: study; box for .pdf and .xlsx]",
        ),
    ] = None,
    cards: Annotated[bool, Option("--cards", help="Cards to cut out, in place of the booklet.")] = False,
    bleed: Annotated[bool, Option("--bleed", help="Give the PDF 3 mm of bleed, for a print shop.")] = False,
    rules: o.Rules = None,
    count: Annotated[int | None, o.number(help="How many new rules. [default: 60]")] = None,
    players: Annotated[int | None, o.number(help="3 to 6, Master included. [default: 4]")] = None,
    settings: o.Settings = None,
    profile: o.Profile = None,
    seed: o.Seed = None,
    workers: o.Workers = None,
    deck: o.Deck = None,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Make the printable guide of suggested rules."""
    given = o.arguments(locals(), "lang")
    if not out and not as_json:
        raise InputError.of("commands.guide_where")
    from ..guidebook.guide import guide

    with progress_bar("commands.rating", lang.value) as progress:
        made = guide(**given, lang=lang.value, progress=progress)
    files = list(map(str, out or ()))
    data = {"out": next(iter(files), None), "files": files, "lang": made.lang, "players": made.setup.players}
    if as_json:
        return show_json(data | {"rules": [entry.as_dict() for entry in made.entries]})
    tiers = Counter(entry.level for entry in made.entries if not entry.flaw)
    counts = [
        Message("commands.in_tier", count=n, tier=Message(f"terms.tier_{tier}")) for tier, n in tiers.items()
    ]
    if flawed := len(made.entries) - tiers.total():
        counts.append(Message("guidebook.so_many_flawed", count=flawed))
    show([Line(Message("commands.wrote_guide", files=files, tiers=counts))], lang.value)
    for remark in _remarks(made, out or []):
        complain(remark)


def _remarks(made: "Guide", out: list[Path]) -> Iterator[str]:
    """What the designer should know before printing, rule by rule."""
    from ..guidebook.card_faces import missing_glyphs, spelt_out

    printed = any(path.suffix.lower() == ".pdf" for path in out)
    for entry in made.entries:
        remarks = entry.remarks
        text = " ".join([entry.name, entry.sentence, *entry.hints])
        if printed and (letters := missing_glyphs(spelt_out(made.words, text))):
            remarks.append(made.say("no_glyphs", letters=letters))
        for remark in remarks:
            yield made.say("remark", number=entry.number, name=entry.name[:60], remark=remark)
