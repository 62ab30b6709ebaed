"""YAML, where a symbol is a key path. Moving `jobs.lint` after `jobs.test`:

jobs:         | jobs:
  lint:       |   test: {}
    - run: a  |   lint:
  test: {}    |     - run: a
"""

import re
from itertools import pairwise

from tephra.syntax.languages.base import HASH_COMMENT, Language

# A list item, an explicit key or a block scalar: each measures the lines below it in columns.
_MEASURED = re.compile(r"^ *[-?](\s|$)|\s[|>][-+0-9]* *(#.*)?\r?$", re.MULTILINE)


class Yaml(Language):
    name = "YAML"
    suffixes = (".yaml", ".yml", ".cff")
    file_names = (".clang-format", ".clang-tidy", ".condarc", ".yamllint")
    loader = "tree_sitter_yaml:language"
    lead = HASH_COMMENT
    directives = rb"#!|#\s*(yaml-language-server:|yamllint\s|cloud-config)"
    top_level_gap = 0
    indented_blocks = True
    key_paths = True
    tabs = False

    def names(self, written: str) -> list[str]:
        return [written.strip("\"'") or written]

    def may_rescale(self, text: str) -> bool:
        depths = sorted({len(margin) for margin in re.findall(r"(?m)^ *(?=\S)", text)})
        steps = {inner - outer for outer, inner in pairwise(depths)}
        return len(steps) <= 1 and not _MEASURED.search(text)
