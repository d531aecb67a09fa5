"""Runs on Databricks, where `notebook.py` sends this file's text. It uses the standard library.

A job returns no output but one value, so this runs the cells itself and reports on them as JSON.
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

MOST = 2000


class Exit(BaseException):
    """The answer ended its notebook, which must not end ours."""


class Changed:
    """An object with some of its attributes replaced."""

    def __init__(self, real: Any, **changes: Any) -> None:
        self.__dict__.update(changes, _real=real)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)


def leave(value: object = None) -> None:
    raise Exit


def run_cell(cell: str, names: dict[str, Any]) -> dict[str, Any]:
    output, started = io.StringIO(), time.monotonic()
    result: dict[str, Any] = {"error": "", "line": 1}
    try:
        with contextlib.redirect_stdout(output):
            flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
            pending = eval(compile(cell, "<answer>", "exec", flags, dont_inherit=True), names)
            if inspect.iscoroutine(pending):
                with ThreadPoolExecutor(1) as pool:  # a notebook's own loop is already running
                    pool.submit(asyncio.run, pending).result()
    except Exit:
        pass
    except (Exception, SystemExit) as error:
        if not isinstance(error, SystemExit) or error.code not in (None, 0):
            frames = [
                f for f in traceback.extract_tb(error.__traceback__) if f.filename == "<answer>"
            ]
            line = frames[0].lineno if frames else getattr(error, "lineno", 1)
            text = f"{type(error).__name__}: {error}".partition("\n\nJVM stacktrace")[0]
            result = {"error": text[:MOST], "line": line or 1}
    return {**result, "output": output.getvalue()[-MOST:], "seconds": time.monotonic() - started}


def run_all(job: str, names: dict[str, Any]) -> str:
    """`names` are the notebook's own, so the cells see `spark` and can be pickled as usual."""
    work = json.loads(job)
    try:
        for statement in work["setup"]:
            names["spark"].sql(statement)
    except Exception as error:
        return json.dumps({"broken": str(error)[:MOST]})
    real = names["dbutils"]
    names["dbutils"] = Changed(
        real,
        notebook=Changed(real.notebook, exit=leave),
        library=Changed(getattr(real, "library", None), restartPython=lambda: None),
    )
    results = []
    for cell in work["cells"]:
        results.append(run_cell(cell, names))
        if results[-1]["error"]:
            break
    names["dbutils"] = real
    return json.dumps({"cells": results})
