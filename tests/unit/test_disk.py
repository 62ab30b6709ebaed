"""Replacing a file that another program is writing to."""

import mmap

import pytest

from tephra import system
from tephra.workspace import disk


def test_a_change_that_leaves_the_file_s_times_is_found_before_any_swap(project, monkeypatch):
    (path := project / "a").write_bytes(b"aaaa")
    monkeypatch.setattr(system, "exchange", lambda *_: pytest.fail("the files were swapped"))
    with path.open("r+b") as stream, mmap.mmap(stream.fileno(), 0) as mapped:
        # Only the first write to a mapped page sets the times.
        mapped[:1] = b"b"
        replacement = disk.Replacement(path, "a", disk.read(path, "a", 100), b"ours", umask=0)
        replacement.stage()
        mapped[1:2] = b"c"
        with pytest.raises(disk.Changed):
            replacement.publish()
    assert path.read_bytes() == b"bcaa"
