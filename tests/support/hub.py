"""A real hub in a runtime folder of its own."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import suppress
from pathlib import Path

WINDOWS = sys.platform == "win32"
TEPHRA = str(Path(sysconfig.get_path("scripts")) / ("tephra.exe" if WINDOWS else "tephra"))
HUB_COMMAND = (TEPHRA, "hub", "--idle-timeout", "inf")

# Seconds. Only a hang reaches it: no test passes or fails by being quick.
PATIENCE = 60


async def until(ask, is_ready):
    """Repeat `await ask()` until `is_ready(answer)`, where no message can tell us when."""
    async with asyncio.timeout(PATIENCE):
        while not is_ready(answer := await ask()):
            await asyncio.sleep(0.02)
    return answer


def on_a_terminal(hub, *words, cwd=None, **variables):
    ours, theirs = os.openpty()
    env = {name: value for name, value in hub.env.items() if "COLOR" not in name}
    env |= {"TERM": "xterm", "COLUMNS": "300", **variables}
    output = b""
    process = subprocess.Popen([TEPHRA, *words], env=env, cwd=cwd, stdout=theirs)
    with process, open(ours, "rb", 0) as screen:
        os.close(theirs)
        with suppress(OSError):
            while chunk := screen.read(4096):
                output += chunk
    return output.decode()


class Hub:
    def __init__(self):
        # pytest's own folders are too deep for a socket path, which ends at about 103 bytes.
        self.folder = Path(tempfile.mkdtemp(prefix="tephra-", dir=None if WINDOWS else "/tmp"))
        self.runtime_dir = self.folder / "run"
        self.log = self.folder / "stderr"
        self.env = {**os.environ, "TEPHRA_RUNTIME_DIR": str(self.runtime_dir)}
        self.process = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            self.stop()
        finally:
            if self.process is not None:
                self.process.kill()
                self.process.wait()
            shutil.rmtree(self.folder)

    def start(self, command=HUB_COMMAND, **popen_options):
        """Run `tephra hub`, with its stderr in `log`, and wait until it answers."""
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                command,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stderr=log,
                **popen_options,
            )
        deadline = time.monotonic() + PATIENCE
        while self.status()["hub"] is None:
            assert self.process.poll() is None, self.log.read_text()
            assert time.monotonic() < deadline, "the hub never answered"
            time.sleep(0.1)
        return self

    def start_with(self, constant, value):
        """Start a hub in which a constant, given by its dotted name, has another value."""
        module = constant.rpartition(".")[0]
        program = f"import {module}; {constant} = {value!r}; from tephra.cli import main; main()"
        return self.start([sys.executable, "-P", "-c", program, *HUB_COMMAND[1:]])

    def stop(self):
        self.run("stop")
        if self.process is not None:
            self.process.wait(PATIENCE)

    def run(self, *arguments, **run_options):
        """Run a `tephra` command against this hub."""
        return subprocess.run(
            [TEPHRA, *map(str, arguments)],
            env=self.env,
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE,
            **run_options,
        )

    def status(self):
        return json.loads(self.run("status", "--json").stdout)
