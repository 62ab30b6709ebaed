"""Gathers the import edits that one file needs, and turns them into one change."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from tephra.imports.python.existing_imports import Rewriting
from tephra.imports.python.facts import Alias, Import, Module, Use, within
from tephra.imports.python.import_statement_text import Wanted, line_around
from tephra.imports.python.import_style import Habits
from tephra.imports.python.new_imports import Header
from tephra.imports.resolver import Mending
from tephra.text.change import Change, Edit, Span

FUTURE_ANNOTATIONS = Wanted("__future__", "annotations")


class Draft:
    """`frozen` is text that has just arrived, and that must stay byte for byte the same."""

    def __init__(
        self, file: Path, facts: Module, habits: Habits, frozen: Sequence[Span] = ()
    ) -> None:
        self.file, self.facts, self.habits, self.frozen = file, facts, habits, frozen
        self.dropped: set[Alias] = set()
        self.removed: list[Span] = []
        self.beside: dict[Import, list[Wanted]] = defaultdict(list)
        # For the top of the file: imports, those under `if TYPE_CHECKING:`, and whole statements.
        self.wanted: list[Wanted] = []
        self.types: list[Wanted] = []
        self.blocks: list[str] = []
        # How to spell the condition of a new `if TYPE_CHECKING:`, and the import behind that.
        self.type_checking = "TYPE_CHECKING", Wanted("typing", "TYPE_CHECKING")
        self._edits: dict[Span, str] = {}

    def replace(self, span: Span, text: str) -> None:
        self._edits[span] = text

    def add_line_after(self, offset: int, line: str, gap: int) -> None:
        """Adds a statement after the top-level one at `offset`."""
        end = line_around(self.facts.text, self.facts.statement_at(offset).span).end
        lead = "\n" * (gap + (self.facts.text[end - 1] != "\n"))
        self._edits[Span(end, end)] = self._edits.get(Span(end, end), lead) + line + "\n"

    def repoint(self, alias: Alias, wanted: Wanted) -> None:
        self.dropped.add(alias)
        self.beside[alias.statement].append(wanted)

    def want(self, wanted: Wanted, *, typed: bool = False) -> None:
        (self.types if typed and self.file.suffix != ".pyi" else self.wanted).append(wanted)

    def postpone_annotations(self) -> None:
        if "annotations" not in self.facts.futures and self.file.suffix != ".pyi":
            self.want(FUTURE_ANNOTATIONS)

    def emptied_type_blocks(self) -> list[Span]:
        """The `if TYPE_CHECKING:` statements that lose all that they hold."""
        gone: dict[Span, int] = defaultdict(int)
        blocks = []
        for one in self.facts.imports:
            stays = self.beside.get(one) or not self.dropped.issuperset(one.aliases)
            if one.block and one.block.only_types and not stays:
                gone[one.block.owner] += 1
                blocks += [one.block.owner] if gone[one.block.owner] == one.block.size else []
        return blocks

    def remaining(self, uses: Sequence[Use]) -> list[Use]:
        """The uses that are not in a statement that is being removed."""
        gone = self.removed + self.emptied_type_blocks()
        return [use for use in uses if not within(gone, use.start)]

    def write_to(self, mending: Mending, *, in_order: bool = False) -> None:
        for edit in self._change(in_order).edits:
            mending.replace(self.file, edit.span, edit.new)

    def _change(self, in_order: bool) -> Change:
        text = self.facts.text
        condition = self._settle_type_checking()
        rewriting = Rewriting(
            self.facts,
            self.habits,
            self.dropped,
            self.beside,
            self.removed,
            self.frozen,
            in_order=in_order,
        )
        edits = [Edit(start, text[start:end], new) for (start, end), new in self._edits.items()]
        change = Change.of([*edits, *rewriting.edits()])
        plain = sorted(set(self.wanted), key=lambda one: (self.habits.section(one), str(one)))
        types = sorted(set(self.types) - set(plain), key=str)
        limit = self._limit(plain)
        steps: list[tuple[int, Callable[[Header], Edit]]] = [
            *((limit, partial(Header.adding, wanted=one)) for one in plain),
            *((limit, partial(Header.adding_block, block=one)) for one in self.blocks),
        ]
        reach = max([limit, *self._type_block_end()])
        steps += [
            (reach, partial(Header.adding_type, wanted=w, condition=condition)) for w in types
        ]
        # The header grows, so its end is counted from the end of the text.
        text = _applied(text, change)
        tails = {at: len(text) - change.covering(Span(at, at)).start for at in (limit, reach)}
        for at, adding in steps:
            step = Change.of([adding(Header(text, len(text) - tails[at], self.habits))])
            text, change = _applied(text, step), change.compose(step)
        return change

    def _settle_type_checking(self) -> str:
        """Imports `TYPE_CHECKING` for a new block, or drops it with the last one."""
        facts = self.facts
        flags = [one for one in facts.aliases if _gives_type_checking(one)]
        if not self.types:
            for alias in flags:
                uses = facts.uses_of(alias)
                if uses and not self.remaining(uses) and not facts.lists(alias.bound):
                    self.dropped.add(alias)
            return ""
        if flags := [alias for alias in flags if alias.span.start < self._limit([])]:
            flag = max(flags, key=lambda alias: (alias not in self.dropped, alias.name != "typing"))
            if self._type_block_end() or flag.name != "typing" or flag not in self.dropped:
                self.dropped.discard(flag)
                return flag.bound + (".TYPE_CHECKING" if flag.name == "typing" else "")
        condition, wanted = self.type_checking
        if not self._type_block_end():
            self.want(wanted)
        return condition

    def _type_block_end(self) -> list[int]:
        """Where the file's first `if TYPE_CHECKING:` ends, if it has one that stays."""
        gone = [*self.removed, *self.emptied_type_blocks(), *self.frozen]
        starts = {one.span.start for one in self.facts.statements}
        blocks = [one.block.owner for one in self.facts.imports if one.typed and one.block]
        return [end for start, end in blocks if start in starts and not within(gone, start)][:1]

    def _limit(self, wanted: Sequence[Wanted]) -> int:
        """The offset above which new imports go."""
        facts = self.facts
        names = {one.asname or one.name.partition(".")[0] for one in wanted}
        uses = [use.start for use in facts.global_uses if use.name in names] if names else []
        limits = [one.span.start for one in facts.statements if one.kind == "definition"]
        limits += [facts.statement_at(min(uses)).span.start] if uses else []
        futures = [one.span.start for one in facts.imports if one.module == "__future__"]
        arrived = [span.start for span in self.frozen if span.start > max(futures, default=-1)]
        limits += [line_around(facts.text, Span(at, at)).start for at in arrived]
        return min(limits, default=len(facts.text))


def _gives_type_checking(alias: Alias) -> bool:
    written = alias.statement.module, alias.name
    is_flag = written in (("typing", "TYPE_CHECKING"), (None, "typing"))
    return is_flag and not alias.statement.block


def _applied(text: str, change: Change) -> str:
    for edit in reversed(change.edits):
        text = text[: edit.start] + edit.new + text[edit.end :]
    return text
