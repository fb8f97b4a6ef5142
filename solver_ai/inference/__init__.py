"""Reasoning about the secret: the hypothesis space, the posterior, the value of a play or a guess."""
