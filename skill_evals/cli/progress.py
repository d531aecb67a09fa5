"""A line of progress on a terminal, once a run has taken two seconds."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

DELAY = 2.0
_INTERVAL = 0.2
_CLEAR = "\r\x1b[K"


@contextmanager
def shown() -> Iterator[None]:
    """Draw the line during the block. A timer signal needs no thread, and fires during imports."""
    if not (sys.stderr and sys.stderr.isatty()) or os.environ.get("TERM") == "dumb":
        yield
        return
    import signal
    import threading

    from skill_evals.util.progress import current

    is_main_thread = threading.current_thread() is threading.main_thread()
    if not (is_main_thread and hasattr(signal, "setitimer")):
        yield
        return
    lines = []

    def draw(text: str) -> None:
        with suppress(OSError):
            os.write(sys.stderr.fileno(), f"{_CLEAR}{text}".encode())

    def tick(*_: object) -> None:
        lines.append(current())
        draw(f"{lines[-1]} ...")

    previous = signal.signal(signal.SIGALRM, tick)
    signal.setitimer(signal.ITIMER_REAL, DELAY, _INTERVAL)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
        if lines:
            draw("")
