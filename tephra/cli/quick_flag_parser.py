"""Defines flags, and parses them without click, for the commands that must start quickly.

`parse` handles a correct command line. Help and mistakes go to click, which uses the same flags.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

# These commands run for every agent, editor or call, and importing click takes longer than their
# own work.
QUICK = ("mcp", "lsp", "call", "move")


class Flag:
    """A switch, or with `metavar` an option whose `convert` raises ValueError at a bad value."""

    def __init__(
        self,
        name: str,
        help: str,
        metavar: str | None = None,
        convert: Callable[[str], object] = str,
        *,
        key: str | None = None,
        repeatable: bool = False,
    ) -> None:
        self.name = name
        self.help = help
        self.metavar = metavar
        self.convert = convert
        self.key = key or name.removeprefix("--").replace("-", "_").lower()
        self.repeatable = repeatable


class Argument:
    """A value that is known by its position."""

    def __init__(
        self,
        metavar: str,
        convert: Callable[[str], object] = str,
        *,
        key: str | None = None,
        required: bool = True,
    ) -> None:
        self.metavar = metavar
        self.convert = convert
        self.key = key or metavar.lower()
        self.required = required


def parse(parameters: Sequence[Flag | Argument], words: Sequence[str]) -> dict[str, object] | None:
    """The values given, by key. None if click must take over, to show help or an error."""
    by_name = {one.name: one for one in parameters if isinstance(one, Flag)}
    awaited = iter(one for one in parameters if isinstance(one, Argument))
    values: dict[str, object] = {}
    given: dict[Flag, list[object]] = {}
    rest = iter(words)
    try:
        for word in rest:
            if word == "-" or not word.startswith("-"):
                argument = next(awaited)
                values[argument.key] = argument.convert(word)
                continue
            name, equals, text = word.partition("=")
            flag = by_name[name]
            if flag.metavar is None and equals:
                return None
            value = flag.convert(text if equals else next(rest)) if flag.metavar else True
            given.setdefault(flag, []).append(value)
    except (KeyError, StopIteration, ValueError):
        return None
    if any(argument.required for argument in awaited):
        return None
    return values | {
        flag.key: each if flag.repeatable else each[-1] for flag, each in given.items()
    }
