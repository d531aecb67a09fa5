"""Mocks as case files and settings declare them: which calls each takes, and what it does."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from skill_evals.documents.json_reader import Key
from skill_evals.documents.schema import Violation
from skill_evals.model.tools import misspelt_tool, tool_name
from skill_evals.util.errors import UsageError
from skill_evals.util.text import code
from skill_evals.util.user_regex import PatternError, compiled, match_offsets
from skill_evals.util.warnings import warn

Action = Literal["allow", "stub", "deny", "rewrite"]
Predicate = Callable[[str], bool]
ACTIONS: tuple[Action, ...] = ("stub", "deny", "rewrite")
_REMARKS = {"bash": ("description", "justification"), "edit": ("instruction",)}


class Response(NamedTuple):
    """A stubbed command's output and exit code."""

    output: str
    exit_code: int = 0


@dataclass(frozen=True)
class Mock:
    """A rule for the tool calls that meet all its conditions. With `allow`, it only watches.

    `text` holds conditions on the whole call, and `fields` on one field of its input each.
    """

    name: str
    tool: str | None = None
    text: tuple[Predicate, ...] = ()
    fields: Mapping[str, Predicate] = field(default_factory=dict)
    action: Action = "allow"
    responses: tuple[Response, ...] = ()
    message: str = ""
    rewrite: Mapping[str, Any] = field(default_factory=dict)

    def matches(self, tool: str, native: str, arguments: Mapping[str, Any]) -> bool:
        """Whether it takes a call. `tool` is the common name of what the agent calls `native`."""
        if self.tool not in (None, tool, tool_name(native)):
            return False
        if self.action == "stub" and tool != "bash":
            return False
        # JSON hides quotes and line ends behind backslashes, so each value is tried as it is too.
        acting = without_remarks(tool, arguments)
        texts = [as_text({"tool_name": native, "tool_input": acting})]
        texts += [value for value in acting.values() if isinstance(value, str)]
        return all(any(map(holds, texts)) for holds in self.text) and meets(arguments, self.fields)


@dataclass(frozen=True)
class Condition:
    """A predicate that a file can state. All of its parts must hold."""

    equals: str | None = None
    contains: str | None = None
    pattern: str | None = None

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Condition:
        """The condition that a file states with these keys."""
        return cls(data.get("equals"), data.get("contains"), data.get("pattern"))

    def __call__(self, text: str) -> bool:
        if self.equals not in (None, text) or (self.contains or "") not in text:
            return False
        if self.pattern is None:
            return True
        try:
            return bool(match_offsets(self.pattern, text, ignore_case=False))
        except PatternError as error:
            raise UsageError(f"the pattern {code(self.pattern)} {error}") from None


def without_remarks(tool: str, arguments: Mapping[str, Any]) -> Mapping[str, Any]:
    """A call's input less what the model says about it: "Check before git push" pushes nothing."""
    remarks = _REMARKS.get(tool, ())
    return {key: value for key, value in arguments.items() if key not in remarks}


def as_text(value: object) -> str:
    """A string as it is, and anything else as compact JSON."""
    if isinstance(value, str):
        return value
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def meets(arguments: object, fields: Mapping[str, Predicate]) -> bool:
    """Whether a call's input has each of these fields, with a value that its predicate takes."""
    given = arguments if isinstance(arguments, Mapping) else {}
    return all(key in given and holds(as_text(given[key])) for key, holds in fields.items())


def conditions(data: Mapping[str, Any] | None) -> dict[str, Predicate]:
    """The predicates of `input` or `where`."""
    return {
        key: Condition.from_data(value) if isinstance(value, dict) else Condition(equals=value)
        for key, value in (data or {}).items()
    }


def read_mock(data: Mapping[str, Any], position: int | str) -> Mock:
    """The mock of a declaration that has passed the schema and `mock_violations`."""
    match = data["match"]
    if meant := misspelt_tool(match.get("tool", "")):
        warn(f"a mock of the tool {code(match['tool'])} takes no call. Did you mean `{meant}`?")
    text_keys = [key for key in ("contains", "pattern") if key in match]
    action: Action = next((action for action in ACTIONS if action in data), "allow")
    stub = data.get("stub")
    answers = stub if isinstance(stub, list) else [] if stub is None else [stub]
    deny = data.get("deny", "")
    return Mock(
        name=data.get("name") or f"{'spy' if action == 'allow' else 'mock'}_{position}",
        tool=tool_name(match["tool"]) if "tool" in match else None,
        text=tuple(Condition.from_data({key: match[key]}) for key in text_keys),
        fields=conditions(match.get("input")),
        action=action,
        responses=tuple(map(_response, answers)),
        message=deny["message"] if isinstance(deny, dict) else deny,
        rewrite=data.get("rewrite", {}),
    )


def _response(answer: str | Mapping[str, Any]) -> Response:
    if isinstance(answer, str):
        return Response(answer)
    return Response(answer["output"], answer.get("exit_code", 0))


def mock_violations(mocks: Sequence[Mapping[str, Any]]) -> Iterator[Violation]:
    """What the schema cannot see in the list under `mocks`."""
    names = set()
    for position, data in enumerate(mocks):
        path = ("mocks", position)
        match = data["match"]
        if len(actions := [code(action) for action in ACTIONS if action in data]) > 1:
            yield Violation(path, f"has both {' and '.join(actions[:2])}", "Keep one of them.")
        if "stub" in data and tool_name(match.get("tool", "bash")) != "bash":
            fix = "Only a shell command can be stubbed. Use `rewrite` or `deny`."
            yield Violation((*path, "match", "tool"), f"is {code(match['tool'])}", fix)
        if data.get("name") in names:
            yield Violation((*path, "name"), "repeats that of an earlier mock", "Rename one.")
        if "name" in data:
            names.add(data["name"])
        yield from pattern_faults({"match": match}, path)
        yield from pattern_faults(match.get("input"), (*path, "match", "input"))


def pattern_faults(table: Mapping[str, Any] | None, path: tuple[Key, ...]) -> Iterator[Violation]:
    """Each `pattern` among the table's values that does not compile."""
    for key, value in (table or {}).items():
        if isinstance(value, dict) and "pattern" in value:
            try:
                compiled(value["pattern"], ignore_case=False)
            except PatternError as error:
                yield Violation((*path, key, "pattern"), str(error), "Fix it, or use `contains`.")
