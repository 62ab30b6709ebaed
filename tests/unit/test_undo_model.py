"""Two agents, a human and other programs, with undo and redo in any order. See `marked_lines`."""

import pytest

from tests.unit.marked_lines import World


@pytest.mark.parametrize("seed", range(12))
async def test_no_line_is_lost_doubled_or_joined(tmp_path, seed):
    world = World(tmp_path.resolve(), seed)
    await world.run(100)
    assert world.tally["undos"] - world.tally["refused"] >= 5
