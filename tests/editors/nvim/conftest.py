import pytest

pytest.register_assert_rewrite("tests.editors.nvim.neovim")

from tests.editors.nvim.neovim import Neovim  # noqa: E402


@pytest.fixture
async def new_nvim(editor_program, hub, project):
    """`await new_nvim("a.txt")` starts one more Neovim. It may not be connected yet."""
    program, started = editor_program("nvim"), []

    async def start(*arguments, kind=Neovim, **options):
        started.append(nvim := kind(program, hub, project.root, *arguments, **options))
        return await nvim.start()

    yield start
    for nvim in started:
        await nvim.close()


@pytest.fixture
async def nvim(new_nvim):
    """Neovim with the plugin and no configuration. It must end with no error and no prompt."""
    nvim = await (await new_nvim()).connected()
    yield nvim
    assert await nvim.mode() != "r"
    assert await nvim.eval("v:errmsg") == ""
    assert not [notice for notice in await nvim.notices() if "Internal error" in notice]


@pytest.fixture
async def agent(new_agent):
    return await new_agent("--name", "claude-code")
