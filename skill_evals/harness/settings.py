"""The settings of skill tests. A later source wins: see `docs/agent-tests.md`."""

from __future__ import annotations

import json
import os
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from skill_evals.config import Settings, load_settings
from skill_evals.documents import limits
from skill_evals.documents.files import read_named_file
from skill_evals.documents.json_reader import Key
from skill_evals.documents.schema import json_path, schema_of, violations
from skill_evals.documents.source import DocumentError, decode
from skill_evals.documents.yaml.data import YamlData
from skill_evals.harness.adapters import ADAPTERS, usual_agent
from skill_evals.harness.config import AgentSpec
from skill_evals.suites.formats.skilltest import without_nulls
from skill_evals.suites.mocks import Mock, mock_faults, read_mock
from skill_evals.util.errors import UsageError
from skill_evals.util.paths import display
from skill_evals.util.text import code, listed, suggest

FILE_NAME = "skilltest.yaml"
RUNNABLE = tuple(name for name in ADAPTERS if name != "provider")
_PREFIXES = ("SKILLTEST_", "SKILL_EVALS_TEST_")
_SCHEMA = "test-settings"


@dataclass(frozen=True)
class ApiJudge:
    """A vendor's API as the judge."""

    vendor: str
    api_key_env: str = ""
    base_url: str | None = None
    timeout_secs: float = 60
    strict_json: bool = True


@dataclass(frozen=True)
class RunSettings:
    """`agents` has each pair of agent and model. The other names are those of the file."""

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
    jobs: int = 4
    mocks: tuple[Mock, ...] = ()
    spy: bool = False


class Layer(NamedTuple):
    """Values from one source. `origin` says where the one at a path was given."""

    data: Mapping[str, Any]
    origin: Callable[[tuple[Key, ...]], str]


def given(name: str, data: Mapping[str, Any]) -> Layer:
    """Flags or arguments. None, or an empty list, was not given."""
    values = {key: value for key, value in data.items() if value not in (None, (), [])}
    return Layer(without_nulls(values), lambda path: name)


def assignment(text: str) -> Layer:
    """`--set path=value`."""
    key, equals, value = text.partition("=")
    if not equals:
        raise UsageError(f"`--set` got {code(text)}", "Write it as `name=value`.")
    return _layer(tuple(key.strip().replace("-", "_").split(".")), value, "--set")


def load_run_settings(
    *later: Layer,
    project: Settings | None = None,
    file: str | None = None,
    cwd: str = ".",
    defaults: Mapping[str, Any] | None = None,
) -> RunSettings:
    """Defaults, the project's `[test]` table, `skilltest.yaml`, variables, and then `later`."""
    project = project or load_settings([cwd])
    table = {key.replace("-", "_"): value for key, value in project.test.items()}
    layers = [
        given("a default", defaults or {}),
        Layer(table, lambda path: project.locate(f"{path[0]}")),
        *_file(file, cwd),
        *_variables(),
        *later,
    ]
    data: dict[str, Any] = {}
    for layer in layers:
        data = _merged(data, layer.data)
    data = without_nulls(data)
    for path, message, fix in list(violations(data, _SCHEMA)) or mock_faults(data.get("mocks", ())):
        raise UsageError(f"{_origin(layers, path)}: {json_path(path)} {message}", fix)
    return _settings(data, lambda *path: _origin(layers, path))


def _settings(data: dict[str, Any], origin: Callable[..., str]) -> RunSettings:
    provider, judge = data.pop("provider", {}), data.pop("judge", None)
    for theirs, ours in (("judge_harness", "judge_agent"), ("timeout_secs", "timeout_secs")):
        if theirs in provider:
            data.setdefault(ours, provider[theirs])
    command = tuple(data.get("command", ()))
    speaker = tuple(provider.get("command", ())) if provider.get("kind") != "oneharness" else ()
    if provider.get("kind") == "command" and not speaker:
        raise UsageError(f"{origin('provider')}: provider has no `command`", "Add it.")
    models, agents = data.pop("models", None) or [""], []
    for entry in data.pop("platforms", None) or ["command" if command else usual_agent()]:
        name, _, pinned = entry.partition("/")
        if not speaker:
            _check_agent(name, command, origin("platforms"))
        agents += [
            AgentSpec("provider", model, speaker, name)
            if speaker
            else AgentSpec(name, model, command)
            for model in ([pinned] if pinned else models)
        ]
    if "judge_agent" in data:
        _check_agent(data["judge_agent"], command, origin("judge_agent"))
    if judge and not data.get("judge_model"):
        remedy = "Name one with `--judge-model` (the setting `judge_model`)."
        raise UsageError(f"{origin('judge')}: a judge by API needs a model", remedy)
    if judge:
        known = ApiJudge.__dataclass_fields__
        data["judge"] = ApiJudge(**{key: judge[key] for key in judge if key in known})
    data["mocks"] = [read_mock(m, f"shared_{at}") for at, m in enumerate(data.get("mocks", ()))]
    fields: dict[str, Any] = {
        key: tuple(value) if isinstance(value, list) else value
        for key, value in data.items()
        if key in RunSettings.__dataclass_fields__
    }
    return RunSettings(tuple(dict.fromkeys(agents)), **fields)


def _check_agent(name: str, command: Sequence[str], origin: str) -> None:
    if name not in RUNNABLE:
        remedy = f"Use {listed([code(agent) for agent in RUNNABLE], 'or')}."
        longer = [agent for agent in RUNNABLE if agent.startswith(f"{name}-")]
        remedy = suggest(name, longer, suggest(name, RUNNABLE, remedy, 0.75))
        raise UsageError(f"{origin}: {code(name)} is no agent that can be run", remedy)
    if name == "command" and not command:
        raise UsageError(f"{origin}: the agent `command` has no program", "Give `--command`.")


def _file(named: str | None, cwd: str) -> Iterator[Layer]:
    named = named or os.environ.get("SKILLTEST_CONFIG")
    path = os.path.abspath(os.path.join(cwd, named or FILE_NAME))
    if not named and not os.path.lexists(path):
        return
    try:
        document = YamlData(decode(read_named_file(path, limits.CONFIG_BYTES)))
    except DocumentError as error:
        raise error.fatal(path) from None
    if not isinstance(document.data or {}, dict):
        raise UsageError(
            f"{display(path)}:1:1: this is no table of settings", "Write `name: value`."
        )

    def origin(keys: tuple[Key, ...]) -> str:
        at = document.span(keys)
        return f"{display(path)}:{at.line}:{at.column}"

    yield Layer(without_nulls(document.data or {}), origin)


def _variables() -> Iterator[Layer]:
    keys = schema_of(_SCHEMA)["properties"]
    paths = [(key, *inner) for key in keys for inner in ((), *zip(keys[key].get("properties", ())))]
    for prefix in _PREFIXES:
        for path in paths:
            name = prefix + "_".join(path).upper()
            if text := os.environ.get(name, "").strip():
                is_program = path == ("provider",) and not text.startswith("{")
                yield provider_layer(text, name) if is_program else _layer(path, text, name)


def provider_layer(command: str | Sequence[str], name: str) -> Layer:
    """A provider's program, as a command line or as its words."""
    words = split_command(command, name) if isinstance(command, str) else list(command)
    return given(name, {"provider": {"kind": "command", "command": words}})


def judge_layer(choice: str | None, name: str) -> Layer:
    """An agent or a vendor, in place of whichever judge was set before."""
    if choice in ("anthropic", "openai"):
        return given(name, {"judge": {"vendor": choice}})
    return Layer({"judge_agent": choice, "judge": None} if choice else {}, lambda path: name)


def split_command(line: str, origin: str) -> list[str]:
    """A command line as words. No shell runs it."""
    try:
        return shlex.split(line)
    except ValueError as error:
        raise UsageError(f"{origin}: {str(error).lower()}", "Close the quote.") from None


def _layer(path: tuple[str, ...], text: str, name: str) -> Layer:
    """A value is JSON. Failing that it is a string, or for a list, items between commas."""
    schema = schema_of(_SCHEMA)
    for key in path:
        schema = schema.get("properties", {}).get(key, {})
    value: Any
    try:
        value = json.loads(text)
    except ValueError:
        value = text
    if schema.get("type") == "string" and not isinstance(value, str):
        value = text
    elif schema.get("type") == "boolean" and value in (0, 1):
        value = bool(value)
    elif schema.get("type") == "array" and not isinstance(value, list):
        parts = [part.strip() for part in text.split(",") if part.strip()]
        value = split_command(text, name) if path[-1] == "command" else parts
    for key in reversed(path):
        value = {key: value}
    return Layer(value, lambda path: name)


def _merged(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """Tables are merged, lists are replaced, and null restores the default."""
    data = dict(under)
    for key, value in over.items():
        is_table = isinstance(value, dict) and isinstance(data.get(key), dict)
        data[key] = _merged(data[key], value) if is_table else value
    return {key: value for key, value in data.items() if value is not None}


def _origin(layers: Sequence[Layer], path: tuple[Key, ...]) -> str:
    """The last source that gave this key of a table, else the last that gave the setting."""
    giving = [layer for layer in layers if layer.data.get(str(path[0])) is not None]
    tables = [layer for layer in giving if isinstance(layer.data[str(path[0])], dict)]
    exact = [layer for layer in tables if set(path[1:2]) & layer.data[str(path[0])].keys()]
    return (exact or giving)[-1].origin(path) if giving else "the settings"
