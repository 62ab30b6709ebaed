"""Finds dotted paths in strings and settings, such as `mock.patch` targets and entry points."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import compress
from pathlib import Path

from tephra.imports.python.module_names import SUFFIXES
from tephra.imports.python.parsing import tree_of
from tephra.imports.resolver import Mending
from tephra.syntax.trees import Unparsable
from tephra.syntax.workers import isolated

SETTINGS = (".toml", ".cfg", ".ini", ".yaml", ".yml", ".json", "Procfile", "Dockerfile")


def mentions(
    file: Path, text: str, pattern: re.Pattern[str], mending: Mending
) -> Iterator[re.Match[str]]:
    """The matches in a settings file or in Python's strings, except quoted types already mended."""
    edited = [span for span, _ in mending.edits.get(file, ())]
    found = [
        match
        for match in pattern.finditer(text)
        if not any(start < match.end() and match.start() < end for start, end in edited)
    ]
    if not found or file.suffix not in SUFFIXES:
        yield from found
        return
    yield from compress(found, _in_strings(text, [match.span() for match in found]))


@isolated
def _in_strings(text: str, spans: Sequence[tuple[int, int]]) -> list[bool]:
    """For each span, whether it starts or ends in a string."""
    try:
        root = tree_of(text)
    except Unparsable:
        return []

    def in_string(at: int) -> bool:
        node = root.descendant_for_byte_range(at, at + 1)
        return node is not None and node.type == "string_content"

    return [in_string(start) or in_string(end - 1) for start, end in spans]
