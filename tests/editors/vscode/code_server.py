"""Real VS Code: code-server with the packaged extension, in a home folder of its own."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support import TEPHRA

EXTENSION = Path(__file__).parents[3] / "editors" / "vscode"
# Seconds. Starting VS Code on a small, busy machine is slow.
START_PATIENCE = 180

# Tephra's own settings are left alone. Auto-save is on only in code-server, one test needs a file
# that is not watched, and the rest keeps typing literal and the window quiet.
SETTINGS = {
    "editor.minimap.enabled": False,
    "editor.occurrencesHighlight": "off",
    "editor.quickSuggestions": {"other": "off", "comments": "off", "strings": "off"},
    "extensions.autoCheckUpdates": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "files.watcherExclude": {"**/unwatched/**": True},
    "git.enabled": False,
    "json.schemaDownload.enable": False,
    "telemetry.telemetryLevel": "off",
    "workbench.enableExperiments": False,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
    "workbench.tips.enabled": False,
}


def private_code_server(program, home):
    """Puts a `code-server` in `home` that keeps its data and extensions there."""
    folders = ["--user-data-dir", str(home / "data"), "--extensions-dir", str(home / "extensions")]
    script = home / ".local/bin/code-server"
    script.parent.mkdir(parents=True, exist_ok=True)
    path = shlex.quote(os.environ["PATH"])
    command = shlex.join([program, *folders])
    script.write_text(f'#!/bin/sh\nPATH={path} EXTENSIONS_GALLERY={{}} exec {command} "$@"\n')
    script.chmod(0o755)
    return script


@contextmanager
def code_server(program, hub, probe_socket, settings=None):
    """Yields the URL of a running code-server, whose `tephra` meets `hub`."""
    home = hub.folder / "home"
    data, extensions = home / "data", home / "extensions"
    (data / "User").mkdir(parents=True)
    (data / "User" / "settings.json").write_text(json.dumps(SETTINGS | (settings or {})))
    shutil.copytree(Path(__file__).parent / "probe", extensions / "tephra-tests.probe-1.0.0")
    # The extension host takes its PATH from a login shell.
    (home / ".profile").write_text(f"PATH={shlex.quote(str(Path(TEPHRA).parent))}:$PATH\n")
    env = {
        name: value
        for name, value in hub.env.items()
        if not name.startswith(("XDG_", "VSCODE_", "CODE_SERVER_"))
    } | {
        "HOME": str(home),
        "SHELL": "/bin/sh",
        "PROBE_SOCKET": str(probe_socket),
    }
    script = private_code_server(program, home)
    # As a user installs it, with no Node.js on PATH.
    setup = [TEPHRA, "setup", "vscode-extension"]
    subprocess.run(setup, env=env | {"PATH": str(script.parent)}, check=True)

    log = home / "code-server.log"
    flags = ["--auth", "none", "--bind-addr", "127.0.0.1:0", "--disable-telemetry"]
    flags += ["--disable-update-check", "--disable-workspace-trust"]
    with log.open("wb") as output:
        process = subprocess.Popen(
            [script, *flags],
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        yield _address(process, log)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def is_backed_up(hub, text):
    """Whether unsaved text has been stored for the next window."""
    with suppress(FileNotFoundError):
        backups = (hub.folder / "home/data/User/Backups").glob("*/*/*")
        return any(text in one.read_bytes() for one in backups)
    return False


def _address(process, log):
    deadline = time.monotonic() + START_PATIENCE
    while not (found := re.search(r"listening on (http://\S+/)", log.read_text())):
        assert process.poll() is None and time.monotonic() < deadline, log.read_text()
        time.sleep(0.1)
    return found[1]
