"""`tephra demo` does the main job, and leaves nothing behind."""

import re

import pytest


@pytest.mark.parametrize("terminal", ["utf-8", "ascii"])
def test_the_demo_passes_its_own_checks(terminal, private_hub, project):
    private_hub.env |= {"TMPDIR": str(project.root), "PYTHONIOENCODING": terminal}

    demo = private_hub.run("demo", cwd=project.root)

    assert (demo.returncode, demo.stderr) == (0, ""), demo.stdout
    assert "-def parse_duration" in demo.stdout
    assert "+def parse_duration" in demo.stdout
    assert "+import re" in demo.stdout
    assert "expect_mismatch" in demo.stdout
    assert len(re.findall(r"^ +(✓|ok) ", demo.stdout, re.MULTILINE)) == 5
    retyped, sent = (int(n.replace(",", "")) for n in re.findall(r"[█#] ([\d,]+)", demo.stdout))
    assert sent < retyped / 3
    assert list(project.root.iterdir()) == []
    assert not private_hub.runtime_dir.exists(), "the demo must bring a hub of its own"
