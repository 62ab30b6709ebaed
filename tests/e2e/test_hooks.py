"""`tephra hook`: what it says before a client's own tools, and that it never fails."""

import json
import os
import re
import signal
import subprocess
import sys

import pytest

from tests.support import TEPHRA
from tests.support.hooks import Hooks

PATCH = "*** Begin Patch\n*** Add File: new\n+x\n*** Update File: a\n@@\n-one\n+1\n*** End Patch"
DENIED = {"hookEventName": "PreToolUse", "permissionDecision": "deny"}
DENIALS = {
    "claude-code": lambda why: {"hookSpecificOutput": DENIED | {"permissionDecisionReason": why}},
    "codex": lambda why: {"hookSpecificOutput": DENIED | {"permissionDecisionReason": why}},
    "cursor": lambda why: {"permission": "deny", "agent_message": why, "user_message": why},
    "gemini": lambda why: {"decision": "deny", "reason": why},
    "opencode": lambda why: {"deny": why},
}


@pytest.fixture
def hooks(hub, project):
    return Hooks(hub, project.root)


@pytest.fixture
async def unsaved(project, editor):
    project.write("a", "one\n")
    buffer = await editor.open("a")
    await buffer.type("typed\n")
    return buffer


def words(reply):
    """The longest text in a reply."""
    return (
        words(max(reply.values(), key=lambda one: len(str(one)))) if type(reply) is dict else reply
    )


async def test_each_client_s_edits_of_unsaved_text_are_denied(hub, project, unsaved):
    (project / "link").symlink_to("a")
    os.link(project / "a", project / "twin")
    for client, tool, arguments in [
        ("claude-code", "Edit", {"file_path": str(project / "a")}),
        ("claude-code", "Write", {"file_path": "link"}),
        ("claude-code", "NotebookEdit", {"notebook_path": "twin"}),
        ("codex", "apply_patch", {"command": PATCH}),
        ("codex", "apply_patch", {"command": "*** Update File: b\r\n*** Move to: a\r\n"}),
        ("codex", "Bash", {"command": f"apply_patch <<'EOF'\n{PATCH}\nEOF"}),
        ("codex", "Bash", {"command": "cd 'sub' && apply_patch <<EOF\n*** Delete File: ../a\nEOF"}),
        ("cursor", "Delete", {"file_path": "a"}),
        ("gemini", "replace", {"file_path": "./a"}),
        ("opencode", "write", {"filePath": "a"}),
        ("opencode", "apply_patch", {"patchText": PATCH}),
    ]:
        reply = await Hooks(hub, project.root, client).before(tool, **arguments)
        assert reply == DENIALS[client](words(reply)), (client, tool)
        assert "a has unsaved changes in " in words(reply)


async def test_the_calls_that_a_denial_gives_work(agent, hooks, unsaved):
    reason = words(await hooks.before("Edit", file_path="a"))
    read, paste = re.search(r"read (\{.*?\}) .* paste (\{.*\})", reason).groups()
    assert (await agent.call("read", **json.loads(read))).lines[1] == "typed"
    await agent.call("paste", **json.loads(paste.replace("OLD TEXT", "one")))
    assert unsaved.text == "typed\nNEW TEXT\n"


@pytest.mark.parametrize("flag", ["--tools=lines", "--read-only"])
async def test_a_denial_gives_no_call_that_the_session_lacks(new_agent, hooks, unsaved, flag):
    agent = await new_agent(flag)
    await agent.call("history" if flag == "--read-only" else "get_operation_history")
    reason = words(await hooks.before("Edit", file_path="a"))
    assert "ask the user to save it first" in reason
    assert "paste {" not in reason


async def test_a_read_of_unsaved_text_gets_a_warning_and_no_verdict(hub, project, hooks, unsaved):
    for reply in (
        await hooks.before("Read", file_path="a"),
        await hooks.before("Bash", command="cat b './a'|wc"),
        await Hooks(hub, project.root, "gemini").after("read_file", file_path="a"),
    ):
        assert set(reply["hookSpecificOutput"]) == {"hookEventName", "additionalContext"}
        assert words(reply).startswith("The disk is behind: a has unsaved changes")


async def test_otherwise_it_is_silent(hooks, editor, unsaved):
    await editor.configure(review=True)
    assert await hooks.before("Edit", file_path="b") is None
    assert await hooks.before("Bash", command="cat sub/a aa") is None
    assert await hooks.send("UserPromptSubmit", prompt="a") is None
    await unsaved.replace("typed\n", "")
    assert await hooks.before("Read", file_path="a") is None
    assert await hooks.before("Edit", file_path="a") is None


async def test_a_pause_holds_for_edits_in_that_editor_s_folders(tmp_path, hooks, editor):
    await editor.command("tephra.pause")
    assert "paused" in words(await hooks.before("Write", file_path="new"))
    assert await hooks.before("Write", file_path=str(tmp_path / "elsewhere")) is None
    assert await hooks.before("Read", file_path="new") is None
    await editor.command("tephra.resume")
    assert await hooks.before("Write", file_path="new") is None


async def test_input_that_it_does_not_know_is_passed_over(hub, project, hooks, unsaved):
    for given in (b"", b"\xff{", b"[]", b"[" * 100_000, b'{"hook_event_name": []}'):
        assert await hooks.run(given) is None
    assert await hooks.send("Stop") is None
    assert await hooks.before("Glob", file_path="a") is None
    assert await hooks.send("PreToolUse", tool_name="Edit", tool_input="a") is None
    for path in (7, "a\0", "\ud800", "x" * 5000, "."):
        assert await hooks.before("Edit", file_path=path) is None
    assert await Hooks(hub, project.root, "--no-such-client").run(b"{}") is None
    assert "Traceback" not in hub.log.read_text()


async def test_with_no_hub_or_a_hung_one_the_tool_goes_ahead(private_hub, hooks):
    assert await hooks.before("Edit", file_path="a") is None
    assert not private_hub.runtime_dir.exists()
    private_hub.start().process.send_signal(signal.SIGSTOP)
    del hooks.env["TEPHRA_HOOK_TIMEOUT_MS"]
    try:
        assert await hooks.before("Edit", file_path="a") is None
    finally:
        private_hub.process.send_signal(signal.SIGCONT)


def test_it_imports_nothing_heavy(hub):
    command = [sys.executable, "-X", "importtime", TEPHRA, "hook", "codex"]
    given = '{"hook_event_name": "UserPromptSubmit"}'
    report = subprocess.run(
        command, env=hub.env, input=given, capture_output=True, text=True
    ).stderr
    imported = {row.rpartition("|")[2].strip() for row in report.splitlines()}
    assert "tephra.relay.hook" in imported
    assert not imported & {"click", "asyncio", "typing", "dataclasses", "subprocess", "logging"}
