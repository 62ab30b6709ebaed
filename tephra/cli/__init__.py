"""The `tephra` command: one module per subcommand. It never knows how an edit is made."""

import sys

from tephra.cli.quick_flag_parser import QUICK, parse
from tephra.relay.wire import HubError


def main() -> None:
    try:
        if _is_hook_call():
            from tephra.relay import hook

            sys.exit(hook.run(" ".join(sys.argv[2:3])))
        if len(sys.argv) > 1 and sys.argv[1] in QUICK:
            command = __import__(f"tephra.cli.{sys.argv[1]}", fromlist=["run"])
            values = parse(command.FLAGS, sys.argv[2:])
            if values is not None:
                sys.exit(command.run(values))
        from tephra.cli.app import app

        app(prog_name="tephra")
    except HubError as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def _is_hook_call() -> bool:
    """Whether a client is running `tephra hook`, even with wrong arguments.

    Such a call must not reach click, whose exit code 2 tells a client to block the tool.
    """
    if sys.argv[1:2] != ["hook"] or {"-h", "--help"}.intersection(sys.argv):
        return False
    return not (sys.stdin and sys.stdin.isatty())
