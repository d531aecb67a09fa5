"""Asking an agent, from names and descriptions alone, where each declared trigger would go."""

from collections.abc import Sequence
from typing import NamedTuple

from skill_evals.catalog.selection import Selection
from skill_evals.harness import skill_choice
from skill_evals.harness.engine import Engine, Run
from skill_evals.harness.judges.base import ModelJudge


class Choice(NamedTuple):
    """A skill's phrase, and the skill that the agent chose for it."""

    skill: str
    trigger: str
    chosen: str | None

    @property
    def passed(self) -> bool:
        """Whether it chose the phrase's owner."""
        return self.chosen == self.skill


def declared_triggers(selection: Selection) -> list[tuple[str, str]]:
    """Each skill's name with each of its phrases."""
    pairs = ((skill.name, node.text or "") for skill in selection.skills for node in skill.triggers)
    return list(dict.fromkeys(pairs))


def ask_each(
    selection: Selection, triggers: Sequence[tuple[str, str]], engine: Engine
) -> list[Choice]:
    """The agent's choice for each trigger. The first error ends the run, and is raised."""
    skills = {skill.name: skill.description for skill in reversed(selection.catalog.skills)}

    def ask(trigger: tuple[str, str]) -> Choice:
        with engine.judge(engine.settings.agents[0], Run()) as agent:
            assert isinstance(agent, ModelJudge)
            reply = agent.ask(skill_choice.question(dict(sorted(skills.items())), trigger[1]))
        return Choice(*trigger, skill_choice.chosen(reply, skills))

    return engine.each(ask, triggers)
