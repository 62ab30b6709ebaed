"""Every refusal of the lower layers has words, even those that are hard to bring about."""

import dataclasses

import pytest

from tephra.syntax import refusals as syntax
from tephra.tools.wording.refusals import explain
from tephra.workspace import refusals as files

FAMILIES = {files.DiskError, files.NotText, files.InDoubt, syntax.UnclearName}
SAMPLES = {
    "names": ["odd{0}.py"],
    "files": ["odd{0}.py", "b.py"],
    "name": "odd{0}.py",
    "file": "odd{0}.py",
    "character": "é",
    "size": 2,
    "limit": 1,
    "line": 3,
    "count": 1,
    "how": "hung",
    "doubt": syntax.Doubt("error", 4),
    "candidates": [syntax.Candidate("f", 1, 2)],
}


def kinds(base):
    return [found for one in base.__subclasses__() for found in (one, *kinds(one))]


KINDS = [*kinds(files.FileRefusal), *kinds(syntax.SyntaxRefusal)]


@pytest.mark.parametrize("kind", [one for one in KINDS if one not in FAMILIES])
def test_it_becomes_a_sentence_that_names_its_file(kind):
    samples = SAMPLES | ({"limit": "depth"} if kind is syntax.BeyondParser else {})
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    given = {field.name: samples.get(field.name, "x") for field in fields}
    error = explain(kind(**given))
    assert error.message.endswith(".")
    assert ("odd{0}.py" in error.message) == ("odd{0}.py" in str(given))
    assert (error.code == "outcome_unknown") == issubclass(kind, files.InDoubt)
