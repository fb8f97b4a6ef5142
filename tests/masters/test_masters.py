"""The strategic Master."""

import solver_ai


def test_the_strategic_master_outscores_the_plain_one():
    results = solver_ai.run(rounds=400, rule_count=40, sweep={"master": ["plain", "strategic"]})
    plain, strategic = (summary.master_points for summary in solver_ai.summarize(results))
    assert strategic.low > plain.high
    assert set(results.rules(1)) < set(results.rules(0))


def test_the_strategic_master_needs_a_mode_with_points(solver):
    refused = solver("run", "--master", "strategic", "--mode", "solo")
    assert (refused.code, "solo play has none" in refused.err) == (2, True)
