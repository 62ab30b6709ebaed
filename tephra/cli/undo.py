"""`tephra undo`"""

import sys

import click

from tephra.cli import ansi_output, history_requests


@click.command("undo", short_help="Take back an operation or a whole run.")
@history_requests.NUMBER
@history_requests.RUN
@click.option("--rest", is_flag=True, help="With --run: take back all that does not conflict.")
def command(number: int | None, run: bool, rest: bool) -> None:
    """Take back operation N or, with --run, all of run N. Later work is kept.

    With no N it takes the newest in this project. To redo, undo the number that this prints.
    """
    if rest and not run:
        raise click.UsageError("--rest needs --run.")
    reply = history_requests.ask("undo", number, run=run, rest=rest)
    notes = [(f"Note: {note}", "yellow") for note in reply["notes"]]
    ansi_output.show(sys.stdout, (f"{reply['summary']} (op {reply['op']})", "bold"), *notes)
