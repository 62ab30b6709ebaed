"""What Tephra needs to know of a language: a subclass of `Language`, and a query beside it.

A pattern in the `.scm` file captures a definition as its kind (`@function`, `@class`, or `@h1` to
`@h6` for a heading) and its name as `@name`. `@owner` is the type of a free-standing method, and
`@implements` the trait of an `@impl`. If two patterns find one name, the earlier one counts.
An `@item` of a list has no name, and goes by its index.

Other patterns mark a `@comment`, an `@attribute` such as a decorator, the `@tail` of a variable on
the lines below it (a docstring), a `@heredoc` whose body is outside the node that opens it, a
statement that defines `@several` names, or an `@opaque` node, inside which nothing is a symbol.
"""

import re
from collections.abc import Callable
from functools import cache
from pkgutil import get_data, resolve_name

import tree_sitter
from tree_sitter import Node

from tephra.cached_property import cached_property
from tephra.text.text import Text

SLASH_COMMENT = r"/\*.*?\*/|//[^\r\n]*"
HASH_COMMENT = r"#[^\r\n]*"
_TYPE_ARGUMENTS = re.compile(r"(?<=\w)(?<!operator)(<[^<>]*>|\[[^\[\]]*\])")


class Language:
    name: str
    suffixes: tuple[str, ...]
    file_names: tuple[str, ...] = ()
    # As a shebang names them, without a version.
    interpreters: tuple[str, ...] = ()
    # The function that returns the grammar, as `module:function`. It is imported on first use.
    loader: str
    # A pattern for a comment, or for an attribute up to its brackets, in text that has no tree.
    lead = SLASH_COMMENT
    # Lines that start with `#` are directives, whatever their indentation.
    preprocessor = False
    # The pairs that always match in valid code, outside strings and comments.
    brackets = b"()[]{}"
    # Nodes that hold a definition and are part of it, such as `export`.
    wrappers: tuple[str, ...] = ()
    # Attributes that the tree has beside their definition, rather than in it.
    attributes: tuple[str, ...] = ()
    # Nodes in which a line break is part of a string's value.
    strings: tuple[str, ...] = ()
    # Nodes of strings that run on while lines stay indented, such as YAML's block scalars.
    indented_strings: tuple[str, ...] = ()
    # A pattern for the head of an overload, as opposed to a function that redefines its name.
    # An empty one matches any head.
    overload: bytes | None = None
    # A pattern for what opens a heredoc. Its group is the word that closes it.
    heredoc: bytes | None = None
    # A pattern for comments at the top of a file that tools read, such as a shebang.
    directives = rb"#!"
    # The prefixes of comments that document the module around them, such as Rust's `//!`.
    inner_comments: tuple[bytes, ...] = ()
    # Blank lines between top-level definitions, where no file shows otherwise. With 0, there
    # are none at other levels either.
    top_level_gap = 1
    # Indentation alone says where a block ends.
    indented_blocks = False
    # Any text is valid, and a symbol runs from its heading to the next.
    prose = False
    # Symbols are paths of keys, as in data files, and a key includes those nested in it.
    key_paths = False
    # How deep in a document the top-level keys are. A folder's outline looks no deeper.
    top_level_depth: int | None = None
    # Commas separate the definitions, which may share a line.
    commas = False
    # Methods or subtables are written outside their owner, which can move without them.
    members_apart = False
    # Whether a tab may indent a line.
    tabs = True

    @property
    def is_code(self) -> bool:
        """False for prose, data and style sheets, which code in any language may refer to."""
        return not (self.prose or self.key_paths)

    def __reduce__(self) -> tuple[Callable[..., "Language"], tuple[type]]:
        """A grammar cannot be pickled, so each process loads its own, once."""
        return _instance, (type(self),)

    def dialect(self, text: Text) -> "Language":
        return self

    def names(self, written: str) -> list[str]:
        """The parts of a captured name: `Stack<T>::push` has `Stack` and `push`."""
        name, removed = written.strip("\"'"), 1
        while removed:
            name, removed = _TYPE_ARGUMENTS.subn("", name)
        return [part for part in name.split("::") if part]

    def spellings(self, name: str) -> list[str]:
        """A name as it was sent, and as an outline would have it."""
        dotted = re.sub(r"::|->|(?<=\w)[#\\]|\[(\d+)\]", lambda sign: f".{sign[1] or ''}", name)
        own = ".".join(self.names(" ".join(name.split())))
        return list(
            dict.fromkeys([name, dotted.removeprefix(".") if dotted != name else name, own])
        )

    def prepared(self, source: bytes) -> bytes:
        """The source as the parser is given it, with the same length, lines and definitions."""
        return source

    def simplified(self, source: bytes) -> bytes:
        """For a second try after errors: what the grammar stumbles on, replaced byte for byte."""
        return source

    def documents(self, root: Node) -> list[Node]:
        """The parts of a tree that are queried one by one. No pattern may span two."""
        return [root]

    def is_misread(self, root: Node) -> bool:
        """Whether a tree with no error is wrong all the same, and `simplified` would mend it."""
        return False

    def may_rescale(self, text: str) -> bool:
        """Whether the text means the same with another step of indentation."""
        return not self.prose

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


@cache
def _instance(kind: type[Language]) -> Language:
    return kind()


def blanked(found: re.Match[bytes]) -> bytes:
    """Spaces in place of a match, with its line breaks kept."""
    return re.sub(rb"[^\n]", b" ", found[0])


def commented(found: re.Match[bytes]) -> bytes:
    """A comment in place of a match of four bytes or more. It goes with the definition below."""
    margin = found[0][: -len(found[0].lstrip())]
    return (margin + b"/*" + b"\n" * found[0].count(b"\n")).ljust(len(found[0]) - 2) + b"*/"
