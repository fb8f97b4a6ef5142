"""Which rules come to mind, and how readily: the weights behind the prior and the generating Master.

Start with `families.py`.
"""
