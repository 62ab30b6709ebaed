"""JavaScript. Moving `load` after `save`:

/** Reads it. */             | function save() {}
export const load = () => 1; |
                             | /** Reads it. */
function save() {}           | export const load = () => 1;
"""

from tephra.syntax.languages.base import Language


class JavaScript(Language):
    name = "JavaScript"
    suffixes: tuple[str, ...] = (".js", ".jsx", ".mjs", ".cjs")
    loader = "tree_sitter_javascript:language"
    wrappers = ("export_statement", "ambient_declaration", "expression_statement")
    strings = ("string", "string_fragment", "template_string", "escape_sequence")
    directives = rb"#!|///\s*<reference|/\*\s*eslint-disable\s|\W*@(ts-(no)?check|file|flow)"
