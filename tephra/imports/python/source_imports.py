"""Mends the file that code has left: it imports what it still uses, and loses what it does not."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from tephra.imports.python.conditional_imports import guards_of, is_optional
from tephra.imports.python.destination_imports import BUILTINS, by_name, is_type_only, library_has
from tephra.imports.python.facts import Alias, Module, Role, Statement, Use, within
from tephra.imports.python.file_edits import Draft
from tephra.imports.python.import_statement_text import Wanted
from tephra.imports.python.module_names import is_init, module_of
from tephra.imports.python.name_users import borrowed, free_names
from tephra.imports.python.program import Program
from tephra.imports.python.qualified_uses import References, is_offered
from tephra.text.change import Span

# Python looks these up in the module itself.
_HOOKS = ("__getattr__", "__dir__", "__version__")


@dataclass
class Leftovers:
    """`home` is the source as it was, and `draft` what remains of it."""

    before: Program
    after: Program
    home: Module
    taken: Sequence[Span]
    draft: Draft

    def import_back(self, names: Collection[str], destination: Path, *, defer: bool) -> set[str]:
        """Returns the names that the source goes on having at run time."""
        draft, module = self.draft, module_of(destination)
        used, kept = by_name(draft.facts.global_uses), set()
        for name in names:
            uses, bindings = used.get(name, []), self.home.globals[name]
            typed = all(binding.typed for binding in bindings)
            is_public = self._is_public(name)
            if not uses and (not is_public or typed):
                continue
            if any(binding.from_afar for binding in bindings):
                self._read_through(module, uses)
                if not is_public:
                    continue
            if not (typed or is_public) and is_type_only(draft.facts, uses, defer=defer):
                typed = True
                if any(use.role is Role.ANNOTATION for use in uses):
                    draft.postpone_annotations()
            asname = name if is_public and self._marks_exports() else None
            draft.want(Wanted(draft.habits.name(module), name, asname), typed=typed)
            kept |= set() if typed else {name}
        return kept

    def restore_imports(self) -> None:
        """Imports that went with the code are made again, if what stays behind needs them."""
        draft = self.draft
        for alias in self.home.aliases:
            statement = alias.statement
            if statement.scope is self.home.top and within(self.taken, alias.span.start):
                stays = [use for use in self.home.uses_of(alias) if not self._has_left(use)]
                if statement.module == "__future__":
                    if draft.facts.annotations or alias.name != "annotations":
                        draft.want(Wanted.like(alias))
                elif alias.name == "*" or (
                    is_plain_import(self.home, alias.bound)
                    and (stays or is_offered(draft.file, self.home, alias))
                ):
                    draft.want(Wanted.like(alias), typed=statement.typed)

    def drop_unused(self, files: Sequence[Path]) -> None:
        """Drops the imports that only the moved code used, unless one of `files` imports them."""
        draft, facts = self.draft, self.draft.facts
        served = {use.name for use in self.home.global_uses if self._has_left(use)}
        guards = {guard for name in served for guard in guards_of(facts, name)}
        in_guards = {use.name for use in facts.global_uses if _is_in(guards, use.start)}
        bound = {one.name for one in facts.bindings if _is_in(guards, one.start)}
        used = {use.name for use in facts.global_uses if not _is_in(guards, use.start)}
        asked = ((served | in_guards | bound) & facts.globals.keys()) - used
        lent = {name for _, name in borrowed(self.before, {draft.file: asked}, files)}
        needed = used | lent | set(facts.exports or ())
        for guard in sorted(guards):
            self._trim_guard(guard, served, needed)
        unused = self._made_unused()
        for alias in facts.aliases:
            uses = facts.uses_of(alias) if alias.bound in served | in_guards else None
            if (
                uses is not None
                and alias.statement.scope is facts.top
                and is_plain_import(facts, alias.bound)
                and (Wanted.like(alias) in unused or uses)
                and not draft.remaining(uses)
                and alias.bound not in lent
                and not is_offered(draft.file, facts, alias)
                and not _is_type_checking(alias, uses)
            ):
                draft.dropped.add(alias)
        self._drop_stars(served, files)

    def _has_left(self, use: Use) -> bool:
        return within(self.taken, use.start)

    def _made_unused(self) -> set[Wanted]:
        left = filter(self._has_left, self.home.global_uses)
        return {Wanted.like(alias) for use in left for alias in self.home.imports_of(use)}

    def _trim_guard(self, guard: Statement, served: set[str], needed: set[str]) -> None:
        draft, facts = self.draft, self.draft.facts
        bindings = [one for one in facts.bindings if within([guard.span], one.start)]
        aliases = [alias for alias in facts.aliases if within([guard.span], alias.span.start)]
        offered = {alias.bound for alias in aliases if is_offered(draft.file, facts, alias)}
        unused = served - needed - offered
        imported = {alias.bound for alias in aliases}
        flags = {one.name for one in bindings} - imported
        if imported <= unused and not flags & needed and not (flags and is_init(draft.file)):
            draft.removed.append(guard.span)
        else:
            spare = (one for one in aliases if one.bound in unused and is_optional(facts, one))
            draft.dropped.update(spare)

    def _drop_stars(self, served: set[str], files: Sequence[Path]) -> None:
        draft = self.draft
        if not draft.facts.stars or is_init(draft.file):
            return
        free, served = free_names(draft.facts), served - self.home.globals.keys()
        for star in draft.facts.stars:
            module = self.before.source(draft.file, star)
            if module:
                offered = set(self.before.offers(module))
            else:
                names = served | free | self._unbound_but_imported(files)
                offered = {one for one in names if one not in BUILTINS or library_has(star, one)}
            is_spent = offered & served and not offered & free and not star.statement.block
            if is_spent and not borrowed(self.before, {draft.file: offered}, files):
                draft.dropped.add(star)

    def _unbound_but_imported(self, files: Sequence[Path]) -> set[str]:
        """The names that others import from the source, and that only a star import can give it."""
        module = module_of(self.draft.file)
        aliases = ((file, one) for file in files for one in self.before.imports(file).aliases)
        names = {one.name for file, one in aliases if self.before.source(file, one) == module}
        return names - self.home.globals.keys() - {module.name}

    def _is_public(self, name: str) -> bool:
        in_package = is_init(self.draft.file) and not name.startswith("_")
        return self.draft.facts.lists(name) or in_package or name in _HOOKS

    def _marks_exports(self) -> bool:
        is_marked = any(alias.asname == alias.name for alias in self.draft.facts.aliases)
        return is_marked or self.draft.file.suffix == ".pyi"

    def _read_through(self, module: Path, uses: list[Use]) -> None:
        """A variable that a function rebinds is read from its module, as a copy would go stale."""
        prefix = uses and References(self.after, self.draft).at_top(module)
        for use in uses:
            self.draft.replace(use.prefix(1), f"{prefix}.{use.name}")


def is_plain_import(facts: Module, name: str) -> bool:
    """Whether only imports bind the name, with no condition on them but `TYPE_CHECKING`."""
    bindings = facts.globals.get(name, [])
    typed = all(binding.typed for binding in bindings)
    aliases = [binding.alias for binding in bindings]
    return bool(aliases) and all(one and (typed or not one.statement.block) for one in aliases)


def _is_in(statements: Collection[Statement], offset: int) -> bool:
    return within((one.span for one in statements), offset)


def _is_type_checking(alias: Alias, uses: list[Use]) -> bool:
    """Whether the import gives `TYPE_CHECKING`.

    `Draft` keeps or drops that import itself, once it knows whether a block that needs it stays.
    """
    return alias.statement.module in ("typing", None) and any(
        use.path[-1] == "TYPE_CHECKING" for use in uses
    )
