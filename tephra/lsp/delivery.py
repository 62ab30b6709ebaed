"""An edit's life in an editor.

The editor's answer to `workspace/applyEdit` is only a hint: Neovim says yes to an edit that it
skipped. What counts is the stream of changes that follows. Each is shown to `observe`:

    it gives the expected text                          -> landed
    it looks like the edit, but gives another text      -> suspect; keep watching
    anything else is typing                             -> expect the edit after it, too

If the edit has not landed shortly after the answer, or by the deadline, `verdict` decides:

    changes seen    answered no     answered yes    silent
    none            REFUSED         UNKNOWN         UNKNOWN, or EXPIRED under a plugin's deadline
    typing          OUTRUN          OUTRUN          EXPIRED, as its version is now stale
    suspect         UNKNOWN         UNKNOWN         UNKNOWN

Neovim can report the edit and the typing after it as one change. A change that may be such a
blend is suspect too, unless the editor answered no.

Only after UNKNOWN can the edit still land, and only then does the delivery go on watching.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from tephra.text.change import Change, Collision, Edit
from tephra.text.diff import narrow_diff, trimmed
from tephra.text.text import Text

# Neovim holds a change back for up to 150 ms, and VS Code for about 1 ms.
_LONG_GRACE, _SHORT_GRACE = 0.4, 0.05
# Each keystroke before the edit is one more state that it might land on.
_MAX_CANDIDATES = 64
# Typing comes a few characters at a time. Longer texts are compared with the edit's, up to a size.
_TYPED_LENGTH, _COMPARED_LENGTH, _COMPARED_EDITS = 3, 2_000, 20


class Verdict(Enum):
    OUTRUN = auto()
    REFUSED = auto()
    EXPIRED = auto()
    UNKNOWN = auto()


class Arrival(NamedTuple):
    """How the edit landed: `typing` led to the text `before`, and `change` was then made."""

    typing: Change
    before: Text
    change: Change


class _Candidate(NamedTuple):
    seen: int
    before: Text
    change: Change


class Delivery:
    def __init__(
        self, text: Text, change: Change, version: int, *, exact: bool, honest: bool
    ) -> None:
        """A plugin is `exact`: it keeps deadlines, and its answer is the truth.

        An `honest` editor says yes only when it has applied something.
        """
        self.answer: bool | None = None
        self._exact = exact
        self._honest = honest
        # Neovim never checks version 0.
        self._version_checked = version > 0
        self._change = change
        self._seen: list[Change] = []
        self._candidates = [_Candidate(0, text, change)]
        self._suspect = False
        # A change fell inside the edit's range, or could be the edit and typing in one.
        self._touched = self._blended = False

    @property
    def saw_changes(self) -> bool:
        return bool(self._seen)

    @property
    def grace_seconds(self) -> float:
        """How long after its answer the editor may still show the edit."""
        if self._exact or (self._seen and not self.answer):
            return 0
        outrun = self._seen and self._version_checked and not (self._suspect or self._touched)
        return _SHORT_GRACE if outrun else _LONG_GRACE

    @property
    def hopeless(self) -> bool:
        """So much has happened since that a late landing would not be recognised."""
        return len(self._seen) > _MAX_CANDIDATES + len(self._change.edits)

    def observe(self, change: Change, text: Text) -> Arrival | None:
        self._seen.append(change)
        for candidate in self._candidates:
            fits = len(candidate.before) + candidate.change.growth == len(text)
            if fits and candidate.before.apply(candidate.change) == text:
                return self._arrival(candidate, candidate.change)
        if any(map(self._resembles, change.edits)):
            self._suspect = True
        elif len(self._seen) == len(self._candidates) < _MAX_CANDIDATES:
            self._blended |= not self._exact and self._nearer_to_landed(text)
            self._touched = True
            with suppress(Collision):
                carried = self._candidates[-1].change.map(change)
                self._candidates.append(_Candidate(len(self._seen), text, carried))
                self._touched = False
        return None

    def landed_with_other_endings(self, text: Text) -> Arrival | None:
        """Editors give inserted text their own line endings, and Neovim ends the last line."""
        for candidate in self._candidates:
            if candidate.seen < len(self._seen):
                expected = candidate.before.apply(candidate.change)
                ended = expected.apply(Change((Edit(len(expected), "", "\n"),)))
                if text.same_lines(expected) or (self.answer and text.same_lines(ended)):
                    return self._arrival(
                        candidate, Change.compose_all(self._seen[candidate.seen :])
                    )
        return None

    def verdict(self) -> Verdict:
        if self._exact and self.answer is False:
            return Verdict.OUTRUN if self._seen else Verdict.REFUSED
        claimed = self.answer and (self._exact or (self._honest and self._touched))
        if self._suspect or claimed or (self._blended and self.answer is not False):
            return Verdict.UNKNOWN
        if self.answer is None:
            dead = self._exact or (self._seen and self._version_checked)
            return Verdict.EXPIRED if dead else Verdict.UNKNOWN
        if self._seen:
            return Verdict.OUTRUN
        return Verdict.UNKNOWN if self.answer else Verdict.REFUSED

    def _nearer_to_landed(self, text: Text) -> bool:
        """Whether less typing explains `text` if the edit has landed than if it has not."""
        _, before, change = self._candidates[-1]

        def typing_from(start: Text) -> int:
            return sum(len(edit.old) + len(edit.new) for edit in narrow_diff(start, text).edits)

        return typing_from(before.apply(change)) <= typing_from(before)

    def _arrival(self, candidate: _Candidate, change: Change) -> Arrival:
        return Arrival(Change.compose_all(self._seen[: candidate.seen]), candidate.before, change)

    @cached_property
    def _sent(self) -> list[Edit]:
        return list(wire_edits(self._change))

    @cached_property
    def _signatures(self) -> set[tuple[int, str]]:
        """An edit made at stale coordinates keeps its length and its new text."""
        return {(len(edit.old), edit.new) for edit in (*self._sent, *self._change.edits)}

    def _resembles(self, seen: Edit) -> bool:
        from rapidfuzz.fuzz import partial_ratio

        if (len(seen.old), seen.new) in self._signatures:
            return True
        for sent in self._sent[:_COMPARED_EDITS]:
            same_removal = seen.span == sent.span or seen.growth == sent.growth < 0
            if same_removal and min(len(seen.old), len(sent.old)) > _TYPED_LENGTH:
                return True
            ours, theirs = (edit.new.strip()[:_COMPARED_LENGTH].casefold() for edit in (sent, seen))
            if ours and ours in theirs and len(theirs) > 1:
                return True
            if min(len(ours), len(theirs)) > _TYPED_LENGTH and partial_ratio(ours, theirs) > 90:
                return True
        return False


def wire_edits(change: Change) -> Iterator[Edit]:
    """Minimal edits that do not touch one another, which every editor orders alike."""
    for run in change.runs():
        old, new = "".join(edit.old for edit in run), "".join(edit.new for edit in run)
        yield trimmed(Edit(run[0].start, old, new))
