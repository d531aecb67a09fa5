"""A skill's files as an agent gets them, read once from the disk or from a commit."""

import hashlib
import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from skill_evals.catalog.exclusions import NEVER_ENTERED
from skill_evals.catalog.listing import switch
from skill_evals.catalog.lookup import find_skills
from skill_evals.catalog.openai_yaml import OPENAI_YAML
from skill_evals.catalog.plugins import Plugin
from skill_evals.catalog.skill import Skill
from skill_evals.documents import limits
from skill_evals.documents.source import DocumentError, too_deep_folder
from skill_evals.suites.loading import gives_answers_away, is_named_as_single_case
from skill_evals.util.checkout import checkout_root
from skill_evals.util.errors import UsageError
from skill_evals.util.files import is_draft
from skill_evals.util.paths import is_within
from skill_evals.util.text import code

_MAX_BYTES = 256 * limits.MIB
_EXCLUDED = (NEVER_ENTERED - {"node_modules", "site-packages"}) | {".env", ".test"}
# In a plugin these bring hooks, servers or other skills into the run.
_ACTIVE = {"skills", "commands", "agents", "hooks", "monitors", "output-styles", "settings.json"}


@dataclass(frozen=True, eq=False)
class Bundle:
    """A skill's files, ready to install for an agent.

    `name` is the folder's. `shared` has the files of its plugin that the skill points to. `body`
    has the first lines of the instructions, by which a read of them is recognised.
    """

    name: str
    declared_name: str
    description: str
    files: Mapping[str, bytes]
    executable: Collection[str] = ()
    body: tuple[str, ...] = ()
    plugin: str | None = None
    shared: Mapping[str, bytes] = field(default_factory=dict)
    user_invocable: bool = True

    @property
    def text(self) -> str:
        """The whole SKILL.md."""
        return self.files.get("SKILL.md", b"").decode("utf-8-sig", "replace")

    @cached_property
    def digest(self) -> str:
        """A hash that changes when any file does."""
        return digest_of({**self.files, **{f"/{p}": data for p, data in self.shared.items()}})


def digest_of(files: Mapping[str, bytes]) -> str:
    """A short hash of these names and contents."""
    total = hashlib.sha256()
    for path in sorted(files):
        total.update(os.fsencode(path) + b"\0" + hashlib.sha256(files[path]).digest())
    return total.hexdigest()[:16]


def read_bundle(skill: Skill, plugin: Plugin | None = None, whole: bool = True) -> Bundle:
    """Read a skill's files. Unless `whole`, only those that decide how the skill is listed.

    Case files stay behind, since they hold the answers, and so do links that leave the project.
    """
    home = plugin.folder if plugin else os.path.dirname(skill.folder)
    reader = _SkillFileReader(skill, checkout_root(skill.folder) or home)
    names = list(skill.entries) if whole else [skill.file_name, OPENAI_YAML]
    if "evals/" not in skill.source.text:  # it has graders, expected files and earlier results
        names = [name for name in names if name != "evals"]
    files = dict(item for name in names for item in reader.files(skill.folder, name))
    shared: dict[str, bytes] = {}
    for name in re.findall(r"CLAUDE_PLUGIN_ROOT\}?/(\w[\w.-]*)", skill.source.text):
        if whole and plugin and name not in _ACTIVE:
            shared.update(reader.files(plugin.folder, name))
    lines = (line.strip() for line in skill.source.text[skill.frontmatter.body :].splitlines())
    return Bundle(
        name=_folder_name(skill.name),
        declared_name=skill.declared_name or skill.name,
        description=skill.description,
        files=files,
        executable=reader.executable,
        body=tuple(line for line in lines if re.search(r"\w\w", line))[:20],
        plugin=_folder_name(plugin.name) if plugin else None,
        shared=shared,
        user_invocable=switch(skill.fields.get("user-invocable")) is not False,
    )


def find_bundle(word: str) -> Bundle:
    """The files of one skill, by path, name or `plugin:skill`, in the project or installed."""
    selection, skills = find_skills(word)
    if len(skills) > 1:
        raise UsageError(f"{code(word)} holds several skills", "Name one of them.")
    return read_bundle(skills[0], selection.catalog.plugin(skills[0]))


def _folder_name(name: str) -> str:
    """A safe name for a folder. One from a manifest or from frontmatter may hold anything."""
    return re.sub(r"[/\\\0]|^\.+$", "-", name)[:200]


def _is_never_installed(name: str) -> bool:
    is_of_tests = name.endswith("-test-workspace") or is_named_as_single_case(name)
    return name in _EXCLUDED or is_of_tests or is_draft(name)


class _SkillFileReader:
    def __init__(self, skill: Skill, project: str) -> None:
        self.executable: set[str] = set()
        self._skill = skill
        self._bounds = [skill.tree.resolve(project), skill.tree.resolve(skill.folder)]
        self._ignored = skill.tree.ignored(skill.folder) if skill.is_repository else frozenset()

    def files(self, top: str, name: str, above: Sequence[str] = ()) -> Iterator[tuple[str, bytes]]:
        tree = self._skill.tree
        path = os.path.join(top, name)
        real = tree.resolve(path)
        inside = path == self._skill.path or any(is_within(real, b) for b in self._bounds)
        if not inside or real in above or path in self._ignored or not tree.exists(path):
            return
        if _is_never_installed(os.path.basename(path)):
            return
        try:
            if not tree.is_folder(path):
                data = tree.read(path, _MAX_BYTES)
                if not gives_answers_away(name, data):
                    if data.startswith(b"#!") or os.access(path, os.X_OK):
                        self.executable.add(name)
                    yield name, data
            elif len(above) >= limits.NESTING:
                raise too_deep_folder()
            elif "SKILL.md" not in (entries := tree.entries(path)):  # another skill
                for entry in entries:
                    yield from self.files(top, os.path.join(name, entry), (*above, real))
        except DocumentError as error:
            raise error.fatal(path) from None
