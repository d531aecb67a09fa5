"""Gemini CLI."""

import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

from dotenv import dotenv_values

from skill_evals.harness.adapters.program import CodingAgent, Json
from skill_evals.harness.mocks.policy import CallDecision
from skill_evals.harness.transcript import ToolCall, Usage
from skill_evals.suites.mocks import as_text

_LOG_IN_FILES = ("oauth_creds.json", "google_accounts.json", "gemini-credentials.json")
_REPORT_TOOL = "complete_task"  # the only way for a sub-agent to finish
_BUILT_IN_SKILLS = ("skill-creator", "antigravity-support")


class Gemini(CodingAgent):
    """Gemini CLI. It has only the tools that are listed, and may use those unasked."""

    title = "Gemini CLI"
    program = "gemini"
    install = "Install it with `npm install -g @google/gemini-cli`, or choose `--agent`."
    log_in = "Run `gemini` and log in, or set GEMINI_API_KEY."
    skills_dir = ".gemini/skills"
    tools: ClassVar = {
        "activate_skill": "skill",
        "read_file": "read",
        "write_file": "write",
        "replace": "edit",
        "glob": "glob",
        "grep_search": "grep",
        "list_directory": "glob",
        "web_fetch": "web_fetch",
        "google_web_search": "web_search",
        "invoke_agent": "agent",
        "run_shell_command": "bash",
    }
    variables = "GEMINI_API_* GEMINI_MODEL GOOGLE_* DBUS_SESSION_BUS_ADDRESS"
    prompt_event = "BeforeAgent"
    tool_event = "BeforeTool"

    def prepare(self) -> None:
        super().prepare()
        self._sent: dict[int, Json] = {}  # each call's input, as our reply left it
        ours = {skill.declared_name for skill in self.config.skills}
        settings = {
            "security": {"auth": self._log_in()},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False, "maxAttempts": 2},
            "skills": {"disabled": [name for name in _BUILT_IN_SKILLS if name not in ours]},
            "tools": {"core": [*self.offered_tools(), _REPORT_TOOL] if self.config.tools else []},
            "context": {"fileFiltering": {"respectGitIgnore": False}},  # the skills are ignored
            "hooks": self.hooks("AfterTool", per_second=1000),
        }
        self.put_json(".gemini/settings.json", settings)
        self.put_instructions(".gemini/GEMINI.md")
        self.env |= dict.fromkeys(("GEMINI_CLI_TRUST_WORKSPACE", "GEMINI_CLI_NO_RELAUNCH"), "true")

    def _log_in(self) -> Json:
        home = os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~")
        folder = os.path.join(home, ".gemini")
        for name in _LOG_IN_FILES:
            self.sandbox.link(f".gemini/{name}", os.path.join(folder, name))
        self.read_user_json(os.path.join(folder, _LOG_IN_FILES[0]))
        for path in filter(os.path.isfile, (os.path.join(f, ".env") for f in (folder, home))):
            with open(path, encoding="utf-8", errors="replace") as file:
                pairs = dotenv_values(stream=file, interpolate=False)
            variables = {name: value for name, value in pairs.items() if value is not None}
            self.env = self.forwarded_env(variables) | self.env
        settings = self.read_user_json(os.path.join(folder, "settings.json"))
        auth: Json = (settings.get("security") or {}).get("auth") or {}
        if "GEMINI_API_KEY" in self.env:
            auth.setdefault("selectedType", "gemini-api-key")
        if auth.get("selectedType") != "gemini-api-key":
            self.sandbox.link(".config/gcloud")
        self.sandbox.link("Library/Keychains")
        return auth

    def command(self) -> Sequence[str]:
        options = {"--model": self.config.agent.model, "--resume": self.session}
        given = (f"{flag}={value}" for flag, value in options.items() if value)
        return ["--output-format=stream-json", "--approval-mode=yolo", *given]

    def read(self, event: Json) -> None:
        kind = event.get("type")
        if kind == "init":
            self.session = event["session_id"]
            self.log.transcript.model = event["model"]
        elif kind == "message" and event["role"] == "assistant":
            self.log.said(event["content"], is_piece=True)
        elif kind == "tool_use":
            if not self.log.is_mid_round:
                self.count_round()
            self.log.called(event["tool_id"], event["tool_name"], event["parameters"])
        elif kind == "tool_result" and (call := self.log.find(event["tool_id"])):
            self.log.end_round()
            error = event.get("error") or {}
            call.refused |= error.get("type") in ("tool_not_registered", "path_not_in_workspace")
            output = error.get("message") or event.get("output") or ""
            self.returned(call, output, bool(error), ran=not error or id(call) in self.decided)
        elif kind == "result":
            stats = event.get("stats") or {}
            used = Usage(stats.get("input_tokens"), stats.get("output_tokens"))
            self.log.transcript.usage += used
            self.has_answered = event["status"] == "success"
            if not self.has_answered:
                self.failure = (event.get("error") or {}).get("message", ""), None

    def check_exit(self, status: int, stderr: str) -> None:
        """Recover the HTTP status first, which it exits with modulo 256."""
        if self.failure and 400 <= status + 256 < 512:
            self.failure = self.failure[0], status + 256
        super().check_exit(status, stderr)

    def read_session_log(self) -> None:
        """Record the tokens of a turn that was cut short, which only the session's file has."""
        if self.has_answered:
            return
        replies = {}
        for path in Path(self.sandbox.home).glob(".gemini/tmp/*/chats/*.jsonl"):
            for line in path.read_text(encoding="utf-8", errors="replace").split("\n"):
                with suppress(ValueError, LookupError, TypeError):
                    entry = json.loads(line)
                    tokens = entry["tokens"]
                    replies[entry["id"]] = Usage(tokens["input"], tokens["output"])
        self.log.transcript.usage = sum(replies.values(), Usage())

    def on_hook_event(self, event: Json) -> Json:
        if event.get("tool_name") == _REPORT_TOOL:
            if event["hook_event_name"] == self.tool_event:
                self.log.reported(_report(event["tool_input"]))
            return {}
        if event.get("hook_event_name") == "AfterTool":
            self._read_result(event)
        return super().on_hook_event(event)

    def _read_result(self, event: Json) -> None:
        """Record what the model got. The stream has what a person is shown, often nothing."""
        running = [call for call in self._open_calls(event) if id(call) in self.decided]
        same = (call for call in running if self._sent[id(call)] == event["tool_input"])
        if not (call := next(same, running[0] if len(running) == 1 else None)):
            return
        response = event["tool_response"]
        output = _text(response.get("llmContent"))
        failed = bool(response.get("error"))
        if call.tool == "bash":
            failed |= bool(re.search(r"(?m)^Exit Code: [1-9]", output[-300:]))
        if call.tool in ("bash", "skill") and isinstance(response.get("returnDisplay"), str):
            output = response["returnDisplay"]
        self.returned(call, output, failed)

    def _open_calls(self, event: Json) -> list[ToolCall]:
        """The calls that an event may be about, since the hook gets no id."""
        calls = self.log.transcript.calls
        return [call for call in calls if call.native == event["tool_name"] and call.output is None]

    def hooked_call(self, event: Json) -> ToolCall:
        """Find the call among those that the stream has named, which a sub-agent's are not."""
        waiting = [call for call in self._open_calls(event) if id(call) not in self.decided]
        has_subagent = any(
            call.tool == "agent" and call.output is None and id(call) in self.decided
            for call in self.log.transcript.calls
        )
        same = [call for call in waiting if call.input == event["tool_input"]]
        if same or (waiting and not has_subagent):
            return (same or waiting)[0]
        inner = {"tool_use_id": f"inner-{len(self.decided)}", "agent_id": has_subagent}
        return super().hooked_call(event | inner)

    def reply(self, call: ToolCall, decision: CallDecision) -> Json:
        self._sent[id(call)] = call.input | (decision.changes or {})
        if decision.deny:
            return {"decision": "deny", "reason": decision.deny}
        return {"hookSpecificOutput": {"tool_input": decision.changes}} if decision.changes else {}


def _text(content: object) -> str:
    """A tool's result, which is a text, a part or a list of parts."""
    if isinstance(content, list):
        return "\n".join(map(_text, content))
    if isinstance(content, dict):
        return str(content.get("text", "[not text]"))
    return str(content or "")


def _report(arguments: object) -> str:
    """A sub-agent's result, out of the objects of one key that it comes in."""
    while isinstance(arguments, dict) and len(arguments) == 1:
        [arguments] = arguments.values()
    return as_text(arguments)
