"""Checking Python by compiling it. Nothing is imported or run."""

import ast
import sys
import threading
import warnings

from skill_evals.truth.results import SyntaxCheck

_ONE_AT_A_TIME = threading.Lock()  # the warning filters belong to the whole process


def check_python(text: str) -> SyntaxCheck:
    """Whether a notebook would accept this cell. The line counts from the start of `text`."""
    try:
        with _ONE_AT_A_TIME, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(text, "<answer>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        version = f"{sys.version_info.major}.{sys.version_info.minor}"
        cause = getattr(error, "msg", error)
        return SyntaxCheck("fail", f"{cause} (Python {version})", getattr(error, "lineno", 1) or 1)
    except (RecursionError, MemoryError):
        return SyntaxCheck("skip", "it is nested too deeply to compile")
    return SyntaxCheck("pass")
