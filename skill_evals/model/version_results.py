"""What the version check found."""

from dataclasses import dataclass
from typing import Literal

from skill_evals.model.findings import VersionPolicy

Change = Literal["changed", "new", "renamed", "deleted"]


@dataclass(frozen=True)
class VersionResult:
    """A skill that differs from the git base, with its version there and now.

    With `plugin`, the versions are that plugin's. An `unreleased` change waits for a release.
    """

    skill: str
    path: str
    change: Change
    before: str | None
    after: str | None
    passed: bool
    renamed_from: str | None = None
    plugin: str | None = None
    unreleased: bool = False


@dataclass(frozen=True)
class AppliedPolicy:
    """When a version must rise, and why that policy applies."""

    policy: VersionPolicy
    reason: str


@dataclass(frozen=True)
class VersionsResult:
    """The version check's result: the base as it was named, and the skills that changed since.

    `plugins` has a row, under the plugin's name, for each whose other files changed.
    """

    base: str
    changed: tuple[VersionResult, ...]
    plugins: tuple[VersionResult, ...] = ()
    policies: tuple[AppliedPolicy, ...] = ()
