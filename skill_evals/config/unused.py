"""Settings that nothing reads: in a file or table of nearly the right name, or in a variable."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from skill_evals.config.settings import (
    AGENT_SETTINGS_NAME,
    CONFIG_NAME,
    READERS,
    InvalidValueError,
    Settings,
)
from skill_evals.documents import limits
from skill_evals.documents.data_file import DataFile
from skill_evals.documents.schema import schema_of
from skill_evals.documents.source import DocumentError, Source
from skill_evals.documents.toml_reader import TomlDocument
from skill_evals.util.paths import display
from skill_evals.util.regex import lazy
from skill_evals.util.text import code, letters, misspelt, nearest, visible
from skill_evals.util.warnings import warn

# A config file, and the keys that lead to its table of settings.
TablePlace = tuple[str, tuple[str, ...]]

_FILE_NAME = lazy(r"(?i)\W*(s[a-z_ -]{6,12}?)(?:rc|\.config)?((?:\.(?:to?ml|ya?ml|json|txt))*)\s*")
_TABLE_HEADER = lazy(r"(?im)^[ \t]*\[[^\n=]*?sk[a-z]{2,4}[-_. ]?ev")
_OWN_VARIABLES = ("CONFIG", "DEBUG", "CACHE_DIR", "BEHAVIORAL", "BEHAVIORAL_AGENT", "RUN")
# Those by which a pipeline says what to install, and where the project's tests find agents.
_INSTALLER_VARIABLES = ("SOURCE", "VERSION", "REF", "REV", "URL", "BIN", "DIR", "TEST_AGENTS")
_PREFIX = "SKILL_EVALS_"
_NEAR_PREFIX = lazy(r"(?i)skills?[_-]?evals?_(.+)")
_NEAR_TEST_PREFIX = lazy(r"(?i)skills?[_-]?(?:evals?_)?tests?_(.+)")


def unused_files(
    folders: Iterable[str], in_use: TablePlace | None
) -> Iterator[tuple[str, DocumentError]]:
    """The files in these folders that hold settings of ours and are not read, with the reason."""
    for folder in folders:
        for name in _names_in(folder):
            path = os.path.join(folder, name)
            if name == "pyproject.toml":
                yield from ((path, problem) for problem in _unused_tables(path, in_use))
            elif name != CONFIG_NAME and _is_near(name, "skill-evals") and _holds_settings(path):
                message = f"these settings are not read, since the file is called {visible(name)}"
                fix = f"Put them in `{CONFIG_NAME}`, or name a TOML file with `--config`."
                yield path, DocumentError("unreadable", message, fix)


def _names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def _is_near(name: str, stem: str) -> bool:
    match = _FILE_NAME.fullmatch(name)
    return match is not None and misspelt(match[1], [stem]) is not None


def _holds_settings(path: str) -> bool:
    """Whether a file is meant as our config. A report or a workflow may have much the same name."""
    if not os.path.isfile(path):
        return False
    is_toml = not re.search(r"(?i)\.(ya?ml|json)", os.path.basename(path))
    file = DataFile(path, TomlDocument if is_toml else None, limit=limits.CONFIG_BYTES)
    if file.error:
        return path.lower().endswith(".toml")
    if not isinstance(file.data, dict):
        return False
    tools = file.data.get("tool")
    return _is_our_table(file.data) or (isinstance(tools, dict) and "skill-evals" in tools)


def _is_our_table(table: Mapping[str, object]) -> bool:
    """Whether half of its keys or more are settings, with values that those take."""
    ours = 0
    for key, value in table.items():
        with suppress(InvalidValueError, KeyError):
            if key != "format-version":
                READERS[key.replace("_", "-")](value, os.curdir)
            ours += 1
    return ours > 0 and 2 * ours >= len(table)


def _unused_tables(path: str, in_use: TablePlace | None) -> Iterator[DocumentError]:
    def parse(source: Source) -> TomlDocument:  # most name no such table
        is_suspect = "\0" in source.text or _TABLE_HEADER.search(source.text)
        return TomlDocument(source if is_suspect else Source(""))

    file = DataFile(path, parse, limit=limits.CONFIG_BYTES)
    if error := file.error:
        is_legible = re.search(r"(?m)^\[[\w.-]+\]", file.text)
        may_hold_ours = not is_legible or _TABLE_HEADER.search(file.text)
        if may_hold_ours and not (in_use and os.path.dirname(in_use[0]) == os.path.dirname(path)):
            message = f"any settings here are not read: {error.message}"
            yield DocumentError(error.cause, message, error.fix, error.at)
        return
    for keys, table in _near_tables(file.data):
        if (path, keys) == in_use:
            continue
        title = ".".join(keys)
        if keys[0] == "tool" and keys[1:] in (("skill-evals",), ("skill_evals",)):
            if not isinstance(table, dict):
                message = f"{code(title)} is not read, since it is no table"
                fix = "Start it with `[tool.skill-evals]`."
            elif table and in_use:
                other = "another table" if in_use[0] == path else code(display(in_use[0]))
                message = f"[{title}] is not read, since {other} has the settings"
                fix = "Keep them all in one place."
            else:
                continue
        elif isinstance(table, dict) and _is_our_table(table):
            message = f"the table {code(title)} is not read"
            fix = "Call it `[tool.skill-evals]`."
        else:
            continue
        yield DocumentError("syntax", message, fix, file.span(keys), title)


def _near_tables(data: Mapping[str, object]) -> Iterator[tuple[tuple[str, ...], object]]:
    """The tables, up to three levels down, whose names come near to `tool.skill-evals`."""
    waiting: list[tuple[tuple[str, ...], object]] = [((key,), data[key]) for key in data]
    for keys, table in waiting:
        name = "".join(keys[1:] if letters(keys[0]) in ("tool", "tools") else keys)
        if misspelt(name, ["skill-evals"]):
            yield keys, table
        elif isinstance(table, dict) and len(keys) < 3:
            waiting += [((*keys, key), value) for key, value in table.items()]


def warn_of_unused(settings: Settings) -> None:
    """Warn of the unused settings, in a run that has no findings to hold them."""
    if settings.rules.get("setting-unused") != "off":
        for path, problem in settings.unused:
            warn(f"{problem.located(path)}. {problem.fix}")


def warn_of_agent_settings(cwd: str, root: str) -> None:
    """Warn of files that look like `skilltest.yaml`, and of that file at the top of the project."""
    for folder in dict.fromkeys((cwd, root)):
        for name in _names_in(folder):
            path = os.path.join(folder, name)
            is_read = path == os.path.join(cwd, AGENT_SETTINGS_NAME)
            if is_read or not (_is_near(name, "skilltest") and os.path.isfile(path)):
                continue
            parse = TomlDocument if name.lower().endswith(".toml") else None
            file = DataFile(path, parse, limit=limits.CONFIG_BYTES)
            keys = schema_of("test-settings")["properties"].keys()
            is_settings = isinstance(file.data, dict) and not keys.isdisjoint(file.data)
            if is_settings or (file.error and "." in name[1:]):
                cause = f"only `{AGENT_SETTINGS_NAME}` in the working directory is"
                warn(f"{display(path)} is not read: {cause}. Rename it, or name it as the config.")


def warn_of_variables() -> None:
    """Warn of each SKILL_EVALS_ variable that sets nothing, but for those of runs on an agent."""
    settings = [key.replace("-", "_").upper() for key in READERS if key != "test"]
    known = [*settings, *_OWN_VARIABLES]
    for name, key in _variables_like(_NEAR_PREFIX):
        is_ours = name.startswith(_PREFIX)
        if is_ours and (key in known or key in _INSTALLER_VARIABLES or key.startswith("TEST_")):
            continue
        if is_ours or key.upper() in known:
            _warn_of_variable(name, key, _PREFIX, known)


def warn_of_test_variables(prefixes: Sequence[str], settings: Sequence[str]) -> None:
    """Warn of each variable for runs on an agent that is none of these settings."""
    read = {prefix + key for prefix in prefixes for key in settings}
    read |= {"SKILLTEST_CONFIG", "SKILLTEST_RUN", "SKILLTEST_BIN"}
    read |= {_PREFIX + key for key in _INSTALLER_VARIABLES}
    known = [*settings, "CONFIG", "RUN"]
    for name, key in _variables_like(_NEAR_TEST_PREFIX):
        if name not in read and (name.startswith(tuple(prefixes)) or key.upper() in known):
            _warn_of_variable(name, key, prefixes[0], known)


def _variables_like(pattern: re.Pattern[str]) -> list[tuple[str, str]]:
    matches = filter(None, map(pattern.fullmatch, os.environ))
    return sorted((match[0], match[1]) for match in matches if os.environ[match[0]].strip())


def _warn_of_variable(name: str, key: str, prefix: str, known: Sequence[str]) -> None:
    meant = nearest(key, known, cutoff=0.75)
    remedy = f"Did you mean `{prefix}{meant}`?" if meant else "Unset it."
    warn(f"the variable {code(name)} sets nothing. {remedy}")
