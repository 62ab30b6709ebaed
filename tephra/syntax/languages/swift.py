"""Swift. Moving `Box` after `extension Box`:

@frozen          | extension Box {}
struct Box {}    | @frozen
extension Box {} | struct Box {}
"""

from tree_sitter import Node

from tephra.syntax.languages.base import SLASH_COMMENT, Language


class Swift(Language):
    name = "Swift"
    suffixes = (".swift",)
    interpreters = ("swift",)
    overload = b""
    loader = "tree_sitter_swift:language"
    lead = rf"{SLASH_COMMENT}|@[\w.]+"
    preprocessor = True
    strings = (
        "multi_line_string_literal",
        "multi_line_str_text",
        "str_escaped_char",
        "raw_str_part",
        "raw_str_end_part",
    )
    directives = rb"#!|//\s*swift-tools-version"

    def bare_name(self, node: Node) -> Node | None:
        """A function's name, which may be an operator, is whatever follows `func`."""
        return node.next_sibling if node.type == "func" else node
