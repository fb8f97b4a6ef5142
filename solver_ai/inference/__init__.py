"""From a table's evidence to beliefs about the secret, and from beliefs to moves.

Start with `belief.py`. `library/` holds a deck's likeliest conditions, `enumeration/` finds
hypotheses, `posterior.py` weighs them, `calibration.py` makes chances of that, and `decisions.py` uses them.
`guesses.py` turns a hypothesis into a guess.
"""
