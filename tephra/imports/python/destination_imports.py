"""Adds the imports that moved or pasted code needs in its new file."""

from __future__ import annotations

import builtins
import re
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tephra.imports.python.conditional_imports import copy_of, guards_of
from tephra.imports.python.facts import Alias, Binding, Module, Role, Statement, Use, When, within
from tephra.imports.python.file_edits import Draft
from tephra.imports.python.import_statement_text import Wanted
from tephra.imports.python.module_names import is_standard, module_of
from tephra.imports.python.program import Origin, Program
from tephra.imports.refusals import NameConflict
from tephra.imports.resolver import Mending
from tephra.text.change import Span

BUILTINS = frozenset(dir(builtins)) | {"__file__", "__path__", "__class__", "__annotations__"}
# If a file uses one of these, its annotations are likely to be evaluated despite `__future__`.
_READS_ANNOTATIONS = re.compile(
    r"\b(pydantic|fastapi|typer|msgspec|beartype|typeguard|sqlalchemy|cattrs|get_type_hints"
    r"|get_annotations|singledispatch\w*)\b"
)
_TYPE_VARIABLE = re.compile(r"\w+ *= *(\w+\.)?(TypeVar|ParamSpec|TypeVarTuple)\(")


def is_type_only(facts: Module, uses: Sequence[Use], *, defer: bool) -> bool:
    """Whether an import under `if TYPE_CHECKING:` serves these uses.

    `defer` counts annotations that Python evaluates, which then have to be postponed.
    """
    most = max(use.role for use in uses)
    return most <= (Role.ANNOTATION if defer else Role.TYPE) and not _reads_annotations(facts)


def _reads_annotations(facts: Module) -> bool:
    words = {part for one in facts.aliases for part in (one.name, one.statement.module or "")}
    words |= {use.path[-1] for use in facts.uses}
    return bool(_READS_ANNOTATIONS.search(" ".join(words)))


def library_has(star: Alias, name: str) -> bool:
    """Whether a star import is known to bring a name, as `math` brings its own `pow`.

    That is known only of the standard library's modules that the hub has loaded.
    """
    library = star.statement.module or ""
    names = vars(sys.modules[library]) if is_standard(library) and library in sys.modules else {}
    return name in names.get("__all__", names) and not name.startswith("_")


def meaning(facts: Module, binding: Binding) -> str:
    if binding.alias:
        return str(Wanted.like(binding.alias))
    return f"defined at line {facts.line_of(binding.start)}"


def by_name(uses: Sequence[Use]) -> dict[str, list[Use]]:
    found = defaultdict(list)
    for use in uses:
        found[use.name].append(use)
    return dict(found)


@dataclass
class Needs:
    """Supplies the destination with the names that the arriving code needs.

    `program` and `home`, the source's facts, are from before the move. The code was at `taken`.
    """

    program: Program
    source: Path
    home: Module
    taken: Sequence[Span]
    draft: Draft
    mending: Mending
    defer: bool
    # What the code imports from the source at run time.
    from_source: list[str] = field(default_factory=list)
    _guards: dict[Statement, set[str]] = field(default_factory=lambda: defaultdict(set))

    def uses(self) -> dict[str, list[Use]]:
        """The names that the code takes from the rest of its module, or from the builtins."""
        inside = [use for use in self.home.global_uses if within(self.taken, use.start)]
        return {name: uses for name, uses in by_name(inside).items() if not self._brings(name)}

    def supply(self) -> None:
        draft = self.draft
        arrived = [use for use in draft.facts.uses if within(draft.frozen, use.start)]
        free = {use.name for use in arrived if use.owner is draft.facts.top}
        for name, uses in self.uses().items():
            if name in free:
                self._supply(name, uses)
            elif hidden := self._hiding(name, arrived):
                raise NameConflict(name, draft.file, self._meaning_at_home(name), hidden)
        for guard, names in sorted(self._guards.items()):
            draft.blocks.append(copy_of(self.home, guard, names, self._respelled, draft.habits))
        if draft.file.suffix != ".pyi":
            self._bring_futures()
        for use in self.home.global_uses:
            if use.path[-1] == "TYPE_CHECKING" and (aliases := self.home.imports_of(use)):
                draft.type_checking = ".".join(use.path), self._respelled(aliases[0])

    def _brings(self, name: str) -> bool:
        bindings = self.home.globals.get(name, [])
        return any(within(self.taken, one.start) and not one.from_afar for one in bindings)

    def _hiding(self, name: str, arrived: Sequence[Use]) -> str | None:
        """The name's meaning in a function or class around the arrived code, if one binds it."""
        facts = self.draft.facts
        owners = {use.owner for use in arrived if use.name == name}
        around = [one for one in facts.bindings if not within(self.draft.frozen, one.start)]
        hiding = [one for one in around if one.name == name and one.scope in owners]
        return meaning(facts, hiding[0]) if hiding else None

    def _meaning_at_home(self, name: str) -> str:
        if bindings := self.home.globals.get(name):
            where = "" if bindings[0].alias else f" of {self.source.name}"
            return meaning(self.home, bindings[0]) + where
        return "the builtin" if name in BUILTINS else "from a star import"

    def _supply(self, name: str, uses: list[Use]) -> None:
        bindings = self.home.globals.get(name, [])
        typed = bool(bindings) and all(binding.typed for binding in bindings)
        if not bindings:
            self._supply_unbound(name, uses)
        elif all(one.alias and (typed or not one.alias.statement.block) for one in bindings):
            aliases = list(dict.fromkeys(a for use in uses for a in self.home.imports_of(use)))
            last = self.program.target(self.source, aliases[-1])
            for alias in aliases:
                if self.program.target(self.source, alias) == last:
                    self._supply_import(alias, uses, typed=typed)
        elif guards := guards_of(self.home, name):
            self._supply_guarded(name, guards)
        else:
            self._supply_definition(name, uses, typed=typed)

    def _supply_unbound(self, name: str, uses: list[Use]) -> None:
        stars = [(one, self.program.source(self.source, one)) for one in self.home.stars]
        ours = [(one, at) for one, at in stars if at and name in self.program.offers(at)]
        foreign = [one for one, at in stars if not at]
        known = [one for one in foreign if library_has(one, name)]
        if ours:
            origin = Origin(ours[-1][1], name)
            if not self._is_there(name, origin, uses, typed=False):
                self.draft.want(self._respelled(ours[-1][0])._replace(name=name))
        elif name in BUILTINS and not known:
            if not name.startswith("__") and (there := self._hiding_builtin(name)):
                raise NameConflict(name, self.draft.file, "the builtin", there)
        elif known or len(foreign) == 1:
            library = (known or foreign)[-1].statement.module
            if not self._is_there(name, Origin(f"{library}.{name}"), uses, typed=False):
                self.draft.want(Wanted(library, name))
        else:
            # Nothing here can tell which of several libraries has the name.
            present_stars = [Wanted.like(one) for one in self.draft.facts.stars]
            for wanted in map(Wanted.like, foreign):
                if wanted not in present_stars:
                    self.draft.want(wanted)

    def _hiding_builtin(self, name: str) -> str | None:
        """What the destination has in place of a builtin."""
        draft = self.draft
        if present := self._present(name):
            return meaning(draft.facts, present[0])
        stars = [one for one in draft.facts.stars if library_has(one, name)]
        if ours := self.program.star_with(draft.file, name):
            stars.append(ours[0])
        return str(Wanted.like(stars[-1])) if stars else None

    def _supply_import(self, alias: Alias, uses: list[Use], *, typed: bool) -> None:
        target = self.program.target(self.source, alias)
        if self.defer and isinstance(target.module, Path) and not typed:
            typed = self._as_type(uses)
        wanted = self._respelled(alias)
        if self._is_there(alias.bound, target, uses, typed=typed):
            plain = [one.alias.name for one in self._present(alias.bound) if one.alias]
            is_dotted = wanted.module is None and "." in wanted.name and not wanted.asname
            if not is_dotted or any(f"{one}.".startswith(f"{alias.name}.") for one in plain):
                return
        origin = self.program.origin(target) if alias.asname else target
        if origin.name and origin.module == module_of(self.draft.file):
            self._name_again(origin.name, alias.bound)
        else:
            self.draft.want(wanted, typed=typed)

    def _name_again(self, name: str, other: str) -> None:
        """Adds `other = name`, as the arriving code knows the destination's `name` by an alias."""
        if present := self._present(name):
            kind = self.draft.facts.statement_at(present[-1].start).kind
            gap = 2 if kind == "definition" else 0
            self.draft.add_line_after(present[-1].start, f"{other} = {name}", gap)

    def _supply_guarded(self, name: str, guards: list[Statement]) -> None:
        if present := self._present(name):
            theirs = {self.program.target(self.draft.file, b.alias) for b in present if b.alias}
            bindings = self.home.globals[name]
            ours = {self.program.target(self.source, b.alias) for b in bindings if b.alias}
            same = theirs == ours and len(present) == len(bindings)
            if not same and theirs != {Origin(module_of(self.source), name)}:
                there = meaning(self.draft.facts, present[0])
                raise NameConflict(name, self.draft.file, self._meaning_at_home(name), there)
            return
        for guard in guards:
            is_new = guard not in self._guards
            self._guards[guard].add(name)
            inside = [use for use in self.home.global_uses if within([guard.span], use.start)]
            for other, uses in by_name(inside).items() if is_new else ():
                self._supply(other, uses)

    def _supply_definition(self, name: str, uses: list[Use], *, typed: bool) -> None:
        module = module_of(self.source)
        typed = typed or self._as_type(uses)
        if self._is_same_type_variable(name):
            return
        if self._is_there(name, Origin(module, name), uses, typed=typed):
            self.from_source += [] if typed else [name]
            return
        start = self.draft.frozen[0].start
        if name not in self.program.outline(self.source).globals or self.source == self.draft.file:
            self.mending.leave(self.draft.file, start, f"needs {name}, which its source has lost")
            return
        bindings = self.home.globals[name]
        if all(name in self.home.statement_at(one.start).unsure for one in bindings) and not typed:
            why = f"imports {name}, which {self.source.name} defines only under a condition"
            self.mending.leave(self.draft.file, start, why)
        self.from_source += [] if typed else [name]
        self.draft.want(Wanted(self.draft.habits.name(module), name), typed=typed)

    def _is_same_type_variable(self, name: str) -> bool:
        texts = {
            facts.text[slice(*facts.statement_at(binding.start).span)]
            for facts, bindings in (
                (self.home, self.home.globals[name]),
                (self.draft.facts, self._present(name)),
            )
            for binding in bindings
        }
        alike = len(texts) == 1 and bool(self._present(name))
        return alike and bool(_TYPE_VARIABLE.match(texts.pop()))

    def _as_type(self, uses: list[Use]) -> bool:
        typed = is_type_only(self.home, uses, defer=self.defer)
        if typed and any(use.role is Role.ANNOTATION for use in uses):
            self.draft.postpone_annotations()
        return typed

    def _present(self, name: str) -> list[Binding]:
        bindings = self.draft.facts.globals.get(name, [])
        return [one for one in bindings if not within(self.draft.frozen, one.start)]

    def _is_there(self, name: str, origin: Origin, uses: list[Use], *, typed: bool) -> bool:
        """Whether the destination has the name with that meaning. Any other is a conflict."""
        draft, program = self.draft, self.program
        own = Origin(module_of(draft.file), name)
        present = self._present(name)
        if not present:
            return self._is_there_unbound(name, origin)
        last = present[-1].alias
        here = program.target(draft.file, last) if last else own
        if origin not in (own, here) and program.origin(origin) not in (own, program.origin(here)):
            there = meaning(draft.facts, present[-1])
            raise NameConflict(name, draft.file, self._meaning_at_home(name), there)
        aliases = [binding.alias for binding in present if binding.alias]
        if len(aliases) < len(present) or typed:
            return True
        is_late = min(binding.start for binding in present) > draft.frozen[0].start
        too_late = is_late and any(use.when is not When.LATER for use in uses)
        if all(one.statement.typed or (too_late and not one.statement.block) for one in aliases):
            draft.dropped.update(aliases)
            draft.wanted += map(Wanted.like, aliases)
        return True

    def _is_there_unbound(self, name: str, origin: Origin) -> bool:
        draft = self.draft
        star = self.program.star_with(draft.file, name)
        if star and self.program.origin(Origin(star[1], name)) == self.program.origin(origin):
            return True
        others = [use for use in draft.facts.global_uses if not within(draft.frozen, use.start)]
        if (star or name in BUILTINS) and any(use.name == name for use in others):
            there = str(Wanted.like(star[0])) if star else "the builtin"
            raise NameConflict(name, draft.file, self._meaning_at_home(name), there)
        return False

    def _respelled(self, alias: Alias) -> Wanted:
        """One of the source's imports, as the destination would write it."""
        module = self.program.source(self.source, alias)
        wanted = Wanted.like(alias)
        if wanted.module and module:
            return wanted._replace(module=self.draft.habits.name_as_copied(module, alias.statement))
        if (wanted.module or "").startswith(".") and self.source.parent != self.draft.file.parent:
            why = f"{wanted} names a module that was not found"
            self.mending.leave(self.draft.file, self.draft.frozen[0].start, why)
        return wanted

    def _bring_futures(self) -> None:
        draft = self.draft
        is_new = all(within(draft.frozen, one.span.start) for one in draft.facts.statements)
        for name in set(self.home.futures) - set(draft.facts.futures):
            annotated = any(within(self.taken, offset) for offset in self.home.annotations)
            if annotated if name == "annotations" else is_new:
                draft.want(Wanted("__future__", name))
