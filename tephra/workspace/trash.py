"""The system's trash. It blocks: call it from a thread."""

import os
import site
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tephra.workspace import disk
from tephra.workspace.refusals import NotTrashed

# Where freedesktop.org, macOS and Windows keep the trash of a volume, from its top folder.
_ON_A_VOLUME = (".Trash/*/files", ".Trash-*/files", ".Trashes/*", "$Recycle.Bin/*")


class Trash(NamedTuple):
    """One session's trash, which need not be that of whoever started the hub."""

    home: Path
    data_home: Path

    def put(self, path: Path, name: str) -> Path | None:
        """Returns where the entry is now, if that can be told."""
        # send2trash finds the trash in the environment, once, on import: so it gets a process.
        environment = {
            "HOME": str(self.home),
            "XDG_DATA_HOME": str(self.data_home),
            # Under another home, Python would miss packages installed with --user.
            "PYTHONUSERBASE": site.getuserbase(),
        }
        with disk.reported(name):
            status = path.lstat()
            # Another hard link to the file may be in the trash already.
            others = set(self._entries(path)) if status.st_nlink > 1 else set()
            done = subprocess.run(
                [sys.executable, "-P", "-m", "send2trash", path],
                env=os.environ | environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="replace",
            )
        if os.path.lexists(path) and done.returncode:
            reason = (done.stderr or done.stdout).strip().rpartition("\n")[2]
            raise NotTrashed(name, reason)
        # send2trash does not say where it put the entry, but a rename keeps the inode.
        new = (one for one in self._entries(path) if one not in others)
        return next((one for one in new if _is_same(one, status)), None)

    def _entries(self, near: Path) -> Iterator[Path]:
        volume = next(filter(os.path.ismount, near.parents), near.parents[-1])
        yield from self.data_home.glob("Trash/files/*")
        yield from self.home.glob(".Trash/*")
        for folder in _ON_A_VOLUME:
            yield from volume.glob(f"{folder}/*")


def drop_record(trashed: Path) -> None:
    """Remove the note that a freedesktop.org trash keeps on an entry that has left it."""
    with suppress(OSError):
        (trashed.parent.parent / "info" / f"{trashed.name}.trashinfo").unlink()


def _is_same(path: Path, status: os.stat_result) -> bool:
    with suppress(OSError):
        return os.path.samestat(path.lstat(), status)
    return False
