"""A parser's process. It does one job after another, until the hub closes its input."""

import os
import pickle
import sys
import traceback
from typing import BinaryIO

from tephra import system
from tephra.errors import Refusal
from tephra.syntax import workers

_SPARE_SECONDS = 5


def _serve(jobs: BinaryIO, answers: BinaryIO) -> None:
    while True:
        try:
            seconds = pickle.load(jobs)
        except EOFError:
            return
        # The hub ends a worker that hangs. This timer does so if the hub has died meanwhile.
        system.die_after(seconds + _SPARE_SECONDS)
        function, arguments, options = pickle.load(jobs)
        try:
            answer = pickle.dumps((function(*arguments, **options), None))
        except Exception as error:
            if not isinstance(error, Refusal):
                error.add_note("".join(traceback.format_tb(error.__traceback__)))
            answer = pickle.dumps((None, (type(error), error.args, vars(error))))
        answers.write(answer)
        answers.flush()
        system.die_after(0)


if __name__ == "__main__":
    workers.is_worker = True
    # Whatever a grammar prints must not get among the answers.
    output = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    with open(output, "wb") as stream:
        _serve(sys.stdin.buffer, stream)
    # Freeing large trees one by one would only keep the process alive for longer.
    os._exit(0)
