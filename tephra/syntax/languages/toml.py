"""TOML, where a symbol is a key path. Moving `tool.ruff` after `project`:

[tool.ruff]      | [project]
fix = true       | [tool.ruff]
[tool.ruff.lint] | fix = true
[project]        | [tool.ruff.lint]
"""

import re

from tephra.syntax.languages.base import HASH_COMMENT, Language


class Toml(Language):
    name = "TOML"
    suffixes = (".toml",)
    file_names = ("Pipfile", "Cargo.lock", "poetry.lock", "uv.lock")
    loader = "tree_sitter_toml:language"
    lead = HASH_COMMENT
    strings = ("string", "escape_sequence")
    directives = rb"#!|#:schema"
    key_paths = True
    top_level_depth = 1
    members_apart = True

    def names(self, written: str) -> list[str]:
        keys = re.findall(r"\"((?:\\.|[^\"\\])*)\"|'([^']*)'|([^\s.\"']+)", written)
        return ["".join(spellings) or '""' for spellings in keys]
