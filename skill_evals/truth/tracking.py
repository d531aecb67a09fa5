"""Logging a run to MLflow: its metrics, and a row for each case with each score.

The scores are ours. MLflow's own means would leave out a scorer that crashed.
"""

from __future__ import annotations

import io
import json
import logging
import os
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from skill_evals.truth import extra
from skill_evals.truth.baselines import pass_rate
from skill_evals.truth.databricks.connection import Connection
from skill_evals.truth.results import Evaluation
from skill_evals.util.errors import ServiceError, SkillEvalsError, root_cause
from skill_evals.util.files import write_output
from skill_evals.util.progress import set_progress
from skill_evals.util.secrets import Redactor, secrets_in
from skill_evals.util.text import shorten
from skill_evals.util.version import __version__

_FORCED = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",  # by default it is downloaded
    "MLFLOW_GENAI_EVAL_MAX_WORKERS": "1",  # with more, SQLite loses rows and says nothing
    "MLFLOW_GENAI_EVAL_MAX_SCORER_WORKERS": "1",
}
# These are for the user's own tracing or runs. They would divert, drop or cut our rows.
_IGNORED = (
    "OTEL_",
    "MLFLOW_TRACE_",
    "MLFLOW_TRACING_DESTINATION",
    "MLFLOW_USE_DEFAULT_TRACER_PROVIDER",
    "MLFLOW_GENAI_EVAL_",
    "MLFLOW_RUN_ID",
)
READ_BACK_PAUSES = (1, 3, 6)  # seconds; a server may take a moment to find what it was sent
# MLflow would try a dead server for minutes.
_UNLESS_SET = {
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "20",
}


@dataclass(frozen=True)
class LoggedRun:
    """An evaluation, and where it is in MLflow. `rows` were read back from there."""

    evaluation: Evaluation
    run_id: str
    experiment_id: str
    experiment_name: str
    tracking_uri: str
    rows: int
    url: str | None = None

    @property
    def passed(self) -> bool:
        """Whether the evaluation passed."""
        return self.evaluation.passed


class Tracker:
    """An MLflow store. It is opened at once, so that no paid run ends with nowhere to go."""

    def __init__(self, root: str, profile: str | None) -> None:
        extra.require(extra.TRACKING)
        self._uri = os.environ.get("MLFLOW_TRACKING_URI", "")
        self._name = os.environ.get("MLFLOW_EXPERIMENT_NAME", "")
        self._redactor = Redactor(secrets_in(os.environ))
        self._site = f"{self._safe_uri.rstrip('/')}/#" if self._uri.startswith("http") else ""
        artifacts = None
        if not self._uri:
            folder = os.path.join(root, ".test", "mlflow")
            if not os.path.lexists(ignore := os.path.join(folder, ".gitignore")):
                write_output(ignore, b"*\n")
            self._uri = _sqlite_uri(Path(folder, "mlflow.db").as_posix())
            artifacts = Path(folder, "artifacts").as_uri()
        elif self._uri.partition(":")[0] == "databricks":
            self._connect_workspace(self._uri.partition("://")[2] or profile)
        with self._mlflow("open") as mlflow:
            client = mlflow.MlflowClient()
            if not self._name and (given := os.environ.get("MLFLOW_EXPERIMENT_ID")):
                self._name = client.get_experiment(given).name
            name = self._name = self._name or "skill-evals"
            found = client.get_experiment_by_name(name)
            if found and found.lifecycle_stage != "active":
                remedy = "Restore it, or set MLFLOW_EXPERIMENT_NAME to another."
                raise ServiceError(f"the MLflow experiment {self._name} is deleted", remedy)
            self._id = found.experiment_id if found else client.create_experiment(name, artifacts)

    def _connect_workspace(self, profile: str | None) -> None:
        connection = Connection(profile)
        self._uri = f"databricks://{profile}" if profile else self._uri
        self._redactor = connection.redactor
        self._site = f"https://{connection.host}/ml"
        if not os.environ.get("MLFLOW_EXPERIMENT_ID"):
            self._name = self._name or f"/Users/{connection.user}/skill-evals"

    def log(self, evaluation: Evaluation) -> LoggedRun:
        """Log a run. Raises ServiceError if the store did not keep every row."""
        with self._mlflow("write to") as mlflow:
            nested = mlflow.active_run() is not None
            mlflow.set_experiment(experiment_id=self._id)
            with mlflow.start_run(run_name=evaluation.skill, nested=nested) as run:
                run_id = run.info.run_id
                _write(mlflow, evaluation)
                kept = _count_kept(mlflow, self._id, run_id, evaluation)
                for pause in READ_BACK_PAUSES:
                    if kept < len(evaluation.cases):
                        time.sleep(pause)
                        kept = _count_kept(mlflow, self._id, run_id, evaluation)
                if kept != len(evaluation.cases):
                    message = f"MLflow kept {kept} of {len(evaluation.cases)} rows in run {run_id}"
                    raise ServiceError(message, "That run is marked as failed. Log it again.")
        return LoggedRun(
            evaluation=evaluation,
            run_id=run_id,
            experiment_id=self._id,
            experiment_name=self._name,
            tracking_uri=self._safe_uri,
            rows=kept,
            url=f"{self._site}/experiments/{self._id}/runs/{run_id}" if self._site else None,
        )

    @property
    def _safe_uri(self) -> str:
        """The address with no password."""
        login = urlsplit(self._uri).netloc.rpartition("@")[0]
        return self._uri.replace(f"{login}@", "", 1) if login else self._uri

    @contextmanager
    def _mlflow(self, purpose: str) -> Iterator[Any]:
        """MLflow, silent and pointed at our store. It keeps its settings in the environment."""
        set_progress("logging to MLflow")
        saved = _mlflow_variables()
        level = logging.root.manager.disable
        kept = {name: value for name, value in saved.items() if not name.startswith(_IGNORED)}
        _set_mlflow_variables({**_UNLESS_SET, **kept, **_FORCED})
        logging.disable(logging.CRITICAL)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                mlflow: Any = import_module("mlflow")
                before = mlflow.get_tracking_uri() if mlflow.is_tracking_uri_set() else None
                mlflow.set_tracking_uri(self._uri)
                mlflow.tracing.reset()  # its tracer keeps the settings with which it was made
                try:
                    yield mlflow
                finally:
                    mlflow.tracing.reset()
                    mlflow.set_tracking_uri(before)
        except SkillEvalsError:
            raise
        except Exception as error:
            text = root_cause(error) if isinstance(error.__context__, OSError) else str(error)
            cause = self._redactor.text(text.replace(self._uri, self._safe_uri))
            message = f"cannot {purpose} MLflow at {self._safe_uri}: {shorten(cause, 300)}"
            raise ServiceError(message.rstrip("."), "Check MLFLOW_TRACKING_URI.") from None
        finally:
            logging.disable(level)
            _set_mlflow_variables(saved)


def _sqlite_uri(path: str) -> str:
    """The address of a database file. SQLAlchemy 2.1 decodes `%` there, and 2.0 does not."""
    from sqlalchemy import URL

    if "?" not in path:
        return str(URL.create("sqlite", database=path))
    # 2.0 cannot quote it, but SQLite can. With a `/` left in, MLflow would make a folder `file:`.
    return str(URL.create("sqlite", database=f"file:{quote(path, safe='')}", query={"uri": "true"}))


def _mlflow_variables() -> dict[str, str]:
    return {name: os.environ[name] for name in os.environ if name.startswith(("MLFLOW_", "OTEL_"))}


def _set_mlflow_variables(variables: Mapping[str, str]) -> None:
    for name in _mlflow_variables():
        del os.environ[name]
    os.environ.update(variables)


def _write(mlflow: Any, evaluation: Evaluation) -> None:
    from mlflow.entities import Feedback
    from mlflow.genai import evaluate, scorer

    def skill_evals(inputs: dict[str, Any]) -> list[Feedback]:
        return [
            Feedback(name=name, value=s.value, rationale="\n".join((s.status, *s.details)))
            for name, s in evaluation.cases[inputs["row"]].scores.items()
            if s.value is not None
        ]

    answers = evaluation.agent or "replay"
    mlflow.log_params({"skill": evaluation.skill, "mode": evaluation.mode, "answers": answers})
    mlflow.set_tags({"skill_evals.version": __version__, "passed": str(evaluation.passed).lower()})
    mlflow.set_tags({f"gate.{gate.name}": gate.status for gate in evaluation.gates})
    rows = []
    for index, case in enumerate(evaluation.cases):
        inputs = {"row": index, "id": case.id, "prompt": case.prompt}
        outputs = {"response": case.response or "", "status": case.status}
        rows.append({"inputs": inputs, "outputs": outputs})
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        evaluate(rows, [scorer(skill_evals)])
    counts = {f"cases_{s}": evaluation.count(s) for s in ("pass", "fail", "error", "skip")}
    means = {f"{name}/mean": value for name, value in evaluation.metrics.items()}
    mlflow.log_metrics({**means, **counts, "pass_rate": pass_rate(evaluation)})


def _count_kept(mlflow: Any, experiment: str, run_id: str, evaluation: Evaluation) -> int:
    """How many cases the store has, with all their scores."""
    mlflow.flush_trace_async_logging()
    complete = set()
    for trace in mlflow.search_traces(locations=[experiment], run_id=run_id, return_type="list"):
        row = json.loads(trace.data.request)["row"]
        scores = evaluation.cases[row].scores
        wanted = {name for name, score in scores.items() if score.value is not None}
        if wanted <= {assessment.name for assessment in trace.info.assessments}:
            complete.add(row)
    return len(complete)
