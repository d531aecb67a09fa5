"""Who judges: an agent with no tools, a vendor's API, or a provider's program."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from threading import Event
from typing import Any

from skill_evals.harness.adapters.provider import Provider, messages
from skill_evals.harness.config import AgentConfig, AgentSpec
from skill_evals.harness.conversation import Conversation
from skill_evals.harness.errors import AgentError
from skill_evals.harness.judges.base import BadReplyError, Judge, ModelJudge, Verdict, checked_value
from skill_evals.harness.judges.record import JudgeRecord
from skill_evals.harness.judges.vendors import ANOTHER_MODEL, VendorJudge
from skill_evals.harness.settings import RunSettings
from skill_evals.harness.transcript import Transcript
from skill_evals.suites.checks import Criterion


def judging_agent(settings: RunSettings, tested: AgentSpec) -> AgentSpec:
    """The agent that judges: by default that under test, on its first model, so one sees all."""
    if settings.judge_agent not in ("", tested.name) and tested.name != "provider":
        return AgentSpec(settings.judge_agent, settings.judge_model, settings.command)
    first = next((agent for agent in settings.agents if agent.name == tested.name), tested)
    return replace(tested, model=settings.judge_model or first.model)


def make_judge(settings: RunSettings, tested: AgentSpec, cancel: Event) -> Judge:
    """A judge of its own for one case, so that its cost is that case's."""
    if settings.judge:
        return VendorJudge(settings.judge, settings.judge_model, cancel)
    agent = judging_agent(settings, tested)
    config = AgentConfig(
        agent, tools=False, env=settings.env, timeout=settings.timeout_secs, cancel=cancel
    )
    return ProviderJudge(config) if agent.name == "provider" else AgentJudge(config)


class AgentJudge(ModelJudge):
    """An agent as the judge. Each question is a new conversation, with no file, skill or tool."""

    def __init__(self, config: AgentConfig) -> None:
        self._config = replace(config, max_turns=3)

    def ask(self, prompt: str, schema: Mapping[str, object] | None = None) -> str:
        with Conversation(self._config) as conversation:
            try:
                conversation.say(prompt)
            except AgentError as error:
                remedy = ANOTHER_MODEL if error.kind == "model_not_found" else error.remedy
                raise AgentError(error.kind, f"the judge: {error.message}", remedy) from None
            finally:
                self.usage += conversation.transcript.usage
            return conversation.transcript.answer


class ProviderJudge(Judge):
    """A provider's program as the judge. Its protocol has no place for a quote or a tool call."""

    def __init__(self, config: AgentConfig) -> None:
        self._config = config

    def grade(
        self, record: JudgeRecord, criteria: Sequence[Criterion], purpose: str = ""
    ) -> list[Verdict]:
        if record.has_files and any(criterion.source for criterion in criteria):
            message = "a provider cannot be shown a file to judge"
            raise AgentError("unsupported", message, "Name another judge with `--judge`.")
        verdicts = []
        for criterion in criteria:
            scale = criterion.scale
            fields: dict[str, object] = {"kind": "boolean", "criterion": criterion.text}
            fields |= {"kind": "numeric", "min": scale.low, "max": scale.high} if scale else {}
            reply = self._request("judge", fields, record.transcript, "value")
            try:
                value = checked_value(reply["value"], criterion)
            except BadReplyError as error:
                message = f"the provider's verdict is unreadable: {error}"
                raise AgentError("protocol", message, "Fix its `judge` operation.") from None
            verdicts.append(Verdict(value, "", str(reply.get("reason", ""))))
        return verdicts

    def user_message(self, persona: str, transcript: Transcript) -> str | None:
        reply = self._request("user", {"persona": persona}, transcript, "message")
        return None if reply.get("stop") else str(reply["message"])

    def _request(
        self, op: str, fields: Mapping[str, object], transcript: Transcript, needed: str
    ) -> dict[str, Any]:
        with Conversation(self._config) as conversation:
            assert isinstance(conversation.adapter, Provider)
            request = {**fields, "messages": messages(transcript)}
            reply = conversation.adapter.request(op, request, needed)
            self.usage += conversation.transcript.usage
            return reply
