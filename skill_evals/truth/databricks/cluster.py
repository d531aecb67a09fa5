"""Python on a cluster that is running, through the Command Execution API."""

from __future__ import annotations

import shlex
from contextlib import suppress
from typing import TYPE_CHECKING

from skill_evals.truth.databricks import notebook
from skill_evals.truth.databricks.connection import Connection, text_of
from skill_evals.truth.databricks.executor import PythonRequest, UnavailableError
from skill_evals.truth.results import Execution
from skill_evals.util.errors import ServiceError
from skill_evals.util.text import shorten

if TYPE_CHECKING:
    from databricks.sdk.service.compute import CommandStatusResponse


def check_cluster(connection: Connection, cluster: str) -> None:
    """We start no cluster: that costs money which nobody asked to spend."""
    found = connection.repeat("find the cluster", lambda: connection.client.clusters.get(cluster))
    if (state := text_of(found.state)) not in ("RUNNING", "RESIZING"):
        message = f"the cluster {cluster} is {state.lower() or 'not running'}"
        raise UnavailableError(message, "Start it, or leave `--cluster` out to use serverless.")


def run_on_cluster(connection: Connection, request: PythonRequest, cluster: str) -> list[Execution]:
    """Run the cells in a context of their own, and destroy it."""
    from databricks.sdk.service.compute import Language

    api = connection.client.command_execution
    created = connection.repeat(
        "open a context", lambda: api.create(cluster_id=cluster, language=Language.PYTHON)
    )
    context = _Context(connection, request, cluster, created.context_id)
    try:
        context.await_start()
        if request.packages:
            installed = context.run(f"%pip install {shlex.join(request.packages)}")
            if isinstance(installed, Execution):
                return [installed]
        printed = context.run(notebook.source(request, "print"))
        if isinstance(printed, Execution):
            return [printed]
        return notebook.read_report(printed, context.compute)
    finally:
        with suppress(ServiceError):
            connection.repeat("close a context", lambda: api.destroy(cluster, context.id))


class _Context:
    def __init__(
        self, connection: Connection, request: PythonRequest, cluster: str, id: str
    ) -> None:
        self.connection = connection
        self.api = connection.client.command_execution
        self.request = request
        self.cluster = cluster
        self.id = id
        self.compute = {"cluster_id": cluster, "context_id": id}

    def await_start(self) -> None:
        states = ["Pending"]

        def has_settled() -> bool:
            states.append(text_of(self.api.context_status(self.cluster, self.id).status))
            return states[-1] != "Pending"

        self.connection.wait(self.request, has_settled, lambda: None)
        if states[-1] != "Running":
            raise ServiceError(f"the cluster {self.cluster} did not open a context")

    def run(self, text: str) -> str | Execution:
        """What the command printed, or its failure."""
        from databricks.sdk.service.compute import Language

        with self.connection.doing("send a command", once=True):
            command = self.api.execute(
                cluster_id=self.cluster, context_id=self.id, language=Language.PYTHON, command=text
            ).command_id
        seen: list[CommandStatusResponse] = []

        def is_over() -> bool:
            seen.append(self.api.command_status(self.cluster, self.id, command))
            return text_of(seen[-1].status) not in ("Queued", "Running", "Cancelling")

        def cancel() -> object:
            return self.api.cancel(cluster_id=self.cluster, context_id=self.id, command_id=command)

        in_time = self.connection.wait(self.request, is_over, cancel)
        state, results = text_of(seen[-1].status), seen[-1].results
        if not in_time and state != "Finished":
            has_started = any(text_of(reply.status) == "Running" for reply in seen)
            return notebook.unfinished(self.request, has_started, self.compute)
        cause = (results and (results.summary or results.cause)) or f"it ended as {state}"
        if state != "Finished" or results is None:
            cause = shorten(self.connection.redactor.text(cause), 300).rstrip(".")
            raise ServiceError(f"the cluster {self.cluster} could not run a command: {cause}")
        if text_of(results.result_type) == "error":
            return Execution("fail", error=cause, compute=self.compute)
        return str(results.data)
