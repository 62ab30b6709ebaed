"""The pool of processes that parse."""

from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest

from tephra.syntax import broken_files, workers
from tephra.syntax.sibling_boundaries import seams_of
from tephra.text.text import Text
from tephra.workspace import encoded_content

JOB = seams_of, "pooled.py", Text.of("x = 1\n"), ()


@pytest.fixture
def pool(monkeypatch):
    """It has two idle workers, and can start no more."""
    # A parse that an earlier test left behind must not take one of them.
    broken_files._BACKGROUND.submit(int).result()
    monkeypatch.setattr(workers, "_POOL", pool := workers._Pool())
    monkeypatch.setattr(workers, "_MAX_WORKERS", 2)
    for worker in [pool._take("short"), pool._take("short")]:
        pool._give_back(worker)
    yield pool
    for worker in list(pool._workers):
        pool._dismiss(worker)


def test_jobs_that_no_thread_waits_for_never_hold_every_worker(pool):
    pending = workers.Pending.begin(*JOB)
    assert workers.Pending.begin(*JOB) is None
    assert seams_of(*JOB[1:]).offsets == pending.result().offsets == [0]


def test_long_jobs_leave_a_worker_to_the_check_of_a_small_edit(pool):
    assert pool.take_idle("long")
    assert pool.take_idle("long") is None
    assert workers.Pending.begin(*JOB).result().offsets == [0]


def test_long_jobs_leave_a_worker_to_an_ordinary_file(pool, monkeypatch):
    assert pool.take_idle("long")
    monkeypatch.setattr(pool._changed, "wait", lambda: pytest.fail("it waits for the long job"))
    seams = in_thread(seams_of, "ordinary.py", Text.of("x = 1\n" * 10_000), ())
    assert len(seams.offsets) == 10_000


def test_detecting_an_encoding_is_a_long_job_unless_the_event_loop_waits(pool, monkeypatch):
    data = "café ".encode() * 30_000
    assert pool.take_idle("long")
    monkeypatch.setattr(pool._changed, "wait", Mock(side_effect=TimeoutError))
    with pytest.raises(TimeoutError):
        in_thread(encoded_content._guess_in_worker, data)
    assert encoded_content._guess_in_worker(data) == "utf-8"


def in_thread(function, *arguments):
    with ThreadPoolExecutor() as threads:
        return threads.submit(function, *arguments).result()
