"""What a case can expect of an agent's run. `harness.scorers` has a scorer for each kind.

Stored histories know a check by its `label`, so the wording of a label must not change. A check
with a `name` has that as its label. No two checks of a case should have the same label.
"""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from skill_evals.suites.mocks import Predicate
from skill_evals.suites.patterns import Pattern
from skill_evals.util.text import code, count, listed

Comparator = Literal["gte", "gt", "lte", "lt"]
_COMPARE: Mapping[Comparator, Callable[[float, float], bool]] = {
    "gte": operator.ge,
    "gt": operator.gt,
    "lte": operator.le,
    "lt": operator.lt,
}


class Check(Protocol):
    """An expectation of a run: any of the kinds below."""

    @property
    def label(self) -> str: ...


@dataclass(frozen=True)
class Loads:
    """A check that the agent loads one of `skills`, or with `expected` false, none of them."""

    skills: tuple[str, ...]
    expected: bool = True

    @property
    def label(self) -> str:
        names = listed([code(name) for name in self.skills], "or", most=99)
        return f"Loads {names}" if self.expected else f"Does not load {names}"


@dataclass(frozen=True)
class ToolFlow:
    """A check that these tools are called. Each is `name` or `name(text in its input)`."""

    tools: tuple[str, ...]
    ordered: bool = False

    @property
    def label(self) -> str:
        names = [code(tool) for tool in self.tools]
        return f"Calls {', then '.join(names) if self.ordered else listed(names, most=99)}"


@dataclass(frozen=True)
class Contains:
    """A check that the answer has this text, or with `expected` false, does not.

    With the glob `path`, the files that it matches take the answer's place.
    """

    text: str
    expected: bool = True
    path: str = ""

    @property
    def source(self) -> "RunPart":
        """Where the text is looked for."""
        return RunPart("file", self.path) if self.path else ANSWER

    @property
    def label(self) -> str:
        verb = "contains" if self.expected else "does not contain"
        return f"{self.source.shown} {verb} {code(self.text, 10_000)}"


@dataclass(frozen=True)
class AnswerFormat:
    """A check that the answer is text, json, markdown, a table or code."""

    format: str

    @property
    def label(self) -> str:
        return f"The answer has the format {code(self.format)}"


@dataclass(frozen=True)
class RunPart:
    """The part of a run that a pattern or the judge looks at.

    `answer` is all that the agent said in reply, `last_message` the end of that, and `messages` all
    that it said in any turn. `transcript` has its messages, tool calls and their results, as a line
    of JSON each. `created` is the paths of the files that the run created, one a line. `file` is
    the content of each file that the glob `path` matches when the run has ended, input files
    included. If there is none the check fails, whatever it expects, unless it `is_optional`.
    """

    kind: Literal["answer", "last_message", "messages", "transcript", "created", "file"] = "answer"
    path: str = ""
    is_optional: bool = False

    @property
    def shown(self) -> str:
        """The source as the subject of a label."""
        return {
            "answer": "The answer",
            "last_message": "The answer",
            "messages": "What the agent said",
            "transcript": "The transcript",
            "created": "The list of created files",
            "file": f"The file {code(self.path, 10_000)}",
        }[self.kind]


ANSWER = RunPart()


def _times(least: int, most: int | None) -> str:
    """The end of a label that counts. It is empty for "at least once"."""
    if most is None:
        return "" if least == 1 else f" at least {count(least, 'time')}"
    if least == most:
        return f" exactly {count(most, 'time')}"
    return f" {least} to {most} times" if least else f" at most {count(most, 'time')}"


@dataclass(frozen=True)
class Matches:
    """A check that a pattern is found from `least` to `most` times. For never, both are 0.

    The matches in all the files of a source are added up.
    """

    pattern: Pattern
    source: RunPart = ANSWER
    least: int = 1
    most: int | None = None
    name: str | None = None

    @property
    def label(self) -> str:
        is_text = self.pattern.syntax == "literal"
        if self.most == 0:
            claim = f"does not {'have' if is_text else 'match'} {self.pattern.shown}"
        else:
            times = _times(self.least, self.most)
            claim = f"{'has' if is_text else 'matches'} {self.pattern.shown}{times}"
        return self.name or f"{self.source.shown} {claim}"


@dataclass(frozen=True)
class FileExists:
    """A check that the run left a file that the glob `path` matches, or left none.

    `*` and `?` stay within a folder, and `**` crosses folders. An input file counts while it is
    there, unless only those that the run `created` do.
    """

    path: str
    expected: bool = True
    created: bool = False
    name: str | None = None

    @property
    def label(self) -> str:
        verb = "Creates" if self.created else "Leaves"
        return (
            self.name or f"{verb} {'a' if self.expected else 'no'} file {code(self.path, 10_000)}"
        )


@dataclass(frozen=True)
class Command:
    """A program to run in the run's folder. It needs `--allow shell`, and gets no credentials.

    `shown` is how the case wrote it. With `script`, the absolute path of a file, that file is run
    with `argv` as its arguments, by its `#!` line or else its suffix. `timeout` is in seconds, and
    by default the run's. Each of `folder_variables` is set to the run's folder.
    """

    shown: str
    argv: tuple[str, ...] = ()
    script: str = ""
    timeout: float | None = None
    folder_variables: tuple[str, ...] = ()

    @classmethod
    def shell(cls, line: str, timeout: float | None = None) -> "Command":
        """A line for the shell."""
        return cls(line, ("sh", "-c", line), timeout=timeout)


@dataclass(frozen=True)
class Checker:
    """A check that a command, run after the agent, ends with `exit_code`.

    It has the answer on standard input. Each pattern of `prints` must be in its standard output.
    """

    command: Command
    exit_code: int = 0
    prints: tuple[Pattern, ...] = ()
    name: str | None = None

    @property
    def label(self) -> str:
        ending = f"exits with {self.exit_code}" if self.exit_code else "passes"
        if self.prints:
            ending += f" and prints {listed([pattern.shown for pattern in self.prints], most=99)}"
        return self.name or f"{code(self.command.shown, 10_000)} {ending}"


@dataclass(frozen=True)
class CallPattern:
    """Which tool calls are meant. All of its parts must hold, and with none it is any call.

    `tool` is any agent's name for a tool, or `name(text in its input)`, or `skill(name)`.
    `tool_pattern` is searched for in each name that the tool is known by. `input` is searched for
    in the input as compact JSON, and each of `fields` in that field of the input. Another agent's
    input is also tried under the keys that Claude Code uses, such as `file_path` and `skill`.
    A command such as `cat` counts as the tool that it stands for on an agent that lacks that tool,
    and with `counts_shell` on any.
    """

    tool: str = ""
    input: Pattern | None = None
    tool_pattern: Pattern | None = None
    fields: tuple[tuple[str, Pattern], ...] = ()
    counts_shell: bool = False

    @property
    def shown(self) -> str:
        """The calls in a label."""
        tool = code(self.tool, 10_000) if self.tool else "a tool"
        if self.tool_pattern:
            tool += f" named like {self.tool_pattern.shown}"
        parts = [f"input {self.input.shown}"] if self.input else []
        parts += [f"{code(key)} {pattern.shown}" for key, pattern in self.fields]
        return f"{tool} with {listed(parts, most=99)}" if parts else tool


@dataclass(frozen=True)
class ToolUse:
    """A check that there are from `least` to `most` such calls. A refused attempt counts.

    A forbidden tool has 0 and 0. A limit on all calls has an empty CallPattern, and `least` 0.
    """

    call: CallPattern
    least: int = 1
    most: int | None = None
    name: str | None = None

    @property
    def label(self) -> str:
        if self.call == CallPattern() and self.most and not self.least:
            return self.name or f"Makes at most {count(self.most, 'tool call')}"
        if self.most == 0:
            return self.name or f"Does not call {self.call.shown}"
        return self.name or f"Calls {self.call.shown}{_times(self.least, self.most)}"


@dataclass(frozen=True)
class ToolOrder:
    """A check that each of `calls` is made, in this order.

    With `first`, the first call of each comes before the first of the next. With `subsequence`,
    any calls may come between. With `exact`, the agent makes these calls and no others.
    """

    calls: tuple[CallPattern, ...]
    mode: Literal["first", "subsequence", "exact"] = "subsequence"
    name: str | None = None

    @property
    def label(self) -> str:
        verb = {"first": "First calls", "subsequence": "Calls", "exact": "Calls only"}[self.mode]
        return self.name or f"{verb} {', then '.join(call.shown for call in self.calls)}"


@dataclass(frozen=True)
class Budget:
    """A check that the run used at most this much. Unlike a limit, it does not stop the run."""

    measure: Literal["tokens", "seconds", "failed calls"]
    most: float
    name: str | None = None

    @property
    def label(self) -> str:
        return self.name or f"Takes at most {self.most:.12g} {self.measure}"


class Scale(NamedTuple):
    """The range of a score, and what passes."""

    low: float
    high: float
    threshold: float
    comparator: Comparator = "gte"


@dataclass(frozen=True)
class Criterion:
    """A statement for the judge, whose verdict must be `expected`. With a scale, it is scored.

    The judge sees only the `source`, or with None the whole transcript and the changed files.
    """

    text: str
    expected: bool = True
    scale: Scale | None = None
    name: str | None = None
    source: RunPart | None = None

    @property
    def label(self) -> str:
        return self.name or self.text

    def is_met_by(self, value: float) -> bool:
        """Whether the judge's verdict is the expected one, or its score reaches the threshold."""
        if self.scale:
            return _COMPARE[self.scale.comparator](value, self.scale.threshold)
        return value == self.expected


@dataclass(frozen=True)
class Called:
    """A check that a mock saw `times` calls, or with None at least one. `negated` wants none."""

    mock: str
    times: int | None
    negated: bool
    where: Mapping[str, Predicate]
    label: str
