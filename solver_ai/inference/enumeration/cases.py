"""Searching the rules that are one `case`."""

from ...support.kernels import helper, inline
from ..feedback import counted, literal_hits
from ..library.arrays import FREE
from ..records import DEPTH, LAST, RECORD, arm_at, test_at
from .branches import LEAST_PREDICATE
from .search import MOST_BRANCHES, Search, offer, slipped, too_much
from .sieve import sift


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
            if own["turns"] and slipped(search, FREE, own["turns"]) < room:
                count = min(count + 1, MOST_BRANCHES)
                search.branches[arm, count - 1] = FREE
            own["count"], possible = count, possible and count > 0
            hits |= literal_hits(search.hearing, tests[arm], True)
            for place in range(count):
                hits |= literal_hits(search.hearing, search.branches[arm, place], False)
        if possible:
            search.arms[0]["bits"] = bits
            search.arms[0]["spent"] = bits + counted(search.hearing, hits)["lacking_bits"]
            _try_arms(search, selector, arms, least)


@inline
def _gather(search: Search, arm: int, room: float, turns: int) -> int:
    """Put the cheapest bodies that fit `turns` in `search.branches[arm]`, and return how many they are."""
    own, count = search.branches[arm], 0
    for i in range(sift(search, own, 0, room, 0.0, turns, 0)):
        body = int(search.costs.bodies[own[i]])
        feedback = too_much(search, 0, literal_hits(search.hearing, body, False))
        if search.costs.body_bits[own[i]] + slipped(search, body, turns) + feedback <= room:
            own[count], count = body, count + 1
    return count


@inline
def _try_arms(search: Search, selector: int, arms: int, least: float) -> None:
    """Every choice of one gathered body for each arm, as an odometer."""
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
        spent = own["spent"] + more + slipped(search, body, own["turns"])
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
            draft[LAST], hits = body, literal_hits(search.hearing, body, False)
            for each in range(arms):
                hits |= literal_hits(search.hearing, tests[each], True)
                hits |= literal_hits(search.hearing, int(draft[arm_at(each)]), False) if each < arm else 0
            offer(search, own["bits"] + more, hits)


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
