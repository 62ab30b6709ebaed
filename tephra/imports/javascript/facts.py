"""What one JavaScript or TypeScript file declares, imports, exports and refers to."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, Flag, auto

from tephra.cached_property import cached_property
from tephra.syntax.refusals import ParserLimit
from tephra.text.change import Span

# Stand-ins for a name: all of a module's exports, and what `module.exports =` or `export =` gives.
ALL, WHOLE = "*", "="
DEFAULT = "default"


class Meaning(Flag):
    """TypeScript looks a name up in one of three tables, and a declaration fills one or more."""

    VALUE = auto()
    TYPE = auto()
    NAMESPACE = auto()
    ANY = VALUE | TYPE | NAMESPACE


@dataclass(slots=True, eq=False)
class Scope:
    parent: Scope | None
    # Whether `var` stops here.
    is_function: bool = False
    names: dict[str, Meaning] = field(default_factory=dict)

    def bind(self, name: str, meaning: Meaning) -> None:
        self.names[name] = self.names.get(name, meaning) | meaning

    def shadows(self, name: str, meaning: Meaning) -> bool:
        """Whether this scope or one around it, short of the module's, has the name."""
        scope = self
        while scope.parent:
            if name in scope.names and scope.names[name] & meaning:
                return True
            scope = scope.parent
        return False


class When(Enum):
    """When code runs, if the top-level statement that holds it does."""

    NEVER = auto()  # It is a type.
    NOW = auto()
    PERHAPS = auto()  # It is in a function that the statement hands to a call.
    LATER = auto()


@dataclass(slots=True, eq=False)
class Reference:
    """A use of a name that belongs to the module, or is global."""

    name: str
    span: Span
    meaning: Meaning
    when: When
    scope: Scope
    # In `name.member`, the member and where it ends.
    member: str | None = None
    member_end: int = 0
    assigns: bool = False
    # It is called, or handed to a call.
    may_run: bool = False
    # It is both key and value, as in `{ name }`.
    shorthand: bool = False
    # It is a type that `emitDecoratorMetadata` would turn into a value.
    decorated: bool = False
    # It is in a JSDoc comment.
    documentary: bool = False


@dataclass(frozen=True, eq=False)
class Declaration:
    # A default export with no name is DEFAULT, and `exports.a = ...` is "exports.a".
    name: str
    # The word that declares it, such as "const" or "interface".
    keyword: str
    meaning: Meaning
    statement: Span
    exported_as: str | None = None
    # Where `export ` would go, or where `default ` is. None if the word cannot be added.
    modifier: Span | None = None


class Form(Enum):
    IMPORT = auto()  # import a, { b } from 'm'
    IMPORT_EQUALS = auto()  # import a = require('m')
    REQUIRE = auto()  # const { a } = require('m')
    AWAIT_IMPORT = auto()  # const { a } = await import('m')
    REEXPORT = auto()  # export { a } from 'm'
    EXPORT = auto()  # export { a }, export default a
    EXPORTS = auto()  # module.exports = { a }, exports.a = a


@dataclass(frozen=True, eq=False)
class Item:
    """`name as alias`: an import binds the alias, and an export offers it."""

    # Empty where CommonJS exports an expression.
    name: str
    alias: str
    span: Span
    type_only: bool = False


@dataclass(frozen=True, eq=False)
class Link:
    """A statement that imports or exports names which it does not declare."""

    form: Form
    statement: Span
    items: tuple[Item, ...] = ()
    specifier: Specifier | None = None
    # From the opening brace to after the closing one.
    braces: Span | None = None
    # It starts with `import type` or `export type`.
    type_only: bool = False
    # `const`, `let` or `var`.
    keyword: str = "const"
    # Such as ` with { type: 'json' }`.
    attributes: str = ""
    # In `var a = ..., b = ...`, this link's declarator and all of the statement's declarators.
    declarator: Span | None = None
    declarators: tuple[Span, ...] = ()

    @property
    def exports(self) -> bool:
        return self.form in (Form.REEXPORT, Form.EXPORT, Form.EXPORTS)

    @property
    def replaces_exports(self) -> bool:
        """Whether it is `module.exports = ...`."""
        return self.form is Form.EXPORTS and bool(self.braces or self.items[0].alias == WHOLE)

    @property
    def listed(self) -> list[Item]:
        """The items between the braces."""
        return [item for item in self.items if self.braces and within(item.span, [self.braces])]


class Role(Enum):
    LINK = auto()  # The `from` of a top-level link.
    CALL = auto()  # Any other `import()` or `require()`.
    MENTION = auto()  # As in `jest.mock()` or `declare module`.
    PATH = auto()  # Relative to the file, with no suffix or index implied, as in `new URL()`.
    PREFIX = auto()  # How a computed specifier starts.


@dataclass(frozen=True, eq=False)
class Specifier:
    text: str
    # Between the quotes.
    span: Span
    role: Role
    # The exports that are read from a call's result. None if that cannot be told.
    names: frozenset[str] | None = None


@dataclass(eq=False)
class Module:
    text: str
    # Where the first syntax error is.
    error: int | None = None
    # The limit at which the parser gave up, if it did.
    beyond_parser: ParserLimit | None = None
    # The top-level statements, without comments.
    statements: list[Span] = field(default_factory=list)
    # The directives at the top of the file, such as `'use strict'`.
    directives: list[Span] = field(default_factory=list)
    # The statements that exist for their side effects, such as a call.
    effects: list[Span] = field(default_factory=list)
    declarations: list[Declaration] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    # Destructured calls that bind no import of the module, such as those in a function.
    inner_links: list[Link] = field(default_factory=list)
    specifiers: list[Specifier] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)
    jsx: list[Span] = field(default_factory=list)
    # Every name that any scope binds.
    names: set[str] = field(default_factory=set)
    has_esm_syntax: bool = False

    @cached_property
    def declared(self) -> dict[str, list[Declaration]]:
        found: dict[str, list[Declaration]] = {}
        for declaration in self.declarations:
            found.setdefault(declaration.name, []).append(declaration)
        return found

    @cached_property
    def imported(self) -> dict[str, tuple[Link, Item]]:
        return {item.alias: (link, item) for link, item in self.items() if not link.exports}

    @cached_property
    def exported(self) -> dict[str, Declaration | tuple[Link, Item]]:
        """By the name that importers ask for. What `export *` passes on is not in it."""
        listed = {i.alias: (link, i) for link, i in self.items() if link.exports and i.alias != ALL}
        return listed | {one.exported_as: one for one in self.declarations if one.exported_as}

    @cached_property
    def stars(self) -> list[Link]:
        return [link for link, item in self.items() if item.alias == ALL]

    @cached_property
    def uses(self) -> dict[str, list[Reference]]:
        found: dict[str, list[Reference]] = {}
        for reference in self.references:
            found.setdefault(reference.name, []).append(reference)
        return found

    @cached_property
    def has_commonjs_syntax(self) -> bool:
        return any(name in self.uses for name in ("require", "module", "exports"))

    def items(self) -> Iterator[tuple[Link, Item]]:
        return ((link, item) for link in self.links for item in link.items)

    def binds(self, name: str, meaning: Meaning = Meaning.ANY) -> bool:
        declared = self.declared.get(name, ())
        return name in self.imported or any(one.meaning & meaning for one in declared)

    def is_type(self, name: str) -> bool:
        """Whether the name is declared here, and leaves nothing behind at run time."""
        declared = self.declared.get(name, ())
        return bool(declared) and not any(one.meaning & Meaning.VALUE for one in declared)

    def export_names(self, name: str) -> list[str]:
        """The names under which the module exports one of its own names."""
        return [
            alias
            for alias, export in self.exported.items()
            if (
                export.name == name
                if isinstance(export, Declaration)
                else export[1].name == name and not export[0].specifier
            )
        ]

    def line(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1


def within(span: Span, spans: Iterable[Span]) -> bool:
    return any(start <= span.start and span.end <= end for start, end in spans)
