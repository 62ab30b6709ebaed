"""The words that a symbol's name is sure to have, so that only the text near them is parsed."""

import re
from collections.abc import Sequence

from tephra.syntax.languages import Language

# No word is a number, which could be a line or an index in a list, as folding changes those.
_PLAIN_NAME = re.compile(r"(?!.*\b\d+\b)[\w .,:/#>@$-]*\w")
_PINNED_OR_SHORTENED = re.compile(r"(@\d+|…)$")
_HEADING_KIND = re.compile(r"^h[1-6] ")
_WORD = re.compile(r"\w(?:[\w/-]*\w)?")


def words_of(language: Language, name: str) -> Sequence[Sequence[str]]:
    """The words of each spelling of a name. Empty if words cannot show where it may be.

    Any symbol that a spelling means has all its words in its path, and the last in its own name.
    """
    if not language.prose:
        # What precedes a space may be a kind, which is not in the text.
        return [_WORD.findall(name.rpartition(" ")[2])] if _PLAIN_NAME.fullmatch(name) else []
    path = _HEADING_KIND.sub("", name.strip())
    spellings = language.spellings(path)
    # A title such as "???" has no word to be found by.
    titles_have_words = all(_WORD.search(one.rpartition(".")[2]) for one in spellings)
    if not titles_have_words or _PINNED_OR_SHORTENED.search(path):
        return []
    return [*dict.fromkeys(tuple(_WORD.findall(one)) for one in spellings)]
