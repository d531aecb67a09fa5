"""A case of `claude plugin eval` as a case for any agent."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from skill_evals.documents.markdown_data import BODY
from skill_evals.model.tools import GRANTS, tool_name
from skill_evals.suites.agent_case import AgentCase
from skill_evals.suites.case_format import CaseContext, Entry
from skill_evals.suites.checks import (
    CallPattern,
    Check,
    Command,
    Criterion,
    FileExists,
    Matches,
    RunPart,
    ToolOrder,
    ToolUse,
)
from skill_evals.suites.graders.builder import BY_FLAGS, CaseBuilder, pattern
from skill_evals.suites.graders.typed_mapping import TypedMapping, UnsupportedError
from skill_evals.suites.mocks import Condition, Mock
from skill_evals.suites.trigger_case import Mention
from skill_evals.util.paths import is_within, upwards
from skill_evals.util.text import code, listed

_SOURCES = {
    "last_message": RunPart("last_message"),
    "trace": RunPart("transcript"),
    "files": RunPart("created"),
}
_NOT_SKILLS = ("agents", "commands", "hooks", ".mcp.json")


def read_case(
    entry: Entry,
    context: CaseContext,
    settings: Iterable[Mapping[str, Any]],
    graders: Iterable[tuple[str, Mapping[str, Any]]],
) -> AgentCase:
    """The case that has these named graders. Of its files' `settings`, the later prevail."""
    case = CaseBuilder(entry, context)
    for data in settings:
        case.read_settings(data, _settings)
    for name, grader in graders:
        case.read_grader(name, {**grader, "name": name}, _grader)
    _plugin(case)
    return case.built()


def _settings(case: CaseBuilder, top: TypedMapping) -> None:
    top.skip(BODY, "name", "description", "graders")
    if not top.text("schema_version", "1").startswith("1"):
        raise UnsupportedError("`schema_version` is of a later form than 1")
    case.note_keys(top, "runs", BY_FLAGS)
    if "tags" in top:
        case.fields["tags"] = tuple(top.texts("tags"))
    if "expected_outcome" in top:
        case.fields["purpose"] = top.text("expected_outcome")
    for path in top.texts("plugins"):
        if not is_within(case.context.skill_folder, os.path.normpath(f"{case.folder}/{path}")):
            case.refuse(f"the plugin {code(path)}", "only the skill's own plugin is installed")
    _context(case, top.table("context"))
    execution = top if BODY in top else top.table("execution")
    execution.skip("prompt")
    _execution(case, execution)


def _context(case: CaseBuilder, context: TypedMapping) -> None:
    for folder in context.texts("add_dirs"):
        # A folder that cases share, as `../fixture`, goes by its own name.
        case.copy(folder, re.sub(r"^(?:\.\./)+", "", folder))
    script = context.text("scaffold_script", "")
    if "\n" in script.strip():  # an older form has the script itself
        case.setup.append(Command("scaffold_script", ("bash", "-c", script)))
    elif script:
        with case.part("the setting `context.scaffold_script`"):
            case.setup.append(Command(script, script=case.path_in_project(script)))


def _execution(case: CaseBuilder, execution: TypedMapping) -> None:
    case.note_keys(execution, "model", BY_FLAGS)
    limits = {
        "max_turns": execution.count("max_turns"),
        "timeout": execution.number("timeout_seconds"),
        "instructions": execution.text("append_system_prompt", ""),
    }
    case.fields |= {name: value for name, value in limits.items() if value}
    if "env" in execution:
        env = execution.table("env")
        case.fields["env"] = tuple((k, str(env.take(k))) for k in env if k.startswith("EVAL_"))
    # The runner, too, runs a case without a tool that its command line does not grant.
    tools = [tool_name(tool.partition("(")[0]) for tool in execution.texts("allowed_tools")]
    if tools:
        grants = sorted({f"`--allow {GRANTS[tool]}`" for tool in tools if tool in GRANTS})
        wanted = f", and the case asks for {listed(grants)}" if grants else ""
        case.note("the setting `allowed_tools`", f"{BY_FLAGS}{wanted}")
    if denied := execution.texts("disallowed_tools"):
        case.fields["mocks"] = tuple(map(_denial, denied))


def _denial(rule: str) -> Mock:
    """The mock for `Tool`, or for the commands of `Bash(git push:*)`."""
    tool, _, commands = rule.removesuffix(")").partition("(")
    if "*" in tool or (commands and tool != "Bash"):
        raise UnsupportedError(f"{code(rule)} in `disallowed_tools` is not supported")
    parts = re.sub(r":\*$", "*", commands).split("*")
    start_to_end = rf"(?m)(?:^|[;&|(])\s*{'.*'.join(map(re.escape, parts))}\s*(?:$|[;&|)])"
    fields = {"command": Condition(pattern=start_to_end)} if commands else {}
    message = "This tool is not available."
    return Mock(f"no {rule}", tool=tool_name(tool), fields=fields, action="deny", message=message)


def _plugin(case: CaseBuilder) -> None:
    """Install the plugin's other skills, and name the rest of what the runner would load."""
    case.install(Mention.of_calls("", case.entry.at))
    for folder in upwards(case.folder):
        if is_within(case.context.skill_folder, folder):
            names = [name for name in _NOT_SKILLS if os.path.exists(os.path.join(folder, name))]
            if names:
                case.note(
                    f"the plugin's {listed(list(map(code, names)))}", "only skills are loaded"
                )
            return
        if os.path.isdir(os.path.join(folder, "mocks")):
            case.refuse("the folder `mocks`", "mocks of MCP servers are not supported")


def _grader(case: CaseBuilder, grader: TypedMapping) -> Iterator[Check]:
    body = grader.take(BODY) or None
    grader.skip("arm")  # every check counts with the skill, which is the run that passes or fails
    kind = grader.text("type")
    if kind == "regex":
        found = pattern(grader.text("pattern", body), "javascript", grader.text("flags", ""))
        yield Matches(found, _source(grader, "target"), *_times(grader.text("match", "contains")))
    elif kind == "tool_used":
        yield _tool_use(case, grader)
    elif kind == "tool_order":
        yield ToolOrder((_call_at(grader, "before"), _call_at(grader, "after")), "first")
    elif kind == "file_exists":
        yield FileExists(grader.text("path"), grader.flag("exists", True), created=True)
    elif kind == "llm":
        yield Criterion(grader.text("criteria", body), source=_source(grader, "focus"))
    else:
        raise UnsupportedError(f"the type {code(kind)} is not supported")


def _times(match: str) -> tuple[int, int | None]:
    if exactly := re.fullmatch(r"count:(\d{1,9})", match):
        return int(exactly[1]), int(exactly[1])
    if match not in ("contains", "not_contains"):
        raise UnsupportedError(f"`match` is {code(match)}, which is not supported")
    return (1, None) if match == "contains" else (0, 0)


def _source(grader: TypedMapping, key: str) -> RunPart:
    if not isinstance(grader.take(key), dict):
        return grader.choice(key, _SOURCES, "last_message")
    target = grader.table(key)
    target.choice("source", {"file": None})
    return RunPart("file", target.text("path"))


def _tool_use(case: CaseBuilder, grader: TypedMapping) -> Check:
    call = _call(grader)
    most = grader.count("max")
    least = grader.count("min")
    if least is None:
        least = 0 if most == 0 else 1
    is_yes_or_no = (least, most) in ((1, None), (0, 0))
    if call.tool == "Skill" and is_yes_or_no:
        skills = Mention.of_calls(call.input.text if call.input else "", case.entry.at)
        if case.context.skills_of(skills):
            return case.loads(skills, expected=least == 1)
    return ToolUse(call, least, most)


def _call_at(grader: TypedMapping, key: str) -> CallPattern:
    if isinstance(grader.take(key), dict):
        return _call(grader.table(key))
    return CallPattern(grader.text(key))


def _call(table: TypedMapping) -> CallPattern:
    text = table.text("input_match") if table.take("input_match") else ""
    return CallPattern(table.text("tool"), pattern(text, "javascript") if text else None)
