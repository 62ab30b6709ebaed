"""The sweep in Python packages: `uv run python -m tests.bench.sweep_python SCRATCH`."""

import ast
import json
import os
import re
import subprocess
import sys
import tarfile
from collections import Counter
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

from pyflakes.checker import Checker

from tests.bench import sweep

HERE = Path(__file__).parent
# The version of each, and the folder that holds its package.
SUBJECTS = {"h11": ("0.16.0", ""), "pluggy": ("1.6.0", "src"), "itsdangerous": ("2.2.0", "src")}
TOOLS = ["rope==1.16.0", "pytest>=9,<10"]
TEST_DEPENDENCIES = ["freezegun"]
# Rewriting assertions and keeping logs would take much of the time.
PYTEST = "-m pytest -qx --tb=no --assert=plain -p no:cacheprovider -p no:logging"


def environment(scratch):
    """The Python that runs rope and the subjects."""
    folder = scratch / "python-tools"
    if not folder.exists():
        subprocess.run(["uv", "venv", "-q", "--seed", folder], check=True)
    install = ["uv", "pip", "install", "-q", "--python", folder, *TOOLS, *TEST_DEPENDENCIES]
    subprocess.run(install, check=True)
    return folder / "bin/python"


def unpacked(scratch, python, name, version):
    """A release's source distribution, which has its tests."""
    root = scratch / f"{name}-{version}"
    if not root.exists():
        download = [python, "-m", "pip", "download", "-q", "--no-deps", "--no-binary", name]
        subprocess.run([*download, "--dest", scratch, f"{name}=={version}"], check=True)
        with tarfile.open(f"{root}.tar.gz") as archive:
            archive.extractall(scratch, filter="data")
    return root


class PythonPackage:
    def __init__(self, name, scratch):
        version, folder = SUBJECTS[name]
        self.name, self.python = name, environment(scratch)
        self.root = unpacked(scratch, self.python, name, version)
        self._base = self.root / folder
        self._at_first = None

    def movable_files(self):
        files = (self._base / self.name).glob("*.py")
        return [one.relative_to(self.root).as_posix() for one in files if one.stem[:2] != "__"]

    def definitions(self):
        trees = {file: ast.parse((self.root / file).read_bytes()) for file in self.movable_files()}
        return {file: _defined_once(tree) for file, tree in trees.items()}

    def faults(self):
        found = self.static_faults()
        if self._at_first is None:
            self._at_first = found
            assert not self._failures(), f"the tests of {self.name} fail before any move"
            return found
        # The tests are slow, and add nothing once another judge has found a fault.
        return found if found - self._at_first else found | self._failures()

    def static_faults(self):
        files = sorted((self._base / self.name).rglob("*.py"))
        texts = [file.read_text("utf-8") for file in files]
        lines = [line for text in texts for line in _warnings_in(text)]
        paths = (file.relative_to(self._base).with_suffix("").parts for file in files)
        modules = [
            ".".join(path).removesuffix(".__init__") for path in paths if "tests" not in path
        ]
        # Loading the standard library once makes each fork quick.
        imported = set(re.findall(r"^(?:from|import) ([\w.]+)", "\n".join(texts), re.MULTILINE))
        standard = [name for name in imported if name.split(".")[0] in sys.stdlib_module_names]
        lines += self._run(HERE / "import_first.py", ",".join(standard), *modules).splitlines()
        return {f"{line} ({n + 1})" for line, count in Counter(lines).items() for n in range(count)}

    def import_lines(self, file, text):
        try:
            nodes = filter(_only_imports, ast.walk(ast.parse(text)))
        except SyntaxError:
            return set()
        return {line for node in nodes for line in range(node.lineno - 1, node.end_lineno)}

    def _failures(self):
        output = self._run(*PYTEST.split())
        failures = set(re.findall(r"^(?:FAILED|ERROR) \S+", output, re.MULTILINE))
        return failures if failures or " passed" in output else {"the tests did not run"}

    def _run(self, *arguments):
        env = os.environ | {"PYTHONPATH": str(self._base), "PYTHONDONTWRITEBYTECODE": ""}
        command = [self.python, "-P", *arguments]
        return subprocess.run(
            command, cwd=self.root, env=env, capture_output=True, text=True
        ).stdout


@cache
def _warnings_in(text):
    """What pyflakes says, without the names of modules, which a sound move changes."""
    try:
        messages = Checker(ast.parse(text)).messages
    except SyntaxError as error:
        return [f"syntax: {error.msg}"]
    found = []
    for message in messages:
        kind = type(message).__name__
        words = () if kind == "ImportStarUsed" else message.message_args[:1]
        # pyflakes cannot see what is used through `globals()`.
        if kind != "UnusedImport" or "globals()" not in text:
            found.append(" ".join(["pyflakes:", kind, *(str(w).rpartition(".")[2] for w in words)]))
    return found


def _defined_once(tree):
    """A bare name does not address a function that has overloads."""
    return [name for name, count in Counter(_defined(tree)).items() if count == 1]


def _defined(tree):
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if isinstance(target, ast.Name) and not target.id.startswith("__"):
                yield target.id


def _only_imports(node):
    if isinstance(node, ast.If | ast.Try):
        return any(map(_only_imports, node.body))
    return isinstance(node, ast.Import | ast.ImportFrom)


@contextmanager
def rope(_):
    def mover(package, call):
        command = [package.python, "-P", HERE / "rope_mover.py", package.root, json.dumps(call)]
        done = subprocess.run(command, capture_output=True, text=True)
        refused = {0: None, 3: "refused"}.get(done.returncode, "crashed")
        return sweep.Reply(refused, message=(done.stdout + done.stderr).strip().split("\n")[-1])

    yield mover


if __name__ == "__main__":
    packages = {name: partial(PythonPackage, name) for name in SUBJECTS}
    raise SystemExit(sweep.main(packages, {"rope": rope}))
