"""Shows, installs or removes the parts of a setup target, and prints what happened.

`show`, `install` and `remove` return True if they succeeded for every part.
"""

from contextlib import suppress

import click

from tephra.cli.rich_output import print_line, short_path
from tephra.cli.setup.clients import CLIENTS, Client
from tephra.cli.setup.target import CannotSetUp, Part, Request, Target, Unfinished
from tephra.workspace.roots import real_path


def show(target: Target, request: Request) -> bool:
    """Only the entry goes to standard output, so that it can be piped."""
    for part in _parts(target, request):
        click.echo(f"For {click.format_filename(part.path())}:", err=True)
        click.echo(part.sample(request), err=part is not target)
    return True


def install(target: Target, request: Request) -> bool:
    changed, complete, notes = False, True, list[str]()
    for part in _parts(target, request):
        try:
            outcome = part.install(request)
        except CannotSetUp as refusal:
            _left_alone(part, refusal)
            click.echo("To do it by hand:", err=True)
            click.echo(part.sample(request))
            if part is target:
                return False  # The other parts are useless without the server's entry.
            complete = False
            continue
        place = short_path(part.path())
        print_line(f"Wrote {place}" if outcome.changed else f"Already set up: {place}", "green")
        print_line(f"  {outcome.summary}")
        changed |= outcome.changed
        notes += outcome.notes
    if isinstance(target, Client):
        notes += _steps_left(target, request)
    for note in notes:
        print_line(note, "yellow")
    if changed:
        print_line(f"Restart {target.title}; `tephra status` then shows it.")
    return complete


def remove(target: Target, request: Request) -> bool:
    changed, complete, parts = False, True, _parts(target, request)
    if isinstance(target, Client):
        parts += target.approvals()
        if target.rules and target.rules in parts and (other := _sharing_rules(target)):
            parts.remove(target.rules)
            print_line(f"Kept the rules in {short_path(target.rules.path())} for {other.title}")
    for part in parts:
        place = short_path(part.path())
        try:
            outcome = part.remove()
        except CannotSetUp as refusal:
            _left_alone(part, refusal)
            complete = False
            continue
        if outcome.changed:
            print_line(f"Removed {outcome.summary} from {place}", "green")
        for note in outcome.notes:
            print_line(note, "yellow")
        changed |= outcome.changed
    if complete and not changed:
        print_line(f"Nothing to remove for {target.title}.")
    return complete


def _parts(target: Target, request: Request) -> list[Part]:
    if not isinstance(target, Client):
        return [target]
    wanted = (target.hooks if request.hooks else None, target.rules if request.rules else None)
    return [target, *filter(None, wanted), *(target.approvals() if request.allow else ())]


def _steps_left(client: Client, request: Request) -> list[str]:
    steps = [
        f"To let {client.title} {approval.grants}: {approval.step}."
        for approval in client.approvals()
        if not _is_set_up(approval)
    ]
    if steps and not request.allow:
        steps.append("Or run this again with --allow.")
    return steps + ([client.hooks_note] if request.hooks and client.hooks_note else [])


def _sharing_rules(client: Client) -> Client | None:
    """Another client that is set up, and finds its rules in the same file."""
    for other in CLIENTS.values():
        if other is not client and other.rules and client.rules:
            same_file = real_path(other.rules.path()) == real_path(client.rules.path())
            if same_file and _is_set_up(other) and _is_set_up(other.rules):
                return other
    return None


def _is_set_up(part: Part) -> bool:
    with suppress(CannotSetUp):
        return part.is_set_up()
    return False


def _left_alone(part: Part, refusal: CannotSetUp) -> None:
    left = f"Left {click.format_filename(short_path(part.path()))} alone: "
    click.echo(str(refusal) if isinstance(refusal, Unfinished) else f"{left}{refusal}", err=True)
