"""The executor that talks to a workspace."""

import io
from collections.abc import Sequence
from dataclasses import replace

from skill_evals.truth.databricks.cluster import check_cluster, run_on_cluster
from skill_evals.truth.databricks.connection import Connection
from skill_evals.truth.databricks.executor import (
    DatabricksExecutionConfig,
    PythonRequest,
    SqlRequest,
)
from skill_evals.truth.databricks.serverless import run_serverless
from skill_evals.truth.databricks.warehouse import Warehouse
from skill_evals.truth.results import Execution
from skill_evals.util.errors import ServiceError
from skill_evals.util.text import code


class SdkExecutor:
    """The default Executor. It connects at once, so an unusable workspace stops all work early."""

    def __init__(self, config: DatabricksExecutionConfig) -> None:
        self._config = config
        self._connection = Connection(config.profile)
        self._warehouse = Warehouse(self._connection, config.warehouse_id)
        if config.cluster_id:
            check_cluster(self._connection, config.cluster_id)

    def sql(self, request: SqlRequest) -> Execution:
        return self._redacted(self._warehouse.run(request))

    def python(self, request: PythonRequest) -> Sequence[Execution]:
        config = self._config
        try:
            if config.cluster_id:
                results = run_on_cluster(self._connection, request, config.cluster_id)
            else:
                results = run_serverless(self._connection, request, config.environment_version)
        except ServiceError as error:
            error.message = self._connection.redactor.text(error.message)
            error.args = (error.message, error.remedy)
            raise
        return [self._redacted(result) for result in results]

    def upload(self, path: str, data: bytes) -> None:
        api = self._connection.client.files
        self._connection.retry(
            f"upload {code(path, 200)}", lambda: api.upload(path, io.BytesIO(data), overwrite=True)
        )

    def _redacted(self, result: Execution) -> Execution:
        hide = self._connection.redactor.text
        return replace(result, output=hide(result.output), error=hide(result.error)[:2000].strip())
