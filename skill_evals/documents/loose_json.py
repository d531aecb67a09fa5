"""Another program's settings, which may be absent, and may have comments and trailing commas."""

from __future__ import annotations

import json
import os
import re
from typing import Any

from skill_evals.documents import limits
from skill_evals.documents.files import read_file
from skill_evals.documents.source import DocumentError, decode

_STRING = r'("(?:[^"\\]|\\.)*")'


def read_loosely(path: str) -> dict[str, Any]:
    """The object in the file, or an empty one if there is no file."""
    if not os.path.exists(path):
        return {}
    try:
        source = decode(read_file(path, 256 * limits.MIB))
        text = re.sub(rf"(?s){_STRING}|//[^\n]*|/\*.*?\*/", _blank, source.text)
        data = json.loads(re.sub(rf"(?s){_STRING}|,(?=\s*[\]}}])", _blank, text).rstrip() or "{}")
    except json.JSONDecodeError as error:
        problem = DocumentError("syntax", f"invalid JSON: {error.msg}", "Mend the file.")
        problem.at = source.span(error.pos)
        raise problem.fatal(path) from None
    except DocumentError as error:
        raise error.fatal(path) from None
    return data if isinstance(data, dict) else {}


def _blank(match: re.Match[str]) -> str:
    return match[1] or " " * len(match[0])
