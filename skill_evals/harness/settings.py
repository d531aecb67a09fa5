"""The settings of a run on agents, as the engine uses them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from skill_evals.config.agent_settings import DEFAULT_JOBS
from skill_evals.config.layers import MergedLayers
from skill_evals.documents.json_reader import json_path
from skill_evals.harness.adapters import ADAPTERS, default_agent
from skill_evals.harness.config import AgentSpec
from skill_evals.suites.mocks import Mock, mock_violations, read_mock
from skill_evals.util.errors import UsageError
from skill_evals.util.text import code, listed, suggest
from skill_evals.util.warnings import warn

RUNNABLE = tuple(name for name in ADAPTERS if name != "provider")
# An agent that has made this many rounds of calls without loading a skill works without it.
TRIGGER_WINDOW = 8

# The keys of `test-settings.schema.json` that are fields, of the same name, of the classes below.
_LIMIT_KEYS = ("max_turns", "max_agent_turns", "timeout_secs", "max_cost_usd", "max_tokens")
_RUN_KEYS = ("judge_agent", "judge_model", "jobs", "spy", "trigger_window", "transcripts")
_JUDGE_KEYS = ("vendor", "api_key_env", "base_url", "timeout_secs", "strict_json", "max_tokens")


@dataclass(frozen=True)
class ApiJudge:
    """A vendor's API as the judge."""

    vendor: str
    api_key_env: str = ""
    base_url: str | None = None
    timeout_secs: float = 60
    strict_json: bool = True
    max_tokens: int | None = None


@dataclass(frozen=True)
class RunSettings:
    """How cases are run and judged. `agents` has each pair of agent and model.

    `chosen` names the limits that the user set. They win over a case's own.
    """

    agents: tuple[AgentSpec, ...]
    command: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()
    env: tuple[str, ...] = ()
    judge_agent: str = ""
    judge_model: str = ""
    judge: ApiJudge | None = None
    max_turns: int = 8
    max_agent_turns: int = 30
    timeout_secs: float = 300
    max_cost_usd: float | None = None
    max_tokens: int | None = None
    jobs: int = DEFAULT_JOBS
    mocks: tuple[Mock, ...] = ()
    spy: bool = False
    chosen: frozenset[str] = frozenset()
    trigger_window: int = TRIGGER_WINDOW
    transcripts: str = ""


def run_settings(merged: MergedLayers) -> RunSettings:
    """The settings that the layers add up to. Raises UsageError for what the schema cannot see."""
    data = dict(merged.data)
    if fault := next(mock_violations(data.get("mocks", ())), None):
        message = f"{merged.origin(*fault.path)}: {json_path(fault.path)} {fault.message}"
        raise UsageError(message, fault.fix)
    provider = data.get("provider", {})
    for theirs, ours in (("judge_harness", "judge_agent"), ("timeout_secs", "timeout_secs")):
        if theirs in provider:
            data.setdefault(ours, provider[theirs])
    command = tuple(data.get("command", ()))
    agents = tuple(dict.fromkeys(_agents(merged, command)))
    if (models := data.get("models")) and {*models}.isdisjoint(agent.model for agent in agents):
        warn(f"{merged.origin('models')} has no effect, since each agent is given with its model.")
    if "judge_agent" in data:
        _check_agent(data["judge_agent"], command, merged.origin("judge_agent"))
    judge = {key: value for key, value in data.get("judge", {}).items() if key in _JUDGE_KEYS}
    if judge and not data.get("judge_model"):
        remedy = "Name one with `--judge-model` (the setting `judge_model`)."
        raise UsageError(f"{merged.origin('judge')}: a judge by API needs a model", remedy)
    return RunSettings(
        agents=agents,
        command=command,
        allow=tuple(data.get("allow", ())),
        env=tuple(data.get("env", ())),
        judge=ApiJudge(**judge) if judge else None,
        mocks=tuple(read_mock(m, f"shared_{at}") for at, m in enumerate(data.get("mocks", ()))),
        chosen=frozenset(data.keys() & _LIMIT_KEYS),
        **{key: data[key] for key in (*_RUN_KEYS, *_LIMIT_KEYS) if key in data},
    )


def _agents(merged: MergedLayers, command: tuple[str, ...]) -> Iterator[AgentSpec]:
    provider = merged.data.get("provider", {})
    program = tuple(provider.get("command", ())) if provider.get("kind") != "oneharness" else ()
    if provider.get("kind") == "command" and not program:
        raise UsageError(f"{merged.origin('provider')}: provider has no `command`", "Add it.")
    for entry in merged.data.get("platforms") or ["command" if command else default_agent()]:
        name, _, pinned = entry.partition("/")
        models = [pinned] if pinned else merged.data.get("models") or [""]
        if program:
            yield from (AgentSpec("provider", model, program, platform=name) for model in models)
        else:
            _check_agent(name, command, merged.origin("platforms"))
            yield from (AgentSpec(name, model, command) for model in models)


def _check_agent(name: str, command: Sequence[str], origin: str) -> None:
    if name not in RUNNABLE:
        remedy = f"Use {listed([code(agent) for agent in RUNNABLE], 'or')}."
        longer = [agent for agent in RUNNABLE if agent.startswith(f"{name}-")]
        remedy = suggest(name, longer, suggest(name, RUNNABLE, remedy, 0.75))
        raise UsageError(f"{origin}: {code(name)} is no agent that can be run", remedy)
    if name == "command" and not command:
        raise UsageError(f"{origin}: the agent `command` has no program", "Give `--command`.")
