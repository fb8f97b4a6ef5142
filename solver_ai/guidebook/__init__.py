"""The guide of suggested rules, in two editions: `box`, a booklet to play with, and `study`, a report.

Start with `guide.py`, which takes these steps:

1. `selection.py` chooses new rules, with the help of `plain_rules.py`, `families.py` and `hint_check.py`.
   Or a designer gives the rules, and `edits.py` reads what they changed in the guide's spreadsheet.
2. `entries.py` words each rule's entry, with `hints.py` and `examples.py`.
3. `renderers.py` renders the entries as HTML, Markdown, CSV or XLSX, and `pdf.py` as PDF.

`card_faces.py` says what a drawn card shows. The wording is in `words/catalogue/guidebook.toml` and
`hints.toml`.
"""
