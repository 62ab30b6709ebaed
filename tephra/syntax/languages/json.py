"""JSON, where a symbol is a key path. Moving `name` after `scripts`:

{                 | {
  "name": "a",    |   "scripts": {},
  "scripts": {}   |   "name": "a"
}                 | }
"""

import re

from tephra.syntax.languages.base import Language

_TRAILING_COMMA = re.compile(
    rb'"(?:\\.|[^"\\\n])*+"|//.*|/\*(?s:.*?)\*/|(,)(?=(?:\s|//.*+)*+[}\]])'
)


class Json(Language):
    name = "JSON"
    suffixes = (".json", ".jsonc", ".webmanifest", ".code-workspace")
    file_names = (".babelrc", ".eslintrc", ".swcrc", "composer.lock", "Pipfile.lock", "flake.lock")
    loader = "tree_sitter_json:language"
    top_level_gap = 0
    key_paths = True
    top_level_depth = 2
    commas = True

    def names(self, written: str) -> list[str]:
        return [written.removeprefix('"').removesuffix('"') or written]

    def simplified(self, source: bytes) -> bytes:
        """Settings files may have a comma after the last member."""
        return _TRAILING_COMMA.sub(lambda found: b" " if found[1] else found[0], source)
