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
        list_skills,
    )
    from skill_evals.model.explanation import Explanation
    from skill_evals.model.findings import Finding
    from skill_evals.model.listing_results import AgentListing
    from skill_evals.model.report import Report
    from skill_evals.releases.bump import Bump
    from skill_evals.reports import render
    from skill_evals.util.errors import ServiceError, SkillEvalsError, UsageError
    from skill_evals.util.version import __version__ as __version__


__all__ = [
    "AgentListing",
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
    "list_skills",
    "render",
]

_MODULE_OF = {
    "AgentListing": "model.listing_results",
    "Bump": "releases.bump",
    "Explanation": "model.explanation",
    "Finding": "model.findings",
    "Report": "model.report",
    "ServiceError": "util.errors",
    "SkillEvalsError": "util.errors",
    "UsageError": "util.errors",
    "render": "reports",
    "__version__": "util.version",
}


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__, *_MODULE_OF})


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __dir__():
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(f"{__name__}.{_MODULE_OF.get(name, 'api')}"), name)
