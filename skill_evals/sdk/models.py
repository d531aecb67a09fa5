"""The results, as Pydantic models. `references/skilltest-report.schema.json` is made from them."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import BaseModel, Field
from pydantic.json_schema import SkipJsonSchema

from skill_evals.harness.errors import ProviderErrorKind
from skill_evals.sdk.errors import SkilltestError, SkilltestProviderError


class Usage(BaseModel):
    """What a run cost, its judge included. Null is unknown, which is not zero."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None


class ToolEvent(BaseModel):
    """A `tool_call` or its `tool_result`. They share `index`, which counts the calls of a turn."""

    kind: str
    name: str | None = None
    input: Any = None
    output: str | None = None
    index: int = 0


class Message(BaseModel):
    """One turn of the user or of the agent."""

    role: Literal["user", "assistant", "system"]
    content: str
    events: list[ToolEvent] | None = None


class Transcript(BaseModel):
    """The conversation."""

    messages: list[Message]


class MockCall(BaseModel):
    """A call as the model made it, and what became of it: allow, stub, deny or rewrite.

    `rule` is the position of the `mock` that decided. A denial with no mock is the run's limits'.
    """

    tool: str | None = None
    input: Any = None
    action: str
    mock: str | None = None
    rule: int | None = None


class BooleanDetail(BaseModel):
    """The judge's verdict, and the one that passes."""

    kind: Literal["boolean"] = "boolean"
    value: bool
    expected: bool


class NumericDetail(BaseModel):
    """The judge's score, and what passes."""

    kind: Literal["numeric"] = "numeric"
    value: float
    threshold: float
    comparator: Literal["gte", "gt", "lte", "lt"]


class CallsDetail(BaseModel):
    """How many calls matched, and how many should have."""

    kind: Literal["calls"] = "calls"
    count: int
    times: int | None = None
    negated: bool = False


class EvalOutcome(BaseModel):
    """The verdict on one eval. `reason` holds the evidence."""

    label: str
    passed: bool
    reason: str
    detail: BooleanDetail | NumericDetail | CallsDetail


class CaseRun(BaseModel):
    """One case on one agent and model. `mock_calls` is null unless it has mocks or `spy`."""

    case: str
    skill: str
    platform: str
    model: str
    passed: bool
    turns: int
    evals: list[EvalOutcome]
    transcript: Transcript
    usage: Usage | None = None
    mock_calls: list[MockCall] | None = None
    history_command: str | None = None
    # The run's `transcript.md`, with the setting `transcripts`.
    transcript_path: str | None = None
    # Those that the run made or changed, by path. They may be large or binary, so no dump has them.
    files: SkipJsonSchema[dict[str, bytes]] = Field(default_factory=dict, exclude=True, repr=False)


class Summary(BaseModel):
    """`passed` and `failed` count runs."""

    cases: int
    runs: int
    passed: int
    failed: int
    usage: Usage | None = None


class Report(BaseModel):
    """The result of `run_skill`."""

    format_version: Literal[1] = 1
    passed: bool
    summary: Summary
    runs: list[CaseRun]


class ReportError(BaseModel):
    """An error as data, for programs that store or pass on what was raised."""

    code: Literal["usage", "provider"]
    message: str
    context: str | None = None
    kind: ProviderErrorKind | None = None

    @classmethod
    def of(cls, error: SkilltestError) -> ReportError:
        """What was raised."""
        if isinstance(error, SkilltestProviderError):
            return cls(code="provider", message=str(error), context=error.context, kind=error.kind)
        return cls(code="usage", message=str(error))


class ValidationFinding(BaseModel):
    """A fault of the skill in the folder `skill`."""

    skill: str
    message: str


class ValidationReport(BaseModel):
    """The result of `validate_skill`."""

    valid: bool
    findings: list[ValidationFinding]


class StreamEvent(BaseModel):
    """A tool event as it happens. `turn` counts from 1."""

    case: str
    platform: str
    model: str
    turn: int
    event: ToolEvent
