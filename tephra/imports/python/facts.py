"""What one Python file binds, imports and uses. Plain values, which outlive the syntax tree."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from typing import Literal, NamedTuple

from tephra.cached_property import cached_property
from tephra.syntax.refusals import ParserLimit
from tephra.text.change import Span


def within(spans: Iterable[Span], offset: int) -> bool:
    return any(start <= offset < end for start, end in spans)


class Role(IntEnum):
    """How much a use needs of a name, least first."""

    # Only type checkers read it.
    TYPE = auto()
    # An annotation that Python evaluates, or that a class's decorator or base may evaluate.
    ANNOTATION = auto()
    VALUE = auto()


class When(Enum):
    LOAD = auto()
    # Under `if __name__ == "__main__"`.
    SCRIPT = auto()
    # In a function, or never.
    LATER = auto()


@dataclass(eq=False)
class Scope:
    kind: Literal["module", "class", "function", "comprehension", "type parameters"]
    parent: Scope | None = None
    # Each name, with the offset from which it is first bound.
    names: dict[str, int] = field(default_factory=dict)
    declared: dict[str, Literal["global", "nonlocal"]] = field(default_factory=dict)

    @property
    def top(self) -> Scope:
        return self.parent.top if self.parent else self

    def owner(self, name: str, offset: int) -> Scope:
        """The scope that `name` belongs to, if it is read here at `offset`."""
        scope, sees_class = self, True
        while scope.parent and scope.declared.get(name) != "global":
            if name in scope.names and (
                scope.kind != "class" or (sees_class and scope.names[name] <= offset)
            ):
                return scope
            sees_class = sees_class and scope.kind == "type parameters"
            scope = scope.parent
        return scope.top


class Block(NamedTuple):
    """An indented suite of statements."""

    span: Span
    size: int
    # The `if`, `try`, `def` or other statement that it is part of.
    owner: Span
    # The block is the only branch of an `if TYPE_CHECKING:`, so removing it removes the `if` too.
    only_types: bool


@dataclass(frozen=True, eq=False)
class Import:
    span: Span
    # What follows `from`, dots included. None in a plain `import`.
    module: str | None
    module_span: Span
    scope: Scope
    block: Block | None
    typed: bool
    when: When
    aliases: list[Alias] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Alias:
    """One `name` or `name as asname` of an import statement."""

    statement: Import = field(repr=False)
    span: Span
    name: str
    asname: str | None

    @property
    def bound(self) -> str:
        return self.asname or self.name.partition(".")[0]


class Binding(NamedTuple):
    name: str
    start: int
    # Where it takes effect: a class is not bound inside its own body.
    end: int
    scope: Scope
    typed: bool = False
    alias: Alias | None = None
    # It assigns through a `global` statement.
    from_afar: bool = False


class Use(NamedTuple):
    """A name that is read, with the attributes that follow it: `os.path.join`."""

    path: tuple[str, ...]
    start: int
    # Where each part of the path ends.
    ends: tuple[int, ...]
    scope: Scope
    role: Role
    when: When
    action: Literal["read", "call", "store"]

    @property
    def name(self) -> str:
        return self.path[0]

    @property
    def owner(self) -> Scope:
        return self.scope.owner(self.name, self.start)

    def prefix(self, parts: int) -> Span:
        return Span(self.start, self.ends[parts - 1])


class Statement(NamedTuple):
    """A statement at the top level."""

    span: Span
    # A guard is an `if` or `try` that does little but import.
    kind: Literal["docstring", "import", "definition", "assignment", "guard", "other"]
    # The names that only some of its branches bind.
    unsure: frozenset[str] = frozenset()


@dataclass(eq=False)
class Module:
    text: str
    # The offset of the first syntax error.
    error: int | None = None
    # The limit at which the parser gave up, if it did.
    beyond_parser: ParserLimit | None = None
    top: Scope = field(default_factory=lambda: Scope("module"))
    statements: list[Statement] = field(default_factory=list)
    imports: list[Import] = field(default_factory=list)
    bindings: list[Binding] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)
    # The start of each use whose value is changed in place: `a.b = 1`, `a[0] += 1`, `a.sort()`.
    changed: set[int] = field(default_factory=set)
    annotations: list[int] = field(default_factory=list)
    # The strings in `__all__`, if there is one.
    exports: dict[str, Span] | None = None
    # `__all__` also holds names that are worked out as it runs.
    computes_exports: bool = False

    @cached_property
    def globals(self) -> dict[str, list[Binding]]:
        found = defaultdict(list)
        for binding in self.bindings:
            if binding.scope is self.top:
                found[binding.name].append(binding)
        return dict(found)

    @cached_property
    def global_uses(self) -> list[Use]:
        """The uses of module-level names, including builtins and undefined names."""
        return [use for use in self.uses if use.owner is self.top]

    @cached_property
    def names(self) -> set[str]:
        """Every name in any scope."""
        return {one.name for one in self.bindings} | {one.name for one in self.uses}

    @cached_property
    def aliases(self) -> list[Alias]:
        return [alias for statement in self.imports for alias in statement.aliases]

    @cached_property
    def stars(self) -> list[Alias]:
        return [alias for alias in self.aliases if alias.name == "*"]

    @cached_property
    def futures(self) -> list[str]:
        return [one.name for one in self.aliases if one.statement.module == "__future__"]

    @cached_property
    def _imported(self) -> dict[tuple[Scope, str], list[Alias]]:
        found = defaultdict(list)
        for binding in self.bindings:
            if binding.alias:
                found[binding.scope, binding.name].append(binding.alias)
        return dict(found)

    def imports_of(self, use: Use) -> list[Alias]:
        """The imports that a use may refer to. `a.b.f` prefers `import a.b` to `import a.c`."""
        aliases = self._imported.get((use.owner, use.name), [])
        if len(aliases) < 2:
            return aliases
        best = max(_fit(alias, use) for alias in aliases)
        return [alias for alias in aliases if _fit(alias, use) == best]

    def uses_of(self, alias: Alias) -> list[Use]:
        named = (use for use in self.uses if use.name == alias.bound)
        return [use for use in named if alias in self.imports_of(use)]

    def statement_at(self, offset: int) -> Statement:
        return next(one for one in self.statements if offset < one.span.end)

    def lists(self, name: str) -> bool:
        return name in (self.exports or ())

    def line_of(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1


def _fit(alias: Alias, use: Use) -> tuple[int, bool]:
    parts = [alias.asname] if alias.asname else alias.name.split(".")
    pairs = enumerate(zip(parts, use.path, strict=False))
    shared = next((n for n, (one, other) in pairs if one != other), min(len(parts), len(use.path)))
    return shared, shared == len(parts)
