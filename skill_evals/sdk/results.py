"""The engine's runs as the SDK's models."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from skill_evals.harness.engine import Run
from skill_evals.harness.transcript import ToolCall, Transcript, Usage
from skill_evals.model.score import Score
from skill_evals.sdk import models
from skill_evals.suites.agent_case import AgentCase
from skill_evals.suites.checks import Called, Check, Criterion, ToolUse


def tool_event(call: ToolCall, index: int, has_result: bool) -> models.ToolEvent:
    """A call, or its result."""
    if has_result:
        return models.ToolEvent(kind="tool_result", name=call.tool, output=call.output, index=index)
    return models.ToolEvent(kind="tool_call", name=call.tool, input=call.input, index=index)


def mock_call(call: ToolCall) -> models.MockCall:
    """What became of a call."""
    action = "deny" if call.refused else call.action
    return models.MockCall(
        tool=call.tool, input=call.input, action=action, mock=call.mock, rule=call.rule
    )


def case_run(case: AgentCase, run: Run, watched: bool, path: str | None = None) -> models.CaseRun:
    """A run that was graded."""
    transcript = run.transcript
    assert transcript is not None
    # The last scores may have no check, such as that the skill loads.
    pairs = zip_longest(case.checks, run.scores or ())
    return models.CaseRun(
        case=str(case.id),
        skill=case.skill_folder,
        platform=transcript.agent,
        model=transcript.model,
        passed=run.passed,
        turns=len(transcript.turns),
        evals=[
            _outcome(check, score)
            for check, score in pairs
            if not (score.is_precondition and score.passed)
        ],
        transcript=models.Transcript(messages=list(_messages(transcript))),
        usage=_usage(run.usage),
        mock_calls=list(map(mock_call, transcript.calls)) if watched else None,
        files=dict(run.outputs),
        transcript_path=path,
    )


def report(cases: int, runs: Sequence[models.CaseRun], spent: Usage) -> models.Report:
    """All the runs together."""
    passed = sum(run.passed for run in runs)
    summary = models.Summary(
        cases=cases, runs=len(runs), passed=passed, failed=len(runs) - passed, usage=_usage(spent)
    )
    return models.Report(passed=passed == len(runs), summary=summary, runs=list(runs))


def _usage(usage: Usage) -> models.Usage | None:
    return None if usage == Usage() else models.Usage(**usage.to_data())


def _messages(transcript: Transcript) -> Iterator[models.Message]:
    for (prompt, steps), answer in zip(transcript.turns, transcript.dialogue[1::2], strict=True):
        calls = [step for step in steps if isinstance(step, ToolCall)]
        events = []
        for index, call in enumerate(calls):
            events.append(tool_event(call, index, has_result=False))
            if call.output is not None:
                events.append(tool_event(call, index, has_result=True))
        yield models.Message(role="user", content=prompt)
        yield models.Message(role="assistant", content=answer.text, events=events)


def _outcome(check: Check | None, score: Score) -> models.EvalOutcome:
    detail: models.BooleanDetail | models.NumericDetail | models.CallsDetail
    value = score.value or 0
    if isinstance(check, Called):
        detail = models.CallsDetail(count=int(value), times=check.times, negated=check.negated)
    elif isinstance(check, Criterion) and check.scale:
        _, _, threshold, comparator = check.scale
        detail = models.NumericDetail(value=value, threshold=threshold, comparator=comparator)
    elif isinstance(check, Criterion):
        detail = models.BooleanDetail(value=bool(value), expected=check.expected)
    elif isinstance(check, ToolUse):
        times = check.most if check.most and check.least == check.most else None
        detail = models.CallsDetail(count=int(value), times=times, negated=check.most == 0)
    else:
        detail = models.BooleanDetail(value=score.passed, expected=True)
    return models.EvalOutcome(
        label=score.label, passed=score.passed, reason=score.evidence, detail=detail
    )
