"""Faults in case files. Lint finds those of form, and routing adds names that match no skill."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from skill_evals.catalog.skill import Skill
from skill_evals.documents.source import DocumentError
from skill_evals.model.findings import Finding, Profile, Rule, severities

if TYPE_CHECKING:
    from skill_evals.suites.case_format import Suite

CASE_INVALID = Rule(
    "case-invalid",
    "lint",
    severities("error"),
    """A fixture cannot be read, or one of its cases is malformed or names an unknown skill.

    Such a case would otherwise assert nothing, and pass for ever.
    """,
    bad='{"id": "w9", "prompt": "Fill this W-9", "expected": {"trigger": "pdf-forms"}}',
    good='{"id": "w9", "prompt": "Fill this W-9", "expected": {"trigger": ["pdf-forms"]}}',
)
EVAL_FILE_INVALID = Rule(
    "eval-file-invalid",
    "lint",
    severities("warning"),
    """An eval file that is kept for another tool cannot be read, or a case in it is malformed.

    Its prompts go untested here, and the tool that it was written for will likely refuse it too.
    """,
    bad='[{"query": "Fill this W-9", "should_trigger": "yes"}]',
    good='[{"query": "Fill this W-9", "should_trigger": true}]',
)

CASE_FILE_RULES = (CASE_INVALID, EVAL_FILE_INVALID)


def findings_of(
    suite: Suite, problems: Iterable[DocumentError], holder: Skill | None, profile: Profile
) -> Iterator[Finding]:
    """A file's problems as findings about the skill that holds it."""
    rule = EVAL_FILE_INVALID if suite.format.is_borrowed else CASE_INVALID
    name = holder.name if holder else None
    for problem in problems:
        yield rule.finding(
            profile, name, suite.path, problem.at, problem.message, problem.fix, problem.subject
        )
