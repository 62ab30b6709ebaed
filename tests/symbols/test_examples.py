"""The example at the top of each language's module: before on the left, after on the right."""

import inspect
import re
from textwrap import dedent

import pytest

from tephra.syntax.languages import LANGUAGES


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.name)
def test_the_example_holds(scene, call, language):
    title, example, *_ = inspect.getmodule(language).__doc__.rstrip().split("\n\n")
    name, other = re.search(r"Moving `(.+)` after `(.+)`:", title).groups()
    rows = [re.split(r" \|(?: |$)", row) for row in example.split("\n")]
    before, after = (dedent("".join(f"{row[side].rstrip()}\n" for row in rows)) for side in (0, 1))
    file = f"a{language.suffixes[0]}"
    scene.write(file, before)
    call("move", file=file, ranges=[{"symbol": name}], to={"after_symbol": other})
    assert scene.text(file) == after
