"""Unity Catalog and a SQL engine for the scripted workspace. DuckDB really runs each statement."""

import re
import shutil
import threading

import duckdb
import sqlglot
from sqlglot import exp

_NAME = r"(?:`(?:[^`]|``)+`|\w+)"
_DOTTED = rf"({_NAME}(?:\.{_NAME})*)"


class SqlError(Exception):
    pass


def parts(dotted):
    names = re.findall(_NAME, dotted)
    return [(n[1:-1].replace("``", "`") if n[0] == "`" else n).lower() for n in names]


def quoted(*names):
    return ".".join('"' + name.replace('"', '""') + '"' for name in names)


class Lakehouse:
    """`volumes` is the folder that stands for `/Volumes`."""

    def __init__(self, volumes):
        self.volumes = volumes
        self.comments = {}
        self.may_create_catalogs = True
        self.lock = threading.Lock()
        self.db = duckdb.connect(config={"enable_external_access": False, "threads": 1})
        self.session().sql("CREATE CATALOG workspace")

    def session(self, catalog=None, schema=None):
        return Session(self, catalog or "workspace", schema or "default")

    def sql(self, text):
        return self.session().sql(text)

    def schemas(self):
        """Each as `catalog.schema`."""
        query = (
            "SELECT database_name, schema_name FROM duckdb_schemas() WHERE schema_name != 'main'"
        )
        found = self.db.cursor().execute(query).fetchall()
        return sorted(f"{c}.{s}" for c, s in found if c in self.comments)


class Session:
    def __init__(self, house, catalog, schema):
        self.house = house
        self.catalog = catalog.lower()
        self.schema = schema.lower()
        self.cursor = house.db.cursor()

    def sql(self, text, parameters=None):
        with self.house.lock:
            try:
                for pattern, handler in _COMMANDS:
                    if match := re.fullmatch(pattern, text.strip(), re.I | re.S):
                        return handler(self, *match.groups()) or []
                return self._query(text, parameters)
            except duckdb.Error as error:
                missing = re.search(r"Table with name (\S+) does not exist", str(error))
                if missing:
                    raise SqlError(f"[TABLE_OR_VIEW_NOT_FOUND] `{missing[1]}` is absent") from None
                raise SqlError(f"[{type(error).__name__}] {error}") from None

    def _query(self, text, parameters):
        try:
            [tree] = sqlglot.parse(text, read="databricks")
        except (sqlglot.ParseError, sqlglot.TokenError, ValueError):  # several statements too
            raise SqlError("[PARSE_SYNTAX_ERROR] Syntax error. SQLSTATE: 42601") from None
        if {marker.name for marker in tree.find_all(exp.Placeholder)} - set(parameters or ()):
            raise SqlError("[UNBOUND_SQL_PARAMETER] Found an unbound parameter.")
        self.cursor.execute(f"USE {quoted(*self._existing(self.schema))}")
        duck = tree.sql("duckdb", unsupported_level=sqlglot.ErrorLevel.IGNORE)
        rows = self.cursor.execute(duck, parameters or None).fetchall()
        return [[None if value is None else str(value) for value in row] for row in rows]

    def _full(self, names):
        *catalog, schema = names
        catalog = catalog[0] if catalog else self.catalog
        if catalog not in self.house.comments:
            raise SqlError(f"[NO_SUCH_CATALOG_EXCEPTION] Catalog '{catalog}' was not found.")
        return catalog, schema

    def _existing(self, *names):
        full = self._full(names)
        if ".".join(full) not in self.house.schemas():
            raise SqlError(f"[SCHEMA_NOT_FOUND] The schema {full[1]} cannot be found.")
        return full

    def create_catalog(self, name, comment):
        [name] = parts(name)
        if not self.house.may_create_catalogs:
            raise SqlError("PERMISSION_DENIED: User does not have CREATE CATALOG on Metastore.")
        if name not in self.house.comments:
            self.cursor.execute(f"ATTACH ':memory:' AS {quoted(name)}")
            self.cursor.execute(f"CREATE SCHEMA {quoted(name, 'default')}")
            self.house.comments[name] = comment or ""

    def drop_catalog(self, name):
        [name] = parts(name)
        if any(schema.startswith(f"{name}.") for schema in self.house.schemas()):
            raise SqlError(f"Catalog '{name}' is not empty.")
        if self.house.comments.pop(name, None) is not None:
            self.cursor.execute(f"DETACH {quoted(name)}")

    def describe_catalog(self, name):
        name, _ = self._full([*parts(name), ""])
        return [["Catalog Name", name], ["Owner", "me"], ["Comment", self.house.comments[name]]]

    def create_schema(self, name):
        self.cursor.execute(f"CREATE SCHEMA IF NOT EXISTS {quoted(*self._full(parts(name)))}")

    def drop_schema(self, name, cascade):
        full = self._full(parts(name))
        self.cursor.execute(f"DROP SCHEMA IF EXISTS {quoted(*full)} {cascade or ''}")
        shutil.rmtree(self.house.volumes.joinpath(*full), ignore_errors=True)

    def create_volume(self, name):
        *schema, volume = parts(name)
        folder = self.house.volumes.joinpath(*self._existing(*schema), volume)
        folder.mkdir(parents=True, exist_ok=True)

    def use_catalog(self, name):
        self.catalog, self.schema = self._full([*parts(name), "default"])

    def use_schema(self, name):
        self.catalog, self.schema = self._existing(*parts(name))


_COMMANDS = [
    (rf"CREATE CATALOG (?:IF NOT EXISTS )?{_DOTTED}(?: COMMENT '(.*)')?", Session.create_catalog),
    (rf"DROP CATALOG IF EXISTS {_DOTTED}", Session.drop_catalog),
    (rf"DESCRIBE CATALOG {_DOTTED}", Session.describe_catalog),
    ("SHOW CATALOGS", lambda session: [[name] for name in sorted(session.house.comments)]),
    (rf"CREATE SCHEMA (?:IF NOT EXISTS )?{_DOTTED}", Session.create_schema),
    (rf"DROP SCHEMA IF EXISTS {_DOTTED}( CASCADE)?", Session.drop_schema),
    (rf"CREATE VOLUME IF NOT EXISTS {_DOTTED}", Session.create_volume),
    (rf"USE CATALOG {_DOTTED}", Session.use_catalog),
    (rf"USE (?:SCHEMA )?{_DOTTED}", Session.use_schema),
]
