"""Causes of a syntax error that no parser names: marks of a merge, and blanks that are none."""

from skill_evals.documents.source import DocumentError, Source
from skill_evals.util.regex import lazy

# Spaces of other widths, and characters with no width, as web pages and chat programs have them.
ODD_SPACE = "[\xa0\u2000-\u200b\u202f\u205f\u2060\u3000\ufeff]"

_CONFLICT = lazy(r"(?<![^\r\n])(?:<{7}|>{7}) ")
# In an indent, or after a key, a dash or a delimiter.
_IN_LAYOUT = lazy(rf"(?<![^\r\n])[ \t]*(?:[\w-]{{1,64}}:?|- [\w-]{{1,64}}:)?({ODD_SPACE})")
_AT_ERROR = lazy(f"({ODD_SPACE})")


def conflict_error(source: Source, offset: int) -> DocumentError:
    """The error for the mark of a merge conflict at an offset."""
    message = "this is the mark of a merge conflict that was never resolved"
    fix = "Keep one side, and delete the lines of `<<<<<<<`, `=======` and `>>>>>>>`."
    return DocumentError("syntax", message, fix, source.span(offset))


def odd_space_error(source: Source, offset: int) -> DocumentError:
    """The error for the character at an offset, which only looks like a space or like nothing."""
    import unicodedata

    character = source.text[offset]
    name = f"{unicodedata.name(character).lower()} (U+{ord(character):04X})"
    message = f"this line has the character {name}, which is text and not a blank"
    fix = "Delete it, and type an ordinary space if one belongs there."
    return DocumentError("syntax", message, fix, source.span(offset, offset + 1))


def find_conflict(source: Source, start: int = 0, end: int | None = None) -> DocumentError | None:
    """The first mark of a merge conflict between two offsets."""
    match = _CONFLICT.search(source.text, start, len(source.text) if end is None else end)
    return conflict_error(source, match.start()) if match else None


def with_cause(error: DocumentError, source: Source, start: int, end: int) -> DocumentError:
    """A parser's error in the text between two offsets, or in its place what caused it."""
    if conflict := find_conflict(source, start, end):
        return conflict
    # A parser may notice only on the next line.
    lines = source.line_starts
    line = min(error.at.line, len(lines))
    near = max(lines[max(line - 2, 0)], start), source.line_span(line).end
    at = lines[line - 1] + error.at.column - 1
    match = _AT_ERROR.match(source.text, at) or _IN_LAYOUT.search(source.text, *near)
    return odd_space_error(source, match.start(1)) if match else error
