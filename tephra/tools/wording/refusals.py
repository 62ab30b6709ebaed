"""Gives each refusal its error code, and a message that says the way out."""

from tephra.engine import refusals
from tephra.engine.history.lost_move_repair import NothingToSettle
from tephra.engine.history.text_undo import UndoConflict
from tephra.engine.history.undo import Irreversible
from tephra.engine.operations.replace import BlockMissed
from tephra.engine.transaction.locate import ChangedSinceRev, Drifted, Missed
from tephra.errors import Code, Refusal, TephraError
from tephra.syntax.refusals import SyntaxRefusal
from tephra.text.placement.splice import Overlap
from tephra.tools.wording import conflicts
from tephra.tools.wording.address_misses import explain_misses
from tephra.tools.wording.file_refusals import file_error
from tephra.tools.wording.imports import broken_imports
from tephra.tools.wording.syntax_refusals import syntax_error
from tephra.tools.wording.templates import Templates, filled_in
from tephra.tools.wording.text_misses import block_missed
from tephra.workspace import commit
from tephra.workspace.document import StaleRev
from tephra.workspace.refusals import FileRefusal
from tephra.workspace.write_buffer_or_disk import PATIENCE_SECONDS

_MAX_SLOTS_LISTED = 20
_TEMPLATES: Templates = {
    refusals.ReadOnlySession: (
        "permission_denied",
        "This session is --read-only: it can read, copy and peek.",
    ),
    refusals.HubStopping: ("io_error", "The hub is stopping; nothing changed. Repeat the call."),
    refusals.Paused: (
        "rejected",
        "The user has paused agent edits in {editor}. Do not edit these files by other means; "
        "ask the user to resume.",
    ),
    refusals.SlotUsedTwice: (
        "invalid_argument",
        "{uses} ranges go into slot {name!r}. Give each range a slot of its own. To gather text "
        'in one place, use move; to delete it, paste text "" over it.',
    ),
    refusals.TypedSinceRead: (
        "conflict",
        "{file} has changes in the editor that you have not read. Read all of it again.",
    ),
    refusals.HoldsGit: ("permission_denied", "{folder} holds {git}, where only git writes."),
    refusals.IsRoot: (
        "permission_denied",
        "{root} is a root, and a root is never moved or deleted.",
    ),
    refusals.LacksBom: (
        "encoding",
        "{file} has no byte order mark, so it is not in {encoding}, and a write keeps a file's "
        "encoding. Leave out encoding, or use convert_file_encoding first.",
    ),
    refusals.CannotEncode: (
        "encoding",
        "{encoding} cannot hold {character!r}, at {file}:{line}. Choose another target_encoding "
        "or error_handling.",
    ),
    refusals.TooOldToShow: ("not_found", "Operation {op} is too old to show."),
    refusals.NoPasteToUndo: ("nothing_to_undo", "This session has no paste left to undo."),
    refusals.FileMovedOn: (
        "conflict",
        "Operation {op} cannot be undone: {file} has since been deleted, replaced or renamed. "
        "Undo that first.",
    ),
    refusals.FileReplaced: (
        "conflict",
        "Operation {op} cannot be undone: {file} has since been replaced with what seems to be "
        "a different file. If it is the same one, rename it back yourself.",
    ),
    NothingToSettle: (
        "nothing_to_undo",
        "The text of #{op} is no longer as the warning said, so there is nothing to restore.",
    ),
    Overlap: (
        "overlap",
        "{name}: line {line} is addressed inside the range at lines {first_line}-{last_line}. "
        "Ranges may touch but not overlap, and text cannot go into a range that the same call "
        "removes.",
    ),
    StaleRev: (
        "stale_rev",
        "rev {token!r} is not a known state of {file}: it is too old, from another file, or from "
        "before the hub restarted. Read the file again for a new one.",
    ),
    commit.ChangedInFlight: (
        "conflict",
        "The addressed text in {file} was changed while this edit was on its way. Read it again, "
        "then repeat the call.",
    ),
}
_LIMITS = {
    "slots": "Slots would hold {amount:,} bytes; the limit is {limit:,}. Take less at once, or "
    "reuse the names of slots that you no longer need.",
    "paste": "One call may paste {limit:,} characters in all, not {amount:,}.",
    "replacements": "The call makes {amount:,} replacements; the limit is {limit:,}. Split it.",
    "find": "Each address by text searches its whole file, {amount:,} characters in all; the limit "
    "is {limit:,}. Split the call.",
    "search": "Each edit searches its whole file, {amount:,} characters in all; the limit is "
    "{limit:,}. Split the call.",
}
_WRONG_ENTRY = {
    "is_folder": "is a folder. Delete it with dir_ops.",
    "not_folder": "is not a folder. Delete it with file_ops.",
    "not_empty": "is not empty. To delete all that it holds, send allow_nonempty=true.",
    "into_itself": "cannot be moved into itself.",
}
_CANNOT_UNDO = {
    "none_left": "There is no edit left to undo.",
    "unknown": "Operation {op} is unknown: it is too old, or from before the hub restarted.",
    "not_yours": "Operation {op} belongs to another session. Only it or the user can undo it.",
    "undone": "Operation {op} is already undone.",
    "no_change": "Operation {op} changed no file.",
    "partial": "Operation {op} found part of a move already reverted, so redoing it could lose "
    "or double the text. Make the move again instead.",
    "too_old": "Operation {op} is too old: its files' history no longer holds it.",
    "unconfirmed": "The editor never confirmed all of operation {op}, so undoing it could lose "
    "text. Read its files and correct them with paste.",
}
_NO_SUCH_CHANGE: dict[str, tuple[Code, str]] = {
    "any_run": ("nothing_to_undo", "No run here has changes left to keep or take back."),
    "run": (
        "not_found",
        "Run {run} is unknown: it changed no file, is too old, or is from an earlier hub.",
    ),
    "pending": ("nothing_to_undo", "All of run {run} has been kept or taken back already."),
    "file": ("not_found", "Run {run} has no change left in that file."),
    "hunk": ("not_found", "That hunk of run {run} has changed, or is settled. Look at it again."),
}
_CANNOT_UNDO_CODES: dict[str, Code] = {
    "not_yours": "permission_denied",
    "unconfirmed": "conflict",
    "partial": "conflict",
}


def explain(refusal: Refusal) -> TephraError:
    """The error for a refusal. Call this in a thread: it may search a whole file for an anchor."""
    match refusal:
        case TephraError():
            return refusal
        case FileRefusal():
            return file_error(refusal)
        case SyntaxRefusal():
            return syntax_error(refusal)
        case Missed(misses):
            return explain_misses(misses)
        case BlockMissed():
            return block_missed(refusal)
        case Drifted():
            return conflicts.drifted(refusal)
        case ChangedSinceRev():
            return conflicts.changed_since_rev(refusal)
        case UndoConflict():
            return conflicts.undo_conflict(refusal)
        case refusals.BreaksImports():
            return broken_imports(refusal)
        case refusals.OverLimit(what):
            return TephraError("too_large", _LIMITS[what].format_map(vars(refusal)))
        case refusals.WrongEntry(name, problem):
            return TephraError("invalid_argument", f"{name} {_WRONG_ENTRY[problem]}")
        case refusals.CannotUndo(op, why):
            code = _CANNOT_UNDO_CODES.get(why, "nothing_to_undo")
            return TephraError(code, _CANNOT_UNDO[why].format(op=op))
        case refusals.NoSuchChange(run, missing):
            code, template = _NO_SUCH_CHANGE[missing]
            return TephraError(code, template.format(run=run))
        case refusals.NotApproved(None):
            message = "The user declined this edit. Ask them what they want instead."
            return TephraError("rejected", message)
        case refusals.NotApproved(waited):
            return TephraError(
                "rejected",
                f"The user reviews each edit, and did not answer within {waited:g} s. "
                "Ask them to look, then repeat the call.",
            )
        case refusals.ReviewerAway(editor, suspended):
            state = "is suspended. Ask them to resume it (fg)" if suspended else "has closed. Wait"
            message = f"The user reviews each edit in {editor}, which {state}"
            return TephraError("rejected", f"{message}, then repeat the call.")
        case refusals.EmptySlot(name, filled):
            names = ", ".join(filled[:_MAX_SLOTS_LISTED])
            way_out = (
                f"Filled slots: {names}." if names else "Fill it with copy or cut, or send text."
            )
            return TephraError(
                "empty_slot", f"Slot {name!r} is empty{why_empty(refusal)}. {way_out}"
            )
        case refusals.MtimeMismatch(file, None):
            message = f"{file} is not on disk, so expected_mtime cannot hold."
            return TephraError("conflict", message, file=file)
        case refusals.MtimeMismatch(file, modified):
            return TephraError(
                "conflict",
                f"{file} was modified at {modified}, not at expected_mtime. Look at it again, "
                "then repeat the call with the new time.",
                file=file,
                modified=modified,
            )
        case refusals.NotInEncoding(file, encoding, forced):
            invalid = f"{file} is not valid {encoding}, and was left as it is."
            if forced:
                return TephraError("encoding", f"{invalid} To force it, set error_handling too.")
            return TephraError("encoding", f"{invalid} get_file_info shows its likely encoding.")
        case commit.KeptChanging(file, in_editor):
            return TephraError(
                "editor_busy" if in_editor else "conflict",
                f"{file} kept changing for {PATIENCE_SECONDS:g} s, faster than this edit could "
                "land. Nothing was changed; try again.",
            )
        case commit.Unfinished():
            return _unfinished(refusal)
        case Irreversible():
            return _irreversible(refusal)
    return filled_in(_TEMPLATES, refusal)


def why_empty(refusal: refusals.EmptySlot) -> str:
    """The reason that a slot is empty, if known, worded to follow "is empty"."""
    return ": the hub restarted, which empties all slots" if refusal.hub_restarted else ""


def _unfinished(refusal: commit.Unfinished) -> TephraError:
    message = explain(refusal.cause).message
    if refusal.rollback_failure:
        message += (
            f" Putting the files back failed too: {explain(refusal.rollback_failure).message}"
        )
    if refusal.changed:
        message += f" Already changed, and left so: {', '.join(refusal.changed)}."
    return TephraError(
        "outcome_unknown",
        f"{message} Read these files before repeating the call.",
        files=[*refusal.changed, *refusal.in_doubt],
        changed=list(refusal.changed),
        op=refusal.op,
    )


def _irreversible(refusal: Irreversible) -> TephraError:
    operation, edit = refusal.operation, refusal.earlier_edit
    message = (
        f"Operation {operation.id} ({operation.summary}) is from a journal that kept no way to "
        f"undo it. {operation.way_back}"
    )
    if edit is None:
        return TephraError("nothing_to_undo", message)
    message += f" The edit before it is op {edit.id}."
    return TephraError("nothing_to_undo", message, earlier_op=edit.id)
