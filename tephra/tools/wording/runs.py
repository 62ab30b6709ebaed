"""A run's net change as a patch, and what the human is told of keeping and taking back."""

from collections.abc import Iterator, Sequence

from tephra.engine.history.text_undo import UndoConflict
from tephra.engine.runs.file_changes import FileChange
from tephra.engine.runs.keep_or_undo import Conflict, RunConflict, Verdict
from tephra.engine.runs.net_change import NetChange
from tephra.errors import TephraError
from tephra.text.preview import counted
from tephra.text.unified_diff import unified_diff
from tephra.tools.wording.refusals import explain
from tephra.tools.wording.summaries import listed
from tephra.workspace.roots import Roots


def heading(net: NetChange) -> str:
    added, removed = sum(one.added for one in net.files), sum(one.removed for one in net.files)
    change = f"{counted(len(net.files), 'file')}, +{added:,} -{removed:,}"
    return f"Run {net.run.number} by {net.run.agent}: {change if net.files else 'nothing pending'}"


def patch(net: NetChange, names: Roots) -> str:
    """The net change as a git patch.

    What a patch cannot express comes first, in comment lines that `git apply` skips.
    """
    remarks = dict.fromkeys(_remarks(net, names))
    lines = "".join(f"# {remark!r}\n" if "\n" in remark else f"# {remark}\n" for remark in remarks)
    return lines + "".join(_file_patch(one, names) for one in net.files if one.content == "text")


def run_conflict(refusal: RunConflict, names: Roots) -> TephraError:
    sentences = [f"Run {refusal.run} was not taken back, and no file was changed."]
    details: dict[str, object] = {"rest": refusal.has_rest}
    if changed := list(filter(_is_change, refusal.conflicts)):
        sentences.append(f"Its text has changed since at {_places(changed, names)}.")
    if other := next((one for one in refusal.conflicts if not _is_change(one)), None):
        details["cause"] = cause = explain(other.cause).message
        sentences.append(cause)
    return TephraError("conflict", " ".join(sentences), **details)


def verdict_notes(verdict: Verdict, names: Roots, *, kept: bool) -> list[str]:
    notes = []
    if verdict.also_in:
        files = listed([names.name(path) for path in verdict.also_in], "file")
        done = "kept" if kept else "taken back"
        notes.append(f"This is part of a move, so its other parts were {done} too, in {files}")
    if verdict.left:
        notes.append(f"Left as it is, for a conflict: {_places(verdict.left, names)}")
    return notes


def _is_change(conflict: Conflict) -> bool:
    return isinstance(conflict.cause, UndoConflict) and not conflict.cause.gone


def _places(conflicts: Sequence[Conflict], names: Roots) -> str:
    return listed([f"{names.name(one.path)}:{one.line}" for one in conflicts], "place")


def _remarks(net: NetChange, names: Roots) -> Iterator[str]:
    for move in net.moves:
        source, destination = (f"{names.name(f.path)}:{hunk.after.line}" for f, hunk in move)
        yield f"moved: {source} -> {destination}"
    for file in net.files:
        name, old_name = names.name(file.path), names.name(file.old_path)
        if file.content != "text":
            what = "folder" if file.content == "folder" else "file"
            yield f"{file.kind} {what}: {f'{old_name} -> ' * (old_name != name)}{name}"
        if file.encodings:
            yield f"converted: {name}, {' -> '.join(file.encodings)}"
        lines = [hunk.after.line for hunk in file.hunks if net.is_blocked(hunk)]
        yield from (f"conflict: {name}:{line}" for line in lines or [1] * file.blocked)


def _file_patch(file: FileChange, names: Roots) -> str:
    name, old_name = names.name(file.path), names.name(file.old_path)
    old, new = f"a/{old_name}", f"b/{name}"
    header = f"diff --git {old} {new}\n"
    if file.kind == "created" and not len(file.before):
        header, old = f"{header}new file mode 100644\n", "/dev/null"
    elif file.kind == "deleted":
        header, new = f"{header}deleted file mode 100644\n", "/dev/null"
    elif file.kind == "renamed":
        header += f"rename from {old_name}\nrename to {name}\n"
    elif not file.hunks:
        return ""
    hunks = unified_diff("", file.before, file.change, file.after).removeprefix("--- a/\n+++ b/\n")
    return header + (hunks and f"--- {old}\n+++ {new}\n{hunks}")
