"""A skill's row of the checklist. The contract's ten checks are a view of the lint outcome."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from skill_evals.catalog.skill import Skill
from skill_evals.config import Settings
from skill_evals.lint.anchors import has_section
from skill_evals.lint.engine import LintResult
from skill_evals.lint.rules import RULES
from skill_evals.lint.rules.fields import triggers_invalid
from skill_evals.lint.rules.sections import has_steps
from skill_evals.model.findings import PROFILES, Finding
from skill_evals.model.report import SkillResult, Status
from skill_evals.util.paths import display

# Each check, with what a pass means.
CONTRACT: Mapping[str, str] = {
    "frontmatter_valid": "the frontmatter follows the contract",
    "description_trigger_ready": "the description says when to use the skill",
    "execution_anchor_present": "the body has a workflow section or a numbered list",
    "scope_anchor_present": "the body has a scope section",
    "boundaries_anchor_present": "the skill says what it is not for",
    "output_anchor_present": "the body has an output section",
    "verification_anchor_present": "the body has a verification section",
    "resource_map_present": "any bundled files are pointed to",
    "context_budget": "the file is within its line budget",
    "triggers_valid": "`triggers` is a list of phrases",
}
_CAN_FAIL = {p: {r.contract for r in RULES if r.severities.get(p) == "error"} for p in PROFILES}
_COLUMNS = tuple(dict.fromkeys(rule.column for rule in RULES if "basic" in rule.severities))
_FOR_WORKFLOWS = ("execution_anchor_present", "output_anchor_present")


class ContractVerdict(NamedTuple):
    """The result of one of the ten checks, `required` if the profile lets it fail the skill."""

    status: Status
    required: bool
    message: str


def worst_status(statuses: Iterable[Status]) -> Status:
    """The status of a skill with these checks."""
    seen = set(statuses)
    return "fail" if "fail" in seen else "warn" if "warn" in seen else "pass"


def contract_verdicts(outcome: LintResult) -> dict[str, ContractVerdict]:
    """The ten checks, from the outcome of the `contract` or the `strict` profile."""
    skill = outcome.skill
    can_fail = _CAN_FAIL[outcome.settings.profile]
    verdicts = {}
    for check in CONTRACT:
        exempt = check in _FOR_WORKFLOWS and skill.skill_type == "reference"
        required = check in can_fail and not exempt
        if check == "triggers_valid":  # a fault here fails frontmatter_valid, and only warns
            findings = [finding for rule, finding, _ in outcome.hits if rule is triggers_invalid]
            status: Status = "warn"
        else:
            findings = [finding for rule, finding, _ in outcome.hits if rule.contract == check]
            status = _status(findings)
        if check == "frontmatter_valid" and skill.problem:
            findings = list(outcome.findings)
        if findings:
            message = " ".join(f"{finding.message}. {finding.fix}" for finding in findings)
        else:
            status, message = _without_findings(skill, check, exempt, outcome.settings)
        verdicts[check] = ContractVerdict(status, required, message)
    return verdicts


def skill_result(outcome: LintResult) -> SkillResult:
    """The skill's row: the ten checks, or under `basic` a column for each subject."""
    skill = outcome.skill
    if outcome.settings.profile == "basic":
        checks = _by_column(outcome)
    else:
        checks = {check: verdict.status for check, verdict in contract_verdicts(outcome).items()}
        others = [finding for rule, finding, _ in outcome.hits if rule.contract is None]
        checks["other"] = "na" if skill.problem else _status(others)
    findings = outcome.findings
    return SkillResult(skill.name, display(skill.path), _status(findings), checks, findings)


def _status(findings: Iterable[Finding]) -> Status:
    severities = {finding.severity for finding in findings}
    return "fail" if "error" in severities else "warn" if "warning" in severities else "pass"


def _without_findings(
    skill: Skill, check: str, exempt: bool, settings: Settings
) -> tuple[Status, str]:
    """The status and message of a check that no rule failed. It may still not have passed."""
    if skill.file_problem:
        return "na", "not checked, since the file cannot be read"
    if check == "description_trigger_ready" and not skill.description:
        return "fail", "there is no description to check"
    if check == "triggers_valid" and not skill.triggers:
        return "na", "the skill declares no triggers"
    if exempt:
        is_steps = check == "execution_anchor_present"
        if not (has_steps(skill, settings) if is_steps else has_section(skill, "output", settings)):
            return "na", "a reference skill needs no such section"
    return "pass", CONTRACT[check]


def _by_column(outcome: LintResult) -> dict[str, Status]:
    checks: dict[str, Status] = dict.fromkeys(_COLUMNS, "na" if outcome.skill.problem else "pass")
    for column in {hit.rule.column for hit in outcome.reported} & checks.keys():
        checks[column] = _status(
            hit.finding for hit in outcome.reported if hit.rule.column == column
        )
    return checks
