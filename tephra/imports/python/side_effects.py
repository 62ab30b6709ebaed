"""Finds side effects of loading a module, and reports those that a move would lose."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from tephra.imports.python.facts import Module, Scope, Use, When, within
from tephra.imports.python.file_edits import Draft
from tephra.imports.python.module_names import is_standard, module_of
from tephra.imports.python.program import Origin, Program
from tephra.imports.resolver import Mending
from tephra.text.change import Span

_REGISTERS = re.compile(r"regist|receiver|route|command|fixture|task|listen", re.IGNORECASE)
_MUTATES = re.compile(r"append|extend|insert|update|setdefault|(add|register)(_\w+)?")


def note_unloaded(
    program: Program, source: Path, taken: Sequence[Span], draft: Draft, mending: Mending
) -> None:
    """Adds to `left` moved code that may act by being loaded, as a route does.

    Call it when the source no longer imports the moved code.
    """
    facts = draft.facts
    bare = [
        one.span.start
        for one in facts.statements
        if one.kind == "other"
        and within(draft.frozen, one.span.start)
        and not any(within([one.span], b.start) for b in facts.bindings)
    ]
    home = program.whole(source)
    own = {name for name, each in home.globals.items() if within(taken, each[0].start)}
    paths = {
        use.path
        for use in home.global_uses
        if use.when is When.LOAD
        and within(taken, use.start)
        and (_seems_to_register(home, use) or set(_changed(program, source, home, use)) - own)
    }
    arrived = (use for use in facts.global_uses if within(draft.frozen, use.start))
    acting = [use.start for use in arrived if use.when is When.LOAD and use.path in paths]
    if found := bare + acting:
        mending.leave(draft.file, min(found), f"runs only if something imports {draft.file.name}")


def note_changes_left_behind(
    before: Program,
    done: Program,
    staying: Draft,
    names: Collection[str],
    importers: Iterable[Path],
    mending: Mending,
) -> None:
    """After `TABLE.append(1)` stays behind, an importer of `TABLE` alone no longer sees it."""
    source, facts = staying.file, staying.facts
    changes = (
        (use, name)
        for use in facts.global_uses
        if use.when is When.LOAD
        for name in _changed(before, source, facts, use, far=False)
        if name in names
    )
    if not (first := next(changes, None)):
        return
    if file := next((one for one in importers if not _loads(done, one, source)), None):
        use, name = first
        why = f"changes {name} as it loads, but {file.name} no longer imports {source.name}"
        mending.leave(source, use.start, why)


def note_search_path(home: Module, taken: Sequence[Span], draft: Draft, mending: Mending) -> None:
    """An import below `sys.path.insert` may find nothing without it."""
    changes = [use.start for use in _path_changes(home) if not within(taken, use.start)]
    if not changes or any(_path_changes(draft.facts)):
        return
    uses = (use for use in home.global_uses if within(taken, use.start))
    aliases = [alias for use in uses for alias in home.imports_of(use)]
    for alias in aliases + [one for one in home.aliases if within(taken, one.span.start)]:
        name, statement = alias.statement.module or alias.name, alias.statement
        is_after = alias.span.start > changes[0] or statement.when is When.LATER
        if is_after and not (statement.typed or name.startswith(".") or is_standard(name)):
            why = f"imports {name}, which may need its source's change to sys.path"
            mending.leave(draft.file, draft.frozen[0].start, why)
            return


def _path_changes(facts: Module) -> Iterator[Use]:
    paths = ("sys", "path"), ("site", "addsitedir")
    at_load = (use for use in facts.global_uses if use.when is When.LOAD)
    return (use for use in at_load if use.path[:2] in paths and use.start in facts.changed)


def _loads(program: Program, file: Path, other: Path) -> bool:
    module = module_of(other)
    return any(
        program.source(file, alias) == module or program.target(file, alias) == Origin(module)
        for alias in program.imports(file).aliases
        if alias.statement.when is When.LOAD
    )


def _changed(
    program: Program, source: Path, facts: Module, use: Use, *, far: bool = True
) -> Iterator[str]:
    """The global names whose values a use changes, itself or in the function that it calls.

    Names mean what they do in `source`. `far` also follows a decorator into another file.
    """
    is_decorator = _is_decorator(facts, use)
    if _is_change(facts, use) or (len(use.path) > 1 and _seems_to_register(facts, use)):
        yield use.name
    elif use.action == "call" and len(use.path) == 1:
        origin = Origin(module_of(source), use.name)
        module, name = program.origin(origin) if far and is_decorator else origin
        if name and isinstance(module, Path) and (file := program.layout.file_of(module)):
            # `@register("name")` also runs the function that `register` returns.
            depth = 2 if is_decorator and facts.text.startswith("(", use.ends[-1]) else 1
            yield from _changed_by_function(program.whole(file), name, depth)


def _changed_by_function(facts: Module, name: str, depth: int) -> Iterator[str]:
    """The global names that a function changes, following its calls within the file.

    Functions nested deeper than `depth` are skipped, as they do not run yet.
    """
    called = [name]
    for function in called:
        statements = (facts.statement_at(one.start) for one in facts.globals.get(function, []))
        spans = [one.span for one in statements if one.kind == "definition"]
        for use in facts.global_uses if spans else ():
            if within(spans, use.start) and _runs(use.scope, depth if function == name else 1):
                if _is_change(facts, use):
                    yield use.name
                elif use.action == "call" and use.name not in called:
                    called.append(use.name)


def _runs(scope: Scope, depth: int) -> bool:
    kinds = []
    while scope.parent:
        kinds.append(scope.kind)
        scope = scope.parent
    return "class" not in kinds and 0 < kinds.count("function") <= depth


def _is_change(facts: Module, use: Use) -> bool:
    # `operator.add` is a module's function, not a method that changes its object.
    is_module = any(one.statement.module is None for one in facts.imports_of(use))
    is_method = use.action == "call" and len(use.path) > 1 + is_module
    return use.start in facts.changed or (is_method and bool(_MUTATES.fullmatch(use.path[-1])))


def _is_decorator(facts: Module, use: Use) -> bool:
    return facts.text[max(use.start - 2, 0) : use.start] in ("@", "\n@")


def _seems_to_register(facts: Module, use: Use) -> bool:
    """Whether the use is a top-level decorator whose name suggests that it registers a function."""
    if not _is_decorator(facts, use):
        return False
    aliases = facts.imports_of(use)
    is_library = any(
        one.statement.module is None or is_standard(one.statement.module) for one in aliases
    )
    return bool(_REGISTERS.search(use.path[-1])) or (len(use.path) > 1 and not is_library)
