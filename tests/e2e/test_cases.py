"""Every table of edits gives the same text on disk, in each editor, and by each way in."""

import shutil

import pytest

from tests.e2e.cases.addresses import ANCHORS, POSITIONS
from tests.e2e.cases.arguments import ARGUMENTS, PATHS
from tests.e2e.cases.by_text import BY_TEXT
from tests.e2e.cases.edits import LAST_LINES, MOVES, PASTES, SLOTS
from tests.e2e.cases.raw_bytes import RAW_BYTES
from tests.support import NEOVIM, VS_CODE, Project
from tests.support.cases import check
from tests.support.ways_in import HttpServer, ShellAgent

EVERYWHERE = [*POSITIONS, *ANCHORS, *SLOTS, *PASTES, *MOVES, *LAST_LINES, *ARGUMENTS, *PATHS]
EVERYWHERE += BY_TEXT

# A refusal never reaches the editor, so one editor is enough for those.
ACCEPTED = [case for case in EVERYWHERE if case.error is None]


@pytest.mark.parametrize("case", [*EVERYWHERE, *RAW_BYTES], ids=str)
async def test_on_disk(case, project, agent):
    await check(case, project, agent)


@pytest.mark.parametrize("case", EVERYWHERE, ids=str)
async def test_in_vs_code(case, project, new_agent, new_editor):
    await check(case, project, await new_agent(era="handshake"), await new_editor(VS_CODE))


@pytest.mark.parametrize("case", ACCEPTED, ids=str)
async def test_in_neovim(case, project, agent, new_editor):
    await check(case, project, agent, await new_editor(NEOVIM, encoding="utf-8"))


@pytest.fixture(scope="module")
def http(shared_hub, tmp_path_factory):
    """One server, and so one root, for all cases: each takes a second to start."""
    root = tmp_path_factory.mktemp("http")
    with HttpServer(shared_hub, root) as server:
        yield server, root


@pytest.mark.parametrize("case", [*EVERYWHERE, *RAW_BYTES], ids=str)
async def test_over_http(case, http):
    server, root = http
    shutil.rmtree(root)
    async with server.agent() as agent:
        await check(case, Project(root), agent)


@pytest.mark.parametrize("case", [*EVERYWHERE, *RAW_BYTES], ids=str)
async def test_from_the_shell(case, hub, project):
    await check(case, project, ShellAgent(hub, project.root))
