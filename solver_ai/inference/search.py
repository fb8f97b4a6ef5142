"""Branch and bound over rules: listing every hypothesis that fits the evidence within a budget of bits.

A hypothesis pays for its description, for each card that it takes to be misjudged (a *slip*), and for
feedback that it doesn't explain. `find_chains` grows rules of `and`, `or` and `if` breadth-first, as
*chains* of steps that each settle some of the cards played. `find_cases` finds the rules that are one `case`.
Both try only the *bodies*, the conditions on a card, that pass `_sift`, so most of the space is never seen.

Sets of turns are bit masks. So are a rule's *hits*, the guessed elements that it has. An element is *matched*
if its guess earned a feedback card of one or more. A *rank* is a place in a list sorted by cost.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ..support import simd
from ..support.jit import Array, helper, inline, lowest_bit, popcount
from ..support.randomness import mix
from ..support.simd import LANES, filled, load
from .evidence import ConditionMasks, quarters
from .feedback import FeedbackIndex, counted, literal_hits
from .library import ALWAYS, FREE, NEVER, TEST_DELAY, Costs
from .records import DEPTH, FIELD, LAST, RECORD, arm_at, copy_record, predicted, test_at

MOST_FOUND, MOST_PENDING, MOST_BRANCHES, MOST_DEAD_ENDS = 2048, 1 << 15, 48, 2048
# A search's budget, limits and counters.
AIM = np.dtype(
    [
        ("budget", np.float64),  # it falls if too many are found
        ("slip_bits", np.float64),
        ("work", np.int64),  # left, in looks at 32 bodies
        ("steps", np.int64),  # the most in a chain
        ("found", np.int64),
        ("pending", np.int64),
        ("search", np.int64),  # serial numbers of the search and the chain, which tell stale marks
        ("chain", np.int64),
    ]
)
# The last search that needed a subject, and as bits, which of its bodies had been evaluated by then.
SUBJECT = np.dtype([("search", np.int64), ("places", np.int64)])
FOUND = np.dtype([("bits", np.float64), ("slips", np.int64), ("surprises", np.int64), ("cost", np.float64)])
CHAIN = np.dtype(
    [
        ("bits", np.float64),  # of its description so far
        ("spent", np.float64),  # those, and its slips
        ("turns", np.int64),  # that it leaves unsettled
        ("hits", np.int64),
        ("passed", np.int64),  # the rank that the next operand of its last `and` or `or` starts from
    ]
)
ARM = np.dtype(
    [
        ("turns", np.int64),
        ("count", np.int64),  # of the bodies that fit them
        ("tried", np.int64),
        ("bits", np.float64),  # these two as in CHAIN, for the arms before it
        ("spent", np.float64),
    ]
)


class Search(NamedTuple):
    """One search's inputs, results and working space."""

    aim: Array  # [1] AIM
    costs: Costs
    read: Array  # [1] READ; these three are the round's `ConditionMasks`
    allows: Array  # [literal] the turns whose card it allows
    wrong: Array  # [rank] those of the first 32 turns that a body misjudges
    feedback: FeedbackIndex
    matched: Array  # [place] the ranks of the bodies that have a matched element
    matched_wrong: Array  # [place] as `wrong`, for those
    subjects: Array  # [subject] SUBJECT
    alike_wrong: Array  # [subject, place] as `wrong`, for `costs.alike`
    fitting: Array  # [place] the ranks that the last sifting kept
    draft: Array  # [field] the record being put together
    found: Array  # [hypothesis] FOUND
    found_records: Array  # [hypothesis, field]
    chains: Array  # [pending chain] CHAIN
    chain_records: Array  # [pending chain, field]
    branches: Array  # [arm, place] bodies that fit one branch
    arms: Array  # [arm] ARM, of a `case`
    dead_ends: Array  # [slot] marks for the splits of a chain's turns that no branches fit


def new_search(costs: Costs, masks: ConditionMasks, feedback: FeedbackIndex) -> Search:
    """Allocate the arrays for searches."""
    return Search(
        np.zeros(1, AIM),
        costs,
        *masks[:3],
        feedback,
        matched=np.zeros(len(costs.bodies) + LANES, np.uint16),
        matched_wrong=np.zeros(len(costs.bodies), np.int32),
        subjects=np.zeros(len(costs.alike), SUBJECT),
        alike_wrong=np.zeros(costs.alike.shape, np.int32),
        fitting=np.empty(len(costs.bodies), np.uint16),
        draft=np.zeros(RECORD, FIELD),
        found=np.empty(MOST_FOUND, FOUND),
        found_records=np.empty((MOST_FOUND, RECORD), FIELD),
        chains=np.empty(MOST_PENDING, CHAIN),
        chain_records=np.empty((MOST_PENDING, RECORD), FIELD),
        branches=np.empty((4, MOST_BRANCHES), np.uint16),
        arms=np.empty(4, ARM),
        dead_ends=np.zeros(MOST_DEAD_ENDS, np.int64),
    )


@inline
def _room_left(search: Search, spent: float, hits: int) -> float:
    """The bits of the budget that a partial rule with these `hits` has left."""
    return search.aim[0]["budget"] - spent - counted(search.feedback, hits)["partial_bits"]


@inline
def _excess_bits(search: Search, hits: int, more_hits: int) -> float:
    """The bits that a partial rule pays for new hits that would have earned a guess more than it got."""
    if more_hits == hits:
        return 0.0
    before = counted(search.feedback, hits)["partial_bits"]
    return counted(search.feedback, more_hits)["partial_bits"] - before


@inline
def _owed_bits(search: Search, hits: int) -> float:
    """The further bits that a partial rule with these `hits` will pay, unless it gains a matched element."""
    feedback = counted(search.feedback, hits)
    return feedback["whole_bits"] - feedback["partial_bits"]


@inline
def _slip_cost(search: Search, literal: int, turns: int) -> float:
    """The bits that a literal pays for the cards of `turns` that it judges otherwise than the Master did."""
    return search.aim[0]["slip_bits"] * popcount((search.allows[literal] ^ search.read[0]["yes"]) & turns)


@inline
def _offer(search: Search, bits: float, hits: int) -> None:
    """Keep the draft as a hypothesis if it is within the budget, with its feedback and its slips."""
    aim, feedback = search.aim[0], counted(search.feedback, hits)
    aim["work"] -= 4
    if bits + feedback["whole_bits"] > aim["budget"]:
        return
    # A test that was unknown on a short trail settled nothing above, so the whole is checked here.
    slips = popcount(predicted(search.allows, search.draft) ^ search.read[0]["yes"])
    cost = bits + feedback["whole_bits"] + slips * aim["slip_bits"]
    if cost <= aim["budget"]:
        found = search.found[aim["found"]]
        found["bits"], found["cost"] = bits, cost
        found["slips"], found["surprises"] = slips, feedback["surprises"]
        copy_record(search.draft, search.found_records[aim["found"]])
        aim["found"] += 1
        if aim["found"] == MOST_FOUND:
            tighten(search.aim, search.found, search.found_records, MOST_FOUND // 2)


@helper
def tighten(aims: Array, found: Array, records: Array, most: int) -> None:
    """Lower the budget until no more than `most` hypotheses remain."""
    aim = aims[0]
    while aim["found"] > most:
        aim["budget"] -= 0.25
        kept = 0
        for i in range(aim["found"]):
            if found[i]["cost"] <= aim["budget"]:
                found[kept] = found[i]
                copy_record(records[i], records[kept])
                kept += 1
        aim["found"] = kept


@inline
def _push(
    search: Search,
    chain: Any,
    test: int,
    arm: int,
    turns: int,
    hits: int,
    bits: float,
    slips: float,
    rest: float,
) -> Any:
    """Queue the draft with one more step of so many `bits`, if that leaves room for the `rest`.

    Returns its CHAIN. One that isn't queued, or finds the queue full, is written over and never read.
    """
    aim, depth = search.aim[0], int(search.draft[DEPTH])
    longer, spent = search.chains[aim["pending"]], chain["spent"] + bits + slips
    if _room_left(search, spent, hits) >= rest:
        record = search.chain_records[aim["pending"]]
        aim["pending"] = min(aim["pending"] + 1, MOST_PENDING - 1)
        copy_record(search.draft, record)
        record[DEPTH], record[test_at(depth)], record[arm_at(depth)] = depth + 1, test, arm
        longer["bits"], longer["spent"] = chain["bits"] + bits, spent
        longer["turns"], longer["hits"], longer["passed"] = turns, hits, 0
    return longer


@inline
def _least_step(search: Search) -> float:
    """A lower bound on the bits of one more step and the end after it."""
    later, cheapest = search.costs.steps[1], search.costs.body_bits[0]
    return min(later["and"], later["or"]) - 1 + later["single"] + 2 * cheapest


@helper
def list_matched(search: Search) -> None:
    """List the bodies, of those that have been evaluated, that have a matched element."""
    matched, count = search.feedback.now[0]["matched"], 0
    for rank in range(search.read[0]["bodies"] if matched else 0):
        if literal_hits(search.feedback, int(search.costs.bodies[rank]), True) & matched:
            search.matched[count], search.matched_wrong[count] = rank, search.wrong[rank]
            count += 1
    for place in range(count, count + LANES):
        search.matched[place] = len(search.costs.bodies)  # past any rank


@inline
def _fitting(wrong: Any, turns: int, slips: int) -> int:
    """As bits, the SIMD lanes that are `wrong` on no more than `slips` of the first 32 `turns`."""
    wrong = simd.both(wrong, filled(turns))
    return simd.at_most(simd.ones(wrong), filled(slips)) if slips else simd.equal(wrong, filled(0))


@inline
def _sift(search: Search, kept: Array, start: int, room: float, owed: float, turns: int, opposed: int) -> int:
    """Fill `kept` with the ranks from `start` of bodies that may fit `turns` in `room` bits, and count them.

    It tests 32 bodies at a time. Slips take room, and a body with no matched element has `owed` bits less.
    On the turns that are `opposed`, a body is to say the opposite of the Master.
    """
    aim, within, read = search.aim[0], search.costs.bodies_within, search.read[0]["bodies"]
    end, plain_end = min(within[quarters(room)], read), min(within[quarters(room - owed)], read)
    slipping = within[quarters(room - aim["slip_bits"])]
    count, rank = 0, start
    while rank < plain_end and count < len(kept):
        slips = int((room - search.costs.body_bits[rank]) / aim["slip_bits"]) if rank < slipping else 0
        fitting = _fitting(simd.toggled(load(search.wrong, rank), filled(opposed)), turns, slips)
        while fitting and count < len(kept):
            kept[count] = rank + lowest_bit(fitting)
            count, fitting = count + (kept[count] < plain_end), fitting & fitting - 1
        rank += LANES
    aim["work"] -= 1 + (rank - start) // LANES + count
    place, start = 0, max(start, plain_end)
    while start < end and search.matched[place] < end:
        slips = int((room - search.costs.body_bits[start]) / aim["slip_bits"]) if start < slipping else 0
        fitting = _fitting(simd.toggled(load(search.matched_wrong, place), filled(opposed)), turns, slips)
        while fitting and count < len(kept):
            kept[count] = search.matched[place + lowest_bit(fitting)]
            count, fitting = count + (start <= kept[count] < end), fitting & fitting - 1
        place += LANES
    return count


@inline
def _sift_alike(search: Search, subject: int, room: float, turns: int) -> int:
    """As bits, the places in `costs.alike[subject]` of the bodies that may fit `turns`.

    `room` is for a predicate and its slips.
    """
    bodies, known, aim = search.costs.alike[subject], search.subjects[subject], search.aim[0]
    if known["search"] != aim["search"]:
        known["search"], known["places"] = aim["search"], 0
        for place in range(LANES):
            if bodies[place] == NEVER:
                break
            if bodies[place] < search.read[0]["literals"]:
                search.alike_wrong[subject, place] = search.allows[bodies[place]] ^ search.read[0]["yes"]
                known["places"] |= 1 << place
    slips = 0 if room < aim["slip_bits"] else int(room / aim["slip_bits"])
    return _fitting(load(search.alike_wrong, LANES * subject), turns, slips) & known["places"]


CHAIN_WORK = 10


@helper
def find_chains(search: Search) -> None:
    """Find the hypotheses made of `and`, `or` and `if`, breadth-first from a queue of unfinished chains."""
    aim, draft, start = search.aim[0], search.draft, search.chains[0]
    for field in range(RECORD):
        search.chain_records[0, field] = 0
    start["bits"], start["spent"] = 0.0, 0.0
    start["turns"], start["hits"], start["passed"] = search.read[0]["all"], 0, 0
    aim["pending"], place = 1, 0
    while place < aim["pending"] and aim["work"] > 0:
        chain = search.chains[place]
        copy_record(search.chain_records[place], draft)
        place, depth = place + 1, int(draft[DEPTH])
        aim["work"] -= CHAIN_WORK
        room = _room_left(search, chain["spent"], chain["hits"])
        # An `if` with both branches was finished together with its test.
        if depth == 0 or draft[arm_at(depth - 1)] <= FREE:
            _finish(search, chain, room)
        # A step that settled no card is allowed only as the single step of a rule.
        settled = chain["turns"] != search.read[0]["all"]
        if depth == 0 or (depth < aim["steps"] and settled and room >= _least_step(search)):
            _add_guards(search, chain, room)
            if depth + 1 < aim["steps"]:
                _add_tests(search, chain, room)


@inline
def _idle(sample: Array, guard: int, body: int) -> bool:
    """Whether `guard and body` is just one of the two, or nothing."""
    both = only_guard = only_body = 0
    for word in range(sample.shape[1]):
        both |= sample[guard, word] & sample[body, word]
        only_guard |= sample[guard, word] & ~sample[body, word]
        only_body |= sample[body, word] & ~sample[guard, word]
    return both == 0 or only_guard == 0 or only_body == 0


@inline
def _finish(search: Search, chain: Any, room: float) -> None:
    """End the chain with each body that fits the turns left."""
    costs, draft, depth = search.costs, search.draft, int(search.draft[DEPTH])
    single, owed = costs.steps[min(depth, 1)]["single"], _owed_bits(search, chain["hits"])
    for i in range(_sift(search, search.fitting, chain["passed"], room - single, owed, chain["turns"], 0)):
        rank = search.fitting[i]
        body, bits = int(costs.bodies[rank]), chain["bits"] + single + costs.body_bits[rank]
        if bits > search.aim[0]["budget"]:  # which has fallen
            break
        # `a or b` is idle when `not a and not b` is.
        if depth == 0 or not _idle(
            costs.sample, draft[test_at(depth - 1)] ^ 1, body ^ (draft[arm_at(depth - 1)] != NEVER)
        ):
            draft[LAST] = body
            _offer(search, bits, chain["hits"] | literal_hits(search.feedback, body, False))


@inline
def _add_guards(search: Search, chain: Any, room: float) -> None:
    """Extend the chain with `guard and ...` or `guard or ...`. Like operands come cheapest first."""
    costs, depth, yes, turns = search.costs, int(search.draft[DEPTH]), search.read[0]["yes"], chain["turns"]
    steps, single = costs.steps[min(depth, 1)], costs.steps[1]["single"]
    for arm in range(NEVER, ALWAYS + 1):
        # Only one order of the operands is listed, and it stands for the others.
        goes_on = depth > 0 and search.draft[arm_at(depth - 1)] == arm
        form = (steps["and"] if arm == NEVER else steps["or"]) - (math.log2(3) if goes_on else 1.0)
        # What follows is a costlier body, or a further step.
        most = max((room - form - single) / 2, room - form - _least_step(search))
        slack = room - form - single - costs.body_bits[0] if search.aim[0]["slip_bits"] < room else most
        decided, start = turns & (yes if arm == NEVER else ~yes), chain["passed"] if goes_on else 0
        for i in range(_sift(search, search.fitting, start, slack, 0.0, decided, 0)):
            rank = search.fitting[i]
            if costs.body_bits[rank] > most:
                break
            guard, bits = int(costs.bodies[rank]), form + costs.body_bits[rank]
            left = turns & (search.allows[guard] if arm == NEVER else ~search.allows[guard])
            if depth == 0 or left != turns:
                hits = chain["hits"] | literal_hits(search.feedback, guard, False)
                slips = _slip_cost(search, guard, decided)
                rest = min(single + costs.body_bits[rank], _least_step(search))
                longer = _push(search, chain, guard ^ (arm == NEVER), arm, left, hits, bits, slips, rest)
                longer["passed"] = rank + 1


@inline
def _add_tests(search: Search, chain: Any, room: float) -> None:
    """Extend the chain with an `if`."""
    costs, depth, turns = search.costs, int(search.draft[DEPTH]), chain["turns"]
    steps, cheapest = costs.steps[min(depth, 1)], costs.body_bits[0]
    rest = costs.steps[1]["single"] + cheapest
    least = min(steps["if_then"] + rest, steps["if_else"] + 1 + costs.branches[0]["opposite"] + cheapest)
    costliest = min(room - least, search.read[0]["reach"] - TEST_DELAY)
    search.aim[0]["chain"] += 1
    for rank in range(len(costs.tests)):
        if costs.test_bits[rank] >= costliest or search.aim[0]["work"] < 0:
            break
        test = int(costs.tests[rank])
        if depth and (turns & ~search.allows[test] == 0 or turns & ~search.allows[test ^ 1] == 0):
            continue
        hits = chain["hits"] | literal_hits(search.feedback, test, True)
        for side in range(test, test + 2):
            free = turns & search.allows[side ^ 1]
            slips = _slip_cost(search, ALWAYS, free)
            if slips < room:
                bits = steps["if_then"] + costs.literals[side]["test_bits"]
                _push(search, chain, side ^ 1, FREE, turns & ~free, hits, bits, slips, rest)
        _add_branches_once(search, chain, rank, hits, room)


@inline
def _add_branches_once(search: Search, chain: Any, rank: int, hits: int, room: float) -> None:
    """Try a test's branches, unless a cheaper test that splits the cards alike had none that fit.

    Very rarely that loses a rule: two tests may differ on an early turn where a step above them was unknown.
    """
    aim, test, turns = search.aim[0], int(search.costs.tests[rank]), chain["turns"]
    split = mix(hits, turns & search.allows[test]) + mix(hits, turns & search.allows[test ^ 1])
    slot, mark, before = split & MOST_DEAD_ENDS - 1, split + aim["chain"], aim["found"] + aim["pending"]
    if search.dead_ends[slot] != mark:
        _add_branches(search, chain, rank, hits, room - _excess_bits(search, chain["hits"], hits))
        search.dead_ends[slot] = mark if aim["found"] + aim["pending"] == before else 0


LEAST_PREDICATE = 1.0  # bits
UNSIFTED = -1


class _OpenBranch(NamedTuple):
    """The branch of an `if` that still lacks its body."""

    is_else: bool
    turns: int
    barred: int  # the guessed elements that its body must not have
    bits: float  # these two are the rule's so far
    hits: int


@inline
def _add_branches(search: Search, chain: Any, rank: int, hits: int, room: float) -> None:
    """Try the test of this rank with both its branches, which are independent once the test is fixed."""
    costs, draft, depth = search.costs, search.draft, int(search.draft[DEPTH])
    form = costs.steps[min(depth, 1)]["if_else"] + costs.test_bits[rank]
    test, room, owed = int(costs.tests[rank]), room - form, _owed_bits(search, hits)
    # Each side has about half of the chance that `form` stands for.
    for side in range(test, test + 2):
        if depth + 1 < search.aim[0]["steps"]:
            _go_on(search, chain, side, form + 1, hits, room - 1)
        draft[DEPTH], draft[test_at(depth)] = depth + 1, side
        _end_mirrored(search, chain["turns"], chain["bits"] + form + 1, hits, room - 1, owed)
        draft[DEPTH], draft[test_at(depth)], draft[arm_at(depth)] = depth, 0, 0
    draft[DEPTH], draft[test_at(depth)] = depth + 1, test
    _end_with_two(search, chain["turns"], chain["bits"] + form, hits, room, owed)
    draft[DEPTH], draft[test_at(depth)], draft[arm_at(depth)] = depth, 0, 0


@inline
def _go_on(search: Search, chain: Any, test: int, form: float, hits: int, room: float) -> None:
    """Queue each `then` that leaves room for a longer rule as its `else`."""
    costs, other = search.costs, search.costs.branches[0]["other"]
    room -= other + _least_step(search)
    then_turns, else_turns = chain["turns"] & ~search.allows[test ^ 1], chain["turns"] & ~search.allows[test]
    if room < costs.body_bits[0] or not then_turns or not else_turns:
        return
    for i in range(_sift(search, search.fitting, 0, room, 0.0, then_turns, 0)):
        rank = search.fitting[i]
        then, bits = int(costs.bodies[rank]), form + other + costs.body_bits[rank]
        with_then = hits | literal_hits(search.feedback, then, False)
        slips = _slip_cost(search, then, then_turns)
        _push(search, chain, test, then, else_turns, with_then, bits, slips, _least_step(search))


@inline
def _end_mirrored(search: Search, turns: int, bits: float, hits: int, room: float, owed: float) -> None:
    """End the draft with an `else` that is the opposite of its `then`."""
    costs, draft, step = search.costs, search.draft, int(search.draft[DEPTH]) - 1
    test, opposite = int(draft[test_at(step)]), costs.branches[0]["opposite"]
    # Until two cards are accepted, a body may allow a card just because what it looks back at isn't there.
    later = search.read[0]["yes"] & search.read[0]["yes"] - 1
    else_turns = turns & ~search.allows[test] & (later ^ -later)
    turns = turns & ~search.allows[test ^ 1] | else_turns
    for i in range(_sift(search, search.fitting, 0, room - opposite, owed, turns, else_turns)):
        rank = search.fitting[i]
        then = int(costs.bodies[rank])
        draft[arm_at(step)], draft[LAST] = then, then ^ 1
        with_then = hits | literal_hits(search.feedback, then, True)
        _offer(search, bits + opposite + costs.body_bits[rank], with_then)


@inline
def _end_with_two(search: Search, turns: int, bits: float, hits: int, room: float, owed: float) -> None:
    """End the draft with any two bodies.

    Pairs are found from the branch with more cards, which few bodies fit. But where feedback is `owed`, the
    pairs whose other branch has a matched element are found from that one, as there are fewer still.
    """
    costs, test = search.costs, int(search.draft[test_at(int(search.draft[DEPTH]) - 1)])
    alike, matched = costs.branches[0]["alike"], search.feedback.now[0]["matched"] if owed else 0
    widest = room - alike - LEAST_PREDICATE
    least_unlike = costs.branches[0]["other"] + costs.steps[1]["single"] + costs.body_bits[0]
    larger = test ^ (popcount(turns & search.allows[test]) < popcount(turns & search.allows[test ^ 1]))
    for smaller in range(1 + (owed > 0)):
        side, barred, others = larger ^ smaller, 0 if smaller else matched, UNSIFTED
        own_turns = turns & ~search.allows[side ^ 1]
        for i in range(_sift(search, search.fitting, 0, widest, widest if smaller else owed, own_turns, 0)):
            rank = search.fitting[i]
            left, least = room - costs.body_bits[rank], min(alike + costs.partner_bits[rank], least_unlike)
            if left < least:
                continue
            first = int(costs.bodies[rank])
            own = literal_hits(search.feedback, first, False)
            if smaller and not own & matched:
                continue
            left -= _excess_bits(search, hits, hits | own) + (
                _owed_bits(search, hits | own) if barred else 0.0
            )
            left -= _slip_cost(search, first, own_turns)
            so_far = bits + costs.body_bits[rank]
            second = _OpenBranch(side == test, turns & ~search.allows[side], barred, so_far, hits | own)
            if left >= alike + costs.partner_bits[rank]:
                _pair_alike(search, first, second, left - alike)
            if left >= least_unlike:
                others = _pair_unlike(search, first, second, left, room - costs.body_bits[rank], others)


@inline
def _pair_alike(search: Search, first: int, second: _OpenBranch, room: float) -> None:
    """Offer the pairs whose second body has the subject of the first, which makes it cheaper."""
    costs, subject = search.costs, search.costs.literals[first]["subject"]
    places = _sift_alike(search, subject, room, second.turns)
    while places:
        body, places = int(costs.alike[subject, lowest_bit(places)]), places & places - 1
        bits = costs.literals[body]["predicate_bits"]
        if bits > room:
            break
        _offer_pair(search, first, body, second, costs.branches[0]["alike"] + bits)


@inline
def _pair_unlike(
    search: Search, first: int, second: _OpenBranch, room: float, widest: float, count: int
) -> int:
    """Offer the pairs on two subjects. Returns the `count` of second bodies, sifted when first needed."""
    costs = search.costs
    other = costs.branches[0]["other"] + costs.steps[1]["single"]
    if count == UNSIFTED:
        count = _sift(search, search.branches[0], 0, widest - other, 0.0, second.turns, 0)
    for place in range(count):
        body, bits = int(costs.bodies[search.branches[0, place]]), costs.body_bits[search.branches[0, place]]
        if other + bits > room:
            break
        if costs.literals[body]["subject"] != costs.literals[first]["subject"]:
            _offer_pair(search, first, body, second, other + bits)
    return count


@inline
def _offer_pair(search: Search, first: int, body: int, second: _OpenBranch, bits: float) -> None:
    draft, own = search.draft, literal_hits(search.feedback, body, False)
    if first >> 1 != body >> 1 and not own & second.barred:
        then = first if second.is_else else body
        draft[arm_at(int(draft[DEPTH]) - 1)], draft[LAST] = then, first + body - then
        _offer(search, second.bits + bits, second.hits | own)


@helper
def find_cases(search: Search) -> None:
    """Find the hypotheses with one body for each of three or four values of a selector."""
    costs, branch = search.costs, search.costs.branches[1]
    least = min(branch["free"], branch["alike"] + LEAST_PREDICATE)
    for selector in range(len(costs.selectors)):
        tests, bits = costs.selectors[selector], costs.steps[0]["case"] + costs.selector_bits[selector]
        arms = 4 if tests[3] else 3
        room = search.aim[0]["budget"] - bits - (arms - 1) * least
        if room < costs.body_bits[0]:
            break  # they come cheapest first
        possible, hits = True, 0  # all that any choice of arms could have
        for arm in range(arms):
            own = search.arms[arm]
            own["turns"] = search.read[0]["all"] & ~search.allows[tests[arm] ^ 1]
            count = _gather(search, arm, room, own["turns"]) if possible and own["turns"] else 0
            if own["turns"] and _slip_cost(search, FREE, own["turns"]) < room:
                count = min(count + 1, MOST_BRANCHES)
                search.branches[arm, count - 1] = FREE
            own["count"], possible = count, possible and count > 0
            hits |= literal_hits(search.feedback, tests[arm], True)
            for place in range(count):
                hits |= literal_hits(search.feedback, search.branches[arm, place], False)
        if possible:
            search.arms[0]["bits"] = bits
            search.arms[0]["spent"] = bits + counted(search.feedback, hits)["lacking_bits"]
            _try_arms(search, selector, arms, least)


@inline
def _gather(search: Search, arm: int, room: float, turns: int) -> int:
    """Put the cheapest bodies that fit `turns` in `search.branches[arm]`, and return how many they are."""
    own, count = search.branches[arm], 0
    for i in range(_sift(search, own, 0, room, 0.0, turns, 0)):
        body = int(search.costs.bodies[own[i]])
        feedback = _excess_bits(search, 0, literal_hits(search.feedback, body, False))
        if search.costs.body_bits[own[i]] + _slip_cost(search, body, turns) + feedback <= room:
            own[count], count = body, count + 1
    return count


@inline
def _try_arms(search: Search, selector: int, arms: int, least: float) -> None:
    """Offer every choice of one gathered body for each arm, by backtracking."""
    draft, state, tests = search.draft, search.arms, search.costs.selectors[selector]
    for field in range(RECORD):
        draft[field] = 0
    draft[DEPTH], arm, state[0]["tried"] = arms - 1, 0, 0
    while arm >= 0 and search.aim[0]["work"] > 0:
        own = state[arm]
        if own["tried"] == own["count"]:
            arm -= 1
            continue
        body = search.branches[arm, own["tried"]]
        own["tried"] += 1
        search.aim[0]["work"] -= 1
        more = _arm_bits(search, arm, body)
        spent = own["spent"] + more + _slip_cost(search, body, own["turns"])
        repeats = 0  # three arms alike are an `if`, which the chains have already
        for earlier in range(arm):
            repeats += draft[arm_at(earlier)] == body
        if spent + (arms - 1 - arm) * least > search.aim[0]["budget"] or repeats >= arms - 2:
            continue
        if arm + 1 < arms:
            draft[test_at(arm)], draft[arm_at(arm)] = tests[arm], body
            arm += 1
            state[arm]["bits"], state[arm]["spent"], state[arm]["tried"] = own["bits"] + more, spent, 0
        else:
            draft[LAST], hits = body, literal_hits(search.feedback, body, False)
            for each in range(arms):
                hits |= literal_hits(search.feedback, tests[each], True)
                hits |= literal_hits(search.feedback, int(draft[arm_at(each)]), False) if each < arm else 0
            _offer(search, own["bits"] + more, hits)


@inline
def _arm_bits(search: Search, arm: int, body: int) -> float:
    literals, branch, earlier = search.costs.literals, search.costs.branches[1], FREE
    for before in range(arm):
        earlier = earlier if search.draft[arm_at(before)] == FREE else int(search.draft[arm_at(before)])
    if body == FREE:
        return branch["free"]
    if earlier == FREE:
        return min(branch["alike"], branch["other"]) + literals[body]["body_bits"]
    if literals[earlier]["subject"] == literals[body]["subject"]:
        return branch["alike"] + literals[body]["predicate_bits"]
    return branch["other"] + literals[body]["body_bits"]
