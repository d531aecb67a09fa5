"""Paths are absolute strings inside the package, and relative where people read them."""

from __future__ import annotations

import os
from collections.abc import Iterator


def display(path: str, start: str = os.curdir) -> str:
    """`path` as seen from `start`, with forward slashes on every system."""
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
