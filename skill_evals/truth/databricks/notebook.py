"""The text that is sent to run an answer's cells, and reading what it reports."""

import html
import json
import shlex
from collections.abc import Mapping
from importlib.resources import files

from skill_evals.truth.databricks.executor import PythonRequest
from skill_evals.truth.results import Execution
from skill_evals.truth.snippets.sql_text import quote
from skill_evals.util.errors import ServiceError
from skill_evals.util.regex import lazy
from skill_evals.util.text import shorten

MARK = "skill-evals-report:"
# The two ways to hand the report over. The answer may have given `print` another meaning.
EXIT = "dbutils.notebook.exit(_skill_evals['report'])\n"
PRINT = "exec('print(report)', _skill_evals)\n"
_MARKUP = lazy(r"</?(?:span|div|pre)\b[^<>]*>|\x1b\[[\d;]*m")


def source(request: PythonRequest) -> str:
    """A program that runs the cells and keeps its report, for `EXIT` or `PRINT` to hand over.

    The cells are data in it, so nothing in them can pass for a line of the notebook.
    """
    job = json.dumps({"setup": setup(request), "cells": list(request.cells)})
    driver = files(__package__).joinpath("driver.py").read_text(encoding="utf-8")
    return (
        "_skill_evals = {'__name__': 'skill_evals_driver'}\n"
        f"exec({driver!r}, _skill_evals)\n"
        f"_skill_evals['report'] = {MARK!r} + _skill_evals['run_all']({job!r}, globals())\n"
    )


def setup(request: PythonRequest) -> list[str]:
    """The statements that make the request's catalog and schema the defaults."""
    scope = (("CATALOG", request.catalog), ("SCHEMA", request.schema))
    return [f"USE {kind} {quote(name)}" for kind, name in scope if name]


def pip_install(request: PythonRequest) -> str:
    """The command that installs the packages in a cluster's context."""
    return f"%pip install {shlex.join(request.packages)}"


def read_report(text: str, compute: Mapping[str, str]) -> list[Execution]:
    """The cells' results. Raises ServiceError if `text` has no whole report."""
    try:
        report, _ = json.JSONDecoder().raw_decode(text.partition(MARK)[2])
        if "broken" not in report:
            return [
                Execution(
                    "fail" if cell["error"] else "pass",
                    cell["output"],
                    cell["error"],
                    seconds=cell["seconds"],
                    compute=compute,
                    line=cell["line"],
                )
                for cell in report["cells"]
            ]
    except (ValueError, LookupError, TypeError):
        raise ServiceError("the notebook ended without its report") from None
    cause = shorten(report["broken"], 300).rstrip(".")
    raise ServiceError(f"the notebook cannot use its schema: {cause}", "Check `--catalog`.")


def plain_text(error: str) -> str:
    """A command's error without the HTML and the colours that it comes in."""
    return html.unescape(_MARKUP.sub("", error))


def timed_out(request: PythonRequest, has_started: bool, compute: Mapping[str, str]) -> Execution:
    """The result of a timeout, which is the code's failure only if the code got to run."""
    if not has_started:
        message = f"the compute did not start in {request.timeout:g} seconds"
        raise ServiceError(message, "Raise `--timeout`.")
    cause = f"the Python was cancelled after {request.timeout:g} seconds"
    return Execution("fail", error=cause, seconds=request.timeout, compute=compute)
