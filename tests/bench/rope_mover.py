"""Makes one `move` call through rope. A script for an environment that has it.

Usage: rope_mover.py ROOT CALL, where CALL is JSON. A refusal is printed, with exit status 3.
"""

import ast
import json
import re
import sys
from pathlib import PurePosixPath

from rope.base.exceptions import RopeError
from rope.base.project import Project
from rope.refactor.move import create_move
from rope.refactor.rename import Rename


def offset_of(text, name):
    """Where the top level first defines a name."""
    for node in ast.parse(text).body:
        targets = getattr(node, "targets", [getattr(node, "target", None)])
        if name in (getattr(node, "name", None), *(getattr(one, "id", None) for one in targets)):
            start = sum(len(line) + 1 for line in text.split("\n")[: node.lineno - 1])
            return re.compile(rf"\b{name}\b").search(text, start).start()
    raise LookupError(name)


def move(project, call):
    source, to = project.get_file(call["file"]), PurePosixPath(call["to"]["file"])
    if "ranges" in call:
        destination = project.get_file(str(to))
        mover = create_move(project, source, offset_of(source.read(), call["ranges"][0]["symbol"]))
        is_new = not destination.exists()
        if is_new:
            destination.create()
        try:
            project.do(mover.get_changes(destination))
        except Exception:
            if is_new:
                destination.remove()
            raise
        return
    project.do(Rename(project, source).get_changes(to.stem))
    renamed = project.get_file(str(PurePosixPath(call["file"]).with_name(to.name)))
    if renamed.path != str(to):
        project.do(create_move(project, renamed).get_changes(project.get_folder(str(to.parent))))


if __name__ == "__main__":
    try:
        move(Project(sys.argv[1], ropefolder=None), json.loads(sys.argv[2]))
    except RopeError as error:
        print(error)
        sys.exit(3)
