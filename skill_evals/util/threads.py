"""Work that mostly waits, on an agent or a service, done side by side."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TypeVar
from weakref import WeakSet

from skill_evals.util.errors import CancelledError
from skill_evals.util.progress import set_progress

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_TICK_SECONDS = 0.1
_running: WeakSet[threading.Event] = WeakSet()


def run_in_threads(
    work: Callable[[_Item], _Result],
    items: Sequence[_Item],
    jobs: int,
    cancel: threading.Event,
    task: str = "running cases",
) -> list[_Result]:
    """The result of `work` on each item, in order, `jobs` at a time.

    The first error, or Ctrl-C, sets `cancel`. Nothing more is started, and the error is raised once
    each thread has cleaned up. No work is done in the calling thread, where an interrupt could land
    in the middle of a request.
    """
    errors: list[BaseException] = []

    def attempt(item: _Item) -> _Result:
        try:
            if cancel.is_set():
                raise CancelledError
            return work(item)
        except BaseException as error:
            errors.append(error)
            cancel.set()
            raise

    _running.add(cancel)
    pool = ThreadPoolExecutor(jobs)
    try:
        futures = [pool.submit(attempt, item) for item in items]
        pending = set(futures)
        while pending:
            set_progress(task, len(futures) - len(pending), len(futures))
            pending = wait(pending, _TICK_SECONDS).not_done
    except BaseException:
        cancel.set()
        set_progress("cancelling and cleaning up")
        raise
    finally:
        pool.shutdown(cancel_futures=True)
        _running.discard(cancel)
    if errors:
        raise errors[0]
    return [future.result() for future in futures]


def in_background(work: Callable[[], _Result]) -> Future[_Result]:
    """Start a call that cannot be interrupted, on a thread that the program need not wait for."""
    result: Future[_Result] = Future()

    def call() -> None:
        try:
            result.set_result(work())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=call, daemon=True).start()
    return result


def _cancel_all() -> None:
    for cancel in list(_running):
        cancel.set()


# At exit Python waits for a pool's threads before it calls `atexit`, so a stream that was left
# half read would hang the program. This is the hook that the pool itself uses, and it runs first.
threading._register_atexit(_cancel_all)  # type: ignore[attr-defined]
