"""Reading a report."""

from skill_evals.sdk.models import CaseRun, EvalOutcome, Report, ToolEvent, Transcript
from skill_evals.suites.mocks import as_text
from skill_evals.util.text import printable, shorten


def assistant_text(transcript: Transcript) -> str:
    """All that the agent said, a line apart."""
    return "\n".join(m.content for m in transcript.messages if m.role == "assistant")


def tool_calls(transcript: Transcript) -> list[ToolEvent]:
    """Every call in order, blocked attempts included."""
    events = (event for message in transcript.messages for event in message.events or ())
    return [event for event in events if event.kind == "tool_call"]


def failed_evals(run: CaseRun) -> list[EvalOutcome]:
    """The evals of a run that did not pass."""
    return [outcome for outcome in run.evals if not outcome.passed]


def failed_runs(report: Report) -> list[CaseRun]:
    """The runs that did not pass."""
    return [run for run in report.runs if not run.passed]


def describe_failures(report: Report) -> str:
    """A line for each failed eval, for an assertion's message."""
    lines = []
    for run in failed_runs(report):
        name = f"{run.case} [{run.platform}/{run.model}]"
        lines += [f"{name} {outcome.label}: {outcome.reason}" for outcome in failed_evals(run)]
        if run.transcript_path:
            lines.append(f"{name} transcript: {run.transcript_path}")
    return "\n".join(printable(" ".join(line.split())) for line in lines)


def describe_transcript(transcript: Transcript) -> str:
    """A line for each message and tool event."""
    lines = []
    for message in transcript.messages:
        for event in message.events or ():
            is_call = event.kind == "tool_call"
            text = f"{event.name} {as_text(event.input)}" if is_call else f"-> {event.output}"
            lines.append(f"  {shorten(text, 200)}")
        lines.append(f"{message.role}: {shorten(message.content, 600)}")
    return "\n".join(map(printable, lines))
