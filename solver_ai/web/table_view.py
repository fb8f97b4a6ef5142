"""All that one browser is told of a table. The templates get this, and never the room or the game."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from ..cards.deck import Card
from ..hosting.host import (
    MASTER,
    CardJudged,
    Drew,
    Ended,
    Event,
    Guessed,
    Passed,
    SeatEvent,
    Swapped,
    WentOut,
)
from ..hosting.room import Room
from ..inference.hindsight import Moment
from ..rules.rule import Rule
from ..support.messages import Lang, say, worded
from .tables import LiveTable

OPENER = 0  # the chair of whoever started the table
_EVENT_CODES = {Drew: "drew", Swapped: "swapped", Passed: "passed", WentOut: "went_out"}


class MoveLine(NamedTuple):
    """One event, for the list of moves."""

    code: str
    who: str
    card: Card | None = None
    rule: Rule | None = None
    feedback: str | None = None


def may_replace(table: LiveTable, by: int | None, chair: int) -> bool:
    """Whether `by` may give a chair to an agent: their own, an absent player's, or as the opener any."""
    member = table.room.members[chair]
    if by is None or member.key is None or member.stand_in or table.room.champion is not None:
        return False
    return by in (chair, OPENER) or table.is_absent(chair)


def may_begin(room: Room, by: int | None) -> bool:
    """Whether `by` may begin a round. Only the opener may while a chair is vacant."""
    return by == OPENER or (by is not None and not any(member.vacant for member in room.members))


def view(table: LiveTable, chair: int | None, lang: Lang) -> dict[str, Any]:
    """The table as the person in `chair`, or an onlooker, may know it."""
    room, champion, names = table.room, table.room.champion, _names(table.room, lang)
    dealt = room.stage not in ("lobby", "secret")
    awaited = [room.chairs[room.host.game.seat]] if room.stage == "playing" else room.waits_for
    hand_sizes = room.host.game.batch.table.hand_sizes[0].tolist() if dealt else []
    cards = dict(zip(room.chairs, hand_sizes, strict=False))
    known = {
        "table": table.name,
        "setup": room.setup,
        "stage": room.stage,
        "moment": room.moment,
        "failures": [worded(failure, lang) for failure in table.failures.values()],
        "round": len(room.rounds) + (not dealt),
        "match_rounds": len(room.members) if room.settings.master == "rotating" else None,
        "seated": chair is not None,
        "away": chair is not None and room.members[chair].stand_in is not None,
        "your_move": chair in room.waits_for,
        "awaited": [names[one] for one in awaited],
        "free_chair": any(member.unclaimed for member in room.members),
        "vacant": any(member.vacant for member in room.members),
        "may_begin": may_begin(room, chair),
        "champion": None if champion is None else names[champion],
        "agents": list(table.tables.resources.agents),
        "chairs": [
            {
                "number": number,
                "name": names[number],
                "you": number == chair,
                "master": number == (room.master if dealt else room.next_master),
                "awaited": number in awaited,
                "stand_in": _stand_in(room, number) if member.nickname else None,
                "cards": cards.get(number),
                "points": member.points,
                "replaceable": may_replace(table, chair, number),
            }
            for number, member in enumerate(room.members)
        ],
        **dict.fromkeys(["layout", "lives", "secret", "hand", "ended", "beliefs"]),
        "lines": [],
    }
    return known | (_round_view(table, chair, names) if dealt else {})


def _round_view(table: LiveTable, chair: int | None, names: list[str]) -> dict[str, Any]:
    room, game, seat = table.room, table.room.host.game, table.room.seat_of(chair)
    events, seated = room.host.seen_by(seat), [names[one] for one in room.chairs]
    known: dict[str, Any] = {
        "layout": game.layout,
        "phase": game.phase,
        "lines": list(_lines(events, seated)),
    }
    if game.setup.lives:
        known["lives"] = int(game.batch.table.lives[0])
    if isinstance(ended := events[-1], Ended):
        known |= {"ended": ended, "solver": None if ended.winner is None else seated[ended.winner]}
    elif seat == MASTER:
        known["secret"] = game.rule
    elif seat is not None:
        own = game.view(seat)
        known |= {"hand": sorted(own.hand, key=lambda card: card.index), "can_swap": own.can_swap}
    if room.stage == "ended":  # neither of these may sway the vote
        moments = table.beliefs.get(len(room.rounds))
        known |= {"tally": room.host.tally, "beliefs": moments and _spans(moments)}
    return known


def _lines(events: list[Event], names: list[str]) -> Iterator[MoveLine]:
    for event in events:
        match event:
            case CardJudged(seat, card, accepted):
                code = "turned" if seat == MASTER else "played"
                yield MoveLine(f"{code}_{'accepted' if accepted else 'rejected'}", names[seat], card)
            case Guessed(seat, rule, feedback):
                yield MoveLine("guessed" if rule else "guessed_privately", names[seat], None, rule, feedback)
            case SeatEvent():
                yield MoveLine(_EVENT_CODES[type(event)], names[event.seat])


def _spans(moments: list[Moment]) -> list[tuple[int, Moment]]:
    """Each run of cards with the same leader: its first card, and its last moment."""
    runs = (list(run) for _, run in groupby(moments, lambda one: one.leader and one.leader.text))
    return [(run[0].cards, run[-1]) for run in runs]


def _names(room: Room, lang: Lang) -> list[str]:
    """[chair] a person's nickname, or words for an agent or an empty chair."""
    return [
        one.nickname
        or say("web.empty_chair" if one.vacant else "web.agent_name", lang, agent=one.player.agent, chair=n)
        for n, one in enumerate(room.members, 1)
    ]


def _stand_in(room: Room, chair: int) -> str | None:
    """The agent that plays for a chair's person, who may be back and waiting for the next deal."""
    if room.stage in ("playing", "voting") and chair in room.chairs:
        player = room.host.player(room.chairs.index(chair), room.host.turn)
        return None if player.nickname else player.agent
    return room.members[chair].stand_in
