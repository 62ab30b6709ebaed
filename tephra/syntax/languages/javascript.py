"""JavaScript. Moving `load` after `save`:

/** Reads it. */             | function save() {}
export const load = () => 1; |
                             | /** Reads it. */
function save() {}           | export const load = () => 1;
"""

import re

from tephra.syntax.languages.base import SLASH_COMMENT, Language


class JavaScript(Language):
    name = "JavaScript"
    suffixes: tuple[str, ...] = (".js", ".jsx", ".mjs", ".cjs")
    interpreters: tuple[str, ...] = ("node", "nodejs")
    overload = rb"(?m)^\s*(static\s+)?[gs]et\s"
    loader = "tree_sitter_javascript:language"
    lead = rf"{SLASH_COMMENT}|@[\w.]+"
    wrappers = ("export_statement", "ambient_declaration", "expression_statement")
    attributes = ("decorator",)
    strings = ("string", "string_fragment", "template_string", "escape_sequence")
    directives = rb"#!|///\s*<reference|/\*\s*eslint-disable\s|\W*@(ts-(no)?check|file|flow)"

    def names(self, written: str) -> list[str]:
        return written.split(".") if re.fullmatch(r"[\w$.]+", written) else super().names(written)
