"""The one thread pool."""

import threading

import pytest

from skill_evals.util.errors import CancelledError
from skill_evals.util.threads import run_in_threads

ABANDONED = """
import threading
from skill_evals.util.threads import run_in_threads
started, cancel = threading.Event(), threading.Event()
work = lambda item: (started.set(), cancel.wait(), print("cancelled"))
threading.Thread(target=run_in_threads, args=(work, [1], 1, cancel), daemon=True).start()
started.wait()
"""


def test_results_come_in_order_from_threads_that_run_at_once():
    barrier = threading.Barrier(3)
    results = run_in_threads(lambda n: (barrier.wait(), n)[1], range(9), 3, threading.Event())
    assert results == list(range(9))


def test_the_first_error_is_raised_once_the_others_have_cleaned_up():
    cancel = threading.Event()
    running = threading.Event()
    log = []

    def work(item):
        if item == "bad":
            running.wait()
            raise ValueError(item)
        running.set()
        cancel.wait()
        log.append(item)
        raise CancelledError

    with pytest.raises(ValueError, match="bad"):
        run_in_threads(work, ["slow", "bad", "never started"], 2, cancel)
    assert log == ["slow"]


def test_work_that_is_left_waiting_does_not_keep_the_program_alive(project):
    assert project.process("-c", ABANDONED).out == "cancelled\n"
