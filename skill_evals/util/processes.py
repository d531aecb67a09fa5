"""Sharing a long list of work among processes, with the results in the list's order."""

import marshal
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, Generic, TypeVar

from skill_evals.util.progress import set_progress

_Item = TypeVar("_Item")

_MAX_CHUNKS = 1000  # their numbers must fit a pipe's buffer
_MAX_PROCESSES = 8
_SIGKILL = 9


def processes_for(items: int, per_process: int) -> int:
    """How many processes pay off, counting this one.

    A fork starts with all that has been read and imported. It is safe on Linux in a program with
    one thread; anywhere else, starting Python anew would cost more than it saves.
    """
    threading = sys.modules.get("threading")
    if sys.platform != "linux" or (threading and threading.active_count() > 1):
        return 1
    return max(min(len(os.sched_getaffinity(0)), items // per_process, _MAX_PROCESSES), 1)


class ProcessBatch(Generic[_Item]):
    """A list of work that child processes start on at once, and this one joins when it is free.

    `function` must return plain data. Whatever a process fails to deliver is done here again, so
    a fault shows as it would have without processes. Close the batch after use.
    """

    def __init__(
        self, task: str, function: Callable[[_Item], Any], items: Sequence[_Item], processes: int
    ) -> None:
        size = max(8, -(-len(items) // _MAX_CHUNKS))
        self._task = task
        self._function = function
        self._chunks = [items[at : at + size] for at in range(0, len(items), size)]
        self._chunk_size = size
        self._total = len(items)
        self._children: dict[int, int] = {}
        self._queue: int | None = None
        if processes > 1:
            self._queue, write_end = os.pipe()
            os.write(write_end, b"".join(n.to_bytes(2, "big") for n in range(len(self._chunks))))
            os.close(write_end)
            with suppress(OSError):  # out of processes: fewer will do
                for _ in range(min(processes - 1, len(self._chunks))):
                    self._fork()

    def results(self) -> list[Any]:
        """A result for each item."""
        done = self._work()
        for output in self._children.values():
            with open(output, "rb", closefd=False) as stream, suppress(EOFError, ValueError):
                done |= marshal.loads(stream.read())
        self.close()
        found: list[Any] = []
        for number, chunk in enumerate(self._chunks):
            if number not in done:
                set_progress(self._task, number * self._chunk_size, self._total)
            found += done[number] if number in done else map(self._function, chunk)
        return found

    def close(self) -> None:
        """End the other processes."""
        while self._children:
            child, output = self._children.popitem()
            os.close(output)
            with suppress(OSError):
                os.kill(child, _SIGKILL)
                os.waitpid(child, 0)
        if self._queue is not None:
            os.close(self._queue)
            self._queue = None

    def _fork(self) -> None:
        output, write_end = os.pipe()
        if child := os.fork():
            os.close(write_end)
            self._children[child] = output
            return
        try:
            os.close(output)
            with open(write_end, "wb") as stream:
                stream.write(marshal.dumps(self._work()))
        finally:
            os._exit(0)

    def _work(self) -> dict[int, list[Any]]:
        return {
            number: list(map(self._function, self._chunks[number]))
            for number in self._claim_chunks()
        }

    def _claim_chunks(self) -> Iterator[int]:
        while self._queue is not None and (ticket := os.read(self._queue, 2)):
            number = int.from_bytes(ticket, "big")
            set_progress(self._task, number * self._chunk_size, self._total)
            yield number
