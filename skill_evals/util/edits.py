"""The one way to change a user's files: under a lock, all or none, and never over a newer save."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple, TypeVar

from skill_evals.util.errors import FileChangedError, UsageError
from skill_evals.util.files import (
    FileId,
    cannot_write,
    draft_of,
    file_id,
    remove_old_drafts,
    uninterrupted,
)
from skill_evals.util.paths import display, upwards
from skill_evals.util.report_files import refuse_if_report_file

_ATTEMPTS = 5
_LOCK_SECONDS = 120

T = TypeVar("T")


class _FileEdit(NamedTuple):
    path: str
    target: str  # the path with its links followed
    before: bytes | None
    after: bytes


class FileEdits:
    """The new content of files, in the order in which they are to be written."""

    def __init__(self) -> None:
        self.by_file: dict[FileId, _FileEdit] = {}

    def put(self, path: str, before: bytes | None, after: bytes) -> None:
        """Plan a write. `before` is what `after` was made from, or None for a new file."""
        refuse_if_report_file(path)
        edit = _FileEdit(path, os.path.realpath(path), before, after)
        other = self.by_file.setdefault(file_id(path), edit)
        if other.before != before:
            raise file_changed(path)
        if other.after != after:
            both = f"{display(other.path)} and {display(path)}"
            message = f"{both} are one file, and each needs another edit"
            raise UsageError(message, "Nothing was changed. Give each a file of its own.")


def edit_files(plan: Callable[[FileEdits], T]) -> T:
    """Write the edits that `plan` puts down, and give its result.

    `plan` reads the files itself, and does nothing that cannot be done twice: if one of them is
    saved before it is replaced, the plan is made again.
    """

    def attempt() -> T:
        edits = FileEdits()
        result = plan(edits)
        with uninterrupted():
            _write([edit for edit in edits.by_file.values() if edit.after != edit.before])
        return result

    with _locked():
        for _ in range(_ATTEMPTS - 1):
            with suppress(FileChangedError):
                return attempt()
        return attempt()


@contextmanager
def _locked() -> Iterator[None]:
    """Keep this user's other runs from editing. The lock ends with its process.

    One lock serves all files: which of them a plan needs is known only once it has read them.
    """
    import tempfile

    from filelock import FileLock, Timeout

    user = os.getuid() if hasattr(os, "getuid") else "user"  # Windows has a folder for each
    path = os.path.join(tempfile.gettempdir(), f"skill-evals-{user}.lock")
    try:
        held = FileLock(path).acquire(timeout=_LOCK_SECONDS)
    except Timeout:
        message = f"another run of skill-evals has held {path} for {_LOCK_SECONDS} seconds"
        raise UsageError(message, "Nothing was changed. Let it finish, or end it.") from None
    except OSError as error:
        message = f"cannot lock {path}: {error.strerror or error}"
        raise UsageError(message, "Nothing was changed. Set TMPDIR to a folder of yours.") from None
    with held:
        yield


def _write(edits: Sequence[_FileEdit]) -> None:
    folders: list[str] = []
    begun: list[_FileEdit] = []
    try:
        with ExitStack() as stack:
            drafts = []
            for edit in edits:
                _make_folder(os.path.dirname(edit.target), folders)
                drafts.append(stack.enter_context(draft_of(edit.target, edit.after)))
            for edit in edits:
                _check_unchanged(edit)
            for edit, draft in zip(edits, drafts, strict=True):
                _check_unchanged(edit)  # again, since those before it took time
                begun.append(edit)
                _replace(edit.target, draft, edit.after)
    except BaseException as error:
        stuck = [display(e.path) for e in reversed(begun) if not _undo(e, has_failed=e is edit)]
        for folder in reversed(folders):
            with suppress(OSError):
                os.rmdir(folder)
        failure = cannot_write(edit.path, error) if isinstance(error, OSError) else error
        if stuck and isinstance(failure, UsageError):
            remedy = f"These could not be put back as they were: {', '.join(stuck)}."
            raise UsageError(failure.message, remedy) from error
        raise failure from None
    for edit in edits:
        remove_old_drafts(edit.target)


def _make_folder(folder: str, made: list[str]) -> None:
    if not os.path.lexists(folder):
        made += reversed([above for above in upwards(folder) if not os.path.lexists(above)])
        os.makedirs(folder, exist_ok=True)


def _content(target: str) -> bytes | None:
    try:
        with open(target, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return None


def _check_unchanged(edit: _FileEdit) -> None:
    if os.path.realpath(edit.path) != edit.target or _content(edit.target) != edit.before:
        raise file_changed(edit.path)


def file_changed(path: str) -> FileChangedError:
    """The error that has a plan made again. The user sees it only after the last attempt."""
    message = f"another program keeps saving {display(path)}"
    return FileChangedError(message, "Nothing was changed. Run this again when it has stopped.")


def _has_other_names(target: str) -> bool:
    return os.path.exists(target) and os.stat(target).st_nlink > 1


def _replace(target: str, draft: str, data: bytes) -> None:
    if not _has_other_names(target):
        os.replace(draft, target)
        return
    # A rename would leave its hard links with the old text. The draft stays as a whole copy.
    with open(target, "r+b") as file:
        file.write(data)
        file.truncate()
        os.fsync(file.fileno())


def _undo(edit: _FileEdit, has_failed: bool) -> bool:
    """Put a file back as it was, unless it has been saved since. False if that is not done."""
    try:
        now = _content(edit.target)
        if now == edit.before:
            return True
        is_half_written = has_failed and _has_other_names(edit.target)
        if now != edit.after and not is_half_written:
            return False
        if edit.before is None:
            os.unlink(edit.target)
        else:
            with draft_of(edit.target, edit.before) as draft:
                _replace(edit.target, draft, edit.before)
    except OSError:
        return False
    return True
