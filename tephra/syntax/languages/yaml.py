"""YAML, where a symbol is a key path. Moving `jobs.lint` after `jobs.test`:

jobs:         | jobs:
  lint:       |   test: {}
    - run: a  |   lint:
  test: {}    |     - run: a
"""

import re
from itertools import pairwise

from tree_sitter import Node

from tephra.syntax.languages.base import HASH_COMMENT, Language

# A list item, an explicit key or a block scalar: each measures the lines below it in columns.
_MEASURED = re.compile(r"^ *[-?](\s|$)|\s[|>][-+0-9]* *(#.*)?\r?$", re.MULTILINE)
_PLAIN_VALUE = re.compile(rb"[ -]*(?:[\w.\"'/@-]+:|-) ([^\s&|>\[{#](?!.*: )[^\r\n]*)(?<!:)\r?\n")
_WRAP = 2**15


class Yaml(Language):
    name = "YAML"
    suffixes = (".yaml", ".yml", ".cff")
    file_names = (".clang-format", ".clang-tidy", ".condarc", ".yamllint")
    loader = "tree_sitter_yaml:language"
    lead = HASH_COMMENT
    directives = rb"#!|#\s*(yaml-language-server:|yamllint\s|cloud-config)"
    top_level_gap = 0
    indented_blocks = True
    indented_strings = ("block_scalar",)
    key_paths = True
    top_level_depth = 3
    tabs = False

    def names(self, written: str) -> list[str]:
        return [written.strip("\"'") or written]

    def prepared(self, source: bytes) -> bytes:
        """Works around the grammar's scanner, which counts line breaks in 16 bits.

        The scanner fails where the count wraps, unless a comment comes next. So a value just above
        that line is replaced by CRs, which count as line breaks, and then a `#` comment.
        """
        if len(source) < _WRAP:
            return source
        starts = [found.end() for found in re.finditer(rb"[\r\n]", source)]
        prepared, added = bytearray(source), 0
        for wrap in range(_WRAP, len(starts) + _WRAP, 2 * _WRAP):
            for breaks in range(1, 100) if wrap - added <= len(starts) else ():
                value = _PLAIN_VALUE.match(source, starts[wrap - added - breaks - 1])
                if value and len(value[1]) > breaks:
                    prepared[slice(*value.span(1))] = (b"\r" * breaks).ljust(len(value[1]), b"#")
                    added += breaks
                    break
        return bytes(prepared)

    def documents(self, root: Node) -> list[Node]:
        # The grammar nests each document in the last, which makes one query of all quadratic.
        return [root] if root.is_error else root.children

    def may_rescale(self, text: str) -> bool:
        depths = sorted({len(margin) for margin in re.findall(r"(?m)^ *(?=\S)", text)})
        steps = {inner - outer for outer, inner in pairwise(depths)}
        return len(steps) <= 1 and not _MEASURED.search(text)
