"""A relay's flags, defined once: `parse` reads a correct command line, and click all others."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

# These start with every agent and editor, and loading click would take longer than all they do.
RELAYS = ("mcp", "lsp")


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


def parse(flags: Sequence[Flag], arguments: Sequence[str]) -> dict[str, object] | None:
    """The flags given, by key. None if there is anything to explain to the user."""
    by_name = {flag.name: flag for flag in flags}
    given: dict[Flag, list[object]] = {}
    rest = iter(arguments)
    try:
        for argument in rest:
            name, equals, text = argument.partition("=")
            flag = by_name[name]
            if flag.metavar is None and equals:
                return None
            value = flag.convert(text if equals else next(rest)) if flag.metavar else True
            given.setdefault(flag, []).append(value)
    except (KeyError, StopIteration, ValueError):
        return None
    return {flag.key: values if flag.repeatable else values[-1] for flag, values in given.items()}
