"""Python. Moving `load` after `save`:

    # Reads it.     | def save(): ...
    @cache          |
    def load(): ... | # Reads it.
                    | @cache
    def save(): ... | def load(): ...

The grammar accepts uneven indentation and empty blocks, so this module looks for them itself.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from tephra.syntax.languages.base import HASH_COMMENT, Language

# Parts of a compound statement that line up with its first line.
_CLAUSES = ("elif_clause", "else_clause", "except_clause", "finally_clause", "decorator")
_NESTED = re.compile(r"block|(if|for|while|try|with|match)_statement|.*_(definition|clause)")


class Python(Language):
    name = "Python"
    suffixes = (".py", ".pyi", ".pyw")
    file_names = ("SConstruct", "SConscript")
    interpreters = ("python", "pypy")
    overload = rb"@(\w+\.)*(overload|getter|setter|deleter)\b"
    loader = "tree_sitter_python:language"
    lead = rf"{HASH_COMMENT}|@[\w.]+"
    wrappers = ("decorated_definition",)
    strings = ("string", "string_content", "string_end", "escape_sequence")
    directives = rb"#!|#.*-\*-|#\s*(en)?coding[:=]|#\s*(vim|ruff|flake8|mypy|pyright):"
    top_level_gap = 2
    indented_blocks = True

    def misaligned_line(self, node: Node, source: bytes, start: int, end: int) -> int | None:
        pending = [node]
        while pending:
            node = pending.pop()
            holder, level = node.type, node.start_point[1] if node.type != "module" else 0
            if holder == "block":
                first = next((child for child in node.named_children if not child.is_extra), None)
                if first is None:
                    return (node.parent or node).start_point[0] + 1
                level = first.start_point[1]
            is_block, nested = holder in ("module", "block"), []
            for child in _from(node, start) if is_block else node.named_children:
                kind, offset = child.type, child.start_byte
                if is_block or kind in _CLAUSES or kind.endswith("_definition"):
                    row, column = child.start_point
                    if not (child.is_extra or source[offset - column : offset].strip(b" \t")):
                        if column != level:
                            return row + 1
                        if offset > end:
                            break
                if offset <= end and child.end_byte >= start and _NESTED.fullmatch(kind):
                    nested.append(child)
            pending += reversed(nested)
        return None


def _from(block: Node, start: int) -> Iterator[Node]:
    """A block's statements from an offset on. Listing them all would cost more than a parse."""
    child = block.first_named_child_for_byte(max(start - 1, 0))
    while child:
        yield child
        child = child.next_named_sibling
