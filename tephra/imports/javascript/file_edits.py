"""Collects the changes that one file's imports and exports need, and turns them into edits."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from tephra.imports.javascript import brace_lists, statement_placement
from tephra.imports.javascript.facts import DEFAULT, Form, Item, Link, within
from tephra.imports.javascript.import_statement_text import Wanted, quoted_specifier, statements
from tephra.imports.javascript.import_style import Habits
from tephra.imports.javascript.new_specifiers import route, through_entry
from tephra.imports.javascript.program import Program
from tephra.imports.resolver import Mending
from tephra.text.change import Span


class Draft:
    """`placed` is text that has just arrived. `habits` are those of the file without it."""

    def __init__(
        self,
        program: Program,
        mending: Mending,
        path: Path,
        habits: Habits,
        placed: Sequence[Span] = (),
    ) -> None:
        self.program, self.path, self.placed = program, path, placed
        self.module = program.module(path)
        self.habits = habits
        self.wanted: list[Wanted] = []
        self.dropped: set[Item] = set()
        # Statements to keep for their side effects, if they lose all of their names.
        self.kept_bare: set[Link] = set()
        # A `module.exports = { }` that has to go below the new text, whose constants it lists.
        self.lowered: Link | None = None
        # Lines for the top of a new file, and whether its imports stand in groups.
        self.header = ""
        self.grouped = False
        self._mending = mending
        self._lines: list[tuple[int, str]] = []
        self._edits: list[tuple[Span, str]] = []
        self._last_lines: list[str] = []

    @property
    def import_form(self) -> Form:
        return Form.REQUIRE if self.habits.commonjs else Form.IMPORT

    @property
    def own_links(self) -> list[Link]:
        return [link for link in self.module.links if not within(link.statement, self.placed)]

    def want(self, wanted: Wanted) -> None:
        self.wanted.append(through_entry(self.program, self.path, wanted))

    def drop(self, item: Item) -> None:
        self.dropped.add(item)

    def replace(self, span: Span, text: str) -> None:
        self._edits.append((span, text))

    def append(self, statement: str) -> None:
        self._last_lines.append(statement + self.habits.semicolon)

    def leave(self, offset: int, why: str) -> None:
        self._mending.leave(self.path, offset, why)

    def is_emptied(self, link: Link) -> bool:
        return bool(link.items) and self.dropped.issuperset(link.items)

    def finish(self) -> None:
        joining: dict[Link, list[Wanted]] = {}
        instead: dict[Link, list[list[Wanted]]] = {}
        fresh: list[list[Wanted]] = []
        for names in self._grouped():
            if host := self._host(names):
                joining.setdefault(host, []).extend(names)
            elif names[0].beside and names[0].model:
                instead.setdefault(names[0].model, []).append(names)
            else:
                fresh.append(names)
        self._add(fresh)
        gone = [
            link
            for link in self.module.links + self.module.inner_links
            if not self._edit(link, joining.get(link, []), instead.get(link, []))
        ]
        statements_gone = self._remove_declarators(gone)
        text = self.module.text
        if self._last_lines:
            self._lines.append(
                statement_placement.bottom(self.module, statements_gone, self._last_lines)
            )
        removals = list(
            statement_placement.removals(text, statements_gone, [at for at, _ in self._lines])
        )
        for offset, lines in self._lines:
            inside = (start for start, end in removals if start < offset < end)
            self._mending.insert(self.path, next(inside, offset), lines)
        for span, new in self._edits + [(span, "") for span in removals]:
            if text[span.start : span.end] != new:
                self._mending.replace(self.path, span, new)

    def _grouped(self) -> list[list[Wanted]]:
        """The names that can share a statement."""
        groups: dict[tuple[object, ...], list[Wanted]] = {}
        valued = {(one.form, one.target) for one in self.wanted if not one.type_only}
        for one in dict.fromkeys(self.wanted):
            inline = self.habits.inline_types and one.listed and (one.form, one.target) in valued
            apart = one.model if one.model in self.module.inner_links else None
            key = one.form, one.target, one.type_only and not inline, apart
            groups.setdefault(key, []).append(one)
        return list(groups.values())

    def _host(self, names: Sequence[Wanted]) -> Link | None:
        """A statement of the file that can take these names in."""
        first, type_only = names[0], all(one.type_only for one in names)
        if not all(one.listed for one in names) or first.model in self.module.inner_links:
            return None
        links = self._imports_above() if first.form is Form.REQUIRE else self.own_links
        hosts = [
            link
            for link in links
            if link.form is first.form
            and (link.braces or [item.name for item in link.items] == [DEFAULT])
            and (link.braces or (link.form is Form.IMPORT and not link.type_only))
            and (link.form is Form.EXPORTS or not self.is_emptied(link))
            and (link.type_only == type_only or (type_only and self.habits.inline_types))
            and self.program.target(self.path, link) == first.target
        ]
        return min(hosts, key=lambda link: link.type_only != type_only, default=None)

    def _imports_above(self) -> list[Link]:
        """The leading imports. Only ES modules hoist those that follow the new text."""
        return statement_placement.leading_imports(self.module, self._limit)

    @property
    def _limit(self) -> int:
        return min((span.start for span in self.placed), default=len(self.module.text))

    def _written(self, names: Sequence[Wanted]) -> tuple[str, str]:
        """A specifier, and the statements that have it."""
        specifier = self._specifier(names)
        return specifier, "\n".join(statements(self.habits, names, specifier))

    def _specifier(self, names: Sequence[Wanted]) -> str:
        if names[0].form in (Form.EXPORT, Form.EXPORTS):
            return ""
        specifier, doubt = route(self.program, self.path, self.habits, names)
        if doubt:
            self.leave(self._limit if self.placed else 0, doubt)
        return specifier

    def _add(self, fresh: Sequence[Sequence[Wanted]]) -> None:
        module, above, block, group = self.module, self._imports_above(), "", None
        written = [(names[0].form, *self._written(names)) for names in fresh]
        for form, specifier, lines in sorted(
            written, key=lambda one: statement_placement.rank(one[1]) > 1
        ):
            reexports = [link for link in self.own_links if link.form is Form.REEXPORT]
            if form is Form.REEXPORT and reexports:
                self._lines.append(statement_placement.among(module, reexports, specifier, lines))
            elif form in (Form.REEXPORT, Form.EXPORT, Form.EXPORTS):
                self._last_lines.append(lines)
            elif above:
                self._lines.append(statement_placement.among(module, above, specifier, lines))
            else:
                gap = self.grouped and group not in (None, statement_placement.rank(specifier))
                block, group = (
                    block + "\n" * gap + lines + "\n",
                    statement_placement.rank(specifier),
                )
        if lines := "\n".join(filter(None, [self.header, block])).rstrip("\n"):
            self._lines.append(statement_placement.top(module, self._limit, lines))

    def _edit(self, link: Link, joining: list[Wanted], instead: list[list[Wanted]]) -> bool:
        """Edits a link's statement, and returns whether any of it remains."""
        text = self.module.text
        if link is self.lowered and link.braces:
            spans, added = [item.span for item in link.items], [one.entry(False) for one in joining]
            dropped = [item.span for item in self.dropped]
            braced = brace_lists.edited(
                text, link.braces, spans, dropped, added, self.habits.sorts_names
            )
            head = text[link.statement.start : link.braces.start]
            self._last_lines.append(head + braced + text[link.braces.end : link.statement.end])
            return False
        emptied = self.is_emptied(link) and not joining
        if emptied and link in self.kept_bare and link.specifier:
            source = quoted_specifier(self.habits, link.specifier.text)
            bare = f"require({source})" if self.habits.commonjs else f"import {source}"
            self._lines.append(
                statement_placement.below(text, link.statement, bare + self.habits.semicolon)
            )
        if emptied and link.specifier and len(instead) == 1 and _same_names(link, instead[0]):
            self.replace(link.specifier.span, self._specifier(instead[0]))
            return True
        for names in instead:
            specifier, lines = self._written(names)
            self._lines.append(statement_placement.beside(self.module, link, specifier, lines))
        if not emptied and (joining or not self.dropped.isdisjoint(link.items)):
            self._edit_names(link, joining)
        return not emptied

    def _edit_names(self, link: Link, joining: Sequence[Wanted]) -> None:
        text, listed = self.module.text, link.listed
        added = [one.entry(link.type_only) for one in joining]
        parts = [item.span for item in link.items if item not in listed]
        kept = [
            text[slice(*item.span)] for item in link.items if item not in [*listed, *self.dropped]
        ]
        remaining = [text[slice(*item.span)] for item in listed if item not in self.dropped]
        room = link.statement.end - link.statement.start
        if link.braces:
            parts.append(link.braces)
            room -= link.braces.end - link.braces.start
        if link.braces and (remaining or added):
            spans, dropped = [item.span for item in listed], [item.span for item in self.dropped]
            braced = brace_lists.edited(
                text, link.braces, spans, dropped, added, self.habits.sorts_names
            )
            plain = re.fullmatch(r"[\w$ ,:{}]+", braced)
            if added and plain and self.habits.too_long(room + len(braced)):
                braced = self.habits.braced(braced[1:-1].strip().split(", "), room)
            kept.append(braced)
        elif added:
            kept.append(self.habits.braced(added, room))
        self.replace(Span(parts[0].start, parts[-1].end), ", ".join(kept))

    def _remove_declarators(self, gone: Sequence[Link]) -> set[Span]:
        """Takes links out of `var a = ..., b = ...`, and returns the statements that go whole."""
        whole, parts = set(), {link.declarator for link in gone}
        for link in gone:
            kept = [span for span in link.declarators if span not in parts]
            if not kept or not link.declarator:
                whole.add(link.statement)
                continue
            index = link.declarators.index(link.declarator)
            if link.declarator < kept[-1]:
                self.replace(Span(link.declarator.start, link.declarators[index + 1].start), "")
            else:
                self.replace(Span(link.declarators[index - 1].end, link.declarator.end), "")
        return whole


def _same_names(link: Link, names: Sequence[Wanted]) -> bool:
    had = {(link.form, item.name, item.alias, item.type_only) for item in link.items}
    return had == {(one.form, one.name, one.alias, one.type_only) for one in names}
