"""The checks under `flow` and `output`, which `evals.json`, skilltest's cases and the SDK share."""

import os
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from skill_evals.documents.json_reader import Key
from skill_evals.documents.schema import Violation
from skill_evals.model.tools import misspelt_tool
from skill_evals.suites.checks import (
    AnswerFormat,
    CallPattern,
    Check,
    Checker,
    Command,
    Contains,
    FileExists,
    Matches,
    RunPart,
    ToolFlow,
    ToolUse,
)
from skill_evals.suites.inputs import InputError, find_input
from skill_evals.suites.patterns import Pattern
from skill_evals.util.text import code

Path = tuple[Key, ...]


def flow_checks(flow: Mapping[str, Any]) -> Iterator[Check]:
    """The checks of a `flow` that has no faults."""
    if flow.get("expected_tools"):
        yield ToolFlow(tuple(flow["expected_tools"]), flow.get("expected_sequence", False))
    for tool in flow.get("forbidden_tools", ()):
        yield ToolUse(CallPattern(tool, counts_shell=True), least=0, most=0)
    if "max_calls" in flow:
        yield ToolUse(CallPattern(), least=0, most=int(flow["max_calls"]))


def flow_faults(flow: Mapping[str, Any], path: Path) -> Iterator[Violation]:
    """What the schema cannot see. A misspelt tool is never called, so to forbid it is no check."""
    for position, tool in enumerate(flow.get("forbidden_tools", ())):
        where = (*path, "forbidden_tools", position)
        if meant := misspelt_tool(tool.partition("(")[0]):
            yield Violation(where, f"is {code(tool)}, which is no tool", f"Did you mean `{meant}`?")
        elif "(" in tool and not tool.endswith(")"):
            yield Violation(where, f"is {code(tool)}", "Close the parenthesis.")
        elif "*" in tool.removesuffix(")").rstrip("*") or tool.endswith("*"):
            fix = "Write `tool` or `tool(text in its input)`."
            yield Violation(where, f"is {code(tool)}, and `*` is no wildcard here", fix)
        elif tool in flow.get("expected_tools", ()):
            yield Violation(where, "is in `expected_tools` too", "Remove one of them.")


def output_checks(output: Mapping[str, Any], skill: str, beside: str) -> Iterator[Check]:
    """The checks of an `output` that has no faults. A script is found as an input file is."""
    yield from (Contains(text) for text in output.get("contains", ()))
    yield from (Contains(text, expected=False) for text in output.get("not_contains", ()))
    if "format" in output:
        yield AnswerFormat(output["format"])
    yield from (Matches(Pattern(text)) for text in output.get("matches", ()))
    yield from (Matches(Pattern(text), least=0, most=0) for text in output.get("not_matches", ()))
    for entry in output.get("files", ()):
        glob = entry["path"]
        if not (entry.get("contains") or entry.get("matches")):
            yield FileExists(glob, entry.get("exists", True))
        yield from (Contains(text, path=glob) for text in entry.get("contains", ()))
        yield from (Matches(Pattern(p), RunPart("file", glob)) for p in entry.get("matches", ()))
    if script := output.get("script"):
        yield Checker(Command(script, script=_script(script, skill, beside)))


def output_faults(
    output: Mapping[str, Any], path: Path, skill: str, beside: str
) -> Iterator[Violation]:
    """What the schema cannot see."""
    for key in ("matches", "not_matches"):
        yield from _pattern_faults(output.get(key, ()), (*path, key))
    for position, entry in enumerate(output.get("files", ())):
        where = (*path, "files", position)
        glob = entry["path"]
        yield from _pattern_faults(entry.get("matches", ()), (*where, "matches"))
        is_plain = posixpath.normpath(glob) == glob.removeprefix("./").removesuffix("/")
        if re.search(r"^(/|~/|[A-Za-z]:|\.\.(/|$)|\.$)|[\\\0]|^\s|\s$", glob) or not is_plain:
            message = f"is {code(glob)}, which no path in the run's folder can match"
            fix = "Write it from that folder, with `/` and no `..` or outer spaces."
            yield Violation((*where, "path"), message, fix)
        if entry.get("exists") is False and (entry.get("contains") or entry.get("matches")):
            fix = "Remove `exists`, or what it should contain."
            yield Violation((*where, "exists"), "is false, and its content is checked", fix)
    if script := output.get("script"):
        try:
            _script(script, skill, beside)
        except InputError as error:
            yield Violation((*path, "script"), error.message, error.remedy)


def _script(written: str, skill: str, beside: str) -> str:
    path = find_input(written, skill, beside)
    if not os.path.isfile(path):
        raise InputError(f"is {code(written)}, which is not a file", "Give the script's path.")
    return path


def _pattern_faults(patterns: Sequence[str], path: Path) -> Iterator[Violation]:
    for position, text in enumerate(patterns):
        if fault := Pattern(text).fault:
            yield Violation((*path, position), fault, "Fix it, or use `contains`.")
        elif "\b" in text:
            fix = r"In double quotes, write `\\b` for the edge of a word."
            yield Violation((*path, position), "has a backspace character", fix)
