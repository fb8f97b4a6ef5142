"""The commands about rules: check, compare, advise, rate, deduce, generate and guide."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from ..support.console import show
from ..support.document import Heading, Line
from ..support.errors import InputError
from ..support.messages import Message, say
from . import options as o
from .json_output import deduction_json, rating_json, refusal_json
from .output import complain, progress_bar, show_json, show_result

if TYPE_CHECKING:
    from ..guidebook.guide import Guide


@o.examples(
    "solver check 'card.color != prev.color'",
    "solver check 'after a black card, only face cards'",
    "solver check 'se anterior.cor == preta então carta.figura' --lang pt --layout '9♣ [5♥] J♥'",
)
def check_command(
    rule: Annotated[str, Argument(help="A sentence or a formula, in English or Portuguese.")],
    layout: Annotated[
        str | None, Option(metavar="TEXT", help="Cards in order, rejected ones in brackets.")
    ] = None,
    deck: o.Deck = None,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Explain and lint a rule; judge a layout by it."""
    from ..studies.checking import check
    from ..words.describe.explanations import explain_elements

    found = check(rule, layout, deck=deck, lang=lang.value)
    keys = "rule", "description", "acceptance_rate", "warnings", "exact", "layout_matches", "misjudged"
    data = {key: getattr(found, key) for key in keys}
    data["elements"] = [element.condition.text for element in found.rule.elements]
    data["in_words"] = explain_elements(found.rule, lang.value)
    show_result(as_json, data, found.parts(), lang.value)


@o.examples("solver compare 'card.color == red and card.rank <= 7' 'card.suit in {hearts, diamonds}'")
def compare_command(
    secret: Annotated[str, Argument(help="The Master's rule.")],
    guess: Annotated[str, Argument(help="The investigator's guess.")],
    settings: o.Settings = None,
    deck: o.Deck = None,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Answer a guess as the Master would."""
    from ..game.setup import HouseRules
    from ..studies.checking import compare
    from ..support.toml_files import validated
    from ..words.parse_input import take_rule

    house = o.house_rules(settings)
    rule = take_rule(secret, house.pop("deck", deck))
    feedback = validated(HouseRules, house, Message("game.house_rules")).feedback
    answer = compare(rule, guess, feedback=feedback)
    example = answer.counterexample
    parts: list[Heading | Message] = [Heading(Message(f"commands.answer_{answer.feedback}"))]
    if example:
        card, trail = rule.deck.label(example.card), " ".join(map(rule.deck.label, example.main_trail))
        where = Message("commands.after", trail=trail) if trail else Message("commands.at_first")
        code = "commands.secret_accepts" if example.secret_accepts else "commands.secret_rejects"
        parts.append(Message(code, where=where, card=card))
    if not answer.exact:
        parts.append(Message("commands.sampled"))
    show_result(as_json, vars(answer) | {"counterexample": example and vars(example)}, parts, lang.value)


@o.examples(
    "solver advise '9♣ [5♠] J♥ [2♦ 3♥] 10♠ 4♦' --hand '2♣ 7♥ Q♠ K♦'",
    "solver advise '9C [5S] JH' --guess 'card.face: nothing' --guess 'only red cards: one element'",
)
def advise_command(
    layout: Annotated[str, Argument(help="The cards in the order played, rejected ones in brackets.")],
    hand: Annotated[str | None, Option(metavar="TEXT", help="Your cards.")] = None,
    guess: Annotated[
        list[str] | None,
        Option(
            metavar="'RULE: FEEDBACK'",
            help="A wrong guess and its feedback card, as one element. Repeat it.",
        ),
    ] = None,
    count: Annotated[int, o.number(help="How many rules to list.")] = 5,
    mode: o.Mode = None,
    players: o.Players = None,
    settings: o.Settings = None,
    deck: o.Deck = None,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """The likeliest rules and the best move at a real table."""
    given = o.arguments(locals(), "guess", "lang")
    from ..studies.advice import advise

    advice = advise(**given, guesses=[_split(text) for text in guess or ()], lang=lang.value)
    hypotheses = [vars(h) | {"description": h.rule.describe(lang.value)} for h in advice.hypotheses]
    move = {key: getattr(advice, key) for key in ("play", "accept_chance", "guess", "unknown")}
    data = {"hypotheses": hypotheses, **move, "misjudged": advice.misjudged and vars(advice.misjudged)}
    show_result(as_json, data, advice.parts(from_hand=bool(hand)), lang.value)


def _split(guess: str) -> tuple[str, str]:
    cut = max(guess.rfind(":"), guess.rfind("="))
    if cut < 0:
        raise InputError.of("commands.guess_without_feedback")
    return guess[:cut], guess[cut + 1 :]


@o.examples(
    "solver rate 'if prev.color == black then card.face'",
    "solver rate --rules my-rules.csv --players 5 --json",
    "solver rate --rules ideias.xlsx --lang pt --out notas.xlsx",
)
def rate_command(
    rule: Annotated[list[str] | None, Argument(help="Rules to rate.")] = None,
    one: Annotated[str | None, Option("--rule", metavar="TEXT", help="The same as a RULE.")] = None,
    rules: o.Rules = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Also write a row for each rule: .csv or .xlsx.")
    ] = None,
    players: o.Players = None,
    settings: o.Settings = None,
    precision: Annotated[
        float, Option(metavar="POINTS", parser=o.decimal, help="Play until the interval is this tight.")
    ] = 3.0,
    profile: o.Profile = None,
    deck: o.Deck = None,
    seed: o.Seed = None,
    workers: o.Workers = None,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Rate how hard rules are to deduce, from 0 to 100."""
    given = o.arguments(locals(), "rule", "one", "rules", "out", "lang")
    from ..cards.deck_files import load_deck
    from ..masters.rule_files import MOST_ERRORS_SHOWN, listed_rules
    from ..studies.ratings import Ratings, rate, write_rating_sheet
    from ..support.outputs import check_output
    from ..support.tables import SUFFIXES

    texts = [*(rule or ()), *([] if one is None else [one])]
    if not texts and not rules:
        raise InputError.of("commands.nothing_to_rate")
    if file := next((text for text in texts if text.lower().endswith((*SUFFIXES, ".txt"))), None):
        raise InputError.of("commands.file_as_rule", file=file)
    if out:
        check_output(out, "ratings", read=rules)
    cards = given["deck"] = load_deck(given["house_rules"].pop("deck", deck))
    rows = [row for source in (texts, rules) if source for row in listed_rules(source, cards)]
    good = [(row.name or row.rule.text, row.rule) for row in rows if row.rule is not None]
    bad = [row for row in rows if row.error]
    if len(rows) == 1 and rows[0].error and not (rules or out):
        raise rows[0].error
    ratings = Ratings()
    if good:
        with progress_bar("commands.rating", lang.value) as progress:
            ratings = rate(good, **given, progress=progress)
    if out:
        write_rating_sheet(out, rows, ratings, lang.value)
    if as_json:
        rated = [rating_json(rating, lang.value) for rating in ratings]
        show_json({"rules": rated, "refused": list(map(refusal_json, bad)), "out": out})
    else:
        wrote = [Line(Message("commands.wrote", out=out))] if out else []
        show([*(ratings.parts() if ratings else ()), *wrote], lang.value)
    if bad:
        faults = [row.fault for row in bad[:MOST_ERRORS_SHOWN]]
        left_out = Message("rating_sheet.left_out", count=len(bad), total=len(rows), faults=faults)
        complain(say("commands.error", lang.value, text=left_out))
        raise Exit(2)


@o.examples(
    "solver deduce 'if prev.color == black then card.face'",
    "solver deduce --rules published --mode solo --json",
    "solver deduce 'card.rank > prev.rank or card.face' --plot weight.png",
)
def deduce_command(
    rule: Annotated[list[str] | None, Argument(help="Rules to measure.")] = None,
    rules: o.Rules = None,
    mode: o.Mode = None,
    players: o.Players = None,
    settings: o.Settings = None,
    prior: Annotated[
        str | None, Option(metavar="FILE", help="A grammar's weights, or FILE.py:Class.")
    ] = None,
    effort: Annotated[
        float, Option(metavar="X", parser=o.decimal, help="Times the usual search for rivals.")
    ] = 1.0,
    rounds: Annotated[int, o.number(help="Rounds of each rule, for watching and for testing.")] = 20,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the first rule's weight, card by card.")
    ] = None,
    deck: o.Deck = None,
    seed: o.Seed = None,
    workers: o.Workers = None,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Measure how soon the cards single a rule out."""
    given = o.arguments(locals(), "rule", "rules", "plot", "lang")
    from ..cards.deck_files import load_deck
    from ..masters.rule_files import load_rules
    from ..studies.deducibility import deduce
    from ..support.outputs import check_output

    if not rule and not rules:
        raise InputError.of("deduce.nothing")
    if plot:
        check_output(plot, "plot")
    cards = given["deck"] = load_deck(given["house_rules"].pop("deck", deck))
    listed = [one for source in (rule, rules) if source for one in load_rules(source, cards)]
    with progress_bar("deduce.measuring", lang.value) as progress:
        found = deduce(listed, **given, progress=progress)
    if plot:
        from ..display.round_plots import plot_deduction
        from ..display.style import save

        save(plot_deduction(found[0], lang=lang.value), plot)
    parts = [*found.parts(), *([Message("commands.wrote", out=plot)] if plot else [])]
    show_result(as_json, {"rules": [deduction_json(one, lang.value) for one in found]}, parts, lang.value)


@o.examples("solver generate --count 20 > my-rules.txt", "solver generate --count 5 --tier hard")
def generate_command(
    count: Annotated[int, o.number(help="How many rules.")] = 10,
    tier: Annotated[
        str | None,
        Option(metavar="TIER", parser=o.term("tier"), help="easy, medium, hard or impossible, as predicted."),
    ] = None,
    exclude: Annotated[
        list[str] | None, Option(metavar="R", help="A rules file or suite to avoid. Repeat it for more.")
    ] = None,
    seed: o.Seed = None,
    deck: o.Deck = None,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Make new rules: no two equivalent, none with a warning."""
    from ..masters.rule_files import load_rules
    from ..masters.splits import kind_of
    from ..studies.difficulty_model import generate

    excluded = [rule for source in exclude or () for rule in load_rules(source, deck)]
    rules = generate(count, tier=tier, seed=seed or 0, deck=deck, exclude=excluded)
    if as_json:
        listed = [
            {"name": name, "rule": rule.text, "description": rule.describe(lang.value), "kind": kind_of(rule)}
            for name, rule in rules
        ]
        show_json({"rules": listed})
    else:
        lines = (f"{rule.in_language(lang.value)}  # {rule.describe(lang.value)}" for _, rule in rules)
        show([Line("\n".join(lines))], lang.value)


@o.examples(
    "solver guide --lang pt --out guia.pdf --out guia.xlsx",
    "solver guide --lang pt --rules guia.xlsx --cards --out cartas.pdf",
    "solver guide --lang pt --players 5 --out guia.html",
    "solver guide --rules my-rules.csv --out mine.html --out mine.md",
    "solver guide --deck shapes --count 12 --out shapes.csv",
)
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
