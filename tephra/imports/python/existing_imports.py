"""Edits the import statements that a file has: takes names out, and puts others beside them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from tephra.imports.python.facts import Alias, Block, Import, Module, within
from tephra.imports.python.import_statement_text import (
    Wanted,
    line_around,
    with_entry,
    without,
    written,
)
from tephra.imports.python.import_style import Habits
from tephra.imports.python.new_imports import among, can_join, margin_of
from tephra.text.change import Edit, Span
from tephra.text.diff import trimmed

_PRAGMA = re.compile(r"\s*#\s*(noqa|type:|pylint:|pyright:|isort:).*", re.IGNORECASE)


class Rewriting:
    """`removed` are whole statements that go, and `frozen` is text that must stay as it is.

    With `in_order`, a statement that now names another module takes its place among sorted ones.
    """

    def __init__(
        self,
        facts: Module,
        habits: Habits,
        dropped: Collection[Alias],
        added: Mapping[Import, Sequence[Wanted]],
        removed: Sequence[Span] = (),
        frozen: Sequence[Span] = (),
        *,
        in_order: bool = False,
    ) -> None:
        self._in_order = in_order
        self._facts, self._text, self._habits = facts, facts.text, habits
        self._dropped, self._removed, self._frozen = dropped, list(removed), frozen
        self._joined: dict[Import, list[Wanted]] = defaultdict(list)
        self._new: dict[Import, list[list[Wanted]]] = defaultdict(list)
        for statement, wanted in added.items():
            for one in dict.fromkeys(wanted):
                self._assign(statement, one)

    def edits(self) -> Iterator[Edit]:
        touched = {alias.statement for alias in self._dropped} | {*self._joined, *self._new}
        emptied = []
        for statement in sorted(touched, key=lambda one: one.span):
            if within(self._removed, statement.span.start):
                continue
            if self._kept(statement):
                yield self._trimmed(statement)
                yield from (self._beside(statement, group) for group in self._new[statement])
            elif arrival := self._in_order and self._put_in_order(statement):
                emptied.append(statement)
                yield arrival
            elif self._new[statement]:
                yield self._replaced(statement)
            else:
                emptied.append(statement)
        yield from self._deleted(emptied)

    def _kept(self, statement: Import) -> list[Alias]:
        return [alias for alias in statement.aliases if alias not in self._dropped]

    def _run(self, statement: Import, *, paragraph: bool) -> list[Import]:
        """The surviving imports in the same group as `statement`.

        Other code ends a group. With `paragraph`, so does a blank line.
        """
        runs: list[list[Import]] = []
        for one in self._facts.imports:
            if one.block == statement.block and not within(self._frozen, one.span.start):
                between = self._text[runs[-1][-1].span.end : one.span.start] if runs else "-"
                if re.sub(r"#.*", "", between).strip() or (paragraph and "\n\n" in between):
                    runs.append([])
                runs[-1].append(one)
        return [one for run in runs if statement in run for one in run if self._kept(one)]

    def _assign(self, statement: Import, wanted: Wanted) -> None:
        run = [one for one in self._run(statement, paragraph=False) if one.when is statement.when]
        if any(Wanted.like(alias) == wanted for one in run for alias in self._kept(one)):
            return
        if host := next((one for one in run if can_join(one, wanted, self._habits)), None):
            if wanted not in self._joined[host]:
                self._joined[host].append(wanted)
            return
        # Names that shared a statement go on sharing one.
        groups = self._new[statement]
        shared = [group for group in groups if wanted.module and group[0].module == wanted.module]
        if shared and (len(statement.aliases) > 1 or not self._habits.one_name_each):
            shared[0].append(wanted)
        else:
            groups.append([wanted])

    def _margin(self, statement: Import) -> str:
        return margin_of(self._text, statement) or ""

    def _trimmed(self, statement: Import) -> Edit:
        old = new = self._text[slice(*statement.span)]
        for index, alias in reversed(list(enumerate(statement.aliases))):
            if alias in self._dropped:
                new = without(new, index)
        for wanted in self._joined[statement]:
            new = with_entry(new, wanted.entry, self._margin(statement), self._habits.wrapping)
        return trimmed(Edit(statement.span.start, old, new))

    def _written(self, statement: Import, group: list[Wanted]) -> str:
        lazy = "lazy " if self._text.startswith("lazy", statement.span.start) else ""
        return lazy + written(group, self._margin(statement), self._habits.wrapping)

    def _pragma(self, statement: Import) -> str:
        line = self._text[statement.span.start : line_around(self._text, statement.span).end]
        found = _PRAGMA.search(line.partition("\n")[0])
        return found[0] if found else ""

    def _peers(self, statement: Import, wanted: Wanted) -> list[Import]:
        section = self._habits.section
        return [
            one
            for one in self._run(statement, paragraph=True)
            if one is statement or section(Wanted.like(one.aliases[0])) == section(wanted)
        ]

    def _put_in_order(self, statement: Import) -> Edit | None:
        """The rewritten statement, inserted elsewhere if it would spoil the order where it is."""
        text, groups = self._text, self._new[statement]
        line = line_around(text, statement.span)
        is_explained = text[text.rfind("\n", 0, max(line.start - 1, 0)) + 1 :].lstrip()[:1] == "#"
        if len(groups) != 1 or margin_of(text, statement) is None or is_explained:
            return None
        peers = self._peers(statement, groups[0][0])
        here = sum(one.span < statement.span for one in peers)
        # One neighbour shows no order, and a star may bind any name.
        if len(peers) < 2 or any(one.aliases[0].name == "*" for one in peers):
            return None
        index = self._habits.position(peers, groups[0][0], here)
        edit = self._replaced(statement)
        new = text[statement.span.start : edit.start] + edit.new + text[edit.end : line.end]
        return None if index == here else among(text, peers, index, new.rstrip("\n"))

    def _beside(self, statement: Import, group: list[Wanted]) -> Edit:
        new = self._written(statement, group)
        if margin_of(self._text, statement) is None:
            return Edit(statement.span.end, "", f"; {new}")
        first, newline, rest = new.partition("\n")
        peers = self._peers(statement, group[0]) or [statement]
        index = self._habits.position(peers, group[0], peers.index(statement) + 1)
        return among(self._text, peers, index, first + self._pragma(statement) + newline + rest)

    def _replaced(self, statement: Import) -> Edit:
        groups = self._new[statement]
        module, names = groups[0][0].module, [wanted[1:] for group in groups for wanted in group]
        same_names = names == [(alias.name, alias.asname) for alias in statement.aliases]
        old = self._text[slice(*statement.span)]
        fits = "\n" in old or "\n" not in self._written(statement, groups[0])
        if len(groups) == 1 and module and statement.module and same_names and fits:
            start, end = statement.module_span
            return Edit(start, self._text[start:end], module)
        margin = margin_of(self._text, statement)
        joint = "; " if margin is None else f"{self._pragma(statement)}\n{margin}"
        new = joint.join(self._written(statement, group) for group in groups)
        if statement.module is None and module is None and len(groups) == len(statement.aliases):
            new = new.replace(joint + "import ", ", ")
        return trimmed(Edit(statement.span.start, old, new))

    def _deleted(self, statements: list[Import]) -> Iterator[Edit]:
        spans = list(self._removed)
        blocks: dict[Block | None, list[Import]] = defaultdict(list)
        for statement in statements:
            blocks[statement.block].append(statement)
        for block, gone in blocks.items():
            if block and block.size == len(gone) and block.only_types:
                spans.append(block.owner)
                continue
            for statement in gone:
                start, end = statement.span
                is_last = block and block.size == len(gone) and statement is gone[-1]
                if margin_of(self._text, statement) is not None and not is_last:
                    spans.append(statement.span)
                elif semicolon := re.compile(r" *; *").match(self._text, end):
                    yield Edit(start, self._text[start : semicolon.end()], "")
                elif not is_last and (lead := self._semicolon_before(statement, gone)):
                    yield Edit(start - len(lead), lead + self._text[start:end], "")
                else:
                    yield Edit(start, self._text[start:end], "pass")
        yield from without_lines(self._text, spans)

    def _semicolon_before(self, statement: Import, gone: list[Import]) -> str:
        """The semicolon before the statement, unless it goes with a removed statement before it."""
        line = self._text[line_around(self._text, statement.span).start : statement.span.start]
        lead = line[len(line.rstrip("; ")) :]
        return "" if any(one.span.end == statement.span.start - len(lead) for one in gone) else lead


def without_lines(text: str, spans: Sequence[Span]) -> Iterator[Edit]:
    """Deletes whole lines. Of the blank lines above and below them, the wider gap stays."""
    runs: list[Span] = []
    for line in sorted(line_around(text, span) for span in spans):
        joins = runs and not text[runs[-1].end : line.start].strip()
        runs.append(Span(runs.pop().start, line.end) if joins else line)
    for start, end in runs:
        before, after = text[:start], text[end:]
        above = max(len(before) - len(before.rstrip("\n")) - 1, 0)
        below = len(after) - len(after.lstrip("\n"))
        if not after.strip():
            start -= above
        elif not before or before.endswith(":\n"):
            end += below
        else:
            end += min(above, below)
        yield Edit(start, text[start:end], "")
