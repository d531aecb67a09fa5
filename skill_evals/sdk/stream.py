"""A run's tool events as they happen."""

import asyncio
import queue
import threading
import weakref
from collections.abc import AsyncIterator, Callable, Iterator

from skill_evals.sdk.errors import SkilltestUsageError
from skill_evals.sdk.models import Report, StreamEvent
from skill_evals.sdk.session import Session
from skill_evals.util.errors import CancelledError


class _Events(Iterator[StreamEvent], AsyncIterator[StreamEvent]):
    """The iterator. A loop holds the only reference to it, so leaving ends the agents at once.

    An asynchronous generator would be closed only when its event loop got round to it.
    """

    def __init__(self, next_event: Callable[[], StreamEvent | None], close: Callable[[], None]):
        self._next_event = next_event
        self._close = close
        weakref.finalize(self, close)

    def __next__(self) -> StreamEvent:
        try:
            event = self._next_event()
        except BaseException:
            self._close()
            raise
        if event is None:
            raise StopIteration
        return event

    async def __anext__(self) -> StreamEvent:
        try:
            event = await asyncio.to_thread(self._next_event)
        except BaseException:
            self._close()
            raise
        if event is None:
            raise StopAsyncIteration
        return event


class SkillStream:
    """A run's events. Loop over it once, with `async for` or `for`: the loop starts the run."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._report: Report | None = None
        self._error: Exception | None = None
        self._is_used = False
        self._queue: queue.Queue[tuple[StreamEvent, threading.Event] | None] = queue.Queue()
        self._cancel = threading.Event()
        self._last_call_may_run = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    @property
    def report(self) -> Report | None:
        """The result, once the run has gone to its end. After `break` there is none."""
        return self._report

    def close(self) -> None:
        """End the agents. Leaving a loop does it too; this is for an iterator that is kept."""
        self._cancel.set()
        if self._thread.is_alive():
            self._thread.join()

    def __iter__(self) -> Iterator[StreamEvent]:
        return self._events()

    def __aiter__(self) -> AsyncIterator[StreamEvent]:
        return self._events()

    def _events(self) -> _Events:
        if self._is_used:
            raise SkilltestUsageError("this stream has been read", "Call `stream_skill` again.")
        self._is_used = True
        return _Events(self._next_event, self.close)

    def _next_event(self) -> StreamEvent | None:
        """Let the last call run, and wait for another event. None is the end."""
        self._last_call_may_run.set()
        if self._thread.ident is None:
            self._thread.start()
        if (item := self._queue.get()) is None:
            self._queue.put(None)
            if self._error:
                raise self._error
            return None
        event, self._last_call_may_run = item
        return event

    def _run(self) -> None:
        try:
            self._report = self._session.run(self._cancel, self._publish)
        except CancelledError:
            pass
        except Exception as error:
            self._error = error
        finally:
            self._queue.put(None)

    def _publish(self, event: StreamEvent) -> None:
        """Queue an event, and hold the agent's call until the loop has dealt with it."""
        may_run = threading.Event()
        self._queue.put((event, may_run))
        while not may_run.wait(0.02):
            if self._cancel.is_set():
                raise CancelledError
