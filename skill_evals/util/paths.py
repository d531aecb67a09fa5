"""Paths are absolute strings inside the package, and relative where people read them."""

import os
from collections.abc import Iterable, Iterator
from functools import cache, reduce


def display(path: str, start: str = os.curdir) -> str:
    """`path` as seen from `start`, with forward slashes on every system."""
    prefix = (os.getcwd() if start == os.curdir else start) + os.sep
    if os.path.isabs(prefix) and path.startswith(prefix) and os.pardir not in path:
        return as_text(path[len(prefix) :].replace(os.sep, "/")) or "."
    try:
        path = os.path.relpath(path, start)
    except ValueError:  # on another Windows drive
        path = os.path.abspath(path)
    return as_text(path.replace(os.sep, "/"))


def as_text(name: str) -> str:
    """A file name as UTF-8, which is how git stores it, whatever the locale takes it for."""
    try:
        return name if name.isascii() else os.fsencode(name).decode("utf-8")
    except UnicodeError:
        return name


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it. Links are not resolved."""
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def upwards(path: str) -> Iterator[str]:
    """`path`, then each folder above it."""
    while True:
        yield path
        parent = os.path.dirname(path)
        if parent == path:
            return
        path = parent


def real_paths(paths: Iterable[str]) -> dict[str, str]:
    """Each normal absolute path with its real one, resolving a shared parent only once."""
    real_parent = cache(os.path.realpath)

    def real(path: str) -> str:
        if os.path.islink(path):
            return os.path.realpath(path)
        parent, name = os.path.split(path)
        return os.path.join(real_parent(parent), name)

    return {path: real(path) for path in paths}


def composed(name: str) -> str:
    """A name with its accents in one form. macOS may decompose what git composes."""
    if name.isascii():
        return name
    import unicodedata

    return unicodedata.normalize("NFC", as_text(name))


def as_on_disk(paths: Iterable[str]) -> list[str]:
    """Absolute paths in the letter case of the files, where the disk takes any."""

    @cache
    def names_in(folder: str) -> dict[str, str]:
        try:
            names = os.listdir(folder)
        except OSError:
            return {}
        return {name.casefold(): name for name in names} | {name: name for name in names}

    @cache
    def spelt(folder: str, name: str) -> str:
        if all(os.path.lexists(os.path.join(folder, form)) for form in (name.swapcase(), name)):
            name = names_in(folder).get(name) or names_in(folder).get(name.casefold(), name)
        return os.path.join(folder, name)

    parts = (os.path.splitdrive(os.path.abspath(path)) for path in paths)
    return [
        reduce(spelt, filter(None, rest.split(os.sep)), drive + os.sep) for drive, rest in parts
    ]
