"""The scorers of what an answer says: its facts and its patterns."""

from collections.abc import Sequence

from skill_evals.harness.scorers.text import find_text
from skill_evals.model.score import Score
from skill_evals.truth.scoring.inputs import Answer, Expectations, ExpectedPattern
from skill_evals.util.text import code, count
from skill_evals.util.user_regex import PatternError, compiled, match_offsets


def score_facts(expected: Expectations, answer: Answer) -> Score:
    """The share of the facts that the answer has, and of the unexpected ones that it lacks."""
    text = answer.text
    faults = [f"lacks {code(fact)}" for fact in expected.facts if not find_text(fact, text)]
    faults += [f"must not say {code(fact)}" for fact in expected.absent if find_text(fact, text)]
    total = len(expected.facts) + len(expected.absent)
    return Score.from_failures(faults, total) if total else Score.skipped()


def score_patterns(expected: Expectations, answer: Answer) -> Score:
    """The share of the patterns that match as often as they should."""
    if causes := pattern_faults(expected.patterns):
        return Score.error(*causes, bad_input=True)
    faults = []
    for pattern in expected.patterns:
        try:
            found = len(match_offsets(pattern.pattern, answer.text, ignore_case=True))
        except PatternError as error:
            return Score.error(_describe(pattern, error), bad_input=True)
        label = code(pattern.pattern) + (f" ({pattern.description})" if pattern.description else "")
        if found < pattern.min_count:
            faults.append(f"{label} matches {count(found, 'time')}, and needs {pattern.min_count}")
        elif pattern.max_count is not None and found > pattern.max_count:
            faults.append(f"{label} matches {count(found, 'time')}, and may {pattern.max_count}")
    return (
        Score.from_failures(faults, len(expected.patterns))
        if expected.patterns
        else Score.skipped()
    )


def pattern_faults(patterns: Sequence[ExpectedPattern]) -> list[str]:
    """Why any of these patterns could never be met."""
    faults = []
    for pattern in patterns:
        try:
            compiled(pattern.pattern)
            if pattern.max_count is not None and pattern.max_count < pattern.min_count:
                raise PatternError("has a `max_count` below its `min_count`")
        except PatternError as error:
            faults.append(_describe(pattern, error))
    return faults


def _describe(pattern: ExpectedPattern, error: PatternError) -> str:
    fault = f"the pattern {code(pattern.pattern)} {error}"
    return f"{pattern.place}: {fault}" if pattern.place else fault
