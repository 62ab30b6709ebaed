"""Decoding a long string in pieces gives what `json.loads` gives."""

import json
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tephra.lsp import long_json

WORDS = st.sampled_from(["plain words", "\\", '"', "\n", "é", "🌋", "\ud83d", "u0041", " " * 70])


@given(st.lists(st.lists(WORDS, max_size=60).map("".join), max_size=3), st.booleans())
def test_strings_survive_any_cut(strings, escaped):
    text = json.dumps({"texts": strings, "n": 1.5}, ensure_ascii=escaped)
    with patch.multiple(long_json, _LONG=0, _PIECE=16):
        assert long_json.loads(text) == json.loads(text)


@pytest.mark.parametrize("tail", ["", '\\x"]', '\n"]'])
def test_a_broken_string_is_refused(tail):
    with patch.multiple(long_json, _LONG=0, _PIECE=16), pytest.raises(ValueError):
        long_json.loads('["' + "word " * 50 + tail)
