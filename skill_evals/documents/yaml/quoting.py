"""Putting a frontmatter value in quotes, so that YAML reads all of what its author wrote."""

from skill_evals.documents.source import DocumentError, Edit, Source
from skill_evals.documents.yaml.nodes import Fields, Scalar
from skill_evals.documents.yaml.reader import read_yaml
from skill_evals.model.agents import KNOWN_KEYS
from skill_evals.util.regex import lazy

# The rest of the key's line, and each indented line after it.
_VALUE = lazy(r"[ \t]*:\s*[ \t](\S[^\r\n]*(?:[\r\n]\s*[ \t]\S[^\r\n]*)*)")
_COMMENT = lazy(r"(?:(?<=[.!?。])\s+|[ \t]{2,})#(?: [^\r\n]*)?\Z|\s+# *skill-evals:[^\r\n]*\Z")
_LINE = lazy(r"[^\r\n]+[\r\n]*")
_COMMENT_LINE = lazy(r"[ \t]*(?:#(?!\w)|[\r\n])")
_HASH = lazy(r"(?<=\s)#")
# No sentence ends on these words, so a `#` after them is part of it.
_UNFINISHED = lazy(r"(?i)\b(?:a|an|the|with|without|by|of|and|or|as) \Z")
_BEFORE_A_TAG = lazy(r"(?i)(?:\b(?:in|on|to|for|from|like|into|via)|[,:]) \Z")
_COMMENT_WORD = lazy(r"# *(?i:todo|fixme|note|hack|xxx|noqa|wip)\b")
_THEN_A_TRIGGER = lazy(r"(?<=\w )#\w[^#\r\n]{0,1000}[.!?] +Use (?:when|for|this)\b")
_KEYS = "|".join((*KNOWN_KEYS, "version", "author", "tags", "tools", "triggers"))
# What could be a key: on a line of its own, or after a line end that was lost.
_STRAY_KEY = lazy(
    r"[\r\n][ \t]+(?:[a-z][\w.-]*|\w[^\W_]*[-_][\w-]+|\"[^\"\r\n]*\"|'[^'\r\n]*') ?:(?:\s|\Z)"
    rf"|[\r\n][ \t]+(?i:{_KEYS}) ?:"
    r"|[ \t](?:version|license|metadata|compatibility|when_to_use|(?:dis)?allowed-tools"
    r"|argument-hint|user-invocable|disable-model-invocation):\s"
)
# Quotes, a block, a mapping, a list, a tag, an anchor or an alias, with some other fault.
_NOT_PLAIN_TEXT = lazy(r"[\"'|>{]|[-?](?:\s|\Z)|\[[^\]]*\Z|![!<]|&\w|\*[\w-]+(?:\s|\Z)(?![^*]*\*)")


def written_value(key: Scalar, limit: int) -> tuple[int, int] | None:
    """The offsets of all that follows a top-level key, less a comment that is plainly meant."""
    match = _VALUE.match(key.source.text, key.end, limit)
    if match is None:
        return None
    written = match.group(1).rstrip()
    lines = _LINE.findall(written)
    while len(lines) > 1 and _COMMENT_LINE.match(lines[-1]):
        lines.pop()
    written = "".join(lines).rstrip()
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
    whole = key.source.text
    if _NOT_PLAIN_TEXT.match(written) or _STRAY_KEY.search(whole, key.end, end):
        return ()
    if not all(_is_text(whole, match.start()) for match in _HASH.finditer(whole, start, end)):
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


def _is_text(text: str, at: int) -> bool:
    """Whether the `#` at an offset can only be part of the value, and is no comment."""
    before = text[max(at - 40, 0) : at]
    following = text[at + 1 : at + 2]
    if following.isdigit():  # a number, unless it is set apart as comments are
        return not before.endswith(("  ", "\t")) or before.rstrip(" \t").endswith(("\r", "\n"))
    if _COMMENT_WORD.match(text, at):
        return False
    is_tag = following.isalpha() and _BEFORE_A_TAG.search(before)
    return bool(is_tag or _UNFINISHED.search(before) or _THEN_A_TRIGGER.match(text, at))


def is_readable(key: Scalar, end: int) -> bool:
    """Whether the field from this key up to `end` is valid YAML on its own."""
    try:
        read_yaml(key.source, key.start, end)
    except DocumentError:
        return False
    return True
