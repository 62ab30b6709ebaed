"""Points the files that import moved names at their new module."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from tephra.imports.python.facts import Alias, Module, Use, within
from tephra.imports.python.file_edits import Draft
from tephra.imports.python.import_statement_text import Wanted
from tephra.imports.python.module_names import is_init, module_of
from tephra.imports.python.name_users import attributes, borrowed, facts_for, free_names, suspects
from tephra.imports.python.program import Program
from tephra.imports.python.qualified_uses import Redirect, References, is_offered
from tephra.imports.refusals import NameConflict
from tephra.imports.resolver import Mending


@dataclass
class Importers:
    before: Program
    after: Program
    source: Path
    destination: Draft
    names: Collection[str]
    # The moved names that the source imports back, and so still has at run time.
    kept: Collection[str]
    draft_of: Callable[[Path, Module], Draft]
    mending: Mending

    def mend(self, files: Sequence[Path]) -> None:
        found = set(suspects(self.before, self.source, self.names, files))
        through: dict[Draft, dict[Alias, list[Redirect]]] = {}
        for file in sorted(found | {self.destination.file}):
            is_destination = file == self.destination.file
            facts = (
                self.destination.facts
                if is_destination
                else facts_for(self.before, file, self.names)
            )
            if facts.error is not None:
                why = f"does not parse, and may import {', '.join(sorted(self.names))}"
                self.mending.leave(file, facts.error, why)
                continue
            draft = self.draft_of(file, facts)
            for alias in facts.aliases:
                if alias.statement.module and self.before.source(file, alias) == self._old:
                    self._mend_import(draft, alias)
            through[draft] = self._redirects(draft)
        spent = {draft: self._spent(draft, each) for draft, each in through.items()}
        names = {draft.file: _global_names(draft, aliases) for draft, aliases in spent.items()}
        needed = borrowed(self.before, names)
        for draft, each in through.items():
            references = References(self.after, draft)
            for alias, redirects in each.items():
                replace = alias in spent[draft] and (draft.file, alias.bound) not in needed
                if draft is self.destination:
                    self._make_local(alias, redirects, replace=replace)
                else:
                    references.redirect(alias, redirects, replace=replace)

    @property
    def _old(self) -> Path:
        return module_of(self.source)

    @property
    def _new(self) -> Path:
        return module_of(self.destination.file)

    def _mend_import(self, draft: Draft, alias: Alias) -> None:
        if alias.name == "*":
            self._mend_star(draft, alias)
        elif alias.name not in self.names:
            return
        elif within(draft.frozen, alias.span.start):
            why = f"imports {alias.name} from where it was"
            self.mending.leave(draft.file, alias.span.start, why)
        elif draft is self.destination:
            self._drop_own_import(alias)
        else:
            module = draft.habits.name(self._new, alias.statement)
            draft.repoint(alias, Wanted(module, alias.name, alias.asname))

    def _drop_own_import(self, alias: Alias) -> None:
        draft, facts = self.destination, self.destination.facts
        is_global = alias.statement.scope is facts.top
        uses = [use for use in facts.uses_of(alias) if not within(draft.frozen, use.start)]
        draft.dropped.add(alias)
        around = facts.statement_at(alias.span.start)
        inside = {one.alias for one in facts.bindings if within([around.span], one.start)}
        is_try = around.kind == "guard" and facts.text.startswith("try", around.span.start)
        if is_try and inside <= draft.dropped:
            draft.removed.append(around.span)
        is_hidden = any(self._is_hidden(alias.name, use) for use in uses)
        if alias.statement.scope.kind == "class" or (is_hidden and not is_global):
            there = f"a local name at line {facts.line_of(alias.span.start)}"
            raise NameConflict(alias.name, draft.file, f"defined in {self.source.name}", there)
        if alias.bound == alias.name:
            return
        if is_global and (
            is_hidden
            or is_offered(draft.file, facts, alias)
            or borrowed(self.before, {draft.file: [alias.bound]})
        ):
            line = f"{alias.bound} = {alias.name}"
            draft.add_line_after(facts.globals[alias.name][-1].start, line, 2)
        else:
            for use in uses:
                draft.replace(use.prefix(1), alias.name)

    def _mend_star(self, draft: Draft, star: Alias) -> None:
        """Names that no longer come with the star are imported beside it, if they are needed."""
        file, facts = draft.file, draft.facts
        lost = self.before.offers(self._old) & set(self.names) - set(self.kept)
        if draft is self.destination or not lost:
            return
        if any(module == self._new for _, module in self.before.stars(file)):
            lost -= self.after.offers(self._new)
        passed_on = lost - facts.globals.keys()
        needed = lost & free_names(facts) | (passed_on if is_init(file) else set())
        needed |= {name for _, name in borrowed(self.before, {file: passed_on - needed})}
        for name in sorted(needed):
            brings = self.before.star_with(file, name)
            if brings and brings[0].span == star.span:
                wanted = Wanted(draft.habits.name(self._new, star.statement), name)
                draft.beside[star.statement].append(wanted)

    def _redirects(self, draft: Draft) -> dict[Alias, list[Redirect]]:
        found = defaultdict(list)
        for use, index in attributes(self.before, draft.file, draft.facts, self._old, self.names):
            name = use.path[index]
            if within(draft.frozen, use.start):
                self.mending.leave(draft.file, use.start, f"looks for {name} where it was")
                continue
            if use.action == "store" and len(use.path) == index + 1 and name in self.kept:
                why = f"assigns to {name}, of which {self.source.name} now has a copy"
                self.mending.leave(draft.file, use.start, why)
            found[draft.facts.imports_of(use)[0]].append(Redirect(use, index, self._new))
        return found

    def _spent(self, draft: Draft, redirects: dict[Alias, list[Redirect]]) -> list[Alias]:
        """The imports that served only to reach the moved names."""
        redirected: set[Use] = {one.use for each in redirects.values() for one in each}
        return [
            alias
            for alias in redirects
            if redirected.issuperset(draft.facts.uses_of(alias))
            and not is_offered(draft.file, draft.facts, alias)
        ]

    def _is_hidden(self, name: str, use: Use) -> bool:
        """Whether a local name would hide a moved one, at a use in the destination."""
        draft, owner = self.destination, use.scope.owner(name, use.start)
        aliases = (b.alias for b in draft.facts.bindings if b.name == name and b.scope is owner)
        meanings = (alias and self.before.target(draft.file, alias) for alias in aliases)
        return owner.parent is not None and any(one != (self._old, name) for one in meanings)

    def _make_local(self, alias: Alias, redirects: list[Redirect], *, replace: bool) -> None:
        draft = self.destination
        for use, parts, _ in redirects:
            name = use.path[parts]
            is_rebinding = use.action == "store" and len(use.path) == parts + 1
            if is_rebinding or self._is_hidden(name, use):
                there = f"a local name at line {draft.facts.line_of(use.start)}"
                raise NameConflict(name, draft.file, f"defined in {self.source.name}", there)
            draft.replace(use.prefix(parts + 1), name)
        if replace:
            draft.dropped.add(alias)


def _global_names(draft: Draft, aliases: Sequence[Alias]) -> list[str]:
    return [alias.bound for alias in aliases if alias.statement.scope is draft.facts.top]
