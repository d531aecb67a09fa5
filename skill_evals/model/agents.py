"""What each agent does with a skill. Loaders change, so each agent says what its facts rest on."""

import os
from collections.abc import Mapping
from typing import Literal, NamedTuple


class Home(NamedTuple):
    """A folder of what the user has installed: `name` in `default`, which `variable` can move."""

    default: str
    variable: str = ""
    name: str = ""

    @property
    def path(self) -> str:
        """Where it is for this user."""
        top = os.environ.get(self.variable) or self.default
        return os.path.abspath(os.path.join(os.path.expanduser(top), self.name))


class Agent(NamedTuple):
    """An agent program, and how it lists skills for its model.

    It loads skills from `folders`, and a repository with one of `marks` is made for it. `budget`
    is the characters that it gives the whole listing, and `overhead` what an entry costs besides
    its name and description. `equal_names` says which of two skills of one name it keeps. With
    `has_adapter`, cases can be run on it. `assumptions` says what `listing` cannot know.
    """

    id: str
    title: str
    source: str
    folders: tuple[str, ...] = ()
    marks: tuple[str, ...] = ()
    goes_by_folder: bool = False
    hidden_by: Literal["frontmatter", "openai.yaml"] | None = None
    description_limit: int | None = None
    appends_when_to_use: bool = False
    budget: int | None = None
    small_budget: int | None = None
    overhead: int = 0
    homes: tuple[Home, ...] = ()
    has_adapter: bool = False
    past_budget: Literal["drops descriptions", "cuts evenly"] = "drops descriptions"
    equal_names: Literal["the user's", "the project's", "all", "either"] = "either"
    prefixes_plugins: bool = False
    hides_until_paths: bool = False
    assumptions: str = ""


_AGENTS = (
    Agent(
        "claude-code",
        "Claude Code",
        "runs of version 2.1.358, and its documentation of August 2026",
        folders=(".claude",),
        marks=(".claude", ".claude-plugin"),
        homes=(Home("~/.claude", "CLAUDE_CONFIG_DIR"),),
        has_adapter=True,
        goes_by_folder=True,
        hidden_by="frontmatter",
        description_limit=1536,
        appends_when_to_use=True,
        budget=30_000,  # its default model, with a window of 1M tokens
        small_budget=8_000,  # a window of 200k
        overhead=5,
        equal_names="the user's",
        prefixes_plugins=True,
        hides_until_paths=True,
        assumptions="Past its budget it favours the skills used most, which are not known here.",
    ),
    Agent(
        "codex",
        "Codex",
        "runs of version 0.177.3 with descriptions in the listing, and its source",
        folders=(".agents", ".codex"),
        marks=(".codex", ".codex-plugin", "openai.yaml"),
        homes=(Home("~/.codex", "CODEX_HOME"), Home("~/.agents")),
        has_adapter=True,
        hidden_by="openai.yaml",
        description_limit=1024,
        budget=21_760,  # 2% of a window of 272k tokens
        overhead=34,
        past_budget="cuts evenly",
        equal_names="all",
        assumptions="Descriptions are taken to be on. Version 0.177.3 was seen to list names alone "
        "without `--disable omit_skill_descriptions`.",
        prefixes_plugins=True,
    ),
    Agent(
        "gemini",
        "Gemini CLI",
        "runs of version 0.72.0, and its source at 5411f113",
        folders=(".agents", ".gemini"),
        marks=(".gemini", "gemini-extension.json"),
        homes=(Home("~", "GEMINI_CLI_HOME", ".gemini"), Home("~", "GEMINI_CLI_HOME", ".agents")),
        equal_names="the project's",
        has_adapter=True,
    ),
    Agent(
        "opencode",
        "opencode",
        "runs of version 1.19.5",
        folders=(".opencode", ".claude", ".agents"),
        marks=(".opencode",),
        homes=(
            Home("~/.config", "XDG_CONFIG_HOME", "opencode"),
            *map(Home, ("~/.opencode", "~/.claude", "~/.agents")),
        ),
        has_adapter=True,
    ),
    Agent(
        "copilot",
        "Copilot",
        "runs of Copilot CLI 1.0.102",
        folders=(".github", ".agents", ".claude"),
        homes=(Home("~/.copilot", "COPILOT_HOME"), Home("~/.agents")),
        equal_names="the project's",
        marks=(".github", ".plugin"),
        hidden_by="frontmatter",
        description_limit=1024,
        budget=15_000,
        overhead=97,  # the tags around each part
    ),
    Agent(
        "cursor",
        "Cursor",
        "an undated copy of its documentation",
        folders=(".cursor", ".agents", ".claude", ".codex"),
        marks=(".cursor", ".cursor-plugin"),
        assumptions="This rests on its documentation alone, which gives no budget.",
        homes=tuple(map(Home, ("~/.cursor", "~/.agents", "~/.claude", "~/.codex"))),
        goes_by_folder=True,
        hidden_by="frontmatter",
    ),
    Agent("claude-ai", "claude.ai", "its documentation of August 2026", description_limit=1024),
    Agent(
        "spec",
        "the reference validator",
        "agentskills/agentskills at 69ef37e9",
        description_limit=1024,
    ),
)
AGENTS: Mapping[str, Agent] = {agent.id: agent for agent in _AGENTS}
AGENT_FOLDERS = frozenset(folder for agent in _AGENTS for folder in agent.folders)
# Unless the user names some, these are considered.
DEFAULT_AGENTS = frozenset({"claude-code", "codex", "gemini", "opencode", "copilot", "cursor"})

SPEC_KEYS = ("name", "description", "license", "compatibility", "metadata", "allowed-tools")
CODEX_KEYS = ("name", "description", "metadata")  # all that Codex reads
BOOLEAN_KEYS = ("disable-model-invocation", "user-invocable")  # Copilot takes no `yes` for these
SWITCH_KEYS = (*BOOLEAN_KEYS, "background")
COPILOT_NAME = r"[A-Za-z0-9][A-Za-z0-9_.: -]*"
CHOICE_KEYS: Mapping[str, tuple[str, ...]] = {
    "effort": ("low", "medium", "high", "xhigh", "max"),
    "context": ("fork",),
    "shell": ("bash", "powershell"),
}
TEXT_KEYS = ("when_to_use", "argument-hint", "model", "agent")
# Every key that some agent documents.
KNOWN_KEYS = (
    *SPEC_KEYS,
    *SWITCH_KEYS,
    *CHOICE_KEYS,
    *TEXT_KEYS,
    *("arguments", "disallowed-tools", "paths", "globs", "hooks"),
)


class Effect(NamedTuple):
    """The effect of a flaw on some agents.

    A `shadowed` skill still works in some form. `advice` is only for those who target the agents.
    """

    harm: Literal["lost", "garbled", "shadowed", "advice"]
    agents: frozenset[str]
    how: str


def _lost(agents: str, how: str = "skip the skill") -> Effect:
    return Effect("lost", frozenset(agents.split()), how)


def _garbled(agents: str, how: str) -> Effect:
    return Effect("garbled", frozenset(agents.split()), how)


def _advice(agents: str, how: str) -> Effect:
    return Effect("advice", frozenset(agents.split()), how)


_ALL = " ".join(AGENTS)
_REFUSED = _lost("claude-ai spec", "refuse it")

FLAWS: Mapping[str, tuple[Effect, ...]] = {
    # The file
    "bom": (_lost("codex"), _REFUSED),
    "blank-after-opening": (_advice("gemini", "skip the skill in older versions"),),
    "blank-after-closing": (_advice("gemini", "load an empty body in older versions"),),
    "linked-file": (_lost("codex"),),
    "too-deep": (_lost("claude-code gemini", "not find it"),),
    "beyond-codex": (_lost("codex", "not find it"),),
    "reserved-folder": (_lost("claude-code"),),
    # The frontmatter
    "no-frontmatter": (
        _lost("codex gemini opencode copilot cursor"),
        _garbled("claude-code", "list a line of the body"),
        _REFUSED,
    ),
    "repeated-codex-key": (_lost("codex opencode copilot"), _REFUSED),
    "conflicting-codex-key": (
        _lost("codex opencode copilot"),
        _garbled("claude-code gemini", "drop the first value"),
        _REFUSED,
    ),
    "repeated-key": (_lost("opencode copilot"), _REFUSED),
    "conflicting-key": (
        _lost("opencode copilot"),
        _garbled("claude-code gemini", "drop the first value"),
        _REFUSED,
    ),
    "text-lost": (_garbled(_ALL, "never see it"),),
    "foreign-key": (_REFUSED,),
    "hint-not-text": (_lost("copilot"),),
    "switch-not-boolean": (_lost("copilot"),),
    "tools-not-text": (_lost("copilot"), _lost("spec", "refuse it")),
    "metadata-not-mapping": (_lost("codex"), _REFUSED),
    "not-to-the-letter": (_lost("spec", "refuse it"),),
    "long-compatibility": (_REFUSED,),
    "unknown-value": (_garbled("claude-code", "ignore it"),),
    "no-name": (_lost("gemini opencode cursor"), _REFUSED),
    "name-not-text": (_lost("gemini opencode copilot cursor"), _REFUSED),
    "long-name": (_lost("codex copilot"), _REFUSED),
    "odd-name": (_garbled("cursor", "not take that name"), _REFUSED),
    "odd-character": (_lost("copilot"), _garbled("cursor", "not take that name"), _REFUSED),
    "other-name": (
        _garbled("claude-code", "go by the folder"),
        _lost("spec", "refuse it"),
        _advice(
            "codex gemini opencode copilot cursor claude-ai", "not know it by the folder's name"
        ),
    ),
    "reserved-word": (_lost("claude-ai", "refuse it"),),
    "same-name": (
        _lost("gemini opencode copilot", "keep only one"),
        _garbled("codex", "call neither"),
    ),
    "same-name-nested": (_garbled("codex opencode", "mix them up"),),
    "no-description": (
        _lost("codex gemini opencode cursor", "not list the skill"),
        _garbled("claude-code copilot", "list a line of the body"),
        _REFUSED,
    ),
    "long-description": (_lost("copilot"), _garbled("codex", "cut it at 1,024"), _REFUSED),
    "long-listing": (_garbled("claude-code", "cut it at 1,536"),),
    # From the source of VS Code at 004b38b6. Copilot CLI keeps a tag.
    "tag": (_garbled("copilot", "remove it in VS Code"), _lost("claude-ai", "refuse it")),
    "angle-bracket": (_lost("claude-ai", "refuse it"),),
    # Invocation
    "never-invocable": (_lost("claude-code copilot", "let nobody start it"),),
    "open-in-codex": (_advice("codex", "still start it unasked"),),
    "closed-in-codex": (_garbled("codex", "never start it unasked, unlike the other agents"),),
    "bad-openai-yaml": (_garbled("codex", "ignore the file, its policy included"),),
    # The body
    "argument": (_garbled("claude-code", "put a word of the skill's arguments in its place"),),
    "command": (_garbled("claude-code", "run it, and give up on the skill if it fails"),),
    "unset-variable": (_garbled("claude-code", "leave it as it is"),),
    "side-effect": (_advice("claude-code", "act on it"),),
    "claude-syntax": (
        _advice("codex gemini opencode copilot cursor claude-ai", "pass it on as plain text"),
    ),
    "long-plugin-body": (_garbled("codex", "cut it at 8,000 bytes"),),
    "long-body": (_advice("spec", "advise against it"),),
}


def loses(agent: Agent, flaw: str) -> bool:
    """Whether a skill with this flaw never reaches the agent's model."""
    return any(effect.harm == "lost" and agent.id in effect.agents for effect in FLAWS[flaw])
