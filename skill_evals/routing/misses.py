"""Keeping a large suite's missed prompts from burying the rest of a report."""

from collections.abc import Sequence
from dataclasses import replace

from skill_evals.model.findings import Finding
from skill_evals.model.routing_results import RoutingResult
from skill_evals.routing.rules import PROMPT_MISSED
from skill_evals.util.text import count

MAX_MISSES = 10


def with_misses_folded(findings: Sequence[Finding], routing: RoutingResult) -> list[Finding]:
    """The findings with only the clearest misses, and a count of the others.

    A miss that the team's settings made an error stays.
    """
    misses = [f for f in findings if f.rule == PROMPT_MISSED.id and f.severity != "error"]
    if len(misses) <= MAX_MISSES:
        return list(findings)
    clarity = {(case.path, case.line): (case.confident, case.margin) for case in routing.cases}
    misses.sort(key=lambda miss: clarity[miss.path, miss.line], reverse=True)
    rest = misses[MAX_MISSES:]
    summary = replace(
        rest[0],
        severity="info",
        skill=None,
        subject="",
        message=f"{count(len(rest), 'more prompt')} did not route as labelled, such as this one",
        fix="`skill-evals route` names each.",
    )
    folded = set(misses)
    return [*(f for f in findings if f not in folded), *misses[:MAX_MISSES], summary]
