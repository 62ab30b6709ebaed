"""What Tephra needs to know of a language: a subclass of `Language`, and a query beside it.

A pattern in the `.scm` file captures a definition as its kind (`@function`, `@class`, or `@h1` to
`@h6` for a heading) and its name as `@name`. `@owner` is the type of a free-standing method, and
`@implements` the trait of an `@impl`. If two patterns find one name, the earlier one counts.

Other patterns mark a `@comment`, an `@attribute` such as a decorator, a `@docstring` that belongs
to the variable above it, a statement that defines `@several` names, or an `@opaque` node, inside
which nothing is a symbol.
"""

from functools import cached_property
from pkgutil import get_data, resolve_name

import tree_sitter
from tree_sitter import Node


class Language:
    name: str
    suffixes: tuple[str, ...]
    # The function that returns the grammar, as `module:function`. It is imported on first use.
    loader: str
    # Nodes that hold a definition and are part of it, such as `export`.
    wrappers: tuple[str, ...] = ()
    # Nodes in which a line break is part of a string's value.
    strings: tuple[str, ...] = ()
    # A pattern for comments at the top of a file that tools read, such as a shebang.
    directives = rb"#!"
    # How comments start that document the module around them.
    inner_comments: tuple[bytes, ...] = ()
    # Blank lines between top-level definitions, where no file shows otherwise.
    top_level_gap = 1
    # Indentation alone says where a block ends.
    indented_blocks = False
    # Any text is valid, and a symbol runs from its heading to the next.
    prose = False

    def bare_name(self, node: Node) -> Node | None:
        """The part of a captured name that is the name itself."""
        return node

    def misaligned_line(self, node: Node, source: bytes, start: int, end: int) -> int | None:
        """A line near these bytes whose indentation is wrong, although the grammar accepts it."""
        return None

    @cached_property
    def grammar(self) -> tree_sitter.Language:
        return tree_sitter.Language(resolve_name(self.loader)())

    @cached_property
    def query(self) -> tree_sitter.Query:
        """A subclass of another language has that one's patterns too, after its own."""
        modules = dict.fromkeys(cls.__module__ for cls in type(self).__mro__[:-2])
        files = (get_data(module, module.rpartition(".")[2] + ".scm") for module in modules)
        return tree_sitter.Query(self.grammar, b"".join(filter(None, files)).decode())
