import pytest

from solver_ai import InputError, kind_of, load_rules, split_rules

KINDS = {
    "card.color == red": "card/simple",
    "card.suit in {hearts, diamonds}": "card/simple",
    "card.suit == hearts or card.suit == diamonds": "card/combined",
    "card.rank % 3 == 0": "card/arithmetic",
    "if prev.face then card.color == red": "previous/conditional",
    "card.color repeats [red, black]": "position/simple",
    "card.suit != prev2.suit": "earlier/simple",
    "streak(it.color == card.color) < 3": "trail/simple",
}


def test_every_rule_has_a_kind():
    assert {rule: kind_of(rule) for rule in KINDS} == KINDS
    assert [kind_of(named) for named in load_rules(list(KINDS))] == list(KINDS.values())


@pytest.mark.parametrize("by", ["behaviour", "kind"])
def test_nothing_tested_on_is_trained_on(by):
    splits = [split_rules(list(KINDS), by, test_share=0.4, seed=seed) for seed in range(12)]
    for train, test in splits:
        assert train
        assert test
        assert not {rule.fingerprint for _, rule in train} & {rule.fingerprint for _, rule in test}
        if by == "kind":
            assert not {kind_of(rule) for _, rule in train} & {kind_of(rule) for _, rule in test}
        else:
            assert len(train) + len(test) == len(KINDS)
    assert len({tuple(split.test) for split in splits}) > 1


def test_rules_that_cannot_be_split():
    with pytest.raises(InputError, match="behave alike"):
        split_rules(list(KINDS)[:3])
