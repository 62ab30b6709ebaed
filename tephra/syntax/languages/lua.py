"""Lua. Moving `M.load` after `Box:open`:

--- Reads it.           | function Box:open() end
function M.load() end   | --- Reads it.
function Box:open() end | function M.load() end
"""

import re

from tephra.syntax.languages.base import Language


class Lua(Language):
    name = "Lua"
    suffixes = (".lua", ".rockspec")
    file_names = (".luacheckrc",)
    interpreters = ("lua", "luajit")
    loader = "tree_sitter_lua:language"
    lead = r"--\[\[.*?\]\]|--[^\r\n]*"
    strings = ("string", "string_content", "escape_sequence")

    def names(self, written: str) -> list[str]:
        return re.split("[.:]", written)
