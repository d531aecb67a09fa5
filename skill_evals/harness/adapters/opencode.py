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
_BILL_SECONDS = 2
_MOST_RETRIES = 2  # left alone, it retries in silence for ever


class Opencode(CodingAgent):
    """It serves many providers, so every `*_API_KEY` is passed on."""

    title = "opencode"
    program = "opencode"
    install = "Install it with `npm install -g opencode-ai`, or choose `--agent`."
    log_in = "Run `opencode auth login`, or set the provider's key."
    skills_dir = ".opencode/skills"
    reports_cost = True
    reserved = ("opencode.json", "opencode.jsonc")
    tools: ClassVar = {
        "read": "read",
        "edit": "edit",
        "glob": "glob",
        "grep": "grep",
        "list": "glob",
        "webfetch": "web_fetch",
        "websearch": "web_search",
        "task": "agent",
        "bash": "bash",
    }
    variables = (
        "*_API_KEY ANTHROPIC_* OPENAI_* AZURE_RESOURCE_NAME OPENCODE_DISABLE_* OPENCODE_MODELS_* "
        "OPENCODE_AUTH_CONTENT npm_config_*"
    )

    def prepare(self) -> None:
        super().prepare()
        self._is_mid_step = False
        config, control = self.config, self.sandbox.control
        permission: Json = {"*": "deny"}
        if config.tools:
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
        self.env |= {f"OPENCODE_DISABLE_{name}": "1" for name in _OFF}
        self.log.transcript.model = config.agent.model or settings.get("model", "")

    def _log_in(self) -> Json:
        def place(kind: str, default: str, *names: str) -> str:
            top = os.environ.get(f"XDG_{kind}_HOME") or os.path.expanduser(f"~/{default}")
            return os.path.join(top, "opencode", *names)

        auth = place("DATA", ".local/share", "auth.json")
        for entry in self.users_json(auth).values():
            self.secrets += [str(dict(entry).get(key, "")) for key in ("access", "refresh")]
        self.sandbox.link(".local/share/opencode/auth.json", auth)
        self.sandbox.link(".cache/opencode", place("CACHE", ".cache"))  # providers' packages, rg
        folder = place("CONFIG", ".config")
        kept: Json = {}
        paths = [os.path.join(folder, name) for name in ("opencode.json", "opencode.jsonc")]
        for path in filter(None, (*paths, os.environ.get("OPENCODE_CONFIG"))):
            config = self.users_json(path)
            kept |= {key: config[key] for key in _LOG_IN if key in config}
        with suppress(ValueError, TypeError):
            config = json.loads(os.environ.get("OPENCODE_CONFIG_CONTENT", ""))
            kept |= {key: config[key] for key in _LOG_IN if key in config}

        def anchored(match: re.Match[str]) -> str:
            path = os.path.join(folder, os.path.expanduser(match[1]))
            if os.path.isfile(path):
                self.secrets.append(Path(path).read_text(encoding="utf-8", errors="replace"))
            return f"{{file:{json.dumps(path)[1:-1]}}}"

        def value(match: re.Match[str]) -> str:
            return json.dumps(os.environ.get(match[1], ""))[1:-1]

        text = re.sub(r"\{file:([^}]+)\}", anchored, json.dumps(kept, ensure_ascii=False))
        for name in os.environ.keys() & re.findall(r"\{env:(\w+)\}", text):
            self.env[name] = os.environ[name]
        self.secrets += secrets_in(json.loads(re.sub(r"\{env:(\w+)\}", value, text)))
        result: Json = json.loads(text)
        return result

    def command(self) -> Sequence[str]:
        options = {"--model": self.config.agent.model, "--session": self.session}
        given = (f"{flag}={value}" for flag, value in options.items() if value)
        return ["run", "--format=json", "--title=test", *given]

    def read(self, event: Json) -> None:
        kind, part = event.get("type"), event.get("part") or {}
        self.session = self.session or event.get("sessionID", "")
        if kind == "step_start":
            self._is_mid_step = True
        elif kind == "text":
            self.log.said(part["text"])
        elif kind == "tool_use":
            state = part["state"]
            call = self.log.called(part["callID"], part["tool"], _common(state["input"]))
            erred = state["status"] == "error"
            output = state.get("error") if erred else state.get("output")
            call.refused |= erred and bool(
                re.search("rule which prevents|unavailable tool", output)
            )
            failed = erred or bool((state.get("metadata") or {}).get("exit"))
            self.returned(call, output or "", failed, ran=not erred or id(call) in self.decided)
        elif kind == "step_finish":
            self._read_bill(part)
            self.has_answered = part["reason"] != "tool-calls"
            if not self.has_answered:
                self.count_round()
        elif kind == "error":
            data = event["error"].get("data") or {}
            self.failure = data.get("message") or event["error"]["name"], data.get("statusCode")

    def _read_bill(self, step: Json) -> None:
        tokens, self.last_retry, self._is_mid_step = step["tokens"], None, False
        given = tokens["input"] + sum(tokens.get("cache", {}).values())
        made = tokens["output"] + tokens.get("reasoning", 0)
        self.log.transcript.usage += Usage(given, made, step.get("cost"))

    def drain_usage(self, process: Process) -> None:
        """A step's cost follows its last tool call by a moment."""
        deadline = time.monotonic() + _BILL_SECONDS
        while self._is_mid_step and process.status is None and time.monotonic() < deadline:
            for line in process.lines():
                if line.startswith('{"type":"step_finish"'):
                    self._read_bill(json.loads(line)["part"])
            time.sleep(0.01)

    def on_hook_event(self, event: Json) -> Json:
        if event["hook_event_name"] == "Retry":
            self.last_retry = str(event.get("message")), None
            if event.get("attempt", 0) > _MOST_RETRIES:
                raise self.fault(*self.last_retry)
        elif model := event.get("model"):
            self.log.transcript.model = f"{model.get('providerID')}/{model.get('modelID')}"
        return super().on_hook_event(event | {"tool_input": _common(event.get("tool_input") or {})})

    def reply(self, call: ToolCall, decision: CallDecision) -> Json:
        changes = {_camel(key): value for key, value in (decision.changes or {}).items()}
        return {"deny": decision.deny, "input": changes}


def _common(arguments: Mapping[str, Any]) -> Json:
    """`filePath` is `file_path` to the other agents."""
    return {re.sub("[A-Z]", lambda m: f"_{m[0].lower()}", k): v for k, v in arguments.items()}


def _camel(key: str) -> str:
    return re.sub("_([a-z])", lambda match: match[1].upper(), key)
