"""A real hub whose disk ignores letter case and Unicode normalisation, as that of macOS does."""

import os
import sys
import unicodedata

from tephra.cli import main

LISTDIR, LSTAT = os.listdir, os.lstat
# The calls that take paths, and how many each takes.
CALLS = dict.fromkeys(("stat", "lstat", "open", "listdir", "scandir", "access", "readlink"), 1)
CALLS |= dict.fromkeys(("chmod", "mkdir", "rmdir", "unlink"), 1) | {"rename": 2, "replace": 2}


def key(name):
    return unicodedata.normalize("NFC", name).lower()


def found(path):
    try:
        LSTAT(path)
    except OSError:
        folder, name = os.path.split(path)
        folder = found(folder)
        try:
            name = next((one for one in LISTDIR(folder) if key(one) == key(name)), name)
        except OSError:
            return path
        return os.path.join(folder, name)
    return path


def folding(call, count):
    def is_path(value):
        return isinstance(value, str | os.PathLike) and os.path.isabs(value)

    def folded(*arguments, **options):
        paths = [found(os.fspath(one)) if is_path(one) else one for one in arguments[:count]]
        return call(*paths, *arguments[count:], **options)

    return folded


if __name__ == "__main__":
    for name, count in CALLS.items():
        setattr(os, name, folding(getattr(os, name), count))
    sys.argv[1:] = ["hub", "--idle-timeout", "inf"]
    main()
