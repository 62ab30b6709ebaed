"""The files of one transaction: those that the call names, and any that its planner asks for."""

import asyncio
from collections.abc import Awaitable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Protocol

from tephra.engine.transaction.file_view import View
from tephra.workspace.snapshot import FileRef
from tephra.workspace.threads import cooperatively


class Loader(Protocol):
    def __call__(self, ref: FileRef, *, to_edit: bool = False) -> Awaitable[View]: ...


class Views:
    def __init__(self, load: Loader) -> None:
        self.named: list[View] = []
        self._load = load
        self._loop = asyncio.get_running_loop()
        self._by_path: dict[Path, View] = {}

    def __iter__(self) -> Iterator[View]:
        return iter(dict.fromkeys(self._by_path.values()))

    def __contains__(self, ref: FileRef) -> bool:
        return ref.path in self._by_path

    def __getitem__(self, ref: FileRef) -> View:
        """For the planner's thread, which waits while a new file is read."""
        if ref.path not in self._by_path:
            asyncio.run_coroutine_threadsafe(self._add(ref, to_edit=False), self._loop).result()
        return self._by_path[ref.path]

    async def open(self, refs: Sequence[FileRef], *, to_edit: bool) -> None:
        """Each file is read once, in the encoding that any mention of it gave."""
        distinct = {ref.path: ref for ref in refs}
        distinct |= {ref.path: ref for ref in refs if ref.encoding}
        async for ref in cooperatively(distinct.values()):
            await self._add(ref, to_edit=to_edit)
        self.named = list(self)

    async def refresh(self, views: Iterable[View]) -> bool:
        """Whether any of them has changed."""
        changed = False
        async for view in cooperatively(views):
            changed |= view.advance((await self._load(view.snapshot.ref, to_edit=True)).snapshot)
        return changed

    async def _add(self, ref: FileRef, *, to_edit: bool) -> None:
        view = await self._load(ref, to_edit=to_edit)
        # Hard links to one file share a view, as they share a document.
        linked = self._by_path.setdefault(view.snapshot.document.path, view)
        self._by_path[ref.path] = linked
