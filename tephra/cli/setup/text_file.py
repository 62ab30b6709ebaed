"""Someone else's text file. Its BOM, line endings, mode and symlinks are kept."""

import os
from pathlib import Path

from tephra.cli.setup.target import CannotSetUp
from tephra.tools.wording.file_refusals import file_error
from tephra.workspace import disk
from tephra.workspace.refusals import FileRefusal
from tephra.workspace.roots import real_path

_MAX_BYTES = 4 * 1024 * 1024
_BOM = "\ufeff"


class TextFile:
    """Change `text`, whose lines end in LF, and then `save`."""

    def __init__(self, path: Path) -> None:
        self._named, self._path = path, real_path(path)
        try:
            self._old = disk.read(self._path, path.name, _MAX_BYTES)
            text = self._old.data.decode() if self._old else ""
        except FileRefusal as refusal:
            raise CannotSetUp(file_error(refusal).message) from None
        except UnicodeDecodeError:
            raise CannotSetUp("it is not UTF-8. Save it as UTF-8.") from None
        self._bom = _BOM if text.startswith(_BOM) else ""
        self._newline = "\r\n" if text.count("\r\n") == text.count("\n") > 0 else "\n"
        self.text = self._text_on_disk = text.removeprefix(_BOM).replace(self._newline, "\n")

    def is_empty(self) -> bool:
        return not self.text

    def save(self) -> bool:
        """Whether there was anything to write. A file that has become empty is deleted."""
        if self.text == self._text_on_disk:
            return False
        try:
            data = (self._bom + self.text.replace("\n", self._newline)).encode()
        except UnicodeEncodeError:
            raise CannotSetUp("a path in the entry is not valid Unicode.") from None
        delete = self.is_empty() and not self._named.is_symlink()
        umask = os.umask(0o077)
        os.umask(umask)
        replacement = disk.Replacement(
            self._path, self._path.name, self._old, None if delete else data, umask
        )
        try:
            replacement.stage()
            replacement.publish()
        except FileRefusal as refusal:
            replacement.discard()
            raise CannotSetUp(file_error(refusal).message) from None
        except disk.Changed:
            replacement.discard()
            raise CannotSetUp("another program has just changed it.") from None
        if delete:
            folders = [one for one in self._named.parents if Path.cwd() in one.parents]
            disk.remove_empty_folders(folders[::-1])
        return True
