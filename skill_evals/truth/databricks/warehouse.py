"""SQL on a warehouse, through the Statement Execution API."""

from __future__ import annotations

import threading
import time
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from skill_evals.truth.databricks.connection import Connection, enum_text
from skill_evals.truth.databricks.executor import SqlRequest, UnavailableError
from skill_evals.truth.results import Execution
from skill_evals.util.errors import ServiceError

if TYPE_CHECKING:
    from databricks.sdk.service.sql import EndpointInfo, StatementResponse

# A statement that fails with one of these says nothing about its text.
SERVICE_FAULTS = frozenset(
    """CANCELLED DEADLINE_EXCEEDED INTERNAL_ERROR IO_ERROR RESOURCE_EXHAUSTED UNAUTHENTICATED
    SERVICE_UNDER_MAINTENANCE TEMPORARILY_UNAVAILABLE WORKSPACE_TEMPORARILY_UNAVAILABLE
    """.split()  # noqa: SIM905
)
_READINESS = ("RUNNING", "STARTING", "STOPPED", "STOPPING")


class Warehouse:
    """A SQL warehouse: the one that was named, or else the one that will answer soonest."""

    def __init__(self, connection: Connection, named: str | None) -> None:
        self._connection = connection
        self._id = named or connection.client.config.warehouse_id
        self._lock = threading.Lock()

    def run(self, request: SqlRequest) -> Execution:
        """Run one statement, and fetch all the rows of its result."""
        api = self._connection.client.statement_execution
        warehouse = request.warehouse_id or self._default_id()
        started = time.monotonic()
        reply = self._submit(request, warehouse)
        statement = reply.statement_id or ""

        def poll() -> str:
            nonlocal reply
            if _state(reply) in ("PENDING", "RUNNING", ""):
                reply = api.get_statement(statement)
            return _state(reply)

        states, in_time = self._connection.wait(
            request,
            poll,
            is_over=lambda state: state not in ("PENDING", "RUNNING"),
            cancel=lambda: api.cancel_execution(statement),
        )
        state = _state(reply)
        fault = reply.status.error if reply.status else None
        cause = (fault and fault.message) or f"it ended as {state or 'nothing that we know'}"
        seconds = time.monotonic() - started
        compute = {"warehouse_id": warehouse}
        if state == "SUCCEEDED":  # even after a cancel, which can lose the race
            return sql_result(self._rows(reply), seconds, compute)
        if not in_time and "RUNNING" in states:
            cause = f"it was cancelled after {request.timeout:g} seconds"
        elif not in_time:
            message = f"warehouse {warehouse} did not start in {request.timeout:g} seconds"
            raise ServiceError(message, "Start it, or raise `--timeout`.")
        elif state != "FAILED" or (fault and enum_text(fault.error_code) in SERVICE_FAULTS):
            message = f"warehouse {warehouse} could not run a statement"
            raise self._connection.service_error(message, cause)
        return Execution("fail", error=cause, seconds=seconds, compute=compute)

    def _submit(self, request: SqlRequest, warehouse: str) -> StatementResponse:
        from databricks.sdk.service.sql import StatementParameterListItem

        values = request.parameters.items()

        def send() -> StatementResponse:
            return self._connection.client.statement_execution.execute_statement(
                request.statement,
                warehouse,
                catalog=request.catalog,
                schema=request.schema,
                parameters=[StatementParameterListItem(name=k, value=v) for k, v in values],
                row_limit=request.row_limit,
                wait_timeout="0s",  # to have its id at once, with which it can be cancelled
            )

        if request.repeatable:
            return self._connection.retry("run a statement", send)
        with self._connection.calling("run a statement", once=True):
            return send()

    def _rows(self, reply: StatementResponse) -> list[list[str]]:
        fetch = self._connection.client.statement_execution.get_statement_result_chunk_n
        chunk = reply.result
        rows: list[list[str]] = []
        while chunk:
            rows += chunk.data_array or []
            if (index := chunk.next_chunk_index) is None:
                break
            next_chunk = partial(fetch, reply.statement_id or "", index)
            chunk = self._connection.retry("fetch a result", next_chunk)
        return rows

    def _default_id(self) -> str:
        with self._lock:
            if not self._id:
                api = self._connection.client.warehouses
                found = self._connection.retry("list the warehouses", lambda: list(api.list()))
                usable = sorted(filter(_can_write, found), key=_rank)
                if not usable:
                    message = "you have no SQL warehouse that can write in this workspace"
                    remedy = "Create one. With `--schema`, Python alone needs none."
                    raise UnavailableError(message, remedy)
                self._id = usable[0].id or ""
            return self._id


def sql_result(
    rows: Sequence[Sequence[str | None]], seconds: float, compute: Mapping[str, str]
) -> Execution:
    """The result of a statement that succeeded."""
    shown = "\n".join("\t".join(map(str, row)) for row in rows[:10])
    return Execution("pass", shown[:2000], rows=rows, seconds=seconds, compute=compute)


def _can_write(warehouse: EndpointInfo) -> bool:
    is_for_reads = enum_text(warehouse.warehouse_type) == "REALTIME"
    return enum_text(warehouse.state) in _READINESS and not is_for_reads


def _rank(warehouse: EndpointInfo) -> tuple[bool, int, bool, str]:
    return (
        enum_text(warehouse.health and warehouse.health.status) == "FAILED",
        _READINESS.index(enum_text(warehouse.state)),
        not warehouse.enable_serverless_compute,
        warehouse.id or "",
    )


def _state(reply: StatementResponse) -> str:
    return enum_text(reply.status and reply.status.state)
