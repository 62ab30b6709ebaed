"""The reply to an edit: where things went, never the text itself."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from tephra.engine.plan import Outcome, Plan, Result
from tephra.syntax.check import in_doubt, new_error_line
from tephra.text.report import inserted_lines, shifts, unified_diff
from tephra.workspace.commit import Written
from tephra.workspace.document import Revisions


def result(
    plan: Plan, outcomes: Mapping[Path, Outcome], revisions: Revisions, *, dry_run: bool = False
) -> Result:
    files = [_file(outcome, revisions) for outcome in outcomes.values()]
    reply: Result = {"summary": plan.summary(outcomes), "files": files, **plan.fields}
    if dry_run:
        reply["summary"] = f"Dry run, nothing changed: {reply['summary']}"
        reply["diff"] = "".join(
            unified_diff(one.view.name, one.view.text, one.change, one.text)
            for one in outcomes.values()
        )
    notes = [*plan.notes]
    for outcome, file in zip(outcomes.values(), files, strict=True):
        notes += outcome.view.snapshot.notes
        if not file["saved"]:
            only_copy = _holds_moved_text(plan, outcomes, outcome)
            notes.append(unsaved_note(outcome.view.name, only_copy=only_copy))
        notes += _syntax_notes(outcome)
    return reply | {"notes": notes}


def parses_whole_files(written: Sequence[Written]) -> bool:
    """Whether `result` will, for the safety net. That is work for a thread."""
    return any(in_doubt(one.write.snapshot.ref.name, one.step.change, one.text) for one in written)


def unsaved_note(file: str, *, only_copy: bool = False) -> str:
    state = "unsaved and has the only copy" if only_copy else "unsaved"
    return f"{file} is {state}: other tools see its old text, so edit it by paste with text"


def _holds_moved_text(plan: Plan, outcomes: Mapping[Path, Outcome], outcome: Outcome) -> bool:
    if not plan.moves_text or len(plan.writes) < 2:
        return False
    source, destination = (outcomes[plan.writes[i].snapshot.ref.path] for i in (-1, 0))
    return outcome is destination and bool(source.written and destination.written)


def _syntax_notes(outcome: Outcome) -> list[str]:
    name = outcome.view.name
    line = new_error_line(name, outcome.change, outcome.text)
    return [f"{name} parsed before this edit; now line {line} has a syntax error"] if line else []


def _file(outcome: Outcome, revisions: Revisions) -> Result:
    view, written = outcome.view, outcome.written
    old, since = view.addressed
    if written:
        since = since.compose(written.meanwhile)
    entry: Result = {
        "file": view.name,
        "rev": revisions.token(written.step.rev) if written else view.rev,
        "line_count": outcome.text.lines.count,
        "via": ("buffer" if written.buffer else "disk") if written else view.snapshot.via,
        "saved": written.saved if written else not view.snapshot.unsaved,
        "shifts": shifts(old, since.compose(outcome.change), outcome.text),
    }
    if inserted := inserted_lines(outcome.change, outcome.text):
        entry["inserted"] = [{"start_line": first, "end_line": last} for first, last in inserted]
    if encoding := view.snapshot.unusual_encoding:
        entry["encoding"] = encoding
    if written and (written.made is not None or written.removed):
        entry["deleted" if written.removed else "created"] = True
    return entry
