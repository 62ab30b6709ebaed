"""Ties that no import shows. A move that cuts one says so, and its harmless twin says nothing."""

import pytest

from tephra.imports.refusals import NameConflict, Unmendable
from tests.support import moves

MAIN = {"main.py": "from a import f\n"}
PLAIN = MAIN | {"a.py": "def f():\n    return pow(2, 2)\n"}
KEEP = "R = []\ndef keep(g):\n    R.append(g)\n    return g\n"
NAMED = "R = {}\ndef keep(n):\n    def inner(g):\n        R[n] = g\n    return inner\n"
COUNTED = "R = []\ndef count(g):\n    def inner():\n        R.append(1)\n    return inner\n"
F_PY = "def f():\n    pass\n"
F_TS = {"a.ts": "export function f() {}\n"}
JS_KEEP = "export const R = [];\nexport function keep(x) { R.push(x); }\n"


def move(root, files, to=None, whole=False):
    """Moves `f` from the file `a` to `b`, and returns `left` as text."""
    for name, text in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text)
    source = next(name for name in files if name.startswith("a."))
    call = {"file": source, "to": {"file": to or f"b{source[1:]}"}}
    if not whole:
        call["ranges"], call["to"]["at"] = [{"symbol": "f"}], "end"
    return ["{}:{} {}".format(*one) for one in moves.move(root, call)]


@pytest.mark.parametrize(
    "rest",
    [
        "f.append(1)",
        "f.sort()",
        "f.label = 1",
        "f.count += 1",
        "del f[0]",
        "setattr(f, 'a', 1)",
        "for i in 'ab': f[i] = 1",
        "X = f.setdefault(1, 2)",
        "@f.register\ndef _(x: int): pass",
        "fill()",
    ],
)
def test_a_change_that_stays_behind_is_reported(rest, tmp_path):
    source = f"f = dict()\ndef fill():\n    f[1] = 2\n{rest}\n"
    [entry] = move(tmp_path, MAIN | {"a.py": source})
    assert entry.endswith("changes f as it loads, but main.py no longer imports a.py")
    line = int(entry.split()[0].removeprefix("a.py:"))
    assert (tmp_path / "a.py").read_text().splitlines()[line - 1] == rest.splitlines()[0]


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": KEEP + "@keep\n" + F_PY},
        {"a.py": NAMED + "@keep('x')\n" + F_PY},
        {"a.py": "from c import keep\n@keep\n" + F_PY, "c.py": KEEP},
        {"a.py": KEEP + "f = keep(1)\n"},
        {"a.js": "export const R = [];\nexport const f = R.push(1);\n"},
        {"a.js": JS_KEEP + "export const f = keep(1);\n"},
        {"a.js": "import { keep } from './c.js';\nexport const f = keep(1);\n", "c.js": JS_KEEP},
    ],
)
def test_a_registration_that_nothing_loads_is_reported(files, tmp_path):
    [entry] = move(tmp_path, files)
    assert "runs only if something imports b.py" in entry or "a.js no longer runs" in entry


@pytest.mark.parametrize(
    ("files", "why"),
    [
        (
            {"a.py": "import sys\nsys.path.insert(0, 'lib')\nimport z\nf = z.X\n"},
            "imports z, which may need its source's change to sys.path",
        ),
        (
            F_TS | {"b.ts": "declare const V: string;\n", "m.ts": "console.log(V);\n"},
            "V will no longer be global",
        ),
        (F_TS | {"b.ts": "interface Window { z: 1 }\n"}, "Window will no longer be global"),
        (
            {"a.js": "exports.n = 5;\nexports.f = function () { return this.n; };\n"},
            "this.n is now an export of another file",
        ),
        (
            {"a.js": "exports.f = 5;\nexports.g = function () { return this.f; };\n"},
            "this.f is now an export of another file",
        ),
    ],
)
def test_a_tie_to_the_file_is_reported(files, why, tmp_path):
    [entry] = move(tmp_path, files)
    assert entry.endswith(why)


@pytest.mark.parametrize(
    "files",
    [
        MAIN | {"a.py": "f = {}\nprint(f)\nX = f.get(1)\nfor k in f.keys(): pass\n"},
        MAIN | {"a.py": "f = []\ndef g():\n    f.append(1)\n"},
        {"a.py": "f = []\nf.append(1)\nX = 1\n", "main.py": "from a import X, f\n"},
        {"a.py": "f = []\nf.append(1)\n"},
        {"a.py": COUNTED + "@count\n" + F_PY},
        {"a.py": "import functools\n@functools.cache\n" + F_PY},
        {"a.py": "import operator\nf = operator.add(1, 2)\n"},
        {"a.py": "import sys\nsys.path.insert(0, 'lib')\nimport os\nf = os.sep\n"},
        PLAIN | {"b.py": "from os.path import *\n"},
        F_TS | {"b.ts": "const own = 1;\n", "m.ts": "export const own = 2;\n"},
        {"a.js": "export const R = [];\nexport const f = R.map(String);\n"},
        {"a.js": JS_KEEP + "export const f = () => keep(1);\n"},
        {"a.js": "exports.n = 5;\nexports.f = function () { this.x = 1; };\n"},
    ],
)
def test_an_ordinary_move_leaves_nothing(files, tmp_path):
    assert move(tmp_path, files) == []


def test_an_importer_goes_on_loading_a_declaration_that_changes_the_moved_value(tmp_path):
    source = "export const f = [];\nexport const n = f.push(1);\n"
    assert move(tmp_path, {"a.js": source, "m.js": "import { f } from './a.js';\nf;\n"}) == []
    assert "import './a.js';" in (tmp_path / "m.js").read_text()


@pytest.mark.parametrize("whole", [False, True])
class TestStandardNames:
    @pytest.mark.parametrize("to", ["time.py", "io.py", "os/__init__.py"])
    def test_one_that_python_has_loaded_is_refused(self, to, whole, tmp_path):
        with pytest.raises(Unmendable, match="Python has its own"):
            move(tmp_path, PLAIN, to, whole)

    def test_any_other_is_reported(self, whole, tmp_path):
        [entry] = move(tmp_path, PLAIN, "types.py", whole)
        assert "the standard library's types" in entry

    def test_one_inside_a_package_is_free(self, whole, tmp_path):
        assert move(tmp_path, PLAIN | {"p/__init__.py": ""}, "p/io.py", whole) == []


@pytest.mark.parametrize("module", ["math", "c"])
def test_a_star_import_that_hides_a_builtin_is_a_conflict(module, tmp_path):
    with pytest.raises(NameConflict) as conflict:
        move(tmp_path, PLAIN | {"b.py": f"from {module} import *\n", "c.py": "pow = 1\n"})
    assert (conflict.value.name, conflict.value.present) == ("pow", f"from {module} import *")
