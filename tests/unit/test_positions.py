"""The mirror against an editor modelled straight from the LSP specification."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tephra.lsp.hidden_bom_or_newline import EditorText
from tephra.lsp.positions import Dialect, OutOfStep
from tephra.text.change import Span
from tephra.text.text import Text
from tests.unit.strategies import short_strings, spliced, strings

pytestmark = pytest.mark.usefixtures("tiny_chunks")
UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def position(text, offset, encoding):
    *above, line = re.split("\r\n|\r|\n", text[:offset])
    codec, unit = UNITS[encoding]
    return {"line": len(above), "character": len(line.encode(codec)) // unit}


@settings(max_examples=300)
@given(st.sampled_from(list(UNITS)), st.sampled_from(["", "\ufeff"]), strings, st.data())
def test_the_mirror_equals_the_editor_after_any_changes(encoding, bom, text, data):
    dialect, editor = Dialect(encoding), bom + text
    shown = EditorText.of(Text.of(editor))
    for _ in range(data.draw(st.integers(1, 6))):
        between = [n for n in range(len(editor) + 1) if editor[max(n - 1, 0) : n + 1] != "\r\n"]
        start, end = sorted(data.draw(st.sampled_from(between or [0])) for _ in range(2))
        new = data.draw(short_strings)
        lsp_range = {
            "start": position(editor, start, encoding),
            "end": position(editor, end, encoding),
        }
        assert dialect.range(shown.whole, Span(start, end)) == lsp_range
        editor = editor[:start] + new + editor[end:]
        whole = data.draw(st.booleans())
        before = str(shown.text)
        shown, change = shown.after(
            dialect, [{"text": editor} if whole else {"range": lsp_range, "text": new}]
        )
        assert str(shown.whole) == editor
        assert spliced(before, change) == str(shown.text) == editor.removeprefix("\ufeff")


@settings(max_examples=200)
@given(st.sampled_from(list(UNITS)), st.booleans(), strings, st.data())
def test_a_batch_equals_its_entries_one_by_one(encoding, downwards, text, data):
    editor, batch, limit = text, [], len(text)
    for _ in range(data.draw(st.integers(1, 6))):
        reach = limit if downwards else len(editor)
        between = [n for n in range(reach + 1) if editor[max(n - 1, 0) : n + 1] != "\r\n"]
        start, end = sorted(data.draw(st.sampled_from(between or [0])) for _ in range(2))
        ends = {"start": position(editor, start, encoding), "end": position(editor, end, encoding)}
        batch.append({"range": ends, "text": data.draw(short_strings)})
        editor, limit = editor[:start] + batch[-1]["text"] + editor[end:], start
    after, change = Dialect(encoding).after(Text.of(text), batch)
    assert str(after) == spliced(text, change) == editor


def at(line, character):
    point = {"line": line, "character": character}
    return {"range": {"start": point, "end": point}, "text": "x"}


@pytest.mark.parametrize(
    ("dialect", "text", "change", "after"),
    [
        (Dialect(), "ab\r\nc", at(0, 99), "abx\r\nc"),
        (Dialect(), "a\rb\nc", at(1, 0), "a\rxb\nc"),
        (Dialect(keeps_cr=True), "a\rb\nc", at(1, 0), "a\rb\nxc"),
        (Dialect(keeps_cr=True), "a\r\nb\n", at(0, 2), "a\rx\nb\n"),
    ],
)
def test_line_ends_are_where_the_editor_has_them(dialect, text, change, after):
    assert str(dialect.apply(Text.of(text), change)) == after


@pytest.mark.parametrize("change", [at(5, 0), at(0, 1), at(-1, 0), at("0", 0), {"range": {}}])
def test_a_change_that_cannot_fit_is_never_guessed_at(change):
    with pytest.raises(OutOfStep):
        Dialect().apply(Text.of("😀\n"), change)
