"""Defines `tephra hook` for click, which shows its help and usage errors.

When a client runs the command, `tephra.cli.main` calls `tephra.relay.hook` and skips click.
"""

import click

from tephra.relay.hook_dialects import DIALECTS


@click.command("hook", short_help="Guard open files from a client's own tools.")
@click.argument("client", metavar="CLIENT", type=click.Choice(list(DIALECTS)))
def command(client: str) -> None:
    """Guard open files from a client's own tools, and record what those change.

    CLIENT is claude-code, codex, cursor, gemini or opencode. It runs this before and after its
    file and shell tools, with the event as JSON on standard input. `tephra setup CLIENT` arranges
    that.
    """
    raise click.UsageError(f"Send one of {client}'s hook events to standard input.")
