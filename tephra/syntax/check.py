"""The syntax check: finds the line where an edit gave a file its first syntax error."""

from tephra.syntax.errors import error_line, misaligned_line
from tephra.syntax.languages import language_of
from tephra.syntax.trees import MAX_SOURCE_BYTES, Unparsable, parse, source_of, tree_of
from tephra.text.change import Change
from tephra.text.text import Text

_MAX_EDITS = 100


def new_error_line(file: str, change: Change, new: Text) -> int | None:
    """The line of a syntax error in `new`, if there was none before `change`."""
    language = language_of(file, new)
    if language is None or language.prose or not change or new.width() > MAX_SOURCE_BYTES:
        return None
    edits = [
        (new.width(start), new.width(end), edit.old.encode("utf-8", "surrogatepass"))
        for edit, (start, end) in change.placed()
    ]
    try:
        after = tree_of(file, language, new, edits[:_MAX_EDITS])
        line = error_line(after.root) or misaligned_line(after, edits[0][0], edits[-1][1])
        if line is None or (old := new.apply(change.invert())).width() > MAX_SOURCE_BYTES:
            return None
        before = after.edited(language.prepared(source_of(old)))
        if before.root.has_error or misaligned_line(before, 0, len(before.source)):
            return None
        # From scratch, so that the line does not depend on what the file held earlier.
        line = error_line(parse(language, after.source).root) or line
    except Unparsable:
        return None
    return min(line, new.lines.count)
