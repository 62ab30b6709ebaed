"""A mark covers the agent's lines, and none that the human adds among them."""

import pytest

from tephra.lsp.marks import Marking
from tephra.text.change import Change, Edit, Span
from tephra.text.text import Text


@pytest.mark.parametrize(
    ("offset", "keys", "marked"),
    [
        (5, ["\n  ", "x"], ["one\n", "two\n"]),
        (9, ["\n", "x"], ["one\ntwo\n"]),
        (6, ["new\n"], ["one\n", "two\n"]),
        (5, ["!"], ["one!\ntwo\n"]),
    ],
)
def test_new_lines_are_not_marked(offset, keys, marked):
    text, marking = Text.of("a\none\ntwo\nz\n"), Marking(None, None, "", 8, [(True, Span(2, 10))])
    for key in keys:
        text = text.apply(change := Change.of([Edit(offset, "", key)]))
        marking.follow(change, text, by_tephra=False)
        offset += len(key)
    assert [text[start:end] for _, (start, end) in marking.spans] == marked
