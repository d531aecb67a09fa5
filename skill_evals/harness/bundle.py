"""A skill's files as an agent gets them, read once from the disk or from a commit.

The `evals` folder is left out, unless SKILL.md mentions `evals/`. With a skill come, transitively,
the skills that it invokes, in forms such as `plugin:name` or "the name skill" but not under
"Related skills" or after "see"; and the files that its pages and scripts reach by `../`,
`${CLAUDE_PLUGIN_ROOT}` or a link, with a script's neighbours. Left out, and named, are what no
installation has, what git ignores, and what the agent would take for its own settings or rules.
"""

import hashlib
import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.exclusions import NEVER_ENTERED
from skill_evals.catalog.listing import switch
from skill_evals.catalog.lookup import find_skills, is_installed
from skill_evals.catalog.openai_yaml import OPENAI_YAML
from skill_evals.catalog.placement import installs_folders_alone, placement, read_readme
from skill_evals.catalog.plugins import Plugin
from skill_evals.catalog.skill import SKILL_FILE, Skill
from skill_evals.documents import limits
from skill_evals.documents.source import DocumentError, too_deep_folder
from skill_evals.harness.references import invoked_skills, is_code, is_page, referenced_paths
from skill_evals.suites.loading import gives_answers_away, is_named_as_single_case
from skill_evals.util.checkout import checkout_root
from skill_evals.util.errors import UsageError
from skill_evals.util.files import is_draft
from skill_evals.util.paths import display, is_within, upwards
from skill_evals.util.text import code

_MAX_BYTES = 256 * limits.MIB
_MAX_LINKED_FILES = 5_000
_EXCLUDED = (NEVER_ENTERED - {"node_modules", "site-packages"}) | {".env", ".test"}


@dataclass(frozen=True, eq=False)
class Bundle:
    """A skill's files, ready to install for an agent.

    `name` is the folder's. `body` has the first lines of the instructions, by which a read of them
    is recognised. `linked` has the files outside the folder that the skill points to, by their
    paths from it, and `left_out` says for each other such file why no installation has it.
    `in_plugin` is the folder's path in its plugin. `invoked` are the skills that it invokes,
    directly or through one another.
    """

    name: str
    declared_name: str
    description: str
    files: Mapping[str, bytes]
    executable: Collection[str] = ()
    body: tuple[str, ...] = ()
    plugin: str | None = None
    in_plugin: str = ""
    user_invocable: bool = True
    linked: Mapping[str, bytes] = field(default_factory=dict)
    left_out: Mapping[str, str] = field(default_factory=dict)
    invoked: Sequence["Bundle"] = ()

    @property
    def text(self) -> str:
        """The whole SKILL.md."""
        return self.files.get(SKILL_FILE, b"").decode("utf-8-sig", "replace")

    @cached_property
    def contents(self) -> Mapping[str, bytes]:
        """All that is installed for the skill. An invoked skill's paths start with `../NAME/`."""
        theirs = {
            os.path.normpath(f"../{other.name}/{path}"): data
            for other in self.invoked
            for path, data in other.contents.items()
        }
        return {**theirs, **self.linked, **self.files}

    @cached_property
    def digest(self) -> str:
        """A hash that changes when any of `contents` does."""
        return digest_of(self.contents)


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
    reader = _SkillFileReader(skill, plugin)
    names = list(skill.entries) if whole else [skill.file_name, OPENAI_YAML]
    if "evals/" not in skill.source.text:  # it has graders, expected files and earlier results
        names = [name for name in names if name != "evals"]
    files = dict(item for name in names for item in reader.files(name))
    linked = reader.linked(files) if whole else {}
    lines = (line.strip() for line in skill.source.text[skill.frontmatter.body :].splitlines())
    return Bundle(
        name=_folder_name(skill.name),
        declared_name=skill.declared_name or skill.name,
        description=skill.description,
        files=files,
        executable=reader.executable,
        body=tuple(line for line in lines if re.search(r"\w\w", line))[:20],
        plugin=_folder_name(plugin.name) if plugin else None,
        in_plugin=os.path.relpath(skill.folder, plugin.folder) if plugin else "",
        user_invocable=switch(skill.fields.get("user-invocable")) is not False,
        linked=linked,
        left_out=reader.left_out,
    )


class BundleReader:
    """Reads the skills of a catalog, each once, with all that they depend on."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._alone = cache(lambda skill: read_bundle(skill, catalog.plugin(skill)))
        self._invoked = cache(self._invoked_directly)

    def read(self, skill: Skill) -> Bundle:
        """The skill with the files that it links to and the skills that it invokes."""
        invoked = [self._alone(other) for other in self.invoked(skill)]
        return replace(self._alone(skill), invoked=invoked)

    def invoked(self, skill: Skill) -> list[Skill]:
        """The skills that it invokes, and those that they do. Of namesakes, the nearest counts."""
        found = {skill.name: skill}
        waiting = [skill]
        for caller in waiting:
            for other in self._invoked(caller):
                if other.name not in found:
                    found[other.name] = other
                    waiting.append(other)
        return waiting[1:]

    def _invoked_directly(self, skill: Skill) -> list[Skill]:
        bundle = self._alone(skill)
        texts = [skill.source.text[skill.frontmatter.body :]]
        named: list[Skill | None] = []
        for name, data in {**bundle.files, **bundle.linked}.items():
            if os.path.basename(name) == SKILL_FILE and name in bundle.linked:
                path = os.path.normpath(os.path.join(skill.folder, name))
                named.append(self._catalog.holder(path))
            elif os.path.basename(name) != skill.file_name and is_page(name):
                texts.append(data.decode("utf-8", "replace"))
        named += [other for text in texts for other in invoked_skills(text, skill, self._catalog)]
        return [other for other in named if other and other.file_name == SKILL_FILE]


def find_bundle(word: str) -> Bundle:
    """The files of one skill, by path, name or `plugin:skill`, in the project or installed."""
    selection, skills = find_skills(word)
    if len(skills) > 1:
        raise UsageError(f"{code(word)} holds several skills", "Name one of them.")
    return BundleReader(selection.catalog).read(skills[0])


def _folder_name(name: str) -> str:
    """A safe name for a folder. One from a manifest or from frontmatter may hold anything."""
    return re.sub(r"[/\\\0]|^\.+$", "-", name)[:200]


def _is_never_installed(name: str) -> bool:
    is_of_tests = name.endswith("-test-workspace") or is_named_as_single_case(name)
    return name in _EXCLUDED or is_of_tests or is_draft(name)


class _SkillFileReader:
    """Reads files by their paths from the skill's folder."""

    def __init__(self, skill: Skill, plugin: Plugin | None) -> None:
        self.executable: set[str] = set()
        self.left_out: dict[str, str] = {}
        self._skill = skill
        self._tree = skill.tree
        self._plugin = plugin
        home = plugin.folder if plugin else os.path.dirname(skill.folder)
        if is_within(home, os.getcwd()) and not is_installed(skill):
            home = os.getcwd()
        self._root = checkout_root(skill.folder) or home
        self._place = placement(skill, plugin, self._root)
        self._bounds = [self._tree.resolve(self._root), self._tree.resolve(skill.folder)]
        self._ignored = self._tree.ignored(skill.folder) if skill.is_repository else frozenset()

    def files(self, name: str, above: Sequence[str] = ()) -> Iterator[tuple[str, bytes]]:
        """A file, or those below a folder that is not another skill's."""
        tree = self._tree
        path = self._path(name)
        real = tree.resolve(path)
        is_excluded = path in self._ignored or _is_never_installed(os.path.basename(path))
        if real in above or is_excluded or not tree.exists(path):
            return
        if path != self._skill.path and not any(is_within(real, b) for b in self._bounds):
            self.left_out[name] = "it is outside the project"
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
            elif SKILL_FILE not in (entries := tree.entries(path)):
                for entry in entries:
                    yield from self.files(os.path.join(name, entry), (*above, real))
        except DocumentError as error:
            raise error.fatal(path) from None

    def linked(self, own: Mapping[str, bytes]) -> dict[str, bytes]:
        """The files outside the folder that `own` point to, and those that these point to."""
        found: dict[str, bytes] = {}
        seen: set[str] = set()
        waiting = list(own.items())
        for name, data in waiting:
            for path in map(self._unit, self._targets(name, data)):
                if path not in seen:
                    seen.add(path)
                    new = [item for item in self._outside(path) if item[0] not in found]
                    found.update(new)
                    waiting += [item for item in new if os.path.basename(item[0]) != SKILL_FILE]
        return found

    def _path(self, name: str) -> str:
        return os.path.normpath(os.path.join(self._skill.folder, name))

    def _targets(self, name: str, data: bytes) -> Iterator[str]:
        """What a file points to, and is there, outside the skill's folder."""
        if not (is_page(name) or is_code(name, data)):
            return
        folder = self._skill.folder
        beside = os.path.dirname(self._path(name))
        starts = {
            "file": [beside, folder],
            "skill": [folder],
            "plugin": [self._plugin.folder] if self._plugin else [],
        }
        for start, written in referenced_paths(data.decode("utf-8", "replace")):
            paths = (os.path.normpath(os.path.join(top, written)) for top in starts[start])
            path = next(filter(self._tree.exists, paths), folder)
            if not is_within(path, folder) and not is_within(folder, path):
                yield path

    def _unit(self, path: str) -> str:
        """What is installed for a link. A script may import those beside it."""
        if self._tree.exists(os.path.join(path, SKILL_FILE)):
            return os.path.join(path, SKILL_FILE)
        parent = os.path.dirname(path)
        if not is_code(path, b"") or is_within(self._skill.folder, parent):
            return path
        is_in_skill = self._tree.exists(os.path.join(parent, SKILL_FILE))
        return path if is_in_skill or self._why_left_out(path) else parent

    def _outside(self, path: str) -> list[tuple[str, bytes]]:
        """The files at a path outside the folder, or none and a note in `left_out`."""
        name = os.path.relpath(path, self._skill.folder)
        if reason := self._why_left_out(path):
            self.left_out[name] = reason
            return []
        found = []
        size = 0
        for item in self.files(name):
            found.append(item)
            size += len(item[1])
            if len(found) > _MAX_LINKED_FILES or size > _MAX_BYTES:
                caps = f"{_MAX_LINKED_FILES:,} files or {_MAX_BYTES // limits.MIB} MiB"
                self.left_out[name] = f"it has over {caps}"
                return []
        return found

    def _why_left_out(self, path: str) -> str:
        """Why a user who installs the skill does not get this file, as `link-outside` has it."""
        if self._plugin and not is_within(path, self._plugin.folder):
            return "it is outside the plugin"
        if not is_within(path, self._root):
            return "it is outside the project"
        self._ignored = self._ignored_in_project
        above = [folder for folder in upwards(path) if is_within(folder, self._root)][:-1]
        if not self._ignored.isdisjoint(above):
            return "git ignores it"
        if any(_is_never_installed(os.path.basename(folder)) for folder in above):
            return "a test is never given it"
        in_a_skill = any(self._tree.exists(os.path.join(folder, SKILL_FILE)) for folder in above)
        is_installed_whole = self._plugin or self._place.agent_folder or in_a_skill
        if not is_installed_whole and self._installs_folders_alone:
            readme = display(os.path.join(self._root, "README.md"))
            return f"the way to install that {readme} gives takes only the folders of skills"
        return ""

    @cached_property
    def _ignored_in_project(self) -> frozenset[str]:
        ignored = self._tree.ignored(self._root)
        return ignored if ignored.isdisjoint(upwards(self._skill.folder)) else frozenset()

    @cached_property
    def _installs_folders_alone(self) -> bool:
        return installs_folders_alone(read_readme(self._tree, self._root), self._place)
