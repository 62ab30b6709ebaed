"""Chunked text against a plain string, and what is reported of a change to it."""

import re
import subprocess
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tephra.text.addressing.address import Place
from tephra.text.change import Span
from tephra.text.clip import Clip
from tephra.text.new_line_numbers import shifts
from tephra.text.placement.splice import Splice, Splicer
from tephra.text.text import Text
from tephra.text.unified_diff import unified_diff
from tests.unit.strategies import changes, short_strings, spliced, strings

pytestmark = pytest.mark.usefixtures("tiny_chunks")


def lines_of(text):
    return re.split("\r?\n" if "\n" in text else "\r", text)


@settings(max_examples=300)
@given(strings, st.data())
def test_edited_text_is_the_plain_string(plain, data):
    text = Text.of(plain)
    for _ in range(3):
        change = data.draw(changes(plain))
        plain, text = spliced(plain, change), text.apply(change)
    lines = text.lines
    assert str(text) == plain
    assert text == Text.of(plain)
    assert text.endings == Text.of(plain).endings
    assert [text[lines.start(n) : lines.end(n)] for n in range(1, lines.count + 1)] == lines_of(
        plain
    )
    for offset in range(len(plain) + 1):
        assert lines.start(lines.at(offset)) <= offset
        assert lines.at(offset) == lines.count or offset < lines.start(lines.at(offset) + 1)
        for encoding in ("utf-8", "utf-16-le"):
            assert text.width(offset, encoding) == len(plain[:offset].encode(encoding))
            assert text.offset_at_width(text.width(offset, encoding), encoding) == offset


@given(strings, st.data())
def test_any_batch_in_any_order_equals_plain_splicing(plain, data):
    cuts = sorted(data.draw(st.sets(st.integers(0, len(plain)), max_size=8)))
    batch = [
        (start, data.draw(st.sampled_from([start, end])), data.draw(short_strings))
        for start, end in pairwise(cuts)
    ]
    expected = plain
    for start, end, new in reversed(batch):
        expected = expected[:start] + new + expected[end:]
    splices = [Splice(Place(Span(start, end)), [Clip(new)]) for start, end, new in batch]
    change = Splicer("a", Text.of(plain), None).change(data.draw(st.permutations(splices)))
    assert spliced(plain, change) == expected


@settings(max_examples=300)
@given(st.integers(1, 12), st.sampled_from(["\n", "\r\n"]), st.data())
def test_shifts_locate_every_untouched_line(count, ending, data):
    plain = "".join(f"<{n}>{ending}" for n in range(count))
    change = data.draw(changes(plain))
    old, new = Text.of(plain), spliced(plain, change)
    report = shifts(old, change, Text.of(new))
    for number, line in enumerate(lines_of(plain)[:-1], 1):
        whole = Span(old.lines.start(number), old.lines.start(number + 1))
        if not change.touching(whole):
            delta = [0, *(delta for line, delta in report if line <= number)][-1]
            assert lines_of(new)[number + delta - 1].endswith(line)


@settings(max_examples=60)
@given(st.integers(0, 25), st.booleans(), st.data())
def test_git_applies_the_unified_diff(tmp_path_factory, count, terminated, data):
    plain = "\n".join(f"line {n}" for n in range(count)) + "\n" * terminated
    change = data.draw(changes(plain))
    new = spliced(plain, change)
    if "\r" in new or new == plain:
        return
    folder = tmp_path_factory.mktemp("diff")
    (folder / "a").write_bytes(plain.encode())
    patch = unified_diff("a", Text.of(plain), change, Text.of(new))
    subprocess.run(
        ["git", "apply", "--whitespace=nowarn"], input=patch.encode(), cwd=folder, check=True
    )
    assert (folder / "a").read_bytes().decode() == new
