"""The notes that follow a reply."""

from collections.abc import Iterable

from tephra.engine import notes
from tephra.engine.history.operation import Operation
from tephra.text.preview import counted, shortened
from tephra.tools.wording.summaries import listed
from tephra.workspace.snapshot import Caution, Snapshot

_MAX_NAMES = 5
_MAX_PARTS = 12
_MAX_SHOWN = 3
# Only these notes are shown to the human. The others say what the editor already shows, such as
# that a file is unsaved.
_FOR_THE_HUMAN = (
    notes.OtherHalf,
    notes.KeptEncoding,
    notes.CarriedEdits,
    notes.LeftAddedLines,
    notes.AlreadyTakenBack,
)
_ENDING_NAMES = {"\n": "LF", "\r\n": "CRLF", "\r": "CR"}


def worded(found: Iterable[notes.Note], *, has_paste: bool = True) -> list[str]:
    """Each note as a sentence.

    Without `has_paste`, the agent is advised to use `paste` only if an unsaved buffer has the only
    copy of some text.
    """
    return [_sentence(note, has_paste) for note in found]


def about_unanswered(operations: Iterable[Operation]) -> list[str]:
    return [
        f"A call that you cancelled landed anyway, as op {one.id}: {one.summary}"
        for one in operations
    ]


def for_the_human(found: Iterable[notes.Note]) -> str:
    """Those notes of an undo that its editor should show, as one message. It may be empty."""
    shown = [note for note in found if isinstance(note, _FOR_THE_HUMAN)]
    sentences = worded(shown[:_MAX_SHOWN])
    if more := len(shown) - len(sentences):
        sentences.append(f"And {counted(more, 'more note')}")
    return " ".join(f"{one}." for one in sentences)


def about_state(snapshot: Snapshot, *, has_paste: bool = True) -> list[str]:
    """The notes on a file's state that go in the reply to a read."""
    unsaved = [notes.Unsaved(snapshot.ref.name)] * snapshot.unsaved
    return [*cautions(snapshot), *worded(unsaved, has_paste=has_paste)]


def cautions(snapshot: Snapshot) -> list[str]:
    return [_caution(one, snapshot.ref.name) for one in snapshot.cautions]


def disk_changed(file: str) -> str:
    return f"{file} changed on disk while it had unsaved changes in the editor"


def _caution(caution: Caution, file: str) -> str:
    if caution is Caution.DISK_CHANGED:
        return f"{disk_changed(file)}; Tephra uses the editor's text"
    return (
        f"Saving {file} in the editor will change bytes that no edit touched "
        "(mixed line endings, or characters that it could not decode)"
    )


def _sentence(note: notes.Note, has_paste: bool) -> str:
    match note:
        case notes.Unsaved(file, only_copy) if has_paste or only_copy:
            state = "unsaved and has the only copy" if only_copy else "unsaved"
            return f"{file} is {state}: other tools see its old text, so edit it by paste with text"
        case notes.Unsaved(file):
            return f"{file} is unsaved in the editor: only Tephra's tools see its present text"
        case notes.StillOpen(file, editor):
            return (
                f"{file} is still open in {editor}: saving it there could bring the old file back"
            )
        case notes.BrokeSyntax(file, line):
            return f"{file} parsed before this edit; now line {line} has a syntax error"
        case notes.LeftBehind(file, symbol, parts):
            more = f" and {len(parts) - _MAX_PARTS} more" * (len(parts) > _MAX_PARTS)
            return f"{symbol} left behind in {file}: {', '.join(parts[:_MAX_PARTS])}{more}"
        case notes.EndingsConverted(file, str(ending)):
            return f"Pasted text took the {_ENDING_NAMES[ending]} line endings of {file}"
        case notes.EndingsConverted(file):
            return f"The text took the line endings of {file}"
        case notes.EndingAdded(file):
            return f"A line ending was added in {file} to keep lines whole"
        case notes.BeforeIndentation(file, line, result, char):
            return (
                f"{file}:{line} is now `{shortened(result, 120)}`: char 1 is before the "
                f"indentation. To land after it, undo and send char {char}"
            )
        case notes.OtherLevel(file, symbol):
            return (
                f"The text is not indented like {shortened(symbol)} in {file}, so it is in another "
                'block. To match it, undo and send indent: "auto"'
            )
        case notes.Unresolved(_, names):
            shown = ", ".join(names[:_MAX_NAMES]) + ", …" * (len(names) > _MAX_NAMES)
            return f"Left unresolved: {shown}. To mend imports, undo and send imports: true"
        case notes.Reordered(file, name):
            return (
                f"The ranges went to {file} in their old order, so that {name} comes before its use"
            )
        case notes.LeadsHandled(file, fate, symbols):
            names = listed(list(map(shortened, symbols)), "symbol")
            return f"{fate.capitalize()} the comments and decorators above {names} in {file}"
        case notes.MatchesLeft(file, count):
            return f"{file} has since gained {counted(count, 'occurrence')}, which all left alone"
        case notes.ReplacedNothing(file):
            return (
                f"A replacement in {file} changed nothing: the old and new text are the same, or "
                "differ only in line endings, which stay the file's own"
            )
        case notes.OverwroteUnread(file):
            return f"{file} had changes that you had not read, and this write replaced them"
        case notes.WasValidUtf8(file, source, target):
            return (
                f"{file} was valid UTF-8 too, so it may now be garbled. "
                f"Convert {file} from {target} to {source} to reverse it."
            )
        case notes.CarriedEdits(file):
            return f"The moved text was changed in {file}, and went back with those edits or typing"
        case notes.LeftAddedLines(file):
            return f"Lines that were added inside the removed text stay in {file}: check them"
        case notes.AlreadyTakenBack(file, wholly):
            return f"In {file} {'all' if wholly else 'some'} of it was already taken back"
        case notes.KeptEncoding(file, encoding, former):
            return f"{file} stays in {encoding}, as it is unsaved in an editor. It was in {former}"
        case notes.StillCut(file, op):
            return f"The text that was cut from {file} is not back there: undo op {op} for that"
        case notes.StillPasted(file, op):
            return f"The text is also still in {file}: undo op {op} to remove that copy"
    raise TypeError(note)
