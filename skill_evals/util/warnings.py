"""Warnings of a run whose result has no findings to hold them, such as `why`, `bump` or `test`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

_listeners: list[tuple[Callable[[str], None], set[str]]] = []


def warn(text: str) -> None:
    """Tell the listener, once. With none, it goes to a logger that prints nothing by itself."""
    if not _listeners:
        import logging

        logger = logging.getLogger("skill_evals.input")
        logger.handlers = logger.handlers or [logging.NullHandler()]
        logger.warning(text)
        return
    listener, told = _listeners[-1]
    if text not in told:
        told.add(text)
        listener(text)


@contextmanager
def warnings_to(listener: Callable[[str], None]) -> Iterator[None]:
    """Send the warnings of the block, from any thread, to `listener`."""
    _listeners.append((listener, set()))
    try:
        yield
    finally:
        _listeners.pop()
