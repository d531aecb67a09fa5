"""Fixtures: a schema that is one answer's own, and what it needs there.

Only what a run made is ever dropped. Each schema has a name that no other run can have, and a
catalog is known for ours by its comment.

The schema's name gains ten random characters. The answer and the DDL are rewritten to it at
`CATALOG.SCHEMA`, `/Volumes/CATALOG/SCHEMA`, `SCHEMA.TABLE` for a table of the fixtures, `USE
SCHEMA` and the like, and a string given to a name with `schema`, `database` or `db` in it.
"""

import os
from dataclasses import dataclass, field, replace
from threading import Event, Lock
from typing import Any

from skill_evals.documents.files import read_file
from skill_evals.documents.limits import MIB
from skill_evals.documents.source import DocumentError
from skill_evals.truth.databricks.executor import (
    DatabricksExecutionConfig,
    DryRunExecutor,
    Executor,
    SqlRequest,
    StoppedError,
)
from skill_evals.truth.results import Execution
from skill_evals.truth.snippets.renaming import renamed
from skill_evals.truth.snippets.sql_text import quote, split
from skill_evals.truth.store.fixture_config import TestFixtureConfig
from skill_evals.util.errors import ServiceError, UsageError
from skill_evals.util.paths import display
from skill_evals.util.text import code, shorten

_MAX_FILE_BYTES = 256 * MIB
_CLEANUP_SECONDS = 300


@dataclass
class Fixture:
    """Where an answer's code runs. `schema` is the real name of the one that `config` describes."""

    catalog: str | None
    schema: str | None
    config: TestFixtureConfig | None = None
    is_ours: bool = False
    keeper: Any = field(default=None, repr=False, compare=False)  # its FixtureManager, if any

    @property
    def warehouse_id(self) -> str | None:
        """The warehouse that the case asks for."""
        return self.config.warehouse_id if self.config else None

    @property
    def volume_path(self) -> str | None:
        """The folder of the uploaded files."""
        volume = self.config.volume if self.config else None
        return volume and f"/Volumes/{self.catalog}/{self.schema}/{volume}"

    def rename(self, text: str) -> str:
        """Code with the real names, wherever it plainly means the fixtures' catalog and schema."""
        if self.config is None:
            return text
        objects = [self.config.volume, *(table.name for table in self.config.tables)]
        real = (self.catalog or self.config.catalog, self.schema or self.config.schema)
        return renamed(text, (self.config.catalog, self.config.schema), real, objects)


class FixtureManager:
    """Sets up and tears down the fixtures of one run. Threads share it."""

    def __init__(
        self, executor: Executor, config: DatabricksExecutionConfig, stop: Event, root: str
    ) -> None:
        self.executor = executor
        self.config = config
        self.stop = stop
        self._root = root
        self._is_dry_run = isinstance(executor, DryRunExecutor)
        self._comment = f"Made by skill-evals for run {self._suffix()}"
        self._lock = Lock()
        self._known_catalogs: set[str] = set()
        self._created_catalogs: dict[str, str | None] = {}  # each with its warehouse
        self._kept_catalogs: set[str | None] = set()

    def plan(self, config: TestFixtureConfig | None) -> Fixture:
        """Choose the names. Nothing exists until `set_up`."""
        if config is None and self.config.schema:
            return Fixture(self.config.catalog, self.config.schema)
        catalog = self.config.catalog or (config.catalog if config else None)
        stem = config.schema[:200] if config else "skill_evals"
        return Fixture(catalog, f"{stem}_{self._suffix()}", config, keeper=self)

    def set_up(self, fixture: Fixture) -> None:
        """Create a fixture, or raise UsageError for a fault in it. Always call `tear_down`."""
        if fixture.keeper is None:
            return
        config = fixture.config
        name = quote(fixture.catalog, fixture.schema)
        mappings = config.files if config else ()
        files = [(file.volume_path, self._read(file.local_path)) for file in mappings]
        if config and not self.config.catalog:
            self._ensure_catalog(config.catalog, config.warehouse_id)
        remedy = "Name a catalog in which you may create schemas, with `--catalog`."
        fixture.is_ours = True  # the statement may run even if its reply is lost
        created = self._sql(f"CREATE SCHEMA IF NOT EXISTS {name}", fixture.warehouse_id)
        fixture.is_ours = created.success
        require_success(created, "create a schema", remedy)
        if config is None:
            return
        volume = f"CREATE VOLUME IF NOT EXISTS {name}.{quote(config.volume)}"
        require_success(self._sql(volume, config.warehouse_id), "create a volume", remedy)
        for path, data in files:
            self.executor.upload(f"{fixture.volume_path}/{path.lstrip('/')}", data)
        for table in config.tables:
            for statement in split(fixture.rename(table.ddl)):
                done = self.run_sql(fixture, statement.text)
                if not done.success:
                    message = f"the DDL of the fixture table {code(table.name)} failed"
                    raise UsageError(f"{message}: {shorten(done.error, 400)}")

    def run_sql(self, fixture: Fixture, statement: str, **overrides: Any) -> Execution:
        """Run a statement in a fixture's schema. `overrides` are fields of its SqlRequest."""
        if self.stop.is_set():
            raise StoppedError
        request = SqlRequest(
            statement=statement,
            catalog=fixture.catalog,
            schema=fixture.schema,
            warehouse_id=fixture.warehouse_id,
            timeout=self.config.timeout,
            stop=self.stop,
        )
        return self.executor.sql(replace(request, **overrides))

    def tear_down(self, fixture: Fixture) -> list[str]:
        """Drop the schema, even once the run is stopped. The result tells what was left."""
        if not fixture.is_ours:
            return []
        name = quote(fixture.catalog, fixture.schema)
        if fixture.config and not fixture.config.cleanup_after:
            self._kept_catalogs.add(fixture.catalog)
            return [f"The schema {name} was kept, as `cleanup_after` asks."]
        left = self._drop(f"DROP SCHEMA IF EXISTS {name} CASCADE", name, fixture.warehouse_id)
        fixture.is_ours = bool(left)
        return left

    def close(self) -> list[str]:
        """Drop the catalogs that this run made, unless something else has been put in them."""
        left = []
        for catalog in [name for name in self._created_catalogs if name not in self._kept_catalogs]:
            warehouse = self._created_catalogs.pop(catalog)
            name = quote(catalog)
            try:
                about = self._sql(f"DESCRIBE CATALOG {name}", warehouse, cleanup=True)
            except ServiceError as error:
                left.append(f"{name} may be left in the workspace: {error.message}.")
                continue
            if self._is_dry_run or any(self._comment in row for row in about.rows):
                # A new catalog comes with this schema. Neither drop cascades.
                self._drop(f"DROP SCHEMA IF EXISTS {quote(catalog, 'default')}", name, warehouse)
                left += self._drop(f"DROP CATALOG IF EXISTS {name}", name, warehouse)
        return left

    def _ensure_catalog(self, catalog: str, warehouse: str | None) -> None:
        remedy = "Name one that exists, with `--catalog`."
        with self._lock:
            if catalog.lower() not in self._known_catalogs:
                shown = require_success(self._sql("SHOW CATALOGS", warehouse), "list the catalogs")
                self._known_catalogs |= {str(row[0]).lower() for row in shown.rows}
            if catalog.lower() not in self._known_catalogs:
                self._created_catalogs[catalog] = warehouse
                create = f"CREATE CATALOG IF NOT EXISTS {quote(catalog)} COMMENT '{self._comment}'"
                created = self._sql(create, warehouse)
                require_success(created, f"create the catalog {code(catalog)}", remedy)
                self._known_catalogs.add(catalog.lower())

    def _drop(self, statement: str, name: str, warehouse: str | None) -> list[str]:
        try:
            cause = self._sql(statement, warehouse, cleanup=True).error
        except ServiceError as error:
            cause = error.message
        return [f"{name} may be left in the workspace: {shorten(cause, 300)}"] if cause else []

    def _sql(self, statement: str, warehouse: str | None, cleanup: bool = False) -> Execution:
        if self.stop.is_set() and not cleanup:
            raise StoppedError
        request = SqlRequest(
            statement=statement,
            warehouse_id=warehouse,
            repeatable=True,
            timeout=_CLEANUP_SECONDS if cleanup else max(self.config.timeout, _CLEANUP_SECONDS),
            stop=Event() if cleanup else self.stop,
        )
        return self.executor.sql(request)

    def _read(self, local_path: str) -> bytes:
        path = os.path.join(self._root, local_path)
        try:
            return read_file(path, _MAX_FILE_BYTES)
        except DocumentError as error:
            raise UsageError(f"the fixture file {display(path)}: {error.message}") from None

    def _suffix(self) -> str:
        return "x" * 10 if self._is_dry_run else os.urandom(5).hex()


def require_success(done: Execution, purpose: str, remedy: str = "") -> Execution:
    """The result of a statement of our own, or ServiceError if it failed."""
    if not done.success:
        raise ServiceError(f"cannot {purpose}: {shorten(done.error, 400).rstrip('.')}", remedy)
    return done
