"""Adds to a plan the edits that keep the project's imports working."""

import asyncio
import logging
import time
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self

from tephra.engine.call import Call
from tephra.engine.history.operation import Role
from tephra.engine.refusals import BreaksImports
from tephra.engine.transaction.file_views import Views
from tephra.engine.transaction.plan import TextChange
from tephra.errors import Refusal
from tephra.imports import refusals
from tephra.imports.call_resolvers import Arrival, Loose, Mended, Mender
from tephra.imports.line_endings import Plain
from tephra.imports.project import Project
from tephra.imports.registry import has_resolver
from tephra.imports.search import Search
from tephra.text.change import Change, Edit
from tephra.text.text import Text
from tephra.workspace import disk
from tephra.workspace.encoded_content import Content
from tephra.workspace.threads import in_background

_log = logging.getLogger(__name__)

# A plain move between longer files is not checked for names that it leaves unresolved.
_MAX_CHECKED_LENGTH = 2**18
_PROGRESS_STEP, _PROGRESS_SECONDS = 500, 0.2
# Work for the next call waits this long, so that the reply goes out first.
_REPLY_SECONDS = 0.05


class Left(NamedTuple):
    file: str
    line: int
    why: str


class ImportReport(NamedTuple):
    mended: Sequence[str]
    left: Sequence[Left]


class _Outdated(Exception):
    """A file that was read straight from the disk has changed since."""


class Imports:
    """For one call. Its methods belong in the call's planner, which may run more than once."""

    def __init__(self, call: Call) -> None:
        self._session = call.session
        self._workspace = call.engine.workspace
        self._loop = asyncio.get_running_loop()
        self._report_progress = call.progress
        self._looked_at, self._next_report = 0, 0.0
        self._search: Search | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._search:
            self._loop.call_later(_REPLY_SECONDS, in_background, self._search.prepare_next)

    def mend(
        self, views: Views, changes: Sequence[TextChange], job: Callable[[Mender], Mended]
    ) -> Mended:
        """Run `job` to find the import edits that the call's own `changes` make necessary."""
        while True:
            try:
                return self._attempt(views, changes, job)
            except _Outdated:
                continue
            except refusals.ImportRefusal as refusal:
                raise BreaksImports(refusal, self._session.roots) from None

    def changes(self, views: Views, own: Sequence[TextChange], mended: Mended) -> list[TextChange]:
        """The call's own changes with their mending, and then those of other files."""
        combined = {one.view: one for one in own}
        made = {path: Change.of([Edit(0, "", text)]) for path, text in mended.created.items()}
        for path, change in (made | mended.changes).items():
            view = views[self._session.file(str(path))]
            if view not in combined:
                combined[view] = TextChange(view, change, Role.IMPORTER)
            elif (one := combined[view]).role is not Role.IMPORTER:
                combined[view] = replace(one, change=_followed_by(one.change, change))
        return list(combined.values())

    def report(self, mended: Mended, own: Sequence[TextChange] = ()) -> ImportReport:
        """The call's own files come first."""
        name, first = self._session.roots.name, [one.view.path for one in own]
        paths = {*mended.changes, *mended.created}
        ordered = [path for path in first if path in paths] + sorted(paths.difference(first))
        left = sorted(mended.left, key=lambda one: (one.path not in first, one.path, one.line))
        return ImportReport(
            [name(path) for path in ordered],
            [Left(name(path), line, why) for path, line, why in left],
        )

    def unresolved(self, changes: Sequence[TextChange], arrivals: Sequence[Arrival]) -> list[str]:
        """The names that a move without mending leaves undefined."""
        texts = {one.view.path: one.view.text for one in changes if one.view.snapshot.exists}
        project = Project(
            Search(self._session.roots.folders, lambda path: _plain(texts.get(path)), texts)
        )
        own = {one.view.path: one.change for one in changes}
        try:
            return Mender(project, lambda path: texts.get(path, Text()), own).unresolved(arrivals)
        except Exception:
            # This check only produces a note, so its failure must not fail the move.
            _log.exception("The check for unresolved names failed")
            return []

    def _attempt(
        self, views: Views, changes: Sequence[TextChange], job: Callable[[Mender], Mended]
    ) -> Mended:
        open_files = asyncio.run_coroutine_threadsafe(self._open_files(), self._loop).result()

        def read(path: Path) -> str | None:
            """Most files that are read are not edited, so they are read without the workspace."""
            try:
                ref = self._session.file(str(path))
                if ref in views or ref.path in open_files:
                    return _plain(views[ref].text if views[ref].snapshot.exists else None)
                data = disk.read_existing(ref.path, ref.name, ref.size_limit).data
                return _plain(Content.decoded(ref.name, data, None, None).text)
            except Refusal:
                return None

        def text_of(path: Path) -> Text:
            ref = self._session.file(str(path))
            known, text = ref in views, views[ref].text
            if not known and _plain(text) != (search.text(path) or ""):
                raise _Outdated
            return text

        search = self._search = Search(
            self._session.roots.folders, read, open_files, self._progress
        )
        mended = job(
            Mender(Project(search), text_of, {one.view.path: one.change for one in changes})
        )
        why = "could not be read as text, and may refer to what moved"
        mended.left += [Loose(path, 1, why) for path in search.unreadable]
        return mended

    async def _open_files(self) -> set[Path]:
        await self._workspace.editors_ready()
        return {buffer.path for buffer in self._workspace.all_buffers()}

    def _progress(self) -> None:
        self._looked_at += 1
        if self._looked_at % _PROGRESS_STEP == 0 and time.monotonic() >= self._next_report:
            self._next_report = time.monotonic() + _PROGRESS_SECONDS
            asyncio.run_coroutine_threadsafe(self._report_progress(self._looked_at), self._loop)


def worth_checking(changes: Sequence[TextChange]) -> bool:
    """Whether a move without `imports` should look for names that it leaves unresolved."""
    return len(changes) > 1 and all(
        len(one.view.text) + max(one.change.growth, 0) <= _MAX_CHECKED_LENGTH
        and has_resolver(one.view.path)
        for one in changes
    )


def _followed_by(own: Change, mending: Change) -> Change:
    """Compose the call's own change with the import edits that follow it.

    An import edit that spans the point of a cut is split there, so that undo can still tell which
    text was cut.
    """
    gaps = [span.start for edit, span in own.placed() if not edit.new]
    edits = []
    for edit in mending.edits:
        inner = gaps[bisect_right(gaps, edit.start) : bisect_left(gaps, edit.end)]
        for start, end in pairwise([edit.start, *inner, edit.end]):
            old = edit.old[start - edit.start : end - edit.start]
            edits.append(Edit(start, old, edit.new if start == edit.start else "", edit.side))
    return own.compose(Change(tuple(edits)))


def _plain(text: Text | None) -> str | None:
    return None if text is None else Plain(text).text
