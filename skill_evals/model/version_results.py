"""What the version check found."""

from dataclasses import dataclass
from typing import Literal

Change = Literal["changed", "new", "renamed", "deleted"]


@dataclass(frozen=True)
class VersionResult:
    """A skill that differs from the git base, with its version there and now.

    With `plugin`, the versions are that plugin's.
    """

    skill: str
    path: str
    change: Change
    before: str | None
    after: str | None
    passed: bool
    renamed_from: str | None = None
    plugin: str | None = None


@dataclass(frozen=True)
class VersionsResult:
    """The version check's result: the base as it was named, and the skills that changed since."""

    base: str
    changed: tuple[VersionResult, ...]
