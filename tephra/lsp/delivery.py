"""Decides what became of an edit that was sent to an editor.

The answer to `workspace/applyEdit` is only a hint: Neovim says yes to an edit that it skipped. What
counts is the stream of changes that follows, and each is shown to `observe`. The edit has landed
once a change gives the expected text, with any earlier typing allowed for.

Any other change casts doubt on the edit, and the highest grade of `Evidence` seen is kept. If the
edit has not landed shortly after the answer, or by the deadline, `VERDICTS` weighs that grade
against the answer.
"""

from dataclasses import dataclass, replace
from enum import Enum, IntEnum, auto

from tephra.cached_property import cached_property
from tephra.lsp.buffer_state import MANY_RANGES
from tephra.text.change import Change, Collision, Edit
from tephra.text.diff import narrow_diff, trimmed
from tephra.text.text import Text

# Neovim holds a change back for up to 150 ms, and VS Code for about 1 ms.
LONG_GRACE, _SHORT_GRACE = 0.4, 0.05
# Each keystroke before the edit is one more state that it might land on.
_MAX_CANDIDATES = 64
# Typing comes a few characters at a time. Longer texts are compared with the edit's, up to a size.
_TYPED_LENGTH, _COMPARED_LENGTH, _COMPARED_EDITS = 3, 2_000, 20


class Evidence(IntEnum):
    NONE = 0
    TYPING = auto()
    # Typing inside the edit's range.
    OVERLAP = auto()
    # A change that may be the edit and typing in one, as Neovim can report them.
    BLEND = auto()
    # A change that looks like the edit, but gives another text.
    LOOKALIKE = auto()
    # The buffer was closed, or its text is no longer known.
    LOST = auto()


class Verdict(Enum):
    """What became of an edit that has not landed.

    OUTRUN means that typing came first, so the edit is tried again. Only an UNKNOWN edit can still
    land.
    """

    OUTRUN, REFUSED, EXPIRED, UNKNOWN = range(4)


OUTRUN, REFUSED, EXPIRED, UNKNOWN = Verdict

# A plugin tells the truth and keeps its deadline. Any other editor may apply an edit late, until
# typing makes its version stale; Neovim never checks version 0, and its yes may mean "skipped".
# fmt: off
VERDICTS = {
    #                     NONE     TYPING   OVERLAP  BLEND    LOOKALIKE LOST
    "plugin: no":        (REFUSED, OUTRUN,  OUTRUN,  OUTRUN,  OUTRUN,   OUTRUN),
    "plugin: yes":       (UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN,  UNKNOWN),
    "plugin: silent":    (EXPIRED, EXPIRED, EXPIRED, EXPIRED, UNKNOWN,  UNKNOWN),
    "no":                (REFUSED, OUTRUN,  OUTRUN,  OUTRUN,  UNKNOWN,  OUTRUN),
    "yes":               (UNKNOWN, OUTRUN,  UNKNOWN, UNKNOWN, UNKNOWN,  UNKNOWN),
    "yes or skipped":    (UNKNOWN, OUTRUN,  OUTRUN,  UNKNOWN, UNKNOWN,  UNKNOWN),
    "yes, no version":   (UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN,  UNKNOWN),
    "silent":            (UNKNOWN, EXPIRED, EXPIRED, UNKNOWN, UNKNOWN,  UNKNOWN),
    "silent, version 0": (UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN,  UNKNOWN),
}
# fmt: on


@dataclass(frozen=True)
class Candidate:
    """One way for the edit to land: `typing` leads to the text `before`, then `change` is made."""

    typing: tuple[Change, ...]
    before: Text
    change: Change

    @cached_property
    def after(self) -> Text:
        return self.before.apply(self.change)


class Delivery:
    def __init__(
        self, text: Text, change: Change, version: int | None, *, plugin: bool, honest: bool
    ) -> None:
        """An `honest` editor says yes only when it has applied something.

        So does an editor that is sent no `version`, but that one applies the edit to whatever text
        it has.
        """
        self.answer: bool | None = None
        self.evidence = Evidence.NONE
        self._plugin = plugin
        self._version_checked = bool(version)
        yes = "yes" if plugin or honest else "yes or skipped"
        self._rows = {
            False: "no",
            True: "yes, no version" if version is None else yes,
            None: "silent" if plugin or self._version_checked else "silent, version 0",
        }
        self._change = change
        self._seen: list[Change] = []
        self._candidates = [Candidate((), text, change)]

    def work_ahead(self) -> Text:
        """Compute and cache the expected text, the slow part of `observe`. Safe in any thread."""
        return self._candidates[0].after

    def verdict(self) -> Verdict:
        row = ("plugin: " if self._plugin else "") + self._rows[self.answer]
        return VERDICTS[row][self.evidence]

    @property
    def grace_seconds(self) -> float:
        """How long after its answer the editor may still show the edit."""
        if self._plugin or (self._seen and not self.answer):
            return 0
        outrun = self.evidence is Evidence.TYPING and self._version_checked
        return _SHORT_GRACE if outrun else LONG_GRACE

    @property
    def hopeless(self) -> bool:
        """So much has happened since that a late landing would not be recognised."""
        return len(self._seen) > _MAX_CANDIDATES + len(self._change.edits)

    @property
    def arrives_in_parts(self) -> bool:
        """Whether the editor seems to be reporting an edit of very many ranges one by one."""
        return self.evidence is Evidence.LOOKALIKE and len(self._change.edits) > MANY_RANGES

    def observe(self, change: Change, text: Text) -> Candidate | None:
        """Take the change that led to `text`. Returns how the edit landed, if it now has."""
        self._seen.append(change)
        for candidate in self._candidates:
            fits = len(candidate.before) + candidate.change.growth == len(text)
            if fits and candidate.after == text:
                return candidate
        self.evidence = max(self.evidence, self._weigh(change, text))
        return None

    def landed_with_other_endings(self, text: Text) -> Candidate | None:
        """Editors give inserted text their own line endings, and Neovim ends the last line."""
        for candidate in self._candidates:
            if rest := self._seen[len(candidate.typing) :]:
                expected = candidate.after
                ended = expected.apply(Change((Edit(len(expected), "", "\n"),)))
                if text.same_lines(expected) or (self.answer and text.same_lines(ended)):
                    return replace(candidate, change=Change.compose_all(rest))
        return None

    def _weigh(self, change: Change, text: Text) -> Evidence:
        """Classify a change as evidence. If it is typing, add a candidate for landing after it."""
        if any(map(self._resembles, change.edits)):
            return Evidence.LOOKALIKE
        if not len(self._seen) == len(self._candidates) < _MAX_CANDIDATES:
            return Evidence.TYPING
        blend = not self._plugin and self._nearer_to_landed(text)
        try:
            carried = self._candidates[-1].change.map(change)
        except Collision:
            return Evidence.BLEND if blend else Evidence.OVERLAP
        self._candidates.append(Candidate(tuple(self._seen), text, carried))
        return Evidence.BLEND if blend else Evidence.TYPING

    def _nearer_to_landed(self, text: Text) -> bool:
        """Whether less typing explains `text` if the edit has landed than if it has not."""
        latest = self._candidates[-1]

        def typing_from(start: Text) -> int:
            return sum(len(edit.old) + len(edit.new) for edit in narrow_diff(start, text).edits)

        return typing_from(latest.after) <= typing_from(latest.before)

    @cached_property
    def wire_edits(self) -> list[Edit]:
        """Minimal edits that do not touch one another, which every editor orders alike."""
        edits = []
        for run in self._change.runs():
            old, new = "".join(edit.old for edit in run), "".join(edit.new for edit in run)
            edits.append(trimmed(Edit(run[0].start, old, new)))
        return edits

    @cached_property
    def _signatures(self) -> set[tuple[int, str]]:
        """An edit made at stale coordinates keeps its length and its new text."""
        return {(len(edit.old), edit.new) for edit in (*self.wire_edits, *self._change.edits)}

    def _resembles(self, seen: Edit) -> bool:
        from rapidfuzz import fuzz

        if (len(seen.old), seen.new) in self._signatures:
            return True
        for sent in self.wire_edits[:_COMPARED_EDITS]:
            same_removal = seen.span == sent.span or seen.growth == sent.growth < 0
            if same_removal and min(len(seen.old), len(sent.old)) > _TYPED_LENGTH:
                return True
            ours, theirs = (edit.new.strip()[:_COMPARED_LENGTH].casefold() for edit in (sent, seen))
            if ours and ours in theirs and len(theirs) > 1:
                return True
            if (
                min(len(ours), len(theirs)) > _TYPED_LENGTH
                and fuzz.partial_ratio(ours, theirs) > 90
            ):
                return True
        return False
