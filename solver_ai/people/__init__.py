"""A model of people who look for a rule, after Rational Rules (Goodman et al., 2008).

Start with `profile.py`, which names the parameters. `prices` says how readily a rule comes to mind, a
`repertoire` lists the likeliest, a `mind` weighs them against a table, and a `person` plays by that.
"""
