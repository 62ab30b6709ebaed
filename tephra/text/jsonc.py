"""JSON with comments and trailing commas, edited in place.

Blanking those out leaves plain JSON with every offset intact, so `json` does all the parsing.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENTS = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*(?s:.*?)\*/)|/\*(?s:.*)")
_TRAILING_COMMAS = re.compile(rf"{_STRING}|[\[{{]\s*+,|(,)(?=\s*+[\]}}])")
_SEPARATORS = re.compile(r"[\s,:]*")
_COMMA = re.compile(r"\s*,")
_EMPTY = re.compile(r"[\[{]\s*[\]}]")
_DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class _Member:
    key: str | int
    start: int
    value_start: int
    end: int


def loads(text: str) -> Any:
    plain = _blank(_TRAILING_COMMAS, _blank(_COMMENTS, text))
    return json.loads(plain) if plain.strip() else {}


def dumps(value: object, step: str | None = "  ") -> str:
    """Objects, and lists that hold objects, are spread over lines. Other lists stay on one."""
    if step and isinstance(value, list) and any(isinstance(one, dict) for one in value):
        items = ",\n".join(dumps(one, step) for one in value)
        return "[\n" + step + items.replace("\n", "\n" + step) + "\n]"
    if step is None or not isinstance(value, dict) or not value:
        return json.dumps(value, ensure_ascii=False)
    members = ",\n".join(f"{dumps(key)}: {dumps(one, step)}" for key, one in value.items())
    return "{\n" + step + members.replace("\n", "\n" + step) + "\n}"


def put(text: str, path: Sequence[str | int], value: object) -> str:
    """Set a member of an existing object or list. One that is not there is added at the end."""
    bare = _blank(_COMMENTS, text)
    if not bare.strip():
        above = text if text.endswith("\n") or not text else text + "\n"
        return above + dumps({path[0]: value}) + "\n"
    plain = _blank(_TRAILING_COMMAS, bare)
    start = _skip(plain, 0)
    for key in path:
        members = list(_members(plain, start))
        found = [member for member in members if member.key == key]
        if len(found) > 1:
            raise ValueError(f"the key {key!r} appears twice")
        if not found:
            close = _DECODER.raw_decode(plain, start)[1] - 1
            return _append(text, bare, close, members[-1] if members else None, key, value)
        start = found[0].value_start
    return text[:start] + dumps(value, None) + text[found[0].end :]


def delete(text: str, path: Sequence[str | int]) -> str:
    """Remove a member with its comma, and its lines if it has them to itself. Comments stay."""
    bare = _blank(_COMMENTS, text)
    plain = _blank(_TRAILING_COMMAS, bare)
    value_start = _skip(plain, 0)
    for key in path:
        members = list(_members(plain, opening := value_start))
        index = [member.key for member in members].index(key)
        value_start = members[index].value_start
    start, end = members[index].start, members[index].end
    if after := _COMMA.match(bare, end):
        text = text[: after.end() - 1] + text[after.end() :]
    above = text[:start].rstrip(" \t")
    if above.endswith("\n") and (not text[end:].partition("\n")[0].strip()):
        start = len(above) - 1
    elif index:
        start = len(above)
    else:
        end = len(text) - len(text[end:].lstrip(" \t"))
    text = text[:start] + text[end:]
    if index and not after:
        comma = bare.index(",", members[index - 1].end)
        return text[:comma] + text[comma + 1 :]
    if len(members) == 1 and (empty := _EMPTY.match(text, opening)):
        return text[: opening + 1] + text[empty.end() - 1 :]
    return text


def _append(
    text: str, bare: str, close: int, last: _Member | None, key: str | int, value: object
) -> str:
    label = f"{dumps(key)}: " if isinstance(key, str) else ""
    trailing = "," if last and "," in bare[last.end : close] else ""
    # After any comment that follows the last member, so that the comment stays with it.
    at = len(text[:close].rstrip())
    if last and "\n" not in text[at:close]:
        added = f" {label}{dumps(value, None)}{trailing}"
    else:
        indented = re.search(r'^([ \t]+)"', bare, re.MULTILINE)
        step, outer = indented[1] if indented else "  ", _indentation(text, close)
        inner = max(_indentation(text, last.start) if last else "", outer + step, key=len)
        added = f"\n{label}{dumps(value, step)}{trailing}".replace("\n", "\n" + inner)
        added += "" if "\n" in text[at:close] else "\n" + outer
    if last and not trailing:
        return text[: last.end] + "," + text[last.end : at] + added + text[at:]
    return text[:at] + added + text[at:]


def _members(plain: str, opening: int) -> Iterator[_Member]:
    start, index = _skip(plain, opening + 1), 0
    while plain[start] not in "]}":
        key, value_start = index, start
        if plain[opening] == "{":
            key, key_end = _DECODER.raw_decode(plain, start)
            value_start = _skip(plain, key_end)
        end = _DECODER.raw_decode(plain, value_start)[1]
        yield _Member(key, start, value_start, end)
        start, index = _skip(plain, end), index + 1


def _skip(plain: str, offset: int) -> int:
    separators = _SEPARATORS.match(plain, offset)
    return separators.end() if separators else offset


def _indentation(text: str, offset: int) -> str:
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _blank(pattern: re.Pattern[str], text: str) -> str:
    """Spaces in place of the pattern's group. Its other branches step over what must stay."""
    return pattern.sub(lambda found: re.sub(r".", " ", found[0]) if found[1] else found[0], text)
