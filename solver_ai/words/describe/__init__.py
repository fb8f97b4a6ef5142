"""The describer: from a rule to a sentence, by templates. Start with `sentences.py`.

`clauses.py` words any condition, with the noun phrases of `card_kinds.py` and the idioms of `relations.py`.
`explanations.py` words a rule's warnings and elements.
"""
