"""The three entry points. `bin` is accepted for skilltest's sake: there is no binary to find."""

import os
from collections.abc import Sequence

from skill_evals.api import lint_skills
from skill_evals.catalog.lookup import selection_at
from skill_evals.sdk.case import TestCase
from skill_evals.sdk.config import Config, ConfigOverrides
from skill_evals.sdk.errors import as_sdk_errors
from skill_evals.sdk.mocks import ToolSpy
from skill_evals.sdk.models import Report, ValidationFinding, ValidationReport
from skill_evals.sdk.session import Arguments, Path, Session
from skill_evals.sdk.stream import SkillStream

ENV_BIN = "SKILLTEST_BIN"
ENV_PROVIDER = "SKILLTEST_PROVIDER"


def run_skill(
    case: TestCase | Path,
    *,
    bin: Path | None = None,
    provider: str | Sequence[str] | None = None,
    platforms: Sequence[str] = (),
    models: Sequence[str] = (),
    judge_model: str | None = None,
    max_turns: int | None = None,
    config: Path | None = None,
    config_overrides: ConfigOverrides | Config | None = None,
    cwd: Path | None = None,
    mocks: Sequence[ToolSpy] = (),
    transcripts: Path | None = None,
) -> Report:
    """Run a case, or what `skill-evals test` takes, on every pair of `platforms` and `models`.

    A failed eval is in the report. Bad input raises SkilltestUsageError, and an agent or judge
    that gives no verdict raises a SkilltestProviderError. `mocks` come before all others.
    `transcripts` is a folder in which to keep each run's.
    """
    arguments = Arguments(provider, platforms, models, judge_model, max_turns, transcripts)
    return Session(case, cwd, config, config_overrides, arguments, mocks).run()


def stream_skill(
    case: TestCase | Path,
    *,
    bin: Path | None = None,
    provider: str | Sequence[str] | None = None,
    platforms: Sequence[str] = (),
    models: Sequence[str] = (),
    judge_model: str | None = None,
    max_turns: int | None = None,
    config: Path | None = None,
    config_overrides: ConfigOverrides | Config | None = None,
    cwd: Path | None = None,
    mocks: Sequence[ToolSpy] = (),
    transcripts: Path | None = None,
) -> SkillStream:
    """As `run_skill`, with each tool event as it happens. A call runs only after its event."""
    arguments = Arguments(provider, platforms, models, judge_model, max_turns, transcripts)
    return SkillStream(Session(case, cwd, config, config_overrides, arguments, mocks))


def validate_skill(
    path: Path, *, bin: Path | None = None, cwd: Path | None = None
) -> ValidationReport:
    """The errors that `skill-evals lint` finds in a skill, or in a folder of skills."""
    full = os.path.abspath(os.path.join(cwd or os.curdir, path))
    findings = []
    with as_sdk_errors():
        if os.path.isdir(full) and not selection_at([full]).skills:
            findings = [ValidationFinding(skill=os.fspath(path), message="there is no SKILL.md")]
        else:
            for found in lint_skills(full).findings:
                if found.severity == "error":
                    skill = os.path.dirname(found.path) or os.curdir
                    message = f"{found.location}: {found.message}. {found.fix}"
                    findings.append(ValidationFinding(skill=skill, message=message))
    return ValidationReport(valid=not findings, findings=findings)
