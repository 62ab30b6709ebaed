"""The flags that describe an agent's session, whichever way the agent comes in."""

from __future__ import annotations

import os

from tephra.catalog import TOOL_SETS
from tephra.cli.quick_flag_parser import Flag
from tephra.relay.wire import HubError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tephra.relay.wire import Message

_CHOICES = ", ".join((*TOOL_SETS, "all"))


def _folder(text: str) -> str:
    # Checked here, not in the hub, which may have been started with more rights than this agent.
    if not text:
        raise ValueError("it is empty")
    try:
        # Clients run their servers without a shell, so nothing else expands "~".
        path = os.path.realpath(os.path.expanduser(text))
        os.scandir(path).close()
    except OSError as error:
        raise ValueError(f"cannot open the folder {text!r}: {error.strerror}") from None
    return path


def _file(text: str) -> str:
    if not text:
        raise ValueError("it is empty")
    path = os.path.realpath(os.path.expanduser(text))
    _folder(os.path.dirname(path))
    return path


def tool_sets(text: str) -> list[str]:
    names = [name.strip() for name in text.split(",")]
    for name in names:
        if name not in (*TOOL_SETS, "all"):
            raise ValueError(f"there is no tool set {name!r}; choose from {_CHOICES}")
    return list(TOOL_SETS if "all" in names else dict.fromkeys(names))


def agent_name(text: str) -> str:
    if not text.strip() or not text.isprintable():
        raise ValueError("a name is one line of printable text")
    return text


def size(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise ValueError(f"{text!r} is not a whole number of bytes above zero")
    return int(text)


# A flag's key is its field in `SessionOptions`.
FLAGS = (
    Flag(
        "--root",
        "A folder that the agent may use. Repeatable. Default: the working directory.",
        "DIR",
        _folder,
        key="roots",
        repeatable=True,
    ),
    Flag("--tools", f"Tool sets: {_CHOICES}. Default: core.", "SET[,SET]", tool_sets),
    Flag(
        "--name", "The agent's name in the history. Default: the client's own.", "NAME", agent_name
    ),
    Flag("--read-only", "Refuse every edit."),
    Flag("--max-file-size", "Refuse larger files. Default: 32 MiB.", "BYTES", size),
    Flag(
        "--journal",
        "Keep slots, history and undo in this file, for a later session of the same --name.",
        "FILE",
        _file,
    ),
    Flag(
        "--allow-root",
        "A folder beneath which set_root_path may add roots. Repeatable.",
        "DIR",
        _folder,
        key="allow_roots",
        repeatable=True,
    ),
    Flag(
        "--instructions",
        "The folder with create-prd.md. Default: instructions/ in the first root.",
        "DIR",
        _folder,
    ),
)


def options(values: Message) -> Message:
    """The flags' values, and what the hub must know of this process."""
    umask = os.umask(0o077)
    os.umask(umask)
    home = os.path.realpath(os.path.expanduser("~"))
    try:
        cwd = _folder(os.curdir)
    except ValueError as error:
        if "roots" not in values:
            raise HubError(f"The working directory is unusable ({error}). Pass --root.") from None
        cwd = home
    ours = {"cwd": cwd, "home": home, "umask": umask}
    if os.path.isabs(data_home := os.environ.get("XDG_DATA_HOME", "")):
        ours["data_home"] = data_home
    return ours | values
