"""From a table's evidence to beliefs about the secret, and from beliefs to moves.

Start with `belief.py`. `space/` holds the hypotheses as arrays, `enumeration/` and `sampling/` propose
them, `posterior.py` weighs them, and `decisions.py` uses the result.
"""
