"""How a lint rule is declared. A rule knows nothing of severity or output."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from inspect import cleandoc
from typing import NamedTuple

from skill_evals.catalog.skill import Skill
from skill_evals.config import Settings
from skill_evals.core.findings import FILE_START, Profile, Rule, Severity, Span


class Problem(NamedTuple):
    """What is wrong in a SKILL.md, what to do, and where."""

    message: str
    fix: str
    at: Span = FILE_START


Check = Callable[[Skill, Settings], Iterable[Problem]]


@dataclass(frozen=True, eq=False)
class LintRule(Rule):
    """A rule on one skill.

    `subject` is its column in the `basic` checklist, and `contract` is the check of the contract
    that it decides, if any. A `blocking` rule finds a skill unreadable, which explains whatever
    else is wrong with it.
    """

    check: Check
    subject: str
    contract: str | None
    blocking: bool


def rule(
    id: str,
    severities: Mapping[Profile, Severity],
    *,
    subject: str,
    bad: str,
    good: str,
    contract: str | None = None,
    blocking: bool = False,
) -> Callable[[Check], LintRule]:
    """Make a rule of a function. Its docstring becomes the rule's manual page."""

    def declare(check: Check) -> LintRule:
        doc = cleandoc(check.__doc__ or id)
        return LintRule(id, "lint", severities, doc, bad, good, check, subject, contract, blocking)

    return declare


def example(*fields: str, body: str = "", without: str = "") -> str:
    """The SKILL.md of a folder `pdf-forms`, with these lines in place of the usual ones."""
    usual = ("name: pdf-forms", "description: Fill PDF forms. Use when given a form to complete.")
    given = {without, *(line.partition(":")[0] for line in fields)}
    lines = [line for line in usual if line.partition(":")[0] not in given] + list(fields)
    lines.sort(key=lambda line: not line.startswith("name:"))
    return "\n".join(["---", *lines, "---", *([body] if body else [])])
