"""The parser's errors, turned into the mistake that the author most likely made."""

import yaml

from skill_evals.documents.source import DocumentError, Source
from skill_evals.documents.yaml.nodes import Scalar
from skill_evals.util.regex import lazy
from skill_evals.util.text import code

QUOTE_IT = "Put the whole value in quotes."

_NO_SPACE = lazy(r"[\w-]+:(?=[^\s/])")
_VALUE_START = lazy(r"[ \t]*:\s*(\S)")
_INDICATORS = "`@%*&![{|>,"


def explain(
    error: yaml.MarkedYAMLError, source: Source, offset: int, key: Scalar | None
) -> DocumentError:
    """Explain an error in the YAML that starts at `offset`. `key` is the last key that was read."""
    at = offset + (error.problem_mark.index if error.problem_mark else 0)
    began = offset + error.context_mark.index if error.context_mark else at
    problem = f"{error.problem} {error.context}"
    likely = _layout_mistake(problem, source, offset, at, began)
    likely = likely or _value_mistake(problem, source, at, began, key)
    general_fix = "Check the indentation, and quote any value that holds punctuation."
    message, fix, where = likely or (f"invalid YAML: {error.problem}", general_fix, at)
    return DocumentError("syntax", message, fix, source.span(min(where, len(source.text))))


def _layout_mistake(
    problem: str, source: Source, offset: int, at: int, began: int
) -> tuple[str, str, int] | None:
    line = source.line_span(source.span(at).line)
    text = source.text[line.start : line.end]
    if "\t" in text[: len(text) - len(text.lstrip())] and "quoted scalar" not in problem:
        return "a tab indents this line", "Indent with spaces.", line.start + text.index("\t")
    lacks_colon = "expected ':'" in problem
    if lacks_colon or "mapping values" in problem:
        match = _NO_SPACE.match(source.text, began if lacks_colon else offset)
        if match:
            message = f"no space follows the colon of {code(match.group())}"
            return message, "Add a space after the colon.", match.end() - 1
    if lacks_colon:
        fix = "Indent it if it continues the value above; otherwise write it as `key: value`."
        return "this line has no key", fix, began
    return None


def _value_mistake(
    problem: str, source: Source, at: int, began: int, key: Scalar | None
) -> tuple[str, str, int] | None:
    if key is None or not (value := _VALUE_START.match(source.text, key.end)):
        return None
    name = code(key.value)
    first = value.group(1)
    same_line = source.span(at).line == key.span.line
    if "escape" in problem or "hex" in problem:
        fix = "Double the backslash, or use single quotes."
        return f"a backslash in {name} starts no valid escape", fix, at
    if "quoted scalar" in problem:
        return f"the quote that opens {name} is never closed", "Add the closing quote.", began
    if first in "\"'" and (same_line or source.text[at - 1 : at] in "\"'"):
        fix = "Quote the whole value. Inside it, write ' as '' or, in double quotes, \" as \\\"."
        return f"text follows the closing quote of {name}", fix, at
    if first in _INDICATORS and (same_line or first in "[{"):
        return f"{name} starts with {code(first)}, which is YAML syntax", QUOTE_IT, value.start(1)
    if "mapping values" in problem:
        or_align = "" if same_line else " If this line is a key, align it with the rest."
        return f"a colon in the unquoted {name} breaks the YAML", QUOTE_IT + or_align, at
    return None
