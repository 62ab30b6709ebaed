"""The errors of paths, the disk, encodings and editors."""

from tephra.errors import Code, TephraError
from tephra.tools.wording.templates import Templates, filled_in
from tephra.workspace import refusals

_NAME_ENCODING = "with the encoding argument."
_DISK_CODES: dict[type[refusals.DiskError], Code] = {
    refusals.AccessDenied: "permission_denied",
    refusals.BrokenPath: "not_found",
    refusals.NameTooLong: "invalid_argument",
    refusals.IOFailed: "io_error",
}
_TEMPLATES: Templates = {
    refusals.NoRoots: (
        "outside_roots",
        "Tephra was started in / or the home folder, which it does not take as a root. "
        "Ask the user to add --root DIR to the `tephra mcp` command.",
    ),
    refusals.InvalidPath: ("invalid_argument", "{name!r} is not a valid path."),
    refusals.OutsideRoots: (
        "outside_roots",
        "{name} is outside the roots, or is a link that leaves them. Use a path beneath "
        "{roots}, or ask the user to add --root DIR.",
    ),
    refusals.InsideGit: ("permission_denied", "{name} is inside .git, where only git writes."),
    refusals.FileMissing: ("not_found", "{file} does not exist. Check the path{or_create}."),
    refusals.AlreadyExists: (
        "conflict",
        "{file} already exists. Choose another path, or delete it.",
    ),
    refusals.SameFile: (
        "conflict",
        "Both paths name the same file, {file}. To change only the case of its letters, "
        "move it to another name first.",
    ),
    refusals.NotAFolder: ("invalid_argument", "{file} is not a folder."),
    refusals.ReadOnlyFile: ("permission_denied", "{name} is read-only."),
    refusals.WrittenByAnother: (
        "conflict",
        "Another program has just written {name}. Look at it again.",
    ),
    refusals.EntryChanged: ("conflict", "{file} has changed since, so nothing was done."),
    refusals.NotTrashed: (
        "io_error",
        "{name} could not be put in the trash ({reason}), and Tephra deletes in no other way. "
        "Ask the user.",
    ),
    refusals.NotInTrash: (
        "conflict",
        "{file} is no longer in the trash, so it cannot be restored.",
    ),
    refusals.NotAFile: ("not_text", "{name} is {kind}. Name a text file."),
    refusals.TooLarge: (
        "too_large",
        "{name} comes to {size:,} bytes; the limit for a file is {limit:,}.",
    ),
    refusals.LooksBinary: ("not_text", "{name} looks binary{way_out} " + _NAME_ENCODING),
    refusals.Undecodable: (
        "encoding",
        "{name} is not valid {encoding}. Name its encoding " + _NAME_ENCODING,
    ),
    refusals.DetectionFailed: (
        "encoding",
        "The encoding of {name} could not be detected. Name it " + _NAME_ENCODING,
    ),
    refusals.Unencodable: (
        "encoding",
        "{name} is in {encoding}, which cannot hold {character!r} (U+{code_point:04X}). Replace "
        "that character or, if the file is in another encoding, name it " + _NAME_ENCODING,
    ),
    refusals.CannotSplice: (
        "encoding",
        "This edit cannot be made in {encoding} without changing other text in {name}. "
        "Convert the file to UTF-8 first.",
    ),
    refusals.NulInText: ("not_text", "A NUL character would make {name} binary. Remove it."),
    refusals.UnknownEncoding: (
        "invalid_argument",
        "{encoding!r} is not a known encoding. Use a name such as utf-8, utf-16 or cp1252.",
    ),
    refusals.UnsavedChanges: (
        "conflict",
        "{file} has unsaved changes in {editor}. Ask the user to save or discard them, then "
        "repeat the call.",
    ),
    refusals.UnsavedTwice: (
        "conflict",
        "{name} has unsaved changes in two places ({editors}). "
        "Ask the user to save or discard one of them.",
    ),
    refusals.UnsavedLink: (
        "conflict",
        "{name} is a hard link to {link}, which has unsaved changes in the editor. Edit it under "
        "that name, or ask the user to save it.",
    ),
    refusals.Suspended: (
        "editor_busy",
        "{file} has unsaved changes in {editor}, which is suspended. Nothing was changed. Ask the "
        "user to resume it (fg) and save, then repeat the call.",
    ),
    refusals.OutOfStep: (
        "editor_busy",
        "Tephra has lost track of {name} in {editor}. "
        "Ask the user to save it, or to close it and open it again.",
    ),
    refusals.EditorRefused: (
        "rejected",
        "{editor} refused the edit to {name}{reason}. Ask the user about it.",
    ),
    refusals.EditorTooSlow: (
        "editor_busy",
        "{editor} did not take the edit to {name} in time; it may be waiting for a key. "
        "Nothing was changed. Try again, or ask the user.",
    ),
    refusals.EditorsAbsent: (
        "editor_busy",
        "An editor that may have unsaved changes has not reconnected to Tephra (`tephra lsp`, pid "
        "{relay_pids}). Nothing was changed. Try again; if this lasts, ask the human to resume or "
        "restart that editor.",
    ),
    refusals.NotSwappedBack: (
        "outcome_unknown",
        "{files[0]} was replaced, perhaps over another program's change, and putting it back "
        "failed ({reason}). What it held is beside it, as {displaced}, until the hub restarts.",
    ),
    refusals.PartlyRewritten: (
        "outcome_unknown",
        "{files[0]} had to be rewritten in place, and that failed part way ({reason}). "
        "Check the file before going on.",
    ),
    refusals.PartlyMoved: (
        "outcome_unknown",
        "Moving {files[0]} to {files[1]}, on another device, failed part way ({reason}). "
        "Nothing was removed before all was copied: compare the two.",
    ),
    refusals.EditNotShown: (
        "outcome_unknown",
        "{editor} did not show the edit to {name} as it was sent. It may have landed, "
        "differently or in part, or may land yet.",
    ),
    refusals.RenameNotShown: (
        "outcome_unknown",
        "{editor} has not yet renamed {name}, and may still do so.",
    ),
}


def file_error(refusal: refusals.FileRefusal) -> TephraError:
    if isinstance(refusal, refusals.DiskError):
        message = f"{' to '.join(refusal.names)}: {refusal.reason}."
        return TephraError(_DISK_CODES[type(refusal)], message)
    return filled_in(_TEMPLATES, refusal, **_phrases(refusal))


def _phrases(refusal: refusals.FileRefusal) -> dict[str, object]:
    """The values that a refusal's template needs beside, or in place of, the refusal's fields."""
    match refusal:
        case refusals.OutsideRoots(_, roots):
            return {"roots": ", ".join(map(str, roots))}
        case refusals.FileMissing(_, creatable):
            return {"or_create": ", or add create: true to make it" if creatable else ""}
        case refusals.NotTrashed(name, copy=True):
            return {"name": f"A copy of {name}"}
        case refusals.NotAFile(_, is_folder):
            return {"kind": "a folder" if is_folder else "a device, pipe or socket"}
        case refusals.TooLarge(name, edited=True):
            return {"name": f"After this edit {name}"}
        case refusals.TooLarge(name, converted_to=str(encoding)):
            return {"name": f"In {encoding} {name}"}
        case refusals.LooksBinary(_, None):
            return {"way_out": ". If it is text, name its encoding"}
        case refusals.LooksBinary(_, line):
            nul = f"line {line:,} has a NUL byte"
            return {"way_out": f": {nul}. If it is UTF-16 or UTF-32 text, name that"}
        case refusals.Unencodable(character=character):
            return {"code_point": ord(character)}
        case refusals.UnsavedTwice(_, editors):
            return {"editors": " and ".join(editors)}
        case refusals.EditorRefused(reason=reason):
            return {"reason": f" ({reason[:200]})" if reason else ""}
        case refusals.EditorsAbsent(pids):
            return {"relay_pids": ", ".join(pids)}
        case refusals.PartlyMoved(_, None):
            return {"reason": "some entries could not be copied"}
    return {}
