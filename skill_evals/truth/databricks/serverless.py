"""Python on serverless compute, which only the Jobs API reaches."""

import base64
import math
import os
from contextlib import suppress
from functools import partial
from typing import Any

from skill_evals.truth.databricks import notebook
from skill_evals.truth.databricks.connection import Connection, enum_text
from skill_evals.truth.databricks.executor import PythonRequest
from skill_evals.truth.results import Execution
from skill_evals.util.errors import ServiceError
from skill_evals.util.regex import lazy

_OVER = ("TERMINATED", "SKIPPED", "INTERNAL_ERROR")
_BAD_PACKAGE = lazy(r"(?i)library installation|no matching distribution")
_GRACE = 60  # the service ends the run by itself, should this process die


def run_serverless(connection: Connection, request: PythonRequest, version: str) -> list[Execution]:
    """Upload a notebook, run it once, and delete it."""
    from databricks.sdk.service.workspace import ImportFormat, Language

    api = connection.client.workspace
    name = f"skill-evals-{os.urandom(8).hex()}"
    path = f"/Users/{connection.user}/{name}"
    text = f"# Databricks notebook source\n{notebook.source(request)}{notebook.EXIT}"
    content = base64.b64encode(text.encode()).decode()
    form = ImportFormat.SOURCE

    def upload() -> None:
        api.import_(path, content=content, format=form, language=Language.PYTHON, overwrite=True)

    try:
        connection.retry("upload a notebook", upload)
        return _follow(connection, request, _submit(connection, request, path, name, version))
    finally:
        with suppress(ServiceError):
            connection.retry("delete a notebook", lambda: api.delete(path))


def _submit(
    connection: Connection, request: PythonRequest, path: str, name: str, version: str
) -> int:
    from databricks.sdk.service import compute, jobs

    task = jobs.SubmitTask(
        task_key="answer",
        notebook_task=jobs.NotebookTask(notebook_path=path),
        environment_key="answer",
        max_retries=0,
        disable_auto_optimization=True,
    )
    spec = compute.Environment(environment_version=version, dependencies=list(request.packages))
    submit = partial(
        connection.client.jobs.submit,
        run_name=name,
        tasks=[task],
        environments=[jobs.JobEnvironment("answer", spec)],
        idempotency_token=name,
        timeout_seconds=math.ceil(request.timeout) + _GRACE,
        queue=jobs.QueueSettings(enabled=True),
        performance_target=jobs.PerformanceTarget.PERFORMANCE_OPTIMIZED,
    )
    return int(connection.retry("start a serverless run", submit).run_id)


def _follow(connection: Connection, request: PythonRequest, run_id: int) -> list[Execution]:
    api = connection.client.jobs
    compute = {"run_id": str(run_id)}
    replies, in_time = connection.wait(
        request,
        poll=lambda: api.get_run(run_id),
        is_over=lambda run: _life_cycle(run.state) in _OVER,
        cancel=lambda: api.cancel_run(run_id),
    )
    last = replies[-1]
    task = max(last.tasks or (), key=lambda task: task.attempt_number or 0, default=None)
    state = (task and task.state) or last.state
    ending = enum_text(state and state.result_state)
    if (not in_time and ending != "SUCCESS") or ending == "TIMEDOUT":
        stages = {_life_cycle(task.state) for run in replies for task in run.tasks or ()}
        return [notebook.timed_out(request, "RUNNING" in stages, compute)]
    details = _termination(task) or _termination(last)
    cause = (details and details.message) or (state and state.state_message)
    cause = cause or f"it ended as {ending or 'nothing that we know'}"
    has_output = ending == "SUCCESS" or (ending == "FAILED" and _may_be_the_code(details, request))
    if task and (task_run := task.run_id) and has_output:
        output = connection.retry("fetch a run's output", lambda: api.get_run_output(task_run))
        if ending == "SUCCESS":
            report = output.notebook_output and output.notebook_output.result
            return notebook.read_report(report or "", compute)
        cause = output.error or cause
        # The code killed its Python, or asked for a package that does not exist.
        is_code_failure = details or _life_cycle(state) == "TERMINATED"
        if is_code_failure or (request.packages and _BAD_PACKAGE.search(cause)):
            return [Execution("fail", error=cause, compute=compute)]
    raise connection.service_error(f"the serverless run {run_id} failed", cause)


def _termination(run: Any) -> Any:
    return run and run.status and run.status.termination_details


def _may_be_the_code(details: Any, request: PythonRequest) -> bool:
    """Whether a failed run's termination details, if it has any, leave the answer to blame."""
    if not details:
        return True
    code = enum_text(details.code)
    is_package = code == "LIBRARY_INSTALLATION_ERROR" and bool(request.packages)
    is_platform = enum_text(details.type) in ("INTERNAL_ERROR", "CLOUD_FAILURE")
    return (code == "RUN_EXECUTION_ERROR" or is_package) and not is_platform


def _life_cycle(state: Any) -> str:
    return enum_text(state and state.life_cycle_state)
