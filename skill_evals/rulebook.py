"""Every rule of every part, in the order of the manual."""

from __future__ import annotations

from skill_evals.core.findings import Rule
from skill_evals.lint.rules import RULES as LINT_RULES
from skill_evals.lint.rules.fields import triggers_invalid
from skill_evals.lint.rules.files import FOLDER_UNREADABLE
from skill_evals.releases.rules import RULES as VERSION_RULES
from skill_evals.reports.verify import REPORT_OUTDATED
from skill_evals.routing.rules import RULES as ROUTING_RULES

ALL_RULES: tuple[Rule, ...] = (
    *LINT_RULES,
    FOLDER_UNREADABLE,
    *VERSION_RULES,
    *ROUTING_RULES,
    REPORT_OUTDATED,
)


def rules_called(name: str) -> list[Rule]:
    """The rule of this id, or the rules that decide the contract's check of this name."""
    if name == "triggers_valid":
        return [triggers_invalid]
    return [r for r in ALL_RULES if r.id == name] or [r for r in LINT_RULES if r.contract == name]
