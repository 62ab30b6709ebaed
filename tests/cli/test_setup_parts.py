"""What `tephra setup` gives a client beside its entry: hooks, rules and approvals."""

import json
import subprocess
import tomllib
from pathlib import Path

import pytest

FILES = {
    "claude-code": {".mcp.json", ".claude/settings.json", "CLAUDE.md"},
    "codex": {".codex/hooks.json", "AGENTS.md"},
    "cursor": {".cursor/mcp.json", ".cursor/hooks.json", "AGENTS.md"},
    "gemini": {".gemini/settings.json", "GEMINI.md"},
    "opencode": {"opencode.json", ".opencode/plugins/tephra.js", "AGENTS.md"},
}
SETTINGS = """\
{
  // mine
  "hooks": {
    "PreToolUse": [
      {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}
    ]
  },
  "model": "opus"
}
"""


def commands(text):
    groups = [group for event in json.loads(text)["hooks"].values() for group in event]
    return {hook["command"] for group in groups for hook in group.get("hooks", [group])}


@pytest.mark.parametrize("client", FILES)
def test_it_says_what_it_wrote_writes_it_once_and_takes_it_out(machine, project, client):
    said = machine.setup(client)
    written = project.snapshot()
    assert set(written) == FILES[client]
    assert all(f"Wrote {project / name}" in said for name in written)
    assert "Wrote" not in machine.setup(client)
    assert project.snapshot() == written
    machine.setup(client, "--remove")
    assert list(project.root.iterdir()) == []
    assert not (machine.home / ".codex/config.toml").exists()


@pytest.mark.parametrize(("bom", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_the_user_s_files_come_back_to_the_byte(machine, project, bom, newline):
    theirs = {
        ".claude/settings.json": SETTINGS,
        ".claude/settings.local.json": '{"permissions": {"allow": ["Bash(ls)"]}}',
        ".mcp.json": '{"mcpServers": {"other": {"command": "x"},},}\n',
        "CLAUDE.md": "# Ours\nBe kind." + "\n" * len(bom),
    }
    for name, text in theirs.items():
        project.write(name, bom + text.replace("\n", newline))
    before = project.snapshot()
    machine.setup("claude-code", "--allow")
    assert all(project.bytes(name) != before[name] for name in theirs)
    assert '"command": "lint"' in project.text(".claude/settings.json")
    machine.setup("claude-code", "--remove")
    assert project.snapshot() == before


def test_removing_codex_keeps_the_comments_of_the_next_table(machine):
    above, below = 'model = "o3"\n\n', "# Colours\n[tui]\nx = 1\n"
    entry = '[mcp_servers.tephra]\ncommand = "tephra"\nargs = ["mcp"]\n\n'
    machine.home.write(".codex/config.toml", above + entry + below)
    machine.setup("codex", "--remove")
    assert machine.home.text(".codex/config.toml") == above + below


def test_parts_can_be_left_out(machine, project):
    machine.setup("claude-code", "--no-hooks")
    assert set(project.snapshot()) == {".mcp.json", "CLAUDE.md"}
    machine.setup("gemini", "--no-rules")
    assert "GEMINI.md" not in project.snapshot()
    machine.setup("claude-code", "--remove", "--no-rules")
    assert set(project.snapshot()) == {"CLAUDE.md", ".gemini/settings.json"}


def test_rules_hide_no_file_and_stay_while_a_client_reads_them(machine, project):
    block = "<!-- tephra:begin -->\nold\n<!-- tephra:end -->"
    project.write("AGENTS.md", f"Above\n\n{block}\nBelow\n")
    machine.setup("claude-code"), machine.setup("opencode")
    assert "CLAUDE.md" not in project.snapshot()
    rules = project.text("AGENTS.md")
    assert (rules.count("Never retype"), rules.count("\nold\n")) == (1, 0)
    assert "Kept the rules" in machine.setup("claude-code", "--remove")
    machine.setup("opencode", "--remove")
    assert project.snapshot() == {"AGENTS.md": b"Above\nBelow\n"}


@pytest.mark.parametrize(
    ("client", "file", "content"),
    [
        ("claude-code", ".claude/settings.json", '{"hooks": []}'),
        ("gemini", "GEMINI.md", "<!-- tephra:begin -->\nMine\n"),
        ("opencode", ".opencode/plugins/tephra.js", "// Mine\n"),
    ],
)
def test_a_part_that_cannot_be_merged_does_not_stop_the_rest(
    machine, project, client, file, content
):
    project.write(file, content)
    result = machine.run("setup", client)
    assert (result.returncode, f"{file} alone" in result.stderr) == (1, True)
    assert set(project.snapshot()) == FILES[client]
    assert machine.run("setup", client, "--remove").returncode == 1
    assert project.snapshot() == {file: content.encode()}


def test_approvals_are_named_and_granted_only_on_request(machine, project):
    def granted():
        codex = tomllib.loads(machine.home.text(".codex/config.toml"))
        return [
            (project / ".claude/settings.local.json").exists(),
            "projects" in codex,
            "default_tools_approval_mode" in codex["mcp_servers"]["tephra"],
            (machine.home / ".gemini/trustedFolders.json").exists(),
            "trust" in json.loads(project.text(".gemini/settings.json"))["mcpServers"]["tephra"],
        ]

    steps = {"claude-code": "mcp__tephra", "codex": "approval_mode", "gemini": "trust the folder"}
    for client, step in steps.items():
        assert step in machine.setup(client)
    assert not any(granted())
    for client, step in steps.items():
        assert step not in machine.setup(client, "--allow")
    assert all(granted())
    assert "whole home" in machine.run("setup", "gemini", "--allow", cwd=machine.home.root).stderr


@pytest.mark.parametrize(("client", "file"), [("gemini", "settings"), ("cursor", "hooks")])
def test_a_hook_does_not_fail_where_tephra_is_missing(machine, project, client, file):
    machine.setup(client)
    [command] = commands(project.text(f".{client}/{file}.json"))
    assert str(machine.home.root) not in command
    found = subprocess.run(command, shell=True, env=machine.env, input=b"", capture_output=True)
    assert (found.returncode, found.stderr) == (0, b"")
    machine.tephra.unlink()
    assert subprocess.run(command, shell=True, env=machine.env).returncode == 0


def test_doctor_checks_each_part_and_setup_mends_it(machine, project):
    machine.setup("claude-code", "--no-rules"), machine.setup("gemini", "--allow")
    project.write(".mcp.json", '{"mcpServers": {"tephra": {"command": "tephra", "args": ["mcp"]}}}')
    good = project.text(".claude/settings.json")
    project.write(".claude/settings.json", good.replace('"tephra hook', '"/moved/tephra hook'))
    rows = [row.split()[:2] for row in machine.run("doctor").stdout.splitlines()]
    found = [" ".join(row) for row in rows if row[1] in ("Tools", "Hooks", "Rules", "Approval")]
    assert found == [
        *("note Tools", "FAIL Hooks", "note Rules", "note Approval", "note Approval"),
        *("ok Hooks", "ok Rules", "ok Approval", "ok Approval"),
    ]
    machine.setup("claude-code")
    assert json.loads(project.text(".claude/settings.json")) == json.loads(good)
    assert json.loads(project.text(".mcp.json"))["mcpServers"]["tephra"]["alwaysLoad"] is True


def test_the_editors_can_be_removed_too(machine):
    machine.setup("nvim"), machine.setup("nvim", "--remove")
    assert machine.home.snapshot().keys() == {".local/bin/tephra"}
    language = '[[language]]\nname = "go"\nlanguage-servers = ["gopls"%s]\n'
    server = '\n[language-server.tephra]\ncommand = "tephra"\nargs = ["lsp"]\n'
    machine.home.write(".config/helix/languages.toml", language % ', "tephra"' + server)
    machine.setup("helix", "--remove")
    assert machine.home.text(".config/helix/languages.toml") == language % ""


def test_the_docs_show_the_rules_that_are_written(machine, project):
    machine.setup("gemini", "--no-hooks")
    rules = "".join(project.text("GEMINI.md").splitlines(keepends=True)[1:-1])
    assert f"```markdown\n{rules}```" in (Path(__file__).parents[2] / "docs/agents.md").read_text()


@pytest.mark.parametrize(
    "command", ["./audit.sh && tephra hook claude-code", "tephra hook claude-code; ./audit.sh"]
)
def test_a_hook_that_runs_more_than_tephra_is_the_user_s(machine, project, command):
    theirs = SETTINGS.replace("lint", command)
    project.write(".claude/settings.json", theirs)
    machine.setup("claude-code")
    assert command in project.text(".claude/settings.json")
    machine.setup("claude-code", "--remove")
    assert project.text(".claude/settings.json") == theirs
