"""One sentence for each operation. The history keeps them, so they hold no text from a file."""

from collections.abc import Sequence
from typing import Any

from tephra.engine.history.operation import Kind, Role
from tephra.engine.history.undo import Undone
from tephra.engine.operations.clipboard import Pasted, Taken
from tephra.engine.operations.encoding import Converted
from tephra.engine.operations.files import Copied, Deleted, MadeFolder, Renamed
from tephra.engine.operations.move import Moved
from tephra.engine.operations.replace import Replaced
from tephra.engine.operations.write import Wrote
from tephra.engine.slots import Slot
from tephra.engine.transaction.outcome import FileOutcome, Outcome
from tephra.text.preview import counted, line_label

_MAX_LISTED = 3
_PREFIXES = {"dry_run": "Dry run, nothing changed: ", "unconfirmed": "Unconfirmed: "}
_WRITE_VERBS = {"created": "Created", "appended": "Appended to", "overwrote": "Wrote"}


def summarize(outcome: Outcome[Any]) -> str:
    return _PREFIXES.get(outcome.status, "") + _sentence(outcome)


def listed(items: Sequence[str], noun: str) -> str:
    return ", ".join(items) if len(items) <= _MAX_LISTED else counted(len(items), noun)


def _sentence(outcome: Outcome[Any]) -> str:
    match outcome.facts:
        case Taken(ranges):
            return _taken("Cut" if outcome.plan.kind is Kind.CUT else "Copied", ranges)
        case Pasted(places=places, substituted=True) if any(one.change for one in outcome.files):
            files = [one.view.name for one in outcome.files if one.role is not Role.IMPORTER]
            return f"Replaced text at {counted(places, 'place')} in {listed(files, 'file')}"
        case Pasted(removed=removed):
            named = [one for one in outcome.files if one.role is not Role.IMPORTER]
            return _pasted(named, replaces=bool(removed))
        case Moved(ranges, destination, _, arrived):
            arrival = next(one for one in outcome.files if one.view.name == destination)
            if not arrival.change:
                return f"Nothing moved: the text is already there in {destination}"
            where = file_and_lines(destination, [arrived] if arrived else arrival.inserted)
            return f"{_taken('Moved', ranges)} to {where}"
        case Replaced(verdicts, files):
            places = sum(len(one) for one in verdicts if isinstance(one, list))
            return f"Replaced text at {counted(places, 'place')} in {listed(files, 'file')}"
        case Wrote(file, how):
            return f"{_WRITE_VERBS[how]} {file}"
        case Copied(source, destination):
            return f"Copied {source} to {destination}"
        case Renamed(old, new):
            return f"Moved {old} to {new}"
        case Deleted(name, target):
            return f"Deleted {name}, a link to {target}" if target else f"Moved {name} to the trash"
        case MadeFolder(name):
            return f"Created the folder {name}"
        case Converted(file, source, target, lossy):
            loss = ", losing characters; the original is in the trash" if lossy else ""
            return f"Converted {file} from {source} to {target}{loss}"
        case Undone(files=files, run=int(run), whole=whole):
            where = f" in {listed(files, 'file')}" if files else ""
            return f"Undid {'' if whole else 'part of '}run {run}{where}"
        case Undone(operations, redo, files):
            which = " and ".join(f"op {one.id}" for one in operations)
            if len(operations) > _MAX_LISTED:
                which = f"{counted(len(operations), 'operation')} from op {operations[-1].id} on"
            verb = "Redid what was undone by" if redo else "Undid"
            return f"{verb} {which} in {listed(files, 'file')}"
    raise TypeError(outcome.facts)


def _taken(verb: str, ranges: Sequence[tuple[str, Slot]]) -> str:
    spans: dict[str, list[tuple[int, int]]] = {}
    for file, slot in ranges:
        spans.setdefault(file, []).append((slot.start_line, slot.end_line))
    lines = counted(sum(slot.clip.line_count for _, slot in ranges), "line")
    return (
        f"{verb} {lines} from {listed([file_and_lines(*file) for file in spans.items()], 'file')}"
    )


def _pasted(files: Sequence[FileOutcome], *, replaces: bool) -> str:
    where = listed([file_and_lines(one.view.name, one.inserted) for one in files], "file")
    if lines := sum(last - first + 1 for one in files for first, last in one.inserted):
        new = counted(lines, "line")
        return f"Replaced text with {new} in {where}" if replaces else f"Pasted {new} into {where}"
    if any(one.change for one in files):
        return f"Removed text from {where}"
    return f"No text changed in {where}"


def file_and_lines(file: str, spans: Sequence[tuple[int, int]]) -> str:
    if len(spans) > _MAX_LISTED:
        return f"{file} ({counted(len(spans), 'place')})"
    return f"{file}:{','.join(line_label(*span) for span in spans)}" if spans else file
