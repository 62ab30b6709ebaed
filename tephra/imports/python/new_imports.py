"""Adds an import to the top of a file, where its author would have put it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tephra.imports.python.facts import Import
from tephra.imports.python.import_statement_text import Wanted, line_around, with_entry, written
from tephra.imports.python.import_style import Habits
from tephra.imports.python.scopes import analyse
from tephra.text.change import Edit
from tephra.text.diff import trimmed

# A comment belongs to the file if a blank line follows it, or if tools read it.
_OPENING = re.compile(r"(?:\n*(?:#.*\n)+(?=\n))+|(?:#(?:!|.*coding[:=]).*\n)*")
_DEFINITION = re.compile(r"\n*(?:#.*\n)*(?:@|def |class |async )")


def margin_of(text: str, statement: Import) -> str | None:
    """Its indentation, or None if it shares a line with other code."""
    line = line_around(text, statement.span)
    margin, rest = text[line.start : statement.span.start], text[statement.span.end : line.end]
    return None if margin.strip() or rest.strip()[:1] not in ("", "#") else margin


def can_join(statement: Import, wanted: Wanted, habits: Habits) -> bool:
    return (
        wanted.module is not None
        and statement.module == wanted.module
        and "*" not in (wanted.name, statement.aliases[0].name)
        and not habits.one_name_each
    )


def among(text: str, peers: Sequence[Import], index: int, statement: str) -> Edit:
    """Inserts a statement, so that `index` of its peers are above it."""
    neighbour = peers[max(index - 1, 0)]
    line = line_around(text, neighbour.span)
    new = (margin_of(text, neighbour) or "") + statement
    if index == 0:
        return Edit(line.start, "", new + "\n")
    return Edit(line.end, "", new + "\n" if text[line.end - 1] == "\n" else "\n" + new)


class Header:
    """The part of a text before `limit`. A new import has to go in this part."""

    def __init__(self, text: str, limit: int, habits: Habits) -> None:
        self._text, self._habits = text, habits
        self._facts = analyse(text[:limit])
        self._plain = [one for one in self._facts.imports if not one.block]

    def adding(self, wanted: Wanted) -> Edit:
        if self._plain:
            return self._into(self._plain, wanted, "")
        return self._paragraph(self._opening(), written([wanted], "", self._habits.wrapping))

    def adding_type(self, wanted: Wanted, condition: str) -> Edit:
        typed = [one for one in self._facts.imports if one.typed and one.block]
        typed = [one for one in typed if one.block == typed[0].block]
        if typed and (margin := margin_of(self._text, typed[0])):
            return self._into(typed, wanted, margin)
        indent = self._habits.wrapping.indent
        statement = written([wanted], indent, self._habits.wrapping)
        return self.adding_block(f"if {condition}:\n{indent}{statement}")

    def adding_block(self, block: str) -> Edit:
        spans = [one.span for one in self._facts.statements if one.kind in ("import", "guard")]
        offset = line_around(self._text, spans[-1]).end if spans else self._opening()
        return self._paragraph(offset, block)

    def _into(self, imports: list[Import], wanted: Wanted, margin: str) -> Edit:
        text, habits = self._text, self._habits
        for one in imports:
            if can_join(one, wanted, habits):
                old = text[slice(*one.span)]
                new = with_entry(old, wanted.entry, margin, habits.wrapping)
                return trimmed(Edit(one.span.start, old, new))
        statement = written([wanted], margin, habits.wrapping)
        section = habits.section(wanted)
        sections = [habits.section(Wanted.like(one.aliases[0])) for one in imports]
        peers = [one for one, its in zip(imports, sections, strict=True) if its == section]
        if peers:
            return among(text, peers, habits.position(peers, wanted, len(peers)), statement)
        index = max((n + 1 for n, its in enumerate(sections) if its < section), default=0)
        edit = among(text, imports, index, statement)
        all_imports = text[imports[0].span.start : imports[-1].span.end]
        if len(set(sections)) > 1 and "\n\n" not in all_imports:
            return edit
        return edit._replace(new="\n" + edit.new if index else edit.new + "\n")

    def _opening(self) -> int:
        """The end of the docstring, or of the comments that open the file."""
        statements = self._facts.statements
        if statements and statements[0].kind == "docstring":
            return line_around(self._text, statements[0].span).end
        return next(_OPENING.finditer(self._facts.text)).end()

    def _paragraph(self, offset: int, content: str) -> Edit:
        rest = self._text[offset:]
        gap = 0 if not rest.strip() else 2 if _DEFINITION.match(rest) else 1
        blank = len(rest) - len(rest.lstrip("\n"))
        before = "" if offset == 0 else "\n" if self._text[offset - 1] == "\n" else "\n\n"
        if offset == 0 and blank > gap:
            return (
                Edit(0, "\n" * (blank - gap - 1), content)
                if rest.strip()
                else Edit(0, rest, content + "\n")
            )
        return Edit(offset, "", before + content + "\n" * (1 + max(gap - blank, 0)))
