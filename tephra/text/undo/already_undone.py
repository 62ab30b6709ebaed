"""Decides whether the human has already taken an edit back.

It is not enough that the edit's text is gone, since that text may have been moved elsewhere.
"""

from collections.abc import Sequence
from functools import cache

from tephra.cached_property import cached_property
from tephra.text.change import Change, Edit, Span
from tephra.text.diff import split_lines
from tephra.text.text import Text
from tephra.text.timeline import Author, net
from tephra.text.undo.later_changes import LaterChanges, inserted_beside
from tephra.text.undo.whole_lines import as_lines

# After searching this many characters, assume that the text was found elsewhere, so undo refuses.
_MAX_SEARCHED = 10**9
_MAX_COMPARED, _MAX_PAIRS = 20, 10**6


def telling_lines(text: str) -> list[str]:
    """The lines by which a text can be recognised elsewhere, without their indentation."""
    return [line.strip() for line in split_lines(text) if any(map(str.isalnum, line))]


def holds_most(lines: Sequence[str], text: str) -> bool:
    """Whether `text` has two thirds of `lines` (from `telling_lines`), perhaps lightly edited."""
    from rapidfuzz import fuzz, process

    present = set(telling_lines(text))
    missing = [line for line in lines if line not in present]
    # Comparing is slow, so it only settles a near case.
    if 2 * len(missing) > len(lines):
        return False
    edited = sum(
        process.extractOne(line, present, scorer=fuzz.ratio, score_cutoff=88) is not None
        for line in missing[:_MAX_COMPARED]
    )
    return 3 * (len(missing) - edited) <= len(lines)


class Evidence:
    """In each `edit`, `old` is what the step added, and `new` is what it removed."""

    def __init__(self, later: LaterChanges) -> None:
        self._later = later
        self._searched = 0
        self._turned_up = cache(self._search)
        self._added_by = cache(self._lines_added_by)

    def looks_done(self, edit: Edit) -> bool:
        """Whether the text there is as before the step, in whatever shape that was reported."""
        since, then = self._later.since, self._later.then
        return bool(since) and (_was_done(edit, since, then) or _was_swept_away(edit, since, then))

    def is_taken_back(self, edit: Edit) -> bool:
        """Whether the human took back an edit that `looks_done`.

        The alternative is that an agent or the human moved the text.
        """
        authors = self._later.authors(edit.span) or self._later.all_authors
        if authors & {Author.TEPHRA, Author.PARTIAL_UNDO, Author.UNKNOWN}:
            return False
        if (restored := set(telling_lines(edit.new))) and restored <= self._added_by(Author.TEPHRA):
            return False
        return bool(edit.new) or not any(map(self._turned_up, telling_lines(edit.old)))

    def came_back_otherwise(self, edit: Edit) -> bool:
        """Whether removed text is back in part or elsewhere, so that restoring would double it."""
        if edit.new and (returned := self._returned.get(edit.start)):
            return bool(self._after_return.touching(returned))
        later = self._later
        if later.all_authors <= {Author.TEPHRA} or not (edit.new and as_lines(edit, later.then)):
            return False
        lines = set(telling_lines(edit.new)) - set(telling_lines(edit.old))
        beside = inserted_beside(later.since, edit.span)
        if lines.intersection(line for one in beside for line in telling_lines(one.new)):
            return True
        # People often type a line that also stands elsewhere. So typing counts only if there are
        # several lines and all of them were typed.
        if len(lines) > 1 and lines <= self._added_by(Author.TYPING):
            return True
        # A discard brings a line back as it was before it was typed into.
        older = self._added_by(Author.DISCARD)
        if len(lines) * len(older) > _MAX_PAIRS or any(
            ours in theirs or theirs in ours for ours in lines for theirs in older
        ):
            return True
        return any(lines & self._added_by(author) for author in (Author.PROGRAM, Author.UNKNOWN))

    def _lines_added_by(self, author: Author) -> set[str]:
        """The lines that an author has added since the step, even those since removed."""
        edits = (edit for by, turn in self._later.turns if by is author for edit in turn.edits)
        return {line for edit in edits for line in telling_lines(edit.new)}

    def _search(self, line: str) -> bool:
        self._searched += len(self._added)
        return self._searched > _MAX_SEARCHED or self._added.count(line) > self._restored.count(
            line
        )

    @cached_property
    def _added(self) -> str:
        return "\0".join(edit.new for edit in self._later.since.edits)

    @cached_property
    def _restored(self) -> str:
        """The text that has come back where the step removed it.

        Taking back a move within the file restores its source, which must not count as the text
        having moved elsewhere.
        """
        return "\0".join(one.new for one in self._later.edits if self.looks_done(one))

    @cached_property
    def _returned(self) -> dict[int, Span]:
        """Where each removed text came back, by its edit's start.

        It is empty unless the next step took back the whole step, as an editor's undo does.
        """
        step, after = self._later.step, self._later.steps
        if after and not after[0].by_tephra and after[0].change.cancels(step.change):
            return {edit.start: span for edit, span in step.change.invert().placed() if edit.new}
        return {}

    @cached_property
    def _after_return(self) -> Change:
        return net(self._later.steps[1:])


def _was_done(edit: Edit, since: Change, then: Text) -> bool:
    around = since.around(edit.span)
    bordering = [other for other in around if other.end >= edit.start and other.start <= edit.end]
    if any(_same_effect([other], edit, then) for other in around if other.growth == edit.growth):
        return True
    if len(bordering) > 1 and _same_effect(bordering, edit, then):
        return True
    # Cut text that was put back, with typing beside it.
    return not edit.old and any(
        not other.old and (other.new.startswith(edit.new) or other.new.endswith(edit.new))
        for other in bordering
        if not edit.new.isspace() and "\n" in edit.new
    )


def _was_swept_away(edit: Edit, since: Change, then: Text) -> bool:
    """Whether text that is only to be removed has gone in larger deletions."""

    def is_deleted(span: Span) -> bool:
        touched = since.touching(span)
        gone = sum(min(one.end, span.end) - max(one.start, span.start) for one in touched)
        return gone == span.end - span.start and not any(one.new for one in touched)

    if edit.new or not since.touching(edit.span):
        return False
    # An editor may delete a line together with the ending before it.
    shift = 2 if edit.old.endswith("\r\n") else 1
    before = Span(edit.start - shift, edit.end - shift)
    rotates = before.start >= 0 and then[before.start : edit.start] == edit.old[-shift:]
    return is_deleted(edit.span) or (rotates and is_deleted(before))


def _same_effect(others: Sequence[Edit], edit: Edit, then: Text) -> bool:
    start, end = min(others[0].start, edit.start), max(others[-1].end, edit.end)
    if end - start > 2 * sum(len(e.old) + len(e.new) for e in (edit, *others)):
        return False

    def result(edits: Sequence[Edit]) -> str:
        parts, kept = [], start
        for one in edits:
            parts += [then[kept : one.start], one.new]
            kept = one.end
        return "".join([*parts, then[kept:end]])

    return result(others) == result([edit])
