"""The program that runs an answer's cells on Databricks. It uses only the standard library.

`notebook.py` sends this file's text. A job returns no output but one value, so this runs the cells
itself and reports on them as JSON.
"""

import ast
import asyncio
import contextlib
import inspect
import io
import json
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from typing import Any

MAX_CHARS = 2000
MAX_REPORT_CHARS = 40_000  # a cluster drops the middle of a long output


class NotebookExit(BaseException):
    """The answer ended its notebook, which must not end ours."""


class Patched:
    """An object with some of its attributes replaced."""

    def __init__(self, real: Any, **changes: Any) -> None:
        self.__dict__.update(changes, _real=real)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)


def exit_notebook(value: object = None) -> None:
    raise NotebookExit


def run_cell(cell: str, namespace: dict[str, Any]) -> dict[str, Any]:
    output = io.StringIO()
    started = time.monotonic()
    result: dict[str, Any] = {"error": "", "line": 1}
    try:
        with contextlib.redirect_stdout(output):
            flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
            pending = eval(compile(cell, "<answer>", "exec", flags, dont_inherit=True), namespace)
            if inspect.iscoroutine(pending):
                with ThreadPoolExecutor(1) as pool:  # a notebook's own loop is already running
                    pool.submit(asyncio.run, pending).result()
    except NotebookExit:
        pass
    except (Exception, SystemExit) as error:
        if not isinstance(error, SystemExit) or error.code not in (None, 0):
            stack = traceback.extract_tb(error.__traceback__)
            frames = [frame for frame in stack if frame.filename == "<answer>"]
            line = frames[0].lineno if frames else getattr(error, "lineno", 1)
            text = f"{type(error).__name__}: {error}".partition("\n\nJVM stacktrace")[0]
            result = {"error": text[:MAX_CHARS], "line": line or 1}
    seconds = time.monotonic() - started
    return {**result, "output": output.getvalue()[-MAX_CHARS:], "seconds": seconds}


def run_all(job: str, namespace: dict[str, Any]) -> str:
    """Run the cells in the notebook's own `namespace`, so they see `spark` and can be pickled."""
    work = json.loads(job)
    try:
        for statement in work["setup"]:
            namespace["spark"].sql(statement)
    except Exception as error:
        return json.dumps({"broken": str(error)[:MAX_CHARS]})
    real = namespace["dbutils"]
    namespace["dbutils"] = Patched(
        real,
        notebook=Patched(real.notebook, exit=exit_notebook),
        library=Patched(getattr(real, "library", None), restartPython=lambda: None),
    )
    results = []
    for cell in work["cells"]:
        results.append(run_cell(cell, namespace))
        if results[-1]["error"]:
            break
    namespace["dbutils"] = real
    return report(results)


def report(results: list[dict[str, Any]]) -> str:
    """The results as JSON, with as much of the end of each output as there is room for."""
    keep = MAX_CHARS
    while len(text := json.dumps({"cells": results})) > MAX_REPORT_CHARS and keep > 1:
        keep //= 2
        results = [{**result, "output": result["output"][-keep:]} for result in results]
    return text
