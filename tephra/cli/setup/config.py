"""Another program's configuration file. Each change is checked by parsing the result."""

import os
from copy import deepcopy
from pathlib import Path
from typing import Any

from tomlkit.exceptions import TOMLKitError

from tephra.cli.setup import toml
from tephra.cli.setup.target import Refusal
from tephra.errors import TephraError
from tephra.text import jsonc
from tephra.workspace import disk
from tephra.workspace.roots import real_path

Keys = tuple[str | int, ...]

_MAX_BYTES = 4 * 1024 * 1024
_BOM = "\ufeff"
_KINDS: dict[type, str] = {dict: "a table of settings", list: "a list", str: "a string"}


def render(path: Path, data: dict[str, Any]) -> str:
    return toml.dumps(data) if path.suffix == ".toml" else jsonc.dumps(data)


def nested(keys: Keys, value: Any) -> Any:
    return {keys[0]: nested(keys[1:], value)} if keys else value


class Config:
    def __init__(self, path: Path) -> None:
        self._path = real_path(path)
        self._format = toml if path.suffix == ".toml" else jsonc
        try:
            self._old = disk.read(self._path, path.name, _MAX_BYTES)
            text = self._old.data.decode() if self._old else ""
            self._bom = _BOM if text.startswith(_BOM) else ""
            self._newline = "\r\n" if text.count("\r\n") == text.count("\n") > 0 else "\n"
            self.text = text.removeprefix(_BOM).replace(self._newline, "\n")
            self._data = self._format.loads(self.text)
        except TephraError as error:
            raise Refusal(str(error)) from None
        except UnicodeDecodeError:
            raise Refusal("it is not UTF-8. Save it as UTF-8.") from None
        except (ValueError, RecursionError) as error:
            raise Refusal(f"it has a syntax error. {error}.") from None
        self._text_on_disk = self.text

    def get(self, keys: Keys, kind: type) -> Any:
        """The value at `keys`, which must be a `kind`. None if it is not there."""
        if not keys:
            value = self._data
        else:
            parent = self.get(keys[:-1], list if isinstance(keys[-1], int) else dict)
            if parent is None or (isinstance(parent, dict) and keys[-1] not in parent):
                return None
            value = parent[keys[-1]]
        if not isinstance(value, kind):
            raise Refusal(f"{'.'.join(map(str, keys)) or 'its content'} is not {_KINDS[kind]}.")
        return value

    def put(self, keys: Keys, value: object) -> None:
        """Set a value, making the tables above it."""
        while self.get(keys[:-1], object) is None:
            keys, value = keys[:-1], {keys[-1]: value}
        parent = self.get(keys[:-1], list if isinstance(keys[-1], int) else dict)
        if isinstance(parent, list) and keys[-1] == len(parent):
            parent.append(None)
        parent[keys[-1]] = deepcopy(value)
        try:
            self.text = self._format.put(self.text, keys, value)
            is_exact = self._format.loads(self.text) == self._data
        except (ValueError, TOMLKitError) as error:
            raise Refusal(f"it cannot be merged safely: {error}.") from None
        if not is_exact:
            raise Refusal("merging would change more than Tephra's entry.")

    def append(self, keys: Keys, value: object) -> None:
        if (items := self.get(keys, list)) is None:
            self.put(keys, [value])
        else:
            self.put((*keys, len(items)), value)

    def save(self) -> bool:
        """Whether there was anything to write."""
        if self.text == self._text_on_disk:
            return False
        try:
            data = (self._bom + self.text.replace("\n", self._newline)).encode()
        except UnicodeEncodeError:
            raise Refusal("a path in the entry is not valid Unicode.") from None
        umask = os.umask(0o077)
        os.umask(umask)
        replacement = disk.Replacement(self._path, self._path.name, self._old, data, umask)
        try:
            replacement.stage()
            replacement.publish()
        except (TephraError, disk.Changed) as error:
            replacement.discard()
            raise Refusal(str(error) or "another program has just changed it.") from None
        return True
