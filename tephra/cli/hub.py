"""`tephra hub`"""

import os

import click

from tephra.hub import IDLE_SECONDS, UNKEPT_SECONDS
from tephra.relay.runtime_folder import Runtime


@click.command("hub", short_help="Run the shared process in the foreground.")
@click.option(
    "--idle-timeout",
    type=click.FloatRange(min=0, min_open=True),
    metavar="SECONDS",
    help=f"Exit after this long with no agent or editor. Default: {IDLE_SECONDS}. Without "
    f"this flag, a hub that holds unkept edits stays {UNKEPT_SECONDS // 3600} hours.",
)
def command(idle_timeout: float | None) -> None:
    """Run the shared process in the foreground.

    You rarely need to: `tephra mcp` and `tephra lsp` start it on demand.
    """
    from tephra.hub import process

    runtime = Runtime()
    notice = f"Hub {os.getpid()} is listening in {click.format_filename(runtime.folder)}."
    process.run(runtime, idle_timeout, lambda: click.echo(notice, err=True))
