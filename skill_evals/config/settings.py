"""What can be set, and how each value is checked."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, get_args

from skill_evals.documents.source import DocumentError
from skill_evals.model.agents import AGENTS
from skill_evals.model.findings import (
    FILE_START,
    PROFILES,
    SEVERITIES,
    Profile,
    Severity,
    Span,
    VersionPolicy,
)
from skill_evals.util.paths import display
from skill_evals.util.text import code, listed, suggest

FORMAT_VERSION = 1
CONFIG_NAME = "skill-evals.toml"
AGENT_SETTINGS_NAME = "skilltest.yaml"
ANSWERS_NAME = "skill-evals-answers.jsonl"

Level = Severity | Literal["off"]
SECTIONS = ("execution", "scope", "boundaries", "output", "verification", "resources")


class Override(NamedTuple):
    """An `[[overrides]]` table: other levels for some rules, in the files that match `paths`."""

    paths: tuple[str, ...]
    rules: Mapping[str, Level]


class Settings(NamedTuple):
    """The settings of a run. Paths are absolute, and patterns start from `root`.

    `find` gives the place of a word in the config `file`, for faults that only a later layer can
    see. `unused` has each file with settings that do nothing, and the reason. `is_named` says
    that the user chose the file.
    """

    root: str = ""
    file: str | None = None
    paths: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    profile: Profile = "basic"
    base: str | None = None
    cases: tuple[str, ...] = ()
    threshold: bool = False
    extra_keys: tuple[str, ...] = ()
    agents: tuple[str, ...] = ()
    sets: Mapping[str, tuple[str, ...]] = {}
    allow_overlap: tuple[tuple[str, str], ...] = ()
    budgets: Mapping[str, int] = {}
    headings: Mapping[str, tuple[str, ...]] = {}
    extra_headings: Mapping[str, tuple[str, ...]] = {}
    rules: Mapping[str, Level] = {}
    overrides: tuple[Override, ...] = ()
    baseline: str | None = None
    cache: bool = True
    test: Mapping[str, Any] = {}
    find: Callable[[str], Span] = lambda word: FILE_START
    unused: tuple[tuple[str, DocumentError], ...] = ()
    is_named: bool = False
    version_policy: VersionPolicy | Literal["auto"] = "auto"

    @property
    def has_file(self) -> bool:
        """Whether there is a config."""
        return self.file is not None

    def locate(self, word: str) -> str:
        """The place of a word in the config, as editors read it."""
        at = self.find(word)
        return f"{display(self.file)}:{at.line}:{at.column}" if self.file else "the config"


class InvalidValueError(Exception):
    """A value that its setting does not take. It says what would do, and may name the bad part."""

    def __init__(self, remedy: str, culprit: str | None = None) -> None:
        super().__init__(remedy)
        self.culprit = culprit


# A reader takes the value and the folder that its relative paths start from.
Reader = Callable[[object, str], object]


def _text(value: object, folder: str) -> str:
    if not isinstance(value, str) or not value.strip():
        raise InvalidValueError("Make it a string that is not empty.")
    return value.strip()


def _texts(value: object, folder: str) -> tuple[str, ...]:
    items = [value] if isinstance(value, (str, os.PathLike)) else value
    if not isinstance(items, (list, tuple)):
        raise InvalidValueError("Make it a list of strings.")
    texts = [os.fspath(item) if isinstance(item, os.PathLike) else item for item in items]
    if not all(isinstance(text, str) and text.strip() and "\0" not in text for text in texts):
        raise InvalidValueError("Make it a list of strings that are not empty.")
    return tuple(texts)


def _paths(value: object, folder: str) -> tuple[str, ...]:
    return tuple(os.path.normpath(os.path.join(folder, path)) for path in _texts(value, folder))


def _patterns(value: object, folder: str) -> tuple[str, ...]:
    from pathspec import GitIgnoreSpec

    # In .gitignore a leading ./ matches nothing, which nobody means.
    patterns = tuple(p[1:] if p.startswith("./") else p for p in _texts(value, folder))
    try:
        GitIgnoreSpec.from_lines(patterns)
    except Exception:  # pathspec lets errors of `re` through, besides its own
        raise InvalidValueError("Write each pattern as a line of .gitignore.") from None
    return patterns


def _boolean(value: object, folder: str) -> bool:
    spellings = {"true": True, "1": True, "false": False, "0": False}
    if str(value).lower() not in spellings:
        raise InvalidValueError("Make it true or false.")
    return spellings[str(value).lower()]


def _one_of(value: object, options: Sequence[str]) -> Any:
    if value not in options:
        choose = f"Use {listed([code(name) for name in options], 'or', most=99)}."
        longer = [option for option in options if option.startswith(f"{value}-")]
        raise InvalidValueError(suggest(str(value), longer[:1] or options, choose), str(value))
    return value


def _agents(value: object, folder: str) -> tuple[object, ...]:
    return tuple(_one_of(name, list(AGENTS)) for name in dict.fromkeys(_texts(value, folder)))


def _sets(value: object, folder: str) -> Mapping[str, tuple[str, ...]]:
    if not isinstance(value, dict):
        raise InvalidValueError("Make it a table with a list of skills or plugins for each set.")
    return {name: _texts(members, folder) for name, members in value.items()}


def _pairs(value: object, folder: str) -> tuple[tuple[str, ...], ...]:
    if not isinstance(value, list) or not all(isinstance(p, list) and len(p) == 2 for p in value):
        raise InvalidValueError('Make it a list of pairs, such as [["pdf", "pdf-forms"]].')
    return tuple(_texts(pair, folder) for pair in value)


def _table(value: object, shape: str, keys: Sequence[str] = ()) -> Mapping[str, object]:
    if not isinstance(value, dict):
        raise InvalidValueError(f"Make it a table such as {shape}.")
    return {_one_of(key, keys): item for key, item in value.items()} if keys else value


def _budgets(value: object, folder: str) -> Mapping[str, object]:
    table = _table(value, "{ codex = 40000 }", list(AGENTS))
    if not all(type(size) is int and size >= 0 for size in table.values()):
        raise InvalidValueError("Give each agent a whole number of characters, or 0 for no limit.")
    return table


def _headings(value: object, folder: str) -> Mapping[str, tuple[str, ...]]:
    table = _table(value, '{ output = ["report back"] }', SECTIONS)
    phrases = {section: _texts(items, folder) for section, items in table.items()}
    if not all(phrases.values()):
        raise InvalidValueError("Give each section at least one heading.")
    return phrases


def _levels(value: object, folder: str) -> Mapping[str, Level]:
    table = _table(value, '{ name-format = "off" }')
    return {rule: _one_of(level, (*SEVERITIES, "off")) for rule, level in table.items()}


def _overrides(value: object, folder: str) -> tuple[Override, ...]:
    items = value if isinstance(value, list) else []
    tables = [_table(item, "[[overrides]]", ("paths", "rules")) for item in items]
    if not isinstance(value, list) or any(len(table) < 2 for table in tables):
        raise InvalidValueError("Write each as [[overrides]], with `paths` and `rules`.")
    return tuple(
        Override(_patterns(table["paths"], folder), _levels(table["rules"], folder))
        for table in tables
    )


def _path(value: object, folder: str) -> str:
    return _paths(_text(value, folder), folder)[0]


def _test(value: object, folder: str) -> Mapping[str, object]:
    """The `[test]` table. Only runs on an agent read it, so `agent_settings` checks it."""
    return _table(value, '{ platforms = ["codex"] }')


# By the key in the config file.
READERS: Mapping[str, Reader] = {
    "paths": _paths,
    "exclude": _patterns,
    "profile": lambda value, folder: _one_of(value, PROFILES),
    "base": _text,
    "version-policy": lambda value, folder: _one_of(value, ("auto", *get_args(VersionPolicy))),
    "cases": _paths,
    "threshold": _boolean,
    "extra-keys": _texts,
    "agents": _agents,
    "sets": _sets,
    "allow-overlap": _pairs,
    "budgets": _budgets,
    "headings": _headings,
    "extra-headings": _headings,
    "rules": _levels,
    "overrides": _overrides,
    "baseline": _path,
    "cache": _boolean,
    "test": _test,
}
LISTS = frozenset({"paths", "exclude", "cases", "extra-keys", "agents"})
