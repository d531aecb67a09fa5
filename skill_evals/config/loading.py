"""Finding the config file, and laying variables and flags over it."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from skill_evals.config.layers import Layer, MergedLayers, comma_list, given, named_layer
from skill_evals.config.settings import (
    CONFIG_NAME,
    FORMAT_VERSION,
    LISTS,
    READERS,
    InvalidValueError,
    Settings,
)
from skill_evals.config.unused import unused_files, warn_of_variables
from skill_evals.config.words import WordFinder
from skill_evals.documents import limits
from skill_evals.documents.data_file import DataFile
from skill_evals.documents.files import read_file, read_named_file
from skill_evals.documents.json_reader import Key
from skill_evals.documents.source import DocumentError, Source
from skill_evals.documents.toml_reader import TomlDocument
from skill_evals.model.agents import DEFAULT_AGENTS
from skill_evals.util.checkout import checkout_root
from skill_evals.util.errors import UsageError
from skill_evals.util.paths import as_on_disk, display, upwards
from skill_evals.util.text import code, listed, suggest

__all__ = ["CONFIG_NAME", "load_settings"]


class _ConfigFile(NamedTuple):
    file: DataFile
    prefix: tuple[str, ...]
    table: Mapping[str, Any]

    def location(self, key: Key) -> str:
        return self.file.location((*self.prefix, key))


def load_settings(
    paths: Sequence[str] = (), config: str | None = None, **flags: object
) -> Settings:
    """The settings for a run on `paths`. A flag that is None or empty was not given.

    The config is looked for from the paths upwards, so a repository's own settings apply to it
    wherever the command is run.
    """
    start = _common_folder(paths)
    named = config or os.environ.get("SKILL_EVALS_CONFIG")
    found = _read(os.path.abspath(named), named=True) if named else _find(start)
    root = os.path.dirname(found.file.path) if found else checkout_root(start) or start
    layers = [_file_layer(found, root)] if found else []
    layers += _variables_and_flags(flags)
    values = MergedLayers([_checked(layer) for layer in layers]).data
    warn_of_variables()
    in_use = found and (found.file.path, found.prefix)
    unused = [] if named else list(unused_files(_folders_searched(start, found), in_use))
    if found:
        find = WordFinder(found.file.source).find
        values |= {"file": found.file.path, "find": find, "is_named": bool(named)}
        unused += _idle_budgets(found, values.get("agents", ()))
        unused += _idle_policy(found)
    return Settings(root=root, unused=tuple(unused), **values)


def _idle_budgets(
    config: _ConfigFile, agents: Sequence[str]
) -> Iterator[tuple[str, DocumentError]]:
    """Budgets for agents that neither the config nor this run judges for."""
    own = config.table.get("agents") or DEFAULT_AGENTS
    considered = {*agents, *([own] if isinstance(own, str) else own)}
    for agent in config.table.get("budgets", ()):
        if agent not in considered:
            message = f"the budget for {code(agent)} is not used, since no skill is judged for it"
            at = config.file.span((*config.prefix, "budgets", agent))
            fix = "Add it to `agents`, or remove the budget."
            yield config.file.path, DocumentError("syntax", message, fix, at, f"budgets.{agent}")


def _idle_policy(config: _ConfigFile) -> Iterator[tuple[str, DocumentError]]:
    profile = config.table.get("profile", "basic")
    if profile != "basic" and config.table.get("version-policy") == "per-release":
        message = f"`version-policy` is not used, since {code(profile)} asks a bump of each change"
        at = config.file.span((*config.prefix, "version-policy"))
        fix = "Remove it, or use the `basic` profile."
        yield config.file.path, DocumentError("syntax", message, fix, at, "version-policy")


def _variables_and_flags(flags: Mapping[str, object]) -> Iterator[Layer]:
    for key in READERS:
        name = key.replace("-", "_")
        flag = given("--agent" if key == "agents" else f"--{key}", {key: flags.get(name)})
        variable = f"SKILL_EVALS_{name.upper()}"
        if flag.data:
            yield flag
        elif key != "test" and (text := os.environ.get(variable, "").strip()):
            yield named_layer(variable, {key: comma_list(text) if key in LISTS else text})


def _common_folder(paths: Sequence[str]) -> str:
    try:
        return os.path.commonpath(as_on_disk(paths))
    except ValueError:  # no paths, or paths on several drives
        return os.getcwd()


def _folders_searched(start: str, found: _ConfigFile | None = None) -> Iterator[str]:
    """From `start` to the top of its repository, or to the config that was found."""
    for folder in upwards(start):
        yield folder
        is_home = found and folder == os.path.dirname(found.file.path)
        if is_home or os.path.exists(os.path.join(folder, ".git")):
            return


def _find(start: str) -> _ConfigFile | None:
    for folder in _folders_searched(start):
        for name in (CONFIG_NAME, "pyproject.toml"):
            path = os.path.join(folder, name)
            if os.path.lexists(path) and (file := _read(path, named=False)):
                return file
    return None


def _read(path: str, named: bool) -> _ConfigFile | None:
    is_pyproject = os.path.basename(path) == "pyproject.toml"
    optional = is_pyproject and not named
    read = read_file if optional else read_named_file
    parse = _toml_if_ours if optional else TomlDocument
    file = DataFile(path, parse, limit=limits.CONFIG_BYTES, read=read)
    if optional and not _mentions_us(file.text):  # another tool's faults are not ours to judge
        return None
    data = file.required().data
    tools = data.get("tool")
    if not is_pyproject and set(data) != {"tool"}:
        return _ConfigFile(file, (), data)
    for name in ("skill-evals", "skill_evals"):
        if isinstance(tools, dict) and isinstance(tools.get(name), dict):
            return _ConfigFile(file, ("tool", name), tools[name])
    if optional:
        return None
    raise UsageError(f"{display(path)} has no [tool.skill-evals] table", "Put the settings in one.")


def _mentions_us(text: str) -> bool:
    return "skill-evals" in text or "skill_evals" in text


def _toml_if_ours(source: Source) -> TomlDocument:
    """Parse a pyproject.toml only if it names us. Most have nothing for us."""
    return TomlDocument(source if _mentions_us(source.text) else Source(""))


def _file_layer(config: _ConfigFile, root: str) -> Layer:
    table = dict(config.table)
    version = table.pop("format-version", FORMAT_VERSION)
    if str(version) != str(FORMAT_VERSION):
        message = f"the config has format {version!r}, and this release reads {FORMAT_VERSION}"
        raise UsageError(f"{config.location('format-version')}: {message}", "Upgrade skill-evals.")
    for key in table:
        if key not in READERS:
            known = f"The settings are {listed([code(name) for name in READERS], most=99)}."
            message = f"{config.location(key)}: unknown setting {code(key)}"
            raise UsageError(message, suggest(key, [*READERS, "format-version"], known))
    return Layer(table, lambda path: f"{config.location(path[0])}: {path[0]}", root)


def _checked(layer: Layer) -> Layer:
    """The layer with each value as Settings holds it, under the name of its field."""
    values = {}
    for key, value in layer.data.items():
        try:
            values[key.replace("-", "_")] = READERS[key](value, os.path.abspath(layer.folder))
        except InvalidValueError as error:
            is_scalar = not isinstance(value, (list, tuple, dict))
            culprit = error.culprit or (str(value) if is_scalar else None)
            fault = f"does not take {code(culprit)}" if culprit else "is not valid"
            raise UsageError(f"{layer.origin((key,))} {fault}", str(error)) from None
    return layer._replace(data=values)
