"""A scripted model on loopback, in the wire protocols of the agent programs.

A script is a function from a Request to a reply: text, a Call, a list of Calls made in parallel,
which text may come before, a Status, a Raw, or HANG. `steps(...)` makes one from a list.
Non-streaming requests, as the vendors' SDKs send them, are answered too.
"""

import itertools
import json
import re
import shlex
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

HANG = object()
TOKENS_IN, TOKENS_OUT = 1000, 50
_ids = itertools.count(1)


class Status(NamedTuple):
    code: int
    message: str = "scripted failure"


class Cut(str):
    """Text that ends at the limit on output tokens."""


class Raw(NamedTuple):
    """A whole reply, as one vendor words it. With no `code`, the connection is dropped."""

    code: int | None
    body: object = None
    headers: tuple = ()


class Call(NamedTuple):
    """A tool call, which each protocol spells in its agent's own way."""

    kind: str
    words: tuple


def load(skill):
    return Call("load", (skill,))


def shell(command):
    return Call("shell", (command,))


def write(path, text):
    return Call("write", (path, text))


def read(path):
    return Call("read", (path,))


def delegate(prompt):
    return Call("delegate", (prompt,))


def native(name, arguments):
    return Call("native", (name, arguments))


def steps(*replies):
    """One reply for each request of a turn. The last repeats."""
    return lambda request: replies[min(request.step, len(replies) - 1)]


def _strings(data):
    if isinstance(data, str):
        yield data
    elif isinstance(data, (dict, list)):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _strings(item)


class Request:
    """`text` is all that the model was shown but the tools' definitions. `step` counts the rounds
    of tool calls since the model last spoke, and `turn` the times that it has spoken."""

    def __init__(self, path, headers, body):
        self.path = path
        self.headers = headers
        self.body = body
        self.model = body.get("model") or path.partition("models/")[2].partition(":")[0]
        self.items = body.get("messages") or body.get("input") or body.get("contents") or []
        shown = [body.get(key) for key in ("system", "instructions", "systemInstruction")]
        items = [item for item in self.items if item.get("type") != "additional_tools"]
        self.text = "\n".join(_strings([*shown, items]))
        self.step = self.turn = 0
        self.results = []
        for kind, run in itertools.groupby(items, self._kind):
            if kind == "answer":
                self.turn += 1
                self.step = 0
            self.step += kind == "call"
            if kind == "result":
                self.results += ["\n".join(_strings(item)) for item in run]

    @staticmethod
    def _kind(item):
        parts = item.get("parts") or item.get("content")
        parts = [part for part in parts if isinstance(part, dict)] if type(parts) is list else []
        marks = {word for part in (item, *parts) for word in (part.get("type"), *part)}
        if marks & {"function_call", "custom_tool_call", "tool_calls", "tool_use", "functionCall"}:
            return "call"
        results = {"function_call_output", "custom_tool_call_output", "tool_result"}
        if marks & {*results, "functionResponse"} or item.get("role") == "tool":
            return "result"
        return "answer" if item.get("role") in ("assistant", "model") else "other"

    @property
    def tools(self):
        return set(re.findall(r'"name": "([\w.]+)"', json.dumps(self.body.get("tools") or [])))

    @property
    def folder(self):
        """The working folder, which every agent tells its model."""
        return re.search(r"/[^\s<>\"'`]*/skill-evals-\w+/work", self.text).group()

    def absolute(self, path):
        return path if path.startswith("/") else f"{self.folder}/{path}"


def _anthropic(request, text, calls):
    builders = {
        "load": lambda name: ("Skill", {"skill": name}),
        "shell": lambda command: ("Bash", {"command": command}),
        "write": lambda p, text: ("Write", {"file_path": request.absolute(p), "content": text}),
        "read": lambda path: ("Read", {"file_path": request.absolute(path)}),
        "delegate": lambda prompt: ("Agent", _task(prompt, "general-purpose")),
    }
    usage = {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT}
    message = {"id": f"msg_{next(_ids)}", "type": "message", "role": "assistant", "usage": usage}
    message |= {"model": request.model, "content": []}
    if not request.body.get("stream"):
        return message | {"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"}
    blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": text})]
    blocks = blocks if text or not calls else []
    blocks += [
        (
            {"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": name, "input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps(arguments)},
        )
        for name, arguments in _native_calls(calls, builders)
    ]
    events = [{"type": "message_start", "message": message}]
    for index, (block, delta) in enumerate(blocks):
        events += [
            {"type": "content_block_start", "index": index, "content_block": block},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    stop = {
        "stop_reason": "tool_use" if calls else "max_tokens" if type(text) is Cut else "end_turn"
    }
    return [
        *events,
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(request, text, calls):
    def run(command):
        return "exec_command", {"cmd": command}

    def patch(path, text):
        lines = "".join(f"+{line}\n" for line in text.splitlines())
        return "apply_patch", f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch"

    builders = {
        "load": lambda name: run(f"cat .agents/skills/{name.rpartition(':')[2]}/SKILL.md"),
        "shell": run,
        "write": patch,
        "read": lambda path: run(f"cat {shlex.quote(path)}"),
        "delegate": lambda prompt: ("multi_agent_v1.spawn_agent", {"message": prompt}),
    }
    native_calls = _native_calls(calls, builders)
    if native_calls and not request.tools:  # newer models get one tool, which takes JavaScript
        each = ", ".join(
            f"tools.{name}({json.dumps(arguments)})" for name, arguments in native_calls
        )
        native_calls = [
            ("exec", f"for (const r of await Promise.all([{each}])) text(r.output ?? r);")
        ]
    content = [{"type": "output_text", "text": text}]
    items = [{"type": "message", "role": "assistant", "content": content}]
    items = items if text or not calls else []
    items += [
        {"call_id": f"call_{next(_ids)}", "name": name.rpartition(".")[2]}
        | ({"namespace": name.partition(".")[0]} if "." in name else {})
        | (
            {"type": "custom_tool_call", "input": arguments}
            if isinstance(arguments, str)
            else {"type": "function_call", "arguments": json.dumps(arguments)}
        )
        for name, arguments in native_calls
    ]
    usage = {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT}
    response = {"id": f"resp_{next(_ids)}", "usage": usage | {"total_tokens": sum(usage.values())}}
    end = "incomplete" if type(text) is Cut else "completed"
    response |= {"incomplete_details": {"reason": "max_output_tokens"}} if type(text) is Cut else {}
    return [
        {"type": "response.created", "response": {"id": response["id"]}},
        *({"type": "response.output_item.done", "item": item} for item in items),
        {"type": f"response.{end}", "response": response},
    ]


def _gemini(request, text, calls):
    builders = {
        "load": lambda name: ("activate_skill", {"name": name}),
        "shell": lambda command: ("run_shell_command", {"command": command}),
        "write": lambda path, text: ("write_file", {"file_path": path, "content": text}),
        "read": lambda path: ("read_file", {"file_path": path}),
        "delegate": lambda prompt: ("invoke_agent", {"agent_name": "generalist", "prompt": prompt}),
    }
    parts = [{"text": text}] if text or not calls else []
    parts += [
        {"functionCall": {"name": name, "args": args}}
        for name, args in _native_calls(calls, builders)
    ]
    content = {"role": "model", "parts": parts}
    usage = {"promptTokenCount": TOKENS_IN, "candidatesTokenCount": TOKENS_OUT}
    usage["totalTokenCount"] = TOKENS_IN + TOKENS_OUT
    reason = "MAX_TOKENS" if type(text) is Cut else "STOP"
    chunk = {"candidates": [{"content": content, "finishReason": reason}], "usageMetadata": usage}
    return [chunk] if "stream" in request.path else chunk


def _chat(request, text, calls):
    builders = {
        "load": lambda name: ("skill", {"name": name}),
        "shell": lambda command: ("bash", {"command": command, "description": "Run it"}),
        "write": lambda p, text: ("write", {"filePath": request.absolute(p), "content": text}),
        "read": lambda path: ("read", {"filePath": request.absolute(path)}),
        "delegate": lambda prompt: ("task", _task(prompt, "general")),
    }
    made = [
        {"index": index, "id": f"call_{next(_ids)}", "type": "function"}
        | {"function": {"name": name, "arguments": json.dumps(arguments)}}
        for index, (name, arguments) in enumerate(_native_calls(calls, builders))
    ]
    message = {"role": "assistant"} | ({"tool_calls": made} if made else {})
    message |= {"content": text} if text or not made else {}
    usage = {"prompt_tokens": TOKENS_IN, "completion_tokens": TOKENS_OUT}
    head = {"id": f"chat_{next(_ids)}", "created": 0, "model": request.model}
    reason = "tool_calls" if made else "length" if type(text) is Cut else "stop"
    end = {"index": 0, "finish_reason": reason}
    if not request.body.get("stream"):
        return head | {"choices": [end | {"message": message}], "usage": usage}
    return [
        head | {"choices": [{"index": 0, "delta": message}]},
        head | {"choices": [end | {"delta": {}}], "usage": usage},
        "[DONE]",
    ]


def _task(prompt, kind):
    return {"description": "Help", "prompt": prompt, "subagent_type": kind}


def _native_calls(calls, builders):
    return [
        call.words if call.kind == "native" else builders[call.kind](*call.words) for call in calls
    ]


_PROTOCOLS = {
    "/messages": _anthropic,
    "/responses": _responses,
    "ontent": _gemini,
    "/chat/completions": _chat,
}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self._send(404, {})

    def do_POST(self):
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        path = self.path.split("?")[0]
        protocol = next((p for end, p in _PROTOCOLS.items() if path.endswith(end)), None)
        if protocol is None:
            return self._send(404, {})
        request = Request(path, self.headers, json.loads(raw))
        self.server.requests.append(request)
        reply = self.server.script(request)
        if reply is HANG:
            return self.server.closing.wait()
        if isinstance(reply, Raw):
            return reply.code and self._send(reply.code, reply.body, reply.headers)
        if isinstance(reply, Status):
            error = {"type": "error", "code": reply.code, "message": reply.message}
            return self._send(reply.code, {"type": "error", "error": error})
        parts = [reply] if isinstance(reply, (Call, str)) else reply
        text = next((part for part in parts if isinstance(part, str)), "")
        calls = [part for part in parts if isinstance(part, Call)]
        return self._send(200, protocol(request, text, calls))

    def _send(self, status, data, headers=()):
        streams = isinstance(data, list) and status == 200
        body = ("".join(map(_event, data)) if streams else json.dumps(data)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/event-stream" if streams else "application/json")
        self.send_header("Content-Length", str(len(body)))
        for name, value in headers:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


def _event(data):
    if isinstance(data, str):
        return f"data: {data}\n\n"
    return (f"event: {data['type']}\n" if "type" in data else "") + f"data: {json.dumps(data)}\n\n"


class Model(ThreadingHTTPServer):
    """Set `script`, and read `requests` afterwards."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = steps("Done.")
        self.requests = []
        self.crashes = []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def handle_error(self, *_):
        import sys

        if not isinstance(error := sys.exc_info()[1], ConnectionError):  # an agent that was ended
            self.crashes.append(error)

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()
