"""`tephra status`"""

import json
from typing import Any

import click

from tephra.relay import agents_awaiting_hub, client
from tephra.relay.runtime_folder import Runtime


@click.command("status")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(as_json: bool) -> None:
    """Show the hub, its agents and its editors. Starts nothing."""
    runtime = Runtime()
    agents_awaiting_hub.wait(runtime)
    answer = client.ask(runtime, "status")
    status: dict[str, Any] = {"hub": None, "agents": [], "editors": []}
    if answer:
        status["hub"] = {"pid": answer["pid"], "version": answer["version"]}
        status.update(agents=answer["agents"], editors=answer["editors"])
    if as_json:
        click.echo(json.dumps(status))
    elif answer:
        _show(status)
    else:
        click.echo("No hub is running. An agent or an editor starts one when it connects.")


def _show(status: dict[str, Any]) -> None:
    from tephra.cli.rich_output import literal, print_line, print_table

    print_line("Hub {version} is running (pid {pid}).".format_map(status["hub"]), "green")
    agents = [
        (
            literal(agent["name"], "cyan"),
            literal(", ".join(agent["tools"])),
            literal("read-only" if agent["read_only"] else "read-write"),
            literal(", ".join(agent["roots"]) or "none"),
        )
        for agent in status["agents"]
    ]
    editors = [
        (
            literal(editor["name"], "cyan"),
            literal(editor["buffers"]),
            literal(editor["unsaved"], "yellow" if editor["unsaved"] else ""),
            literal("yes" if editor["plugin"] else "no"),
            literal("paused", "yellow") if editor["paused"] else literal("allowed"),
            literal(", ".join(editor["folders"]) or "none"),
        )
        for editor in status["editors"]
    ]
    for headings, rows in (
        (("Agent", "Tools", "Access", "Roots"), agents),
        (("Editor", "Buffers", "Unsaved", "Plugin", "Edits", "Folders"), editors),
    ):
        click.echo()
        if rows:
            print_table(headings, rows)
        else:
            print_line(f"No {headings[0].lower()} is connected. `tephra setup` adds one.", "dim")
