import pytest

from tephra.syntax import workers
from tests.unit.scene import Scene


@pytest.fixture
def scene(tmp_path):
    scene = Scene(tmp_path)
    yield scene
    scene.close()


@pytest.fixture
def call(scene):
    return scene.agent()


@pytest.fixture
def sent(monkeypatch):
    """The length of each text that is sent to a parser."""
    lengths, send = [], workers._Worker._reduce
    monkeypatch.setattr(
        workers._Worker, "_reduce", lambda one, text: lengths.append(len(text)) or send(one, text)
    )
    return lengths
