"""The syntax check: finds the line where an edit gave a file its first syntax error."""

from tephra.syntax.errors import error_line, misaligned_line
from tephra.syntax.folds import BROKEN, forget_survey, survey_of
from tephra.syntax.languages import language_of
from tephra.syntax.seams import is_sound
from tephra.syntax.trees import MAX_SOURCE_BYTES, Unparsable, parse, source_of, tree_of
from tephra.syntax.workers import ParserFailed, isolated
from tephra.text.change import Change
from tephra.text.text import Text


def new_error_line(file: str, change: Change, new: Text, old: Text | None = None) -> int | None:
    """The line of a syntax error in `new`, if there was none before `change` was made to `old`."""
    language = language_of(file, new)
    if language is None or language.prose or not change or new.width() > MAX_SOURCE_BYTES:
        return None
    try:
        if survey_of(file, new, change, old):
            return None
        sound, line = _check_whole(file, change, new)
    except ParserFailed:
        return None
    if sound:
        forget_survey(file)
        BROKEN.drop(file)
    return line


@isolated
def _check_whole(file: str, change: Change, new: Text) -> tuple[bool, int | None]:
    """Whether `new` is free of errors, and the line of the one that `change` brought."""
    language, spans = language_of(file, new), [span for _, span in change.placed()]
    assert language
    try:
        after = tree_of(file, language, new)
        start, end = new.width(spans[0].start), new.width(spans[-1].end)
        line = error_line(after.root) or misaligned_line(after, start, end)
        if line is None:
            return is_sound(after), None
        if (old := new.apply(change.invert())).width() > MAX_SOURCE_BYTES:
            return False, None
        before = after.edited(language.prepared(source_of(old)))
        if before.root.has_error or misaligned_line(before, 0, len(before.source)):
            return False, None
        # From scratch, so that the line does not depend on what the file held earlier.
        line = error_line(parse(language, after.source).root) or line
    except Unparsable:
        return False, None
    return False, min(line, new.lines.count)
