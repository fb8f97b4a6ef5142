"""Decks, cards, and layouts as people type them.

Start with `deck.py`. `deck_file.py` makes a deck, and `notation.py` and `layout.py` read cards from text.
"""
