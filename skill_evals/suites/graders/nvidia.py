"""A case of NVIDIA's SkillEvaluator as a case for any agent."""

import os
import posixpath
import re
from dataclasses import replace
from typing import Any

from skill_evals.documents.data_file import DataFile
from skill_evals.suites.case_format import CaseContext, Entry, ParsedCase, texts_at
from skill_evals.suites.checks import CallPattern, Loads, ToolUse
from skill_evals.suites.eval_case import read_eval_case
from skill_evals.suites.graders.builder import ALL_COUNT, BY_FLAGS, CaseBuilder
from skill_evals.suites.graders.typed_mapping import TypedMapping
from skill_evals.suites.patterns import Pattern
from skill_evals.util.text import code

_CONTAINER_INPUT = "/workspace/input"
_OWN_KEYS = ("question", "ground_truth", "expected_behavior", "expected_skill", "expected_script")
_CUSTOM_PARTS = ("grader.py", "grader.sh", "environment")


def read_case(entry: Entry, context: CaseContext) -> ParsedCase:
    """The case in skill-creator's terms, with the files and checks that its runner adds."""
    case = CaseBuilder(entry, context)
    data = {key: value for key, value in entry.data.items() if key not in (*_OWN_KEYS, "files")}
    behaviors = texts_at(entry.data, "expected_behavior")
    if behaviors and isinstance(data.get("assertions") or [], list):
        data["assertions"] = [*(data.get("assertions") or ()), *behaviors]
    data["expected_output"] = case.case.expected_output
    for key in data:
        if re.match(r"expected_(?!output)|must_", key) and data[key]:
            case.note(f"the key {code(key)}", "its own runner does not check it either")
    expected = entry.data.get("expected_skill")
    if expected and data.get("should_trigger", True) and not case.case.is_labelled:
        case.refuse("the key `expected_skill`", f"{code(expected)} is no skill of this catalog")
    for mention in case.case.trigger:
        case.install(mention)
    parsed, problems = read_eval_case(entry._replace(data=data), context, tests_choice=True)
    if parsed is None:
        return None, problems
    _inputs(case)
    _surroundings(case)
    script = entry.data.get("expected_script")
    checks = parsed.checks
    # Beside the skill that is expected, its own may be loaded too.
    if any(isinstance(check, Loads) and check.expected for check in checks):
        checks = tuple(c for c in checks if not isinstance(c, Loads) or c.expected)
    if script and script != "None":
        name = Pattern(posixpath.basename(script), syntax="literal")
        checks += (ToolUse(CallPattern("bash", name), name=f"Runs {code(script)}"),)
    prompt = parsed.prompt.replace(_CONTAINER_INPUT, "input")
    return case.added_to(replace(parsed, prompt=prompt, checks=checks)), []


def _inputs(case: CaseBuilder) -> None:
    """The runner stages `evals/files`, or the listed part of it, under `input`."""
    if "files" not in case.entry.data and os.path.isdir(os.path.join(case.folder, "files")):
        case.copy("files", "input")
    with case.part("the key `files`"):
        table = TypedMapping(case.entry.data)
        for item in table.items("files"):
            if isinstance(item, dict):
                file = table.within("files", item)
                case.write(file.text("path"), file.text("content"))
            else:
                _stage(case, TypedMapping({"files": item}).text("files"))


def _stage(case: CaseBuilder, written: str) -> None:
    path = written.removeprefix("evals/")
    source = os.path.join(case.folder, path)
    if not os.path.lexists(source):
        source = os.path.join(case.context.skill_folder, written)
    # A prompt may give the path as the list has it.
    is_in_prompt = written.startswith("evals/files/") and "evals/files" in case.case.prompt
    case.copy(source, written if is_in_prompt else f"input/{path.removeprefix('files/')}")


def _surroundings(case: CaseBuilder) -> None:
    for name in _CUSTOM_PARTS:
        if os.path.exists(os.path.join(case.folder, name)):
            case.refuse(code(f"evals/{name}"), "it needs the runner's container")
    for name in ("config.yml", "config.yaml"):
        config = DataFile(os.path.join(case.folder, name), optional=True)
        if config.error:
            case.refuse(code(f"evals/{name}"), config.error.message)
        elif config.data:
            case.read_settings(config.data, _config)


def _config(case: CaseBuilder, config: TypedMapping) -> None:
    config.skip("schema_version")
    harbor = config.table("harbor")
    if harbor.take("pass_threshold") is not None:
        case.note("the setting `harbor.pass_threshold`", ALL_COUNT)
    needed = ("runtime_env", "pre_agent_setup", "setup_commands")
    others: list[Any] = [key for key in harbor if key not in (*needed, "pass_threshold")]
    if others:
        harbor.skip(*others)
        case.note("how `evals/config.yml` runs its containers", BY_FLAGS)
    workspace = config.table("skill_workspace")
    case.fields["needs_catalog"] = workspace.text("mode", "isolated") == "group"
    for path in workspace.texts("include"):
        case.install(case.skill_named(posixpath.basename(path.rstrip("/"))))
    config.skip("grading")  # a grader of its own is a file, which is refused as such
