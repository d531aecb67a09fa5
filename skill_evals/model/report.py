"""The result of a run. Every output format is a rendering of one Report."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from skill_evals.model.findings import Finding, Part, Profile, Rule, Severity

if TYPE_CHECKING:  # lint alone should not pay for defining these
    from skill_evals.model.routing_results import Contest, Neighbours, Pair, RoutingResult
    from skill_evals.model.version_results import VersionsResult

Status = Literal["pass", "warn", "fail", "na"]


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
class Report:
    """The result of a run: all that it found.

    `findings` has the gravest first. A part that was not asked for is None; one that had nothing
    to work on is None too, and `skipped` gives the reason. Paths are relative to `cwd`, and
    `root` is the repository or catalog folder that the Markdown report takes them from.
    `baselined` and `fixed` count findings that are gone from the list for that reason, and
    `fixable` those in it that `--fix` repairs. `rules` has the rule of each finding.
    `overlap` alone gives `neighbours`, and a `contest` if just two skills were selected.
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
    neighbours: tuple[Neighbours, ...] | None = None
    contest: Contest | None = None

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
