"""Imports each module of a package first. A script for the subjects' own environment.

Usage: import_first.py PRELOAD MODULE..., where PRELOAD lists modules of the standard library, with
commas. Prints a line for each import that fails.
"""

import gc
import os
import sys
from contextlib import suppress
from importlib import import_module


def import_first(module):
    """Each import gets a process of its own, forked from one that never imports the package."""
    if os.fork() == 0:
        try:
            import_module(module)
        except BaseException as error:
            print(f"import: {type(error).__name__}: {str(error).partition(' (/')[0]}", flush=True)
        os._exit(0)
    os.wait()


if __name__ == "__main__":
    gc.disable()
    for name in sys.argv[1].split(","):
        with suppress(ImportError):
            import_module(name)
    for module in sys.argv[2:]:
        import_first(module)
