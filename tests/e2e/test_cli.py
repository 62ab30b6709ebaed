"""The commands that people type."""

import json
import subprocess
import sys

import pytest

from tephra import __version__
from tests.support import TEPHRA, lines
from tests.support.hub import on_a_terminal
from tests.support.raw import RawRelay, StandInHub

HOSTILE = "[red]x[/] :smile: \x1b]0;title\x07\u202e"
SPELLED_OUT = r"[red]x[/] :smile: \x1b]0;title\x07\u202e"


def test_help_and_version(private_hub):
    listed = private_hub.run("--help").stdout
    for_agents = ("mcp", "call", "move")
    for command in (
        *for_agents,
        "lsp",
        "hub",
        "status",
        "stop",
        "log",
        "diff",
        "undo",
        "demo",
        "setup",
        "doctor",
    ):
        assert f"\n  {command} " in listed
        assert f"Usage: tephra {command}" in private_hub.run(command, "--help").stdout
    assert private_hub.run("--version").stdout == f"tephra {__version__}\n"
    as_module = subprocess.check_output([sys.executable, "-m", "tephra", "--version"], text=True)
    assert as_module == f"tephra {__version__}\n"


def test_with_no_hub_nothing_is_started_or_made(private_hub):
    assert private_hub.status() == {"hub": None, "agents": [], "editors": []}
    assert json.loads(private_hub.run("log", "--json").stdout) == {"operations": []}
    for command in ("status", "log", "stop"):
        result = private_hub.run(command)
        assert (result.returncode, result.stdout[:17]) == (0, "No hub is running")
    assert not private_hub.runtime_dir.exists()


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["mcp", "--rot", "."], "--root"),
        (["mcp", "--root"], "requires an argument"),
        (["mcp", "--root", "missing"], "No such file"),
        (["mcp", "--root", __file__], "Not a directory"),
        (["mcp", "--root="], "empty"),
        (["mcp", "--tools", "core,nope"], "'nope'"),
        (["mcp", "--max-file-size", "0"], "above zero"),
        (["mcp", "--max-file-size=1e3"], "whole number"),
        (["mcp", "--name", "a\nb"], "one line"),
        (["mcp", "--read-only=no"], "does not take a value"),
        (["mcp", "--http", "0.0.0.0:80"], "not a port"),
        (["call"], "Missing argument"),
        (["call", "peek", "{}", "{}"], "extra argument"),
        (["move", "a.py::f"], "DEST"),
        (["move", "a.py::f,", "b.py"], "symbol is empty"),
        (["lsp", "extra"], "extra"),
        (["hub", "--idle-timeout", "0"], "range"),
        (["log", "--follow", "--journal", "j"], "cannot be used with"),
        (["setup", "emacs"], "claude-code"),
        (["setup", "nvim", "--root", "."], "only for agent clients"),
        (["setup", "codex", "--language", "c"], "only for helix"),
        (["stats"], "No such command"),
    ],
)
def test_a_bad_command_line_is_explained_on_stderr(private_hub, arguments, complaint):
    result = private_hub.run(*arguments, input="")
    assert (result.returncode, result.stdout) == (2, "")
    assert complaint in result.stderr
    assert not private_hub.runtime_dir.exists()


@pytest.mark.parametrize("ending", [[], ["--"]], ids=["quick parser", "click"])
def test_a_session_is_described_by_its_own_relay(private_hub, project, ending):
    project.write("sub/a.txt", "")
    private_hub.env["HOME"] = str(project / "sub")
    flags = ["--root", ".", "--root=~", "--name", "é=1", "--read-only", "--tools", "core,core"]
    flags += ["--max-file-size", "10", *ending]
    with (
        StandInHub(private_hub) as hubs,
        RawRelay(private_hub, "mcp", *flags, cwd=project.root, umask=0o027),
        hubs.accept("mcp") as hub,
    ):
        assert hub.greeting["options"] == {
            "cwd": str(project.root),
            "home": str(project / "sub"),
            "umask": 0o027,
            "roots": [str(project.root), str(project / "sub")],
            "name": "é=1",
            "read_only": True,
            "tools": ["core"],
            "max_file_size": 10,
        }


@pytest.mark.parametrize("kind", ["mcp", "lsp"])
def test_a_relay_to_a_running_hub_imports_nothing_heavy(hub, kind):
    command = [sys.executable, "-X", "importtime", TEPHRA, kind]
    report = subprocess.run(command, env=hub.env, input="", capture_output=True, text=True).stderr
    imported = {row.rpartition("|")[2].strip() for row in report.splitlines()}
    assert f"tephra.relay.{kind}_relay" in imported
    assert not imported & {"click", "asyncio", "typing", "dataclasses", "subprocess", "logging"}


async def test_status_and_log_show_what_is_going_on(private_hub, project, new_agent, editor):
    project.write("a.txt", "one\ntwo\nthree\n")
    await editor.open("a.txt")
    await (await new_agent("--name", "reader", "--read-only")).read("a.txt")
    agent = await new_agent(client_name=HOSTILE)
    first = await agent.cut("a.txt", lines(1, 1, "one"))
    second = await agent.cut("a.txt", lines(1, 2, "two"))

    status = private_hub.status()
    assert status["hub"]["version"] == __version__
    assert [entry["read_only"] for entry in status["agents"]] == [True, False]
    assert [entry["buffers"] for entry in status["editors"]] == [1]
    rows = [row.split() for row in private_hub.run("status").stdout.splitlines()]
    assert ["reader", "core", "read-only", str(project.root)] in rows

    operations = json.loads(private_hub.run("log", "--json").stdout)["operations"]
    assert [operation["op"] for operation in operations] == [second["op"], first["op"]]
    heading, newest, oldest = private_hub.run("log").stdout.splitlines()
    assert heading.split() == ["Op", "Run", "Time", "Agent", "Tool", "Summary"]
    assert newest.endswith(second["summary"])
    assert oldest.endswith(first["summary"])

    for command in ("status", "log"):
        piped, coloured = private_hub.run(command).stdout, on_a_terminal(private_hub, command)
        assert "\x1b" not in piped
        assert SPELLED_OUT in piped
        assert SPELLED_OUT in coloured
        assert "\x1b[36m" in coloured
        assert "\x1b[36m" not in on_a_terminal(private_hub, command, NO_COLOR="1")
