"""Masters, and where their rules come from: the generator, rule files and suites.

Start with `rule_lists.py`.
"""
