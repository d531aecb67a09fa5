"""The variables that Claude Code fills in, and where.

These facts rest on runs of version 2.1.358, and on its documentation of August 2026.
"""

from skill_evals.model.agents import Effect
from skill_evals.model.grants import CLAUDE_CODE

SKILL_DIR = "CLAUDE_SKILL_DIR"
PLUGIN_ROOT = "CLAUDE_PLUGIN_ROOT"
PLUGIN_DATA = "CLAUDE_PLUGIN_DATA"
PROJECT_DIR = "CLAUDE_PROJECT_DIR"

# Replaced in a SKILL.md, and only when written as `${NAME}`. The agent's shell has none of them.
IN_BODY = (SKILL_DIR, PLUGIN_ROOT, PLUGIN_DATA, PROJECT_DIR, "CLAUDE_SESSION_ID")
# In a hook's environment. For a skill that is in no plugin, the plugin's root is its own folder.
IN_SKILL_HOOKS = (PLUGIN_ROOT, PROJECT_DIR)
IN_PLUGIN_HOOKS = (*IN_SKILL_HOOKS, PLUGIN_DATA)

# Names that sound as if an agent set them. Any other may be the user's own, or a setting.
AGENT_LIKE = (
    r"CLAUDE_(?:SKILLS?|PLUGIN(?!_OPTION_)|PROJECT|SESSION|TOOL|FILE|WORKSPACE|WORKING)(?:_\w+)?"
    r"|CLAUDE_(?:BASE_DIR|USER_PROMPT)"
)
# The same in a command that no model reads first, and so none fills in.
AGENT_LIKE_UNATTENDED = (
    rf"{AGENT_LIKE}|SKILL_(?:DIR|ROOT|PATH)|TOOL_(?:NAME|INPUT|OUTPUT|RESULT)(?:_\w+)?"
)

EMPTY_IN_SHELL = (Effect("garbled", CLAUDE_CODE, "leave it to the shell, where it is empty"),)
EMPTY_IN_HOOK = (Effect("garbled", CLAUDE_CODE, "run the hook without its value"),)
