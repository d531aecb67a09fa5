"""The result of a run. Every output format is a rendering of one Report."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from skill_evals.core.findings import Finding, Part, Profile, Rule, Severity

Status = Literal["pass", "warn", "fail", "na"]
Change = Literal["changed", "new", "renamed", "deleted"]
Mode = Literal["ranking", "threshold"]


@dataclass(frozen=True)
class SkillResult:
    """One skill's row of the checklist. `regressed` means that it passed at the base."""

    skill: str
    path: str
    status: Status
    checks: Mapping[str, Status]
    findings: tuple[Finding, ...]
    regressed: bool = False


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
    """The version check: the base as it was named, and the skills that changed since."""

    base: str
    changed: tuple[VersionResult, ...]


@dataclass(frozen=True)
class Assertion:
    """Whether a case expects `skill` to fire, and whether the scorer says that it does."""

    skill: str
    expected: bool
    predicted: bool
    score: float

    @property
    def passed(self) -> bool:
        """Whether the two agree."""
        return self.expected == self.predicted


@dataclass(frozen=True)
class CaseResult:
    """One prompt, where it routes, and what its file asserts.

    `score` is the winner's, and `margin` its lead. A `borrowed` prompt is from another tool.
    """

    id: str
    prompt: str
    type: str
    path: str
    line: int
    known_hard: bool
    winner: str | None
    score: float
    runner_up: str | None
    margin: float
    confident: bool
    assertions: tuple[Assertion, ...]
    borrowed: bool = False
    agent: str | None = None

    @property
    def passed(self) -> bool:
        """Whether every assertion holds."""
        return all(assertion.passed for assertion in self.assertions)


@dataclass(frozen=True)
class TriggerResult:
    """A phrase under a skill's `triggers:`, and the skill that ties or beats its owner, if any."""

    skill: str
    trigger: str
    self_score: float
    routes: bool
    collision_with: str | None
    collision_score: float | None
    agent: str | None = None

    @property
    def passed(self) -> bool:
        """Whether the phrase reaches its owner, and its owner alone."""
        return self.routes and self.collision_with is None


@dataclass(frozen=True)
class WordEdit:
    """The words of a prompt that an edit put into a skill's description, and took out of it."""

    skill: str
    added: tuple[str, ...]
    removed: tuple[str, ...]


@dataclass(frozen=True)
class Move:
    """A prompt whose winner changed since the base. `case` is None for a probe."""

    prompt: str
    before: str | None
    after: str | None
    confident: bool
    edits: tuple[WordEdit, ...]
    case: str | None = None
    agent: str | None = None


@dataclass(frozen=True)
class RoutingResult:
    """The routing check.

    With a `base`, `edited` counts the descriptions that differ from it. `accepted` counts the
    cases that this run marked `known_hard`.
    """

    mode: Mode
    cases: tuple[CaseResult, ...]
    triggers: tuple[TriggerResult, ...]
    base: str | None = None
    edited: int = 0
    changes: tuple[Move, ...] = ()
    accepted: int = 0


@dataclass(frozen=True)
class Pair:
    """Two skills that compete. `bounded` means that one says which prompts are the other's."""

    skills: tuple[str, str]
    score: float
    shared_terms: tuple[str, ...]
    bounded: bool
    warned: bool


@dataclass(frozen=True)
class Report:
    """All that a run found.

    `findings` has the gravest first. A part that was not asked for is None; one that had nothing
    to work on is None too, and `skipped` gives the reason. Paths are relative to `cwd`, and
    `root` is the repository or catalog folder that the Markdown report takes them from.
    `baselined` and `fixed` count findings that are gone from the list for that reason, and
    `fixable` those in it that `--fix` repairs. `rules` has the rule of each finding.
    """

    profile: Profile
    skill_count: int
    findings: tuple[Finding, ...]
    skills: tuple[SkillResult, ...] | None = None
    versions: VersionsResult | None = None
    routing: RoutingResult | None = None
    pairs: tuple[Pair, ...] | None = None
    skipped: Mapping[Part, str] = field(default_factory=dict)
    baselined: int = 0
    fixed: int = 0
    fixable: int = 0
    rules: Sequence[Rule] = field(default=(), compare=False)
    cwd: str = field(default=".", compare=False)
    root: str = field(default=".", compare=False)

    @property
    def errors(self) -> int:
        """The number of error-level findings."""
        return self.count("error")

    @property
    def warnings(self) -> int:
        """The number of warnings."""
        return self.count("warning")

    @property
    def passed(self) -> bool:
        """Whether nothing failed. A failed case is an error-level finding."""
        return not self.errors

    @property
    def regressions(self) -> tuple[SkillResult, ...]:
        """The changed skills that passed at the base and fail now."""
        return tuple(skill for skill in self.skills or () if skill.regressed)

    def count(self, severity: Severity) -> int:
        """The number of findings of one severity."""
        return sum(finding.severity == severity for finding in self.findings)
