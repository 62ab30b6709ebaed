"""Works out the reply while the disk or editor is busy, since most commits go as planned."""

from collections.abc import Sequence
from functools import partial

from tephra.engine.transaction.file_view import View
from tephra.engine.transaction.outcome import FileOutcome, file_outcomes
from tephra.engine.transaction.plan import Plan
from tephra.syntax.check import QuickCheck, begin_check
from tephra.workspace.threads import ANALYSTS, Job, blocking, in_background
from tephra.workspace.write_buffer_or_disk import Write


class PrecomputedReply:
    """Works out the reply in a thread or, for a quick edit of one file, on the event loop.

    The loop does that work while the editor answers or the disk syncs, when the thread that writes
    has no need of the interpreter's lock.
    """

    def __init__(
        self, plan: Plan[object], named: Sequence[View], writes: Sequence[Write], *, quick: bool
    ) -> None:
        self._work = partial(file_outcomes, plan, named, writes)
        self._job = Job(self._work, ANALYSTS)
        self._quick_write = writes[0] if quick and len(named) == len(writes) == 1 else None
        self._check: QuickCheck | None = None
        self._if_sound: list[FileOutcome] = []
        if self._quick_write is None:
            self._job.start()

    def work_on_loop(self) -> None:
        """Only the first call does anything."""
        write, self._quick_write = self._quick_write, None
        if write:
            old = write.snapshot
            self._check = begin_check(old.ref.name, old.text, write.change, write.text)
            if self._check:
                self._if_sound = self._work(check=False)
            else:
                self._job.start()

    async def outcomes(self) -> list[FileOutcome]:
        self.work_on_loop()
        check, self._check = self._check, None
        if check:
            passed = check.passed() if check.is_ready() else await blocking(check.passed)
            if passed and self._if_sound:
                return self._if_sound
        return await self._job

    def drop(self) -> None:
        """Free the parser, if its answer is not wanted after all."""
        check, self._check = self._check, None
        if check:
            in_background(check.passed)
