"""All documents, within one memory budget: which file each stands for, and the lock of each."""

import asyncio
import os
from collections import Counter, OrderedDict
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from pathlib import Path
from weakref import WeakValueDictionary

from tephra.workspace.document import Document, Revisions

HISTORY_BUDGET = 256 * 2**20


class Documents:
    def __init__(self, budget: int = HISTORY_BUDGET) -> None:
        self.revisions = Revisions()
        self.budget = budget
        # The last document in each list is the current file's. The others had that path until
        # another file was renamed onto it.
        self._by_path: dict[Path, list[Document]] = {}
        self._by_inode: dict[tuple[int, int] | None, Document] = {}
        self._hard_links: dict[Path, Document] = {}
        # Least recently used first.
        self._memory: OrderedDict[Document, int] = OrderedDict()
        self._total = 0
        self._users: Counter[Document] = Counter()
        self._locks: WeakValueDictionary[Path, asyncio.Lock] = WeakValueDictionary()

    def get(self, path: Path) -> Document | None:
        known = self._hard_links.get(path) or next(reversed(self._by_path.get(path, ())), None)
        return known if known in self._memory else None

    def at(self, path: Path) -> Document:
        """A file's document, which is made if need be."""
        if (document := self.get(path)) is None:
            self._hard_links.pop(path, None)
            self._by_path.setdefault(path, []).append(document := Document(path, self.revisions))
            self._weigh(document)
        return document

    def identify(self, path: Path) -> Document:
        """As `at`, after a look at the disk: all hard links to one file share a document."""
        self._hard_links.pop(path, None)
        try:
            status = path.lstat()
        except OSError:
            return self.at(path)
        inode = status.st_dev, status.st_ino
        if status.st_nlink > 1 and (known := self._by_inode.get(inode)) and known.path != path:
            with suppress(OSError):
                if os.path.samestat(known.path.lstat(), status):
                    self._hard_links[path] = known
        document = self.at(path)
        self._by_inode.pop(document.inode, None)
        document.inode, self._by_inode[inode] = inode, document
        return document

    def has_its_path(self, document: Document) -> bool:
        """Whether no other file has been renamed onto its path. Hard links play no part."""
        return document in self._by_path.get(document.path, [])[-1:]

    def is_live(self, document: Document) -> bool:
        """Whether it still stands for the file at its path."""
        return self.get(document.path) is document and not document.in_trash

    def within(self, path: Path) -> list[Path]:
        """The paths with a document that are this one, or in this folder."""
        folder = os.path.normcase(os.path.join(path, ""))
        return [
            one for one in self._by_path if one == path or os.path.normcase(one).startswith(folder)
        ]

    def rename(self, old: Path, new: Path, *, to_trash: bool = False) -> None:
        for path in self.within(old):
            document = self._by_path[path][-1]
            document.reappear()
            self._unlist(document)
            document.path, document.in_trash = new / path.relative_to(old), to_trash
            self._by_path.setdefault(document.path, []).append(document)
            self._hard_links.pop(document.path, None)

    @contextmanager
    def using(self, path: Path) -> Iterator[Document]:
        """A file's document, which is not forgotten meanwhile and is weighed afterwards."""
        self._users[document := self.at(path)] += 1
        try:
            yield document
        finally:
            self._users[document] -= 1
            if not self._users[document]:
                del self._users[document]
            self._weigh(document)
            self._shrink()

    @asynccontextmanager
    async def locked(self, paths: Iterable[Path]) -> AsyncIterator[None]:
        """Locks are taken in a fixed order, so two calls cannot wait for each other."""
        async with AsyncExitStack() as stack:
            for path in sorted({self.identify(path).path for path in set(paths)}):
                await stack.enter_async_context(self._locks.setdefault(path, asyncio.Lock()))
                stack.enter_context(self.using(path))
            yield

    def _weigh(self, document: Document) -> None:
        memory = document.memory
        # The entry is updated in place, never removed, since planners call `get` in their threads.
        self._total += memory - self._memory.get(document, 0)
        self._memory[document] = memory
        self._memory.move_to_end(document)

    def _shrink(self) -> None:
        while self._total > self.budget:
            document = next((one for one in self._memory if one not in self._users), None)
            if document is None:
                return
            allowed = self._memory[document] - (self._total - self.budget)
            while document.memory > allowed and document.forget_oldest():
                pass
            self._total += document.memory - self._memory[document]
            self._memory[document] = document.memory
            if document.memory > allowed:
                self._total -= self._memory.pop(document)
                self._by_inode.pop(document.inode, None)
                self._unlist(document)
                document.forget_all()

    def _unlist(self, document: Document) -> None:
        self._by_path[document.path].remove(document)
        if not self._by_path[document.path]:
            del self._by_path[document.path]
