"""The engine's runs as the SDK's models."""

from collections.abc import Iterator, Sequence

from skill_evals.harness import transcript as engine
from skill_evals.harness.engine import Run
from skill_evals.model.score import Score
from skill_evals.sdk import models
from skill_evals.sdk.loading import Loaded
from skill_evals.suites.checks import Called, Check, Criterion


def tool_event(call: engine.ToolCall, has_result: bool, index: int) -> models.ToolEvent:
    """A call, or its result."""
    if has_result:
        return models.ToolEvent(kind="tool_result", name=call.tool, output=call.output, index=index)
    return models.ToolEvent(kind="tool_call", name=call.tool, input=call.input, index=index)


def mock_call(call: engine.ToolCall) -> models.MockCall:
    """What became of a call."""
    action = "deny" if call.refused else call.action
    return models.MockCall(
        tool=call.tool, input=call.input, action=action, mock=call.mock, rule=call.rule
    )


def case_run(case: Loaded, run: Run, watched: bool) -> models.CaseRun:
    """A run that was graded."""
    transcript, scores = run.transcript, run.scores
    assert transcript is not None
    assert scores is not None
    checks: list[Check | None] = [*case.scenario.checks, None]  # the last is that the skill loads
    pairs = zip(checks, scores, strict=True)
    return models.CaseRun(
        case=str(case.scenario.id),
        skill=case.scenario.skill_folder,
        platform=transcript.agent,
        model=transcript.model,
        passed=run.passed,
        turns=len(transcript.turns),
        evals=[_outcome(check, score) for check, score in pairs if check or not score.passed],
        transcript=models.Transcript(messages=list(_messages(transcript))),
        usage=_usage(run.usage),
        mock_calls=list(map(mock_call, transcript.calls)) if watched else None,
    )


def report(cases: int, runs: Sequence[models.CaseRun], spent: engine.Usage) -> models.Report:
    """All the runs together."""
    passed = sum(run.passed for run in runs)
    counts = {"cases": cases, "runs": len(runs), "passed": passed, "failed": len(runs) - passed}
    summary = models.Summary(**counts, usage=_usage(spent))
    return models.Report(passed=passed == len(runs), summary=summary, runs=list(runs))


def _usage(usage: engine.Usage) -> models.Usage | None:
    return None if usage == engine.Usage() else models.Usage(**usage.to_data())


def _messages(transcript: engine.Transcript) -> Iterator[models.Message]:
    for (said, steps), answer in zip(transcript.turns, transcript.dialogue[1::2], strict=True):
        calls = [step for step in steps if isinstance(step, engine.ToolCall)]
        events = [
            tool_event(call, has_result, index)
            for index, call in enumerate(calls)
            for has_result in (False, True)[: 1 + (call.output is not None)]
        ]
        yield models.Message(role="user", content=said)
        yield models.Message(role="assistant", content=answer.text, events=events)


def _outcome(check: Check | None, score: Score) -> models.EvalOutcome:
    detail: models.BooleanDetail | models.NumericDetail | models.CallsDetail
    value = score.value or 0
    if isinstance(check, Called):
        detail = models.CallsDetail(count=int(value), times=check.times, negated=check.negated)
    elif isinstance(check, Criterion) and check.scale:
        _, _, threshold, comparator = check.scale
        detail = models.NumericDetail(value=value, threshold=threshold, comparator=comparator)
    else:
        expected = check.expected if isinstance(check, Criterion) else True
        detail = models.BooleanDetail(value=bool(value), expected=expected)
    return models.EvalOutcome(
        label=score.label, passed=score.passed, reason=score.evidence, detail=detail
    )
