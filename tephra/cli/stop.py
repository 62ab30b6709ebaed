"""`tephra stop`"""

import click

from tephra.relay import client
from tephra.relay.runtime_folder import Runtime


@click.command("stop")
def command() -> None:
    """End the hub once edits in flight have finished.

    Slots and the history go with it. A connected editor, or an agent's next call, starts a new hub.
    """
    pid = client.stop(Runtime())
    click.echo("No hub is running." if pid is None else f"Stopped the hub (pid {pid}).")
