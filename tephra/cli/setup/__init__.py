"""`tephra setup`. It changes only Tephra's own parts of other programs' files."""

from pathlib import Path

import click

from tephra.cli.rich_output import literal, print_line, print_table, short_path
from tephra.cli.setup import install_remove
from tephra.cli.setup.clients import CLIENTS
from tephra.cli.setup.helix import Helix
from tephra.cli.setup.nvim import Neovim
from tephra.cli.setup.target import CannotSetUp, Request, Target
from tephra.cli.setup.vscode import VsCodeExtension

VSCODE_EXTENSION = VsCodeExtension()
TARGETS: dict[str, Target] = {
    **CLIENTS,
    "vscode-extension": VSCODE_EXTENSION,
    "nvim": Neovim(),
    "helix": Helix(),
}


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
@click.option("--no-hooks", is_flag=True, help="Leave the client's hooks as they are.")
@click.option("--no-rules", is_flag=True, help="Leave the client's rules as they are.")
@click.option("--allow", is_flag=True, help="Grant the approvals that the client would ask for.")
@click.option("--remove", is_flag=True, help="Take out what setup put in.")
def command(
    name: str | None,
    only_print: bool,
    roots: tuple[Path, ...],
    languages: tuple[str, ...],
    no_hooks: bool,
    no_rules: bool,
    allow: bool,
    remove: bool,
) -> None:
    """Configure an agent client or an editor. Run it in your project's folder.

    TARGET is claude-code, codex, cursor, vscode, gemini, opencode, claude-desktop, nvim, helix or
    vscode-extension. With none, it lists those on this machine. A client gets Tephra's server and,
    where it has them, hooks and rules. Your other settings and comments are kept.
    """
    for_clients = {
        "--root": roots,
        "--no-hooks": no_hooks,
        "--no-rules": no_rules,
        "--allow": allow,
    }
    for flag, given in for_clients.items():
        if given and name not in CLIENTS:
            raise click.UsageError(f"{flag} is only for agent clients.")
    if languages and name != "helix":
        raise click.UsageError("--language is only for helix.")
    if remove and (name is None or only_print or allow or roots or languages):
        raise click.UsageError("--remove takes a target, and only --no-hooks or --no-rules.")
    if name is None:
        _list_targets()
        return
    target, request = TARGETS[name], Request(roots, languages, not no_hooks, not no_rules, allow)
    action = (
        install_remove.remove
        if remove
        else install_remove.show
        if only_print
        else install_remove.install
    )
    raise SystemExit(0 if action(target, request) else 1)


def _list_targets() -> None:
    rows = []
    for name, target in TARGETS.items():
        try:
            state = literal("yes", "green") if target.is_set_up() else literal("no")
        except CannotSetUp:
            state = literal("needs attention", "yellow")
        found = literal("yes", "green") if target.is_on_machine() else literal("no", "dim")
        rows.append((literal(name, "cyan"), found, state, literal(short_path(target.path()))))
    print_table(("Target", "Found", "Set up", "Where"), rows)
    click.echo()
    print_line("Run `tephra setup TARGET` in your project's folder.")
