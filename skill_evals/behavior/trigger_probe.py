"""Asking an agent, from names and descriptions alone, where each declared trigger would go."""

from collections.abc import Sequence
from typing import NamedTuple

from skill_evals.behavior.ask.model import Model
from skill_evals.catalog.selection import Selection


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
    selection: Selection, triggers: Sequence[tuple[str, str]], model: Model
) -> list[Choice]:
    """The agent's choice for each trigger. The first error ends the run, and is raised."""
    skills = {skill.name: skill.description for skill in reversed(selection.catalog.skills)}
    listing = dict(sorted(skills.items()))
    return model.engine.each(lambda pair: Choice(*pair, model.choose(listing, pair[1])), triggers)
