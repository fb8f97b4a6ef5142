"""The box edition: a booklet that a Master reads at the table, with no code and no statistics.

Start with `making.py`. `ideas.py`, `choosing.py` and `listening.py` pick the rules, `entries.py` words them,
and `pdf.py` and `booklet.py` set the pages. The wording is in `words/catalogue/box.toml`.
"""
