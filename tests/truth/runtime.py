"""A child process of the scripted workspace: it runs a notebook or a command as Databricks would.

The argument is the folder that stands for `/Volumes`. Each line of input names a file to run, and
is answered with its outcome. Meanwhile `spark` asks the parent, a line of JSON each way.
"""

import builtins
import contextlib
import io
import json
import sys
from types import SimpleNamespace

[volumes] = sys.argv[1:]
parent = sys.stdout
real_open = builtins.open


def tell(**message):
    parent.write(json.dumps(message) + "\n")
    parent.flush()


class Frame:
    def __init__(self, rows, columns=""):
        self.rows = rows
        self.columns = columns
        self.write = self

    def take(self, number):
        return self.rows[:number]

    def count(self):
        return len(self.rows)

    def saveAsTable(self, name):  # noqa: N802
        sql(f"CREATE TABLE {name} ({self.columns})")
        sql(f"INSERT INTO {name} VALUES {', '.join(map(repr, self.rows))}")


def sql(text):
    tell(sql=text)
    reply = json.loads(sys.stdin.readline())
    if "error" in reply:
        raise type("AnalysisException", (Exception,), {})(reply["error"])
    return Frame(reply["rows"])


class NotebookExit(Exception):  # noqa: N818
    pass


def leave(value):
    raise NotebookExit(value)


def open_in_volumes(file, *arguments, **options):
    is_volume = str(file).startswith("/Volumes/")
    return real_open(volumes + file[8:] if is_volume else file, *arguments, **options)


def display(thing):
    """What is displayed becomes the command's result, in place of all that it printed."""
    if isinstance(thing, Frame):
        displayed.append({"resultType": "table", "data": thing.rows, "schema": []})
    else:
        displayed.append({"resultType": "images", "fileNames": ["/plots/1.png"]})


builtins.open = open_in_volumes
displayed = []
names = {
    "__name__": "__main__",
    "display": display,
    "spark": SimpleNamespace(
        sql=sql, table=lambda name: sql(f"SELECT * FROM {name}"), createDataFrame=Frame
    ),
    "dbutils": SimpleNamespace(notebook=SimpleNamespace(exit=leave), library=None, fs="files"),
}
while path := sys.stdin.readline().strip():
    printed = io.StringIO()
    displayed.clear()
    try:
        with contextlib.redirect_stdout(printed), real_open(path) as source:
            exec(source.read(), names)
        tell(printed=printed.getvalue(), displayed=displayed[-1] if displayed else None)
    except NotebookExit as stop:
        tell(exit=str(stop))
    except BaseException as error:
        tell(error=f"{type(error).__name__}: {error}")
