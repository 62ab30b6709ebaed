"""Finds leads, the comments and attributes above a definition, in text that has no tree."""

import re

from tephra.syntax.languages import Language, language_of
from tephra.text.text import Text

_BRACKETS = re.compile(r"[()\[\]]")


def starts_with_lead(file: str, text: Text, new: str) -> bool:
    """Whether `new`, on its way into the file, brings comments or decorators of its own."""
    language = language_of(file, text)
    return bool(
        language and not language.prose and re.match(language.lead, new.lstrip(), re.DOTALL)
    )


def only_leads(language: Language, new: str) -> bool:
    """Whether `new` holds only comments, attributes and preprocessor directives.

    Such text belongs directly above what follows it.
    """
    if language.prose:
        return False
    directive = r"|#[^\r\n]*" * language.preprocessor
    pattern, end = re.compile(rf"\s*(?:{language.lead}{directive})", re.DOTALL), 0
    while lead := pattern.match(new, end):
        past = _past_brackets(new, lead.end())
        if past == end:
            break
        end = past
    return not new[end:].strip()


def _past_brackets(text: str, start: int) -> int:
    depth = 0
    for bracket in _BRACKETS.finditer(text, start) if text.startswith(("(", "["), start) else ():
        depth += 1 if bracket[0] in "([" else -1
        if depth == 0:
            return bracket.end()
    return start
