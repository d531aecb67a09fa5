"""The names that a repository defines: its skills, plugins, commands and sub-agents."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache

from skill_evals.catalog.exclusions import NEVER_ENTERED, is_excluded_dir
from skill_evals.catalog.plugins import Plugin
from skill_evals.catalog.skill import SKILL_FILE, Skill
from skill_evals.catalog.tree import Kind
from skill_evals.documents import limits
from skill_evals.documents.data_file import DataFile
from skill_evals.documents.source import DocumentError, decode
from skill_evals.lint.context import Context
from skill_evals.model.skill_names import BUILT_IN, COMMAND_FOLDERS, WELL_KNOWN
from skill_evals.util.paths import as_text, upwards
from skill_evals.util.regex import lazy
from skill_evals.util.text import letters, misspelt

_DECLARED = lazy(r"""\bname["']?[ \t]*[:=][ \t]*["']?(?:[\w-]{1,64}:)?([\w-]{1,64})""")
_DECLARED_WITHIN = 2000
_DEFINITIONS = (".md", ".toml", ".js", ".mjs", ".ts")
_PART_KEYS = {"skills", "commands", "agents"}
_LOCK_FILE = "skills-lock.json"  # of `npx skills`, which lists what is installed from elsewhere
_FAMILY_SIZE = 3
_HOUSE_SHARE = 0.5
_MAX_RIVALS = 50
_SMALL_CATALOG = 30
_COMMON_WORDS = frozenset(
    {"a", "and", "for", "of", "the", "to", "with", "agent", "skill", "skills", "code", "docs"}
    | {"add", "build", "check", "create", "fix", "review", "run", "setup", "test", "write"}
)


class RepositoryNames:
    """What can be called by name in the repository of a run, whichever of its skills were chosen.

    Names are in lower case. Each part is read when a question first needs it.
    """

    def __init__(self, context: Context) -> None:
        self._catalog = context.catalog
        self.are_installed = bool(context.catalog.lineups)
        self._root = context.root
        self._plugins = context.catalog.plugins
        self._tree = self._plugins.tree
        self._entries = context.entries
        self._places = {context.placement(skill) for skill in context.catalog.skills}
        self._of_plugin: dict[str, set[str]] = {}

    def is_skill(self, name: str) -> bool:
        """Whether a skill of the repository has this name."""
        return name in self._chosen or name in self.skills

    def defines(self, name: str) -> bool:
        """Whether a skill, a plugin, a command or a sub-agent has this name."""
        return self.is_skill(name) or name in self._others or name in self.plugins

    def is_known(self, name: str) -> bool:
        """Whether the repository defines the name, or agents commonly have it from elsewhere."""
        return name in BUILT_IN or name in WELL_KNOWN or self.defines(name)

    def in_plugin(self, plugin: str) -> set[str]:
        """What may follow the colon after the name of one of `plugins`."""
        if plugin not in self._of_plugin:
            folders = {plugin.folder for plugin in self.plugins[plugin]}
            self._of_plugin[plugin] = {name for f in folders for name in self._below.get(f, ())}
        return self._of_plugin[plugin]

    def lacks(self, plugin: str, name: str) -> bool:
        """Whether the plugin is one of the repository's, and has nothing of this name."""
        return plugin in self.plugins and name not in self.in_plugin(plugin)

    def kin(self, name: str) -> str | None:
        """The skill whose name this is but for a slip, the order of its words, or one word more."""
        words = name.split("-")
        found = self._spellings.get(_spelling(name)) or self._by_slip(name)
        if found or len(words) == 1:
            return found
        shorter = ("-".join(words[1:]), "-".join(words[:-1]))
        longer = self._without_a_word.get(name)
        return longer or next((n for n in shorter if "-" in n and n in self.skills), None)

    def is_tied(self, name: str) -> bool:
        """Whether the name itself suggests that it is meant for a skill of the repository."""
        return self.kin(name) is not None or self.has_house_prefix(name)

    def has_house_prefix(self, name: str) -> bool:
        """Whether the name starts as those of most skills do, as in `acme-deploy`."""
        uses = self._prefixes[name[: name.find("-") + 1]]
        return uses >= _FAMILY_SIZE and uses >= _HOUSE_SHARE * len(self._folder_names)

    def has_family_prefix(self, name: str) -> bool:
        """Whether the name starts as those of several skills do."""
        return self._prefixes[name[: name.find("-") + 1]] >= _FAMILY_SIZE

    def sharing_a_word(self, name: str) -> list[str]:
        """The skills that have a telling word of the name. In a large catalog no word tells."""
        if "-" not in name or len(self.skills) > _SMALL_CATALOG:
            return []
        words = set(name.split("-")) - _COMMON_WORDS
        return [skill for skill in self.skills if words.intersection(skill.split("-"))]

    @cached_property
    def skills(self) -> set[str]:
        """The names of the skills, by folder and by `name`."""
        return {name for skill in self._skills for name in names_of(skill)}

    @cached_property
    def plugins(self) -> Mapping[str, list[Plugin]]:
        """The plugins whose skills are in the repository, under each name that they go by."""
        found = defaultdict(list)
        for plugin in dict.fromkeys(filter(None, map(self._plugins.above, self._skills))):
            listed = (record.data.get("name") for record in plugin.records)
            for name in {plugin.name, *(name for name in listed if isinstance(name, str))}:
                found[name.lower()].append(plugin)
        return dict(found)

    @cached_property
    def _chosen(self) -> set[str]:
        return {skill.name.lower() for skill in self._catalog.skills}

    @cached_property
    def _folders(self) -> dict[str, Mapping[str, Kind]]:
        """The folders that may define names, with their entries.

        Outside a repository nothing says where the project ends, so the search keeps near.
        """
        if self._tree.exists(os.path.join(self._root, ".git")):
            return self._walk([self._root], self._tree.ignored(self._root))
        tops = {place.plugin.folder for place in self._places if place.plugin}
        tops |= {os.path.dirname(p.skills_dir) for p in self._places if p.agent_folder}
        tops |= {p.skills_dir for p in self._places if os.path.basename(p.skills_dir) == "skills"}
        found = self._walk(sorted(tops), frozenset())
        for folder in {place.skills_dir for place in self._places} - found.keys():
            for name, kind in self._entries(folder).items():
                path = os.path.join(folder, name)
                if kind != "file" and SKILL_FILE in (entries := self._entries(path)):
                    found[path] = entries
        return found

    def _walk(self, waiting: list[str], ignored: frozenset[str]) -> dict[str, Mapping[str, Kind]]:
        found: dict[str, Mapping[str, Kind]] = {}
        listed = {skill.folder for skill in self._catalog.skills}
        while waiting:
            folder = waiting.pop()
            if folder in found:
                continue
            entries = self._entries(folder)
            if found and folder not in listed and is_excluded_dir(self._tree, folder, entries):
                continue
            if found and ".git" in entries and self._tree.is_worktree(folder):
                continue
            found[folder] = entries
            for name, kind in entries.items():
                if kind == "file" or name in NEVER_ENTERED:
                    continue
                path = os.path.join(folder, name)
                if kind == "folder" and path not in ignored:
                    waiting.append(path)
                elif kind == "link" and SKILL_FILE in (linked := self._entries(path)):
                    found[path] = linked
        return found

    @cached_property
    def _skills(self) -> list[Skill]:
        skills = {skill.folder: skill for skill in self._catalog.skills}
        for folder, entries in self._folders.items():
            if SKILL_FILE in entries and folder not in skills:
                skills[folder] = Skill(self._tree, folder, entries)
        return [skill for skill in skills.values() if self._is_there(skill)]

    def _is_there(self, skill: Skill) -> bool:
        return not skill.is_link or self._tree.exists(skill.path)

    @cached_property
    def _commands(self) -> list[tuple[str, set[str]]]:
        """The path of each command, sub-agent and the like, with the names that it goes by."""
        paths = []
        for folder, entries in self._folders.items():
            parts = folder[len(self._root) :].split(os.sep)[-3:]
            if "plugins" not in parts[-1:] and not COMMAND_FOLDERS.isdisjoint(parts):
                is_top = parts[-1] in COMMAND_FOLDERS
                names = (name for name, kind in entries.items() if is_top or kind != "folder")
                paths += [os.path.join(folder, name) for name in names]
        for plugin in {plugin for plugins in self.plugins.values() for plugin in plugins}:
            paths += self._listed_commands(plugin)
        return [(path, self._command_names(path)) for path in dict.fromkeys(paths)]

    def _listed_commands(self, plugin: Plugin) -> Iterator[str]:
        """Those that a manifest keeps in a place of its own choosing."""
        for record in plugin.records:
            for value in (record.data.get(key) for key in ("commands", "agents")):
                for written in value if isinstance(value, (list, dict)) else [value]:
                    if isinstance(written, str) and "\0" not in written:
                        path = os.path.normpath(os.path.join(plugin.folder, written))
                        yield path
                        yield from (os.path.join(path, n) for n in self._folders.get(path, ()))

    def _command_names(self, path: str) -> set[str]:
        names = {as_text(os.path.basename(path)).partition(".")[0].rpartition(":")[2].lower()}
        if path.endswith(_DEFINITIONS):
            with suppress(DocumentError):
                start = self._tree.read(path, limits.SKILL_BYTES)[:_DECLARED_WITHIN]
                if declared := _DECLARED.search(decode(start, "replace").text):
                    names.add(declared[1].lower())
        return names

    @cached_property
    def _others(self) -> set[str]:
        names = {name for _, names in self._commands for name in names}
        for _, entry in self._plugins.entries_above(self._root):
            names.add(str(entry.data.get("name")).lower())
        if _LOCK_FILE in self._entries(self._root):
            lock = DataFile(os.path.join(self._root, _LOCK_FILE), read=self._tree.read).data
            if isinstance(lock, dict) and isinstance(lock.get("skills"), dict):
                names.update(name.lower() for name in lock["skills"])
        return names

    @cached_property
    def _below(self) -> Mapping[str, set[str]]:
        """The names that are defined within each plugin's folder."""
        plugins = [plugin for plugins in self.plugins.values() for plugin in plugins]
        found: dict[str, set[str]] = {plugin.folder: set() for plugin in plugins}
        # Only a plugin that lists its parts can ship those of another within it.
        listing = {p.folder for p in plugins for r in p.records if r.data.keys() & _PART_KEYS}
        for path, names in (*((s.folder, names_of(s)) for s in self._skills), *self._commands):
            for level, folder in enumerate(filter(found.__contains__, upwards(path))):
                if level == 0 or folder in listing:
                    found[folder] |= names
        for folder, names in found.items():  # a `skills` folder that is a link
            names.update(name.lower() for name in self._entries(os.path.join(folder, "skills")))
        return found

    @cached_property
    def _spellings(self) -> Mapping[str, str]:
        return {_spelling(name): name for name in sorted(self.skills, reverse=True)}

    @cached_property
    def _without_a_word(self) -> Mapping[str, str]:
        found: dict[str, str] = {}
        for name in sorted(self.skills, reverse=True):
            words = name.split("-")
            if len(words) > 2:
                found |= {"-".join(words[:at] + words[at + 1 :]): name for at in range(len(words))}
        return found

    @cached_property
    def _by_ends(self) -> Mapping[str, list[str]]:
        found = defaultdict(list)
        for name in sorted(self.skills):
            found[f"{name[:4]}*"].append(name)
            found[f"*{name[-4:]}"].append(name)
        return found

    def _by_slip(self, name: str) -> str | None:
        """A slip leaves one end of a name as it was, so only a few names need comparing."""
        ends = (self._by_ends.get(end, ()) for end in (f"{name[:4]}*", f"*{name[-4:]}"))
        rivals = [rival for names in ends for rival in names[:_MAX_RIVALS]]
        digits = [letter for letter in name if letter.isdigit()]
        return misspelt(name, rivals) if len(name) > 5 and not digits else None

    @cached_property
    def _folder_names(self) -> set[str]:
        return {skill.name.lower() for skill in self._skills}

    @cached_property
    def _prefixes(self) -> Counter[str]:
        """How many skills start with each word and a hyphen."""
        return Counter(name[: name.find("-") + 1] for name in self._folder_names if "-" in name)


def names_of(skill: Skill) -> set[str]:
    """What agents call a skill: some go by its folder, and some by `name`."""
    declared = (skill.declared_name or skill.name).rpartition(":")[2]
    return {skill.name.lower(), declared.lower()}


def _spelling(name: str) -> str:
    return " ".join(sorted(letters(word).removesuffix("s") for word in name.split("-")))


@lru_cache(maxsize=1)
def repository_names(context: Context) -> RepositoryNames:
    """The names of a run, which its rules share."""
    return RepositoryNames(context)
