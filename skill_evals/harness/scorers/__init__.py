"""From a finished run to a Score for each check of its case."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from skill_evals.harness.bundle import digest_of
from skill_evals.harness.commands import command_digest
from skill_evals.harness.errors import AgentError
from skill_evals.harness.judges.base import Verdict
from skill_evals.harness.judges.record import JudgeRecord
from skill_evals.harness.scorers import calls, files, judged, text, tools
from skill_evals.harness.scorers.context import RunContext
from skill_evals.harness.scorers.sources import MissingFileError
from skill_evals.model.score import Score
from skill_evals.suites.checks import Check, Checker, Command, Criterion, RunPart

SCORERS = tools.SCORERS | calls.SCORERS | text.SCORERS | files.SCORERS | judged.SCORERS

AskJudge = Callable[[JudgeRecord, Sequence[Criterion]], Sequence[Verdict | AgentError]]


def judge_calls(checks: Sequence[Check]) -> int:
    """How often scoring these calls a model: once for each part of the run that is judged."""
    return len({check.source for check in checks if isinstance(check, Criterion)})


def check_digest(check: Check) -> str:
    """A hash of all that a check asks. Its label may stay the same when that changes."""
    if isinstance(check, Checker):
        check = replace(check, command=Command(command_digest(check.command)))
    return digest_of({"": ascii(check).encode()})


def score_check(check: Check, run: RunContext) -> Score:
    """One check's score. Raises AgentError if the run does not show whether it holds."""
    try:
        score = SCORERS[type(check)].score(check, run)
    except MissingFileError as error:
        return Score.verdict(check.label, False, str(error))
    assert score is not None
    return score


def judge_records(
    criteria: Sequence[Criterion], run: RunContext
) -> dict[RunPart | None, JudgeRecord | MissingFileError]:
    """What the judge is shown for each source, or why there is nothing. Raises AgentError."""
    records: dict[RunPart | None, JudgeRecord | MissingFileError] = {}
    for source in dict.fromkeys(criterion.source for criterion in criteria):
        try:
            records[source] = judged.record_of(source, run)
        except MissingFileError as error:
            records[source] = error
    return records


def score_criteria(
    criteria: Sequence[Criterion], run: RunContext, judge: AskJudge
) -> dict[Criterion, Score | AgentError]:
    """The scores that need the judge, or why there is none. It is asked once for each source."""
    try:
        records = judge_records(criteria, run)
    except AgentError as error:
        return dict.fromkeys(criteria, error)
    scores: dict[Criterion, Score | AgentError] = {}
    for source, record in records.items():
        asked = [criterion for criterion in criteria if criterion.source == source]
        if isinstance(record, MissingFileError):
            scores |= {c: Score.verdict(c.label, False, str(record)) for c in asked}
            continue
        for criterion, found in zip(asked, judge(record, asked), strict=True):
            if isinstance(found, AgentError):
                scores[criterion] = found
            else:
                with_verdict = replace(run, verdicts={criterion: found})
                scores[criterion] = score_check(criterion, with_verdict)
    return scores
