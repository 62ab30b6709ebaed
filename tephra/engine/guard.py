"""What a session believes a file to hold: the text that it last saw, plus its own edits."""

from __future__ import annotations

from dataclasses import dataclass, field

from tephra.text.change import Change
from tephra.workspace.snapshot import Snapshot
from tephra.workspace.writer import Written

# An agent that has missed more edits than this no longer goes by what it saw: anchors alone count.
MAX_UNSEEN_EDITS = 1_000


@dataclass(frozen=True)
class LastSeen:
    rev: int
    # From the believed text to that of `rev`: other people's changes that it has not been shown.
    unseen: Change = field(default_factory=Change)

    @classmethod
    def after(cls, unseen: Change, written: Written) -> LastSeen:
        """After an edit of its own. Changes that the edit overwrote no longer matter."""
        edit = written.step.change
        back = unseen.compose(written.meanwhile).invert()
        if len(back.edits) > MAX_UNSEEN_EDITS:
            return cls(written.step.rev)
        return cls(written.step.rev, back.without_overlaps(edit).map(edit).invert())

    def missed(self, snapshot: Snapshot) -> Change:
        """From the believed text to the snapshot's. Nothing, if the log no longer reaches back."""
        since = snapshot.timeline.since(self.rev)
        return Change() if since is None else self.unseen.compose(since)
