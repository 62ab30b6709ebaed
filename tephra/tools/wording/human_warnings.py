"""What the human is told of refused edits, and of moved text that is lost or doubled."""

from tephra.engine.history.lost_or_doubled_text import MoveWarning
from tephra.engine.paused_or_rejected_edits import BlockedEdit, Reason
from tephra.engine.refusals import Paused
from tephra.engine.transaction.locate import ChangedSinceRev, Drifted, Missed
from tephra.errors import Refusal
from tephra.tools.wording.labels import author
from tephra.tools.wording.listings import Json
from tephra.tools.wording.refusals import explain
from tephra.workspace.commit import ChangedInFlight, Unfinished

_REASONS = {
    Reason.PAUSED: "paused",
    Reason.REJECTED: "rejected",
    Reason.TIMED_OUT: "timed out",
    Reason.EDITOR_AWAY: "editor closed",
    Reason.SUSPENDED: "editor suspended",
    Reason.NOT_LANDED: "accepted, but did not land",
}
# For each kind of warning: the question, the answer that settles it, and the one that dismisses it.
OFFERS = {
    "lost": ("Restore it?", "Restore", "Leave it cut"),
    "doubled": ("Remove the pasted copy?", "Remove the copy", "Keep both"),
}


def refused_json(edit: BlockedEdit) -> Json:
    time, reason = edit.time.isoformat(timespec="seconds"), _REASONS[edit.reason]
    return {"time": time, "agent": edit.agent, "label": edit.label, "reason": reason}


def about_refusal(edit: BlockedEdit, refusal: Refusal) -> str | None:
    """None where the human expects the refusal, as after a pause or a no."""
    what = f"{edit.agent}'s edit ({edit.label})"
    if edit.reason is Reason.TIMED_OUT:
        return f"the review of {what} timed out, so it was not made."
    if edit.reason is not Reason.NOT_LANDED:
        return None
    match refusal:
        case Unfinished(op=op):
            return f"you accepted {what}, but it may not have landed in full. Look at #{op}."
        case ChangedInFlight() | ChangedSinceRev() | Drifted() | Missed():
            why = "its text changed while it waited."
        case Paused():
            why = "agent edits are paused."
        case _:
            why = explain(refusal).message
    return f"you accepted {what}, but it did not land: {why} The agent has been told."


def about_warning(warning: MoveWarning) -> str:
    move = warning.transfer
    source, destination = warning.departure.path.name, warning.arrival.path.name
    text = f"the text that {author(move.taker)} moved to {destination} (#{warning.op})"
    if warning.kind == "lost":
        return f"{text} is gone from there, and is still cut from {source}."
    return f"{text} is back in {source}, so it is now in both files."
