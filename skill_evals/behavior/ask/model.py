"""The model that answers: an agent with no tools, a command, or a vendor's API."""

import os
from collections.abc import Mapping
from dataclasses import replace

from skill_evals.harness import skill_choice
from skill_evals.harness.config import AgentSpec
from skill_evals.harness.engine import Engine, Run
from skill_evals.harness.judges.agents import judging_agent
from skill_evals.harness.judges.base import ModelJudge
from skill_evals.harness.settings import RunSettings
from skill_evals.routing.answers.questions import short_digest
from skill_evals.util.errors import UsageError


class Model:
    """Whoever these settings make the judge of their first agent. Answers are tied to `name`."""

    def __init__(self, settings: RunSettings) -> None:
        if api := settings.judge:
            if settings.max_cost_usd:
                message = f"the {api.vendor} API reports no cost for `--max-cost` to limit"
                raise UsageError(message, "Use `--max-tokens`.")
            if "timeout_secs" in settings.chosen:
                api = replace(api, timeout_secs=settings.timeout_secs)
            self._agent = AgentSpec(api.vendor, settings.judge_model)
            self.engine = Engine(replace(settings, agents=(), judge=api))
        else:
            self._agent = judging_agent(settings, settings.agents[0])
            if self._agent.name == "provider":
                message = "a provider's protocol has no question about the choice of a skill"
                raise UsageError(message, "Give `--command` or `--judge`.")
            self.engine = Engine(replace(settings, agents=(self._agent,)))
        self._is_agent_program = not api and self._agent.name != "command"

    @property
    def name(self) -> str:
        """`codex/gpt-5.5`. A command line may hold a key, so it is known by a digest."""
        agent = self._agent
        if agent.name != "command":
            return agent.label
        program = agent.model or os.path.basename(agent.command[0])
        return f"command/{program}#{short_digest(agent.command)[:6]}"

    def choose(self, descriptions: Mapping[str, str], prompt: str) -> str | None:
        """The name of the skill that it would load, from one request. Raises AgentError."""
        question = skill_choice.question(descriptions, prompt)
        if self._is_agent_program:  # it would attach the file that `@path` names
            question = question.replace("@", "\\u0040")
        with self.engine.judge(self._agent, Run()) as judge:
            assert isinstance(judge, ModelJudge)
            return skill_choice.chosen(judge.ask(question), descriptions, prompt)
