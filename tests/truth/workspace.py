"""A scripted Databricks workspace on loopback, for the real SDK to talk to.

It keeps catalogs, tables, files and notebooks, and runs each notebook in a child Python.
"""

import base64
import html
import itertools
import json
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.truth.lakehouse import Lakehouse, SqlError

TOKEN = "dummy-token-for-the-scripted-workspace"
USER = "tester@example.invalid"
DROP = "do the work, and drop the connection"
CUT = "do the work, and drop the connection in the middle of the reply"
ENDLESS = "SELECT 'endless'"
CHUNK = 2
MAX_TEXT = 50_000  # of a command's output


class Late(NamedTuple):
    """An error that is sent after the work was done, as by a gateway that gave up waiting."""

    status: int
    message: str = "Unexpected error"


class RefusalError(Exception):
    """A status, a code and a message."""


class Program(threading.Thread):
    """Python that is running, as a notebook or a context. `outcomes` has one for each command."""

    def __init__(self, workspace):
        super().__init__(daemon=True)
        self.session = workspace.house.session()
        self.outcomes = []
        self.commands = 0
        self.workspace = workspace
        self.cancelled = False
        runtime = Path(__file__).with_name("runtime.py")
        self.process = subprocess.Popen(
            [sys.executable, "-I", "-S", runtime, workspace.house.volumes],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=workspace.folder,
            env={},
            text=True,
            bufsize=1,
        )
        workspace.programs.append(self)
        self.start()

    def send(self, source):
        file = self.workspace.folder / f"program-{next(self.workspace.ids)}.py"
        file.write_text(source)
        self.commands += 1
        self.process.stdin.write(f"{file}\n")
        return self

    @property
    def outcome(self):
        """That of the last command, once it is over."""
        return self.outcomes[self.commands - 1] if len(self.outcomes) >= self.commands else None

    def run(self):
        with self.process:
            for message in map(json.loads, self.process.stdout):
                if "sql" not in message:
                    self.outcomes.append(message)
                    continue
                try:
                    reply = {"rows": self.session.sql(message["sql"])}
                except SqlError as error:
                    reply = {"error": str(error)}
                if not self.cancelled:
                    self.process.stdin.write(json.dumps(reply) + "\n")
        self.outcomes.append({"error": "Fatal error: The Python kernel is unresponsive."})

    def cancel(self):
        self.cancelled = True
        self.process.kill()
        self.join()


class Workspace(ThreadingHTTPServer):
    """`requests` has each method, path and body, and `statements` each one that was run."""

    daemon_threads = True

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.folder = folder
        self.house = Lakehouse(folder / "Volumes")
        self.ids = itertools.count(100)
        self.requests = []
        self.faults = []
        self.crashes = []
        self.programs = []
        self.statements = {}
        self.runs = {}
        self.notebooks = {}
        self.contexts = {}
        self.warehouses = [
            {"id": "asleep", "state": "STOPPED", "enable_serverless_compute": True},
            {"id": "awake", "state": "RUNNING", "warehouse_type": "PRO"},
            {"id": "ailing", "state": "RUNNING", "health": {"status": "FAILED"}},
            {
                "id": "a-reader",
                "state": "RUNNING",
                "warehouse_type": "REALTIME",
                "enable_serverless_compute": True,
            },
        ]
        self.clusters = {"up": "RUNNING", "down": "TERMINATED"}
        self.is_starting = False
        self.run_breakdown = self.statement_breakdown = self.termination = None
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def fail(self, pattern, how, times=1):
        """Answer requests whose method, path and body match with a status, Late, DROP or CUT."""
        self.faults.append(SimpleNamespace(pattern=pattern, how=how, times=times))

    def sent(self, path):
        return [body for _, asked, body in self.requests if asked.endswith(path)]

    @property
    def sql(self):
        return [statement.text for statement in self.statements.values()]

    def close(self):
        for program in self.programs:
            program.cancel()
        self.shutdown()
        self.server_close()
        self.house.db.close()

    def handle_error(self, *_):
        if not isinstance(error := sys.exc_info()[1], ConnectionError):
            self.crashes.append(error)

    def execute_statement(self, body):
        if body["warehouse_id"] not in [warehouse["id"] for warehouse in self.warehouses]:
            raise RefusalError(404, "NOT_FOUND", "The warehouse was not found.")
        if len(body.get("parameters", ())) > 256:
            raise RefusalError(400, "INVALID_PARAMETER_VALUE", "Too many parameters.")
        name = f"s{next(self.ids)}"
        text = body["statement"]
        done = self.statements[name] = SimpleNamespace(
            text=text, rows=[], status={"state": "SUCCEEDED"}
        )
        if self.is_starting or ENDLESS in text:
            done.status = {"state": "PENDING" if self.is_starting else "RUNNING"}
        elif body["warehouse_id"] == "a-reader" and not text.startswith("SELECT"):
            fault = {"error_code": "BAD_REQUEST", "message": "This warehouse only reads."}
            done.status = {"state": "FAILED", "error": fault}
        elif self.statement_breakdown and "SCHEMA" not in text:
            done.status = self.statement_breakdown
        else:
            try:
                session = self.house.session(body.get("catalog"), body.get("schema"))
                given = {item["name"]: item["value"] for item in body.get("parameters", ())}
                done.rows = session.sql(text, given)[: body.get("row_limit")]
            except SqlError as error:
                fault = {"error_code": "BAD_REQUEST", "message": str(error)}
                done.status = {"state": "FAILED", "error": fault}
        return {"statement_id": name, "status": {"state": "PENDING"}}

    def get_statement(self, body, name):
        status = self.statements[name].status
        result = {"result": self.get_chunk({}, name, 0)} if status["state"] == "SUCCEEDED" else {}
        return {"statement_id": name, "status": status, **result}

    def get_chunk(self, body, name, index):
        rows = self.statements[name].rows
        index = int(index)
        more = {"next_chunk_index": index + 1} if len(rows) > (index + 1) * CHUNK else {}
        return {"chunk_index": index, "data_array": rows[index * CHUNK :][:CHUNK], **more}

    def cancel_statement(self, body, name):
        if self.statements[name].status["state"] in ("PENDING", "RUNNING"):
            self.statements[name].status = {"state": "CANCELED"}

    def upload(self, body, path):
        file = self.house.volumes / path
        if not self.house.volumes.joinpath(*path.split("/")[:3]).is_dir():
            raise RefusalError(404, "NOT_FOUND", "The volume does not exist.")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(body)

    def import_notebook(self, body):
        if not body["path"].startswith(f"/Users/{USER}/"):
            raise RefusalError(404, "RESOURCE_DOES_NOT_EXIST", "The parent folder does not exist.")
        self.notebooks[body["path"]] = base64.b64decode(body["content"]).decode()

    def submit(self, body):
        for run_id, run in self.runs.items():
            if run.token == body.get("idempotency_token", run_id):
                return {"run_id": run_id}
        [task] = body["tasks"]
        run_id = next(self.ids) * 10
        assert task["environment_key"] == body["environments"][0]["environment_key"]
        source = self.notebooks[task["notebook_task"]["notebook_path"]]
        termination = self.termination
        if any(
            "==0.0.0" in name for name in body["environments"][0]["spec"].get("dependencies", ())
        ):
            termination = {"code": "LIBRARY_INSTALLATION_ERROR", "type": "CLIENT_ERROR"}
        is_held = self.is_starting or self.run_breakdown or termination
        program = None if is_held else Program(self).send(source)
        token = body.get("idempotency_token")
        self.runs[run_id] = SimpleNamespace(
            token=token, program=program, cancelled=False, termination=termination
        )
        return {"run_id": run_id}

    def get_run(self, body):
        run_id = int(body["run_id"])
        run = self.runs[run_id]
        outer = {}
        details = run.termination
        state = {"life_cycle_state": "RUNNING" if run.program else "PENDING"}
        if self.run_breakdown:
            state = {"life_cycle_state": "INTERNAL_ERROR", "result_state": "FAILED"}
            state["state_message"] = self.run_breakdown
        elif run.termination:
            state = {"life_cycle_state": "TERMINATED", "result_state": "FAILED"}
        elif run.cancelled:
            state = {"life_cycle_state": "TERMINATED", "result_state": "CANCELED"}
        elif run.program and run.program.outcome:
            failed = "error" in run.program.outcome
            state = {
                "life_cycle_state": "TERMINATED",
                "result_state": ("SUCCESS", "FAILED")[failed],
            }
            outer = {"life_cycle_state": "INTERNAL_ERROR"} if failed else {}
            details = failed and {"code": "RUN_EXECUTION_ERROR", "type": "CLIENT_ERROR"}
        status = {"state": "TERMINATED", "termination_details": details} if details else None
        tasks = [{"task_key": "answer", "run_id": run_id + 1, "state": state, "status": status}]
        return {"run_id": run_id, "state": state | outer, "status": status, "tasks": tasks}

    def get_output(self, body):
        run = self.runs.get(int(body["run_id"]) - 1)
        if run is None:
            raise RefusalError(400, "INVALID_PARAMETER_VALUE", "Ask for the output of a task.")
        outcome = run.program.outcome if run.program else {}
        return {"notebook_output": {"result": outcome.get("exit")}, "error": outcome.get("error")}

    def cancel_run(self, body):
        run = self.runs[body["run_id"]]
        run.cancelled = True
        if run.program:
            run.program.cancel()

    def get_cluster(self, body):
        if body["cluster_id"] not in self.clusters:
            raise RefusalError(400, "INVALID_PARAMETER_VALUE", "The cluster does not exist.")
        return {"state": self.clusters[body["cluster_id"]]}

    def create_context(self, body):
        self.contexts[name := f"c{next(self.ids)}"] = Program(self)
        return {"id": name}

    def execute_command(self, body):
        text = body["command"]
        program = self.contexts[body["contextId"]].send("" if text.startswith("%pip") else text)
        return {"id": str(program.commands)}

    def command(self, body):
        program = self.contexts[body["contextId"]]
        assert int(body["commandId"]) == program.commands
        return program

    def command_status(self, body):
        program = self.command(body)
        if program.cancelled or not program.outcome:
            return {"status": "Cancelled" if program.cancelled else "Running"}
        outcome = program.outcome
        text = outcome.get("printed", "")
        if len(text) > MAX_TEXT:
            skipped = "\n*** WARNING: max output size exceeded, skipping output. ***\n"
            text = text[: MAX_TEXT // 2] + skipped + text[-MAX_TEXT // 2 :]
        results = outcome.get("displayed") or {"resultType": "text", "data": text}
        if "error" in outcome:
            summary = f"<span class='ansi-red-fg'>{html.escape(outcome['error'])}</span>"
            results = {"resultType": "error", "summary": summary}
        return {"status": "Finished", "results": results}


def _nothing(action):
    return lambda *arguments: action(*arguments) and None


_ROUTES = {
    "GET /api/2.0/preview/scim/v2/Me": lambda w, body: {"userName": USER},
    "GET /api/2.0/sql/warehouses": lambda w, body: {"warehouses": w.warehouses},
    "POST /api/2.0/sql/statements/?": Workspace.execute_statement,
    r"GET /api/2.0/sql/statements/(\w+)": Workspace.get_statement,
    r"GET /api/2.0/sql/statements/(\w+)/result/chunks/(\d+)": Workspace.get_chunk,
    r"POST /api/2.0/sql/statements/(\w+)/cancel": Workspace.cancel_statement,
    "PUT /api/2.0/fs/files/Volumes/(.+)": Workspace.upload,
    "POST /api/2.0/workspace/import": Workspace.import_notebook,
    "POST /api/2.0/workspace/delete": _nothing(lambda w, b: w.notebooks.pop(b["path"], None)),
    "POST /api/2.2/jobs/runs/submit": Workspace.submit,
    "GET /api/2.2/jobs/runs/get": Workspace.get_run,
    "GET /api/2.2/jobs/runs/get-output": Workspace.get_output,
    "POST /api/2.2/jobs/runs/cancel": Workspace.cancel_run,
    "GET /api/2.1/clusters/get": Workspace.get_cluster,
    "POST /api/1.2/contexts/create": Workspace.create_context,
    "GET /api/1.2/contexts/status": lambda w, body: {"status": "Running"},
    "POST /api/1.2/contexts/destroy": _nothing(lambda w, b: w.contexts.pop(b["contextId"])),
    "POST /api/1.2/commands/execute": Workspace.execute_command,
    "GET /api/1.2/commands/status": Workspace.command_status,
    "POST /api/1.2/commands/cancel": lambda w, body: w.command(body).cancel(),
}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def respond(self):
        url = urlsplit(self.path)
        raw = self.rfile.read(int(self.headers["Content-Length"] or 0))
        body = (
            raw if self.command == "PUT" else json.loads(raw) if raw else dict(parse_qsl(url.query))
        )
        asked = f"{self.command} {unquote(url.path)}"
        self.server.requests.append((self.command, url.path, body))
        faults = (
            f for f in self.server.faults if f.times and re.search(f.pattern, f"{asked} {body}")
        )
        fault = next(faults, None)
        how = fault and fault.how
        if fault:
            fault.times -= 1
        try:
            if isinstance(how, int):
                # As a careless proxy might, it says the token back.
                raise RefusalError(how, None, f"No, {self.headers['Authorization']}")
            status = 200
            reply = self._route(asked, body) or {}
            if isinstance(how, Late):
                raise RefusalError(how.status, None, how.message)
        except RefusalError as refusal:
            status, code, message = refusal.args
            reply = {"error_code": code, "message": message}
        if how != DROP:
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After", "3600")
            if how == CUT:
                self.send_header("Content-Length", "9999")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    def _route(self, asked, body):
        for pattern, handler in _ROUTES.items():
            if match := re.fullmatch(pattern, asked):
                if self.headers["Authorization"] != f"Bearer {TOKEN}":
                    said = self.headers["Authorization"]
                    raise RefusalError(401, "UNAUTHENTICATED", f"Invalid access token: {said}")
                return handler(self.server, body, *match.groups())
        raise RefusalError(404, "ENDPOINT_NOT_FOUND", "There is no such API.")

    do_GET = do_POST = do_PUT = respond  # noqa: N815
