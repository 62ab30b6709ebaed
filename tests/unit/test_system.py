"""The calls that only macOS makes, with its part played by the test."""

import errno
import os
import select
import socket
import subprocess
import sys

import pytest

from tephra import system
from tephra.relay.runtime_folder import Runtime
from tephra.workspace import disk, file_name_case

fcntl = pytest.importorskip("fcntl")


def replace(path, data):
    old = disk.read(path, path.name, 100)
    replacement = disk.Replacement(path, path.name, old, data, umask=0)
    replacement.stage()
    replacement.publish()
    assert path.read_bytes() == data


@pytest.mark.parametrize("error", [None, errno.ENOTSUP, errno.ENOTTY])
def test_a_write_is_flushed_past_the_drive_s_cache_where_that_is_possible(
    error, project, monkeypatch
):
    calls = []

    def control(descriptor, command):
        calls.append(command)
        if error:
            raise OSError(error, os.strerror(error))

    monkeypatch.setattr(fcntl, "F_FULLFSYNC", "full", raising=False)
    monkeypatch.setattr(fcntl, "fcntl", control)
    monkeypatch.setattr(os, "fsync", lambda _: calls.append("plain"))
    replace(project.write("a", "old"), b"new")
    # The file, and then its folder.
    assert calls == (["full", "plain"] if error else ["full"]) * 2


def test_a_replaced_file_is_given_the_attributes_of_the_old_one(project, monkeypatch):
    copies = []

    def fcopyfile(source, destination, state, flags):
        copies.append((os.fstat(source).st_ino, os.fstat(destination).st_ino, state, flags))

    monkeypatch.setattr(system, "MACOS", True)
    monkeypatch.setattr(system, "_libc_function", {"fcopyfile": fcopyfile}.get)
    old = (path := project.write("a", "old")).stat().st_ino
    replace(path, b"new")
    assert copies == [(old, path.stat().st_ino, None, 0b101)]


def test_a_read_may_wait_where_python_has_no_poll(monkeypatch):
    monkeypatch.delattr(select, "poll")
    one, other = socket.socketpair()
    with one, other:
        assert system.can_read(one.fileno()) is False


def test_the_hub_runs_a_new_program_after_its_fork():
    program = """
import os
from tephra import system
print("start", flush=True)
system.MACOS = True
system.leave_parent()
print(os.getsid(0) != os.getpid(), [name for name in os.environ if "HAS_LEFT" in name])
"""
    said = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert said == "start\nstart\nTrue []\n"


@pytest.mark.parametrize("letter", ["x", "é"])
def test_no_socket_address_is_longer_than_macos_allows(letter, tmp_path):
    addresses = []
    for length in range(1, 110):
        (folder := tmp_path / (letter * length)).mkdir()
        system.at_socket_path(addresses.append, str(folder / "hub.sock"))
    assert max(len(os.fsencode(address)) for address in addresses) <= 103


def test_the_runtime_folder_may_lie_beneath_a_link_as_in_tmp(tmp_path):
    (tmp_path / "private").mkdir()
    (tmp_path / "tmp").symlink_to("private")
    linked, real = (Runtime(str(tmp_path / name / "run")) for name in ("tmp", "private"))
    linked.create()
    lock = linked.try_lock("hub.lock")
    assert real.is_held("hub.lock")
    lock.remove()
    with socket.socket(socket.AF_UNIX) as hub, socket.socket(socket.AF_UNIX) as relay:
        system.at_socket_path(hub.bind, linked.unix_socket)
        hub.listen()
        system.at_socket_path(relay.connect, real.unix_socket)


def test_an_exact_volume_inside_one_that_ignores_case(project, monkeypatch):
    project.write("Volumes/code/a.py", "")
    stored, spelled = (str(project / name) for name in ("Volumes", "vOLUMES"))

    def folding(call):
        return lambda path, **options: call(str(path).replace(spelled, stored), **options)

    for name in ("lstat", "stat", "listdir"):
        monkeypatch.setattr(os, name, folding(getattr(os, name)))
    monkeypatch.setattr(system, "MACOS", True)
    assert file_name_case.as_stored(f"{spelled}/code/a.py") == f"{stored}/code/a.py"


@pytest.mark.parametrize("macos", [True, False])
def test_two_normal_forms_of_a_new_name_are_one_file_only_on_macos(macos, project, monkeypatch):
    monkeypatch.setattr(system, "MACOS", macos)
    composed, decomposed = project / "caf\u00e9", project / "cafe\u0301"
    assert file_name_case.would_be_one_file(composed, decomposed) is macos
    assert not file_name_case.would_be_one_file(composed, project / "cafe")
