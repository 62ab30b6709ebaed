"""Finds dotted paths in strings and settings, such as `mock.patch` targets and entry points."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from tephra.imports.python.layout import SUFFIXES
from tephra.imports.python.parsing import tree_of
from tephra.syntax.trees import Unparsable

SETTINGS = (".toml", ".cfg", ".ini", ".yaml", ".yml", ".json", "Procfile", "Dockerfile")


def mentions(file: Path, text: str, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
    """The matches in a settings file, or in the strings of a Python file."""
    found = list(pattern.finditer(text))
    if not found or file.suffix not in SUFFIXES:
        yield from found
        return
    try:
        root = tree_of(text)
    except Unparsable:
        return
    for match in found:
        node = root.descendant_for_byte_range(match.end() - 1, match.end())
        if node and node.type == "string_content":
            yield match
