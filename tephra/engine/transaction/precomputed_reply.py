"""Most plans land as they are, so the reply is worked out while the disk or editor is busy."""

from collections.abc import Sequence
from functools import partial

from tephra.engine.transaction.outcome import FileOutcome, file_outcomes
from tephra.engine.transaction.plan import Plan
from tephra.engine.transaction.view import View
from tephra.syntax.check import QuickCheck, begin_check
from tephra.workspace.threads import ANALYSTS, Job, blocking, in_background
from tephra.workspace.writer import Write


class PrecomputedReply:
    """In a thread or, for a quick edit of one file, with only its check sent ahead to the parser.

    For that edit a second thread costs more than it saves, as it contends with the one that writes.
    """

    def __init__(
        self, plan: Plan[object], named: Sequence[View], writes: Sequence[Write], *, quick: bool
    ) -> None:
        self._work = partial(file_outcomes, plan, named, writes)
        self._job = Job(self._work, ANALYSTS)
        self._check: QuickCheck | None = None
        if quick and len(named) == len(writes) == 1:
            view, write = named[0], writes[0]
            self._check = begin_check(view.name, view.text, write.change, write.text)
        if self._check is None:
            self._job.start()

    async def outcomes(self) -> list[FileOutcome]:
        check, self._check = self._check, None
        if check:
            passed = check.passed() if check.is_ready() else await blocking(check.passed)
            if passed:
                return self._work(check=False)
        return await self._job

    def drop(self) -> None:
        """Free the parser, if its answer is not wanted after all."""
        check, self._check = self._check, None
        if check:
            in_background(check.passed)
