"""`tephra log`"""

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from tephra.relay import client
from tephra.relay.runtime_folder import Runtime
from tephra.relay.wire import HubError

_POLL_SECONDS = 0.2
_BACKLOG = 10


@click.command("log")
@click.option(
    "--journal",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Read this journal instead of asking the hub.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("-f", "--follow", is_flag=True, help="Print operations as they happen, until Ctrl-C.")
def command(journal: Path | None, as_json: bool, follow: bool) -> None:
    """List what agents have done, newest first."""
    if follow and journal:
        raise click.UsageError("--follow watches the hub, so it cannot be used with --journal.")
    if follow:
        _follow(as_json)
    else:
        _list(journal, as_json)


def _list(journal: Path | None, as_json: bool) -> None:
    operations = _from_journal(journal) if journal else _from_hub()
    if as_json:
        click.echo(json.dumps({"operations": operations or []}))
    elif operations:
        _show(operations)
    elif operations is None:
        click.echo("No hub is running, so there is no history.")
    else:
        click.echo("No operations yet.")


def _follow(as_json: bool) -> None:
    from tephra.cli.rich_output import literal, print_row

    with suppress(KeyboardInterrupt):
        for operation in _as_they_happen():
            if as_json:
                click.echo(json.dumps(operation))
                continue
            print_row(
                literal(f"{operation['op']:>4}"),
                literal(_local_time(operation["time"]), "dim"),
                literal(operation["agent"], "cyan"),
                literal(operation["summary"]),
            )


def _as_they_happen() -> Iterator[dict[str, Any]]:
    """The last few operations, then each new one. Polling neither starts a hub nor keeps one up."""
    operations = _from_hub() or []
    click.echo("Watching for operations. Ctrl-C ends it.", err=True)
    yield from reversed(operations[:_BACKLOG])
    newest = None
    while True:
        newest = operations[0]["op"] if operations else newest
        time.sleep(_POLL_SECONDS)
        operations = _from_hub(since=newest) or []
        yield from reversed(operations)


def _from_hub(since: int | None = None) -> list[dict[str, Any]] | None:
    answer = client.ask(Runtime(), "log", since=since)
    return answer["operations"] if answer else None


def _from_journal(path: Path) -> list[dict[str, Any]]:
    from tephra.engine.journal.audit import operations_in
    from tephra.engine.journal.database import JournalError
    from tephra.tools.wording.listings import operation_json
    from tephra.workspace.roots import real_path

    try:
        return [
            operation_json(operation) for operation in operations_in(real_path(path.expanduser()))
        ]
    except JournalError as error:
        raise HubError(str(error)) from None


def _show(operations: list[dict[str, Any]]) -> None:
    from tephra.cli.rich_output import literal, print_table

    rows = [
        (
            literal(operation["op"]),
            literal(operation.get("run", ""), "dim"),
            literal(_local_time(operation["time"]), "dim"),
            literal(operation["agent"], "cyan"),
            literal(operation["tool"]),
            literal(f"{operation['summary']} (undone)", "dim")
            if operation["undone"]
            else literal(operation["summary"]),
        )
        for operation in operations
    ]
    print_table(("Op", "Run", "Time", "Agent", "Tool", "Summary"), rows)


def _local_time(iso_time: str) -> str:
    moment = datetime.fromisoformat(iso_time).astimezone()
    is_today = moment.date() == datetime.now().date()
    return moment.strftime("%H:%M:%S" if is_today else "%Y-%m-%d %H:%M")
