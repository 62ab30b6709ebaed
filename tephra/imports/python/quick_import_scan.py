"""Reads a file only as far as its last import outside a function.

A search for cycles passes through hundreds of files, and needs just their first lines.
"""

from __future__ import annotations

import re
from functools import lru_cache

from tephra.imports.python.facts import Module
from tephra.imports.python.scopes import Depth, analyse

_BEFORE_IMPORT = re.compile(r"(?:[^#]*[:;])?\s*(?:from\s*[\w.]+\s*)?")
_NEXT_STATEMENT = re.compile(r"\n(?!else|elif|except|finally)[\w@]")


def opening(text: str) -> Module:
    """The start of a file, with at least the imports that run as it loads."""
    at = len(text)
    while (at := text.rfind("import", 0, at)) >= 0:
        line = text.rfind("\n", 0, at) + 1
        if _BEFORE_IMPORT.fullmatch(text, line, at) and not _is_in_function(text, line):
            break
    following = _NEXT_STATEMENT.search(text, at + 1)
    facts = _read("" if at < 0 else text[: following.start() + 1] if following else text)
    # The end of the imports is only a guess. Text that ends in a string or bracket does not parse.
    return facts if facts.error is None else analyse(text, Depth.IMPORTS)


@lru_cache(maxsize=512)
def _read(text: str) -> Module:
    return analyse(text, Depth.IMPORTS)


def _is_in_function(text: str, line: int) -> bool:
    """Whether a `def` is among the lines above that are indented less and less."""
    indent = _indent(text[line : line + 200])
    while indent and line:
        end, line = line, text.rfind("\n", 0, line - 1) + 1
        code = text[line:end].lstrip()
        if code and code[0] not in "#)" and _indent(text[line:end]) < indent:
            if code.startswith(("def ", "async def ")):
                return True
            indent = _indent(text[line:end])
    return False


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))
