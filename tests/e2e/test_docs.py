"""The calls that the manual and the server's instructions show, taken from the text itself."""

import json
import re
import subprocess
import sys
from pathlib import Path

from tephra.tools.core import TOOLS
from tests.support.agent import Refusal

ROOT = Path(__file__).parents[2]
DECODER = json.JSONDecoder()

PARSER = "class Parser:\n    def parse(self):\n        pass\n"
TOKENIZE = "def tokenize(self):\n    return []\n"
METHOD = "\n    def tokenize(self):\n        return []\n"


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def calls(text):
    """Each `tool {...}` that starts a line, with the reply after `→` if one is shown."""
    for found in re.finditer(r"^(\w+) (?=\{)", text, re.MULTILINE):
        arguments, end = DECODER.raw_decode(text, found.end())
        shown = DECODER.raw_decode(text, end + 3)[0] if text.startswith("\n→ ", end) else {}
        yield found[1], arguments, shown


def arguments_in(name):
    """The one JSON block on a page that is a call's arguments."""
    [block] = [block for block in blocks(page(name), "json") if block.startswith('{"file"')]
    return json.loads(block)


def cut_down(reply, shown):
    """`reply` without the fields that the manual leaves out."""
    if isinstance(shown, dict):
        return {key: cut_down(reply.get(key), shown[key]) for key in shown}
    if isinstance(shown, list):
        return [cut_down(*pair) for pair in zip(reply, shown, strict=True)]
    return reply


async def test_the_workflows(agent, project):
    text, header = page("docs/agents.md"), "# Copyright the authors.\n\n"
    [shop] = blocks(text, "python")
    project.write("shop.py", shop)
    project.write("header.txt", header)
    for tool, arguments, shown in calls(text):
        try:
            reply = await agent.call(tool, **arguments)
        except Refusal as refusal:
            assert "error" in shown, refusal
            reply = {"error": refusal.error}
        assert cut_down(reply, shown) == shown

    imports, load, save, total, main = shop.split("\n\n\n")
    total = total[: total.index("sum(")] + "len(items)"
    load, save = load.replace("path", "name"), save.replace("path", "name")
    save += "\n        file.flush()"
    assert project.text("prices.py") == f"{header}{total}\n"
    assert project.text("storage.py") == f"{header}{imports}\n\n\n{load}\n\n\n{save}\n"
    assert project.text("shop.py") == (
        f"{header}from prices import total\nfrom storage import load\n\n\n# Entry point.\n{main}"
    )


async def test_the_server_s_instructions(agent, project):
    by_symbol, by_text, by_lines = (arguments for _, arguments, _ in calls(TOOLS.instructions))
    project.write("a.py", f"{PARSER}\n\n{TOKENIZE}")
    project.write("lexer.py", "import re\n")
    await agent.call("move", **by_symbol)
    assert project.text("a.py") == PARSER
    assert project.text("lexer.py") == f"import re\n\n\n{TOKENIZE}"

    debug = "if DEBUG:\n    log()\n    dump(tree)\n"
    parser = "class Parser:\n    def peek(self):\n        return 1\n"
    project.write("a.py", f"import os\n{debug}f(tok_id, tok_id)\n{parser}")
    await agent.call("paste", **by_text)
    assert project.text("a.py") == (
        "import os\nimport re\nf(kind, kind)\nclass Parser:\n    def peek(self): ...\n"
    )

    parse = "def parse():\n" + "    step()\n" * 10 + "    return tree\n"
    project.write("a.py", "#\n" * 9 + parse)
    project.write("b.py", "#\n" * 3 + "def main(): ...\n")
    await agent.call("move", **by_lines)
    assert project.text("b.py") == "#\n" * 3 + parse + "def main(): ...\n"


async def test_the_readme_s_move_leaves_code_that_runs(agent, project):
    tokenize = 'def tokenize(text):\n    return re.findall(r"\\w+", text)\n'
    parse = "def parse(text):\n    return len(tokenize(text))\n"
    project.write("parser.py", f"import re\n\n\n{tokenize}\n\n{parse}")
    project.write("lexer.py", "")
    project.write(
        "main.py", 'from parser import parse, tokenize\n\nprint(parse("a b"), tokenize("c"))\n'
    )
    await agent.call("move", **arguments_in("README.md"))
    assert project.text("lexer.py") == f"import re\n\n\n{tokenize}"
    assert subprocess.check_output([sys.executable, project / "main.py"]) == b"2 ['c']\n"


async def test_the_move_by_symbol(agent, project):
    project.write("parser.py", PARSER + METHOD)
    project.write("lexer.py", "")
    await agent.call("move", **arguments_in("docs/symbols.md"))
    assert (project.text("parser.py"), project.text("lexer.py")) == (PARSER, TOKENIZE)


async def test_the_imports_page(agent, project):
    text = page("docs/imports.md")
    for block in blocks(text, "python"):
        name, _, code = block.removeprefix("# ").partition("\n")
        project.write(name, code)
    (_, first, shown), (_, second, _) = calls(text)
    [diff] = blocks(text, "diff")
    changed = re.compile(r"^[-+].*", re.MULTILINE)
    assert changed.findall(
        (await agent.call("move", **first, dry_run=True))["diff"]
    ) == changed.findall(diff)
    assert cut_down(await agent.call("move", **first), shown) == shown
    await agent.call("move", **second)
    assert subprocess.check_output([sys.executable, project / "main.py"]) == b"119.00\n"


async def test_the_tools_page(agent, project):
    project.write("new.py", "def new(): ...\n")
    await agent.copy("new.py", {"symbol": "new", "slot": "new"})
    project.write("a.py", "import os\n" + "#\n" * 6 + "def old():\n" + "    step()\n" * 4)
    project.write("b.py", "#\n#\ndef main(): ...\n")
    await agent.call("paste", **arguments_in("docs/tools.md"))
    assert project.text("a.py") == "import re\nimport os\n" + "#\n" * 6 + "def new(): ...\n"
    assert re.findall(r"def (\w+)", project.text("b.py")) == ["new", "main"]


def test_no_page_installs_the_unrelated_package():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("editors/*/README.md")]
    wrong = re.compile(r"(pipx? install|uv tool install|uvx|uv add) tephra(?![-\w])")
    assert [path.name for path in pages if wrong.search(path.read_text(encoding="utf-8"))] == []
