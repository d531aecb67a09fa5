"""The hooks of Claude Code: their events and handlers, and what becomes of a malformed one.

These facts rest on runs of version 2.1.358, and on its documentation of August 2026.
"""

from collections.abc import Mapping

from skill_evals.model.agents import Effect
from skill_evals.model.grants import CLAUDE_CODE

# A malformed hook of these events takes all the others with it, lest a guard be skipped.
GUARD_EVENTS = ("PreToolUse", "PermissionRequest")
# Their matcher is held against a tool's name, and only they evaluate `if`.
TOOL_EVENTS = (*GUARD_EVENTS, "PostToolUse", "PostToolUseFailure", "PermissionDenied")
EVENTS = (
    *TOOL_EVENTS,
    *("SessionStart", "SessionEnd", "Setup", "InstructionsLoaded", "UserPromptSubmit"),
    *("UserPromptExpansion", "MessageDisplay", "PostToolBatch", "Notification", "SubagentStart"),
    *("SubagentStop", "TaskCreated", "TaskCompleted", "Stop", "StopFailure", "TeammateIdle"),
    *("ConfigChange", "CwdChanged", "DirectoryAdded", "FileChanged", "WorktreeCreate"),
    *("WorktreeRemove", "PreCompact", "PostCompact", "Elicitation", "ElicitationResult"),
)

# By a handler's `type`, the keys that must hold text.
REQUIRED_KEYS: Mapping[str, tuple[str, ...]] = {
    "command": ("command",),
    "http": ("url",),
    "mcp_tool": ("server", "tool"),
    "prompt": ("prompt",),
    "agent": ("prompt",),
}
# The other keys whose type is checked: those of any handler, and those of a command.
COMMON_KEYS: Mapping[str, type] = {"if": str, "statusMessage": str, "once": bool}
COMMAND_KEYS: Mapping[str, type] = {"async": bool, "asyncRewake": bool, "args": list}
SHELLS = ("bash", "powershell")

DEFAULT_FILE = ("hooks", "hooks.json")

HOOK_SKIPPED = (Effect("garbled", CLAUDE_CODE, "never run this hook"),)
HOOK_DROPPED = (Effect("lost", CLAUDE_CODE, "drop this hook"),)
FILE_DROPPED = (Effect("lost", CLAUDE_CODE, "run none of these hooks"),)
SKILL_DISARMED = (
    Effect("lost", CLAUDE_CODE, "run none of the skill's hooks, and ignore its `allowed-tools`"),
)
PLUGIN_DROPPED = (Effect("lost", CLAUDE_CODE, "load nothing of the plugin, not even its skills"),)
