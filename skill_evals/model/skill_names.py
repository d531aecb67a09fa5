"""Names that a repository may use without defining them, and where agents' settings name skills."""

from typing import NamedTuple


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Claude Code's are those that 2.1.358 announces at its start, and the interactive ones of its
# documentation. The others' are the skills that they were seen to list, and their usual commands.
BUILT_IN = _names(
    """
    add-dir agents auto-mode-setup autocompact autofix-pr batch branch btw bug chrome claude-api
    claude-code-guide claude-in-chrome clear code-review color compact config context copy cost
    dataviz debug deep-research design-sync diff doctor effort exit export extra-usage fast
    feedback fewer-permission-prompts focus fork general-purpose goal heapdump help hooks ide init
    insights install-github-app install-slack-app keybindings keybindings-help list-agents login
    logout loop mcp memory model output-style permissions plan plugin plugin-authoring plugins
    pr-comments privacy-settings recap release-notes reload-plugins reload-skills remote-control
    remote-env rename resume review rewind run run-skill-generator sandbox schedule
    security-review simplify skills stats status statusline statusline-setup tasks
    team-onboarding terminal-setup theme update-config upgrade usage verify workflow-authoring
    approvals imagegen mention new openai-docs plugin-creator quit skill-creator skill-installer
    antigravity-support customize-opencode create-rule create-skill create-subagent
    """
)
# Catalogs so widely installed that other skills take them for granted: anthropics/skills and
# obra/superpowers.
WELL_KNOWN = _names(
    """
    algorithmic-art brand-guidelines canvas-design doc-coauthoring docx frontend-design
    internal-comms mcp-builder pdf pptx slack-gif-creator theme-factory web-artifacts-builder
    webapp-testing xlsx
    brainstorming dispatching-parallel-agents executing-plans finishing-a-development-branch
    receiving-code-review requesting-code-review subagent-driven-development systematic-debugging
    test-driven-development using-git-worktrees using-superpowers verification-before-completion
    writing-plans writing-skills
    """
)
# What else is called by name lies in these folders, a file or a folder each.
COMMAND_FOLDERS = _names("agent agents command commands prompts workflows output-styles")


class SkillSetting(NamedTuple):
    """A setting that names skills, as the items or the keys of the value at `keys`.

    `file` is the end of its file's path. With `in_rules`, the items are permission rules such as
    `Skill(name)`. With `turns_off`, it is as likely to be meant for somebody else's skill.
    """

    agent: str
    file: str
    keys: tuple[str, ...]
    loss: str
    in_rules: bool = False
    turns_off: bool = False


_CLAUDE = ".claude/settings.json"
SKILL_SETTINGS = (
    SkillSetting("claude-code", _CLAUDE, ("permissions", "allow"), "allows nothing", True),
    SkillSetting("claude-code", _CLAUDE, ("permissions", "ask"), "asks about nothing", True, True),
    SkillSetting("claude-code", _CLAUDE, ("permissions", "deny"), "denies nothing", True, True),
    SkillSetting("claude-code", _CLAUDE, ("skillOverrides",), "overrides nothing", turns_off=True),
    SkillSetting(
        "gemini", ".gemini/settings.json", ("skills", "disabled"), "turns off nothing", False, True
    ),
    SkillSetting(
        "opencode", "opencode.json", ("permission", "skill"), "decides nothing", turns_off=True
    ),
)
# What Claude Code 2.1.358 was seen to do about a name that no skill has.
UNKNOWN_IN_TEXT = "an agent that follows this finds no such skill"
UNKNOWN_IN_SUBAGENT = "Claude Code starts the sub-agent without it, and says nothing"

# Patterns for what tells that a folder, or a line of a skill, is meant for one agent.
AGENT_WORDS = (
    *("claude", "codex", "gemini", "opencode", "copilot", "cursor", "windsurf", "kiro", "cline"),
    *("antigravity", "anthropic", "openai", "chatgpt", "qwen", "trae", "qoder", "codebuddy"),
)
AGENT_TERMS = (
    r"\$ARGUMENTS|\$\{?CLAUDE_\w+|!`|\bmcp__|\b[Ss]ub-?agents?\b",
    r"\b(?:AskUserQuestion|TodoWrite|TaskCreate|WebFetch|WebSearch|E(?:nter|xit)PlanMode)\b",
    r"\b(?:P(?:re|ost)ToolUse|SessionStart|UserPromptSubmit)\b",
    r"\b(?:Task|Agent|Skill|Read|Write|Edit|Bash|Grep|Glob)(?:`? tool|\()",
    r"\b(?:apply_patch|update_plan|request_user_input|spawn_agent|exec_command|ask_user)\b",
    r"\b(?:run_shell_command|read_file|write_file|activate_skill|write_todos|web_fetch)\b",
)
