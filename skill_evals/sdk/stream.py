"""A run's tool events as they happen."""

from __future__ import annotations

import asyncio
import queue
import threading
import weakref
from collections.abc import AsyncIterator, Iterator

from skill_evals.sdk.errors import SkilltestUsageError
from skill_evals.sdk.models import Report, StreamEvent
from skill_evals.sdk.session import Session
from skill_evals.util.errors import CancelledError


class _Worker:
    """Runs the session on a thread. An agent's call waits until its event has been dealt with."""

    def __init__(self, session: Session) -> None:
        self.report: Report | None = None
        self._session = session
        self._queue: queue.Queue[tuple[StreamEvent, threading.Event] | None] = queue.Queue()
        self._cancel, self._held = threading.Event(), threading.Event()
        self._error: Exception | None = None
        self._thread = threading.Thread(target=self._work, daemon=True)

    def next(self) -> StreamEvent | None:
        """Let the last call go, and wait for another event. None is the end."""
        self._held.set()
        if self._thread.ident is None:
            self._thread.start()
        if (item := self._queue.get()) is None:
            self._queue.put(None)
            if self._error:
                raise self._error
            return None
        event, self._held = item
        return event

    def stop(self) -> None:
        """End the agents, and wait until they are gone."""
        self._cancel.set()
        if self._thread.is_alive():
            self._thread.join()

    def _work(self) -> None:
        try:
            self.report = self._session.run(self._cancel, self._tell)
        except CancelledError:
            pass
        except Exception as error:
            self._error = error
        finally:
            self._queue.put(None)

    def _tell(self, event: StreamEvent) -> None:
        released = threading.Event()
        self._queue.put((event, released))
        while not released.wait(0.02):
            if self._cancel.is_set():
                raise CancelledError


class _Events:
    """A loop holds the only reference to this, so leaving the loop ends the agents at once.

    An asynchronous generator would be closed only when its event loop got round to it.
    """

    def __init__(self, worker: _Worker) -> None:
        self._worker = worker
        weakref.finalize(self, worker.stop)

    def __iter__(self) -> _Events:
        return self

    def __aiter__(self) -> _Events:
        return self

    def __next__(self) -> StreamEvent:
        try:
            event = self._worker.next()
        except BaseException:
            self._worker.stop()
            raise
        if event is None:
            raise StopIteration
        return event

    async def __anext__(self) -> StreamEvent:
        try:
            event = await asyncio.to_thread(self._worker.next)
        except BaseException:
            self._worker.stop()
            raise
        if event is None:
            raise StopAsyncIteration
        return event


class SkillStream:
    """Loop over it once, with `async for` or `for`. The run starts with the loop."""

    def __init__(self, session: Session) -> None:
        self._worker, self._is_used = _Worker(session), False

    @property
    def report(self) -> Report | None:
        """The result, once the run has gone to its end. After `break` there is none."""
        return self._worker.report

    def close(self) -> None:
        """End the agents. Leaving a loop does it too; this is for an iterator that is kept."""
        self._worker.stop()

    def __iter__(self) -> Iterator[StreamEvent]:
        return self._events()

    def __aiter__(self) -> AsyncIterator[StreamEvent]:
        return self._events()

    def _events(self) -> _Events:
        if self._is_used:
            raise SkilltestUsageError("this stream has been read", "Call `stream_skill` again.")
        self._is_used = True
        return _Events(self._worker)
