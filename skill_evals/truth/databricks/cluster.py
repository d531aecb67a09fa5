"""Python on a cluster that is running, through the Command Execution API."""

from contextlib import suppress
from functools import partial

from skill_evals.truth.databricks import notebook
from skill_evals.truth.databricks.connection import Connection, enum_text
from skill_evals.truth.databricks.executor import PythonRequest, UnavailableError
from skill_evals.truth.results import Execution
from skill_evals.util.errors import ServiceError


def check_cluster(connection: Connection, cluster: str) -> None:
    """Raise unless the cluster is up. To start it would cost money that nobody asked to spend."""
    found = connection.retry("find the cluster", lambda: connection.client.clusters.get(cluster))
    if (state := enum_text(found.state)) not in ("RUNNING", "RESIZING"):
        message = f"the cluster {cluster} is {state.lower() or 'not running'}"
        raise UnavailableError(message, "Start it, or leave `--cluster` out to use serverless.")


def run_on_cluster(connection: Connection, request: PythonRequest, cluster: str) -> list[Execution]:
    """Run the cells in an execution context of their own, and destroy it."""
    from databricks.sdk.service.compute import Language

    api = connection.client.command_execution
    context = connection.retry(
        "open a context", lambda: api.create(cluster_id=cluster, language=Language.PYTHON)
    ).context_id
    try:
        states, _ = connection.wait(
            request,
            poll=lambda: enum_text(api.context_status(cluster, context).status),
            is_over=lambda state: state != "Pending",
            cancel=lambda: None,
        )
        if states[-1] != "Running":
            raise ServiceError(f"the cluster {cluster} did not open a context")
        run = partial(_run_command, connection, request, cluster, context)
        if request.packages:
            installed = run(notebook.pip_install(request))
            if not installed.success:
                return [installed]
        done = run(notebook.source(request))
        if done.success:  # a table or a plot takes the place of all that its command printed
            done = run(notebook.PRINT)
        return notebook.read_report(done.output, done.compute) if done.success else [done]
    finally:
        with suppress(ServiceError):
            connection.retry("close a context", lambda: api.destroy(cluster, context))


def _run_command(
    connection: Connection, request: PythonRequest, cluster: str, context: str, text: str
) -> Execution:
    from databricks.sdk.service.compute import Language

    api = connection.client.command_execution
    compute = {"cluster_id": cluster, "context_id": context}
    with connection.calling("send a command", once=True):
        command = api.execute(
            cluster_id=cluster, context_id=context, language=Language.PYTHON, command=text
        ).command_id
    replies, in_time = connection.wait(
        request,
        poll=lambda: api.command_status(cluster, context, command),
        is_over=lambda reply: enum_text(reply.status) not in ("Queued", "Running", "Cancelling"),
        cancel=lambda: api.cancel(cluster_id=cluster, context_id=context, command_id=command),
    )
    states = [enum_text(reply.status) for reply in replies]
    if not in_time and states[-1] != "Finished":
        return notebook.timed_out(request, "Running" in states, compute)
    results = replies[-1].results
    cause = (results and (results.summary or results.cause)) or f"it ended as {states[-1]}"
    cause = notebook.plain_text(cause)
    if states[-1] != "Finished" or results is None:
        raise connection.service_error(f"the cluster {cluster} could not run a command", cause)
    if enum_text(results.result_type) == "error":
        check_cluster(connection, cluster)  # one that was stopped ends its commands in this way too
        return Execution("fail", error=cause, compute=compute)
    return Execution("pass", str(results.data), compute=compute)
