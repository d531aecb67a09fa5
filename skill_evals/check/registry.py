"""Every rule of every part, in the order of the manual."""

from collections.abc import Mapping

from skill_evals.check.displacement import LISTING_DISPLACED
from skill_evals.check.name_changes import RULES_OF_NAMES
from skill_evals.check.unread import RULES_OF_INPUT
from skill_evals.lint.baseline import BASELINE_STALE
from skill_evals.lint.rules import RULES as LINT_RULES
from skill_evals.lint.rules.fields import triggers_invalid
from skill_evals.lint.suppression import SUPPRESSION_INVALID
from skill_evals.model.findings import Rule
from skill_evals.releases.rules import RULES as VERSION_RULES
from skill_evals.reports.check.verify import REPORT_OUTDATED
from skill_evals.routing.rules import RULES as ROUTING_RULES
from skill_evals.suites.rules import CASE_FILE_RULES

ALL_RULES: tuple[Rule, ...] = (
    *LINT_RULES,
    SUPPRESSION_INVALID,
    *RULES_OF_INPUT,
    *CASE_FILE_RULES,
    *VERSION_RULES,
    *RULES_OF_NAMES,
    *ROUTING_RULES,
    LISTING_DISPLACED,
    BASELINE_STALE,
    REPORT_OUTDATED,
)
BY_ID: Mapping[str, Rule] = {rule.id: rule for rule in ALL_RULES}


def rules_called(name: str) -> list[Rule]:
    """The rule of this id, or the rules that decide the contract's check of this name."""
    if name == "triggers_valid":
        return [triggers_invalid]
    return [BY_ID[name]] if name in BY_ID else [r for r in LINT_RULES if r.contract == name]
