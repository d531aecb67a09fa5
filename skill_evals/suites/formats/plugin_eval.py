"""`claude plugin eval`: a folder a case, with `prompt.md` or `case.yaml`, and `graders/*.md`."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from skill_evals.catalog.tree import Tree
from skill_evals.documents.data_file import DataFile
from skill_evals.documents.markdown_data import BODY, MarkdownData
from skill_evals.documents.schema import violations
from skill_evals.documents.unread_keys import KeyCheck
from skill_evals.suites.case_format import (
    CaseContext,
    CaseFormat,
    Entry,
    ParsedCase,
    Path,
    Suite,
    places_in,
    value_at,
    value_like,
)
from skill_evals.suites.trigger_case import Mention, TriggerCase

_CASE_FILES = ("case.yaml", "prompt.md")
_GRADER = "plugin-eval-grader"
_CASE_KEYS = KeyCheck("plugin-eval", with_misplaced=False)
_GRADER_KEYS = KeyCheck(_GRADER, with_misplaced=False)


def _case_files(files: Sequence[DataFile]) -> list[DataFile]:
    """`case.yaml` and then `prompt.md`, whose settings prevail, among the files of a case."""
    found = (file for file in files if not _is_grader(file))
    return sorted(found, key=lambda file: file.path.lower().endswith(".md"))


def _graders(entry: Entry) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """The name and the keys of each grader, in the runner's order."""
    for file in _case_files((entry.file, *entry.beside)):
        for number, grader in enumerate(file.data.get("graders") or (), 1):
            yield str(grader.get("name", number)), grader
    for file in filter(_is_grader, entry.beside):
        yield os.path.splitext(os.path.basename(file.path))[0], file.data


def _trigger_label(grader: Mapping[str, Any]) -> bool | None:
    """Whether a grader wants a skill to be called, or not to be. None if it says neither."""
    if grader["type"] != "tool_used" or grader.get("tool") != "Skill":
        return None
    if grader.get("max") == 0:
        return False
    return None if grader.get("min") == 0 else True


def _called_skills(entry: Entry, grader: Mapping[str, Any]) -> Mention:
    return Mention.of_calls(grader.get("input_match") or "", entry.at)


def _is_grader(file: DataFile) -> bool:
    return os.path.basename(os.path.dirname(file.path)) == "graders"


def _prompt(file: DataFile) -> Any:
    return value_at(file.data, [BODY]) or value_at(file.data, ["execution", "prompt"])


def _recognises(data: Any) -> bool:
    if not isinstance(data, dict):
        return False
    has_prompt = isinstance(value_at(data, ["execution", "prompt"]), str)
    has_parts = not {"graders", "context"}.isdisjoint(data)
    is_versioned = has_parts and str(data.get("schema_version")).startswith("1.")
    return BODY in data or has_prompt or is_versioned


def _files_beside(file: DataFile, tree: Tree) -> Iterator[DataFile]:
    folder = os.path.dirname(file.path)
    paths = [os.path.join(folder, name) for name in _CASE_FILES]
    paths = [path for path in paths if path.lower() != file.path.lower()]
    paths = [path for path in paths if os.path.basename(path) in _names_in(folder, tree)]
    for name in _names_in(os.path.join(folder, "graders"), tree):
        if ".md" in name.lower() and not name.lower().startswith((".", "readme.")):
            paths.append(os.path.join(folder, "graders", name))
    for path in paths:
        yield DataFile(path, None if path.endswith(".yaml") else MarkdownData, read=tree.read)


def _names_in(folder: str, tree: Tree) -> list[str]:
    with suppress(OSError):
        return sorted(tree.entries(folder or os.curdir))
    return []


def _checked(file: DataFile) -> Suite:
    """The faults and the misspelt keys of one file of a case."""
    if file.error:
        return Suite(file, FORMAT, problems=(file.error,))
    places: Sequence[Path] = [()] if _is_grader(file) else places_in(file.data, "graders")
    found = [] if _is_grader(file) else list(violations(file.data, FORMAT.name))
    unread = [] if _is_grader(file) else list(_CASE_KEYS.unread(file.data))
    for keys in places:
        grader = value_at(file.data, keys)
        found += [v._replace(path=(*keys, *v.path)) for v in violations(grader, _GRADER)]
        unread += _GRADER_KEYS.unread(grader, keys)
    problems = tuple(file.problem(*violation) for violation in found)
    return Suite(file, FORMAT, (), problems, tuple(file.problem(*key) for key in unread))


def _gather(file: DataFile, tree: Tree) -> Suite:
    files = [file, *_files_beside(file, tree)]
    main = next(filter(_prompt, reversed(_case_files(files))), file)
    beside = tuple(other for other in files if other is not main)
    suite = _checked(main)._replace(linked=tuple(map(_checked, beside)))
    if any(part.problems for part in suite.by_file):
        return suite
    if not _prompt(main):
        fix = "Write it in `prompt.md`, or under `execution.prompt` in `case.yaml`."
        return suite._replace(problems=(main.problem((), "has no prompt", fix),))
    entry = Entry(main, FORMAT, (), main.data, beside=beside)
    return suite._replace(cases=(_read_trigger(entry),), entries=(entry,))


def _read_trigger(entry: Entry) -> TriggerCase:
    names = [file.data.get("name") for file in _case_files((entry.file, *entry.beside))]
    folder = os.path.basename(os.path.dirname(os.path.abspath(entry.file.path)))
    labels = [(_trigger_label(grader), grader) for _, grader in _graders(entry)]
    trigger = [_called_skills(entry, grader) for label, grader in labels if label]
    avoid = [_called_skills(entry, grader) for label, grader in labels if label is False]
    named = [mention for mention in trigger + avoid if mention.name]
    return entry.labelled_case(
        _prompt(entry.file),
        trigger,
        avoid,
        name=str(next(filter(None, reversed(names)), folder)),
        about=(*named, Mention("", entry.at, is_owner=True), _called_skills(entry, {})),
    )


def _read_for_agent(entry: Entry, context: CaseContext) -> ParsedCase:
    from skill_evals.suites.graders.plugin_eval import read_case

    settings = [file.data for file in _case_files((entry.file, *entry.beside))]
    return read_case(entry, context, settings, _graders(entry)), []


FORMAT: CaseFormat = CaseFormat(
    name="plugin-eval",
    file_pattern=r"case\.yaml|prompt\.md",
    recognises=_recognises,
    claims=lambda file: bool(file.error) and os.path.basename(file.path) in _CASE_FILES,
    read_trigger=_read_trigger,
    read_for_agent=_read_for_agent,
    alike=lambda case: "schema_version" in case and value_like(case, "execution") is not None,
    gather=_gather,
    parsers={"prompt.md": MarkdownData},
    shares_names=True,
)
