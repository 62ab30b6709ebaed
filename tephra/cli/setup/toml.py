"""TOML, edited in place. It is read with `tomllib`, as a check on what `tomlkit` writes."""

import tomllib
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import tomlkit
from tomlkit.items import AoT, InlineTable, Table


def loads(text: str) -> Any:
    # NaN would not equal itself when a file is compared with what it should hold.
    return tomllib.loads(text, parse_float=str)


def dumps(value: dict[str, Any]) -> str:
    return tomlkit.dumps(value).strip()


def put(text: str, path: Sequence[str | int], value: object) -> str:
    """Set a member of an existing table or array. One that is not there is added at the end."""
    parent: Any
    parent = document = tomlkit.parse(text)
    for key in path[:-1]:
        parent = parent[key]
    # A table with a header, put among dotted keys, would swallow the keys below it.
    dotted = any(name and name.is_dotted() and name.key == path[0] for name, _ in document.body)
    if isinstance(parent, AoT):
        table = tomlkit.item(value)
        table.trivia.indent = "\n"
        parent.append(table)
    elif isinstance(parent, list) and path[-1] == len(parent):
        parent.append(value)
    elif isinstance(value, dict) and (dotted or isinstance(parent, InlineTable)):
        parent[path[-1]] = inline = tomlkit.inline_table()
        inline.update(value)
    else:
        parent[path[-1]] = value
    return document.as_string()


def delete(text: str, path: Sequence[str | int]) -> str:
    parent: Any
    parent = document = tomlkit.parse(text)
    for key in path[:-1]:
        parent = parent[key]
    below = _comments_ending(parent[path[-1]])
    del parent[path[-1]]
    rest = document.as_string()
    if below:
        pairs = zip(text.splitlines(keepends=True), rest.splitlines(keepends=True), strict=False)
        at = sum(len(line) for line, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
        return rest[:at] + below + rest[at:]
    return rest[:-1] if rest.endswith("\n\n") and not text.endswith("\n\n") else rest


def _comments_ending(item: object) -> str:
    """To tomlkit, the comments above a table's header belong to the table before it."""
    lines = item.as_string().splitlines(keepends=True) if isinstance(item, Table) else []
    last = takewhile(lambda line: line.strip()[:1] in ("", "#"), reversed(lines))
    return "".join(reversed(list(last))).lstrip("\n")
