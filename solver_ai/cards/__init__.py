"""Decks, cards and layouts. Start with `deck.py`.

`deck_files.py` loads a deck from TOML or a spreadsheet. `notation.py` parses a card as people type it, and
`layout.py` holds, parses and draws the cards on the table.
"""
