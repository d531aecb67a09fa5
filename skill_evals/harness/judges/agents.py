"""Who judges: an agent with no tools, a vendor's API, or a provider's program."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from threading import Event
from typing import Any

from skill_evals.harness.adapters.provider import Provider, messages
from skill_evals.harness.config import Agent, Setup
from skill_evals.harness.conversation import Conversation
from skill_evals.harness.errors import FaultError
from skill_evals.harness.judges.base import (
    Judge,
    ModelJudge,
    UnreadableError,
    Verdict,
    checked_value,
)
from skill_evals.harness.judges.record import Record
from skill_evals.harness.judges.vendors import VendorJudge
from skill_evals.harness.settings import RunSettings
from skill_evals.harness.transcript import Transcript
from skill_evals.suites.agent_case import Criterion


def judging_agent(settings: RunSettings, tested: Agent) -> Agent:
    """By default the agent under test, on the first of its models, so that one judge sees all."""
    if settings.judge_agent not in ("", tested.name) and tested.name != "provider":
        return Agent(settings.judge_agent, settings.judge_model, settings.command)
    first = next((agent for agent in settings.agents if agent.name == tested.name), tested)
    return replace(tested, model=settings.judge_model or first.model)


def make_judge(settings: RunSettings, tested: Agent, cancel: Event) -> Judge:
    """A judge of its own for one case, so that its cost is that case's."""
    if settings.judge:
        return VendorJudge(settings.judge, settings.judge_model, cancel)
    agent = judging_agent(settings, tested)
    setup = Setup(
        agent, tools=False, env=settings.env, timeout=settings.timeout_secs, cancel=cancel
    )
    return ProviderJudge(setup) if agent.name == "provider" else AgentJudge(setup)


class AgentJudge(ModelJudge):
    """Each question is a new conversation, in an empty folder, with no skill and no tool."""

    def __init__(self, setup: Setup) -> None:
        self._setup = replace(setup, max_turns=3)

    def ask(self, prompt: str, schema: Mapping[str, object] | None = None) -> str:
        with Conversation(self._setup) as talk:
            try:
                talk.say(prompt)
            finally:
                self.usage += talk.transcript.usage
            return talk.transcript.answer


class ProviderJudge(Judge):
    """The protocol has no place for a quote, or for tool calls."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup

    def grade(
        self, record: Record, criteria: Sequence[Criterion], purpose: str = ""
    ) -> list[Verdict]:
        verdicts = []
        for criterion in criteria:
            scale = criterion.scale
            fields: dict[str, object] = {"kind": "boolean", "criterion": criterion.text}
            fields |= {"kind": "numeric", "min": scale.low, "max": scale.high} if scale else {}
            reply = self._request("judge", fields, record.transcript, "value")
            try:
                value = checked_value(reply["value"], criterion)
            except UnreadableError as error:
                message = f"the provider's verdict is unreadable: {error}"
                raise FaultError("protocol", message, "Mend its `judge` operation.") from None
            verdicts.append(Verdict(value, "", str(reply.get("reason", ""))))
        return verdicts

    def speak(self, persona: str, transcript: Transcript) -> str | None:
        reply = self._request("user", {"persona": persona}, transcript, "message")
        return None if reply.get("stop") else str(reply["message"])

    def _request(
        self, op: str, fields: Mapping[str, object], transcript: Transcript, needed: str
    ) -> dict[str, Any]:
        with Conversation(self._setup) as talk:
            assert isinstance(talk.adapter, Provider)
            reply = talk.adapter.request(op, {**fields, "messages": messages(transcript)}, needed)
            self.usage += talk.transcript.usage
            return reply
