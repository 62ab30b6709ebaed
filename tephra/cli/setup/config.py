"""Another program's configuration file. Each change is checked by parsing the result."""

from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from typing import Any

from tomlkit.exceptions import TOMLKitError

from tephra.cli.setup import toml
from tephra.cli.setup.target import CannotSetUp
from tephra.cli.setup.text_file import TextFile
from tephra.text import jsonc

Keys = tuple[str | int, ...]

_KINDS: dict[type, str] = {dict: "a table of settings", list: "a list", str: "a string"}


def render(path: Path, data: dict[str, Any]) -> str:
    return toml.dumps(data) if path.suffix == ".toml" else jsonc.dumps(data)


def nested(keys: Keys, value: Any) -> Any:
    return {keys[0]: nested(keys[1:], value)} if keys else value


class Config(TextFile):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._format = toml if path.suffix == ".toml" else jsonc
        try:
            self._data = self._format.loads(self.text)
        except (ValueError, RecursionError) as error:
            raise CannotSetUp(f"it has a syntax error. {error}.") from None

    def is_empty(self) -> bool:
        return self.text.strip() in ("", "{}")

    def get(self, keys: Keys, kind: type) -> Any:
        """The value at `keys`, which must be a `kind`. None if it is not there."""
        if not keys:
            value = self._data
        else:
            parent = self._parent(keys)
            if parent is None or (isinstance(parent, dict) and keys[-1] not in parent):
                return None
            value = parent[keys[-1]]
        if not isinstance(value, kind):
            raise CannotSetUp(f"{'.'.join(map(str, keys)) or 'its content'} is not {_KINDS[kind]}.")
        return value

    def put(self, keys: Keys, value: object) -> None:
        """Set a value, making the tables above it."""
        while self.get(keys[:-1], object) is None:
            keys, value = keys[:-1], {keys[-1]: value}
        parent = self._parent(keys)
        if isinstance(parent, list) and keys[-1] == len(parent):
            parent.append(None)
        parent[keys[-1]] = deepcopy(value)
        self._rewrite(lambda text: self._format.put(text, keys, value))

    def append(self, keys: Keys, value: object) -> None:
        if (items := self.get(keys, list)) is None:
            self.put(keys, [value])
        else:
            self.put((*keys, len(items)), value)

    def delete(self, keys: Keys) -> None:
        """Remove a value if it is there, and the tables and lists that held nothing else."""
        if self.get(keys, object) is None:
            return
        while len(keys) > 1 and len(self._parent(keys)) == 1:
            keys = keys[:-1]
        del self._parent(keys)[keys[-1]]
        self._rewrite(lambda text: self._format.delete(text, keys))

    def discard(self, keys: Keys, item: object) -> None:
        """Remove an item from a list."""
        while item in (items := self.get(keys, list) or []):
            self.delete((*keys, items.index(item)))

    def _parent(self, keys: Keys) -> Any:
        return self.get(keys[:-1], list if isinstance(keys[-1], int) else dict)

    def _rewrite(self, edit: Callable[[str], str]) -> None:
        try:
            self.text = edit(self.text)
            is_exact = self._format.loads(self.text) == self._data
        except (ValueError, TOMLKitError) as error:
            raise CannotSetUp(f"it cannot be merged safely: {error}.") from None
        if not is_exact:
            raise CannotSetUp("merging would change more than Tephra's entry.")
