"""Reading a file of bounded size, with a cause for each way in which that fails."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager

from skill_evals.documents.limits import MIB
from skill_evals.documents.source import DocumentError
from skill_evals.util.report_files import refuse_if_report_file

_notes: list[set[str]] = []


@contextmanager
def noting_reads() -> Iterator[set[str]]:
    """The paths of the files that this process tries to read within the block."""
    _notes.append(set())
    try:
        yield _notes[-1]
    finally:
        _notes.pop()


def read_file(path: str, limit: int) -> bytes:
    """The bytes of a regular file. A pipe or device is refused, since reading one may never end."""
    refuse_if_report_file(path)
    for paths in _notes:
        paths.add(path)
    try:
        status = os.stat(path)
        if stat.S_ISDIR(status.st_mode):
            raise not_a_file("a folder")
        if not stat.S_ISREG(status.st_mode):
            raise not_a_file("a device or pipe")
        check_size(status.st_size, limit)
        with open(path, "rb") as file:
            return file.read(status.st_size)
    except OSError as error:
        raise _unreadable(path, error) from None


def read_named_file(path: str, limit: int) -> bytes:
    """The bytes of a file that the user named, which may be a pipe: `--cases <(generate)`."""
    if os.path.isfile(path) or os.path.isdir(path):
        return read_file(path, limit)
    try:
        with open(path, "rb") as stream:
            data = stream.read(limit + 1)
    except OSError as error:
        raise _unreadable(path, error) from None
    check_size(len(data), limit)
    return data


def check_size(size: int, limit: int) -> None:
    """Refuse a file of more than `limit` bytes."""
    if size > limit:
        message = f"the file has {size:,} bytes, over the limit of {limit // MIB} MiB"
        raise DocumentError("limit", message, "Move the bulk of it to other files.")


def not_a_file(what: str) -> DocumentError:
    """The error for something else that has the file's name."""
    return DocumentError("unreadable", f"this is {what}, not a file", "Put a file in its place.")


def broken_link(how: str) -> DocumentError:
    """The error for a symbolic link that leads to no file."""
    fix = "Point the link at a file, or put the file in its place."
    return DocumentError("unreadable", f"this is a symbolic link that {how}", fix)


def no_such_file() -> DocumentError:
    """The error for a path with nothing at it."""
    return DocumentError("unreadable", "no such file", "Check the path.")


def _unreadable(path: str, error: OSError) -> DocumentError:
    if error.errno == errno.ELOOP:
        return broken_link("loops")
    if error.errno in (errno.ENOENT, errno.ENOTDIR):
        return broken_link("leads nowhere") if os.path.islink(path) else no_such_file()
    message = f"the file cannot be read: {error.strerror}"
    return DocumentError("unreadable", message, "Check its permissions.")
