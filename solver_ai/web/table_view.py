"""All that one browser is told of a table. The templates get this, and never the room or the game."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

from ..cards.deck import Card
from ..hosting.host import (
    MASTER,
    CardJudged,
    Drew,
    Guessed,
    Passed,
    SeatEvent,
    Swapped,
    WentOut,
)
from ..hosting.room import Contender, Room, Standing
from ..inference.hindsight import Moment
from ..rules.rule import Rule
from ..runs.recorded_rounds import PERSON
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


def may_begin(table: LiveTable, by: int | None) -> bool:
    """Whether `by` may begin a round. While a chair is vacant only the opener may, unless they have left."""
    members = table.room.members
    opener_left = members[OPENER].stand_in is not None or table.is_absent(OPENER)
    return by == OPENER or (by is not None and (opener_left or not any(one.vacant for one in members)))


def view(table: LiveTable, chair: int | None, lang: Lang) -> dict[str, Any]:
    """The table as the person in `chair`, or an onlooker, may know it."""
    room = table.room
    holders = [Contender(number, member.holder) for number, member in enumerate(room.members)]
    names = [_name(holder, lang) for holder in holders]
    dealt = room.stage not in ("lobby", "secret")
    awaited = [room.chairs[room.host.game.seat]] if room.stage == "playing" else room.waits_for
    hand_sizes = room.host.game.batch.table.hand_sizes[0].tolist() if dealt else []
    cards = dict(zip(room.chairs, hand_sizes, strict=False))
    finished = len(room.rounds) - dealt  # before the one that the page is about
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
        "may_begin": may_begin(table, chair),
        "standings": _standings(room, lang),
        "won_by": room.champion and room.champion[1],  # once a match is over
        "earlier": _result(table, finished - 1, lang) if finished else None,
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
                "points": room.standings.get(holders[number], Standing()).points,
                "person": member.key is not None and not member.stand_in,
                "replaceable": may_replace(table, chair, number),
            }
            for number, member in enumerate(room.members)
        ],
        **dict.fromkeys(["layout", "lives", "secret", "hand", "result"]),
        "lines": [],
    }
    return known | (_round_view(table, chair, lang) if dealt else {})


def _round_view(table: LiveTable, chair: int | None, lang: Lang) -> dict[str, Any]:
    room, game, seat = table.room, table.room.host.game, table.room.seat_of(chair)
    known: dict[str, Any] = {
        "layout": game.layout,
        "phase": game.phase,
        "lines": list(_lines(room, seat, lang)),
    }
    if game.setup.lives:
        known["lives"] = int(game.batch.table.lives[0])
    if room.host.ended:
        known["result"] = _result(table, len(room.rounds) - 1, lang)
    elif seat == MASTER:
        known["secret"] = game.rule
    elif seat is not None:
        own = game.view(seat)
        known |= {"hand": sorted(own.hand, key=lambda card: card.index), "can_swap": own.can_swap}
    return known


def _result(table: LiveTable, number: int, lang: Lang) -> dict[str, Any]:
    """How a round ended. Rounds are numbered from 0."""
    host, solver = table.room.rounds[number], None
    if (seat := host.game.winner) is not None:
        solver = _name(Contender(table.room.seatings[number][seat], host.last_players[seat]), lang)
    known = {"round": number + 1, "ended": host.events[-1], "solver": solver, "layout": host.game.layout}
    if host.settled:  # neither of these may sway the vote
        moments = table.beliefs.get(number + 1)
        return {**known, "tally": host.tally, "beliefs": moments and _spans(moments)}
    return known


def _standings(room: Room, lang: Lang) -> list[dict[str, Any]]:
    """Each contender's name and `Standing`, from the match's winner or the leader down."""
    best = room.champion and room.champion[0]
    ranked = sorted(room.standings, key=lambda one: (one != best, -room.standings[one].points, one.chair))
    return [{"who": _name(one, lang), **vars(room.standings[one])} for one in ranked]


def _lines(room: Room, viewer: int | None, lang: Lang) -> Iterator[MoveLine]:
    for number, event in enumerate(room.host.seen_by(viewer)):
        who = ""
        if isinstance(event, SeatEvent) and event.seat != MASTER:
            who = _name(Contender(room.chairs[event.seat], room.host.movers[number]), lang)
        match event:
            case CardJudged(seat, card, accepted):
                code = "turned" if seat == MASTER else "played"
                yield MoveLine(f"{code}_{'accepted' if accepted else 'rejected'}", who, card)
            case Guessed(_, rule, feedback):
                yield MoveLine("guessed" if rule else "guessed_privately", who, None, rule, feedback)
            case SeatEvent():
                yield MoveLine(_EVENT_CODES[type(event)], who)


def _spans(moments: list[Moment]) -> list[tuple[int, Moment]]:
    """Each run of cards with the same leader: its first card, and its last moment."""
    runs = (list(run) for _, run in groupby(moments, lambda one: one.leader and one.leader.text))
    return [(run[0].cards, run[-1]) for run in runs]


@lru_cache(maxsize=4096)
def _name(contender: Contender, lang: Lang) -> str:
    """A person's nickname, or words for an agent or an empty chair."""
    chair, (agent, nickname) = contender
    code = "web.empty_chair" if agent == PERSON else "web.agent_name"
    return nickname or say(code, lang, agent=agent, chair=chair + 1)


def _stand_in(room: Room, chair: int) -> str | None:
    """The agent that plays for a chair's person, who may be back and waiting for the next deal."""
    if room.stage in ("playing", "voting") and chair in room.chairs:
        player = room.host.player(room.chairs.index(chair), room.host.turn)
        return None if player.nickname else player.agent
    return room.members[chair].stand_in
