"""Refuses new text that would give an existing TOML or YAML key another parent.

In these languages a key's position decides its parent.
"""

from collections.abc import Sequence

from tree_sitter import Node

from tephra.syntax.languages import language_of
from tephra.syntax.long_file_lookup import around_change
from tephra.syntax.refusals import JoinsScalar, ReparentsKey
from tephra.syntax.symbol_index import Outline, outline_of
from tephra.syntax.trees import MAX_SOURCE_BYTES
from tephra.syntax.workers import isolated
from tephra.text.change import Change, Span
from tephra.text.placement.splice import Splice
from tephra.text.text import Text


def refuse_renesting(file: str, text: Text, splices: Sequence[Splice], change: Change) -> None:
    """Text that arrives by symbol may neither take over keys that stay nor join a value."""
    language = language_of(file, text)
    by_symbol = any(s.place.layout or clip.layout for s in splices for clip in s.clips)
    if not (language and language.key_paths and by_symbol and change) or language.commas:
        return
    folded = around_change(file, text, change)
    if not (folded and _is_harmless(file, folded.text, folded.narrowed(change), folded.gaps)):
        _compare_parents(file, text, change)


@isolated
def _is_harmless(file: str, text: Text, change: Change, gaps: Sequence[int]) -> bool:
    """For a folded text. The keys in a fold keep their parent if the key that follows it does."""
    new = text.apply(change)
    before, after = outline_of(file, text), outline_of(file, new)
    key_lines = {key.start_point[0] + 1 for key in before.nesting}
    if after.error_line or not key_lines.issuperset(map(text.lines.at, gaps)):
        return False
    captured = _captured_keys(before, after, text, change, new)
    return not (captured or _joins_scalar(after, change, new))


@isolated
def _compare_parents(file: str, text: Text, change: Change) -> None:
    new = text.apply(change)
    if max(text.width(), new.width()) > MAX_SOURCE_BYTES:
        return
    before, after = outline_of(file, text), outline_of(file, new)
    if after.error_line:
        # The tree cannot be trusted, and the syntax check reports the error.
        return
    if _joins_scalar(after, change, new):
        raise JoinsScalar(file)
    captured = _captured_keys(before, after, text, change, new)
    if captured and (key := next((one for one in before.symbols if one.node in captured), None)):
        by_indentation = after.parsed.language.indented_blocks
        raise ReparentsKey(file, key.name_line, key.short_name, by_indentation)


def _joins_scalar(after: Outline, change: Change, new: Text) -> bool:
    scalars = after.parsed.language.indented_strings
    for edit, span in change.placed():
        if filled := edit.new.lstrip():
            first = new.width(span.end - len(filled))
            node = after.parsed.root.descendant_for_byte_range(first, first + 1)
            if node and node.type in scalars and node.start_byte < new.width(span.start):
                return True
    return False


def _captured_keys(
    before: Outline, after: Outline, old: Text, change: Change, new: Text
) -> set[Node]:
    """The keys that lose their parent, although the change touched neither of them."""
    starting_at = {key.start_byte: key for key in after.nesting}
    successors: dict[Node | None, Node | None] = {None: None}
    captured = set()
    for key, parent in before.nesting.items():
        start = old.offset_at_width(key.start_byte)
        if change.touching(first := Span(start, start + 1)):
            continue
        now = successors[key] = starting_at.get(new.width(change.map_span(first).start))
        if parent in successors and (not now or after.nesting[now] != successors[parent]):
            captured.add(key)
    return captured
