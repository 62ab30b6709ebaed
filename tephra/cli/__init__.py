"""The `tephra` command: one module per subcommand. It never knows how an edit is made."""

import sys

from tephra.cli.flags import QUICK, parse
from tephra.relay.wire import HubError


def main() -> None:
    try:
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
