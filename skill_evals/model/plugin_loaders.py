"""What each agent does with a plugin: where it looks, what it refuses, and what it loads.

The facts of Claude Code, Codex and Copilot are from runs of the versions in `agents`. Gemini CLI's
are from its source, and Cursor's from the schemas of cursor/plugins at 195d935.
"""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

CLAUDE_MANIFEST = ".claude-plugin/plugin.json"
CLAUDE_MARKETPLACE = ".claude-plugin/marketplace.json"
ROOT_MANIFEST = "plugin.json"
# Stands for a root manifest with the `$schema` of Agent Plugins, which fixes where things are.
PORTABLE_MANIFEST = "plugin.json#agent-plugins"


class Spelling(NamedTuple):
    """The pattern that a name must match, and the same in words."""

    pattern: str
    words: str


class ValueShape(NamedTuple):
    """What an agent takes as a key's value. `keys` is for an object, and `items` for a list."""

    kinds: tuple[type, ...]
    required: bool = False
    spelling: Spelling | None = None
    keys: "Mapping[str, ValueShape] | None" = None
    items: "ValueShape | None" = None


class PathKey(NamedTuple):
    """A key whose value is a path in the plugin, or a list of them. `default` is used without."""

    names: Literal["folder", "file", "either"]
    default: str = ""
    suffixes: tuple[str, ...] = ()


Shape = Mapping[str, ValueShape]
_NOTHING: Mapping[str, Any] = MappingProxyType({})


class PluginLoader(NamedTuple):
    """How an agent reads plugins.

    It takes the first of `manifests`, and of `marketplaces`, that exists. Those in `own` are made
    for it. A path without `./` is `bare_paths`. `source_kinds` has, for each kind of `source`
    object, the keys that it needs. Its schema allows only the `known_keys`, and a name spelt
    as `schema_name`, but no run shows that it refuses a plugin for either.
    """

    agent: str
    manifests: tuple[str, ...]
    own: tuple[str, ...]
    manifest: Shape
    paths: Mapping[str, PathKey]
    marketplaces: tuple[str, ...] = ()
    marketplace: Shape = _NOTHING
    entry: Shape = _NOTHING
    schema_name: Spelling | None = None
    bad_manifest_loses: Literal["plugin", "skills"] = "plugin"
    bad_entry_loses: Literal["plugin", "marketplace"] = "marketplace"
    bad_source_loses: Literal["plugin", "marketplace"] = "plugin"
    source_kinds: Mapping[str, tuple[str, ...]] = _NOTHING
    known_keys: tuple[str, ...] = ()
    reserved_names: str = ""
    bare_paths: Literal["taken", "ignored", "refused"] = "taken"
    plugin_root: Literal["unread", "bare sources", "all sources"] = "all sources"
    needs_manifest: bool = False
    needs_entry_name: bool = False
    needs_unique_entries: bool = False
    takes_bom_in_manifest: bool = False
    takes_bom_in_marketplace: bool = False
    takes_null: bool = True
    takes_globs: bool = False
    takes_urls: bool = False
    takes_variables: bool = False
    shows_dead_paths: bool = False
    reads_entry_paths: bool = False
    resolves_dependencies: bool = False
    adds_skills: bool = False
    finds_groups: bool = False
    finds_root_skills: bool = False
    follows_links: Literal["never", "in the marketplace", "always"] = "always"
    repairs_frontmatter: bool = False


_TEXT = ValueShape((str,))
_NEEDED_TEXT = ValueShape((str,), required=True)
_TEXTS = ValueShape((list,), items=_TEXT)
_SWITCH = ValueShape((bool,))
_PERSON = ValueShape((dict,), keys={"name": _NEEDED_TEXT})
_PATHS = ValueShape((str, list), items=_TEXT)
_PATHS_OR_INLINE = ValueShape((str, list, dict))
_SKILLS = PathKey("folder", "skills")
_FILE = PathKey("file")
_EITHER = PathKey("either")


def _name(pattern: str, words: str) -> ValueShape:
    return ValueShape((str,), required=True, spelling=Spelling(pattern, words))


_CLAUDE_NAME = _name(r"[^ ]+", "no spaces")
_CLAUDE_OPTION = {"type": _NEEDED_TEXT, "title": _NEEDED_TEXT, "description": _NEEDED_TEXT}
_CLAUDE_PLUGIN: Shape = {
    "name": _CLAUDE_NAME,
    "version": _TEXT,
    "dependencies": ValueShape((list,)),
    "userConfig": ValueShape((dict,), keys={"*": ValueShape((dict,), keys=_CLAUDE_OPTION)}),
    "skills": _PATHS,
    "agents": _PATHS,
    "outputStyles": _PATHS,
    "commands": ValueShape((str, list, dict), items=_TEXT),
    **dict.fromkeys(("hooks", "mcpServers", "lspServers"), _PATHS_OR_INLINE),
}
_ENTRY_DETAILS: Shape = {
    "version": _TEXT,
    "description": _TEXT,
    "author": _PERSON,
    "homepage": _TEXT,
    "repository": _TEXT,
    "license": _TEXT,
    "keywords": _TEXTS,
    "category": _TEXT,
    "tags": _TEXTS,
    "strict": _SWITCH,
}
_CODEX_NAME = Spelling(r"[A-Za-z0-9._-]*", "only letters, digits, `.`, `_` and `-`")
_CODEX_VERSION = Spelling(r"[A-Za-z0-9.+_-]+", "only letters, digits, `.`, `+`, `_` and `-`")
_CODEX_INSTALLATION = Spelling(
    "AVAILABLE|NOT_AVAILABLE|INSTALLED_BY_DEFAULT",
    "`AVAILABLE`, `NOT_AVAILABLE` or `INSTALLED_BY_DEFAULT`",
)
_CODEX_POLICY = {
    "installation": ValueShape((str,), spelling=_CODEX_INSTALLATION),
    "authentication": ValueShape(
        (str,), spelling=Spelling("ON_INSTALL|ON_USE", "`ON_INSTALL` or `ON_USE`")
    ),
}
_COPILOT_NAME = _name(r"[A-Za-z0-9.-]+", "only letters, digits, `.` and `-`")
# Cursor's schema asks for this, and vendors ship plugins with other names.
_CURSOR_NAME = Spelling(r"[a-z0-9]([a-z0-9.-]*[a-z0-9])?", "only lower case, digits, `.` and `-`")

LOADERS = (
    PluginLoader(
        agent="claude-code",
        manifests=(CLAUDE_MANIFEST,),
        marketplaces=(CLAUDE_MARKETPLACE,),
        own=(CLAUDE_MANIFEST, CLAUDE_MARKETPLACE),
        manifest=_CLAUDE_PLUGIN,
        marketplace={"name": _CLAUDE_NAME, "owner": _PERSON._replace(required=True)},
        entry={**_CLAUDE_PLUGIN, **_ENTRY_DETAILS},
        bad_entry_loses="plugin",
        source_kinds={
            "github": ("repo",),
            "url": ("url",),
            "git-subdir": ("url", "path"),
            "npm": ("package",),
        },
        reserved_names=r"(anthropic-)?agent-skills|claude-code-(marketplace|plugins)"
        r"|(anthropic|claude)-(marketplace|plugins|official).*|knowledge-work-plugins|life-sciences",
        paths={
            "skills": _SKILLS,
            "commands": PathKey("either", "commands"),
            "agents": PathKey("file", "agents", (".md",)),
            "hooks": PathKey("file", suffixes=(".json",)),
            "mcpServers": PathKey("file", suffixes=(".json", ".mcpb", ".dxt")),
            "lspServers": PathKey("file", suffixes=(".json",)),
            "outputStyles": _EITHER,
        },
        bare_paths="refused",
        plugin_root="bare sources",
        takes_bom_in_manifest=True,
        takes_bom_in_marketplace=True,
        takes_null=False,
        shows_dead_paths=True,
        reads_entry_paths=True,
        resolves_dependencies=True,
        adds_skills=True,
        finds_root_skills=True,
        follows_links="in the marketplace",
        repairs_frontmatter=True,
    ),
    PluginLoader(
        agent="codex",
        manifests=(
            PORTABLE_MANIFEST,
            ".codex-plugin/plugin.json",
            CLAUDE_MANIFEST,
            ".cursor-plugin/plugin.json",
        ),
        marketplaces=(
            ".agents/plugins/marketplace.json",
            CLAUDE_MARKETPLACE,
            ".cursor-plugin/marketplace.json",
        ),
        own=(PORTABLE_MANIFEST, ".codex-plugin/plugin.json", ".agents/plugins/marketplace.json"),
        manifest={
            "name": ValueShape((str,), spelling=_CODEX_NAME),
            "version": ValueShape((str,), spelling=_CODEX_VERSION),
            "description": _TEXT,
            "keywords": _TEXTS,
            "interface": ValueShape((dict,)),
            "apps": _TEXT,
        },
        marketplace={"name": _name(r"[A-Za-z0-9_-]+", "only letters, digits, `_` and `-`")},
        entry={"name": _NEEDED_TEXT, "policy": ValueShape((dict,), keys=_CODEX_POLICY)},
        source_kinds={"local": ("path",), "url": ("url",), "git-subdir": ("url", "path")},
        paths={
            "skills": _SKILLS,
            "hooks": PathKey("file", "hooks/hooks.json"),
            "mcpServers": PathKey("file", ".mcp.json"),
            "apps": PathKey("file", ".app.json"),
            **dict.fromkeys(
                ("interface.logo", "interface.composerIcon", "interface.screenshots"), _FILE
            ),
        },
        bare_paths="ignored",
        plugin_root="unread",
        needs_manifest=True,
        needs_entry_name=True,
        finds_groups=True,
        follows_links="never",
    ),
    PluginLoader(
        agent="copilot",
        manifests=(
            PORTABLE_MANIFEST,
            ".plugin/plugin.json",
            ROOT_MANIFEST,
            ".github/plugin/plugin.json",
            CLAUDE_MANIFEST,
        ),
        marketplaces=(
            "marketplace.json",
            ".plugin/marketplace.json",
            ".github/plugin/marketplace.json",
            CLAUDE_MARKETPLACE,
        ),
        own=(
            *(".plugin/plugin.json", ROOT_MANIFEST, ".github/plugin/plugin.json"),
            *("marketplace.json", ".plugin/marketplace.json", ".github/plugin/marketplace.json"),
        ),
        # From a marketplace, it installs a plugin whatever the manifest holds.
        manifest={"skills": _PATHS},
        bad_manifest_loses="skills",
        takes_bom_in_manifest=True,
        marketplace={"name": _COPILOT_NAME, "owner": _PERSON._replace(required=True)},
        entry={"name": _COPILOT_NAME, **_ENTRY_DETAILS},
        source_kinds={"github": ("repo",), "url": ("url",)},
        paths={
            "skills": _SKILLS,
            "commands": PathKey("either", "commands"),
            "agents": PathKey("either", "agents"),
            **dict.fromkeys(("hooks", "mcpServers", "lspServers"), _FILE),
        },
        bad_source_loses="marketplace",
        needs_unique_entries=True,
        finds_groups=True,
        finds_root_skills=True,
    ),
    PluginLoader(
        agent="cursor",
        manifests=(".cursor-plugin/plugin.json",),
        marketplaces=(".cursor-plugin/marketplace.json",),
        own=(".cursor-plugin/plugin.json", ".cursor-plugin/marketplace.json"),
        manifest={
            "name": _NEEDED_TEXT,
            "version": _TEXT,
            "description": _TEXT,
            "author": _PERSON,
            "keywords": _TEXTS,
            **dict.fromkeys(("skills", "commands", "agents", "rules"), _PATHS),
        },
        known_keys=(
            *("$schema", "displayName", "minClientVersions", "publisher", "homepage", "repository"),
            *("license", "logo", "category", "tags", "hooks", "variables", "mcpServers"),
        ),
        marketplace={"name": _NEEDED_TEXT},
        entry={"name": _NEEDED_TEXT},
        schema_name=_CURSOR_NAME,
        paths={
            "skills": PathKey("either", "skills"),
            **dict.fromkeys(("commands", "agents", "rules"), _EITHER),
            **dict.fromkeys(("hooks", "mcpServers", "logo"), _FILE),
        },
        takes_globs=True,
        takes_urls=True,
        takes_bom_in_manifest=True,  # not known, so not reported
        takes_bom_in_marketplace=True,
        takes_variables=True,
        finds_groups=True,
        finds_root_skills=True,
    ),
    PluginLoader(
        agent="gemini",
        manifests=("gemini-extension.json",),
        own=("gemini-extension.json",),
        manifest={
            "name": _name(r"[A-Za-z0-9-]+", "only letters, digits and `-`"),
            "version": ValueShape((str, int, float), required=True),
        },
        paths={"contextFileName": _FILE},
        takes_variables=True,
        needs_manifest=True,
    ),
)

MANIFEST_PLACES = tuple(
    dict.fromkeys(p for loader in LOADERS for p in loader.manifests if p != PORTABLE_MANIFEST)
)
MARKETPLACE_PLACES = tuple(dict.fromkeys(p for loader in LOADERS for p in loader.marketplaces))
# With `strict: false` and a manifest, Claude Code takes none of these in the entry.
COMPONENT_KEYS = ("skills", "commands", "agents", "hooks", "outputStyles")

# What an agent does with a command or subagent that has a flaw. Others come to no harm.
COMPONENT_FLAWS: Mapping[tuple[str, str], Mapping[str, str]] = {
    ("agents", "unparsed"): {
        "claude-code": "list the agent with no description, and give it every tool",
        "copilot": "skip the agent",
    },
    ("agents", "no-description"): {
        "claude-code": "list the agent with no word on when to use it",
        "copilot": "skip the agent",
    },
    ("agents", "no-name"): {
        "claude-code": "go by the file's name in a plugin, and skip a copy in `.claude/agents`",
    },
    ("commands", "unparsed"): {
        "claude-code": "drop all of the command's fields, its description and grants included",
        "copilot": "skip the command",
    },
}
