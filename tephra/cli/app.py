"""The click group. A subcommand's module is imported only when it is run or listed."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

import click

from tephra import __version__
from tephra.cli.quick_flag_parser import QUICK, Argument, Flag

# Each is a module here. Those in `QUICK` expose `FLAGS` and `run`, and the others `command`.
COMMANDS = (
    "demo",
    "setup",
    "doctor",
    *QUICK,
    "hook",
    "status",
    "log",
    "diff",
    "undo",
    "stop",
    "hub",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"tephra.cli.{cmd_name}")
        return _quick_command(cmd_name, module) if cmd_name in QUICK else module.command


def _quick_command(name: str, module: ModuleType) -> click.Command:
    def run(**values: Any) -> None:
        # click passes None, False or () for an absent flag. A port of 0 must not count as False.
        given = {
            key: v for key, v in values.items() if v is not None and v is not False and v != ()
        }
        sys.exit(module.run(given))

    parameters = [_parameter(one) for one in module.FLAGS]
    return click.Command(name, callback=run, params=parameters, help=module.__doc__)


def _parameter(flag: Flag | Argument) -> click.Parameter:
    def convert(text: str) -> object:
        try:
            return flag.convert(text)
        except ValueError as error:  # Older versions of click would drop its message.
            raise click.BadParameter(str(error)) from None

    if isinstance(flag, Argument):
        metavar = flag.metavar if flag.required else None
        return click.Argument([flag.key], flag.required, type=convert, metavar=metavar)
    if flag.metavar is None:
        return click.Option([flag.name, flag.key], is_flag=True, help=flag.help)
    return click.Option(
        [flag.name, flag.key],
        type=convert,
        metavar=flag.metavar,
        multiple=flag.repeatable,
        help=flag.help,
    )


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="%(prog)s %(version)s")
def app() -> None:
    """A private clipboard for AI agents that works inside your editor.

    Have your agent run `tephra mcp` and your editor `tephra lsp`. They meet in a hub that starts
    and stops by itself.
    """
