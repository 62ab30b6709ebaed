"""`indent`, on literal text, slots and line ranges. `|` marks where the text goes."""

import pytest

ITEM = "- x: 1\n  y: 2\n"
RULE = "d: e\n\tf\n"
IF = "if a:\n    b()\n\nc()\n"


@pytest.mark.parametrize(
    ("file", "before", "text", "indent", "pasted"),
    [
        ("a.py", "def f():\n    x\n|    y\n", IF, "auto", "    if a:\n        b()\n\n    c()\n"),
        ("a.py", "def f():\n\tx\n|\ty\n", IF, "auto", "\tif a:\n\t\tb()\n\n\tc()\n"),
        ("a.py", "def f():\n  x\n|  y\n", IF, "auto", "  if a:\n    b()\n\n  c()\n"),
        ("a.py", "def f():\n  x\n|  y\n", IF, 2, "  if a:\n      b()\n\n  c()\n"),
        ("a.py", "def f():\n\tx\n|\ty\n", IF, "4", "\tif a:\n\t\tb()\n\n\tc()\n"),
        ("a.py", "if f:\n  x\n|y\n", "\t\tif a:\n\t\t\tb\n", "auto", "if a:\n  b\n"),
        ("a.py", "def f():\n    x\n|", "y\n", "auto", "    y\n"),
        ("a.py", "def f():\n    x\n|", "  def g(): 1\n", "auto", "def g(): 1\n"),
        ("a.py", "if a:\n    x\n|else:\n    z\n", "y\n", "auto", "    y\n"),
        ("a.py", "if a:\n\tx\n|\tz\n", "f(a,\n  b)\n", "auto", "\tf(a,\n\t  b)\n"),
        ("a.py", "|", "    a\n# off\n    b\n", 0, "a\n# off\nb\n"),
        ("a.py", "if a:\r\n|  x\r\n", "b\n \nc\n", "auto", "  b\r\n \r\n  c\r\n"),
        ("a.js", "function f() {\n|}\n", "a();\n", "auto", "    a();\n"),
        ("a.js", "if (a) {\n  b(1,\n    2);\n|}\n", "c();\n", "auto", "  c();\n"),
        ("a.yml", "a:\n  b: 1\n|  c: 2\n", "d:\n    e: 3\n", "auto", "  d:\n    e: 3\n"),
        ("a.rb", "def f\n  a\n|end\n", "b\n", "auto", "  b\n"),
        ("a.md", "- a:\n  - b\n|  - c\n", "if a:\n\tb\n", "auto", "  if a:\n  \tb\n"),
        ("a.yml", "a:\n    b:\n|        - c\n", ITEM, "auto", "        - x: 1\n          y: 2\n"),
        ("a.yml", "a:\n  - b: 1\n    c: 2\n|d: 3\n", ITEM, "auto", "  - x: 1\n    y: 2\n"),
        ("a.yml", "a:\n  b: 1\n|  c: 2\n", "d: |\n    e:\n", "auto", "  d: |\n      e:\n"),
        ("a.yml", "a:\n|  c: 2\n", "d:\n   e:\n    f: 1\n", "auto", "  d:\n     e:\n      f: 1\n"),
        ("Makefile", "a: b\n\tc\n|", RULE, "auto", RULE),
        ("a.mk", "A = \\\n  b\n|c:\n", RULE, "auto", RULE),
        ("Makefile", "a: b\n|\tc\n", "    d\n", "auto", "\td\n"),
        ("Makefile", "ifdef A\n|endif\n", RULE, 2, "  d: e\n\tf\n"),
        ("a.hs", "a = {\n  b\n|  c\n", "d = {\n    e\n\tf\n", "auto", "  d = {\n      e\n  \tf\n"),
        ("a.txt", "a\n|", "b\n c\n", 3, "   b\n    c\n"),
    ],
)
def test_level_and_style(scene, call, file, before, text, indent, pasted):
    above, below = before.split("|")
    scene.write(file, above + below)
    target = {"line": above.count("\n") + 1, "expect": below or above or None}
    call("paste", file=file, targets=[target | {"text": text, "indent": indent}])
    assert scene.text(file) == above + pasted + below


@pytest.mark.parametrize("way", ["text", "slot", "move"])
@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("py", '>def f():\n>  """A\n  b\n\n  """\n>  return f"""\n{x}\n""", "a\\\n b"\n'),
        ("py", '>x = (\n>  "a"\n>  "b"\n>)\n'),
        ("js", ">f(`a\n  ${b}\n`);\n>g();\n"),
        ("ts", ">const a: string = `\n b`;\n>g();\n"),
        ("rs", '>const A: &str = "a\n b\\\n c";\n>const B: &str = r#"\n"#;\n'),
        ("go", ">var a = `\n b\n`\n>var c = 1\n"),
        ("java", '>String a = """\n  b\n  """;\n>int c;\n'),
        ("c", '>char *a = "a\\\n b";\n>int c;\n'),
        ("c", '>#define A "a\\\n b"\n>int c;\n'),
        ("py", '>def f(:\n>  x = """\n  a\n  """\n>y = 1\n'),
        ("cs", '>var a = @"\n b";\n>var c = $"""\n {d}\n """;\n>int e;\n'),
        ("rb", ">a(<<E, 'b')\n#{c}\n d\nE\n>e = '\n f'\n"),
        ("php", ">$a = <<<E\n$b\n c\nE;\n>$d = <<<'F'\n e\nF;\n>$f = '\n g';\n"),
        ("kt", '>val a = """\n $b\n"""\n>val c = 1\n'),
        ("swift", '>let a = """\n \\(b)\n """\n>let c = #"""\n d\n """#\n'),
        ("lua", ">a = [[\n b\n]]\n>c = 1\n"),
        ("sh", ">cat <<E\n$a\n b\nE\n>cat <<'F'\n c\nF\n>d=\"\n$e\n\"\n>f\n"),
        ("toml", '>a = """\n b\n"""\n>c = 1\n'),
        ("cpp", '>auto a = R"(\n b\n)";\n>int c;\n'),
    ],
)
def test_strings_keep_their_contents(scene, call, suffix, text, way):
    """`>` marks the lines that move."""
    a, b, plain = f"a.{suffix}", f"b.{suffix}", text.replace(">", "")
    scene.write(a, plain)
    ranges = [{"start_line": 1, "end_line": text.count("\n"), "whole_lines": True}]
    ranges[0]["expect"] = plain[:3]
    to = {"file": b, "at": "end", "indent": 4}
    if way == "move":
        call("move", file=a, ranges=ranges, to=to, create=True)
    else:
        call("copy", file=a, ranges=ranges)
        call("paste", targets=[to | {"text": plain} if way == "text" else to], create=True)
    assert scene.text(b) == text.replace(">", "    ")


def test_the_end_of_a_file_is_outside_every_block(scene, call):
    scene.write("a.md", "# A\n\n# B\n\nAs follows:\n")
    call("move", file="a.md", ranges=[{"symbol": "A"}], to={"at": "end", "indent": "auto"})
    assert scene.text("a.md") == "# B\n\nAs follows:\n\n# A\n"


def test_a_replacement_takes_the_level_of_what_it_replaces(scene, call):
    scene.write("a.py", "if a:\n    b\nc\n")
    target = {"line": 2, "whole_lines": True, "expect": "b", "text": "x\ny", "indent": "auto"}
    call("paste", file="a.py", targets=[target])
    assert scene.text("a.py") == "if a:\n    x\n    y\nc\n"


def test_one_slot_at_two_levels_and_unchanged_without_indent(scene, call):
    scene.write("a.py", "class A:\n    def f(s): 1\n")
    scene.write("b.py", "")
    call("copy", file="a.py", ranges=[{"symbol": "f"}])
    targets = [{"at": "end", "indent": "auto"}, {"file": "b.py", "at": "end"}]
    call("paste", file="a.py", targets=targets)
    assert scene.text("a.py") == "class A:\n    def f(s): 1\n\n\ndef f(s): 1\n"
    assert scene.text("b.py") == "    def f(s): 1\n"
