"""Python's own `ast` judges moves in real modules."""

import ast
import random
import sysconfig
from collections import Counter
from pathlib import Path

import pytest

LIBRARY = Path(sysconfig.get_path("stdlib"))
MODULES = "argparse calendar configparser dataclasses difflib enum fractions ftplib functools "
MODULES += "ipaddress pathlib pprint statistics tempfile textwrap threading zipimport"
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def definitions(scope):
    """Those whose name is defined once in the scope."""
    names = Counter(
        getattr(node, "name", None) or (isinstance(node, ast.Name) and node.id)
        for statement in scope.body
        for node in ([statement] if isinstance(statement, DEFINITIONS) else ast.walk(statement))
    )
    return [node for node in scope.body if isinstance(node, DEFINITIONS) and names[node.name] == 1]


def comments(*texts):
    lines = (line.strip() for text in texts for line in text.split("\n"))
    return Counter(line for line in lines if line.startswith("#"))


@pytest.mark.parametrize("module", MODULES.split())
def test_definitions_move_and_nothing_else_changes(scene, call, module):
    path = LIBRARY / f"{module}.py"
    source = (path if path.exists() else LIBRARY / module / "__init__.py").read_text("utf-8")
    scene.write("a.py", source)
    scene.write("b.py", "class Home:\n\tdef first(self):\n\t\tpass\n")
    trees = {name: ast.parse(scene.text(name)) for name in ("a.py", "b.py")}
    choose = random.Random(module).choice

    def pick(file):
        """A definition, its name, and the module or class that holds it."""
        classes = [node for node in definitions(trees[file]) if isinstance(node, ast.ClassDef)]
        scopes = [(trees[file], ""), *((node, f"{node.name}.") for node in classes)]
        return choose([(n, at + n.name, scope) for scope, at in scopes for n in definitions(scope)])

    moves = 0
    for _ in range(10):
        file, side = choose(["a.py", "a.py", "b.py"]), choose(["before_symbol", "after_symbol"])
        (node, name, origin), (anchor, anchor_name, destination) = pick("a.py"), pick(file)
        if len(origin.body) == 1 or anchor in ast.walk(node):
            continue
        to = {"file": file, side: anchor_name, "indent": "auto"}
        notes = call("move", file="a.py", ranges=[{"symbol": name}], to=to)["notes"]
        assert all(note.startswith("Left unresolved") for note in notes)
        moves += 1
        origin.body.remove(node)
        destination.body.insert(destination.body.index(anchor) + (side == "after_symbol"), node)
        for one, tree in trees.items():
            assert ast.dump(ast.parse(scene.text(one))) == ast.dump(tree), (name, to)
    assert moves >= 3
    assert comments(scene.text("a.py"), scene.text("b.py")) == comments(source)
