"""How the speed benchmark reports its figures."""

from experiments.benchmark import Figure, record


def test_an_interval_stays_in_the_possible_range():
    assert record(Figure("% solved", [2.0, 99.0]))["ci"] == [0, 100]
    assert record(Figure("Rounds per second", [2.0, 99.0]))["ci"][1] > 100
