"""All that one browser is told of a table. The templates get this, and never the room or the game."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from ..cards.deck import Card
from ..game.scoring import VERDICTS
from ..hosting.events import MASTER, CardJudged, Drew, Ended, Guessed, Passed, Swapped, WentOut
from ..hosting.members import Member
from ..hosting.room import Room, RoomRound
from ..inference.hindsight import Moment
from ..rules.rule import Rule
from ..runs.recorded_rounds import PERSON
from ..support.messages import Lang, say, worded
from .tables import LiveTable

OPENER = 0  # the chair of whoever started the table
_TOLD = {Drew: "drew", Swapped: "swapped", Passed: "passed", WentOut: "went_out"}


class Chair(NamedTuple):
    """What everyone can see of a member."""

    number: int
    name: str
    you: bool
    master: bool
    awaited: bool
    stand_in: str | None
    cards: int | None
    points: int
    replaceable: bool  # by whoever is looking


class Line(NamedTuple):
    """One event, for the list of moves."""

    code: str
    who: str
    card: Card | None = None
    rule: Rule | None = None
    feedback: str | None = None


def may_replace(table: LiveTable, by: int | None, chair: int) -> bool:
    """People may hand over their own chair, and an absent player's. Whoever started the table, anyone's."""
    member = table.room.members[chair]
    if by is None or member.key is None or member.stand_in or table.room.champion is not None:
        return False
    return by in (chair, OPENER) or table.is_absent(chair)


def may_begin(room: Room, by: int | None) -> bool:
    """Only whoever started the table may begin without those who haven't come."""
    return by == OPENER or (by is not None and not any(member.vacant for member in room.members))


def view(table: LiveTable, chair: int | None, lang: Lang) -> dict[str, Any]:
    """The table as the person in `chair`, or an onlooker, may know it."""
    room, setup = table.room, table.room.setup
    round = None if room.stage in ("lobby", "secret") else room.round
    names = _names(room.members, lang)
    master = round.master if round else room.next_master
    awaited = room.waits_for
    if round and room.stage == "playing":
        awaited = [round.chairs[round.host.game.seat]]
    champion = room.champion
    known = {
        "table": table.name,
        "setup": setup,
        "stage": room.stage,
        "moment": room.moment,
        "troubles": [worded(trouble, lang) for trouble in table.troubles.values()],
        "round": len(room.rounds) + (round is None),
        "match_rounds": len(room.members) if room.charter.master == "rotating" else None,
        "seated": chair is not None,
        "away": chair is not None and room.members[chair].stand_in is not None,
        "your_move": chair in room.waits_for,
        "awaited": [names[one] for one in awaited],
        "free_chair": any(one.agent == PERSON and one.key is None for one in room.members),
        "vacant": any(one.vacant for one in room.members),
        "may_begin": may_begin(room, chair),
        "champion": None if champion is None else names[champion],
        "agents": list(table.services.supplies.agents),
        "chairs": [
            Chair(
                number, names[number], number == chair, number == master, number in awaited,
                _stand_in(member, round, number), _hand_size(round, number), member.points,
                may_replace(table, chair, number),
            )
            for number, member in enumerate(room.members)
        ],
        **dict.fromkeys(["layout", "lives", "secret", "hand", "ended", "result", "beliefs"]),
        "lines": [],
    }  # fmt: skip
    return known | (_of_round(table, round, chair, names) if round else {})


def _of_round(table: LiveTable, round: RoomRound, chair: int | None, names: list[str]) -> dict[str, Any]:
    game, seat = round.host.game, round.seat_of(chair)
    events = round.host.seen_by(seat)
    seated = [names[one] for one in round.chairs]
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
    # The program's opinion waits for the vote, so as not to sway it.
    if (outcome := round.outcome) is not None:
        verdict = VERDICTS[outcome.verdict[0]] if round.is_judged else None
        known["result"] = {"verdict": verdict, "tally": round.tally, "master": int(outcome.master_points[0])}
        if (moments := table.beliefs.get(round.number)) is not None:
            known["beliefs"] = _spans(moments)
    return known


def _lines(events: list[Any], names: list[str]) -> Iterator[Line]:
    for event in events:
        match event:
            case CardJudged(seat, card, accepted):
                code = "turned" if seat == MASTER else "played"
                yield Line(f"{code}_{'accepted' if accepted else 'rejected'}", names[seat], card)
            case Guessed(seat, rule, feedback):
                yield Line("guessed" if rule else "guessed_privately", names[seat], None, rule, feedback)
            case Drew() | Swapped() | Passed() | WentOut():
                yield Line(_TOLD[type(event)], names[event.seat])


def _spans(moments: list[Moment]) -> list[tuple[int, Moment]]:
    """Each run of cards with the same leader: its first card, and its last moment."""
    runs = (list(run) for _, run in groupby(moments, lambda one: one.leader and one.leader.text))
    return [(run[0].cards, run[-1]) for run in runs]


def _names(members: list[Member], lang: Lang) -> list[str]:
    return [
        member.nickname
        or say(
            "web.empty_chair" if member.vacant else "web.agent_name", lang, agent=member.player.agent, chair=n
        )
        for n, member in enumerate(members, 1)
    ]


def _stand_in(member: Member, round: RoomRound | None, chair: int) -> str | None:
    """The agent that plays for a person, who may be waiting for the next deal."""
    if member.nickname and round and round.outcome is None and chair in round.chairs:
        seat = round.chairs.index(chair)
        if not round.is_person(seat):
            return round.stand_ins.get(seat, (0, round.players[seat].agent))[1]
    return member.stand_in if member.nickname else None


def _hand_size(round: RoomRound | None, chair: int) -> int | None:
    if round is None or chair not in round.chairs:
        return None
    return int(round.host.game.batch.table.hand_sizes[0, round.chairs.index(chair)])
