"""What people read, in English and Portuguese: rules as sentences, and the catalogue of messages.

The wording is data: `catalogue/` has messages and phrases, and `lexicons/` how each language inflects.
Start with `lexicon.py`, a deck's words in one language; `describing/` builds sentences from them.
"""
