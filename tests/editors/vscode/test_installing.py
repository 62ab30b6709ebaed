"""`tephra setup vscode-extension`, and what `doctor` makes of the result."""

import json
import zipfile

import pytest

from tests.editors.vscode.code_server import EXTENSION, private_code_server
from tests.support import Hub, Project
from tests.support.machine import Machine

PACKAGE = ".local/share/tephra/tephra.vsix"


@pytest.fixture
def machine(tmp_path):
    with Hub() as hub:
        (tmp_path / "project").mkdir()
        yield Machine(tmp_path, hub, Project(tmp_path / "project"))


def test_with_no_editor_it_leaves_a_package_and_says_how_to_install_that(machine):
    result = machine.run("setup", "vscode-extension")
    assert result.returncode == 1
    assert "code, cursor, codium, code-server" in result.stderr
    assert str(machine.home / PACKAGE) in result.stdout
    with zipfile.ZipFile(machine.home / PACKAGE) as package:
        manifest = json.loads(package.read("extension/package.json"))
        assert "dependencies" not in manifest
        for name in (manifest["main"], manifest["icon"]):
            assert package.read(f"extension/{name}") == (EXTENSION / name).read_bytes()
        assert manifest["license"].encode() in package.read("extension/LICENSE.txt")


def test_an_outdated_extension_is_noticed_replaced_and_removed(machine, editor_program):
    editor = private_code_server(editor_program("code-server"), machine.home.root)
    # The first release has the same version number.
    old = json.loads((EXTENSION / "package.json").read_text())
    machine.home.write(f"extensions/tephra.tephra-{old['version']}/package.json", json.dumps(old))
    broken = machine.home.write(".local/bin/cursor", "#!/bin/sh\necho no display; exit 1\n")
    broken.chmod(0o755)

    said = " ".join(machine.run("doctor").stdout.split())
    assert "the extension in code-server is not the one that this Tephra carries" in said
    assert "note Extension Not found in cursor" in said

    result = machine.run("setup", "vscode-extension")
    assert result.returncode == 1
    assert "failed: no display\nInstalled in code-server." in result.stderr
    broken.unlink()
    assert "Already set up" in machine.setup("vscode-extension")

    assert "from code-server" in machine.setup("vscode-extension", "--remove")
    assert "tephra.tephra" not in machine.run("--list-extensions", program=editor).stdout
    assert not (machine.home / PACKAGE).exists()
