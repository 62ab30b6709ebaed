"""Decoding JSON in pieces gives what `json.loads` gives."""

import json
from itertools import pairwise
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tephra.lsp import long_json

WORDS = ["plain words", "\\", '"', "\n", "é", "🌋", "\ud83d", "\udf0b", "u0041", " " * 30]
STRINGS = st.lists(st.sampled_from(WORDS), max_size=30).map("".join)


def in_pieces(text, size):
    return [text[at : at + size] for at in range(0, len(text), size)]


@given(
    st.dictionaries(STRINGS, STRINGS | st.lists(STRINGS | st.integers(), max_size=3), max_size=3),
    st.booleans(),
    st.data(),
)
def test_strings_survive_any_cut(value, escaped, data):
    text = json.dumps(value, ensure_ascii=escaped)
    cuts = sorted(data.draw(st.lists(st.integers(0, len(text)), max_size=30)))
    pieces = [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]
    with patch.object(long_json, "_LONG", 20):
        assert long_json.restored(*long_json.loads(pieces)) == json.loads(text)


@pytest.mark.parametrize("line", ["plain words\n", "中文", "🌋"])
def test_a_long_string_stays_in_short_parts(line):
    whole = line * (2**20 // len(line))
    value, long = long_json.loads(in_pieces(json.dumps({"text": whole, "uri": "a"}), 2**16))
    parts = long[value["text"]]
    assert value["uri"] == "a" and "".join(parts) == whole and max(map(len, parts)) < 2**17


@pytest.mark.parametrize("tail", ["", "\\", '\\x"]', '\n"]', '"]"'])
def test_a_broken_string_is_refused(tail):
    with pytest.raises(ValueError):
        long_json.loads(in_pieces('["' + "word " * 50 + tail, 16))
