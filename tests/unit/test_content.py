"""Which bytes are text, and in which encoding."""

import subprocess
import sys
from codecs import BOM_UTF8

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tephra.tools.wording.refusals import explain
from tephra.workspace.encoded_content import Content
from tephra.workspace.refusals import LooksBinary

PROSE = "Le café est très chaud, et la crème brûlée déjà prête.\n"


def read(data, last=None):
    content = Content.decoded("a", data, None, last)
    return str(content.text), content.encoding, content.bom


@pytest.mark.parametrize(
    "text",
    [
        "",
        "\x1b[31mfailed\x1b[0m\n",
        "a\x1fb\x1ec\x01\n",
        "N\bNA\bAM\bME\bE\n",
        "GIF89a is the header of an image\n",
        "%PDF-1.4 comes first\n",
        "ID3 tags\n",
        "# -*- coding: latin-1 -*-\nname = 'é'\n",
        '<meta charset="shift_jis">é\n',
        "a+AGE-b ~{<:Ky2;S{#~}\n",
    ],
    ids=ascii,
)
def test_utf8_is_utf8_whatever_it_resembles(text):
    assert read(text.encode()) == (text, "utf-8", b"")
    assert read(BOM_UTF8 + text.encode()) == (text, "utf-8", BOM_UTF8)


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
def test_any_utf8_without_a_nul_is_text(text):
    assert read(text.encode()) == (text, "utf-8", b"")


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["bare", "BOM"])
@pytest.mark.parametrize("text", [PROSE, "only plain letters\n"], ids=["accents", "ASCII"])
def test_wide_encodings_are_still_detected(codec, mark, text):
    assert read((mark + text).encode(codec)) == (text, codec, mark.encode(codec))


@pytest.mark.parametrize(
    ("data", "line"), [(b"one\0two\0three\0", 1), (BOM_UTF8 + b"a\0", 1), ("é\n\n\0".encode(), 3)]
)
def test_a_nul_makes_utf8_binary_and_is_pointed_out(data, line):
    with pytest.raises(LooksBinary) as refusal:
        read(data)
    error = explain(refusal.value)
    assert error.code == "not_text"
    assert f"line {line} has a NUL" in error.message


@pytest.mark.parametrize(("codec", "text"), [("utf-16-le", "ascii\n"), ("cp1252", "café\n")])
def test_a_conversion_to_utf8_is_noticed(codec, text):
    last = Content.decoded("a", PROSE.encode(codec), codec, None)
    assert read(text.encode(), last) == (text, "utf-8", b"")
    assert read(text.encode(codec), last) == (text, codec, b"")


def test_utf8_does_not_load_the_detector():
    program = """
import sys
from tephra.workspace.encoded_content import Content
Content.decoded("a", "caf\\xe9".encode(), None, None)
assert "chardet" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_encoding_of_a_large_file_is_detected_outside_the_hub():
    program = f"""
import sys
from tephra.workspace.encoded_content import Content
text = {PROSE!a} * 100_000
assert str(Content.decoded("a", text.encode("cp1252"), None, None).text) == text
assert "chardet" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_long_run_of_utf7_is_decoded_whole():
    text = "漢字" * 100_000
    assert str(Content.decoded("a", text.encode("utf-7"), "utf-7", None).text) == text
