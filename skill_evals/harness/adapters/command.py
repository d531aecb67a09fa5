"""Any command that takes a prompt and prints an answer."""

import os
from collections.abc import Callable

from skill_evals.harness import skill_choice
from skill_evals.harness.adapters.base import Adapter
from skill_evals.harness.bundle import Bundle
from skill_evals.harness.errors import AgentError


class CommandAdapter(Adapter):
    """A command as the agent. The prompt replaces `{prompt}`, or else goes to standard input.

    Such a command knows nothing of skills, so it is first asked which it would load, and is then
    given that skill's text. It keeps the user's environment, since its log-in could be anywhere.
    """

    title = "the agent command"
    reports_tokens = False

    def prepare(self) -> None:
        super().prepare()
        self._skill: Bundle | None = None

    def answer(self, text: str, invoke: Bundle | None, stop_reason: Callable[[], str]) -> None:
        transcript = self.log.transcript
        if len(transcript.turns) == 1:
            self._skill = invoke or self._choose(text)
            if self._skill:
                self.log.loaded(self._skill.name)
            if reason := stop_reason():
                transcript.stopped = reason
                return
        else:
            history = (f"{m.role.capitalize()}: {m.text}" for m in transcript.dialogue[:-1])
            text = "\n\n".join([*history, "Write the assistant's next message."])
        if self._skill:
            folder = os.path.join(self.skills_dir, self._skill.name)
            heading = f"Follow this skill, whose files are in {folder}."
            text = f"{heading}\n\n<skill>\n{self._skill.text}\n</skill>\n\n{text}"
        if self.config.instructions:
            text = f"{self.config.instructions}\n\n{text}"
        self.log.said(self._ask(text))

    def _choose(self, text: str) -> Bundle | None:
        skills = {skill.name: skill for skill in self.config.skills}
        if not skills:
            return None
        descriptions = {name: skill.description for name, skill in skills.items()}
        reply = self._ask(skill_choice.question(descriptions, text))
        return skills.get(skill_choice.chosen(reply, skills) or "")

    def _ask(self, text: str) -> str:
        agent = self.config.agent
        # The command runs elsewhere, so a script that it names must be found from here.
        words = [os.path.abspath(w) if os.path.isfile(w) else w for w in agent.command[1:]]
        words = [word.replace("{model}", agent.model) for word in words]
        by_argument = any("{prompt}" in word for word in words)
        words = [word.replace("{prompt}", text) for word in words]
        reply = self.output_of([self.path, *words], "" if by_argument else text, self.sandbox.work)
        if not reply:
            message = f"{self.title} printed nothing"
            raise AgentError("protocol", message, "It must print its answer.")
        return reply
