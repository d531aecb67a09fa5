"""The runner and the judge for callers that have prompts and answers of their own.

    engine = Engine(settings)                 # settings: cli.agent_options, or `settings_for`
    skill = find_skill("name-or-path")
    runs = engine.each(lambda prompt: answer(engine, skill, prompt), prompts)
    grades = judge_answer(engine, prompt, runs[0].transcript.answer, ["It is polite"])

`engine.each` runs in parallel, and ends every agent on Ctrl-C. A AgentError is a ServiceError.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from skill_evals.catalog.lookup import find_skills
from skill_evals.harness.bundle import Bundle, read_bundle
from skill_evals.harness.engine import Engine, Run
from skill_evals.harness.scorers.checks import Grade
from skill_evals.harness.settings import RunSettings, given, judge_layer, load_run_settings
from skill_evals.harness.transcript import Message, Transcript
from skill_evals.suites.agent_case import AgentCase, Criterion
from skill_evals.util.errors import UsageError
from skill_evals.util.text import code


class FoundSkill(NamedTuple):
    """A skill's folder, and its files."""

    folder: str
    bundle: Bundle


def settings_for(
    agent: str | None = None,
    model: str | None = None,
    judge: str | None = None,
    judge_model: str | None = None,
) -> RunSettings:
    """The user's settings, under these. `judge` is an agent, `anthropic` or `openai`."""
    chosen = {"platforms": agent and [agent], "models": model and [model]}
    return load_run_settings(
        given("an argument", chosen | {"judge_model": judge_model}), judge_layer(judge, "`judge`")
    )


def find_skill(word: str) -> FoundSkill:
    """By path, name or `plugin:skill`, in the project or installed."""
    selection, skills = find_skills(word)
    if len(skills) > 1:
        raise UsageError(f"{code(word)} holds several skills", "Name one of them.")
    return FoundSkill(skills[0].folder, read_bundle(skills[0], selection.catalog.plugin(skills[0])))


def answer(engine: Engine, skill: FoundSkill, prompt: str) -> Run:
    """The first agent's answer, with the skill called by name. A fault is in `Run.fault`.

    `Run.transcript` has `answer`, `calls`, `skills` and `usage`, and `Run.outputs` the files.
    """
    scenario = AgentCase("", prompt, (), "prompt", invoked=True)
    return engine.perform(scenario, engine.settings.agents[0], [skill.bundle], skill.bundle)


def judge_answer(engine: Engine, prompt: str, text: str, criteria: Sequence[str]) -> list[Grade]:
    """`passed` and `evidence` for each statement about an answer. Raises AgentError."""
    run = Run(Transcript("", steps=[Message("user", prompt), Message("assistant", text)]))
    scenario = AgentCase("", prompt, tuple(map(Criterion, criteria)), "prompt")
    engine.grade(run, scenario, engine.settings.agents[0])
    if run.fault:
        raise run.fault
    return run.grades or []
