"""Runs all parsing in worker processes, so that a grammar that crashes or hangs costs one call.

A function that is marked `isolated` runs in a worker, while the calling thread waits. Its
arguments, result and errors are pickled, so no node can leave it. A worker keeps nothing but
caches, and may be ended at any time.
"""

from __future__ import annotations

import math
import pickle
import subprocess
import sys
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import wraps
from io import BytesIO
from typing import Any, Generic, Literal, ParamSpec, TypeVar

from tephra import system
from tephra.syntax.refusals import ParserFailed
from tephra.text.text import Text

P = ParamSpec("P")
T = TypeVar("T")

_MAX_WORKERS = 4
# By the clock, and generous: a parse that is merely slow stops itself long before.
_SECONDS, _SECONDS_PER_MIB = 10, 30
# A spare worker ends after this long without a job. So does one that has had a large text,
# since that is the only way to get all its memory back.
_IDLE_SECONDS, _LARGE_TEXT = 30, 2**18
_KEPT_TEXTS = 4
# A job is long if it is given more characters or bytes than this.
_LONG_JOB = 2**17

# No thread waits for an unattended job: see `Pending`.
_JobKind = Literal["short", "long", "unattended"]

# Set in a worker, where isolated functions call one another directly.
is_worker = False


def isolated(function: Callable[P, T]) -> Callable[P, T]:
    """Makes a function run in a worker.

    The wrapped function blocks, so call it from a thread. It may raise `ParserFailed`.
    """

    @wraps(function)
    def call(*arguments: P.args, **options: P.kwargs) -> T:
        if is_worker:
            return function(*arguments, **options)
        result: T = _POOL.run((call, arguments, options), _kind_of(arguments))
        return result

    return call


def _kind_of(arguments: Iterable[object]) -> _JobKind:
    size = sum(len(one) for one in arguments if isinstance(one, Text | str | bytes))
    # The event loop may need a file's encoding, and must not queue behind long jobs for it.
    may_queue = threading.current_thread() is not threading.main_thread()
    return "long" if size > _LONG_JOB and may_queue else "short"


def end_all() -> None:
    """Makes every job fail, now and later. A process cannot exit while a thread waits for one."""
    _POOL.close()


class Pending(Generic[T]):
    """A job that a worker has been sent. Its `result` must be taken, to free the worker."""

    def __init__(self, worker: _Worker) -> None:
        self._worker = worker

    @classmethod
    def begin(cls, function: Callable[..., T], *arguments: object) -> Pending[T] | None:
        """None unless a worker is idle. With short arguments this never blocks."""
        if (worker := _POOL.take_idle("unattended")) is None:
            return None
        _POOL.send(worker, (function, arguments, {}))
        return cls(worker)

    @property
    def is_ready(self) -> bool:
        return self._worker.has_answered()

    def result(self) -> T:
        """It blocks unless it is ready, and may raise `ParserFailed`."""
        result: T = _POOL.result(self._worker)
        return result


class _Worker:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "tephra.syntax.worker_main"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=system.DETACHED,
        )
        # None while it is idle.
        self.job_kind: _JobKind | None = None
        self.grown = False
        # When its job must be done or, if it has none, when it is no longer worth keeping.
        self.deadline = math.inf
        # A call resolves all its addresses in a few texts, so each is sent only once.
        self._texts: deque[weakref.ref[Text]] = deque(maxlen=_KEPT_TEXTS)
        self._unsent = 0

    def send(self, job: object) -> None:
        assert self.process.stdin
        self._unsent = 0
        pickler = pickle.Pickler(message := BytesIO())
        pickler.dispatch_table = {Text: self._reduce}
        pickler.dump(job)
        size = message.tell() + self._unsent
        seconds = _SECONDS + _SECONDS_PER_MIB * size / 2**20
        self.deadline, self.grown = time.monotonic() + seconds, self.grown or size > _LARGE_TEXT
        # If it has died, the lack of an answer shows that.
        with suppress(OSError):
            self.process.stdin.writelines([pickle.dumps(seconds), message.getvalue()])
            self.process.stdin.flush()

    def has_answered(self) -> bool:
        assert self.process.stdout
        return system.can_read(self.process.stdout.fileno())

    def receive(self) -> tuple[Any, Any]:
        """The job's result, and the parts of its error if it raised one."""
        assert self.process.stdout
        answer: tuple[Any, Any] = pickle.load(self.process.stdout)
        return answer

    def _reduce(self, text: Text) -> tuple[Any, ...]:
        for index, sent in enumerate(self._texts):
            if sent() is text:
                self._unsent += len(text)
                return _kept_text, (index,)
        self._texts.append(weakref.ref(text))
        return _new_text, (str(text),)

    def end(self) -> None:
        self.process.kill()
        with suppress(OSError), self.process:
            pass


# The worker's side of `_Worker._texts`.
_TEXTS: deque[Text] = deque(maxlen=_KEPT_TEXTS)


def _new_text(text: str) -> Text:
    _TEXTS.append(Text.of(text))
    return _TEXTS[-1]


def _kept_text(index: int) -> Text:
    return _TEXTS[index]


class _Pool:
    """One worker does all that it can, so its caches stay warm. Others start while it is busy."""

    def __init__(self) -> None:
        self._workers: list[_Worker] = []
        self._changed = threading.Condition()
        self._watching = self._closed = False

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for worker in self._workers:
                worker.process.kill()
                worker.process.wait()

    def run(self, job: object, kind: _JobKind) -> Any:
        worker = self._take(kind)
        self.send(worker, job)
        return self.result(worker)

    def send(self, worker: _Worker, job: object) -> None:
        try:
            worker.send(job)
        except BaseException:
            self._dismiss(worker)
            raise

    def result(self, worker: _Worker) -> Any:
        try:
            result, failure = worker.receive()
        except BaseException as error:
            self._dismiss(worker)
            if not isinstance(error, OSError | EOFError | pickle.UnpicklingError):
                raise
            hung = time.monotonic() > worker.deadline
            raise ParserFailed("hung" if hung else "crashed") from None
        self._give_back(worker)
        if failure is None:
            return result
        # Pickle would call the error's class, which takes other arguments than it keeps.
        kind, arguments, attributes = failure
        raised = kind.__new__(kind, *arguments)
        vars(raised).update(attributes)
        raise raised

    def take_idle(self, kind: _JobKind) -> _Worker | None:
        with self._changed:
            idle = [one for one in self._workers if not one.job_kind]
            for worker in idle if self._has_room(kind) else ():
                if worker.process.poll() is None:
                    worker.job_kind, worker.deadline = kind, math.inf
                    return worker
                self._dismiss(worker)
        return None

    def _has_room(self, kind: _JobKind) -> bool:
        """Only short jobs may fill the pool.

        Long ones would hold up small edits. Unattended ones could deadlock: taking their results
        may need a thread, while all threads wait for a worker.
        """
        alike = sum(one.job_kind == kind for one in self._workers)
        return kind == "short" or alike < _MAX_WORKERS - 1

    def _take(self, kind: _JobKind) -> _Worker:
        with self._changed:
            while not (worker := self.take_idle(kind)):
                if len(self._workers) < _MAX_WORKERS and self._has_room(kind):
                    worker = self._start()
                    worker.job_kind = kind
                    break
                self._changed.wait()
            return worker

    def _start(self) -> _Worker:
        if self._closed:
            raise ParserFailed("not_started", "the hub is stopping")
        try:
            self._workers.append(_Worker())
        except OSError as error:
            raise ParserFailed("not_started", error.strerror) from error
        if not self._watching:
            self._watching = True
            threading.Thread(target=self._watch, name="parser watchdog", daemon=True).start()
        return self._workers[-1]

    def _give_back(self, worker: _Worker) -> None:
        with self._changed:
            stays = worker is self._workers[0] and not worker.grown
            worker.job_kind = None
            worker.deadline = math.inf if stays else time.monotonic() + _IDLE_SECONDS
            self._changed.notify_all()

    def _dismiss(self, worker: _Worker) -> None:
        with self._changed:
            self._workers.remove(worker)
            self._changed.notify_all()
        worker.end()

    def _watch(self) -> None:
        while True:
            time.sleep(1)
            with self._changed:
                for worker in [one for one in self._workers if time.monotonic() > one.deadline]:
                    if worker.job_kind:
                        # The thread that waits for it then finds the pipe closed.
                        worker.process.kill()
                    else:
                        self._dismiss(worker)


_POOL = _Pool()
