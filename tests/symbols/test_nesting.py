"""In TOML and YAML, keys that stay keep their parents and their values."""

import tomllib

import pytest

from tephra.errors import TephraError

TOML = "top = 1\n\n[a]\nx = 1\ny = 2\n\n[b]\nz = 1\n"
YAML = "j:\n  a: |\n    hé\n  c: 1\nk:\n    # Why.\n    b: 1\n    z: 1\nm:\n  n: 1\n"


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("tool", ["move", "paste"])
@pytest.mark.parametrize(
    ("file", "text", "symbol", "to", "reason"),
    [
        ("a.toml", TOML, "b", {"after_symbol": "a.x"}, "a.y another parent"),
        ("a.toml", TOML, "b", {"before_symbol": "top"}, "top another parent"),
        ("a.toml", TOML, "b", {"at": "start"}, "top another parent"),
        ("a.yml", YAML, "k.b", {"after_symbol": "j.a"}, "block scalar"),
        ("a.yml", YAML, "m", {"before_symbol": "j.c"}, "j.c another parent"),
    ],
)
def test_capturing_is_refused(file, text, symbol, to, reason, tool, ending, scene, call):
    scene.write(file, text := text.replace("\n", ending))
    ranges = [{"symbol": symbol}]
    call("copy", file=file, ranges=ranges)
    arguments = {"ranges": ranges, "to": to} if tool == "move" else {"targets": [to]}
    with pytest.raises(TephraError, match=reason):
        call(tool, file=file, **arguments)
    assert scene.text(file) == text


@pytest.mark.parametrize(
    ("symbol", "to"),
    [("b", {"after_symbol": "top"}), ("b", {"before_symbol": "a"}), ("a", {"after_symbol": "z"})],
)
def test_a_table_goes_where_no_key_follows(symbol, to, scene, call):
    scene.write("a.toml", TOML)
    call("move", file="a.toml", ranges=[{"symbol": symbol}], to=to)
    assert scene.text("a.toml") != TOML
    assert tomllib.loads(scene.text("a.toml")) == tomllib.loads(TOML)


def test_indent_keeps_a_key_out_of_a_block_scalar(scene, call):
    scene.write("a.yml", YAML)
    to = {"after_symbol": "j.a", "indent": "auto"}
    call("move", file="a.yml", ranges=[{"symbol": "k.b"}], to=to)
    assert scene.text("a.yml").startswith("j:\n  a: |\n    hé\n  # Why.\n  b: 1\n  c: 1\n")
