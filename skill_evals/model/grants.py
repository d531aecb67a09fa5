"""What Claude Code makes of `allowed-tools`, and which commands need no grant.

These facts rest on runs of version 2.1.358, and on its documentation of August 2026.
"""

from collections.abc import Mapping

from skill_evals.model.agents import Effect

CLAUDE_CODE = frozenset({"claude-code"})

# With those of earlier versions. New tools keep coming, so only a near miss of these is a fault.
TOOLS = (
    *("Agent", "Artifact", "AskUserQuestion", "Bash", "BashOutput", "CronCreate", "CronDelete"),
    *("CronList", "Edit", "EndConversation", "EnterPlanMode", "EnterWorktree", "ExitPlanMode"),
    *("ExitWorktree", "Glob", "Grep", "KillBash", "KillShell", "ListAgents", "LS", "LSP"),
    *("ListMcpResourcesTool", "Monitor", "MultiEdit", "NotebookEdit", "NotebookRead"),
    *("PowerShell", "PushNotification", "Read", "ReadMcpResourceTool", "RemoteTrigger"),
    *("ReportFindings", "ScheduleWakeup", "SendMessage", "SendUserFile", "Skill", "SlashCommand"),
    *("Task", "TaskCreate", "TaskGet", "TaskList", "TaskOutput", "TaskStop", "TaskUpdate"),
    *("TodoRead", "TodoWrite", "ToolSearch", "WebFetch", "WebSearch", "Workflow", "Write"),
)
# A path after one of these tools is never consulted. The value is the tool that takes it.
PATH_RULE_OF: Mapping[str, str] = dict.fromkeys(("Write", "MultiEdit", "NotebookEdit"), "Edit")

# What stands before a command, and is passed over when it is matched.
WRAPPERS = frozenset({"timeout", "time", "nice", "nohup", "stdbuf", "command", "builtin", "xargs"})
# Programs that only read, at least in some forms. The list errs on the side of silence.
_READERS = """
    [ [[ : alias arch base64 basename cal cat cd cksum cmp column comm cut date df diff dirname du
    echo exit expand expr false fd fdfind file find fmt fold free getconf grep egrep fgrep groups
    head help hexdump history hostname id ifconfig info ip jq locale ls lsof man md5sum netstat nl
    nproc numfmt od paste pgrep pr printf ps pwd readlink realpath rev rg sed seq sha1sum sha256sum
    sleep sort ss stat strings tac tail test tput tr tree true tsort type uname unexpand uniq uptime
    wc which whoami
"""
READ_ONLY = frozenset(_READERS.split())
READ_ONLY_FORMS = (
    *("docker ps", "docker images", "docker logs", "docker inspect", "claude --version"),
    *("node --version", "node -v", "python --version", "python3 --version"),
)
# git has too many forms that only read, so these are the ones that do not.
_GIT_WRITERS = "add checkout clone commit fetch init merge pull push rebase reset restore switch"
GIT_WRITERS = frozenset(_GIT_WRITERS.split())

GRANTS_NOTHING = (Effect("garbled", CLAUDE_CODE, "grant nothing by it"),)
GRANTS_ALL = (Effect("garbled", CLAUDE_CODE, "approve every use of the tool without asking"),)
AGENT_LACKS_TOOL = (Effect("garbled", CLAUDE_CODE, "start the agent without the tool"),)
NOT_GRANTED = (
    Effect("garbled", CLAUDE_CODE, "not load the skill, unless the user's settings allow it"),
)


def plugin_server(plugin: str, server: str) -> str:
    """What stands between `mcp__` and `__` in the names of a plugin's own MCP tools."""
    return server_name(f"plugin_{plugin}_{server}")


def server_name(server: str) -> str:
    """An MCP server's name, as it is spelt in those of its tools."""
    return "".join(c if c == "-" or (c.isascii() and c.isalnum()) else "_" for c in server)
