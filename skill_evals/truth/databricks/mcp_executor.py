"""The executor on the tools of ai-dev-kit's MCP server, which a caller passes as functions."""

import math
import os
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from skill_evals.truth.databricks import notebook
from skill_evals.truth.databricks.executor import (
    DatabricksExecutionConfig,
    PythonRequest,
    Request,
    SqlRequest,
    StoppedError,
)
from skill_evals.truth.databricks.fixtures import require_success
from skill_evals.truth.databricks.warehouse import SERVICE_FAULTS, sql_result
from skill_evals.truth.results import Execution
from skill_evals.util.errors import ServiceError, UsageError
from skill_evals.util.regex import lazy
from skill_evals.util.secrets import Redactor, secrets_in
from skill_evals.util.text import code, shorten

Tool = Callable[..., Any]

# The tools report bad code and a broken service alike. What is not plainly the first is the second.
_CODE_FAULT = lazy(r"[a-z](?:Error|Exception)\b|Traceback|Command timed out")
_STATEMENT_FAULT = lazy(r"SQL query failed|SQLSTATE|\[[A-Z]{2,40}_[A-Z_.]{2,99}\]")
_ERROR_CODE = lazy(r"\[(?:ServiceErrorCode\.)?([A-Z_]{2,40})\]")


@dataclass(frozen=True)
class McpExecutor:
    """An Executor on MCP tools. They block, so what has been sent cannot be cancelled."""

    config: DatabricksExecutionConfig
    execute_command: Tool | None = None
    execute_sql: Tool | None = None
    upload_file: Tool | None = None
    get_best_warehouse: Tool | None = None
    get_best_cluster: Tool | None = None

    def sql(self, request: SqlRequest) -> Execution:
        if request.parameters:
            message = "`mcp_execute_sql` takes no parameters, which `sync` needs"
            raise UsageError(message, "Use a context without MCP tools.")
        if self.execute_sql is None and self.execute_command:
            return self._sql_in_python(request)
        _check_stop(request)
        tool = _required(self.execute_sql, "mcp_execute_sql")
        warehouse = request.warehouse_id or self.config.warehouse_id
        if not warehouse and self.get_best_warehouse:
            warehouse = _call(self.get_best_warehouse, "mcp_get_best_warehouse")
        started = time.monotonic()
        compute = {"warehouse_id": str(warehouse)} if warehouse else {}
        try:
            found = tool(
                sql_query=request.statement,
                warehouse_id=warehouse,
                catalog=request.catalog,
                schema=request.schema,
                timeout=math.ceil(request.timeout),
            )
        except Exception as error:
            cause = _hidden(str(error).partition("\nQuery: ")[0])
            is_service = SERVICE_FAULTS.intersection(_ERROR_CODE.findall(cause))
            if is_service or not _STATEMENT_FAULT.search(cause):
                raise _failure("mcp_execute_sql", cause or type(error).__name__) from None
            seconds = time.monotonic() - started
            return Execution("fail", error=cause, seconds=seconds, compute=compute)
        if not isinstance(found, list) or not all(isinstance(row, Mapping) for row in found):
            raise _failure("mcp_execute_sql", "it must return a list of rows, each a dict")
        rows = [[v if v is None else str(v) for v in row.values()] for row in found]
        done = sql_result(rows[: request.row_limit], time.monotonic() - started, compute)
        return replace(done, output=_hidden(done.output))

    def python(self, request: PythonRequest) -> Sequence[Execution]:
        _check_stop(request)
        tool = _required(self.execute_command, "mcp_execute_command")
        context = _Context(tool, self._cluster(), request)
        try:
            if request.packages:
                installed = context.run(notebook.pip_install(request))
                if not installed.success:
                    return [installed]
            if setup := [f"spark.sql({statement!r})" for statement in notebook.setup(request)]:
                require_success(context.run("\n".join(setup)), "use the schema")
            results = []
            for cell in request.cells:
                _check_stop(request)
                results.append(context.run(cell))
                if not results[-1].success:
                    break
            return results
        finally:
            context.close()

    def upload(self, path: str, data: bytes) -> None:
        tool = _required(self.upload_file, "mcp_upload_file")
        with tempfile.TemporaryDirectory(prefix="skill-evals-") as folder:
            local = os.path.join(folder, "upload")
            with open(local, "wb") as file:
                file.write(data)
            reply = _call_for_dict(
                tool, "mcp_upload_file", local_path=local, workspace_path=path, overwrite=True
            )
        if not reply.get("success"):
            raise _failure("mcp_upload_file", f"{code(path, 200)}: {reply.get('error')}")

    def _cluster(self) -> Any:
        """The cluster that was named or asked for. With None, the tool chooses its compute."""
        if self.config.cluster_id or self.config.use_serverless or not self.get_best_cluster:
            return self.config.cluster_id
        best = _call_for_dict(self.get_best_cluster, "mcp_get_best_cluster").get("cluster_id")
        if not best:
            raise _failure("mcp_get_best_cluster", "no cluster is running")
        return best

    def _sql_in_python(self, request: SqlRequest) -> Execution:
        """With the command tool alone, a scratch schema can still be made and dropped."""
        in_python = PythonRequest(
            cells=[f"spark.sql({request.statement!r}).take(1)"],
            catalog=request.catalog,
            schema=request.schema,
            timeout=request.timeout,
            stop=request.stop,
        )
        return self.python(in_python)[0]


class _Context:
    """An execution context, which the command tool makes at its first call."""

    def __init__(self, tool: Tool, cluster: str | None, request: Request) -> None:
        self._tool = tool
        self._ids = {"cluster_id": cluster, "context_id": None}
        self._timeout = math.ceil(request.timeout)

    def run(self, text: str) -> Execution:
        started = time.monotonic()
        reply = self._send(text, is_last=False)
        self._ids = {key: reply.get(key) or known for key, known in self._ids.items()}
        compute = {key: str(value) for key, value in self._ids.items() if value}
        done = Execution("pass", seconds=time.monotonic() - started, compute=compute)
        if reply.get("success"):
            return replace(done, output=_hidden(str(reply.get("output") or "")))
        cause = _hidden(notebook.plain_text(str(reply.get("error")))[-2000:])
        if not _CODE_FAULT.search(cause):
            raise _failure("mcp_execute_command", cause)
        return replace(done, status="fail", error=cause.strip())

    def close(self) -> None:
        if self._ids["context_id"]:
            with suppress(ServiceError):
                self._send("pass", is_last=True)

    def _send(self, text: str, is_last: bool) -> Mapping[str, Any]:
        return _call_for_dict(
            self._tool,
            "mcp_execute_command",
            code=text,
            language="python",
            timeout=self._timeout,
            destroy_context_on_completion=is_last,
            **self._ids,
        )


def _check_stop(request: Request) -> None:
    if request.stop.is_set():
        raise StoppedError


def _required(tool: Tool | None, name: str) -> Tool:
    if tool is None:
        raise UsageError(f"this needs the tool `{name}`", "Give it beside the other MCP tools.")
    return tool


def _call(tool: Tool, name: str, **arguments: object) -> Any:
    try:
        return tool(**arguments)
    except Exception as error:
        raise _failure(name, f"{type(error).__name__}: {error}") from None


def _call_for_dict(tool: Tool, name: str, **arguments: object) -> Mapping[str, Any]:
    reply = _call(tool, name, **arguments)
    if not isinstance(reply, Mapping):
        raise _failure(name, "it must return a dict")
    return reply


def _failure(name: str, cause: str) -> ServiceError:
    return ServiceError(f"`{name}` failed: {shorten(_hidden(cause), 300).rstrip('.')}")


def _hidden(text: str) -> str:
    return Redactor(secrets_in(os.environ)).text(text)[:2000]
