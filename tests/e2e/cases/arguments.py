"""Arguments as models really send them, and paths that are not allowed."""

import json

from tests.e2e.cases import COLOURS
from tests.support import at, lines
from tests.support.cases import Case, call, copy, cut, move, paste

ARGUMENTS = [
    Case("a misspelt flag is not ignored", COLOURS,
         [cut("a", lines(2, 2, "green"), dryRun=True)], error="invalid_argument"),
    Case("nor is a misspelt field of a range", COLOURS,
         [cut("a", lines(2, 2, "green", expectEnd="x"))], error="invalid_argument"),
    Case("a list, a number and a boolean can be JSON strings", COLOURS,
         [call("cut", file="a", dry_run="false", ranges=json.dumps(
             [{"start_line": "2", "end_line": "5", "whole_lines": "true", "expect": "green"}]))],
         {"a": "red\n"}),
    Case("strings that look like JSON stay strings", {"a": "[]\nnull\ntrue\n"},
         [cut("a", lines(1, 1, "[]", slot="7"), lines(2, 2, "null", slot="null")),
          paste("a", at(1, "true", text="{}"))],
         {"a": "{}true\n"}, slots={"7": "[]\n", "null": "null\n"}),
    Case("Gemini's own argument is not the tool's business", COLOURS,
         [cut("a", lines(2, 5, "green"), wait_for_previous=True)], {"a": "red\n"}),
    Case("null means absent", COLOURS,
         [cut("a", lines(2, 5, "green", slot=None, start_char=None), rev=None, dry_run=None)],
         {"a": "red\n"}),
    Case("a call needs at least one range", COLOURS, [cut("a")], error="invalid_argument"),
    Case("a line number must be a number", COLOURS,
         [cut("a", lines("two", 2, "green"))], error="invalid_argument"),
]  # fmt: skip

PATHS = [
    Case("a path cannot climb out of the root", COLOURS,
         [copy("../outside", lines(1, 1, "x"))], error="outside_roots"),
    Case("a missing source is not found", COLOURS,
         [copy("absent", lines(1, 1, "x"))], error="not_found"),
    Case("git's own files are not a destination", COLOURS | {".git/HEAD": "ref\n"},
         [move("a", lines(1, 1, "red"), to=at(1, "ref", file=".git/HEAD"))],
         error="permission_denied"),
    Case("nor a source to cut from, at any depth", {"sub/.git/info/exclude": "ref\n"},
         [cut("sub/.git/info/exclude", lines(1, 1, "ref"))], error="permission_denied"),
    Case("though they can be copied", {".git/HEAD": "ref\n"},
         [copy(".git/HEAD", lines(1, 1, "ref"))], slots={"default": "ref\n"}),
    Case("and names that only start alike are ordinary", {".github/.gitignore": "x\ny\n"},
         [cut(".github/.gitignore", lines(1, 1, "x"))], {".github/.gitignore": "y\n"}),
    Case("a name can hold spaces, accents and URI syntax", {"mes docs/été #1 100%.txt": "x\ny\n"},
         [cut("mes docs/été #1 100%.txt", lines(1, 1, "x"))], {"mes docs/été #1 100%.txt": "y\n"}),
]  # fmt: skip
