"""The syntax check: finds the line where an edit gave a file its first syntax error."""

import logging
from collections.abc import Callable
from typing import NamedTuple

from tephra.syntax.broken_files import judge_later, remember, verdict_of
from tephra.syntax.error_locations import Verdict, error_line, misaligned_line, verdict_on
from tephra.syntax.languages import Language, language_of
from tephra.syntax.partial_parse import FAILED_SURVEYS, SURVEYS, note_edit, survey_of
from tephra.syntax.sibling_boundaries import seams_of
from tephra.syntax.trees import MAX_SOURCE_BYTES, Unparsable, parse, source_of, tree_of
from tephra.syntax.workers import Pending, isolated
from tephra.text.change import Change
from tephra.text.text import Text

_log = logging.getLogger(__name__)
_FITS_IN_PIPE = 3_000


def new_error_line(file: str, change: Change, new: Text, old: Text | None = None) -> int | None:
    """The line of a syntax error in `new`, if there was none before `change` was made to `old`."""
    old = new.apply(change.invert()) if old is None else old
    note_edit(file, old, change, new)
    if not (language := _checked_language(file, change, new)):
        return None
    try:
        before = verdict_of(file, language, old) if FAILED_SURVEYS.get(file) else None
        if before in (Verdict.BROKEN, Verdict.TOO_SLOW):
            judge_later(file, language, new, before)
            return None
        if survey_of(file, new):
            return None
        verdict, line = _check_whole(file, language, change, new)
    except Exception:
        # The edit may have landed already, and must reach the history whatever failed here.
        _log.exception("An edit goes without its syntax check")
        return None
    remember(file, language, new, verdict)
    return line


def _checked_language(file: str, change: Change, new: Text) -> Language | None:
    language = language_of(file, new)
    is_checked = language and not language.prose and change and new.width() <= MAX_SOURCE_BYTES
    return language if is_checked else None


class QuickCheck(NamedTuple):
    """A check that needs no thread to wait for it. It can only tell that there is no error."""

    is_ready: Callable[[], bool]
    # Call this once. It blocks until `is_ready` is true. If it returns False, the caller must ask
    # `new_error_line`.
    passed: Callable[[], bool]


def begin_check(file: str, old: Text, change: Change, new: Text) -> QuickCheck | None:
    """None unless the check can be sent off at once. For a short text this never blocks."""
    if not _checked_language(file, change, new):
        note_edit(file, old, change, new)
        return QuickCheck(lambda: True, lambda: True)
    known = SURVEYS.get(file)
    if known is None or known.text != old:
        return None
    folded, finish = known.begin(change, new)
    if folded.text.width() > _FITS_IN_PIPE:
        return None
    if (pending := Pending.begin(seams_of, file, folded.text, folded.gaps)) is None:
        return None

    def passed() -> bool:
        try:
            survey = finish(pending.result())
        except Exception:
            _log.exception("An edit goes without its syntax check")
            # Another try would most likely end in the same way.
            return True
        return bool(survey and SURVEYS.put(file, survey, len(new)))

    return QuickCheck(lambda: pending.is_ready, passed)


@isolated
def _check_whole(
    file: str, language: Language, change: Change, new: Text
) -> tuple[Verdict, int | None]:
    """The verdict on `new`, and the line of the error that `change` brought."""
    spans = [span for _, span in change.placed()]
    try:
        after = tree_of(file, language, new)
        start, end = new.width(spans[0].start), new.width(spans[-1].end)
        line = error_line(after.root) or misaligned_line(after, start, end)
        if line is None:
            return verdict_on(after), None
        if (old := new.apply(change.invert())).width() > MAX_SOURCE_BYTES:
            return Verdict.BROKEN, None
        if verdict_on(after.edited(language.prepared(source_of(old)))) is Verdict.BROKEN:
            return Verdict.BROKEN, None
        # From scratch, so that the line does not depend on what the file held earlier.
        line = error_line(parse(language, after.source).root) or line
    except Unparsable as reason:
        return Verdict.for_limit(reason.limit), None
    return Verdict.BROKEN, min(line, new.lines.count)
