"""The YAML block at the top of a SKILL.md."""

import re
from itertools import islice, pairwise
from typing import NamedTuple

from skill_evals.documents.hidden_causes import (
    ODD_SPACE,
    conflict_error,
    odd_space_error,
    with_cause,
)
from skill_evals.documents.source import DocumentError, Source
from skill_evals.documents.yaml.nodes import Field, Fields, Scalar
from skill_evals.documents.yaml.reader import Repeat, read_yaml
from skill_evals.util.regex import lazy

# A delimiter is a whole line. Blanks may follow it.
_DELIMITER = lazy(r"(?<![^\r\n])---[ \t]*(?:\r\n?|\n|\Z)")
_SPOILT_DELIMITER = lazy(rf"(?:\A|(?<=\n)(?=---))(?:({ODD_SPACE})---|---[ \t]*({ODD_SPACE}))")
_KEY = lazy(r"(?<![^\r\n])([\w-]{1,64})[ \t]*:")
_MAX_SALVAGED = 50
_ADD_IT = "Start the file with a `---` line, `name:` and `description:`, and another `---` line."


class Frontmatter(NamedTuple):
    """A parsed frontmatter block, with the offsets where the YAML ends and the body starts.

    With an `error`, `fields` holds what could be read key by key. So a broken skill still has a
    version to compare, and a description that keeps its rivals' scores steady.
    """

    fields: Fields
    end: int = 0
    body: int = 0
    repeats: tuple[Repeat, ...] = ()
    error: DocumentError | None = None


def read_frontmatter(source: Source) -> Frontmatter:
    """Read the block. A fault is returned in `error`, not raised."""
    opening = _DELIMITER.search(source.text)
    closing = _DELIMITER.search(source.text, opening.end()) if opening else None
    is_framed = opening and closing and opening.start() == 0
    if not is_framed and (cause := _false_delimiter(source)):
        return Frontmatter(_salvage(source, 0, len(source.text)), error=cause)
    if opening is None or opening.start() > 0:
        return _not_at_top(source, opening, closing)
    if closing is None:
        fix = "Add a line that holds only `---` after the last field."
        error = DocumentError("no-frontmatter", "the frontmatter is never closed", fix)
        return Frontmatter(_salvage(source, opening.end(), len(source.text)), error=error)
    start, end = opening.end(), closing.start()
    body = closing.end()
    try:
        root, repeats = read_yaml(source, start, end)
    except DocumentError as fault:
        fields = _salvage(source, start, start if fault.cause == "limit" else end)
        return Frontmatter(fields, end, body, error=fault.with_traceback(None))
    if root is None or isinstance(root, Fields):
        return Frontmatter(root or Fields(source, start, end), end, body, repeats)
    message = f"the frontmatter is {root.describe()}, not a set of fields"
    fix = "Write each field as `key: value`, with a space after the colon."
    error = with_cause(DocumentError("syntax", message, fix, root.span), source, start, end)
    return Frontmatter(_salvage(source, start, end), end, body, error=error)


def _false_delimiter(source: Source) -> DocumentError | None:
    """What spoils a `---` line, if that cannot be seen, or stands above it after a merge."""
    if source.text.startswith("<<<<<<< "):
        error = conflict_error(source, 0)
    elif "---" in source.text[:4] and (match := _SPOILT_DELIMITER.search(source.text)):
        error = odd_space_error(source, match.start(match.lastindex or 0))
    else:
        return None
    return DocumentError("no-frontmatter", error.message, error.fix, error.at)


def _not_at_top(
    source: Source, opening: re.Match[str] | None, closing: re.Match[str] | None
) -> Frontmatter:
    if opening and closing:
        fields = _salvage(source, opening.end(), closing.start())
        if fields.get("name") or fields.get("description"):
            at = source.span(opening.start())
            message = f"the frontmatter starts on line {at.line}, and agents look only at line 1"
            error = DocumentError("no-frontmatter", message, "Remove or move what is above it.", at)
            return Frontmatter(fields, closing.start(), closing.end(), error=error)
    if not source.text.strip():
        message = "the file is empty"
    elif source.text.lstrip(" \t\ufeff").startswith(("--", "\u2014", "\u2013")):
        message = "the first line is not exactly `---`"
    else:
        message = "the file has no frontmatter"
    error = DocumentError("no-frontmatter", message, _ADD_IT)
    return Frontmatter(Fields(source, 0, 0), error=error)


def _salvage(source: Source, start: int, end: int) -> Fields:
    """Read each top-level field alone. One that is not YAML counts as the text after its colon."""
    fields = Fields(source, start, end)
    keys = list(islice(_KEY.finditer(source.text, start, end), _MAX_SALVAGED))
    for key, following in pairwise([*keys, None]):
        assert key is not None
        stop = following.start() if following else end
        try:
            root = read_yaml(source, key.start(), stop).root
        except DocumentError as error:
            if error.cause == "limit":
                break
            root = None
        if isinstance(root, Fields):
            fields.by_key = root.by_key | fields.by_key
        else:
            text = " ".join(source.text[key.end() : stop].split())
            name = Scalar(source, key.start(), key.end(1), key.group(1), "text", plain=True)
            value = Scalar(source, key.end(), stop, text, "text", plain=True)
            fields.by_key.setdefault(name.value, Field(name, value))
    return fields
