"""A scenario of dotnet/skills' older `eval.yaml` as a case for any agent."""

import os
import re
from collections.abc import Iterator

from skill_evals.suites.agent_case import AgentCase
from skill_evals.suites.case_format import CaseContext, Entry, value_at
from skill_evals.suites.checks import (
    Budget,
    CallPattern,
    Check,
    Command,
    Criterion,
    FileExists,
    RunPart,
    ToolUse,
)
from skill_evals.suites.graders.builder import (
    BY_FLAGS,
    HAS_ANSWER,
    CaseBuilder,
    pattern,
    presence,
)
from skill_evals.suites.graders.typed_mapping import TypedMapping, UnsupportedError
from skill_evals.util.text import code


def read_case(entry: Entry, context: CaseContext) -> AgentCase:
    """The case, with whatever it has that cannot be carried out."""
    case = CaseBuilder(entry, context)
    case.checks += context.loads
    case.read_settings(entry.top, _suite)
    case.read_settings(entry.data, _scenario)
    return case.built()


def _suite(case: CaseBuilder, top: TypedMapping) -> None:
    top.skip("scenarios", "name", "description")
    case.note_keys(top, "config", BY_FLAGS)


def _scenario(case: CaseBuilder, scenario: TypedMapping) -> None:
    scenario.skip("name", "description", "prompt", "expect_activation")
    for assertion in scenario.items("assertions"):
        case.read_grader(str(value_at(assertion, ["type"])), assertion, _assertion)
    case.checks += map(Criterion, scenario.texts("rubric"))
    case.checks += [ToolUse(CallPattern(tool)) for tool in scenario.texts("expect_tools")]
    case.checks += [ToolUse(CallPattern(tool), 0, 0) for tool in scenario.texts("reject_tools")]
    if tokens := scenario.number("max_tokens"):
        case.checks.append(Budget("tokens", tokens))
    case.fields["max_turns"] = scenario.count("max_turns") or None
    case.fields["timeout"] = scenario.seconds("timeout") or None
    _setup(case, scenario.table("setup"))


def _setup(case: CaseBuilder, setup: TypedMapping) -> None:
    if setup.flag("copy_test_files"):
        for name in sorted(os.listdir(case.folder)):
            if name != os.path.basename(case.entry.file.path):
                case.copy(name, name)
    for file in setup.tables("files"):
        if "content" in file:
            case.write(file.text("path"), str(file.take("content")))
        else:
            source = os.path.join(case.context.skill_folder, file.text("source"))
            is_beside = not os.path.lexists(source)
            case.copy(file.text("source") if is_beside else source, file.text("path"))
    case.setup += map(Command.shell, setup.texts("commands"))


def _assertion(case: CaseBuilder, assertion: TypedMapping) -> Iterator[Check]:
    kind = assertion.text("type")
    expected = "_not_" not in kind
    positive = re.sub("_not_", "_", kind)
    if kind == "exit_success":
        yield HAS_ANSWER
    elif positive == "output_contains":
        yield presence(pattern(assertion.text("value"), "literal", "i"), expected)
    elif positive == "output_matches":  # .NET's syntax is nearest to Python's
        yield presence(pattern(assertion.text("pattern"), "python", "i"), expected)
    elif positive == "file_exists":
        yield FileExists(assertion.text("path"), expected)
    elif positive == "file_contains":
        source = RunPart("file", assertion.text("path"))
        yield presence(pattern(assertion.text("value"), "literal"), expected, source)
    else:
        raise UnsupportedError(f"the type {code(kind)} is not supported")
