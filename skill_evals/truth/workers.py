"""Cases side by side. The work is remote, so threads will do."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event
from typing import TypeVar

from skill_evals.util.progress import set_progress

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_TICK = 0.1


def side_by_side(
    work: Callable[[_Item], _Result], items: Sequence[_Item], workers: int, stop: Event, task: str
) -> list[_Result]:
    """The results in order. On Ctrl-C it sets `stop`, and lets each thread cancel and clean up.

    No work is done in the calling thread, where an interrupt could land in the midst of a request.
    """
    pool = ThreadPoolExecutor(workers)
    try:
        futures = [pool.submit(work, item) for item in items]
        pending = set(futures)
        while pending:
            set_progress(task, len(futures) - len(pending), len(futures))
            done, pending = wait(pending, _TICK)
            for future in done:
                future.result()
        return [future.result() for future in futures]
    except BaseException:
        stop.set()
        set_progress("cancelling and cleaning up")
        raise
    finally:
        pool.shutdown(cancel_futures=True)
