"""Fixtures shared by every test: a hub, a project folder, agents and editors."""

import asyncio

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

pytest.register_assert_rewrite("tests.support")

from tests.support import Agent, Editor, Hub, Project  # noqa: E402
from tests.support.colleagues import COLLEAGUES, OtherAgent, OtherProgram  # noqa: E402

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
# Hypothesis draws on the constants in loaded modules, so examples would depend on the tests' order.
providers.is_local_module_file = lambda path: False


@pytest.fixture(scope="session")
def shared_hub():
    """One hub per pytest process, since each takes seconds to start."""
    with Hub() as hub:
        yield hub.start()


@pytest.fixture
def private_hub():
    """A runtime folder with no hub in it yet: call `start`, or let a relay start one."""
    with Hub() as hub:
        yield hub


@pytest.fixture
def hub(request):
    """The hub that agents and editors join: the private one if the test asks for it."""
    private = "private_hub" in request.fixturenames
    return request.getfixturevalue("private_hub" if private else "shared_hub")


@pytest.fixture
def project(tmp_path):
    """An empty project folder. Its parent, `tmp_path`, lies outside the agent's roots."""
    return Project(tmp_path / "project")


@pytest.fixture
async def new_agent(hub, project):
    """`await new_agent("--read-only", era="handshake")` connects one more agent."""
    agents = []

    async def connect(*flags, cwd=project.root, **options):
        agents.append(agent := Agent(hub, cwd, *flags, **options))
        return await agent.connect()

    yield connect
    await asyncio.gather(*(agent.close() for agent in agents))


@pytest.fixture
async def new_editor(hub, project):
    """`await new_editor(NEOVIM, encoding="utf-8")` connects one more editor."""
    editors = []

    async def connect(*profile, folder=project.root, kind=Editor, **options):
        editors.append(editor := kind(hub, folder, *profile, **options))
        return await editor.connect()

    yield connect
    await asyncio.gather(*(editor.close() for editor in editors))


@pytest.fixture
async def agent(new_agent):
    return await new_agent()


@pytest.fixture
async def editor(new_editor):
    return await new_editor()


@pytest.fixture(params=COLLEAGUES)
def new_colleague(request, project, new_agent, new_editor):
    """`await new_colleague("a")` is someone else at work on a file, of each kind in turn."""

    async def arrive(name):
        if request.param == "a human":
            return await (await new_editor()).open(name)
        if request.param == "another agent":
            return OtherAgent(project, name, await new_agent())
        return OtherProgram(project, name)

    return arrive
