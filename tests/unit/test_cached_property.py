import threading
from concurrent.futures import ThreadPoolExecutor

from tephra.cached_property import cached_property


def test_a_value_is_worked_out_once_and_waits_for_no_other_instance():
    both = threading.Barrier(2, timeout=30)

    class Slow:
        @cached_property
        def value(self):
            return both.wait()

    pair = [Slow(), Slow()]
    with ThreadPoolExecutor(2) as pool:
        values = list(pool.map(lambda one: one.value, pair))
    assert sorted(values) == [0, 1]
    assert [one.value for one in pair] == values
