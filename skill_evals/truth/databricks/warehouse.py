"""SQL on a warehouse, through the Statement Execution API."""

from __future__ import annotations

import threading
import time
from typing import TYPE_CHECKING

from skill_evals.truth.databricks.connection import Connection, text_of
from skill_evals.truth.databricks.executor import SqlRequest, UnavailableError
from skill_evals.truth.results import Execution
from skill_evals.util.errors import ServiceError
from skill_evals.util.text import shorten

if TYPE_CHECKING:
    from databricks.sdk.service.sql import StatementResponse

# A statement that fails with one of these says nothing about its text.
_SERVICE_FAULTS = frozenset(
    """CANCELLED DEADLINE_EXCEEDED INTERNAL_ERROR IO_ERROR RESOURCE_EXHAUSTED UNAUTHENTICATED
    SERVICE_UNDER_MAINTENANCE TEMPORARILY_UNAVAILABLE WORKSPACE_TEMPORARILY_UNAVAILABLE
    """.split()  # noqa: SIM905
)
_READINESS = ("RUNNING", "STARTING", "STOPPED", "STOPPING")


class Warehouse:
    """The warehouse that was named, or else the one that will answer soonest."""

    def __init__(self, connection: Connection, named: str | None) -> None:
        self._connection = connection
        self._id = named or connection.client.config.warehouse_id
        self._lock = threading.Lock()

    def run(self, request: SqlRequest) -> Execution:
        """One statement, with all the rows of its result."""
        connection, api = self._connection, self._connection.client.statement_execution
        warehouse, started = request.warehouse_id or self._chosen(), time.monotonic()
        replies = [self._submit(request, warehouse)]
        name = replies[0].statement_id or ""
        states = set()

        def is_over() -> bool:
            if _state(replies[0]) in ("PENDING", "RUNNING", ""):
                replies[0] = api.get_statement(name)
            states.add(_state(replies[0]))
            return _state(replies[0]) not in ("PENDING", "RUNNING")

        in_time = connection.wait(request, is_over, lambda: api.cancel_execution(name))
        reply, state = replies[0], _state(replies[0])
        fault = reply.status.error if reply.status else None
        cause = (fault and fault.message) or f"it ended as {state or 'nothing that we know'}"
        seconds, compute = time.monotonic() - started, {"warehouse_id": warehouse}
        if state == "SUCCEEDED":  # even after a cancel, which can lose the race
            rows = self._rows(reply)
            shown = "\n".join("\t".join(map(str, row)) for row in rows[:10])
            return Execution("pass", shown[:2000], rows=rows, seconds=seconds, compute=compute)
        if not in_time and "RUNNING" in states:
            cause = f"it was cancelled after {request.timeout:g} seconds"
        elif not in_time:
            message = f"warehouse {warehouse} did not start in {request.timeout:g} seconds"
            raise ServiceError(message, "Start it, or raise `--timeout`.")
        elif state != "FAILED" or (fault and text_of(fault.error_code) in _SERVICE_FAULTS):
            cause = shorten(connection.redactor.text(cause), 300).rstrip(".")
            raise ServiceError(f"warehouse {warehouse} could not run a statement: {cause}")
        return Execution("fail", error=cause, seconds=seconds, compute=compute)

    def _submit(self, request: SqlRequest, warehouse: str) -> StatementResponse:
        from databricks.sdk.service.sql import StatementParameterListItem

        def send() -> StatementResponse:
            return self._connection.client.statement_execution.execute_statement(
                request.statement,
                warehouse,
                catalog=request.catalog,
                schema=request.schema,
                parameters=[
                    StatementParameterListItem(name=name, value=value)
                    for name, value in request.parameters.items()
                ],
                row_limit=request.row_limit,
                wait_timeout="0s",  # to have its id at once, with which it can be cancelled
            )

        if request.repeatable:
            return self._connection.repeat("run a statement", send)
        with self._connection.doing("run a statement", once=True):
            return send()

    def _rows(self, reply: StatementResponse) -> list[list[str]]:
        api, chunk = self._connection.client.statement_execution, reply.result
        rows: list[list[str]] = []
        while chunk:
            rows += chunk.data_array or []
            if (index := chunk.next_chunk_index) is None:
                break
            chunk = self._connection.repeat(
                "fetch a result",
                lambda: api.get_statement_result_chunk_n(reply.statement_id or "", index),
            )
        return rows

    def _chosen(self) -> str:
        with self._lock:
            if not self._id:
                api = self._connection.client.warehouses
                found = self._connection.repeat("list the warehouses", lambda: list(api.list()))
                ranked = sorted(
                    (_READINESS.index(text_of(w.state)), not w.enable_serverless_compute, w.id)
                    for w in found
                    if w.id and text_of(w.state) in _READINESS
                )
                if not ranked:
                    remedy = "Create one. With `--schema`, Python alone needs none."
                    raise UnavailableError("you have no SQL warehouse in this workspace", remedy)
                self._id = ranked[0][2]
            return self._id


def _state(reply: StatementResponse) -> str:
    return text_of(reply.status and reply.status.state)
