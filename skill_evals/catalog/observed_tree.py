"""The disk, with a log of what was asked of it: the lint cache and `--watch` go by that."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any, TypeVar

from skill_evals.catalog.tree import DiskTree, Kind
from skill_evals.documents.source import DocumentError
from skill_evals.util.errors import UsageError

_Answer = TypeVar("_Answer")

# A method of `Tree`, its path, and for `read` its limit.
Question = tuple[str, str, int]
Observation = tuple[str, str, int, str]

_CHANGED = "changed during the run"


class ObservedTree(DiskTree):
    """`answers` has a short form of each answer. `log` has them in the order in which they came."""

    def __init__(self) -> None:
        self.answers: dict[Question, str] = {}
        self.log: list[Observation] = []

    def add(self, observations: Iterable[Observation]) -> None:
        """Take in what this tree, or its copy in another process, has seen."""
        for method, path, limit, answer in observations:
            known = self.answers.get((method, path, limit))
            if known != answer:
                self.answers[method, path, limit] = answer if known is None else _CHANGED
                self.log.append((method, path, limit, answer))

    def still_holds(self, observation: Observation) -> bool:
        """Whether the disk answers as it did in an earlier run."""
        method, path, limit, answer = observation
        if (method, path, limit) not in self.answers:
            with suppress(OSError, ValueError, DocumentError, UsageError):
                getattr(self, method)(*((path, limit) if method == "read" else (path,)))
        return self.answers.get((method, path, limit)) == answer != _CHANGED

    def entries(self, folder: str) -> Mapping[str, Kind]:
        return self._ask(("entries", folder, 0), super().entries, _of_entries)

    def is_folder(self, path: str) -> bool:
        return self._ask(("is_folder", path, 0), super().is_folder, str)

    def exists(self, path: str) -> bool:
        return self._ask(("exists", path, 0), super().exists, str)

    def resolve(self, path: str) -> str:
        return self._ask(("resolve", path, 0), super().resolve, str)

    def read(self, path: str, limit: int) -> bytes:
        read = super().read
        return self._ask(("read", path, limit), lambda path: read(path, limit), checksum)

    def ignored(self, folder: str) -> frozenset[str]:
        return self._ask(("ignored", folder, 0), super().ignored, _of_names)

    def is_worktree(self, folder: str) -> bool:
        return self._ask(("is_worktree", folder, 0), super().is_worktree, str)

    def is_executable(self, path: str) -> bool:
        return self._ask(("is_executable", path, 0), super().is_executable, str)

    def ships_crlf(self, path: str) -> bool:
        return self._ask(("ships_crlf", path, 0), super().ships_crlf, str)

    def _ask(
        self, question: Question, ask: Callable[[str], _Answer], shorten: Callable[[Any], str]
    ) -> _Answer:
        try:
            answer = ask(question[1])
        except (OSError, ValueError, DocumentError) as error:
            self.add([(*question, f"error: {error}")])
            raise
        self.add([(*question, shorten(answer))])
        return answer


def checksum(data: bytes) -> str:
    """A short form of some bytes."""
    import hashlib

    return hashlib.sha256(data).hexdigest()[:24]


def _of_names(names: Iterable[str]) -> str:
    return checksum("\0".join(sorted(names)).encode("utf-8", "surrogatepass"))


def _of_entries(entries: Mapping[str, Kind]) -> str:
    return _of_names(f"{name}/{kind}" for name, kind in entries.items())
