"""Release tools, and whether one of them writes the file that holds a version."""

import json
import os
import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache
from typing import Any, NamedTuple

from skill_evals.catalog.tree import Tree
from skill_evals.documents import limits
from skill_evals.documents.data_file import DataFile
from skill_evals.documents.source import DocumentError, decode
from skill_evals.documents.toml_reader import TomlDocument
from skill_evals.util.paths import display, is_within, upwards
from skill_evals.util.regex import lazy


class ReleaseTool(NamedTuple):
    """A tool, the pattern of its config's name, and its table in pyproject.toml or package.json.

    One that is `by_hand` bumps when told to, which a team may do for every change.
    """

    name: str
    config: str
    table: tuple[str, ...] = ()
    by_hand: bool = False

    @property
    def table_file(self) -> str | None:
        """The file that may have its table."""
        if not self.table:
            return None
        return "pyproject.toml" if self.table[0] == "tool" else "package.json"


RELEASE_PLEASE = ReleaseTool("release-please", r"\.?release-please.*config.*\.json")
TOOLS = (
    RELEASE_PLEASE,
    ReleaseTool("semantic-release", r"\.releaserc(\.\w+)?|release\.config\.\w+", ("release",)),
    ReleaseTool("python-semantic-release", r"releaserc\.toml", ("tool", "semantic_release")),
    ReleaseTool("changesets", r"\.changeset"),
    ReleaseTool("knope", r"knope\.toml"),
    ReleaseTool("release-it", r"\.release-it\.\w+", ("release-it",)),
    ReleaseTool("standard-version", r"\.versionrc(\.\w+)?", ("standard-version",)),
    ReleaseTool("commit-and-tag-version", r"\.versionrc(\.\w+)?", ("commit-and-tag-version",)),
    ReleaseTool("commitizen", r"\.?cz\.(toml|json|ya?ml)", ("tool", "commitizen")),
    ReleaseTool("cargo-release", r"release\.toml"),
    ReleaseTool("bumpversion", r"\.bumpversion\.\w+", ("tool", "bumpversion"), by_hand=True),
    ReleaseTool("tbump", r"tbump\.toml", ("tool", "tbump"), by_hand=True),
)

_WORD = lazy(r"[\w./*@-]+")
_SCRIPT_SUFFIXES = (".js", ".mjs", ".cjs", ".ts", ".mts", ".py", ".sh")
_RELEASE_SCRIPT = lazy(r"version|release|changeset")


class Owner(NamedTuple):
    """The tool that raises a version, and the file that says so."""

    tool: ReleaseTool
    evidence: str


class _Writer(NamedTuple):
    """Paths that a tool writes, as patterns. Those of a script may start at any folder."""

    owner: Owner
    patterns: list[str]


class ReleaseTools:
    """The release tools of a checkout, with each folder's configs read once."""

    def __init__(self, tree: Tree, root: str) -> None:
        self._tree = tree
        self._root = root
        self._writers_in = cache(lambda folder: list(self._find_writers(folder)))

    def owner(self, file: str) -> Owner | None:
        """The tool, set up in a folder above, that writes this file's version."""
        name = display(file, self._root)
        for folder in upwards(os.path.dirname(file)):
            for owner, patterns in (
                self._writers_in(folder) if is_within(folder, self._root) else ()
            ):
                if any(fnmatchcase(f"/{name}", pattern) for pattern in patterns):
                    return owner
        return Owner(RELEASE_PLEASE, file) if "x-release-please-" in self._text(file) else None

    def _find_writers(self, folder: str) -> Iterator[_Writer]:
        names = sorted(self._tree.entries(folder)) if self._tree.is_folder(folder) else []
        github = os.path.join(folder, ".github")
        if folder == self._root and self._tree.is_folder(github):  # its action takes any path
            in_github = sorted(self._tree.entries(github))
            for path, _ in self._configs(RELEASE_PLEASE, github, in_github):
                yield _Writer(Owner(RELEASE_PLEASE, path), list(self._extra_files(path)))
        for tool in TOOLS:
            configs = list(self._configs(tool, folder, names))
            for path, text in configs:
                is_exact = tool is RELEASE_PLEASE
                files = self._extra_files(path) if is_exact else self._named_files(folder, text)
                yield _Writer(Owner(tool, path), list(files))
            if configs:
                yield from self._script_writers(tool, folder, configs)

    def _configs(
        self, tool: ReleaseTool, folder: str, names: list[str]
    ) -> Iterator[tuple[str, str]]:
        for name in names:
            path = os.path.join(folder, name)
            if re.fullmatch(tool.config, name):
                yield path, self._text(path)
            elif name == tool.table_file and (table := self._table(path, tool.table)):
                yield path, json.dumps(table, default=str)

    def _extra_files(self, config: str) -> Iterator[str]:
        """release-please takes a path from its package's folder, or with a slash from the top."""
        for package, settings in self._table(config, ("packages",)).items():
            files = settings.get("extra-files") if isinstance(settings, dict) else None
            files = files or self._table(config, ()).get("extra-files")
            for file in files if isinstance(files, list) else ():
                path = file.get("path") if isinstance(file, dict) else file
                if isinstance(path, str):
                    yield _pattern(path if path.startswith("/") else f"{package}/{path}")

    def _named_files(self, folder: str, text: str) -> Iterator[str]:
        start = display(folder, self._root)
        return (_pattern(f"{start}/{word}") for word in _version_files(text))

    def _script_writers(
        self, tool: ReleaseTool, folder: str, configs: list[tuple[str, str]]
    ) -> Iterator[_Writer]:
        """The scripts and the steps that the tool, its npm scripts or its workflow run."""
        package = os.path.join(folder, "package.json")
        scripts = self._table(package, ("scripts",))
        commands = [(package, str(scripts[key])) for key in scripts if _RELEASE_SCRIPT.search(key)]
        commands += self._workflow_steps(tool)
        texts = {}
        for _, text in (*configs, *commands):
            for word in _WORD.findall(text):
                script = os.path.normpath(os.path.join(folder, word))
                if word.endswith(_SCRIPT_SUFFIXES) and "version" in self._text(script):
                    texts[script] = self._text(script)
        for path, text in (*commands, *texts.items()):
            patterns = [f"*{_pattern(word.rpartition('../')[2])}" for word in _version_files(text)]
            yield _Writer(Owner(tool, path), patterns)

    def _workflow_steps(self, tool: ReleaseTool) -> Iterator[tuple[str, str]]:
        """Of each workflow that runs the tool, the lines about versions. Others may only check."""
        folder = os.path.join(self._root, ".github", "workflows")
        for name in sorted(self._tree.entries(folder)) if self._tree.is_folder(folder) else ():
            text = self._text(path := os.path.join(folder, name))
            if tool.name.removesuffix("s") in text:
                lines = text.splitlines()
                yield path, "\n".join(line for line in lines if "version" in line.lower())

    def _table(self, path: str, keys: tuple[str, ...]) -> dict[str, Any]:
        if keys and keys[-1] not in self._text(path):
            return {}
        parse = TomlDocument if path.endswith(".toml") else None
        data = DataFile(path, parse, limit=limits.CONFIG_BYTES, read=self._tree.read).data
        for key in keys:
            data = data.get(key) if isinstance(data, dict) else None
        return data if isinstance(data, dict) else {}

    def _text(self, path: str) -> str:
        try:
            return decode(self._tree.read(path, limits.CONFIG_BYTES), "replace").text
        except DocumentError:
            return ""


def _version_files(text: str) -> list[str]:
    """The words of a text that name a manifest, a marketplace or a SKILL.md."""
    names = ("plugin.json", "marketplace.json", "gemini-extension.json", "SKILL.md")
    return [word for word in dict.fromkeys(_WORD.findall(text)) if word.endswith(names)]


def _pattern(path: str) -> str:
    """A path or glob from the top of the checkout, for `fnmatch`."""
    return posixpath.normpath("/" + path.lstrip("/")).replace("/**/", "*/")
