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

CASES_UNREAD = Rule(
    "cases-unread",
    "lint",
    severities("warning"),
    """A file of cases is not run, or a key of a case is not read.

    The file has nearly the shape of a known format, or has the shape under a name that is not
    searched or among fixtures, or is for an unknown skill. The key is misspelt or misplaced.
    Either way, a check that someone wrote can never fail. Other tools' keys are left alone.
    """,
    bad='{"id": "w9", "prompt": "Fill this W-9", "expected": {...}, "avoid": ["pdf-text"]}',
    good='{"id": "w9", "prompt": "Fill this W-9", "expected": {..., "avoid": ["pdf-text"]}}',
)
CASES_PASSED_OVER = Rule(
    "cases-passed-over",
    "routing",
    severities("info"),
    """Some files of prompts are not routed.

    They are in the format of Tessl, promptfoo, skill-up or skillgrade, or in a home-made one. Or
    they are read, and do not say which skill should load. There is one finding for each cause.
    """,
    bad='{"queries": [{"q": "Fill this W-9", "expect": "trigger"}]}',
    good='[{"query": "Fill this W-9", "should_trigger": true}]',
)
CASE_FILE_RULES = (CASE_INVALID, EVAL_FILE_INVALID, CASES_UNREAD, CASES_PASSED_OVER)


def findings_of(
    suite: Suite, problems: Iterable[DocumentError], holder: Skill | None, profile: Profile
) -> Iterator[Finding]:
    """These problems of a file, and what is unread in it, as findings about its skill."""
    rule = EVAL_FILE_INVALID if suite.format.is_borrowed else CASE_INVALID
    name = holder.name if holder else None
    for kind, found in ((rule, problems), (CASES_UNREAD, suite.unread)):
        for p in found:
            yield kind.finding(profile, name, suite.path, p.at, p.message, p.fix, p.subject)
