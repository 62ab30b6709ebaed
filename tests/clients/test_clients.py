"""Runs conversation.py for each real client, where nothing but loopback can be reached."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.clients.programs import CLIENTS

# Its own processes too, so that all of them end with the test.
UNSHARE = ("unshare", "--map-root-user", "--net", "--pid", "--fork", "--mount-proc", "--kill-child")


@pytest.mark.parametrize("name", CLIENTS)
def test_a_real_client(name, tmp_path):
    if not shutil.which("unshare") or subprocess.run([*UNSHARE, "true"]).returncode:
        pytest.skip("no network namespace can be made here")
    if not CLIENTS[name].program.exists():
        reason = f"{CLIENTS[name].program} is missing; .ci/tools shows how to install it"
        (pytest.fail if os.environ.get("TEPHRA_REQUIRE_CLIENTS") == "1" else pytest.skip)(reason)
    test = f"{Path(__file__).with_name('conversation.py')}::test_after_setup_alone[{name}]"
    inner = [sys.executable, "-m", "pytest", "-q", test, f"--basetemp={tmp_path / 'in'}"]
    result = subprocess.run([*UNSHARE, *inner], capture_output=True, text=True, timeout=500)
    assert result.returncode == 0, result.stdout + result.stderr
