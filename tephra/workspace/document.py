"""What the hub remembers of one file: its last-known text, and the steps that led there."""

from __future__ import annotations

import secrets
import string
import sys
from bisect import bisect_left
from collections import Counter, deque
from dataclasses import dataclass
from itertools import count
from operator import attrgetter
from pathlib import Path

from tephra.errors import Refusal
from tephra.text.change import Change
from tephra.text.diff import diff
from tephra.text.text import Text
from tephra.text.timeline import Author, Step, Timeline, steps_between
from tephra.workspace.encoded_content import Content
from tephra.workspace.file_operations import FileOperation
from tephra.workspace.journal_history import JoinedTimeline, Junction, Past

# Undos are counted apart, or undoing the kept operations would push the oldest of them out.
MAX_STEPS = {"operation": 1_000, "undo": 1_000, "keystroke": 10_000}
# Bytes of bookkeeping, beside the text itself.
_DOCUMENT_OVERHEAD, _OPERATION_OVERHEAD, _STEP_OVERHEAD, _EDIT_OVERHEAD = 4_000, 2_000, 500, 250


@dataclass
class StaleRev(Refusal):
    token: str
    file: str


class Revisions:
    """Numbers the states of all files. Its tokens mean nothing to another hub."""

    _EPOCH_LENGTH = 4

    def __init__(self) -> None:
        # Letters, so that no client takes a token for a number.
        self._epoch = "".join(
            secrets.choice(string.ascii_letters) for _ in range(self._EPOCH_LENGTH)
        )
        self._numbers = count(1)
        self._past_numbers = count(-(2**62))

    def next(self) -> int:
        return next(self._numbers)

    def next_past(self) -> int:
        """For a state from a journal, which comes before all others. Any thread may ask."""
        return next(self._past_numbers)

    def token(self, rev: int) -> str:
        return f"{self._epoch}{rev:x}"

    def parse(self, token: str, file: str) -> int:
        number = token.removeprefix(self._epoch)
        if number == token or not number or number.strip("0123456789abcdef"):
            raise StaleRev(token, file)
        return int(number, 16)


class Document:
    """It stays the same object when its file is renamed, so history can point to it."""

    def __init__(self, path: Path, revisions: Revisions) -> None:
        self.path = path
        self.in_trash = False
        # The device and inode that the file last had, by which its hard links are known.
        self.inode: tuple[int, int] | None = None
        self.text = Text()
        # The disk's content when last looked at; it differs from `text` under unsaved changes.
        self.content: Content | None = None
        # While true, the disk may show a commit that the steps do not hold yet.
        self.being_written = False
        # How to undo each operation on the file as a whole, oldest first.
        self.inverses: dict[int, FileOperation] = {}
        self._revisions = revisions
        self._origin = revisions.next()
        self._known = False
        self._steps: deque[Step] = deque()
        self._counts: Counter[str] = Counter()
        self._steps_memory = 0
        # Steps from journals, by session. Each `Past` gets a `Junction` at the first state of the
        # file that is seen after `recall`.
        self._pasts: dict[str, Past] = {}
        self._junctions: dict[str, Junction] = {}
        self._pasts_memory: dict[str, int] = {}

    @property
    def rev(self) -> int:
        return self._steps[-1].rev if self._steps else self._origin

    @property
    def memory(self) -> int:
        disk = len(self.content.data) if self.content else 0
        if self.content and self.content.text is not self.text:
            disk += self.content.text.memory
        steps = self._steps_memory + sum(self._pasts_memory.values())
        inverses = sum(_OPERATION_OVERHEAD + one.size for one in self.inverses.values())
        return _DOCUMENT_OVERHEAD + self.text.memory + disk + steps + inverses

    def timeline(self) -> Timeline:
        """An immutable copy, safe to use in a thread."""
        if self._junctions:
            return JoinedTimeline(self._origin, tuple(self._steps), tuple(self._junctions.values()))
        return Timeline(self._origin, tuple(self._steps))

    def holds(self, rev: int) -> bool:
        """Whether it still has that step, or that inverse."""
        if rev in self.inverses:
            return True
        if rev < 0:
            return any(past.holds_step(rev) for past in self._pasts.values())
        index = bisect_left(self._steps, rev, key=attrgetter("rev"))
        return index < len(self._steps) and self._steps[index].rev == rev

    def recall(self, session: str, past: Past) -> None:
        """Take in a session's steps from a journal, so that they can be undone."""
        self.content = self.content or past.content
        self._pasts[session] = past
        self._junctions.pop(session, None)
        steps = sum(map(_memory, past.timeline.steps))
        # Two texts are held: the last one of the `Past`, and that of its `Junction`.
        self._pasts_memory[session] = 2 * past.text.memory + steps

    def change_to(self, text: Text) -> Change:
        return diff(self.text, text) if self._known and text is not self.text else Change()

    def advance(self, change: Change, text: Text, author: Author = Author.TYPING) -> None:
        """Log a change that the human or another program made."""
        self._known = True
        self.text = text
        if change:
            self._append(Step(self._revisions.next(), change, author))
        for session in self._pasts.keys() - self._junctions.keys():
            self._junctions[session] = Junction(self._pasts[session], self.rev, text)

    def record(self, change: Change, text: Text, reverts: int | None) -> Step:
        """Log an edit that Tephra made."""
        self.text = text
        step = Step(self._revisions.next(), change, Author.TEPHRA, reverts)
        self._append(step := step._replace(between=steps_between(self._steps, step)))
        return step

    def split(self, step: Step, pieces: tuple[Step, ...], start: int) -> None:
        """Note the undos that a step is the sum of, if it still follows the state `start`."""
        index = bisect_left(self._steps, step.rev, key=attrgetter("rev"))
        if self.holds(step.rev) and index and self._steps[index - 1].rev == start:
            self._count(self._steps[index], -1)
            self._steps[index] = self._steps[index]._replace(pieces=pieces)
            self._count(self._steps[index], +1)

    def keep_inverse(self, inverse: FileOperation) -> int:
        self.inverses[rev := self._revisions.next()] = inverse
        if len(self.inverses) > MAX_STEPS["operation"]:
            del self.inverses[next(iter(self.inverses))]
        return rev

    def rewind(self, rev: int, text: Text, author: Author = Author.TYPING) -> None:
        """Go back to an earlier state, so that what followed can be recorded as what it was."""
        while self.rev > rev and self._steps and not self._steps[-1].by_tephra:
            self._drop_last_step()
        self.advance(self.change_to(text), text, author)

    def reappear(self) -> None:
        """Drops the step that logged the file as deleted, now that it is known to be renamed.

        A snapshot taken between the rename and the news of it logs such a step.
        """
        vanished = self.content is None and not len(self.text)
        if vanished and self._steps and not self._steps[-1].by_tephra:
            self._drop_last_step()

    def _drop_last_step(self) -> None:
        step = self._steps.pop()
        self._count(step, -1)
        self.text = self.text.apply(step.change.invert())

    def forget_oldest(self) -> bool:
        if self.inverses and (not self._steps or min(self.inverses) < self._steps[0].rev):
            del self.inverses[min(self.inverses)]
            return True
        if not self._steps:
            return False
        step = self._steps.popleft()
        self._origin = step.rev
        self._count(step, -1)
        for session in [
            name for name, junction in self._junctions.items() if junction.rev < step.rev
        ]:
            del self._pasts[session], self._junctions[session], self._pasts_memory[session]
        return True

    def forget_all(self) -> None:
        while self.forget_oldest():
            pass
        self.text, self.content, self._known = Text(), None, False
        self._pasts, self._junctions, self._pasts_memory = {}, {}, {}

    def _append(self, step: Step) -> None:
        self._steps.append(step)
        self._count(step, +1)
        while self._counts[kind := _kind(step)] > MAX_STEPS[kind]:
            self.forget_oldest()

    def _count(self, step: Step, sign: int) -> None:
        self._steps_memory += sign * _memory(step)
        self._counts[_kind(step)] += sign


def _memory(step: Step) -> int:
    edits = step.change.edits
    memory = sum(_EDIT_OVERHEAD + sys.getsizeof(e.old) + sys.getsizeof(e.new) for e in edits)
    memory += _STEP_OVERHEAD * sum(len(one.change.edits) for one in step.between or ())
    memory += sum(map(_memory, step.pieces))
    return memory + (_OPERATION_OVERHEAD if step.by_tephra else _STEP_OVERHEAD)


def _kind(step: Step) -> str:
    return "undo" if step.reverts else "operation" if step.by_tephra else "keystroke"
