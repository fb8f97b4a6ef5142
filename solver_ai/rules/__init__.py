"""The rule language: grammar, evaluation, equivalence, feedback, warnings and descriptions."""
