"""Rust. Moving `Stack` after `impl Stack`:

#[derive(Debug)] | impl Stack {}
struct Stack;    | #[derive(Debug)]
impl Stack {}    | struct Stack;
"""

from tree_sitter import Node

from tephra.syntax.languages.base import SLASH_COMMENT, Language


class Rust(Language):
    name = "Rust"
    suffixes = (".rs",)
    loader = "tree_sitter_rust:language"
    lead = rf"{SLASH_COMMENT}|#(?=\[)"
    attributes = ("attribute_item",)
    members_apart = True
    strings = ("string_literal", "raw_string_literal", "string_content", "escape_sequence")
    inner_comments = (b"//!", b"/*!")

    def bare_name(self, node: Node) -> Node | None:
        while node.type in ("reference_type", "pointer_type", "generic_type"):
            node = node.child_by_field_name("type") or node.named_children[-1]
        return node
