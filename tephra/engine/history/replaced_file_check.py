"""Whether another program has put an unrelated file in the place of a renamed one.

The inode cannot tell, since an atomic save changes it and a new file may reuse it. So the two
texts are compared by how many words they share.
"""

import re
import stat
from collections.abc import Callable
from contextlib import suppress
from itertools import groupby, takewhile
from pathlib import Path

from tephra.engine.transaction.file_view import View
from tephra.errors import Refusal
from tephra.text.text import Text
from tephra.text.timeline import Author, Step, net
from tephra.workspace.snapshot import Snapshot

# A rename must not take longer for a large file.
_MAX_BYTES = 2**20
_KEYSTROKE_LENGTH = 2
_WORD = re.compile(r"\w+")


def look_at(path: Path, view: Callable[[], View]) -> Snapshot | None:
    """Bring the log of a small text file up to date. None for anything else. It blocks."""
    with suppress(OSError, Refusal):
        status = path.lstat()
        if stat.S_ISREG(status.st_mode) and status.st_size <= _MAX_BYTES:
            return view().snapshot
    return None


def was_replaced(snapshot: Snapshot, rev: int) -> bool:
    """Whether another program has replaced the file with an unrelated one since `rev`.

    A file that was rewritten by typing or through Tephra is still the same one.
    """
    newest_first = [*takewhile(lambda step: step.rev > rev, reversed(snapshot.timeline.steps))]
    if not any(map(_may_be_a_program, newest_first)):
        return False
    text, replaced = snapshot.text, False
    # Consecutive steps count as one, since a snapshot may have been taken between the deletion of
    # the old file and the creation of the new one.
    for by_program, steps in groupby(newest_first, _may_be_a_program):
        after, text = text, text.apply(net([*steps][::-1]).invert())
        replaced = replaced or (by_program and _unrelated(text, after))
    return replaced and _unrelated(text, snapshot.text)


def _may_be_a_program(step: Step) -> bool:
    """An editor reports a reload as typing, so a large replacement may be a program's too."""
    if step.author is not Author.TYPING:
        return step.author is Author.PROGRAM
    return any(min(len(one.old), len(one.new)) > _KEYSTROKE_LENGTH for one in step.change.edits)


def _unrelated(one: Text, other: Text) -> bool:
    """Whether the texts share less than half of the smaller of their two sets of words.

    A file that has been reformatted, cut down or added to still shares most of them.
    """
    fewer, more = sorted((set(_WORD.findall(str(text))) for text in (one, other)), key=len)
    return 2 * len(fewer & more) < len(fewer)
