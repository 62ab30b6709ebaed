"""The diff that follows other programs: always right, and wide wherever a place is in doubt."""

import tracemalloc
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tephra.text.change import Change, Edit
from tephra.text.diff import diff, split_lines, trimmed
from tephra.text.text import Text
from tests.unit.strategies import spliced, strings

files = st.lists(st.sampled_from(["a\n", "b\n", "c\n", "d\r\n", "\n", "e"]), max_size=12).map(
    "".join
)


@settings(max_examples=400)
@given(files | strings, files | strings)
def test_a_diff_turns_one_text_into_the_other(old, new):
    assert spliced(old, diff(Text.of(old), Text.of(new))) == new


@settings(max_examples=300)
@given(strings, strings)
def test_trimming_keeps_the_effect_and_never_splits_a_crlf(old, new):
    edit = trimmed(Edit(0, old, new))
    assert spliced(old, Change((edit,))) == new
    assert all(old[max(at - 1, 0) : at + 1] != "\r\n" or at == 0 for at in edit.span)


@pytest.mark.parametrize(
    ("old", "new", "edits"),
    [
        ("a b c", "a x b c", [("", "x")]),
        ("a b c d e", "a B c D e", [("b", "B"), ("d", "D")]),
        ("a x y x y b", "a x y b", [("x y x y", "x y")]),
        ("a x b", "a x x b", [("x", "x x")]),
        ("a x b c", "a x x b C", [("x", "x x"), ("c", "C")]),
        ("a b x c", "A b x x c", [("a", "A"), ("x", "x x")]),
        ("p x q x r", "P x R", [("p x q x r", "P x R")]),
        ("a b c d", "c d a b", [("a b", ""), ("", "a b")]),
    ],
)
def test_it_pairs_only_lines_that_are_beyond_doubt(old, new, edits):
    def text(words):
        return Text.of("".join(f"{word}\n" for word in words.split()))

    found = [
        (" ".join(e.old.split()), " ".join(e.new.split())) for e in diff(text(old), text(new)).edits
    ]
    assert found == edits


def test_a_repeated_blank_line_puts_nothing_in_doubt():
    change = diff(Text.of("f\n\ng\n"), Text.of("f\n\nnew\n\ng\n"))
    assert change.edits == (Edit(3, "", "new\n\n"),)


def test_a_restated_line_is_trimmed_to_the_line_inserted_beside_it():
    assert trimmed(Edit(0, "def b\n", "def a\ndef b\n")) == Edit(0, "", "def a\n")


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_distant_changes_in_a_long_text_stay_apart(ending):
    lines = [f"line {number}{ending}" for number in range(40_000)]
    old, new = ("".join([end + ending, *lines, end]) for end in ("old", "new"))
    assert split_lines(old) == [f"old{ending}", *lines, "old"]
    edits = diff(Text.of(old), Text.of(new)).edits
    assert [(edit.start, edit.new) for edit in edits] == [
        (0, f"new{ending}"),
        (len(old) - 3, "new"),
    ]


def in_sections(old, new):
    """Treats a text of a few lines as a long one."""
    with patch.multiple("tephra.text.diff", _LONG=0, _STRIDE=4):
        return diff(Text.of(old), Text.of(new))


@settings(max_examples=400)
@given(files | strings, files | strings)
def test_a_diff_in_sections_turns_one_text_into_the_other(old, new):
    assert spliced(old, in_sections(old, new)) == new


@settings(max_examples=300)
@given(st.lists(st.tuples(*[st.text("x}", max_size=4)] * 2), max_size=8))
def test_sections_leave_as_much_in_doubt_as_the_whole_text(gaps):
    def text(side):
        lines = ([f"unique {n}", *(gap[side] * 2)] for n, gap in enumerate(gaps))
        return "".join(f"{line}\n" for group in lines for line in group)

    assert in_sections(text(0), text(1)) == diff(Text.of(text(0)), Text.of(text(1)))


def test_a_moved_line_does_not_misalign_a_long_repetitive_text():
    moved = "the longest line, and the only long one that is unique\n"
    blocks = [f"{number}\n{'a long line that repeats':40}\n" for number in range(8_000)]
    old = "".join([*blocks[:4_000], moved, *blocks[4_000:]])
    edits = diff(Text.of(old), Text.of("".join([moved, *blocks, "end\n"]))).edits
    assert [(edit.old, edit.new) for edit in edits] == [("", moved), (moved, ""), ("", "end\n")]


def test_changes_at_both_ends_of_a_long_text_take_little_more_memory_than_the_text():
    source = "".join(f"x{number}\n" for number in range(150_000))
    old, new = Text.of(source), Text.of(f"head\n{source}tail\n")
    tracemalloc.start()
    try:
        change, peak = diff(old, new), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert change.edits == (Edit(0, "", "head\n"), Edit(len(source), "", "tail\n"))
    assert peak < 5 * len(source)
