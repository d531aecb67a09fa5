"""Codex: `codex exec`. Its stream omits blocked calls, so calls are taken from its hooks."""

import glob
import json
import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, ClassVar

import tomli_w

from skill_evals.documents import limits
from skill_evals.documents.data_file import DataFile
from skill_evals.documents.toml_reader import TomlDocument
from skill_evals.harness.adapters.program import CodingAgent, Json
from skill_evals.harness.bundle import Bundle
from skill_evals.harness.config import AgentConfig
from skill_evals.harness.transcript import Usage
from skill_evals.util.secrets import secrets_in
from skill_evals.util.text import code

_BASE_URLS = ("openai_base_url", "chatgpt_base_url")
_LOG_IN = ("model_provider", "model_providers", *_BASE_URLS, "forced_login_method")
_NO_FEATURES = (
    "apps",
    "plugins",
    "image_generation",
    "shell_snapshot",
    "unbounded_connection_retries",
    "omit_skill_descriptions",  # without them there is nothing to choose a skill by
    "unified_exec_tty",  # what is typed into an open shell passes no hook
)


class Codex(CodingAgent):
    """Codex. It reads a skill with its shell, so it always has one, inside its own sandbox."""

    title = "Codex"
    program = "codex"
    install = "Install it with `npm install -g @openai/codex`, or choose `--agent`."
    log_in = "Run `codex login`, or set CODEX_API_KEY."
    tools: ClassVar = {
        "Bash": "bash",
        "command_execution": "bash",
        "apply_patch": "edit",
        "file_change": "edit",
        "spawn_agent": "agent",
        "web_search": "web_search",
    }
    variables = "OPENAI_* CODEX_API_KEY CODEX_CA_CERTIFICATE"
    always_has_shell = always_offers_shell = True

    @classmethod
    def common_name(cls, native: str, arguments: Mapping[str, Any]) -> str:
        """The common name. A patch that only adds files is a write."""
        patch = str(arguments.get("command", ""))
        if native == "apply_patch" and not re.search(r"(?m)^\*\*\* (Update|Delete)", patch):
            return "write"
        if native.endswith("spawn_agent"):  # the hook may put a namespace before it
            return "agent"
        return super().common_name(native, arguments)

    @classmethod
    def has_tool(cls, tool: str) -> bool:
        """Its shell does the work of most, and its own tools vary with the model."""
        return tool not in ("todo", "web_fetch") and not tool.startswith("mcp__")

    @classmethod
    def unsupported_reason(cls, config: AgentConfig) -> str:
        for mock in (mock for mock in config.mocks if mock.action != "allow"):
            name = f"the mock {code(mock.name)}"
            if mock.tool not in (None, "bash", "write", "edit"):
                return f"has no tool {code(mock.tool or '')} that a hook sees, for {name}"
            if keys := {*mock.rewrite, *mock.fields} - {"command"}:
                return f"gives its hook only `command`, and {name} needs {code(min(keys))}"
        return ""

    def prepare(self) -> None:
        super().prepare()
        self._started = 0
        self._logged_rounds = 0
        allow = self.config.allow
        git_dir = os.path.join(self.sandbox.work, ".git")
        config = self._log_in() | {
            "approval_policy": "never",
            "web_search": "live" if "web" in allow else "disabled",
            "check_for_update_on_startup": False,
            "allow_login_shell": False,
            **{key: {"enabled": False} for key in ("analytics", "feedback")},
            "skills": {"bundled": {"enabled": False}},
            "agents": {"enabled": "agents" in allow},
            "features": dict.fromkeys(_NO_FEATURES, False) | {"shell_tool": self.config.tools},
            "shell_environment_policy": {"set": self.shell_variables()},
            "sandbox_workspace_write": {
                "exclude_slash_tmp": True,
                "network_access": "web" in allow,
                "writable_roots": [git_dir] if "shell" in allow else [],
            },
        }
        if self.config.instructions:
            config["developer_instructions"] = self.config.instructions
        self.sandbox.put(self.sandbox.home, {".codex/config.toml": tomli_w.dumps(config).encode()})
        self.put_json(".codex/hooks.json", {"hooks": self.hooks("PostToolUse", "SubagentStop")})

    def _log_in(self) -> Json:
        folder = os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")
        auth, path = (os.path.join(folder, name) for name in ("auth.json", "config.toml"))
        self.read_user_json(auth)
        self.sandbox.link(".codex/auth.json", auth)
        file = DataFile(path, TomlDocument, limit=limits.CONFIG_BYTES, optional=True)
        config = file.required().data or {}
        # Another provider has other models, so there the model is part of the log-in.
        keys = (*_LOG_IN, "model") if "model_provider" in config else _LOG_IN
        kept: Json = {key: config[key] for key in keys if key in config}
        self.secrets += secrets_in(kept)
        provider = kept.get("model_providers", {}).get(kept.get("model_provider"), {})
        names = [provider.get("env_key", ""), *provider.get("env_http_headers", {}).values()]
        carried = {name: os.environ[name] for name in names if name in os.environ}
        self.env |= carried
        self.secrets += [*carried.values(), *provider.get("http_headers", {}).values()]
        if "OPENAI_API_KEY" in self.env and not os.path.exists(auth):
            self.env.setdefault("CODEX_API_KEY", self.env["OPENAI_API_KEY"])
        if "OPENAI_BASE_URL" in self.env:  # a key goes only where its owner pointed it
            kept.setdefault("openai_base_url", self.env["OPENAI_BASE_URL"])
        return kept

    def invocation(self, skill: Bundle, text: str) -> str:
        if not re.fullmatch(r"[\w-]+", skill.declared_name, re.ASCII):
            return super().invocation(skill, text)
        return f"${skill.declared_name} {text}"

    def command(self) -> Sequence[str]:
        model = self.config.agent.model
        return [
            *("exec", "--json", "--skip-git-repo-check", "--dangerously-bypass-hook-trust"),
            f"--sandbox={'workspace-write' if self.config.tools else 'read-only'}",
            *([f"--model={model}"] if model else ()),
            *(("resume", self.session) if self.session else ()),
            "-",
        ]

    def read(self, event: Json) -> None:
        kind = event.get("type")
        item = event.get("item") or {}
        if kind == "thread.started":
            self.session = event["thread_id"]
        elif kind == "error":
            self.last_retry = event["message"], None
        elif kind == "turn.failed":
            self.failure = event["error"]["message"], None
        elif kind == "turn.completed":
            self.has_answered = True
            self.log.transcript.usage = _usage(event["usage"])  # of the whole conversation
        elif item.get("type") == "agent_message" and kind == "item.completed":
            self.log.said(item["text"])
        elif item.get("type") in ("command_execution", "file_change", "web_search"):
            self.last_retry = None
            self._read_call(item, is_done=kind == "item.completed")

    def _read_call(self, item: Json, is_done: bool) -> None:
        arguments: Json = {key: item[key] for key in ("command", "changes", "query") if key in item}
        with suppress(KeyError, ValueError, IndexError):
            arguments["command"] = shlex.split(item["command"])[-1]  # out of `bash -c`
        output = item.get("aggregated_output") or ""
        failed = item.get("status") == "failed"
        if self.hook_has_run and item["type"] != "web_search":
            calls = [call for call in self.log.transcript.calls if id(call) in self.decided]
            self._started += not is_done
            let_through = sum(call.action != "deny" and not call.refused for call in calls)
            if self.config.watched and self._started > let_through:
                raise self.hook_error("it ran a command without our hook's consent")
            same = (c for c in reversed(calls) if c.input == arguments and c.action == "allow")
            if is_done and (call := next(same, None)):
                self.log.returned(call, output, failed)
                call.failed = failed  # which no hook reports
        elif self.config.watched and item["type"] != "web_search":
            raise self.hook_error("it skipped our hook")
        elif is_done:
            self._note_round()
            self.log.returned(self.log.called(item["id"], item["type"], arguments), output, failed)

    def _note_round(self) -> None:
        """Count the round of a call that is about to be recorded. Only the log tells them apart."""
        done = _rounds_in(self._log_entries(self.session))
        if done > self._logged_rounds:
            self._logged_rounds = done
            self.log.end_round()
        if not self.log.is_mid_round:
            self.count_round()

    def on_hook_event(self, event: Json) -> Json:
        kind = event.get("hook_event_name")
        is_own = not event.get("agent_id")
        if is_own:
            self.log.transcript.model = event.get("model") or self.log.transcript.model
        if kind == self.tool_event and is_own:
            if not self.rounds:  # a skill that the prompt named comes before those that calls load
                self.read_session_log()
            self._note_round()
        elif kind == "PostToolUse" and (call := self.log.find(event["tool_use_id"])):
            response = event.get("tool_response")
            output = response if isinstance(response, str) else json.dumps(response)
            self.returned(call, output, failed=False)
        return super().on_hook_event(event)

    def _log_entries(self, thread: str = "") -> Iterator[Json]:
        """The entries in the log of one thread, or of all, which are the sub-agents' too."""
        folder = glob.escape(os.path.join(self.sandbox.home, ".codex", "sessions"))
        for path in glob.glob(f"{folder}/**/*{glob.escape(thread)}.jsonl", recursive=True):
            with open(path, encoding="utf-8", errors="replace") as lines:
                for line in lines:
                    with suppress(ValueError, LookupError, TypeError):
                        yield dict(json.loads(line)["payload"])

    def read_session_log(self) -> None:
        """Record a skill called by `$name`, and the tokens of sub-agents and of a cut turn."""
        transcript = self.log.transcript
        for entry in self._log_entries(self.session):
            transcript.model = transcript.model or entry.get("model") or ""
            with suppress(LookupError, TypeError):
                if entry["role"] == "user":
                    self._note_skill(entry["content"][0]["text"])
        by_thread = {}
        for entry in self._log_entries():
            with suppress(LookupError, TypeError):
                by_thread[entry["thread_id"]] = _usage(entry["thread_token_usage"])
        if self.has_answered:
            by_thread[self.session] = transcript.usage
        if by_thread:
            transcript.usage = sum(by_thread.values(), Usage())

    def _note_skill(self, text: str) -> None:
        match = re.match(r"<skill>\n<name>.*</name>\n<path>.*/([^/]+)/SKILL.md</path>", text)
        if match and match[1] not in self.log.transcript.skills:
            self.log.loaded(match[1])


def _rounds_in(entries: Iterable[Json]) -> int:
    """The rounds that are over. After the results of each, the log counts the tokens."""
    rounds = 0
    has_results = False
    for kind in (str(entry.get("type")) for entry in entries):
        if kind == "token_count" and has_results:
            rounds += 1
        if kind == "token_count" or kind.endswith("_output"):
            has_results = kind != "token_count"
    return rounds


def _usage(data: Json) -> Usage:
    return Usage(data["input_tokens"], data["output_tokens"])
