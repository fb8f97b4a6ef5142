"""What people read, in English and Portuguese: rules as sentences, and the catalogue of messages.

Start with `lexicon.py`, a deck's words in one language.
"""
