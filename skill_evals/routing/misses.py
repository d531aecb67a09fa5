"""Missed prompts as a report shows them: one finding for a pair of skills, one for all close calls.

This comes after levels and the baseline, which know each case by itself.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from skill_evals.model.findings import Finding
from skill_evals.model.routing_results import TriggerCaseResult
from skill_evals.routing.rules import PROMPT_MISSED
from skill_evals.util.text import code, count, listed

MAX_MISSES = 10
_PAIRS_NAMED = 3

FindingKey = tuple[str, int, int, str]


class Miss(NamedTuple):
    """A borrowed case that fails. Unless it `is_clear`, the scorer cannot call it."""

    result: TriggerCaseResult
    is_clear: bool


def key_of(finding: Finding) -> FindingKey:
    """What a finding keeps when its level changes."""
    return finding.path, finding.line, finding.column, finding.message


def with_misses_folded(
    findings: Sequence[Finding], misses: Mapping[FindingKey, Miss], most: int | None
) -> list[Finding]:
    """The findings with their misses grouped, and past the `most` clearest groups only counted.

    A clear miss that the team's settings made an error stays by itself.
    """
    kept = []
    close = []
    by_pair = defaultdict(list)
    for finding in findings:
        miss = misses.get(key_of(finding)) if finding.rule == PROMPT_MISSED.id else None
        if miss and not miss.is_clear:
            close.append((finding, miss.result))
        elif miss is None or finding.severity == "error":
            kept.append(finding)
        else:
            result = miss.result
            key = result.missed_pair, result.agent, result.model, finding.severity
            by_pair[key].append((finding, result))
    groups = [sorted(group, key=lambda item: -item[1].margin) for group in by_pair.values()]
    groups.sort(key=lambda group: (-len(group), -group[0][1].margin))
    kept += map(_for_pair, groups[:most])
    if most is not None and (rest := [finding for group in groups[most:] for finding, _ in group]):
        message = f"{count(len(rest), 'more prompt')} did not route as labelled, such as this one"
        kept.append(_note(rest[0], message, "`skill-evals route` names each pair of skills."))
    return [*kept, _close_calls(close)] if close else kept


def _for_pair(group: Sequence[tuple[Finding, TriggerCaseResult]]) -> Finding:
    (first, _), *rest = group
    if not rest:
        return first
    ids = listed([code(result.id, 30) for _, result in rest])
    verb = "goes" if len(rest) == 1 else "go"
    more = f"{count(len(rest), 'more case')} {verb} the same way: {ids}"
    return replace(first, message=f"{first.message}. {more}")


def _close_calls(close: Sequence[tuple[Finding, TriggerCaseResult]]) -> Finding:
    prompts = {(finding.path, finding.line, finding.column) for finding, _ in close}
    verb = "is" if len(prompts) == 1 else "are"
    message = (
        f"{count(len(prompts), 'missed prompt')} from tests for agents {verb} too close to call"
    )
    pairs = Counter(result.missed_pair for _, result in close if result.winner)
    named = [
        f"{code(skill)} and {code(winner or '')}" + (f" ({number:,})" if number > 1 else "")
        for (skill, winner), number in pairs.most_common(_PAIRS_NAMED)
        if skill != winner
    ]
    if named:
        message += f", {'most often ' if len(pairs) > len(named) else ''}between {'; '.join(named)}"
    fix = "Shared words cannot decide a close call. `skill-evals ask` has a model settle it."
    return _note(close[0][0], message, fix)


def _note(first: Finding, message: str, fix: str) -> Finding:
    return replace(first, severity="info", skill=None, subject="", message=message, fix=fix)
