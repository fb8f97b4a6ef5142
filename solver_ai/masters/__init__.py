"""The shipped Masters, and where their rules come from.

Start with `rule_files.py` (files, suites and lists) or `generator.py` (random rules). `masters.py` has the
plain and the strategic Master, `splits.py` divides a list into training and test rules, and `behaviours.py`
finds equivalent rules among many.
"""
