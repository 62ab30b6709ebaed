"""One file per language, as pieces from which a test builds what a person would have written."""

from dataclasses import dataclass
from textwrap import indent


@dataclass(frozen=True)
class Sample:
    suffix: str
    head: str
    # Top-level definitions by name, in order.
    tops: dict
    gap: int = 1
    # A container: its name, first lines, members by name, last line and one level of indentation.
    box: str = ""
    opening: str = ""
    members: dict | None = None
    closing: str = "}\n"
    step: str = "    "
    # Whether a member is also valid at the top level, and a function inside the container.
    portable: bool = True

    def join(self, *pieces):
        return ("\n" * self.gap).join(piece for piece in pieces if piece)

    def boxed(self, *members):
        body = "\n".join(indent(member, self.step) for member in members)
        return self.opening + body + self.closing

    def file(self, tops=None, members=None):
        tops = self.tops.values() if tops is None else tops
        if not self.box:
            return self.join(self.head, *tops)
        members = self.members.values() if members is None else members
        return self.join(self.head, *tops, self.boxed(*members))


_SCRIPT = {
    "größe": "/**\n * Größe 🌋\n */\nexport async function größe(a) {\n  function inner() {}\n\n"
    "  return a;\n}\n",
    "arrow": "// One\n// Two\nexport const arrow = (a) => {\n  return a;\n}; // trailing\n",
    "Widget": "@sealed\nexport default class Widget {\n  draw() {}\n}\n",
    "numbers": "function* numbers() {\n  yield 1;\n}\n",
}
_SCRIPT_BOX = {
    "box": "Box",
    "opening": "class Box {\n",
    "members": {
        "open": "// Opens\n@logged\n@timed(1)\nopen() {\n  return 'é';\n}\n",
        "#shut": "#shut() {\n  return 2;\n}\n",
        "press": "press = () => {\n  return 3;\n};\n",
    },
    "step": "  ",
    "portable": False,
}
_TYPES = {
    "Shape": "/** A shape. */\nexport interface Shape {\n  area(): number;\n}\n",
    "Id": "export type Id =\n  | string\n  | number;\n",
    "Colour": "declare enum Colour {\n  Red,\n}\n",
    "Space": "namespace Space {\n  export function far() {}\n}\n",
}
_C = {
    "größe": "/* Größe 🌋\n * more */\nstatic char **größe(int a)\n{\n    return 0;\n}\n",
    "Node": "// A node\ntypedef struct Node {\n    int value;\n} Node;\n",
    "point": "struct point {\n    int x;\n};\n",
    "TWICE": "#define TWICE(x) \\\n    ((x) + (x))\n",
}

SAMPLES = [
    Sample(
        "py",
        "import os\n",
        {
            "größe": "# Größe 🌋\n@cache\n@wraps(\n    f,\n)\ndef größe(a):\n    def inner():\n"
            "        pass\n\n    return inner\n",
            "fetch": 'async def fetch():\n    """Fetches."""\n    await it\n    # Done.\n',
            "Widget": "@dataclass\nclass Widget:\n    x: int\n",
        },
        gap=2,
        box="Box",
        opening="class Box:\n",
        members={
            "open": "# Opens\n@property\ndef open(self):\n    return 'é'\n",
            "shut": "def shut(self):\n    if self:\n        return 2\n",
            "press": "# Presses\ndef press(self): ...\n",
        },
        closing="",
    ),
    Sample("js", "import a from 'a';\n", _SCRIPT, **_SCRIPT_BOX),
    Sample("ts", "import a from 'a';\n", _SCRIPT | _TYPES, **_SCRIPT_BOX),
    Sample(
        "tsx",
        "import a from 'a';\n",
        _SCRIPT | {"View": "export const View = (p: P) => (\n  <b>{p.é}</b>\n);\n"},
        **_SCRIPT_BOX,
    ),
    Sample(
        "rs",
        "//! The crate.\nuse std::fmt;\n",
        {
            "größe": "/// Größe 🌋\n#[inline]\n// Why\n#[cfg(test)] // here\npub fn größe() {\n"
            "    fn inner() {}\n}\n",
            "Stack": "/** A stack. */\n#[derive(Debug)]\nstruct Stack<T> {\n    all: Vec<T>,\n}\n",
            "impl fmt::Display for Stack": "impl<T> fmt::Display for Stack<T> {\n"
            "    fn fmt(&self) {}\n}\n",
            "Shape": "trait Shape {\n    fn area(&self);\n}\n",
            "twice": "macro_rules! twice {\n    () => {};\n}\n",
        },
        box="Stack",
        opening="impl<T> Stack<T> {\n",
        members={
            "open": "/// Opens\n#[must_use]\npub fn open() -> char {\n    'é'\n}\n",
            "shut": "fn shut() {\n    go();\n}\n",
            "press": "fn press() {}\n",
        },
    ),
    Sample(
        "go",
        "package a\n",
        {
            "größe": "// größe is 🌋.\n//go:noinline\nfunc größe() {\n\treturn\n}\n",
            "Stack": "// Stack stacks.\ntype Stack[T any] struct {\n\tall []T\n}\n",
            "Stack.Push": "func (s *Stack[T]) Push(v T) {\n\ts.add(v)\n}\n",
            "Queue.Push": "func (q Queue) Push() {}\n",
        },
    ),
    Sample(
        "java",
        "import a.B;\n",
        {
            "Größe": "/** Größe 🌋 */\n@Deprecated\nfinal class Größe {\n    Größe() {}\n}\n",
            "Shape": "interface Shape {\n    int area();\n}\n",
            "Pair": "// Two\nrecord Pair(int a, int b) {}\n",
        },
        box="Box",
        opening="public class Box {\n",
        members={
            "open": "/**\n * Opens.\n */\n@Override\npublic char open() {\n    return 'é';\n}\n",
            "shut": "static <T> void shut() {\n    go();\n}\n",
            "Lid": "enum Lid {\n    UP\n}\n",
        },
    ),
    Sample("c", "#include <a.h>\n", _C),
    Sample(
        "cpp",
        "#include <a>\n",
        _C
        | {
            "Stack::push": "/// Pushes\ntemplate <typename T>\nT &Stack<T>::push(T v) {\n"
            "    return v;\n}\n",
            "Pair": "template <class T>\nclass Pair {\npublic:\n    ~Pair() {}\n};\n",
        },
        box="Box",
        opening="struct Box {\n",
        members={
            "open": "// Opens\n[[nodiscard]] int open() {\n    return 1;\n}\n",
            "shut": "template <class T>\nvoid shut(T t) {\n    go();\n}\n",
            "operator<": "bool operator<(Box b) {\n    return true;\n}\n",
        },
        closing="};\n",
    ),
    Sample(
        "cs",
        "using System;\n",
        {
            "Größe": "/// <summary>Größe 🌋</summary>\n[Serializable]\nsealed class Größe\n{\n"
            "    Größe() {}\n}\n",
            "IShape": "interface IShape\n{\n    int Area { get; }\n}\n",
            "Pair": "// Two\nrecord Pair(int A, int B);\n",
        },
        box="Box",
        opening="public class Box\n{\n",
        members={
            "Open": "/// Opens\n[Obsolete(\"no\")]\npublic char Open()\n{\n    return 'é';\n}\n",
            "Size": "public int Size\n{\n    get => 1;\n}\n",
            "Lid": "enum Lid\n{\n    Up\n}\n",
        },
        portable=False,
    ),
    Sample(
        "rb",
        "# frozen_string_literal: true\nrequire 'a'\n",
        {
            "größe": "# Größe 🌋\ndef größe(a)\n  a.each do |b|\n    b\n  end\nend\n",
            "Shapes::Round": "module Shapes::Round\n  PI = 3\nend\n",
            "Widget": "class Widget < Base\n  # Draws\n  def draw; end\nend\n",
        },
        box="Box",
        opening="class Box\n",
        members={
            "open?": "# Opens\ndef open?\n  'é'\nend\n",
            "build": "def self.build\n  new\nend\n",
            "shut": "private def shut\n  2\nend\n",
        },
        closing="end\n",
        step="  ",
    ),
    Sample(
        "php",
        "<?php\nnamespace A;\n",
        {
            "größe": "/** Größe 🌋 */\n#[Pure]\nfunction größe($a)\n{\n    return $a;\n}\n",
            "Shape": "# A shape\ninterface Shape\n{\n    public function area();\n}\n",
            "Suit": "enum Suit\n{\n    case Up;\n}\n",
        },
        box="Box",
        opening="final class Box\n{\n",
        members={
            "open": "// Opens\n#[Route('/')]\nfunction open()\n{\n    return 'é';\n}\n",
            "shut": "function shut(): void\n{\n    go();\n}\n",
            "press": "function press() {}\n",
        },
    ),
    Sample(
        "kt",
        "// A title\n",
        {
            "größe": '/** Größe 🌋 */\n@JvmName("size")\nfun größe(a: Int) {\n    return a\n}\n',
            "String.shout": "fun String.shout() =\n    uppercase()\n",
            "Pair": '@Suppress(\n    "a",\n)\n@Keep\ndata class Pair(val a: Int)\n',
            "Registry": "object Registry {\n    val all = 1\n}\n",
        },
        box="Box",
        opening="class Box {\n",
        members={
            "open": "// Opens\n@Test\nfun open(): Char {\n    return 'é'\n}\n",
            "shut": "private fun <T> shut(t: T) {\n    go()\n}\n",
            "Lid": "enum class Lid {\n    UP\n}\n",
        },
    ),
    Sample(
        "swift",
        "import Foundation\n",
        {
            "größe": "/// Größe 🌋\n@inlinable\npublic func größe(_ a: Int) -> Int {\n    a\n}\n",
            "Stack": "struct Stack<T> {\n    var all: [T]\n}\n",
            "extension Stack": "extension Stack: Shape {\n    func area() {}\n}\n",
            "Shape": "/* A shape */\nprotocol Shape {\n    func area()\n}\n",
        },
        box="Box",
        opening="final class Box {\n",
        members={
            "open": '/// Opens\n@discardableResult\nfunc open() -> String {\n    "é"\n}\n',
            "shut": "func shut() {\n    let a = 1\n}\n",
            "Lid": "enum Lid {\n    case up\n}\n",
        },
    ),
    Sample(
        "lua",
        "require('a')\n",
        {
            "size": "--- Größe 🌋\n---@param a number\nlocal function size(a)\n  return a\nend\n",
            "M.load": "--[[ Loads\nit ]]\nfunction M.load()\n  local a = 1\nend\n",
            "Box:open": "function Box:open() end\n",
            "M.shut": "M.shut = function()\n  go()\nend\n",
        },
    ),
    Sample(
        "sh",
        "#!/bin/sh\nset -e\n",
        {
            "size": "# Größe 🌋\nsize() {\n  cat <<END\n}\nEND\n}\n",
            "log::info": 'function log::info {\n  echo "$1"\n} >&2\n',
            "_tab": "_tab()\n{\n  case $1 in a) ;; esac\n} &&\n  complete -F _tab tab\n",
        },
    ),
    Sample(
        "css",
        "@import 'a.css';\n",
        {
            ".größe, a:hover": "/* Größe 🌋 */\n.größe,\na:hover {\n  top: 0;\n}\n",
            "#main > p.note": "#main > p.note { top: 1px; }\n",
            "@keyframes spin": "@keyframes spin {\n  to { top: 0; }\n}\n",
            "@font-face": "@font-face {\n  font-family: A;\n}\n",
        },
        box="@media print",
        opening="@media print {\n",
        members={
            ".open": "/* Opens */\n.open {\n  content: 'é';\n}\n",
            "input[type=text]": "input[type=text] {\n  top: 0;\n}\n",
            "b::after": "b::after { top: 0; }\n",
        },
        step="  ",
    ),
    Sample(
        "yaml",
        "# A title\n",
        {
            "größe": "# Größe 🌋\ngröße:\n  - x: 1\n    y: 2\n  # - z: 3\n",
            "a.b": '"a.b": |\n  # Text\n\n  more\n',
            "flush": "flush:\n- one\n- two\n",
        },
        box="jobs",
        opening="jobs:\n",
        members={
            "open": "# Opens\nopen:\n  name: é\n",
            "shut": "shut: &shut\n  steps:\n    - run: a\n      if: b\n",
            "press": "press: {a: 1}\n",
        },
        closing="",
        step="  ",
    ),
    Sample(
        "toml",
        "title = 'a'\n",
        {
            "größe": '# Größe 🌋\n["größe"]\na = [\n  1,\n]\n# b = 2\n',
            "tool.ruff": "[tool.ruff]\nfix = true\n\n# Rules\n[tool.ruff.lint]\nselect = []\n",
            "bin": "[[bin]]\nname = 'a'\n\n[[bin]]\nname = 'b'  # last\n",
        },
    ),
    Sample(
        "md",
        "# Title\n\nWords.\n",
        {
            "Größe 🌋": "## Größe 🌋\n\n```sh\n# no heading\n```\n\n### Inner\n\n> # Quoted\n",
            "v1.2": "v1.2\n----\n\n- one\n- two\n",
            "Last": "## Last ##\n\nThe end.\n",
        },
    ),
]
