"""Finding the config file, and laying variables and flags over it."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from skill_evals.config.settings import FORMAT_VERSION, LISTS, READERS, InvalidValueError, Settings
from skill_evals.documents import limits
from skill_evals.documents.files import read_file, read_named_file
from skill_evals.documents.source import DocumentError, Source, decode, decode_anyhow
from skill_evals.documents.toml_reader import key_span, read_toml
from skill_evals.util.checkout import checkout_root
from skill_evals.util.errors import UsageError
from skill_evals.util.paths import display, upwards
from skill_evals.util.text import code, listed, suggest

CONFIG_NAME = "skill-evals.toml"
_TABLE = ("tool", "skill-evals")


class _File(NamedTuple):
    path: str
    source: Source
    prefix: tuple[str, ...]
    table: Mapping[str, Any]

    def place(self, key: str) -> str:
        at = key_span(self.source, (*self.prefix, key))
        return f"{display(self.path)}:{at.line}:{at.column}"

    def locate(self, word: str) -> str:
        match = re.search(rf"(?m)^[^#\n]*?(?<![\w-])({re.escape(word)})(?![\w-])", self.source.text)
        at = self.source.span(match.start(1) if match else 0)
        return f"{display(self.path)}:{at.line}:{at.column}"


def load_settings(
    paths: Sequence[str] = (), config: str | None = None, **flags: object
) -> Settings:
    """The settings for a run on `paths`. A flag that is None or empty was not given.

    The config is looked for from the paths upwards, so a repository's own settings apply to it
    wherever the command is run.
    """
    start = _common_folder(paths)
    named = config or os.environ.get("SKILL_EVALS_CONFIG")
    file = _read(os.path.abspath(named), named=True) if named else _find(start)
    root = os.path.dirname(file.path) if file else checkout_root(start) or start
    values = _from_file(file, root) if file else {}
    for key in READERS:
        name = key.replace("-", "_")
        variable = f"SKILL_EVALS_{name.upper()}"
        flag = flags.get(name)
        if flag not in (None, (), []):
            values[name] = _value(key, flag, os.getcwd(), f"--{key}".replace("agents", "agent"))
        elif key != "test" and (text := os.environ.get(variable, "").strip()):
            parts = [part.strip() for part in text.split(",") if part.strip()]
            values[name] = _value(key, parts if key in LISTS else text, os.getcwd(), variable)
    if file:
        values["locate"] = file.locate
    return Settings(root=root, has_file=file is not None, **values)


def _common_folder(paths: Sequence[str]) -> str:
    try:
        return os.path.commonpath([os.path.abspath(path) for path in paths])
    except ValueError:  # no paths, or paths on several drives
        return os.getcwd()


def _find(start: str) -> _File | None:
    for folder in upwards(start):
        for name in (CONFIG_NAME, "pyproject.toml"):
            path = os.path.join(folder, name)
            if os.path.lexists(path) and (file := _read(path, named=False)):
                return file
        if os.path.exists(os.path.join(folder, ".git")):
            break
    return None


def _read(path: str, named: bool) -> _File | None:
    shared = os.path.basename(path) == "pyproject.toml"
    optional = shared and not named
    if optional and not _mentions_us(path):  # faults of another tool's file are not ours to judge
        return None
    try:
        source = decode(read_named_file(path, limits.CONFIG_BYTES))
        data = read_toml(source)
    except DocumentError as error:
        raise error.fatal(path) from None
    tools = data.get("tool")
    if not shared and set(data) != {"tool"}:
        return _File(path, source, (), data)
    for name in (_TABLE[1], "skill_evals"):
        if isinstance(tools, dict) and isinstance(tools.get(name), dict):
            return _File(path, source, ("tool", name), tools[name])
    if optional:
        return None
    raise UsageError(
        f"{display(path)} has no [{'.'.join(_TABLE)}] table", "Put the settings in one."
    )


def _mentions_us(path: str) -> bool:
    try:
        text = decode_anyhow(read_file(path, limits.CONFIG_BYTES)).text
    except DocumentError:
        return False
    return "skill-evals" in text or "skill_evals" in text


def _from_file(file: _File, root: str) -> dict[str, Any]:
    version = file.table.get("format-version", FORMAT_VERSION)
    if str(version) != str(FORMAT_VERSION):
        message = f"the config has format {version!r}, and this release reads {FORMAT_VERSION}"
        raise UsageError(f"{file.place('format-version')}: {message}", "Upgrade skill-evals.")
    values = {}
    for key, value in file.table.items():
        if key in READERS:
            values[key.replace("-", "_")] = _value(key, value, root, f"{file.place(key)}: {key}")
        elif key != "format-version":
            known = f"The settings are {listed([code(name) for name in READERS], most=99)}."
            message = f"{file.place(key)}: unknown setting {code(key)}"
            raise UsageError(message, suggest(key, [*READERS, "format-version"], known))
    return values


def _value(key: str, value: object, folder: str, origin: str) -> Any:
    try:
        return READERS[key](value, folder)
    except InvalidValueError as error:
        culprit = error.culprit or (None if isinstance(value, (list, tuple, dict)) else str(value))
        fault = f"does not take {code(culprit)}" if culprit else "is not valid"
        raise UsageError(f"{origin} {fault}", str(error)) from None
