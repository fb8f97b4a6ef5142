"""The guide of suggested rules: choosing them, wording each entry, and setting the pages.

Start with `guide.py`. The study edition is here and the box edition in `box/`; `edits.py` serves both.
The wording is in `words/catalogue/guidebook.toml` and `hints.toml`.
"""
