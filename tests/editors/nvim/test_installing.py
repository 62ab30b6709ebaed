"""The manual's specs for plugin managers, as pasted, and what `doctor` says of them."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.machine import Machine

ROOT = Path(__file__).parents[3]
LAZY, LAZY_COPY, PACK, RUNTIME_PATH = re.findall(
    r"```lua\n(.*?)```", (ROOT / "docs" / "setup.md").read_text(encoding="utf-8"), re.DOTALL
)
CHECK = """
local hub = require("tephra.hub")
local connected = vim.wait(50000, function() return hub.state() == "connected" end)
local help = pcall(vim.cmd.help, "tephra-settings")
io.write(("connected %s, command %d, help %s"):format(connected, vim.fn.exists(":Tephra"), help))
"""
WORKING = "connected true, command 2, help true"


def with_lazy(spec=""):
    return f'require("lazy").setup({{ {spec} }})\n'


@pytest.fixture
def machine(tmp_path, hub, project, editor_program):
    machine = Machine(tmp_path, hub, project)
    machine.install("nvim", editor_program("nvim"))
    machine.env["PATH"] += os.pathsep + os.path.dirname(shutil.which("git"))
    stand_in = Path(__file__).with_name("lazy_stand_in.lua").read_text()
    machine.home.write(".config/nvim/lua/lazy.lua", stand_in)
    return machine


@pytest.fixture
def clone(machine):
    """A repository of what Neovim reads of this one, with uncommitted work."""
    folder = machine.home / "src" / "tephra"
    for name in ("lua", "plugin", "editors/nvim"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("tags"))
    for words in ("init -q -b main", "add --all", "-c user.name=a -c user.email=a@b commit -qm c"):
        subprocess.run(["git", *words.split()], cwd=folder, env=machine.env, check=True)
    return folder


def configure(machine, init):
    machine.home.write(".config/nvim/init.lua", init)


def start(machine):
    script = machine.home.write("check.lua", CHECK)
    result = machine.run("--headless", "a.txt", "-S", script, "-c", "qall!", program="nvim")
    assert not re.search(r"E\d+:|Error", result.stderr), result.stderr
    return result.stdout


@pytest.mark.parametrize(
    "init",
    [with_lazy(LAZY), PACK, RUNTIME_PATH, with_lazy() + RUNTIME_PATH],
    ids=["lazy", "pack", "runtime path", "runtime path after lazy"],
)
def test_each_spec_works_as_pasted(machine, clone, init):
    if init == PACK and "NVIM v0.11" in machine.run("--version", program="nvim").stdout:
        pytest.skip("vim.pack came with Neovim 0.12")
    configure(machine, init.replace("URL", clone.as_uri()))
    assert start(machine) == WORKING


def test_setup_starts_the_plugin_where_neovim_would_not(machine, clone):
    configure(machine, with_lazy() + RUNTIME_PATH.replace("src/tephra", "src/tephra/editors/nvim"))
    assert start(machine) == "connected true, command 2, help false"


def test_a_copy_that_lazy_hides_is_found_out_and_the_fix_works(machine):
    configure(machine, with_lazy())
    said = machine.setup("nvim")
    assert "does not load the plugin" in said
    doctor = machine.run("doctor")
    assert doctor.returncode == 1
    [spec] = re.findall(r"FAIL  Neovim +Neovim does not load.*\n +Fix: .*?: (.*)", doctor.stdout)
    assert spec in said
    for fix in (spec, LAZY_COPY):
        configure(machine, with_lazy(fix))
        assert start(machine) == WORKING
    assert "Neovim loads the plugin" in machine.setup("nvim")


def test_the_check_sees_a_manager_s_late_plugin_and_starts_no_hub(machine, clone, tmp_path):
    late = LAZY.replace("URL", clone.as_uri()).replace("lazy = false", 'event = "VeryLazy"')
    configure(machine, with_lazy(late))
    machine.env["TEPHRA_RUNTIME_DIR"] = str(tmp_path / "run")
    assert re.search(r"nvim +yes +yes", machine.setup())
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("init", "said"),
    [
        ("", "Neovim loads the plugin from"),
        ("vim.go.loadplugins = false", "Add to the end of init.lua: vim.opt.runtimepath"),
        ("require('tephra').setup({ command = '/no/tephra' })", "will not find `/no/tephra`"),
        ("os.exit(1)", "did not finish starting"),
    ],
)
def test_setup_says_what_neovim_says(machine, init, said):
    configure(machine, init)
    assert said in machine.setup("nvim")
