"""Text edits, file operations, typing and undos in any mix: undoing it all restores everything."""

import random
import sys

import pytest

from tephra.errors import TephraError
from tests.unit.scene import Scene

ORIGINALS = {
    "a.txt": "a1\na2 é\na3\na4\n".encode(),
    "d/b.txt": b"b1\r\nb2\r\nb3\r\n",
    "d/e/c.txt": b"c1\nc2\nc3",
}


def tree(root):
    """Every name, with the mode and bytes of each file."""
    return {
        path.relative_to(root).as_posix(): path.is_file()
        and (path.stat().st_mode, path.read_bytes())
        for path in root.rglob("*")
    }


class Walk:
    def __init__(self, scene, seed):
        self.scene, self.call, self.random = scene, scene.agent(), random.Random(seed)
        self.turn = 0
        self.done = []
        self.kinds = set()
        self.typed = []

    def pick(self, is_wanted):
        paths = sorted(filter(is_wanted, self.scene.root.rglob("*")))
        return self.random.choice(paths or [self.scene.root / "none"]).relative_to(self.scene.root)

    def file(self):
        return str(self.pick(lambda path: path.is_file()))

    def new_name(self):
        return f"{self.random.choice(['', 'd/', 'made/deep/'])}new{self.turn}"

    def line(self, file):
        rows = self.call("read", file=file).split("\n")[1:]
        number, text = self.random.choice([row.split("\t") for row in rows if "\t" in row])
        return int(number), text or "\n"

    def lines(self, file):
        line, text = self.line(file)
        return [{"start_line": line, "end_line": line, "whole_lines": True, "expect": text}]

    def point(self):
        if self.random.random() < 0.2:
            return {"file": self.new_name(), "at": "end"}
        line, text = self.line(file := self.file())
        return {"file": file, "line": line, "expect": text}

    def paste(self):
        targets = [self.point() | {"text": f"pasted {self.turn}\n"}]
        return self.call("paste", targets=targets, create=True)

    def cut(self):
        return self.call("cut", file=(file := self.file()), ranges=self.lines(file))

    def move(self):
        file = self.file()
        return self.call("move", file=file, ranges=self.lines(file), to=self.point(), create=True)

    def copy(self, action="copy", source=None):
        paths = {"source_path": source or self.file(), "destination_path": self.new_name()}
        return self.call("file_ops", action=action, **paths)

    def rename(self):
        return self.copy("move", str(self.pick(lambda path: True)))

    def delete(self):
        return self.call("file_ops", action="delete", file_path=self.file())

    def make_folder(self):
        return self.call("dir_ops", action="create", dir_path=self.new_name())

    def convert(self):
        source = self.call("get_file_info", file_path=(file := self.file()))["encoding"]
        encodings = {"source_encoding": source, "target_encoding": "utf-16"}
        return self.call("convert_file_encoding", file_paths=[file], **encodings)["results"][0]

    def type(self):
        """Above the first line of an original file, which so never belongs to an operation."""
        name = self.random.choice(list(ORIGINALS))
        path = self.scene.root / name
        if path.is_file() and not path.read_bytes().startswith(b"\xff\xfe"):
            self.scene.open(name)
            self.typed.append(
                line := f"typed {self.turn}\r\n" if "b" in name else f"typed {self.turn}\n"
            )
            self.scene.buffers[name].type(0, "", line)
            self.scene.save_and_close(name)

    def undo(self):
        if self.done:
            undone = self.call("undo", op=(op := self.done.pop()))
            if self.random.random() < 0.5:
                self.call("undo", op=undone["op"])
                self.done.append(op)

    def step(self):
        self.turn += 1
        edits = [self.paste, self.cut, self.move, self.move]
        on_files = [
            self.copy,
            self.rename,
            self.rename,
            self.delete,
            self.make_folder,
            self.convert,
        ]
        action = self.random.choice([*edits, *on_files, self.type, self.undo, self.undo])
        if action in (self.type, self.undo):
            return action()
        before = tree(self.scene.root)
        try:
            reply = action()
        except TephraError:
            reply = {}
            assert tree(self.scene.root) == before
        if "op" in reply and "Nothing moved" not in reply.get("summary", ""):
            self.done.append(reply["op"])
            self.kinds.add(action.__name__)
        return None


@pytest.mark.skipif(sys.platform != "linux", reason="only there can the trash be a scratch folder")
@pytest.mark.parametrize("seed", range(25))
def test_undoing_everything_restores_every_byte_and_name(tmp_path, seed):
    for name, data in ORIGINALS.items():
        (path := tmp_path / "project" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    path.chmod(0o750)
    scene = Scene(tmp_path / "project")
    before, walk = tree(scene.root), Walk(scene, seed)
    for _ in range(30):
        walk.step()
    for op in reversed(walk.done):
        walk.call("undo", op=op)
    scene.close()

    after = tree(scene.root)
    for line in map(str.encode, walk.typed):
        [name] = [name for name in ORIGINALS if line in after[name][1]]
        after[name] = (after[name][0], after[name][1].replace(line, b"", 1))
    assert after == before
    assert len(walk.kinds) >= 4
