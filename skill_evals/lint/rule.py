"""How a lint rule is declared. A rule knows nothing of severity or output."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from skill_evals.catalog.skill import Skill
from skill_evals.documents.source import Edit
from skill_evals.lint.context import Context
from skill_evals.model.agents import Effect
from skill_evals.model.findings import FILE_START, Profile, Rule, Severity, Span


class Problem(NamedTuple):
    """A defect that a rule found, and its fix. It is in the SKILL.md, unless `path` is given.

    `effects` says which agents it harms. `edits` repair it, where only one repair makes sense.
    `size` measures what is too long. `targets` are the agents that a plugin's file is made for.
    """

    message: str
    fix: str
    at: Span = FILE_START
    effects: tuple[Effect, ...] = ()
    subject: str = ""
    edits: tuple[Edit, ...] = ()
    path: str | None = None
    size: int | None = None
    targets: frozenset[str] | None = None


Check = Callable[[Skill, Context], Iterable[Problem]]
CatalogCheck = Callable[[Context], Iterable[tuple[Skill | None, Problem]]]


@dataclass(frozen=True, eq=False)
class LintRule(Rule):
    """A rule on one skill, or with `catalog_check` on all of them together.

    `column` is its place in the `basic` checklist, and `contract` is the check of the contract
    that it decides, if any. A `blocking` rule finds a skill unreadable, which explains whatever
    else is wrong with it.
    """

    column: str
    check: Check | None = None
    catalog_check: CatalogCheck | None = None
    contract: str | None = None
    blocking: bool = False


def rule(
    id: str,
    severities: Mapping[Profile, Severity],
    *,
    column: str,
    bad: str,
    good: str,
    contract: str | None = None,
    blocking: bool = False,
    by_agent: bool = False,
    fixable: bool = False,
) -> Callable[[Check], LintRule]:
    """Make a rule of a function. Its docstring becomes the rule's manual page."""

    def declare(check: Check) -> LintRule:
        return LintRule(
            id=id,
            part="lint",
            severities=severities,
            doc=check.__doc__ or id,
            bad=bad,
            good=good,
            column=column,
            check=check,
            contract=contract,
            blocking=blocking,
            by_agent=by_agent,
            fixable=fixable,
        )

    return declare


def catalog_rule(
    id: str,
    severities: Mapping[Profile, Severity],
    *,
    column: str,
    bad: str,
    good: str,
    by_agent: bool = False,
) -> Callable[[CatalogCheck], LintRule]:
    """Make a rule of a function that sees the whole catalog, and yields (skill, problem) pairs."""

    def declare(check: CatalogCheck) -> LintRule:
        return LintRule(
            id=id,
            part="lint",
            severities=severities,
            doc=check.__doc__ or id,
            bad=bad,
            good=good,
            column=column,
            catalog_check=check,
            by_agent=by_agent,
        )

    return declare


def example(*fields: str, body: str = "", without: str = "") -> str:
    """The SKILL.md of a folder `pdf-forms`, with these lines in place of the usual ones."""
    usual = ("name: pdf-forms", "description: Fill PDF forms. Use when given a form to complete.")
    given = {without, *(line.partition(":")[0] for line in fields)}
    lines = [line for line in usual if line.partition(":")[0] not in given] + list(fields)
    lines.sort(key=lambda line: not line.startswith("name:"))
    return "\n".join(["---", *lines, "---", *([body] if body else [])])
