"""The sweep for JavaScript and TypeScript: `python -m tests.bench.sweep_script SCRATCH`."""

import hashlib
import json
import os
import re
import shutil
import subprocess
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from tests.bench import sweep
from tests.support.typescript import tsc

_HERE = Path(__file__).parent / "script"
_SUFFIXES = (".ts", ".js")
_TOOLS = ("typescript@5.9.3", "@types/node@22.10.2", "expect@29.7.0")


class TypeScript:
    def __init__(self, root):
        command = ["node", _HERE / "typescript.cjs", root]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def __call__(self, *request):
        print(json.dumps(request), file=self._process.stdin, flush=True)
        reply = json.loads(self._process.stdout.readline())
        if "error" in reply:
            raise RuntimeError(reply["error"])
        return reply["result"]


class Package:
    """A release from the registry, cut down to its sources and tests."""

    name: str
    version: str
    dependencies = ()
    # Globs of the files that code moves between.
    sources: tuple
    # Files that stay where they are, and whose exports must all remain.
    entries: tuple

    def __init__(self, scratch):
        home = scratch / self.name
        self.root, self.built = home / "package", home / "built"
        wanted = [f"released@npm:{self.name}@{self.version}", *_TOOLS, *self.dependencies]
        if not (home / "node_modules").exists():
            install = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", home]
            subprocess.run([*install, *wanted], check=True)
        shutil.rmtree(self.root, ignore_errors=True)
        self.prepare(home / "node_modules/released")
        self.typescript = TypeScript(self.root)
        self._exports = set(self.typescript("exports", self.entries))
        self._known = self._static_faults()

    def prepare(self, released):
        raise NotImplementedError

    def run_time_faults(self):
        raise NotImplementedError

    def counts(self, code):
        """Whether an error of tsc's is a fault."""
        return True

    def files(self):
        found = {path for pattern in self.sources for path in self.root.glob(pattern)}
        return sorted(path.relative_to(self.root).as_posix() for path in found)

    def lines(self, file):
        """The line of each definition, by the name that a range gives it."""
        found = self.typescript("definitions", file)
        counts = Counter(name for name, _ in found)
        return {f"{name}@{line}" if counts[name] > 1 else name: line for name, line in found}

    def definitions(self):
        return {file: list(lines) for file in self.files() if (lines := self.lines(file))}

    def movable_files(self):
        return [file for file in self.files() if file not in self.entries]

    def import_lines(self, file, text):
        """With the directive that a new file takes over from its source."""
        strict = {0} if text.startswith("'use strict'") else set()
        return strict.union(
            self.typescript("importLines", file, text) if file.endswith(_SUFFIXES) else ()
        )

    def faults(self):
        """Movers often agree, and runs repeat, so a verdict is kept under a digest of the files."""
        digest = hashlib.sha256()
        for path in filter(Path.is_file, [*sorted(_HERE.iterdir()), *sorted(self.root.rglob("*"))]):
            digest.update(
                os.fsencode(path.name if path.parent == _HERE else path) + path.read_bytes()
            )
        verdict = self.root.with_name("verdicts") / digest.hexdigest()
        if not verdict.exists():
            verdict.parent.mkdir(exist_ok=True)
            verdict.write_text(json.dumps(sorted(self._judge())))
        return set(json.loads(verdict.read_text()))

    def _static_faults(self):
        """The same run of tsc compiles the package."""
        shutil.rmtree(self.built / "src", ignore_errors=True)
        errors = re.findall(r"error TS(\d+): (.*)", tsc(self.root, "--singleThreaded").stdout)
        faults = {f"TS{code} {text}" for code, text in errors if self.counts(int(code))}
        lost = self._exports.difference(self.typescript("exports", self.entries))
        return faults | {f"lost {export}" for export in lost}

    def _judge(self):
        faults = self._static_faults()
        # One fault is enough to call a move broken, and running the package is the slow part.
        return faults if faults - self._known else faults | self.run_time_faults()

    def write(self, file, **content):
        (self.root / file).write_text(json.dumps(content, indent=2) + "\n")


class Rxjs(Package):
    """250 files behind barrels, compiled to CommonJS. The release has no tests."""

    name, version = "rxjs", "7.8.2"
    sources = ("src/internal/**/*.ts",)
    entries = tuple(
        f"src/{folder}index.ts"
        for folder in ("", "ajax/", "fetch/", "operators/", "testing/", "webSocket/")
    )

    def prepare(self, released):
        skipped = shutil.ignore_patterns("*.json", "*.js", "umd.ts")
        shutil.copytree(released / "src", self.root / "src", ignore=skipped)
        self.write("package.json", name=self.name, main="src/index.ts")
        options = {"strict": True, "target": "es2020", "module": "commonjs", "types": []}
        options |= {"lib": ["esnext", "dom"], "skipLibCheck": True, "rootDir": "src"}
        options |= {"outDir": str(self.built / "src")}
        self.write("tsconfig.json", compilerOptions=options, include=["src"])

    def run_time_faults(self):
        loaded = _node(_HERE / "load_each.cjs", *self.built.rglob("*.js"))
        return set(loaded.stdout.splitlines()) | _errors(loaded)


class Zod(Package):
    """ES modules with `.js` specifiers, namespaces and `export *`."""

    name, version = "zod", "3.25.76"
    sources = ("src/*.ts", "src/helpers/*.ts", "src/locales/*.ts")
    entries = ("src/index.ts",)

    def prepare(self, released):
        skipped = shutil.ignore_patterns(
            "benchmarks", "language-server.*", "standard-schema.test.*"
        )
        shutil.copytree(released / "src/v3", self.root / "src", ignore=skipped)
        exports = {"./v3": "./src/index.ts"}
        self.write("package.json", name=self.name, type="module", exports=exports)
        options = {"strict": True, "target": "es2020", "module": "nodenext", "types": ["node"]}
        options |= {"skipLibCheck": True, "rootDir": "src", "outDir": str(self.built / "src")}
        self.write("tsconfig.json", compilerOptions=options, include=["src"])
        self.built.mkdir(exist_ok=True)
        manifest = {"name": self.name, "type": "module", "exports": {"./v3": "./src/index.js"}}
        (self.built / "package.json").write_text(json.dumps(manifest))
        vitest = released.parent / "vitest"
        vitest.mkdir(exist_ok=True)
        shutil.copy(_HERE / "vitest.mjs", vitest)
        (vitest / "package.json").write_text('{"main": "vitest.mjs", "types": "index.d.ts"}')
        (vitest / "index.d.ts").write_text("export const test: any, expect: any;\n")

    def run_time_faults(self):
        tests = sorted(self.built.glob("src/tests/*.test.js"))
        modules = [path for path in self.built.rglob("*.js") if path.parent.name != "tests"]
        return _load_first(modules) | _run_tests(tests)


class FindMyWay(Package):
    """CommonJS."""

    name, version = "find-my-way", "9.3.0"
    dependencies = ("proxyquire@2.1.3", "rfdc@1.4.1")
    sources = ("index.js", "lib/**/*.js")
    entries = ("index.js",)

    def prepare(self, released):
        skipped = shutil.ignore_patterns(
            "*.ts", "benchmark", "example.js", "node_modules", "server.test.js"
        )
        shutil.copytree(released, self.root, ignore=skipped)
        options = {"checkJs": True, "noEmit": True, "target": "es2022", "module": "commonjs"}
        options |= {"skipLibCheck": True, "types": ["node"], "maxNodeModuleJsDepth": 0}
        self.write("tsconfig.json", compilerOptions=options, include=["index.js", "lib", "test"])

    def counts(self, code):
        """The code has no types, so only errors of syntax, names and modules do."""
        return code < 2000 or code in (2300, 2304, 2305, 2306, 2307, 2448, 2451, 2459, 2552, 2724)

    def run_time_faults(self):
        modules = [self.root / file for file in self.files()]
        return _load_first(modules) | _run_tests(sorted(self.root.glob("test/*.test.js")))


@contextmanager
def typescript(_):
    """TypeScript's "Move to file" and `getEditsForFileRename`."""

    def mover(package, call):
        file, to = call["file"], call["to"]["file"]
        try:
            if "ranges" in call:
                line = package.lines(file)[call["ranges"][0]["symbol"]]
                refusal = package.typescript("move", file, line, to)
            else:
                refusal = package.typescript("rename", file, to)
        except RuntimeError as error:
            refusal = str(error)
        return sweep.Reply(refusal and "refused", message=refusal or "")

    yield mover


def _node(*arguments):
    return subprocess.run(["node", *arguments], capture_output=True, text=True, timeout=600)


def _errors(process):
    named = re.search(r"(?m)^\w*Error\b.*", process.stderr)
    return {named[0] if named else "node failed"} if process.returncode else set()


def _load_first(modules):
    """Node only warns when a cycle hands out exports that are not there yet."""
    processes = [_node(module) for module in modules]
    warned = {"read an unfinished module" for one in processes if "circular" in one.stderr}
    return warned.union(*map(_errors, processes))


def _run_tests(files):
    imports = "".join(f"import {json.dumps(file.as_uri())};" for file in files)
    ran = _node("--test-reporter=tap", "--input-type=module", "--eval", imports)
    failed = set(re.findall(r"(?m)^\s*not ok \d+ - (.*)", ran.stdout))
    passed = re.search(r"(?m)^# pass (\d+)", ran.stdout)
    return failed | {f"{passed[1] if passed else 'no'} tests passed"}


if __name__ == "__main__":
    packages = {package.name: package for package in (Rxjs, Zod, FindMyWay)}
    raise SystemExit(sweep.main(packages, {"typescript": typescript}))
