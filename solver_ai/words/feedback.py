"""The Master's feedback on a guess, as people write it."""

import re

from ..support.text import fold

# Each answer without the words that any Feedback Card may have: `Um elemento está correto` is `um`.
_SHARED = re.compile(r"element(o?s?)|corret[oa]s?|cert[oa]s?|correct|right|esta|estao|is|are")
_ANSWERS = {
    "nothing": r"nothing|none|0|nada|nenhum",
    "one": r"one|1|uma?",
    "two_or_more": r"(two|2|dois|duas)( or more| ou mais)?",
    "correct": r"acertou",
    "wrong": r"wrong|errado|errou",
}


def feedback_in(text: str) -> str | None:
    """The answer that the text names, by its card's name or a short form, in either language."""
    words = re.findall(r"-?[^\W_]+", fold(text[:100]))
    gist = " ".join(word for word in words if not _SHARED.fullmatch(word))
    if words and not gist and not any(word.startswith("element") for word in words):
        return "correct"
    return next((answer for answer, pattern in _ANSWERS.items() if re.fullmatch(pattern, gist)), None)
