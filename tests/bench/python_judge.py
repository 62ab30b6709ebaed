"""Imports each module first, and runs pyflakes. A script for the subjects' own environment.

Usage: python_judge.py FOLDER PACKAGE, where FOLDER holds the package. Prints one fault a line.
"""

import ast
import gc
import importlib
import os
import sys
from contextlib import suppress
from pathlib import Path

from pyflakes.checker import Checker


def import_first(module):
    """Each import gets a process of its own, forked from one that never imports the package."""
    if os.fork() == 0:
        try:
            importlib.import_module(module)
        except BaseException as error:
            print(f"import: {type(error).__name__}: {str(error).partition(' (/')[0]}", flush=True)
        os._exit(0)
    os.wait()


def main(folder, package):
    gc.disable()
    sys.path.insert(0, folder)
    files = sorted(Path(folder, package).rglob("*.py"))
    for file in files:
        try:
            tree = ast.parse(file.read_bytes())
        except SyntaxError as error:
            print(f"syntax: {error.msg}", flush=True)
            continue
        for message in Checker(tree, str(file)).messages:
            # An import's module changes with a sound move, so only its name is kept.
            words = tuple(str(word).rpartition(".")[2] for word in message.message_args)
            print(f"pyflakes: {type(message).__name__} {words[:1]}", flush=True)
        # Loading the standard library once makes each fork quick.
        for node in tree.body:
            for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
                name = getattr(node, "module", alias.name) or ""
                if not getattr(node, "level", 0) and name.split(".")[0] in sys.stdlib_module_names:
                    with suppress(ImportError):
                        importlib.import_module(name)
    for file in files:
        parts = file.relative_to(folder).with_suffix("").parts
        if parts[-1] != "__main__" and "tests" not in parts:
            import_first(".".join(parts).removesuffix(".__init__"))


if __name__ == "__main__":
    main(*sys.argv[1:])
