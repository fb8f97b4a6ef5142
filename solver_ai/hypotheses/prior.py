"""The interface for priors."""

from ..rules.rule import Rule


class Prior:
    """How likely each rule is before any card is seen. Subclass it, and give it to `Belief` or to `bayes`."""

    def bits(self, rule: Rule) -> float:
        """Minus the base-2 logarithm of the rule's probability; `math.inf` rules it out."""
        raise NotImplementedError("a prior needs a bits method")
