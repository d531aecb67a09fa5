"""opencode: `opencode run`. Its hook is a plugin, `mocks/plugin.js`."""

import json
import os
import re
import shutil
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

from skill_evals.harness.adapters.program import CodingAgent, Json
from skill_evals.harness.mocks.policy import CallDecision
from skill_evals.harness.process import Process
from skill_evals.harness.transcript import ToolCall, Usage
from skill_evals.util.secrets import secrets_in

_PLUGIN = Path(__file__).parent.parent / "mocks" / "plugin.js"
_LOG_IN = ("provider", "model", "enabled_providers", "disabled_providers")
_OFF = ("AUTOUPDATE", "LSP_DOWNLOAD", "EXTERNAL_SKILLS", "CLAUDE_CODE")
_USAGE_SECONDS = 2
_MAX_RETRIES = 2  # left alone, it retries in silence for ever


class Opencode(CodingAgent):
    """opencode. It serves many providers, so every `*_API_KEY` is passed on."""

    title = "opencode"
    program = "opencode"
    install = "Install it with `npm install -g opencode-ai`, or choose `--agent`."
    log_in = "Run `opencode auth login`, or set the provider's key."
    skills_dir = ".opencode/skills"
    reports_cost = True
    reserved = ("opencode.json", "opencode.jsonc")
    tools: ClassVar = {
        "skill": "skill",
        "read": "read",
        "write": "write",
        "edit": "edit",
        "glob": "glob",
        "grep": "grep",
        "list": "glob",
        "webfetch": "web_fetch",
        "websearch": "web_search",
        "task": "agent",
        "todowrite": "todo",
        "bash": "bash",
    }
    variables = (
        "*_API_KEY ANTHROPIC_* OPENAI_* AZURE_RESOURCE_NAME OPENCODE_DISABLE_* OPENCODE_MODELS_* "
        "OPENCODE_AUTH_CONTENT npm_config_*"
    )

    def prepare(self) -> None:
        super().prepare()
        self._is_mid_step = False
        control = self.sandbox.control
        permission: Json = {"*": "deny"}
        if self.config.tools:
            permission |= dict.fromkeys(self.offered_tools(), "allow")
            permission["skill"] = {"*": "allow", "customize-opencode": "deny"}
            permission["external_directory"] = {"*": "deny", f"{control}/*": "allow"}
        settings: Json = self._log_in() | {
            "share": "disabled",
            "snapshot": False,
            "permission": permission,
            "plugin": [Path(shutil.copy(_PLUGIN, control)).as_uri()],
        }
        self.put_json(".config/opencode/opencode.json", settings)
        self.put_instructions(".config/opencode/AGENTS.md")
        self.env |= {f"OPENCODE_DISABLE_{name}": "1" for name in _OFF}
        if "web" in self.config.allow:  # without this, only its own provider has `websearch`
            self.env["OPENCODE_ENABLE_EXA"] = "1"
        self.log.transcript.model = self.config.agent.model or settings.get("model", "")

    def _log_in(self) -> Json:
        def xdg_path(kind: str, default: str, *names: str) -> str:
            top = os.environ.get(f"XDG_{kind}_HOME") or os.path.expanduser(f"~/{default}")
            return os.path.join(top, "opencode", *names)

        auth = xdg_path("DATA", ".local/share", "auth.json")
        for entry in self.read_user_json(auth).values():
            self.secrets += [str(dict(entry).get(key, "")) for key in ("access", "refresh")]
        self.sandbox.link(".local/share/opencode/auth.json", auth)
        self.sandbox.link(".cache/opencode", xdg_path("CACHE", ".cache"))  # providers' packages, rg
        folder = xdg_path("CONFIG", ".config")
        kept: Json = {}
        paths = [os.path.join(folder, name) for name in ("opencode.json", "opencode.jsonc")]
        for path in filter(None, (*paths, os.environ.get("OPENCODE_CONFIG"))):
            config = self.read_user_json(path)
            kept |= {key: config[key] for key in _LOG_IN if key in config}
        with suppress(ValueError, TypeError):
            config = json.loads(os.environ.get("OPENCODE_CONFIG_CONTENT", ""))
            kept |= {key: config[key] for key in _LOG_IN if key in config}

        def absolute_file(match: re.Match[str]) -> str:
            path = os.path.join(folder, os.path.expanduser(match[1]))
            if os.path.isfile(path):
                self.secrets.append(Path(path).read_text(encoding="utf-8", errors="replace"))
            return f"{{file:{json.dumps(path)[1:-1]}}}"

        def env_value(match: re.Match[str]) -> str:
            return json.dumps(os.environ.get(match[1], ""))[1:-1]

        text = re.sub(r"\{file:([^}]+)\}", absolute_file, json.dumps(kept, ensure_ascii=False))
        for name in os.environ.keys() & re.findall(r"\{env:(\w+)\}", text):
            self.env[name] = os.environ[name]
        self.secrets += secrets_in(json.loads(re.sub(r"\{env:(\w+)\}", env_value, text)))
        return dict(json.loads(text))

    def command(self) -> Sequence[str]:
        options = {"--model": self.config.agent.model, "--session": self.session}
        given = (f"{flag}={value}" for flag, value in options.items() if value)
        return ["run", "--format=json", "--title=test", *given]

    def read(self, event: Json) -> None:
        kind = event.get("type")
        part = event.get("part") or {}
        self.session = self.session or event.get("sessionID", "")
        if kind == "step_start":
            self._is_mid_step = True
        elif kind == "text":
            self.log.said(part["text"])
        elif kind == "tool_use":
            self._read_call(part)
        elif kind == "step_finish":
            self._read_usage(part)
            self.log.end_round()
            self.has_answered = part["reason"] != "tool-calls"
            if not self.has_answered:
                self.count_round(is_over=True)
        elif kind == "error":
            data = event["error"].get("data") or {}
            self.failure = data.get("message") or event["error"]["name"], data.get("statusCode")

    def _read_call(self, part: Json, by_subagent: bool = False) -> None:
        state = part["state"]
        arguments = _snake_keys(state["input"])
        call = self.log.called(part["callID"], part["tool"], arguments, by_subagent)
        is_error = state["status"] == "error"
        output = (state.get("error") if is_error else state.get("output")) or ""
        if is_error and re.search("rule which prevents|unavailable tool", output):
            call.refused = True
        if call.tool == "agent" and call.output is None and not is_error:
            self.log.reported(
                output.partition("<task_result>")[2].rpartition("</task_r")[0].strip()
            )
        failed = is_error or bool((state.get("metadata") or {}).get("exit"))
        self.returned(call, output, failed, ran=not is_error or id(call) in self.decided)

    def _read_usage(self, step: Json) -> None:
        self.last_retry = None
        self._is_mid_step = False
        self.log.transcript.usage += _usage(step)

    def drain_usage(self, process: Process) -> None:
        """Wait for a step's cost, which follows its last tool call by a moment."""
        deadline = time.monotonic() + _USAGE_SECONDS
        while self._is_mid_step and process.status is None and time.monotonic() < deadline:
            for line in process.lines():
                if line.startswith('{"type":"step_finish"'):
                    self._read_usage(json.loads(line)["part"])
            time.sleep(0.01)

    def on_hook_event(self, event: Json) -> Json:
        if event["hook_event_name"] == "Retry":
            self.last_retry = str(event.get("message")), None
            if event.get("attempt", 0) > _MAX_RETRIES:
                raise self.classify(*self.last_retry)
        elif event["hook_event_name"] == "SubagentPart":  # the stream has none of these
            if event["part"]["type"] == "tool":
                self._read_call(event["part"], by_subagent=True)
            else:
                self.log.transcript.usage += _usage(event["part"])
        elif (model := event.get("model")) and not event.get("agent_id"):
            self.log.transcript.model = f"{model.get('providerID')}/{model.get('modelID')}"
        arguments = _snake_keys(event.get("tool_input") or {})
        return super().on_hook_event(event | {"tool_input": arguments})

    def reply(self, call: ToolCall, decision: CallDecision) -> Json:
        changes = {_camel_case(key): value for key, value in (decision.changes or {}).items()}
        return {"deny": decision.deny, "input": changes}


def _usage(step: Json) -> Usage:
    tokens = step["tokens"]
    inputs = tokens["input"] + sum(tokens.get("cache", {}).values())
    return Usage(inputs, tokens["output"] + tokens.get("reasoning", 0), step.get("cost"))


def _snake_keys(arguments: Mapping[str, Any]) -> Json:
    """The arguments as the other agents name them: `filePath` becomes `file_path`."""
    return {re.sub("[A-Z]", lambda m: f"_{m[0].lower()}", k): v for k, v in arguments.items()}


def _camel_case(key: str) -> str:
    return re.sub("_([a-z])", lambda match: match[1].upper(), key)
