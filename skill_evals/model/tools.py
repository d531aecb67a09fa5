"""One name for each kind of tool, and the other spellings that a case file may use for it."""

import re

from skill_evals.util.text import misspelt

_ALIASES = {
    "bash": "shell sh terminal command run_shell_command exec_command shell_command "
    "command_execution execute_command run_command powershell",
    "read": "read_file read_many_files view view_image",
    "write": "write_file create_file create",
    "edit": "replace multiedit edit_file str_replace apply_patch patch file_change notebookedit",
    "glob": "ls list list_directory list_dir find_files",
    "grep": "grep_search search_file_content search",
    "skill": "activate_skill",
    "web_fetch": "fetch",
    "web_search": "google_web_search",
    "agent": "task invoke_agent spawn_agent",
    "todo": "todowrite write_todos update_plan todo_list",
}
NAMES = tuple(_ALIASES)

# The value of `--allow` that each of these tools needs.
GRANTS = {"bash": "shell", "web_fetch": "web", "web_search": "web", "agent": "agents"}


def _normalized(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).lower()


_BY_ALIAS = {
    _normalized(alias): name for name in NAMES for alias in (name, *_ALIASES[name].split())
}


def tool_name(spelling: str) -> str:
    """The common name. An unknown tool keeps its own, in lower case."""
    return _BY_ALIAS.get(_normalized(spelling), spelling.strip().lower())


def misspelt_tool(spelling: str) -> str | None:
    """The tool that an unknown name is a slip for. Agents have more tools than are known here."""
    return None if tool_name(spelling) in NAMES else misspelt(spelling, NAMES)
