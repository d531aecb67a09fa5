"""Atomic writes: a reader sees the old file or the new one, never a part.

New content goes to a draft beside the file, which a rename puts in place. To change a file that
is the user's, see `edits`.
"""

import os
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from skill_evals.util.errors import UsageError
from skill_evals.util.paths import display
from skill_evals.util.regex import lazy

FileId = tuple[int, int] | str

_DRAFT = lazy(r"\.skill-evals-[0-9a-f]{12,16}\.tmp")


def file_id(path: str) -> FileId:
    """What all the paths to one file share, whether or not the file exists yet."""
    with suppress(OSError):
        status = os.stat(path)
        if status.st_ino:  # some network disks number no files
            return status.st_dev, status.st_ino
    return os.path.realpath(path)


def write_output(path: str, data: bytes) -> None:
    """Write a file of ours, making its folder, or write to a device or pipe such as /dev/stdout."""
    is_device = os.path.exists(path) and not os.path.isfile(path)
    if is_device or path in ("/dev/stdout", "/dev/stderr"):
        append_output(path, data)
        return
    target = os.path.realpath(path)
    try:
        os.makedirs(os.path.dirname(target), exist_ok=True)
        with uninterrupted(), draft_of(target, data) as draft:
            os.replace(draft, target)
    except OSError as error:
        raise cannot_write(path, error) from error


def append_output(path: str, data: bytes) -> None:
    """Add a report to a file that others write to as well."""
    try:
        with open(path, "ab") as stream:
            stream.write(data)
    except OSError as error:
        raise cannot_write(path, error) from error


def cannot_write(path: str, error: OSError) -> UsageError:
    """The error for a write that failed."""
    message = f"cannot write {display(path)}: {error.strerror or error}"
    return UsageError(message, "Nothing was changed. Check the path, its permissions and the disk.")


@contextmanager
def draft_of(target: str, data: bytes) -> Iterator[str]:
    """A file beside `target` with its owner and mode, and this data. It is gone after the block."""
    draft = os.path.join(os.path.dirname(target), f"{_prefix(target)}{os.urandom(4).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            with suppress(FileNotFoundError):
                status = os.stat(target)
                with suppress(PermissionError, AttributeError):  # only root may, and not on Windows
                    os.chown(draft, status.st_uid, status.st_gid)
                os.chmod(draft, stat.S_IMODE(status.st_mode))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        yield draft
    finally:
        with suppress(OSError):
            os.unlink(draft)


def is_draft(name: str) -> bool:
    """Whether this is the name of a draft. One that a killed run left is no part of a skill."""
    return name.endswith(".tmp") and _DRAFT.fullmatch(name) is not None


def remove_old_drafts(target: str) -> None:
    """Remove what killed runs left of their edits to this file."""
    folder = os.path.dirname(target)
    prefix = _prefix(target)
    with suppress(OSError):
        for name in os.listdir(folder):
            if name.startswith(prefix) and is_draft(name):
                os.unlink(os.path.join(folder, name))


def _prefix(target: str) -> str:
    return f".skill-evals-{zlib.crc32(os.fsencode(os.path.basename(target))):08x}"


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C, SIGTERM and SIGHUP until the block ends. Only the main thread can.

    A signal mask would not do: the signal would go to another thread, such as one of numpy's.
    """
    import signal

    names = ("SIGINT", "SIGTERM", "SIGHUP")
    received: list[int] = []
    handlers = {}
    try:
        with suppress(ValueError):  # in another thread
            for number in (getattr(signal, name) for name in names if hasattr(signal, name)):
                if signal.getsignal(number) is not None:  # None is a handler that is not Python's
                    handlers[number] = signal.signal(number, lambda got, _: received.append(got))
        yield
    finally:
        for number, handler in reversed(handlers.items()):
            signal.signal(number, handler)
        for number in dict.fromkeys(received):
            signal.raise_signal(number)
