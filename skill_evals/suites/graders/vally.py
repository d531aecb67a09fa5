"""A stimulus of vally as a case for any agent."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Literal

from skill_evals.documents.data_file import DataFile
from skill_evals.suites.agent_case import AgentCase
from skill_evals.suites.case_format import CaseContext, Entry, texts_at, value_at
from skill_evals.suites.checks import (
    ANSWER,
    Budget,
    CallPattern,
    Check,
    Checker,
    Command,
    Criterion,
    FileExists,
    RunPart,
    Scale,
    ToolOrder,
    ToolUse,
)
from skill_evals.suites.graders.builder import (
    ALL_COUNT,
    BY_FLAGS,
    HAS_ANSWER,
    CaseBuilder,
    pattern,
    presence,
)
from skill_evals.suites.graders.typed_mapping import TypedMapping, UnsupportedError
from skill_evals.suites.patterns import Pattern
from skill_evals.suites.trigger_case import Mention
from skill_evals.util.paths import is_within, upwards
from skill_evals.util.text import code

_SCALES = {"binary": None, "scale_1_5": 5, "scale_1_10": 10}
_DEFAULT_RUBRIC = "The agent completed the task correctly, and its answer is clear."
_RUN_KEYS = "runs model reasoning_effort executor judge_model judge_reasoning_effort judge_provider"
_ORACLE_KEYS = ("golden_patch", "golden_trajectory", "golden_custom_metrics", "golden_command")
_CONTENT = re.compile(r"(output|transcript|file)-(not-)?(contains|matches|exists)")


def read_case(entry: Entry, context: CaseContext) -> AgentCase:
    """The case, with whatever it has that cannot be carried out."""
    case = CaseBuilder(entry, context)
    case.read_settings(entry.top, _suite)
    case.read_settings(entry.data, _stimulus)
    graders = entry.data.get("graders") or ()
    for grader in graders:
        case.read_grader(str(grader.get("name") or grader["type"]), grader, _grader)
    if not any(grader["type"] in ("prompt", "panel") for grader in graders):
        case.checks += map(Criterion, texts_at(entry.data, "rubric"))
    tags = (level.get("tags") for level in (entry.top, entry.data))
    merged = {key: value for each in tags if isinstance(each, dict) for key, value in each.items()}
    return case.built(f"{key}={value}" for key in merged for value in texts_at(merged, key))


def _suite(case: CaseBuilder, top: TypedMapping) -> None:
    top.skip("stimuli", "name", "description", "version", "type", "tags")
    scoring = top.table("scoring")
    case.note_keys(scoring, "weights threshold", ALL_COUNT)
    case.note_keys(scoring, "timeout", BY_FLAGS)
    _defaults(case, top.table("config"))
    _defaults(case, top.table("defaults"))
    _environments(case, top)


def _defaults(case: CaseBuilder, defaults: TypedMapping) -> None:
    case.note_keys(defaults, _RUN_KEYS, BY_FLAGS)
    if timeout := defaults.seconds("timeout"):
        case.fields["timeout"] = timeout


def _stimulus(case: CaseBuilder, stimulus: TypedMapping) -> None:
    stimulus.skip("name", "description", "category", "tags", "prompt", "graders", *_ORACLE_KEYS)
    stimulus.texts("rubric")
    case.note_keys(stimulus, "runs supported_executors artifacts", BY_FLAGS)
    case.fields["follow_ups"] = tuple(stimulus.texts("turns")[1:])
    _defaults(case, stimulus.table("config"))
    _environments(case, stimulus)
    limits = stimulus.table("constraints")
    case.fields["max_turns"] = limits.count("max_turns") or None
    if timeout := limits.seconds("max_duration"):
        case.fields["timeout"] = timeout
    if tokens := limits.number("max_tokens"):
        case.checks.append(Budget("tokens", tokens))
    for key, expected in (("expect_skills", True), ("reject_skills", False)):
        case.checks += [case.loads(case.skill_named(name), expected) for name in limits.texts(key)]
    case.checks += [ToolUse(CallPattern(tool)) for tool in limits.texts("expect_tools")]
    case.checks += [ToolUse(CallPattern(tool), 0, 0) for tool in limits.texts("reject_tools")]


def _environments(case: CaseBuilder, holder: TypedMapping) -> None:
    for key in ("environment", "agent_environment"):
        name = holder.take(key)
        if isinstance(name, str):
            folder, data = _named_environment(case, name)
            _environment(case, holder.within(key, data), folder)
        else:
            _environment(case, holder.table(key), case.folder)


def _named_environment(case: CaseBuilder, name: str) -> tuple[str, object]:
    """An environment of the nearest `.vally.yaml`, after the folder that its paths start from."""
    for folder in upwards(case.folder):
        config = DataFile(os.path.join(folder, ".vally.yaml"), optional=True)
        if is_within(folder, case.context.project) and config.exists:
            if data := value_at(config.data, ("environments", name)):
                return folder, data
            break
    raise UnsupportedError(f"no `.vally.yaml` has the environment {code(name)}")


def _environment(case: CaseBuilder, environment: TypedMapping, folder: str) -> None:
    for path in environment.texts("skills"):
        if not case.install(Mention.of_path(path, case.entry.at)):
            case.refuse(f"the skill {code(path)}", "it is no skill of this catalog")
    for item in environment.items("files"):
        if isinstance(item, str):
            case.copy(os.path.join(folder, item), os.path.basename(item))
            continue
        file = environment.within("files", item)
        file.choice("dest_root", {"workdir": None}, "workdir")
        case.copy(os.path.join(folder, file.text("src")), file.text("dest"))
    timeout = environment.seconds("commandTimeout")
    case.setup += [Command.shell(line, timeout) for line in environment.texts("commands")]
    env = environment.table("env")
    variables = [(name, str(env.take(name))) for name in env if name.startswith("EVAL_")]
    case.fields["env"] = (*case.fields.get("env", ()), *variables)


def _regex(text: str) -> Pattern:
    """vally takes the flags from a group such as `(?i)` at the start."""
    inline = re.match(r"\(\?([ims]+)\)", text)
    if inline:
        return pattern(text[inline.end() :], "javascript", inline[1])
    return pattern(text, "javascript")


def _grader(case: CaseBuilder, grader: TypedMapping) -> Iterator[Check]:
    kind = grader.text("type")
    config = grader.table("config")
    if "turn" in grader and not case.fields.get("follow_ups") and not grader.count("turn"):
        grader.skip("turn")
    elif "turn" in grader:
        raise UnsupportedError("a grader of one turn is not supported")
    if content := _CONTENT.fullmatch(kind):
        yield _content(config, content[1], content[3], is_negated=bool(content[2]))
    elif kind in _GRADERS:
        yield from _GRADERS[kind](case, config)
    else:
        raise UnsupportedError(f"the type {code(kind)} is not supported")


def _content(config: TypedMapping, subject: str, verb: str, is_negated: bool) -> Check:
    expected = not config.flag("negate", is_negated)
    if verb == "exists":
        return FileExists(config.text("path"), expected)
    if verb == "matches":
        found = _regex(config.text("pattern"))
    elif subject == "file":
        found = pattern(config.text("value"), "literal")
    else:
        flags = "" if config.flag("case_sensitive") else "i"
        found = pattern(config.text("substring"), "literal", flags)
    if subject == "file":
        return presence(found, expected, RunPart("file", config.text("path"), not expected))
    return presence(found, expected, ANSWER if subject == "output" else RunPart("messages"))


def _skills(case: CaseBuilder, config: TypedMapping) -> Iterator[Check]:
    for key, expected in (("required", True), ("disallowed", False)):
        yield from (case.loads(case.skill_named(name), expected) for name in config.texts(key))


def _calls(config: TypedMapping, key: str) -> Iterator[tuple[CallPattern, TypedMapping]]:
    for item in config.items(key):
        call = config.within(key, {"name": item} if isinstance(item, str) else item)
        arguments = call.table("args")
        fields = [(name, _regex(call.text(name))) for name in ("command", "path") if name in call]
        fields += [(name, _regex(arguments.text(name))) for name in arguments]
        whole = _regex(call.text("pattern")) if "pattern" in call else None
        tool = _regex(call.text("name"))
        yield CallPattern(input=whole, tool_pattern=tool, fields=tuple(fields)), call


def _tools(case: CaseBuilder, config: TypedMapping) -> Iterator[Check]:
    for call, table in _calls(config, "required"):
        yield ToolUse(call, table.count("min_count") or 1)
    yield from (ToolUse(call, 0, 0) for call, _ in _calls(config, "disallowed"))
    if sequence := tuple(call for call, _ in _calls(config, "sequence")):
        yield ToolOrder(sequence)


def _maximum(most: float | None) -> float:
    if most is None:
        raise UnsupportedError("`config.max` is missing")
    return most


def _call_count(case: CaseBuilder, config: TypedMapping) -> Iterator[Check]:
    tools = "|".join(f"(?:{text})" for text in config.texts("tools"))
    call = CallPattern(tool_pattern=_regex(tools) if tools else None)
    yield ToolUse(call, 0, int(_maximum(config.count("max"))))


def _budget(
    measure: Literal["tokens", "seconds", "failed calls"], case: CaseBuilder, config: TypedMapping
) -> Iterator[Check]:
    most = config.seconds("max") if measure == "seconds" else config.number("max")
    yield Budget(measure, _maximum(most))


def _run_command(case: CaseBuilder, config: TypedMapping) -> Iterator[Check]:
    line = config.text("command")
    command = Command.shell(line, config.seconds("timeout"))
    if arguments := config.texts("args"):
        command = replace(command, shown=" ".join([line, *arguments]), argv=(line, *arguments))
    prints = [pattern(text, "literal") for text in config.texts("stdout_contains")]
    prints += map(_regex, config.texts("stdout_matches"))
    yield Checker(command, config.count("expected_exit_code") or 0, tuple(prints))


def _judged(case: CaseBuilder, config: TypedMapping) -> Iterator[Check]:
    """The runner's judge gives one score for all the lines of the rubric."""
    case.note_keys(config, "model reasoning_effort", BY_FLAGS)
    config.skip("output_delivery")
    rubric = [f"- {line}" for line in texts_at(case.entry.data, "rubric")]
    text = "\n".join(filter(None, [config.text("prompt", "").strip(), *rubric]))
    high = config.choice("scoring", _SCALES, "scale_1_5")
    share = config.number("threshold")
    share = 0.5 if share is None else min(share, 1)
    scale = Scale(1, high, 1 + share * (high - 1)) if high else None
    yield Criterion(text or _DEFAULT_RUBRIC, scale=scale)


_GRADERS: dict[str, Callable[[CaseBuilder, TypedMapping], Iterator[Check]]] = {
    "skill-invocation": _skills,
    "tool-calls": _tools,
    "tool-call-count": _call_count,
    "token-budget": partial(_budget, "tokens"),
    "wall-time": partial(_budget, "seconds"),
    "run-command": _run_command,
    "prompt": _judged,
    "completed": lambda case, config: iter([HAS_ANSWER]),
    "exit-success": lambda case, config: iter([HAS_ANSWER]),
}
