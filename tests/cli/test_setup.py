"""`tephra setup` for agent clients."""

import json
import os
import sys
import tomllib

import pytest
from mcp import Client, StdioServerParameters

from tests.support import TEPHRA

DESKTOP = "Library/Application Support" if sys.platform == "darwin" else ".config"
DESKTOP += "/Claude/claude_desktop_config.json"
PLAIN = {"command": "tephra", "args": ["mcp"]}
PORTABLE = {
    "command": "${userHome}/.local/bin/tephra",
    "args": ["mcp", "--root", "${workspaceFolder}"],
}
SHOWN = PLAIN | {"alwaysLoad": True}
ENTRY_ONLY = ("--no-hooks", "--no-rules")
LOCAL = {"type": "local", "command": ["tephra", "mcp"]}


def desktop_entry(machine):
    return json.loads(machine.home.text(DESKTOP))["mcpServers"]["tephra"]


@pytest.mark.parametrize(
    ("target", "file", "key", "entry"),
    [
        ("claude-code", ".mcp.json", "mcpServers", SHOWN),
        ("gemini", ".gemini/settings.json", "mcpServers", PLAIN),
        ("cursor", ".cursor/mcp.json", "mcpServers", PORTABLE),
        ("vscode", ".vscode/mcp.json", "servers", {"type": "stdio", **PORTABLE}),
        ("opencode", "opencode.json", "mcp", LOCAL),
    ],
)
def test_a_project_file_is_fit_to_commit(machine, project, target, file, key, entry):
    printed = machine.setup(target, "--print")
    assert json.loads(printed) == {key: {"tephra": entry}}
    assert project.snapshot() == {}
    assert f"Wrote {project / file}" in machine.setup(target, *ENTRY_ONLY)
    assert "Already set up" in machine.setup(target, *ENTRY_ONLY)
    assert project.snapshot() == {file: printed.encode()}


async def test_claude_desktop_s_entry_works_with_no_path_or_working_directory(machine, project):
    project.write("a.txt", "hello\n")
    machine.setup("claude-desktop")
    env = machine.env | {"PATH": "/nowhere"}
    async with Client(StdioServerParameters(**desktop_entry(machine), cwd="/", env=env)) as client:
        reply = await client.call_tool("read", {"file": "a.txt"})
    assert "1\thello" in reply.content[0].text


def test_roots_widen_only_on_request(machine, project):
    assert "pass --root" in machine.run("setup", "claude-desktop", cwd=machine.home.root).stderr
    other = project.write('é "x"/a', "").parent
    machine.setup("claude-desktop")
    assert "Already set up" in machine.setup("claude-desktop", cwd=other)
    for _ in range(2):
        machine.setup("claude-desktop", "--root", other)
    roots = ["--root", str(project.root), "--root", str(other)]
    assert desktop_entry(machine)["args"] == ["mcp", *roots]


def test_a_virtual_environment_on_path_is_not_relied_on(machine, project):
    machine.env["PATH"] = os.path.dirname(TEPHRA)
    assert "before you commit" in machine.setup("claude-code")
    assert json.loads(project.text(".mcp.json"))["mcpServers"]["tephra"]["command"] == TEPHRA


BEFORE = """\
// "mcpServers": {}
{
\t"url": "http://x/*y*/,}", /* } */
\t"mcpServers": {
\t\t"other": {"args": [1,],} // mine
\t},
}"""
AFTER = BEFORE.replace(
    "} // mine",
    '}, // mine\n\t\t"tephra": {\n\t\t\t"command": "tephra",\n\t\t\t"args": ["mcp"]\n\t\t}',
)


@pytest.mark.parametrize(("bom", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_everything_else_about_a_file_is_kept(machine, project, bom, newline):
    real = machine.home.write("dotfiles/settings.json", bom + BEFORE.replace("\n", newline))
    real.chmod(0o640)
    (project / ".gemini").mkdir()
    (project / ".gemini/settings.json").symlink_to(real)
    machine.setup("gemini", *ENTRY_ONLY)
    assert real.read_bytes().decode() == bom + AFTER.replace("\n", newline)
    assert real.stat().st_mode & 0o777 == 0o640
    assert os.listdir(real.parent) == ["settings.json"]


def test_the_user_s_own_arguments_and_environment_are_kept(machine, project):
    entry = '{"command": "%s", "args": ["mcp", /* safe */ "--read-only"%s], "env": {"A": "1"}}'
    document = '{"mcpServers": {"tephra": ' + entry + "}}"
    project.write(".cursor/mcp.json", document % ("/moved/away/tephra", ""))
    machine.setup("cursor")
    mended = document % (PORTABLE["command"], ', "--root", "${workspaceFolder}"')
    assert project.text(".cursor/mcp.json") == mended


def test_a_wrapper_is_left_as_it_is(machine, project):
    entry = {"command": "uv", "args": ["run", "tephra", "mcp"], "alwaysLoad": False}
    project.write(".mcp.json", json.dumps({"mcpServers": {"tephra": entry}}))
    assert "Wrote" not in machine.setup("claude-code", *ENTRY_ONLY)


def test_opencode_s_other_file_and_layout(machine, project):
    project.write("opencode.jsonc", '{"mcp": {"servers": {}}}')
    machine.setup("opencode", *ENTRY_ONLY)
    [(name, content)] = project.snapshot().items()
    assert name == "opencode.jsonc"
    assert json.loads(content) == {"mcp": {"servers": {"tephra": LOCAL}}}


@pytest.mark.parametrize(
    "before",
    [
        "",
        'model = "o3" # mine',
        '# top\r\n[mcp_servers.a]\r\ncommand = "a"\r\n\r\n# next\r\n[tui]\r\nx = 1.0\r\n',
        '[mcp_servers.a]\ncommand = "a"\n[tui]\nx = 1\n[mcp_servers.b]\ncommand = "b"\n',
        'mcp_servers = { a = { command = "a" } }\n',
        'mcp_servers.a.command = "a"\nmodel = "o3"\n',
    ],
)
def test_codex_s_toml_only_gains_text(machine, before):
    machine.env["CODEX_HOME"] = str(machine.home / "elsewhere")
    path = machine.home.write("elsewhere/config.toml", before)
    machine.setup("codex")
    after, expected = path.read_bytes().decode(), tomllib.loads(before)
    entry = {"command": str(machine.tephra), "args": ["mcp"], "omit_tools_from": ["deferred"]}
    entry["env_vars"] = ["TEPHRA_RUNTIME_DIR"]
    expected.setdefault("mcp_servers", {})["tephra"] = entry
    assert tomllib.loads(after) == expected
    characters = iter(after)
    assert all(character in characters for character in before)
    assert after.count("\r\n") == (after.count("\n") if "\r" in before else 0)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b'{\n"a": 1\n"b": 2}', "line 3"),
        (b"{} /* open", "syntax error"),
        (b"{,}", "syntax error"),
        pytest.param(b"[" * 100_000, "syntax error", id="deep"),
        (b"[]", "not a table"),
        (b"null", "not a table"),
        (b'{"mcpServers": null}', "mcpServers is not a table"),
        (b'{"mcpServers": {}, "mcpServers": {}}', "twice"),
        (b'{"mcpServers": {"tephra": {"url": "x"}}}', "does not run"),
        ("{}".encode("utf-16"), "not UTF-8"),
    ],
)
def test_what_cannot_be_merged_is_left_alone(machine, project, content, reason):
    project.write(".mcp.json", content)
    result = machine.run("setup", "claude-code")
    assert result.returncode == 1
    assert reason in result.stderr
    assert json.loads(result.stdout) == {"mcpServers": {"tephra": SHOWN}}
    assert project.snapshot() == {".mcp.json": content}


def test_a_read_only_file_is_left_alone(machine, project):
    project.write(".mcp.json", "{}").chmod(0o444)
    assert "read-only" in machine.run("setup", "claude-code").stderr
    assert project.snapshot() == {".mcp.json": b"{}"}


def test_with_no_target_it_lists_what_it_found(machine):
    (machine.home / ".gemini").mkdir()
    machine.setup("claude-code")
    rows = [row.split()[:3] for row in machine.setup().splitlines()]
    for row in (["claude-code", "no", "yes"], ["gemini", "yes", "no"], ["helix", "no", "no"]):
        assert row in rows
