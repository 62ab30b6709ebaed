"""What `tephra diff` and `tephra undo` share: naming an operation or a run, and asking the hub."""

from typing import Any

import click

from tephra.cli import lasting_session
from tephra.relay import client
from tephra.relay.runtime_folder import Runtime
from tephra.relay.wire import HubError

NUMBER = click.argument("number", type=click.IntRange(min=1), required=False, metavar="[N]")
RUN = click.option("--run", is_flag=True, help="N is a run's number, not an operation's.")


def ask(kind: str, number: int | None, *, run: bool, **more: object) -> dict[str, Any]:
    try:
        folder = lasting_session.project()
    except OSError as error:
        raise HubError(f"The working directory is unusable ({error.strerror}).") from None
    answer = client.ask(Runtime(), kind, folder=folder, number=number, run=run, **more)
    if answer is None:
        raise HubError("No hub answered, so there is no history.")
    return answer
