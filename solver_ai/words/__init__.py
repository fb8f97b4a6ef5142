"""Rules as sentences of English or Portuguese, and the catalogue of messages.

`describe/` turns a rule into a sentence, and `read/` a sentence into a rule. Start with `parse_input.py`,
which commands call. `lexicon.py` inflects a deck's words. The wording is data: `catalogue/` has the messages
and phrases, and `lexicons/` each language's words and the grammars.
"""
