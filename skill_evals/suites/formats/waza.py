"""waza's `eval.yaml`, whose `tasks` are globs for files of one case each."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any

from skill_evals.catalog.tree import Tree
from skill_evals.documents import limits
from skill_evals.documents.data_file import DataFile
from skill_evals.documents.schema import Violation, violations
from skill_evals.documents.source import DocumentError, decode
from skill_evals.documents.unread_keys import KeyCheck
from skill_evals.documents.yaml.data import YamlData
from skill_evals.suites.case_format import (
    CaseContext,
    CaseFormat,
    Entry,
    ParsedCase,
    Suite,
    objects_in,
    texts_at,
    value_at,
    value_like,
)
from skill_evals.suites.formats.negatives import may_be_negative
from skill_evals.suites.formats.vally import EVAL_YAML
from skill_evals.suites.trigger_case import Mention, TriggerCase
from skill_evals.util.checkout import checkout_root
from skill_evals.util.paths import is_within
from skill_evals.util.text import code

_SPEC = "waza-spec"
_SPEC_KEYS = KeyCheck(_SPEC, with_misplaced=False)


def _owner(entry: Entry) -> Mention:
    return Mention(entry.beside[0].data.get("skill") or "", entry.at, is_owner=True)


def _recognises(data: Any) -> bool:
    has_globs = any(".y" in glob or "*" in glob for glob in texts_at(data, "tasks"))
    is_spec = any(value_like(data, key) is not None for key in ("skill", "graders", "metrics"))
    return is_spec and (has_globs or "tasks_from" in data)


def _claims(file: DataFile) -> bool:
    keys = ("skill", "tasks")
    return bool(file.error) and all(re.search(rf"(?m)^{key}:", file.text) for key in keys)


def _is_alike(top: dict[str, Any]) -> bool:
    has_objects = objects_in(top, "tasks") or "input" in top
    return "skill" in top and value_like(top, "tasks") is not None and not has_objects


def _globbed(folder: str, glob: str, tree: Tree) -> list[str]:
    """The paths in the project that a glob matches. As in Go, `**` is one level."""
    project = checkout_root(folder) or os.path.dirname(os.path.dirname(folder))
    paths = [folder]
    for part in glob.replace("\\", "/").split("/"):
        if part in ("", os.curdir, os.pardir):
            moved = {os.path.normpath(os.path.join(path, part)) for path in paths}
            paths = sorted(path for path in moved if is_within(path, project))
            continue
        below = []
        for path in paths:
            with suppress(OSError):
                names = (name for name in sorted(tree.entries(path)) if fnmatchcase(name, part))
                below += [os.path.join(path, name) for name in names]
        paths = below
    return paths


def _gather(spec: DataFile, tree: Tree) -> Suite:
    if spec.error:
        return Suite(spec, FORMAT, problems=(spec.error,))
    if found := list(violations(spec.data, _SPEC)):
        return Suite(spec, FORMAT, problems=tuple(spec.problem(*fault) for fault in found))
    unread = [spec.problem(*key) for key in _SPEC_KEYS.unread(spec.data)]
    if "tasks_from" in spec.data:
        unread.append(spec.problem(("tasks_from",), "is not read", "Write each task as a file."))
    elif "tasks" not in spec.data:
        return Suite(spec, FORMAT, problems=(spec.problem((), "has no `tasks`", "Add it."),))
    paths = []
    for index, glob in enumerate(spec.data.get("tasks") or ()):
        matched = _globbed(os.path.dirname(os.path.abspath(spec.path)), glob, tree)
        paths += matched
        if not matched:
            message = f"is {code(glob)}, which matches no file of the project"
            unread.append(spec.problem(("tasks", index), message, "Correct it, or remove it."))
    tasks = (_task(path, spec, tree) for path in dict.fromkeys(paths))
    return Suite(spec, FORMAT, unread=tuple(unread), linked=tuple(tasks))


def _task(path: str, spec: DataFile, tree: Tree) -> Suite:
    file = DataFile(path, YamlData, read=tree.read)
    if value_at(file.data, ["enabled"]) is False:
        return Suite(file, FORMAT)
    suite = FORMAT.read_alone(file, [spec])
    if not suite.cases or suite.cases[0].prompt:
        return suite
    try:
        prompt = _prompt_from(file, tree)
    except DocumentError as error:
        message = f"cannot be used: {error.message}"
        problem = file.problem(("inputs", "prompt_file"), message, error.fix)
        return Suite(file, FORMAT, problems=(problem,))
    return suite._replace(cases=(suite.cases[0]._replace(prompt=prompt),))


def _prompt_from(task: DataFile, tree: Tree) -> str:
    folder = os.path.dirname(task.path)
    path = os.path.join(folder, task.data["inputs"]["prompt_file"].replace("\0", ""))
    if not is_within(tree.resolve(path), tree.resolve(folder)):
        raise DocumentError("unreadable", "it is outside the task's folder", "Move it there.")
    return decode(tree.read(path, limits.SKILL_BYTES)).text


def _faults(entry: Entry) -> Iterator[Violation]:
    if not (entry.data["inputs"].get("prompt") or entry.data["inputs"].get("prompt_file")):
        yield Violation(("inputs",), "has no `prompt`", "Add it.")


def _labels(entry: Entry) -> Iterator[tuple[Mention, bool]]:
    should_trigger = value_at(entry.data, ["expected", "should_trigger"])
    if should_trigger is not None:
        yield _owner(entry), should_trigger
    is_one_turn = not entry.data["inputs"].get("follow_up_prompts")
    shared = [] if may_be_negative(entry) else objects_in(entry.beside[0].data, "graders")
    for grader in (*objects_in(entry.data, "graders"), *shared):
        if grader.get("type") == "trigger":
            skill = Mention.of_path("".join(texts_at(grader, "config", "skill_path")), entry.at)
            is_positive = texts_at(grader, "config", "mode") == ["positive"]
            yield skill if skill.name else _owner(entry), is_positive
        elif grader.get("type") == "skill_invocation":
            for name in texts_at(grader, "config", "required_skills") if is_one_turn else ():
                yield Mention(name, entry.at, is_optional=True), True
            for name in texts_at(grader, "config", "forbidden_skills"):
                yield Mention(name, entry.at, is_optional=True), False


def _read_trigger(entry: Entry) -> TriggerCase:
    labels = list(dict.fromkeys(_labels(entry)))
    avoid = [skill for skill, expected in labels if not expected]
    # A grader that all tasks share must not make a positive of the one that is marked otherwise.
    avoided = {skill.name for skill in avoid}
    trigger = [skill for skill, expected in labels if expected and skill.name not in avoided]
    stem = os.path.splitext(os.path.basename(entry.file.path))[0]
    return entry.labelled_case(
        entry.data["inputs"].get("prompt") or "",
        trigger,
        avoid,
        name=str(entry.data.get("id") or stem),
        about=(_owner(entry), *trigger, *avoid),
    )


def _read_for_agent(entry: Entry, context: CaseContext) -> ParsedCase:
    from skill_evals.suites.graders.waza import read_case

    return read_case(entry, context, may_be_negative(entry)), []


FORMAT: CaseFormat = CaseFormat(
    name="waza",
    file_pattern=EVAL_YAML,
    recognises=_recognises,
    claims=_claims,
    read_trigger=_read_trigger,
    read_for_agent=_read_for_agent,
    faults=_faults,
    unread=KeyCheck("waza", with_misplaced=False).unread,
    alike=_is_alike,
    places=lambda data: [()],
    gather=_gather,
    shares_names=True,
)
