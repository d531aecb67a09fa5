"""The layers of the settings for runs on an agent, which `test`, the SDK and `truth` share."""

import json
import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from skill_evals.config.layers import Layer, MergedLayers, comma_list, given, named_layer
from skill_evals.config.loading import load_settings
from skill_evals.config.settings import AGENT_SETTINGS_NAME, Settings
from skill_evals.config.unused import warn_of_agent_settings, warn_of_test_variables, warn_of_unused
from skill_evals.documents import limits
from skill_evals.documents.data_file import DataFile
from skill_evals.documents.files import read_named_file
from skill_evals.documents.json_reader import json_path
from skill_evals.documents.schema import schema_of, violations, without_nulls
from skill_evals.documents.yaml.data import YamlData
from skill_evals.util.errors import UsageError
from skill_evals.util.paths import display
from skill_evals.util.text import code

DEFAULT_JOBS = 4
_PREFIXES = ("SKILLTEST_", "SKILL_EVALS_TEST_")
_SCHEMA = "test-settings"


def load_agent_settings(
    *later: Layer,
    project: Settings | None = None,
    file: str | None = None,
    cwd: str = ".",
    defaults: Mapping[str, Any] | None = None,
) -> MergedLayers:
    """Merge defaults, the `[test]` table, `skilltest.yaml`, variables, and then `later`."""
    project = project or load_settings([cwd])
    table = {key.replace("-", "_"): value for key, value in project.test.items()}
    named = file or os.environ.get("SKILLTEST_CONFIG")
    warn_of_unused(project)
    if not named:
        warn_of_agent_settings(os.path.abspath(cwd), project.root)
    layers = [
        given("a default", defaults or {}),
        Layer(table, lambda path: project.locate(str(path[0]))),
        _file_layer(named, cwd),
        *_variables(),
        *later,
    ]
    merged = MergedLayers(layers)
    merged.data = without_nulls(merged.data)
    if fault := next(violations(merged.data, _SCHEMA), None):
        message = f"{merged.origin(*fault.path)}: {json_path(fault.path)} {fault.message}"
        raise UsageError(message, fault.fix)
    return merged


def assignment(text: str) -> Layer:
    """The layer for `--set path=value`."""
    key, equals, value = text.partition("=")
    if not equals:
        raise UsageError(f"`--set` got {code(text)}", "Write it as `name=value`.")
    return _text_layer(tuple(key.strip().replace("-", "_").split(".")), value, "--set")


def provider_layer(command: str | Sequence[str], name: str) -> Layer:
    """The layer that sets a provider's program, given as a command line or as its words."""
    words = split_command(command, name) if isinstance(command, str) else list(command)
    return given(name, {"provider": {"kind": "command", "command": words}})


def judge_layer(choice: str | None, name: str) -> Layer:
    """The layer that makes an agent or a vendor the judge, in place of any earlier choice."""
    if choice in ("anthropic", "openai"):
        return given(name, {"judge": {"vendor": choice}})
    return named_layer(name, {"judge_agent": choice, "judge": None} if choice else {})


def split_command(line: str, origin: str) -> list[str]:
    """A command line as words. No shell runs it."""
    try:
        return shlex.split(line)
    except ValueError as error:
        raise UsageError(f"{origin}: {str(error).lower()}", "Close the quote.") from None


def _file_layer(named: str | None, cwd: str) -> Layer:
    path = os.path.abspath(os.path.join(cwd, named or AGENT_SETTINGS_NAME))
    file = DataFile(
        path, YamlData, limit=limits.CONFIG_BYTES, read=read_named_file, optional=not named
    )
    data = file.required().data
    if data is None:
        data = {}
    if not isinstance(data, dict):
        message = f"{display(path)}:1:1: this is no table of settings"
        raise UsageError(message, "Write `name: value`.")
    return Layer(without_nulls(data), file.location)


def _variables() -> Iterator[Layer]:
    paths: list[tuple[str, ...]] = []
    for key, schema in schema_of(_SCHEMA)["properties"].items():
        paths += [(key,), *((key, inner) for inner in schema.get("properties", ()))]
    warn_of_test_variables(
        _PREFIXES, ["_".join(path).upper() for path in paths if path[0][0] != "$"]
    )
    for prefix in _PREFIXES:
        for path in paths:
            name = prefix + "_".join(path).upper()
            if text := os.environ.get(name, "").strip():
                is_program = path == ("provider",) and not text.startswith("{")
                yield provider_layer(text, name) if is_program else _text_layer(path, text, name)


def _text_layer(path: tuple[str, ...], text: str, name: str) -> Layer:
    """The layer for a value given as text: JSON, else a string, or items between commas."""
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
        value = split_command(text, name) if path[-1] == "command" else comma_list(text)
    for key in reversed(path):
        value = {key: value}
    return named_layer(name, value)
