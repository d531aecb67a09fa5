"""A task of waza as a case for any agent."""

import glob
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Literal

from skill_evals.documents import limits
from skill_evals.documents.files import read_file
from skill_evals.documents.source import DocumentError, decode
from skill_evals.suites.agent_case import AgentCase
from skill_evals.suites.case_format import CaseContext, Entry, texts_at
from skill_evals.suites.checks import (
    Budget,
    CallPattern,
    Check,
    Checker,
    Command,
    Criterion,
    FileExists,
    Matches,
    RunPart,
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
from skill_evals.suites.graders.waza_code import checks_of
from skill_evals.suites.trigger_case import Mention
from skill_evals.util.text import code

_RUN_KEYS = (
    "trials_per_task executor model judge_model parallel workers max_workers fail_fast "
    "max_attempts group_by first_event_timeout_seconds reasoning_effort"
)
_ORDERS: dict[str, Literal["exact", "subsequence"] | None] = {
    "exact_match": "exact",
    "in_order_match": "subsequence",
    "in_order": "subsequence",
    "any_order_match": None,
    "any_order": None,
}


def read_case(entry: Entry, context: CaseContext, may_be_negative: bool) -> AgentCase:
    """The case, with whatever it has that cannot be carried out."""
    case = CaseBuilder(entry, context)
    spec = entry.beside[0]
    case.folder = os.path.dirname(os.path.abspath(spec.path))
    case.read_settings(spec.data, _spec)
    case.read_settings(entry.data, _task)
    for level in (spec.data, entry.data):
        for grader in level.get("graders") or ():
            case.read_grader(str(grader.get("name") or grader.get("type")), grader, _grader)
    # waza shows the agent the skill's text, which would spoil a test of its choice.
    is_about_choice = bool(case.case.trigger or case.case.avoid) or may_be_negative
    case.fields["invoked"] = case.fields.get("invoked", True) and not is_about_choice
    return case.built(texts_at(entry.data, "tags"))


def _spec(case: CaseBuilder, spec: TypedMapping) -> None:
    spec.skip("name", "description", "version", "schemaVersion", "skill", "tasks", "graders")
    case.note_keys(spec, "metrics", ALL_COUNT)
    case.note_keys(spec, "executor", BY_FLAGS)
    case.fields["run_baseline"] = spec.flag("baseline")
    config = spec.table("config")
    case.note_keys(config, _RUN_KEYS, BY_FLAGS)
    case.fields["invoked"] = config.flag("inject_skill_body", True)
    case.fields["timeout"] = config.number("timeout_seconds") or None
    case.note_keys(config, "skill_directories", "other skills are installed by `--catalog`")
    for name in config.texts("required_skills"):
        if not case.install(case.skill_named(name)):
            case.refuse(f"the skill {code(name)}", "it is no skill of this catalog")


def _task(case: CaseBuilder, task: TypedMapping) -> None:
    task.skip("id", "description", "tags", "enabled", "graders")
    case.fields["name"] = task.text("name", "")
    if timeout := task.number("timeout_seconds"):
        case.fields["timeout"] = timeout
    inputs = task.table("inputs")
    inputs.skip("prompt", "prompt_file")
    case.fields["follow_ups"] = tuple(inputs.texts("follow_up_prompts"))
    metadata = inputs.table("context")
    metadata.skip(*metadata)  # the agent is shown none of it, but for a fixture
    if fixture := metadata.text("fixture", ""):
        case.copy(fixture, ".")
    fixtures = os.path.join(case.folder, "fixtures")
    if "context_dir" in task:
        fixtures = _from_project(case, task.text("context_dir"))
    for file in inputs.tables("files"):
        if content := file.take("content"):
            case.write(file.text("path"), str(content))
        else:
            case.copy(os.path.join(fixtures, file.text("path")), file.text("path"))
    case.checks += _expected(case, task.table("expected"))


def _from_project(case: CaseBuilder, path: str) -> str:
    """A path that starts from the fixtures, the suite, or the project, where waza is run."""
    starts = (os.path.join(case.folder, "fixtures"), case.folder, case.context.project)
    paths = [os.path.join(start, path) for start in starts]
    return case.path_in_project(next(filter(os.path.lexists, paths), paths[0]))


def _expected(case: CaseBuilder, expected: TypedMapping) -> Iterator[Check]:
    if "should_trigger" in expected:
        yield case.loads(case.case.about[0], expected.flag("should_trigger"))
    for key, is_wanted in (("output_contains", True), ("output_not_contains", False)):
        yield from (presence(pattern(t, "literal", "i"), is_wanted) for t in expected.texts(key))
    if texts := expected.texts("output_contains_any"):
        yield Matches(pattern("|".join(map(re.escape, texts)), "python", "i"))
    for outcome in expected.tables("outcomes"):
        yield outcome.choice("type", {"task_completed": HAS_ANSWER})
    behavior = expected.table("behavior")
    if turns := behavior.count("max_iterations"):
        case.fields["max_turns"] = turns
    yield from _behavior(case, behavior)


def _grader(case: CaseBuilder, grader: TypedMapping) -> Iterator[Check]:
    kind = grader.text("type")
    if kind not in _GRADERS:
        raise UnsupportedError(f"the type {code(kind)} is not supported")
    case.note_keys(grader, "model", BY_FLAGS)
    config = grader.table("config")
    yield from (Criterion(text) for text in grader.texts("rubric"))
    yield from (check for text in grader.texts("assertions") for check in checks_of(text))
    yield from _GRADERS[kind](case, config)


def _text(case: CaseBuilder, config: TypedMapping) -> Iterator[Check]:
    for key, flags in (("contains", "i"), ("contains_cs", "")):
        for name, expected in ((key, True), (f"not_{key}", False)):
            yield from (
                presence(pattern(t, "literal", flags), expected) for t in config.texts(name)
            )
    for key, expected in (("regex_match", True), ("regex_not_match", False)):
        yield from (presence(pattern(text, "go"), expected) for text in config.texts(key))


def _patterns(table: TypedMapping, source: RunPart) -> Iterator[Check]:
    for key, expected in (("must_match", True), ("must_not_match", False)):
        yield from (presence(pattern(text, "go"), expected, source) for text in table.texts(key))


def _file(case: CaseBuilder, config: TypedMapping) -> Iterator[Check]:
    for key, expected in (("must_exist", True), ("must_not_exist", False)):
        yield from (FileExists(glob.escape(path), expected) for path in config.texts(key))
    for content in config.tables("content_patterns"):
        path = glob.escape(content.text("path"))
        yield from list(_patterns(content, RunPart("file", path))) or [FileExists(path)]


def _diff(case: CaseBuilder, config: TypedMapping) -> Iterator[Check]:
    start = config.text("context_dir", "")
    config.skip("update_snapshots")
    for file in config.tables("expected_files"):
        source = RunPart("file", glob.escape(file.text("path")))
        for line in file.texts("contains"):
            text = line[1:] if line[0] in "+-" else line
            yield presence(pattern(text.strip(), "literal"), line[0] != "-", source)
        if snapshot := file.text("snapshot", ""):
            path = _from_project(case, os.path.join(start, snapshot))
            try:
                whole = re.escape(decode(read_file(path, limits.SKILL_BYTES)).text)
            except DocumentError as error:
                raise UnsupportedError(f"{code(snapshot)}: {error.message}") from None
            name = f"{source.shown} is as {code(snapshot)}"
            yield Matches(pattern(rf"\A{whole}\Z", "python"), source, name=name)


def _code(case: CaseBuilder, config: TypedMapping) -> Iterator[Check]:
    config.choice("language", {"python": None}, "python")
    yield from (check for text in config.texts("assertions") for check in checks_of(text))


def _behavior(case: CaseBuilder, config: TypedMapping) -> Iterator[Check]:
    if most := config.count("max_tool_calls"):
        yield ToolUse(CallPattern(), 0, most)
    if tokens := config.number("max_tokens"):
        yield Budget("tokens", tokens)
    for key in ("max_duration_ms", "max_response_time_ms"):
        if milliseconds := config.number(key):
            yield Budget("seconds", milliseconds / 1000)
    yield from (ToolUse(CallPattern(tool)) for tool in config.texts("required_tools"))
    yield from (ToolUse(CallPattern(tool), 0, 0) for tool in config.texts("forbidden_tools"))


def _actions(case: CaseBuilder, config: TypedMapping) -> Iterator[Check]:
    calls = tuple(map(CallPattern, config.texts("expected_actions")))
    if mode := config.choice("matching_mode", _ORDERS):
        yield ToolOrder(calls, mode)
    else:
        yield from (ToolUse(call, times) for call, times in Counter(calls).items())


def _skills(case: CaseBuilder, config: TypedMapping) -> Iterator[Check]:
    required = config.texts("required_skills")
    yield from (case.loads(case.skill_named(name), True) for name in required)
    yield from (case.loads(case.skill_named(n), False) for n in config.texts("forbidden_skills"))
    mode = config.choice("mode", _ORDERS, "any_order")
    if mode and len(required) > 1:
        yield ToolOrder(tuple(CallPattern(f"skill({name})") for name in required))
    if not config.flag("allow_extra", True) or mode == "exact":
        yield ToolUse(CallPattern("skill"), 0, len(required))


def _tools(case: CaseBuilder, config: TypedMapping) -> Iterator[Check]:
    for key, times in (("expect_tools", (1, None)), ("reject_tools", (0, 0))):
        for item in config.items(key):
            tool = config.within(key, {"tool": item} if isinstance(item, str) else item)
            keys = [name for name in ("command", "skill", "path") if f"{name}_pattern" in tool]
            fields = tuple((k, pattern(tool.text(f"{k}_pattern"), "go", "i")) for k in keys)
            name = pattern(tool.text("tool"), "go", "i")
            yield ToolUse(CallPattern(tool_pattern=name, fields=fields), *times)


def _judged(case: CaseBuilder, config: TypedMapping) -> Iterator[Check]:
    case.note_keys(config, "model", BY_FLAGS)
    config.skip("continue_session")  # the judge sees the whole run anyway
    config.choice("mode", {"independent": None}, "independent")
    yield from (Criterion(text) for key in ("prompt", "rubric") for text in config.texts(key))


def _program(case: CaseBuilder, config: TypedMapping) -> Iterator[Check]:
    """waza runs it in the project, and we in the run's folder, so the paths become absolute."""
    words = [config.text("command"), *config.texts("args")]
    starts = (case.folder, case.context.project)
    found = {w: p for w in words for s in starts if os.path.isfile(p := os.path.join(s, w))}
    scripts = {w: case.path_in_project(path) for w, path in found.items() if not os.path.isabs(w)}
    if not scripts:
        raise UnsupportedError("its command names no script of the project")
    command = Command(
        " ".join(words),
        tuple(scripts.get(word, word) for word in words),
        timeout=config.number("timeout") or None,
        folder_variables=("WAZA_WORKSPACE_DIR",),
    )
    yield Checker(command)


def _trigger(case: CaseBuilder, config: TypedMapping) -> Iterator[Check]:
    """waza guesses this from shared words. Here the agent is asked."""
    config.skip("threshold")
    skill = Mention.of_path(config.text("skill_path"), case.entry.at)
    expected = config.choice("mode", {"positive": True, "negative": False})
    yield case.loads(skill if skill.name else case.case.about[0], expected)


_GRADERS: dict[str, Callable[[CaseBuilder, TypedMapping], Iterator[Check]]] = {
    "text": _text,
    "regex": lambda case, config: _patterns(config, RunPart()),
    "file": _file,
    "diff": _diff,
    "code": _code,
    "behavior": _behavior,
    "action_sequence": _actions,
    "skill_invocation": _skills,
    "tool_constraint": _tools,
    "prompt": _judged,
    "llm": _judged,
    "program": _program,
    "trigger": _trigger,
}
