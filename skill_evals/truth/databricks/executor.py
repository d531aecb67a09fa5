"""What runs code. The default is the Databricks SDK, and a caller may bring another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from threading import Event
from typing import Protocol

from skill_evals.truth.results import Execution
from skill_evals.truth.snippets.sql_text import name_fault, quote
from skill_evals.util.errors import ServiceError, UsageError
from skill_evals.util.text import code, count


@dataclass(frozen=True, kw_only=True)
class DatabricksExecutionConfig:
    """Where code runs. Python is serverless unless a cluster is named.

    With no `schema`, each answer gets a scratch one. `timeout` is in seconds, for one statement
    or one answer's Python, and takes in the time that compute needs to start.
    """

    profile: str | None = None
    use_serverless: bool = True
    cluster_id: str | None = None
    warehouse_id: str | None = None
    catalog: str | None = None
    schema: str | None = None
    timeout: float = 600
    environment_version: str = "4"

    def __post_init__(self) -> None:
        for what, name in (("catalog", self.catalog), ("schema", self.schema)):
            if name is not None and (fault := name_fault(name)):
                raise UsageError(f"the {what} {code(name)} {fault}", "Give one plain name.")


@dataclass(frozen=True, kw_only=True)
class Request:
    """Work, and the defaults for its names. Once `stop` is set, the work is to be cancelled."""

    catalog: str | None = None
    schema: str | None = None
    timeout: float = 600
    stop: Event = field(default_factory=Event, compare=False, repr=False)


@dataclass(frozen=True, kw_only=True)
class SqlRequest(Request):
    """One statement. If it is `repeatable`, running it twice does no harm."""

    statement: str
    parameters: Mapping[str, str] = field(default_factory=dict)
    warehouse_id: str | None = None
    row_limit: int | None = None
    repeatable: bool = False


@dataclass(frozen=True, kw_only=True)
class PythonRequest(Request):
    """Cells that share their variables, and the packages to install first."""

    cells: Sequence[str]
    packages: Sequence[str] = ()


class Executor(Protocol):
    """What runs code on a workspace. Several threads call one executor at once.

    Code that fails gives an Execution, and a service that fails raises ServiceError.
    """

    def sql(self, request: SqlRequest) -> Execution:
        """Run a statement, and give its rows."""

    def python(self, request: PythonRequest) -> Sequence[Execution]:
        """Run the cells in order. The results end with the first that fails."""

    def upload(self, path: str, data: bytes) -> None:
        """Write a file under `/Volumes`."""


class StoppedError(ServiceError):
    """The run was interrupted, so the work was cancelled or never started."""

    def __init__(self) -> None:
        super().__init__("the run was stopped")


class UnavailableError(ServiceError):
    """The workspace cannot be reached or refuses us, so no other case need try."""


class DryRunExecutor:
    """The executor of a dry run. It sends nothing, and keeps what would have been sent."""

    def __init__(self, config: DatabricksExecutionConfig) -> None:
        self.sent: list[str] = []
        self._config = config

    def sql(self, request: SqlRequest) -> Execution:
        warehouse = request.warehouse_id or self._config.warehouse_id
        where = f"warehouse {code(warehouse)}" if warehouse else "a warehouse"
        self.sent.append(f"SQL to {where}{_scope(request)}\n{request.statement}")
        return Execution("pass")

    def python(self, request: PythonRequest) -> Sequence[Execution]:
        cluster = self._config.cluster_id
        where = f"cluster {code(cluster)}" if cluster else "serverless compute"
        needs = f", with {', '.join(map(code, request.packages))}" if request.packages else ""
        self.sent.append("\n".join([f"Python to {where}{_scope(request)}{needs}", *request.cells]))
        return [Execution("pass") for _ in request.cells]

    def upload(self, path: str, data: bytes) -> None:
        self.sent.append(f"{count(len(data), 'byte')} to {code(path, 200)}")


def _scope(request: Request) -> str:
    name = quote(request.catalog, request.schema).replace("`.`", ".")
    return f", in {name}" if name else ""
