"""`tephra diff`"""

import sys

import click

from tephra.cli import history, shell


@click.command("diff", short_help="Show what an operation or a whole run changed.")
@history.NUMBER
@history.RUN
def command(number: int | None, run: bool) -> None:
    """Show what operation N changed or, with --run, the net change of run N.

    With no N it takes the newest in this project. `tephra log` lists the numbers.
    """
    answer = history.ask("diff", number, run=run)
    shell.show(sys.stderr, (answer["summary"], "bold"))
    shell.show(sys.stdout, *shell.diff_lines(answer["diff"]))
