"""Works out what became of the text that one half of a move took out or put in.

The properties of `MoveHalf` can be slow: use a thread.
"""

from dataclasses import dataclass

from tephra.cached_property import cached_property
from tephra.engine.history.current_places import FileHistory
from tephra.text.change import Change, Edit, Span
from tephra.text.timeline import Author
from tephra.text.undo.already_undone import holds_most, telling_lines

# Out of 100. Text that is at least this like the old text is an edit of it, or its reformatting.
_ALIKE = 60


@dataclass
class MoveHalf:
    history: FileHistory
    rev: int
    arrived: bool
    # The unsaved changes were thrown away, as by closing the buffer.
    discarded: bool

    @cached_property
    def taken_back(self) -> bool:
        """Whether the human has removed text that arrived, or brought back text that left."""
        if self.discarded and self._all_present != self.arrived and not self._moved_on():
            return True
        return self.history.taken_back(self.rev) or (self.arrived and self._overwritten())

    @cached_property
    def present(self) -> bool:
        """Whether most of the moved text is in the file."""
        return bool(len(self.history.text)) and holds_most(self._lines, str(self.history.text))

    @cached_property
    def retyped(self) -> bool:
        """Whether all of the moved text has been put into the file again, anywhere."""
        added = {line for edit in self._since.edits for line in telling_lines(edit.new)}
        return bool(self._lines) and added.issuperset(self._lines)

    @property
    def line(self) -> int:
        return self.history.text.lines.at(self._since.covering(self._main[1]).start)

    @property
    def sample(self) -> str:
        return max(self._lines, key=len, default="")

    @cached_property
    def _main(self) -> tuple[Edit, Span]:
        """The step's largest edit. Others may only mend imports."""
        step = self.history.timeline.step(self.rev)
        placed = step.change.placed() if step else ()
        nothing = Edit(0, "", ""), Span(0, 0)
        return max(placed, key=lambda one: len(self._text_of(one[0])), default=nothing)

    def _text_of(self, edit: Edit) -> str:
        return edit.new if self.arrived else edit.old

    @cached_property
    def _lines(self) -> list[str]:
        return telling_lines(self._text_of(self._main[0]))

    @cached_property
    def _since(self) -> Change:
        return self.history.timeline.since(self.rev) or Change()

    @property
    def _all_present(self) -> bool:
        return set(telling_lines(str(self.history.text))).issuperset(self._lines)

    def _removals(self, author: Author) -> list[Edit]:
        """The later edits by this author that each took out all of the moved text."""
        steps = self.history.timeline.onwards(self.rev)[1:]
        edits = (edit for step in steps if step.author is author for edit in step.change.edits)
        sample = self.sample
        near = [edit for edit in edits if sample and sample in edit.old]
        return [edit for edit in near if all(line in edit.old for line in self._lines)]

    def _moved_on(self) -> bool:
        return self.arrived and bool(self._removals(Author.TEPHRA))

    def _overwritten(self) -> bool:
        """Whether typing replaced the moved text with something unrelated.

        That happens when a buffer is typed into before it has reloaded, and so never had the text.
        """
        from rapidfuzz import fuzz

        sample = self.sample
        others = [edit.new for edit in self._removals(Author.TYPING)]
        alike = (
            2 * len(new) > len(sample) and fuzz.partial_ratio(sample, new) >= _ALIKE
            for new in others
        )
        return bool(others) and not (any(alike) or self.present or self._moved_on())
