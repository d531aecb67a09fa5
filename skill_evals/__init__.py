"""Check Agent Skills before the merge. `__all__` is the public API: see `docs/api.md`."""

from __future__ import annotations

TYPE_CHECKING = False  # spares `--help` the import of typing
if TYPE_CHECKING:
    from skill_evals.api import (
        bump_version,
        check_routing,
        check_skills,
        check_versions,
        explain_prompt,
        find_overlap,
        lint_skills,
    )
    from skill_evals.core.errors import ServiceError, SkillEvalsError, UsageError
    from skill_evals.core.explanation import Explanation
    from skill_evals.core.findings import Finding
    from skill_evals.core.report import Report
    from skill_evals.releases.bump import Bump
    from skill_evals.reports import render

__version__ = "0.1.0"

__all__ = [
    "Bump",
    "Explanation",
    "Finding",
    "Report",
    "ServiceError",
    "SkillEvalsError",
    "UsageError",
    "bump_version",
    "check_routing",
    "check_skills",
    "check_versions",
    "explain_prompt",
    "find_overlap",
    "lint_skills",
    "render",
]

_HOMES = {
    "Bump": "releases.bump",
    "Explanation": "core.explanation",
    "Finding": "core.findings",
    "Report": "core.report",
    "ServiceError": "core.errors",
    "SkillEvalsError": "core.errors",
    "UsageError": "core.errors",
    "render": "reports",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'api')}"), name)
