"""C, without its preprocessor. Moving `name` after `point`:

char *name(void) {}      | struct point { int x; };
struct point { int x; }; | char *name(void) {}
"""

from tree_sitter import Node

from tephra.syntax.languages.base import Language


class C(Language):
    name = "C"
    suffixes: tuple[str, ...] = (".c",)
    loader = "tree_sitter_c:language"
    wrappers: tuple[str, ...] = ("declaration", "type_definition", "field_declaration")
    # The grammar does not look inside a macro, which may hold a string that spans lines.
    strings = ("string_literal", "raw_string_content", "escape_sequence", "preproc_arg")

    def bare_name(self, node: Node) -> Node | None:
        name: Node | None = node
        while name and name.type.endswith("declarator") and name.named_children:
            inner = (child for child in name.named_children if not child.type.endswith("modifier"))
            name = name.child_by_field_name("declarator") or next(inner, None)
        return name
