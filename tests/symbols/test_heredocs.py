"""A definition goes with the bodies of its heredocs, or not at all."""

import pytest

from tephra.errors import TephraError


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("file", "above", "own", "below"),
    [
        ("a.rb", "", "def f = <<~X\n  hi\nX\n", "def g; end\n"),
        ("a.rb", "class A\n", "  def f; p(<<A, <<B); end # Why.\na\nA\nb\nB\n", "end\n"),
        ("a.rb", "", "F = [<<A, <<B]\na\nA\nb\nB\n", "G = <<C\nc\nC\n"),
        ("a.sh", "", "f() { cat; } <<E\nhi\nE\n", "g() { :; }\n"),
        ("a.php", "<?php\n", "function f() { return <<<X\nhi\nX; }\n", "function g() {}\n"),
    ],
)
def test_the_body_goes_along(file, above, own, below, ending, scene, call):
    scene.write(file, (above + own + below).replace("\n", ending))
    call("cut", file=file, ranges=[{"symbol": "F" if own[0] == "F" else "f"}])
    assert scene.text(file) == (above + below).replace("\n", ending)


@pytest.mark.parametrize(
    "own",
    ["f() { cat <<E; }\nhi\nE\n", "f=$(cat <<E)\nhi\nE\n", "f() { cat; } <<A <<B\na\nA\nb\nB\n"],
)
def test_a_heredoc_that_the_grammar_loses_is_refused(own, scene, call):
    scene.write("a.sh", own + "g() { :; }\n")
    with pytest.raises(TephraError, match="heredoc"):
        call("cut", file="a.sh", ranges=[{"symbol": "f"}])
