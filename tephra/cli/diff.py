"""`tephra diff`"""

import sys

import click

from tephra.cli import ansi_output, history_requests


@click.command("diff", short_help="Show what an operation or a whole run changed.")
@history_requests.NUMBER
@history_requests.RUN
def command(number: int | None, run: bool) -> None:
    """Show what operation N changed or, with --run, the net change of run N.

    With no N it takes the newest in this project. `tephra log` lists the numbers.
    """
    answer = history_requests.ask("diff", number, run=run)
    ansi_output.show(sys.stderr, (answer["summary"], "bold"))
    ansi_output.show(sys.stdout, *ansi_output.diff_lines(answer["diff"]))
