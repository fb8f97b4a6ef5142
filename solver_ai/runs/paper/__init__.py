"""Playtests noted on paper, brought in from a spreadsheet.

Start with `importing.py`. `sheet.py` finds the columns, `notes.py` reads a row's cells, and `rounds.py`
makes a recorded round of them.
"""
