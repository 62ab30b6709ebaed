"""One hub and one VS Code window for all these tests. Each test has a folder in the workspace."""

import asyncio
import tempfile
from pathlib import Path

import pytest
import pytest_asyncio

from tests.editors.vscode.window import open_window
from tests.support import Agent, Hub, Project


@pytest.fixture(scope="session")
def vscode_programs(editor_program):
    return editor_program("code-server"), editor_program("chromium")


@pytest.fixture(scope="session")
def vscode_hub(vscode_programs):
    with Hub() as hub:
        yield hub.start()


@pytest.fixture(scope="session")
def vscode_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("workspace").resolve()


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def vscode_window(vscode_programs, vscode_hub, vscode_folder):
    async with open_window(*vscode_programs, vscode_hub, vscode_folder) as window:
        yield window


@pytest.fixture
def hub(vscode_hub):
    return vscode_hub


@pytest.fixture
def project(vscode_folder):
    return Project(Path(tempfile.mkdtemp(dir=vscode_folder)))


@pytest_asyncio.fixture(loop_scope="session")
async def vscode(vscode_window, project):
    vscode_window.folder = project.root
    yield vscode_window
    await vscode_window.reset()


@pytest_asyncio.fixture(loop_scope="session")
async def new_agent(vscode, hub, project):
    agents = []

    async def connect(name, *flags):
        agents.append(agent := Agent(hub, project.root, "--name", name, *flags))
        return await agent.connect()

    yield connect
    await asyncio.gather(*(agent.close() for agent in agents))


@pytest_asyncio.fixture(loop_scope="session")
async def agent(new_agent):
    return await new_agent("claude-code")
