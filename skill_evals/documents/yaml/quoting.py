"""Putting a frontmatter value in quotes, so that YAML reads all of what its author wrote."""

from skill_evals.documents.source import DocumentError, Edit, Source
from skill_evals.documents.yaml.nodes import Fields, Scalar
from skill_evals.documents.yaml.reader import read_yaml
from skill_evals.util.regex import lazy

# The rest of the key's line, and each indented line after it.
_VALUE = lazy(r"[ \t]*:\s*?(?:[ \t]|[\r\n][ \t]+)(\S[^\r\n]*(?:(?:\r\n?|\n)\s*?[ \t]+\S[^\r\n]*)*)")
_COMMENT = lazy(r"(?:(?<=[.!?。])\s+|[ \t]{2,})#(?: [^\r\n]*)?\Z|\s+# *skill-evals:[^\r\n]*\Z")
_STRAY_KEY = lazy(r"[\r\n][ \t]+[a-z][\w-]*:(?:\s|\Z)")


def written_value(key: Scalar, limit: int) -> tuple[int, int] | None:
    """The offsets of all that follows a top-level key, less a comment that is plainly meant."""
    match = _VALUE.match(key.source.text, key.end, limit)
    if match is None:
        return None
    written = match.group(1).rstrip()
    comment = _COMMENT.search(written[-2000:])
    length = len(written) - (len(comment.group()) if comment else 0)
    return match.start(1), match.start(1) + len(written[:length].rstrip())


def quoted(key: Scalar, limit: int) -> tuple[Edit, ...]:
    """The edit that quotes a key's value, or none if what the author meant is in doubt."""
    place = written_value(key, limit)
    if place is None:
        return ()
    start, end = place
    written = key.source.text[start:end]
    # A value in quotes or a block has some other fault, and an indented key may be a slip.
    if written[:1] in "\"'|>" or _STRAY_KEY.search(written):
        return ()
    escaped = written.replace("'", "''")
    text = f"'{escaped}'" if '"' in written or "\\" in written else f'"{written}"'
    try:
        trial = Source(f"key: {text}")
        root = read_yaml(trial, 0, len(trial.text)).root
    except DocumentError:
        return ()
    value = root.string("key") if isinstance(root, Fields) else None
    return (Edit(start, end, text),) if value and value.split() == written.split() else ()


def is_readable(key: Scalar, end: int) -> bool:
    """Whether the field from this key up to `end` is valid YAML on its own."""
    try:
        read_yaml(key.source, key.start, end)
    except DocumentError:
        return False
    return True
