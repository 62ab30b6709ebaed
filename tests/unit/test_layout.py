"""The shape of the source, beyond the layers that import-linter holds."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

import tephra

MAP = Path(__file__).parents[2] / "docs" / "architecture.md"
# The package may be installed, with no sources beside the tests.
PACKAGE = Path(tephra.__file__).parent


def test_no_modules_import_each_other():
    graph = grimp.build_graph("tephra", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)


def test_the_map_names_every_module():
    page = MAP.read_text()
    named = {name.split("/")[-1] for name in re.findall(r"`([\w/]+?)/?`", page)}
    listed_elsewhere = {"languages", "demo"}
    modules = [path for path in PACKAGE.rglob("*.py") if not path.stem.startswith("_")]
    missing = [one for one in modules if one.stem not in named]
    assert [one for one in missing if one.parent.name not in listed_elsewhere] == []


def test_the_map_names_no_module_that_is_gone():
    page = MAP.read_text()
    rows = re.findall(r"^\| (`.*?) \|", page.partition("## Map")[2].partition("## Glos")[0], re.M)
    named = {name.split("/")[-1] for name in re.findall(r"`([\w/]+?)/?`", " ".join(rows))}
    assert named - {path.stem for path in PACKAGE.rglob("*")} == set()


def test_nothing_below_the_tools_words_an_error():
    below = ("engine", "workspace", "imports", "syntax", "text")
    sources = [one for name in below for one in (PACKAGE / name).rglob("*.py")]
    assert [one for one in sources if "TephraError" in one.read_text(encoding="utf-8")] == []


def test_rapidfuzz_is_imported_only_by_its_top():
    """Two threads that enter it by different modules can each find the other's half loaded."""
    sources = PACKAGE.rglob("*.py")
    assert [one for one in sources if "rapidfuzz." in one.read_text(encoding="utf-8")] == []
