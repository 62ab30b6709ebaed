"""The pool of processes that parse."""

from tephra.syntax import workers
from tephra.syntax.sibling_boundaries import seams_of
from tephra.text.text import Text

JOB = seams_of, "pooled.py", Text.of("x = 1\n"), ()


def test_jobs_that_no_thread_waits_for_never_hold_every_worker(monkeypatch):
    monkeypatch.setattr(workers, "_POOL", pool := workers._Pool())
    monkeypatch.setattr(workers, "_MAX_WORKERS", 2)
    started = [pool._take(), pool._take()]
    try:
        for worker in started:
            pool._give_back(worker)
        pending = workers.Pending.begin(*JOB)
        assert workers.Pending.begin(*JOB) is None
        assert seams_of(*JOB[1:]).offsets == pending.result().offsets == [0]
    finally:
        for worker in list(pool._workers):
            pool._dismiss(worker)
