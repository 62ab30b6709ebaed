"""The languages that have symbols. To add one, add a query and a row."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING

from tephra.syntax import queries

if TYPE_CHECKING:
    import tree_sitter


@dataclass(frozen=True, eq=False)
class Language:
    name: str
    suffixes: tuple[str, ...]
    # The function that returns the grammar, as `module:function`.
    loader: str
    definitions: str
    # Nodes that hold a definition and are part of it, such as `export`.
    wrappers: tuple[str, ...] = ()
    # Nodes that come before a definition and are part of it, such as `#[test]`.
    attributes: tuple[str, ...] = ()
    comments: tuple[str, ...] = ("comment",)
    # A pattern for comments at the top of a file that tools read, such as a shebang.
    directives: bytes | None = None
    # How comments start that document the module around them.
    inner_comments: tuple[bytes, ...] = ()
    # The node that a string on the next line documents.
    documented_below: str | None = None
    # Nodes whose statements must line up. The grammar itself lets bad indentation pass.
    aligned: tuple[str, ...] = ()
    # Blank lines between top-level definitions, where no file shows otherwise.
    top_level_gap: int = 1
    # Any text is valid, and a symbol runs from its heading to the next.
    prose: bool = False

    @cached_property
    def grammar(self) -> tree_sitter.Language:
        import tree_sitter

        module, _, function = self.loader.partition(":")
        return tree_sitter.Language(getattr(import_module(module), function)())

    @cached_property
    def query(self) -> tree_sitter.Query:
        import tree_sitter

        return tree_sitter.Query(self.grammar, self.definitions)

    @cached_property
    def leads_query(self) -> tree_sitter.Query:
        """Finds what can lead up to a definition: comments and attributes."""
        import tree_sitter

        kinds = [f"({kind})" for kind in (*self.comments, *self.attributes)]
        return tree_sitter.Query(self.grammar, f"[{' '.join(kinds)}] @lead")


_TYPESCRIPT_WRAPPERS = ("export_statement", "ambient_declaration", "expression_statement")
_SCRIPT_DIRECTIVES = rb"///\s*<reference|/\*\s*eslint-disable\s|\W*@(ts-(no)?check|file|flow)"
_TWO_COMMENTS = ("line_comment", "block_comment")
_C_WRAPPERS = ("declaration", "type_definition", "field_declaration")

LANGUAGES = (
    Language(
        "Python",
        (".py", ".pyi", ".pyw"),
        "tree_sitter_python:language",
        queries.PYTHON,
        wrappers=("decorated_definition",),
        attributes=("decorator",),
        directives=rb"#!|#.*-\*-|#\s*(en)?coding[:=]|#\s*(vim|ruff|flake8|mypy|pyright):",
        documented_below="expression_statement",
        aligned=("module", "block"),
        top_level_gap=2,
    ),
    Language(
        "JavaScript",
        (".js", ".jsx", ".mjs", ".cjs"),
        "tree_sitter_javascript:language",
        queries.JAVASCRIPT,
        wrappers=("export_statement",),
        attributes=("decorator",),
        directives=_SCRIPT_DIRECTIVES,
    ),
    Language(
        "TypeScript",
        (".ts", ".mts", ".cts"),
        "tree_sitter_typescript:language_typescript",
        queries.TYPESCRIPT,
        wrappers=_TYPESCRIPT_WRAPPERS,
        attributes=("decorator",),
        directives=_SCRIPT_DIRECTIVES,
    ),
    Language(
        "TSX",
        (".tsx",),
        "tree_sitter_typescript:language_tsx",
        queries.TYPESCRIPT,
        wrappers=_TYPESCRIPT_WRAPPERS,
        attributes=("decorator",),
        directives=_SCRIPT_DIRECTIVES,
    ),
    Language(
        "Rust",
        (".rs",),
        "tree_sitter_rust:language",
        queries.RUST,
        attributes=("attribute_item",),
        comments=_TWO_COMMENTS,
        inner_comments=(b"//!", b"/*!"),
    ),
    Language("Go", (".go",), "tree_sitter_go:language", queries.GO),
    Language("Java", (".java",), "tree_sitter_java:language", queries.JAVA, comments=_TWO_COMMENTS),
    Language("C", (".c",), "tree_sitter_c:language", queries.C, wrappers=_C_WRAPPERS),
    Language(
        "C++",
        # A header may be in either language, and this grammar reads both.
        (".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx"),
        "tree_sitter_cpp:language",
        queries.CPP,
        wrappers=(
            *_C_WRAPPERS,
            "template_declaration",
            "linkage_specification",
            "friend_declaration",
        ),
    ),
    Language(
        "Markdown",
        (".md", ".markdown"),
        "tree_sitter_markdown:language",
        queries.MARKDOWN,
        prose=True,
    ),
)
_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}


def language_of(file: str) -> Language | None:
    return _BY_SUFFIX.get(file[file.rfind(".") :].lower())
