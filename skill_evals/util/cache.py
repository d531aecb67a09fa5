"""Results kept between runs in the user's cache folder.

A key of `cached` holds all of a function's input and a stamp of the code that computes it, so no
entry can be stale. An entry is JSON behind a checksum. One that cannot be read or written is
simply computed.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from typing import Any

MAX_BYTES = 128 * 1024 * 1024
_BLOCK = 4096  # what a small file takes on disk
_PACKAGE = os.path.dirname(os.path.dirname(__file__))
_LIBRARIES = ("jsonschema", "markdown_it", "nltk", "sklearn")
# No cached result comes from the code of these packages. The stamp covers all the others.
_UNSTAMPED = frozenset({"__pycache__", "behavior", "cli", "harness", "reports", "sdk", "truth"})

_folder: ContextVar[str | None] = ContextVar("cache", default=None)


def default_folder() -> str | None:
    """Where this system keeps a user's caches."""
    caches = {"darwin": os.path.expanduser("~/Library/Caches"), "win32": os.getenv("LOCALAPPDATA")}
    folder = os.getenv("SKILL_EVALS_CACHE_DIR") or os.getenv("XDG_CACHE_HOME")
    folder = folder or caches.get(sys.platform) or os.path.expanduser("~/.cache")
    return os.path.join(folder, "skill-evals") if os.path.isabs(folder) else None


@contextmanager
def cache_in(folder: str | None) -> Iterator[None]:
    """Keep results in `folder` for the length of a run, or with None nowhere."""
    before = _changed_at(folder)
    token = _folder.set(folder)
    try:
        yield
    finally:
        _folder.reset(token)
        if folder and _changed_at(folder) != before:
            _trim(folder)


def digest(*parts: object) -> str:
    """A key for plain data. Sets have no order, so sort them first."""
    import hashlib

    return hashlib.sha256(repr(parts).encode("utf-8", "backslashreplace")).hexdigest()


def cached(key: Callable[[], object], compute: Callable[[], Any]) -> Any:
    """What `compute` returns, which must be data that JSON gives back unchanged but for tuples."""
    folder = _folder.get()
    if folder is None:
        return compute()
    name = digest(_stamp(), key())
    if found := _read(folder, name):
        return found[0]
    value = compute()
    _write(folder, name, value)
    return value


def load(key: object) -> Any:
    """What `store` kept under a key, or None. The caller must find out whether it still holds."""
    folder = _folder.get()
    found = _read(folder, digest(_stamp(), key)) if folder else ()
    return found[0] if found else None


def store(key: object, value: Any) -> None:
    """Keep JSON data under a key, in place of what was there."""
    if folder := _folder.get():
        _write(folder, digest(_stamp(), key), value)


def _read(folder: str, name: str) -> tuple[Any, ...]:
    """The entry's value alone, or nothing."""
    import json

    path = os.path.join(folder, name)
    with (
        suppress(OSError, ValueError),
        open(os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0)), encoding="ascii") as file,
    ):
        size = min(os.fstat(file.fileno()).st_size, MAX_BYTES)
        checksum, _, text = file.read(size).partition("\n")
        if checksum == digest(name, text):
            return (json.loads(text),)
    return ()


def _write(folder: str, name: str, value: Any) -> None:
    import json

    text = json.dumps(value, separators=(",", ":"))
    path = os.path.join(folder, name)
    temp = f"{path}.{os.getpid()}"
    with suppress(OSError):
        os.makedirs(folder, mode=0o700, exist_ok=True)
        with open(temp, "w", encoding="ascii") as file:
            file.write(f"{digest(name, text)}\n{text}")
        os.replace(temp, path)


@cache
def _stamp() -> str:
    """Our version, and the files behind it: two commits can have one version number."""
    from importlib.util import find_spec

    from skill_evals.util.version import __version__

    paths = [spec.origin for name in _LIBRARIES if (spec := find_spec(name)) and spec.origin]
    for folder, folders, names in os.walk(_PACKAGE):
        folders[:] = sorted(set(folders) - _UNSTAMPED)
        paths += [os.path.join(folder, name) for name in sorted(names)]
    files = [(status.st_size, status.st_mtime_ns) for status in map(os.stat, paths)]
    return digest(__version__, sys.version, files)


def _changed_at(folder: str | None) -> int | None:
    try:
        return os.stat(folder).st_mtime_ns if folder else None
    except OSError:
        return None


def _trim(folder: str) -> None:
    """Past the bound, drop the oldest entries until there is room to spare."""
    entries = []
    with suppress(OSError), os.scandir(folder) as found:
        for entry in found:
            with suppress(OSError):
                if len(entry.name.partition(".")[0]) == len(digest()):  # only what we wrote
                    status = entry.stat()
                    entries.append((status.st_mtime_ns, status.st_size + _BLOCK, entry.path))
    total = sum(size for _, size, _ in entries)
    goal = MAX_BYTES * 0.8 if total > MAX_BYTES else total
    for _, size, path in sorted(entries):
        if total <= goal:
            break
        with suppress(OSError):
            os.unlink(path)
        total -= size
