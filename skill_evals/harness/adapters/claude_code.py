"""Claude Code: `claude -p`."""

import json
import os
import shlex
import sys
from collections.abc import Sequence
from typing import ClassVar

from skill_evals.harness.adapters.install import SkillCopy
from skill_evals.harness.adapters.program import CodingAgent, Json
from skill_evals.harness.bundle import Bundle
from skill_evals.harness.errors import over_budget
from skill_evals.harness.mocks.policy import CallDecision
from skill_evals.harness.process import Process
from skill_evals.harness.skill_hooks import without_hooks
from skill_evals.harness.transcript import ToolCall, Usage
from skill_evals.model.tools import GRANTS

_PLUGINS = ".claude/plugins-under-test"
_LOG_IN_COMMANDS = ("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport")
_LOG_IN_STATE = ("oauthAccount", "primaryApiKey", "customApiKeyResponses")
_CLOUDS = {"CLAUDE_CODE_USE_BEDROCK": ".aws", "CLAUDE_CODE_USE_VERTEX": ".config/gcloud"}
_GO_ON = "Output token limit hit"  # what it tells its model, which then continues in mid-word
_NO_SUCH_TOOL = "<tool_use_error>Error: No such tool available"
_QUIET = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY",
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS",  # it would read those above the temporary folder
    "DISABLE_AUTOUPDATER",
)


class ClaudeCode(CodingAgent):
    """Claude Code. A plugin's skill is installed as one, so that `plugin:skill` finds it."""

    title = "Claude Code"
    program = "claude"
    install = "Install it with `npm install -g @anthropic-ai/claude-code`, or choose `--agent`."
    log_in = "Run `claude` and log in, or set ANTHROPIC_API_KEY."
    skills_dir = ".claude/skills"
    reports_cost = True
    always_offers_shell = True
    reserved = (".mcp.json",)
    tools: ClassVar = {
        "Skill": "skill",
        "Bash": "bash",
        "Read": "read",
        "Write": "write",
        "Edit": "edit",
        "Glob": "glob",
        "Grep": "grep",
        "WebFetch": "web_fetch",
        "WebSearch": "web_search",
        "Agent": "agent",
    }
    variables = (
        "ANTHROPIC_* CLAUDE_CODE_OAUTH_TOKEN CLAUDE_CODE_USE_* CLAUDE_CODE_SKIP_*_AUTH "
        "CLAUDE_CODE_CLIENT_* CLAUDE_CODE_MAX_RETRIES CLOUD_ML_REGION VERTEX_REGION_*"
    )

    def prepare(self) -> None:
        self._plugins: dict[str, str] = {}
        self._refused: set[str] = set()
        # A skill's own hooks and inline commands pass no permission rule and no hook of ours.
        self._trusts_skills = self.has_shell and not self.config.watched
        super().prepare()
        for root, name in self._plugins.items():
            manifest = json.dumps({"name": name}).encode()
            self.sandbox.put(root, {".claude-plugin/plugin.json": manifest})
        offered = dict.fromkeys(["Skill", "Bash", *self.offered_tools()])
        self._tools = list(offered) if self.config.tools else []
        extra = [name for name in self._tools if self.tools[name] in GRANTS and name != "Bash"]
        rules = {"allow": ["Skill", "Edit(./**)", *extra], "ask": []}
        # When watched, only our hook grants the shell, so a skipped hook runs no command.
        if not self.config.watched:  # `ask` beats what a skill's `allowed-tools` grants
            rules["allow" if self.has_shell else "ask"].append("Bash")
        settings = self._log_in() | {
            "disableBundledSkills": True,
            "disableSkillShellExecution": not self._trusts_skills,
            "enabledPlugins": {"cc-plugin-plugin-authoring@builtin": False},
            "permissions": rules,
            "env": self.shell_variables(),
            "hooks": self.hooks("UserPromptExpansion", "SubagentStop"),
        }
        self._settings = self.put_json("settings.json", settings)
        self.env |= dict.fromkeys(_QUIET, "1") | {"ENABLE_CLAUDEAI_MCP_SERVERS": "false"}
        self.env.setdefault("CLAUDE_CODE_MAX_RETRIES", "4")

    def copy_of(self, skill: Bundle) -> SkillCopy:
        files = skill.files if self._trusts_skills else without_hooks(skill)
        if not skill.plugin:
            return super().copy_of(skill)._replace(files=files)
        root = os.path.join(self.sandbox.work, _PLUGINS, skill.plugin)
        self._plugins[root] = skill.plugin
        return SkillCopy(skill, os.path.join(root, "skills", skill.name), files, root)

    def _log_in(self) -> Json:
        """The log-in's settings. Credentials stay in place, so a renewed token is not lost."""
        home = os.path.expanduser("~")
        moved = os.environ.get("CLAUDE_CONFIG_DIR")
        folder = os.path.abspath(moved or os.path.join(home, ".claude"))
        self.read_user_json(os.path.join(folder, ".credentials.json"))
        # The name of the keychain's entry depends on whether a folder is given.
        names_folder = moved or sys.platform != "darwin"
        self.env["CLAUDE_SECURESTORAGE_CONFIG_DIR"] = folder if names_folder else ""
        self.sandbox.link("Library/Keychains")
        state = self.read_user_json(os.path.join(moved or home, ".claude.json"))
        self.put_json(".claude.json", {key: state[key] for key in _LOG_IN_STATE if key in state})
        settings = self.read_user_json(os.path.join(folder, "settings.json"))
        given = {**os.environ, **(settings.get("env") or {})}
        clouds = [cloud_dir for switch, cloud_dir in _CLOUDS.items() if given.get(switch)]
        self.env |= self.forwarded_env(given, "AWS_* GOOGLE_* GCLOUD_*" if clouds else "")
        for cloud_dir in clouds:
            self.sandbox.link(cloud_dir)
        at_home = f"export HOME={shlex.quote(home)}; "
        return {key: at_home + str(settings[key]) for key in _LOG_IN_COMMANDS if settings.get(key)}

    def invocation(self, skill: Bundle, text: str) -> str:
        if not skill.user_invocable or " " in skill.name:
            return super().invocation(skill, text)
        return f"/{f'{skill.plugin}:' if skill.plugin else ''}{skill.name} {text}"

    def command(self) -> Sequence[str]:
        self._earlier_usage = self.log.transcript.usage
        self._messages: dict[str, Usage] = {}
        self._is_cut_off = False
        config = self.config
        options = {
            "--output-format": "stream-json",
            "--setting-sources": "project",
            "--settings": self._settings,
            "--permission-mode": "dontAsk",
            "--model": config.agent.model,
            "--resume": self.session,
            "--max-turns": config.max_turns if config.ends_at_max_turns else "",
            "--append-system-prompt": config.instructions,
            "--max-budget-usd": f"{max(config.max_cost, 0.0001):.4f}" if config.max_cost else "",
        }
        return [
            *("-p", "--verbose", "--strict-mcp-config", "--tools", ",".join(self._tools)),
            *(f"{flag}={value}" for flag, value in options.items() if value),
            *(f"--plugin-dir={root}" for root in self._plugins),
        ]

    def read(self, event: Json) -> None:
        kind = event.get("subtype") if event.get("type") == "system" else event.get("type")
        is_own = not event.get("parent_tool_use_id")
        if kind == "init":
            self.session = event["session_id"]
            self.log.transcript.model = event["model"]
        elif kind == "api_retry":
            self.last_retry = str(event.get("error")), event.get("error_status")
            if event.get("error_status") == 401 and event.get("attempt", 0) > 1:
                raise self.classify(*self.last_retry)  # once may be a token that needs renewing
        elif kind == "permission_denied":
            self._refused.add(event["tool_use_id"])
            call = self.log.find(event["tool_use_id"])
            if self.config.watched and call and id(call) not in self.decided:
                raise self.hook_error("it skipped our hook, so the call was blocked")
        elif kind == "assistant" and not event.get("error"):
            self._read_message(event["message"], is_own)
        elif kind == "user" and isinstance(event["message"]["content"], list):
            blocks = event["message"]["content"]
            self._is_cut_off |= is_own and any(_GO_ON in block.get("text", "") for block in blocks)
            self._read_tool_results(blocks)
        elif kind == "result":
            self._read_result_event(event)

    def _read_message(self, message: Json, is_own: bool) -> None:
        self.last_retry = None
        is_new = message["id"] not in self._messages
        self._messages[message["id"]] = _usage(message.get("usage") or {})
        self.log.transcript.usage = sum(self._messages.values(), self._earlier_usage)
        ends_round = is_own and is_new and self.log.is_mid_round
        if ends_round:
            self.log.end_round()
        for block in message["content"]:
            if block["type"] == "text" and is_own:
                self.log.said(block["text"], is_piece=self._is_cut_off or not is_new)
                self._is_cut_off = False
            elif block["type"] == "tool_use":
                self.log.called(block["id"], block["name"], block["input"], by_subagent=not is_own)
        if ends_round:
            self.count_round()

    def _read_tool_results(self, blocks: list[Json]) -> None:
        for block in blocks:
            if call := self.log.find(block.get("tool_use_id", "")):
                text = block.get("content") or ""
                if not isinstance(text, str):
                    text = "\n".join(part.get("text", f"[{part['type']}]") for part in text)
                is_refused = block["tool_use_id"] in self._refused or text.startswith(_NO_SUCH_TOOL)
                call.refused |= is_refused and call.action == "allow"
                ran = not (call.refused or text.startswith("<tool_use_error>"))
                self.returned(call, text, bool(block.get("is_error")), ran)

    def _read_result_event(self, event: Json) -> None:
        self._read_usage(event)
        if event.get("subtype") == "error_max_budget_usd":
            raise over_budget()
        if event.get("subtype") == "error_max_turns":
            self.end_at_limit()
        if event.get("is_error"):  # even where `subtype` says success
            text = event.get("result") or " ".join(event.get("errors") or [event["subtype"]])
            self.failure = text, event.get("api_error_status")
        elif not event.get("modelUsage", True):  # it took the prompt for a command of its own
            self.failure = f"the prompt never reached the model. {event.get('result', '')}", None
        self.has_answered = True

    def _read_usage(self, event: Json) -> None:
        """Take the usage of the whole conversation, sub-agents and forked skills included."""
        models = (event.get("modelUsage") or {}).values()
        kinds = ("inputTokens", "cacheCreationInputTokens", "cacheReadInputTokens")
        self.log.transcript.usage = Usage(
            sum(model.get(kind, 0) for model in models for kind in kinds),
            sum(model.get("outputTokens", 0) for model in models),
            round(event["total_cost_usd"], 8) if "total_cost_usd" in event else None,
        )

    def drain_usage(self, process: Process) -> None:
        """Read the cost from its last event, which an interrupt still brings."""
        for line in process.interrupt():
            if '"total_cost_usd"' in line and line.endswith("}"):
                self._read_usage(json.loads(line))

    def on_hook_event(self, event: Json) -> Json:
        if event.get("hook_event_name") == "UserPromptExpansion":  # the stream does not show it
            self.log.loaded(str(event.get("command_name")))
        return super().on_hook_event(event)

    def reply(self, call: ToolCall, decision: CallDecision) -> Json:
        if call.tool == "bash" and decision == CallDecision():
            decision = CallDecision(changes=call.input)
        return super().reply(call, decision)


def _usage(data: Json) -> Usage:
    kinds = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    return Usage(sum(data.get(kind) or 0 for kind in kinds), data.get("output_tokens") or 0)
