"""The files that a run left, and what of them was not seen."""

from __future__ import annotations

import hashlib
import os
import re
import stat
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from skill_evals.documents import limits
from skill_evals.harness.errors import AgentError, not_stored
from skill_evals.suites.patterns import matching_paths
from skill_evals.util.paths import is_within
from skill_evals.util.secrets import Redactor
from skill_evals.util.text import code, listed
from skill_evals.util.user_regex import PatternError
from skill_evals.util.warnings import warn

_DEPENDENCIES = {"node_modules", "__pycache__", ".venv"}
_MAX_BYTES = 32 * limits.MIB
_MAX_FILES = 500
_MAX_NAMES = 50_000
_CAPS = f"{_MAX_FILES} files and {_MAX_BYTES // limits.MIB} MiB"


@dataclass(frozen=True)
class RunFiles:
    """A run's folder when the agent had ended. The default is one of which nothing is known.

    `names` has every path, a folder's with a `/` at its end, and `created` the new ones. `links`
    are those that lead to no regular file within the folder. `changed` has the content of the files
    that were made or changed, and `others` of more that are known, such as `intact` ones, which are
    as they were before. Of git's and the agents' folders, the `private` ones are listed and the
    `skipped` ones are not. Unless `is_listed`, there
    may be more paths than `names` has.
    """

    changed: Mapping[str, bytes] = field(default_factory=dict)
    others: Mapping[str, bytes] = field(default_factory=dict)
    names: Sequence[str] = ()
    created: Set[str] = frozenset()
    intact: Set[str] = frozenset()
    links: Set[str] = frozenset()
    skipped: Set[str] = frozenset()
    private: Set[str] = frozenset()
    is_listed: bool = False

    def matching(self, glob: str) -> list[str]:
        """The paths that a glob matches. It enters a `private` folder only by naming it first.

        Raises AgentError unless that is all of them.
        """
        top = _top(glob)
        if not self.is_listed and not self.names:
            raise not_stored("a list of its files")
        if not self.is_listed:
            message = f"the run's folder has over {_MAX_NAMES:,} paths, or some that cannot be read"
            raise AgentError("limit", message, "Check it with a script.")
        if top in self.skipped:
            raise not_stored(f"the files in {code(top)}")
        path = glob.removeprefix("./")
        if link := next((link for link in self.links if path.startswith(f"{link}/")), None):
            message = f"{code(glob)} leads through the link {code(link)}, which is not followed"
            raise AgentError("unsupported", message, "Give the path that it leads to.")
        names = (name for name in self.names if name.endswith("/") == glob.endswith("/"))
        return _matching(glob, names, self.private)

    def content(self, name: str) -> bytes:
        """A regular file's content. Raises AgentError if it was not kept."""
        data = self.changed.get(name, self.others.get(name))
        if data is None:
            message = f"{code(name)} was not read: a run keeps {_CAPS}, and of the files that it"
            message += " did not write, only those that its case named then"
            raise AgentError(
                "unseen", message, "Run it with `--resume`, or check it with a script."
            )
        return data

    def redacted(self, redactor: Redactor) -> RunFiles:
        """The same with no secret in a name or a file."""

        def clean(files: Mapping[str, bytes]) -> dict[str, bytes]:
            return {redactor.text(name): redactor.content(data) for name, data in files.items()}

        return replace(
            self,
            changed=clean(self.changed),
            others=clean(self.others),
            names=list(map(redactor.text, self.names)),
            created=set(map(redactor.text, self.created)),
            intact=set(map(redactor.text, self.intact)),
            links=set(map(redactor.text, self.links)),
        )

    def to_data(self) -> dict[str, Any]:
        """The stored form, which has no content."""
        return {
            "names": list(self.names),
            "created": sorted(self.created),
            "intact": sorted(self.intact),
            "links": sorted(self.links),
            "skipped": sorted(self.skipped),
            "private": sorted(self.private),
            "is_listed": self.is_listed,
        }

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> RunFiles:
        """Read the stored form. Raises KeyError or TypeError on anything else."""
        return cls(
            names=list(data["names"]),
            created=set(data["created"]),
            intact=set(data["intact"]),
            links=set(data["links"]),
            skipped=set(data["skipped"]),
            private=set(data["private"]),
            is_listed=data["is_listed"],
        )


class FolderWatch:
    """A run's folder as it is now, to compare with afterwards.

    The files that `globs` match are kept before all others. Of the `private` folders at the top,
    only those are entered that a glob starts with.
    """

    def __init__(self, top: str, private: Set[str], globs: Collection[str] = ()) -> None:
        self._top = top
        self._globs = globs
        self._private = private
        self._closed = private - set(map(_top, globs))
        self._is_listed = True
        self._before = {name: self._digest(name, status) for name, status in self._walk()}

    def files(self) -> RunFiles:
        """What the folder holds now."""
        entries = dict(self._walk())
        files = {name: status for name, status in entries.items() if not name.endswith("/")}
        sizes = {n: size for n, s in files.items() if (size := self._size(n, s)) is not None}
        known = (name for name in files if self._before.get(name))
        intact = {name for name in known if self._before[name] == self._digest(name, files[name])}
        outputs = {
            name
            for name in sizes.keys() - intact
            if stat.S_ISREG(files[name].st_mode) and not self._is_apart(name)
        }
        wanted = [name for glob in self._globs for name in _matching(glob, sizes, self._private)]
        kept = self._read(dict.fromkeys([*wanted, *(n for n in sizes if n in outputs)]), sizes)
        if left_out := sorted(outputs - kept.keys()):
            unseen = listed([code(name) for name in left_out], most=3)
            warn(f"a run's output is over {_CAPS}, so no check or judge sees {unseen}.")
        return RunFiles(
            changed={name: kept[name] for name in sizes if name in outputs and name in kept},
            others={name: data for name, data in kept.items() if name not in outputs},
            names=sorted(entries),
            created=entries.keys() - self._before.keys(),
            intact=intact,
            links=files.keys() - sizes.keys(),
            skipped={n for n in self._closed if os.path.lexists(os.path.join(self._top, n))},
            private=self._private - self._closed,
            is_listed=self._is_listed,
        )

    def _is_apart(self, name: str) -> bool:
        """Whether a file is no output, whoever wrote it."""
        return _top(name) in self._private or not _DEPENDENCIES.isdisjoint(name.split("/")[:-1])

    def _walk(self) -> Iterator[tuple[str, os.stat_result]]:
        """Each path, with dependencies last. No link is followed."""
        folders = [""]
        dependencies: list[str] = []
        room = _MAX_NAMES
        if os.path.islink(self._top):
            self._is_listed = False
            return
        while folders or dependencies:
            folder = (folders or dependencies).pop()
            try:
                names = sorted(os.listdir(os.path.join(self._top, folder)))
                paths = [folder + name for name in names if folder + name not in self._closed]
                found = [(path, os.lstat(os.path.join(self._top, path))) for path in paths[:room]]
            except OSError:
                self._is_listed = False
                continue
            inner = [f"{path}/" for path, status in found if stat.S_ISDIR(status.st_mode)]
            for path in reversed(inner):
                (dependencies if self._is_apart(path) else folders).append(path)
            yield from ((f"{p}/" if stat.S_ISDIR(s.st_mode) else p, s) for p, s in found)
            room -= len(paths)
            if room < 0:
                self._is_listed = False
                return

    def _digest(self, name: str, status: os.stat_result) -> str:
        """What tells whether a regular file has changed. It is empty for anything else."""
        if not stat.S_ISREG(status.st_mode):
            return ""
        if status.st_size > 2 * _MAX_BYTES or self._is_apart(name):
            return f"{status.st_size} {status.st_ctime_ns}"
        with suppress(OSError):
            return hashlib.sha256(Path(self._top, name).read_bytes()).hexdigest()
        return ""

    def _size(self, name: str, status: os.stat_result) -> int | None:
        """The size of a regular file, or of the one within the folder that a link leads to."""
        if stat.S_ISREG(status.st_mode):
            return status.st_size
        real = os.path.realpath(os.path.join(self._top, name))
        return (
            os.path.getsize(real) if is_within(real, self._top) and os.path.isfile(real) else None
        )

    def _read(self, names: Collection[str], sizes: Mapping[str, int]) -> dict[str, bytes]:
        kept: dict[str, bytes] = {}
        room = _MAX_BYTES
        for name in names:
            if sizes[name] <= room and len(kept) < _MAX_FILES:
                with suppress(OSError):
                    kept[name] = Path(self._top, name).read_bytes()
                    room -= sizes[name]
        return kept


def _matching(glob: str, names: Iterable[str], private: Set[str]) -> list[str]:
    hidden = private - {_top(glob)}
    try:
        return matching_paths(glob, (name for name in names if _top(name) not in hidden))
    except PatternError as error:
        raise AgentError("limit", f"the glob {code(glob)} {error}", "Simplify it.") from None


def _top(path: str) -> str:
    return path.removeprefix("./").partition("/")[0]


def decoded(data: bytes) -> str:
    """A file's text, without its byte order mark."""
    is_utf16 = re.match(rb"\xff\xfe|\xfe\xff", data)
    return data.decode("utf-16" if is_utf16 else "utf-8-sig", "replace")
