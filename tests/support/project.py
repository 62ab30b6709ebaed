"""A project folder, read and written byte for byte, as any other program would."""


class Project:
    def __init__(self, root):
        root.mkdir(parents=True, exist_ok=True)
        self.root = root.resolve()

    def __truediv__(self, name):
        return self.root / name

    def write(self, name, content):
        """Write bytes, or text as UTF-8 with its line endings as given."""
        path = self / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def fill(self, files):
        """Write each of these by name, and return the snapshot."""
        for name, content in files.items():
            self.write(name, content)
        return self.snapshot()

    def bytes(self, name):
        return (self / name).read_bytes()

    def text(self, name):
        return self.bytes(name).decode()

    def snapshot(self):
        """Every regular file's bytes by name, so a stray temporary file shows too."""
        return {
            path.relative_to(self.root).as_posix(): path.read_bytes()
            for path in self.root.rglob("*")
            if path.is_file()
        }
