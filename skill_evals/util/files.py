"""Atomic writes: a reader sees the old file or the new one, never a part."""

import os
import stat
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress

from skill_evals.util.errors import UsageError
from skill_evals.util.paths import display


def write_files(contents: Mapping[str, bytes]) -> None:
    """Replace all of these files or none, keeping their modes and the links that lead to them."""
    temps: dict[str, str] = {}
    originals: dict[str, bytes | None] = {}
    path = ""
    try:
        for path, data in contents.items():
            target = os.path.realpath(path)
            temps[target] = _write_temp(target, data)
        for path, temp in temps.items():
            originals[path] = _read(path)
            os.replace(temp, path)
    except BaseException as error:  # Ctrl-C too must not leave one file of a pair changed
        _restore({t: data for t, data in originals.items() if not os.path.exists(temps[t])})
        for temp in temps.values():
            with suppress(OSError):
                os.unlink(temp)
        if isinstance(error, OSError):
            raise _cannot_write(path, error) from error
        raise


def write_output(path: str, data: bytes) -> None:
    """Write a report to a file, making its folder, or to a device or pipe such as /dev/stdout."""
    is_device = os.path.exists(path) and not os.path.isfile(path)
    if is_device or path in ("/dev/stdout", "/dev/stderr"):
        append_output(path, data)
        return
    try:
        os.makedirs(os.path.dirname(os.path.abspath(path)), exist_ok=True)
    except OSError as error:
        raise _cannot_write(path, error) from error
    write_files({path: data})


def write_new_file(path: str, data: bytes) -> None:
    """Write a file whole, making its folder. One that exists by then is never replaced."""
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        temp = _write_temp(path, data)
        try:
            os.link(temp, path)
        except OSError:  # taken, or a file system with no links
            open(path, "xb").close()
            os.replace(temp, path)
        finally:
            with suppress(FileNotFoundError):
                os.unlink(temp)
    except OSError as error:
        raise _cannot_write(path, error) from error


def append_output(path: str, data: bytes) -> None:
    """Add a report to a file that others write to as well."""
    try:
        with open(path, "ab") as stream:
            stream.write(data)
    except OSError as error:
        raise _cannot_write(path, error) from error


@contextmanager
def locked(folder: str, required: bool = False) -> Iterator[None]:
    """Keep other runs from editing the files of a folder. The lock ends with its process.

    A network file system may have no locks. That raises OSError only if one is `required`.
    """
    if not required and (sys.platform == "win32" or not os.path.isdir(folder)):
        yield
        return
    import fcntl

    handle = os.open(folder, os.O_RDONLY)
    try:
        with nullcontext() if required else suppress(OSError):
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)


def _cannot_write(path: str, error: OSError) -> UsageError:
    message = f"cannot write {display(path)}: {error.strerror or error}"
    return UsageError(message, "Nothing was changed. Check the path, its permissions and the disk.")


def _write_temp(target: str, data: bytes) -> str:
    """Write `data` beside `target`, so that a rename can put it in place."""
    temp = os.path.join(os.path.dirname(target), f".skill-evals-{os.urandom(6).hex()}.tmp")
    try:
        with open(temp, "xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            status = os.stat(target)
            with suppress(PermissionError, AttributeError):  # only root may, and not on Windows
                os.chown(temp, status.st_uid, status.st_gid)
            os.chmod(temp, stat.S_IMODE(status.st_mode))
    except BaseException:
        with suppress(OSError):
            os.unlink(temp)
        raise
    return temp


def _read(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return None


def _restore(originals: Mapping[str, bytes | None]) -> None:
    for path, data in originals.items():
        if data is None:
            os.unlink(path)
        else:
            os.replace(_write_temp(path, data), path)
