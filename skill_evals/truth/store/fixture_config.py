"""What a case needs in Unity Catalog before its code can run."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from skill_evals.documents.json_reader import json_path
from skill_evals.documents.schema import Violation
from skill_evals.documents.unread_keys import KeyCheck
from skill_evals.truth.snippets.sql_text import name_fault
from skill_evals.truth.store.layout import TruthLayout
from skill_evals.truth.store.truth_file import TruthFile
from skill_evals.util.errors import UsageError
from skill_evals.util.text import code
from skill_evals.util.warnings import warn

FIXTURE_TABLES = ("fixtures", "files", "tables")


@dataclass(frozen=True)
class FileMapping:
    """A file to upload. `local_path` is from the project's top, `volume_path` within the volume."""

    local_path: str
    volume_path: str


@dataclass(frozen=True)
class TableDefinition:
    """A table, and the statements that create and fill it."""

    name: str
    ddl: str


@dataclass(frozen=True)
class TestFixtureConfig:
    """The fixtures of a case: a schema, with a volume of files and some tables.

    `schema` is what the code calls the schema. Each use makes it under a new name.
    """

    __test__: ClassVar[bool] = False  # pytest would collect it

    catalog: str = "skill_test"
    schema: str = "test_schema"
    volume: str = "test_data"
    files: Sequence[FileMapping] = ()
    tables: Sequence[TableDefinition] = ()
    cleanup_after: bool = True
    warehouse_id: str | None = None


def read_fixtures(data: Mapping[str, Any] | None) -> TestFixtureConfig | None:
    """The `fixtures` of an entry that has passed its schema."""
    if not data:
        return None
    plain_keys = ("catalog", "schema", "volume", "cleanup_after")
    warehouse = data.get("warehouse_id")
    return TestFixtureConfig(
        **{key: data[key] for key in plain_keys if key in data},
        files=[FileMapping(f["local_path"], f["volume_path"]) for f in data.get("files") or ()],
        tables=[TableDefinition(t["name"], t["ddl"]) for t in data.get("tables") or ()],
        warehouse_id=None if warehouse is None else str(warehouse),
    )


def fixtures_data(config: TestFixtureConfig) -> dict[str, object]:
    """The reverse of `read_fixtures`."""
    data = {
        "catalog": config.catalog,
        "schema": config.schema,
        "volume": config.volume,
        "files": [{"local_path": f.local_path, "volume_path": f.volume_path} for f in config.files],
        "tables": [{"name": table.name, "ddl": table.ddl} for table in config.tables],
        "cleanup_after": config.cleanup_after,
        "warehouse_id": config.warehouse_id,
    }
    return {key: value for key, value in data.items() if value is not None}


def fixture_faults(config: TestFixtureConfig, layout: TruthLayout) -> Iterator[Violation]:
    """Names that Unity Catalog refuses, and paths that lead out of the project or the volume."""
    for key in ("catalog", "schema", "volume"):
        if fault := name_fault(getattr(config, key)):
            yield Violation((key,), fault, "Unity Catalog allows no such name.")
    for index, file in enumerate(config.files):
        if not layout.contains(os.path.join(layout.root, file.local_path)):
            at = ("files", index, "local_path")
            yield Violation(at, "is outside the project", "Only the project's files are uploaded.")
        if {"..", "."} & set(file.volume_path.split("/")) or not file.volume_path.strip("/"):
            at = ("files", index, "volume_path")
            yield Violation(at, f"is {code(file.volume_path)}", "Give a path inside the volume.")


def validate_fixtures(config: TestFixtureConfig, layout: TruthLayout) -> None:
    """Raise UsageError for fixtures that were made in code and have a fault."""
    if fault := next(fixture_faults(config, layout), None):
        raise UsageError(f"{json_path(('fixtures', *fault.path))} {fault.message}", fault.fix)


def load_fixtures(path: str, layout: TruthLayout) -> TestFixtureConfig | None:
    """Fixtures from a file of their own, which has what a case has under `fixtures`."""
    file = TruthFile(os.path.abspath(path), "fixtures", must_exist=True)
    file.raise_for(file.faults)
    config = read_fixtures(file.data)
    faults = list(fixture_faults(config, layout)) if config else []
    if file.data and "fixtures" in file.data:
        faults.append(Violation(("fixtures",), "is one level too deep", "Put its keys at the top."))
    file.raise_for(faults)
    for key in KeyCheck("truth-fixtures", closed=("", *FIXTURE_TABLES)).unread(file.data):
        warn(file.describe(key))
    return config
