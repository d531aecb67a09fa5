"""A program that speaks skilltest's provider protocol: one JSON request, one JSON reply."""

import json
import os
from collections.abc import Callable, Mapping
from typing import Any

from skill_evals.documents.frontmatter import read_frontmatter
from skill_evals.documents.source import Source
from skill_evals.harness.adapters.base import Adapter
from skill_evals.harness.bundle import Bundle
from skill_evals.harness.errors import AgentError
from skill_evals.harness.transcript import Transcript, Usage
from skill_evals.util.text import code


class Provider(Adapter):
    """A provider's program. It is handed one skill, so it cannot be tested on choosing one."""

    title = "the provider"

    def prepare(self) -> None:
        super().prepare()
        self._skill = {"name": "", "path": "", "instructions": ""}

    def answer(self, text: str, invoke: Bundle | None, stop_reason: Callable[[], str]) -> None:
        if invoke:
            path = os.path.join(self.sandbox.work, self.skills_dir, invoke.name)
            body = invoke.text[read_frontmatter(Source(invoke.text)).body :].strip()
            self._skill = {"name": invoke.declared_name, "path": path, "instructions": body}
            self.log.loaded(invoke.name)
        elif self.config.skills and not self._skill["name"]:
            message = "a provider is handed its skill, so it cannot be tested on choosing one"
            raise AgentError("unsupported", message, "Run this case on a real agent.")
        if self.config.instructions:
            message = "a provider cannot be given an addition to its system prompt"
            raise AgentError("unsupported", message, "Run this case on a real agent.")
        request: dict[str, object] = {"platform": self.config.agent.platform, "skill": self._skill}
        request["messages"] = messages(self.log.transcript)[:-1]
        request |= {"session": self.session} if self.session else {}
        reply = self.request("respond", request, "message")
        self.session = reply.get("session_id") or ""
        self.is_finished = bool(reply.get("done"))
        self.log.said(str(reply["message"]))

    def request(self, op: str, fields: Mapping[str, object], needed: str) -> dict[str, Any]:
        """The reply to one request, which must have the key `needed`."""
        agent = self.config.agent
        line = json.dumps({"op": op, "model": agent.model, **fields}) + "\n"
        output = self.output_of([self.path, *agent.command[1:]], line, os.getcwd())
        try:
            reply: dict[str, Any] = json.loads(output)
            reply[needed]
            self.log.transcript.usage += Usage.from_data(reply.get("usage") or {})
        except (ValueError, KeyError, TypeError, AttributeError):
            message = f"{self.title} answered `{op}` with {code(output, 120)}"
            remedy = f"It must print one JSON object that has `{needed}`."
            raise AgentError("protocol", message, remedy) from None
        return reply


def messages(transcript: Transcript) -> list[dict[str, str]]:
    """The conversation in the protocol's form."""
    return [{"role": message.role, "content": message.text} for message in transcript.dialogue]
