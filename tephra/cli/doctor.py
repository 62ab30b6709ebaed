"""`tephra doctor` checks the installation and says how to fix it.

It changes nothing in the user's hub, since its trial move runs in a separate hub.
"""

import asyncio
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

import click

from tephra import __version__
from tephra.cli.executable_path import INSTALL_ADVICE, find_outside_venv, version_of
from tephra.cli.rich_output import literal, print_row, short_path
from tephra.cli.setup import TARGETS, VSCODE_EXTENSION
from tephra.cli.setup.clients import Client
from tephra.cli.setup.nvim import Neovim
from tephra.cli.setup.target import CannotSetUp, Part
from tephra.relay import client
from tephra.relay.runtime_folder import Runtime
from tephra.relay.wire import HubError

_ROUND_TRIP_SECONDS = 60
_STYLES = {"ok": "green", "note": "yellow", "FAIL": "bold red"}


class Finding(NamedTuple):
    verdict: Literal["ok", "note", "FAIL"]
    subject: str
    detail: str
    fix: str | None = None


@click.command("doctor")
def command() -> None:
    """Find what is wrong, and say how to fix it."""
    failed = False
    for check in (_command, _runtime_and_hub, _configuration, _neovim, _extension, _round_trip):
        for finding in check():
            verdict = literal(f"{finding.verdict:4}", _STYLES[finding.verdict])
            print_row(verdict, literal(f"{finding.subject:14}", "bold"), literal(finding.detail))
            if finding.fix:
                print_row(literal(" " * 20), literal(f"Fix: {finding.fix}", "cyan"))
            failed |= finding.verdict == "FAIL"
    raise SystemExit(int(failed))


def _command() -> Iterator[Finding]:
    if (path := find_outside_venv()) is None:
        detail = "`tephra` is not on PATH, other than through a virtual environment."
        yield Finding("FAIL", "Command", detail, INSTALL_ADVICE)
    elif (version := version_of(path)) == __version__:
        yield Finding("ok", "Command", f"{path}, version {version}")
    else:
        what = f"is version {version}, not {__version__}" if version else "is broken, or not Tephra"
        fix = "Remove it, or run `uv tool install --force --reinstall .` in Tephra's clone."
        yield Finding("FAIL", "Command", f"{path} {what}.", fix)


def _runtime_and_hub() -> Iterator[Finding]:
    runtime = Runtime()
    try:
        exists = runtime.exists()
    except HubError as error:
        fix = "It must be a folder of your own with mode 700. If no hub runs, you can remove it."
        yield Finding("FAIL", "Runtime folder", str(error), fix)
        return
    folder = Path(runtime.folder)
    nearest = next(one for one in (folder, *folder.parents) if os.path.exists(one))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        fix = "Set TEPHRA_RUNTIME_DIR to a private folder, for every agent and editor."
        yield Finding("FAIL", "Runtime folder", f"{folder} cannot be made or written.", fix)
        return
    yield Finding("ok", "Runtime folder", f"{folder}" if exists else f"{folder}, made on first use")
    try:
        yield from _hub(client.ask(runtime, "status"))
    except HubError as error:
        fix = "Run `tephra stop`. If that hangs too, end the process `python -P -m tephra.hub`."
        yield Finding("FAIL", "Hub", str(error), fix)


def _hub(status: dict[str, Any] | None) -> Iterator[Finding]:
    if status is None:
        yield Finding("ok", "Hub", "Not running, so nothing is connected. It starts on demand.")
        return
    detail = "Version {version}, pid {pid}".format_map(status)
    if status["version"] == __version__:
        yield Finding("ok", "Hub", detail)
    else:
        fix = "Run `tephra stop`, then restart your agents and editors."
        yield Finding("FAIL", "Hub", f"{detail}, but this is {__version__}.", fix)
    for kind, without in (("agents", ""), ("editors", " Edits go to the disk.")):
        if names := ", ".join(one["name"] for one in status[kind]):
            yield Finding("ok", kind.title(), names)
        else:
            yield Finding("note", kind.title(), f"None is connected.{without}")
    for agent in status["agents"]:
        if not agent["roots"]:
            detail = f"{agent['name']} was started in / or your home, so it can reach no file."
            yield Finding("FAIL", "Agents", detail, "Add `--root DIR` to its `tephra mcp` command.")
    for editor in status["editors"]:
        if editor["paused"]:
            detail = f"{editor['name']} has paused agents' edits."
            yield Finding("note", "Editors", detail, "Run Tephra's resume command there.")


def _configuration() -> Iterator[Finding]:
    working = []
    for name, target in TARGETS.items():
        try:
            if not isinstance(target, Neovim) and target.is_set_up():
                working.append(name)
        except CannotSetUp as refusal:
            yield _broken("Setup", name, target, refusal)
    if working:
        yield Finding("ok", "Setup", ", ".join(working))
    else:
        yield Finding("note", "Setup", "None found for this folder.", "Run `tephra setup`.")
    for name in working:
        if isinstance(target := TARGETS[name], Client):
            yield from _client_parts(name, target)


def _neovim() -> Iterator[Finding]:
    neovim = Neovim()
    verdict = neovim.verdict()
    if verdict.installed:
        yield Finding("FAIL" if verdict.fix else "ok", "Neovim", verdict.detail, verdict.fix)
    elif neovim.is_on_machine():
        yield Finding("note", "Neovim", verdict.detail, verdict.fix)


def _client_parts(name: str, target: Client) -> Iterator[Finding]:
    """A part that is missing is only noted, since the user may have left it out."""
    again = f"Run `tephra setup {name}`."
    if target.hides_tools():
        yield Finding("note", "Tools", f"{name} hides Tephra's tools behind a search.", again)
    for subject, part, without in (
        ("Hooks", target.hooks, "so its own tools write beneath unsaved buffers"),
        ("Rules", target.rules, "so its model will seldom choose Tephra"),
    ):
        try:
            if part and part.is_set_up():
                note = (
                    f". {target.hooks_note}" if part is target.hooks and target.hooks_note else ""
                )
                yield Finding("ok", subject, f"{name}, in {short_path(part.path())}{note}")
            elif part:
                yield Finding("note", subject, f"{name} has none here, {without}.", again)
        except CannotSetUp as refusal:
            yield _broken(subject, name, part or target, refusal)
    for approval in target.approvals():
        try:
            if approval.is_set_up():
                yield Finding("ok", "Approval", f"{name} may {approval.grants}.")
            else:
                fix = f"Run `tephra setup {name} --allow`, or {approval.step}."
                yield Finding(
                    "note", "Approval", f"None found for {name} to {approval.grants}.", fix
                )
        except CannotSetUp as refusal:
            yield _broken("Approval", f"{name} --allow", approval, refusal)


def _extension() -> Iterator[Finding]:
    """Note the editors that lack the extension. `_configuration` reports an outdated extension."""
    if editors := ", ".join(VSCODE_EXTENSION.missing_from()):
        detail = f"Not found in {editors}, so agents cannot see unsaved changes there."
        yield Finding("note", "Extension", detail, "Run `tephra setup vscode-extension`.")


def _broken(subject: str, arguments: str, part: Part, refusal: CannotSetUp) -> Finding:
    fix = f"Run `tephra setup {arguments}`, which mends it or prints what to add."
    return Finding("FAIL", subject, f"{part.path()}: {refusal}", fix)


def _round_trip() -> Iterator[Finding]:
    try:
        asyncio.run(asyncio.wait_for(_move_into_a_buffer(), _ROUND_TRIP_SECONDS))
    except Exception as error:
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        fix = (
            "Run `TEPHRA_LOG=debug tephra demo` to see why. To mend a broken installation, run "
            "`uv tool install --force --reinstall .` in Tephra's clone."
        )
        yield Finding("FAIL", "Round trip", f"{type(error).__name__}: {error}", fix)
    else:
        yield Finding("ok", "Round trip", "A trial move worked, in a scratch folder.")


async def _move_into_a_buffer() -> None:
    from tephra.cli.demo.clients import connect_agent, open_in_editor, scratch_project

    function, typed = "def f():\n    return 1\n", "# unsaved\n"
    with scratch_project() as scratch:
        (scratch.folder / "a.py").write_bytes(function.encode())
        (scratch.folder / "b.py").touch()
        async with open_in_editor(scratch, "b.py") as editor, connect_agent(scratch) as agent:
            await editor.type(1, typed)
            to = {"file": "b.py", "at": "end"}
            reply = await agent.call(
                "move", {"file": "a.py", "ranges": [{"symbol": "f"}], "to": to}
            )
        if "error" in reply:
            raise RuntimeError(reply["error"]["message"])
        if not (editor.text.startswith(typed) and editor.text.endswith(function)):
            raise RuntimeError(f"the buffer holds {editor.text!r}")
