"""Replacing a file's bytes."""

import mmap
from itertools import product
from random import Random

import pytest

from tephra import system
from tephra.workspace import disk
from tephra.workspace.join_in_blocks import join_in_blocks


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


@pytest.mark.parametrize("size", [0, 2**22, 2**22 + 1, 2**23 + 5])
def test_a_file_that_is_synced_in_stages_is_whole(project, size):
    data = Random(size).randbytes(size)
    replacement = disk.Replacement(project / "a", "a", None, data, umask=0)
    replacement.stage()
    replacement.publish()
    assert project.snapshot() == {"a": data}


def test_parts_are_joined_whole_wherever_their_blocks_end():
    data = memoryview(Random(1).randbytes(2**18))
    for sizes in product([0, 1, 2**13, 2**16, 2**17 + 1], repeat=3):
        parts = [data[start : start + size] for start, size in enumerate(sizes)]
        assert join_in_blocks(parts) == b"".join(parts)
