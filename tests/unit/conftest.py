import pytest

from tests.unit.scene import Scene


@pytest.fixture(scope="module")
def tiny_chunks():
    """Put chunk boundaries everywhere, so that short texts cross them."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tephra.text.text.CHUNK_LENGTH", 3)
        yield


@pytest.fixture
def scene(tmp_path):
    scene = Scene(tmp_path)
    yield scene
    scene.close()


@pytest.fixture
def call(scene):
    return scene.agent()
