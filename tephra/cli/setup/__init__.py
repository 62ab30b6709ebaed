"""`tephra setup`. It changes only Tephra's own entry in other programs' files."""

from pathlib import Path

import click

from tephra.cli.display import literal, print_line, print_table, short_path
from tephra.cli.setup.clients import CLIENTS
from tephra.cli.setup.helix import Helix
from tephra.cli.setup.nvim import Neovim
from tephra.cli.setup.target import Refusal, Request, Target

TARGETS: dict[str, Target] = {**CLIENTS, "nvim": Neovim(), "helix": Helix()}


@click.command("setup", short_help="Configure an agent client or an editor.")
@click.argument("name", metavar="[TARGET]", type=click.Choice(list(TARGETS)), required=False)
@click.option("--print", "only_print", is_flag=True, help="Show the entry and write nothing.")
@click.option(
    "--root",
    "roots",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    multiple=True,
    metavar="DIR",
    help="For an agent client: a folder that the agent may use. Repeatable.",
)
@click.option(
    "--language",
    "languages",
    multiple=True,
    metavar="NAME",
    help="For helix: a language to attach to, in place of the common ones. Repeatable.",
)
def command(
    name: str | None, only_print: bool, roots: tuple[Path, ...], languages: tuple[str, ...]
) -> None:
    """Configure an agent client or an editor. Run it in your project's folder.

    TARGET is claude-code, codex, cursor, vscode, gemini, opencode, claude-desktop, nvim or helix.
    With none, it lists those on this machine. Your other settings and comments are kept.
    """
    if roots and name not in CLIENTS:
        raise click.UsageError("--root is only for agent clients.")
    if languages and name != "helix":
        raise click.UsageError("--language is only for helix.")
    if name is None:
        _list_targets()
        return
    target, request = TARGETS[name], Request(roots, languages)
    if only_print:
        click.echo(f"For {click.format_filename(target.path())}:", err=True)
        click.echo(target.sample(request))
    else:
        _install(target, request)


def _install(target: Target, request: Request) -> None:
    place = short_path(target.path())
    try:
        outcome = target.install(request)
    except Refusal as refusal:
        click.echo(f"Left {click.format_filename(place)} alone: {refusal}", err=True)
        click.echo("To do it by hand:", err=True)
        click.echo(target.sample(request))
        raise SystemExit(1) from None
    print_line(f"Wrote {place}" if outcome.changed else f"Already set up: {place}", "green")
    print_line(f"  {outcome.summary}")
    for note in outcome.notes:
        print_line(note, "yellow")
    if outcome.changed:
        print_line(f"Restart {target.title}; `tephra status` then shows it.")


def _list_targets() -> None:
    rows = []
    for name, target in TARGETS.items():
        try:
            state = literal("yes", "green") if target.is_set_up() else literal("no")
        except Refusal:
            state = literal("needs attention", "yellow")
        found = literal("yes", "green") if target.is_on_machine() else literal("no", "dim")
        rows.append((literal(name, "cyan"), found, state, literal(short_path(target.path()))))
    print_table(("Target", "Found", "Set up", "Where"), rows)
    click.echo()
    print_line("Run `tephra setup TARGET` in your project's folder.")
