"""Finding case files, and reading those that the user names and those that the walk came across."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from skill_evals.catalog.exclusions import TEST_FOLDERS
from skill_evals.catalog.tree import DiskTree, Tree, walk
from skill_evals.config.settings import AGENT_SETTINGS_NAME
from skill_evals.documents.data_file import DataFile
from skill_evals.documents.files import read_file, read_named_file
from skill_evals.documents.source import DocumentError
from skill_evals.documents.yaml.data import YamlData
from skill_evals.suites.case_format import CaseContext, CaseFormat, Entry, ParsedCase, Suite
from skill_evals.suites.formats import FORMATS
from skill_evals.suites.formats.foreign import foreign_format
from skill_evals.util.regex import lazy
from skill_evals.util.text import letters, misspelt

_SUITE_FORMATS = [format for format in FORMATS if format.read_trigger]
_SINGLE_CASE_FORMATS = [format for format in FORMATS if not format.read_trigger]
_OURS = next(format for format in FORMATS if not format.is_borrowed)
_YAML = (".yaml", ".yml")
_HAS_CASE_KEYS = lazy(
    r'(?s)\A(?=.*"should_trigger"|(?=.*"prompt").*"(?:evals|trigger|avoid)"\s*:\s*\[)'
)
_CASE_KEY = lazy(
    r'(?m)"(?:prompt|question|should_trigger)"'
    r"|^[ \t-]*(?:prompt|prompt_file|question|stimuli|tasks|graders|should_trigger)[ \t]*:"
)
_PARSERS = {ending: parse for format in FORMATS for ending, parse in format.parsers.items()}
_SUITE_LIKE = lazy(r"trig+er|cases?$|queries$|^evals?$|^evalset$|^evlas$")


def _path_pattern(formats: Sequence[CaseFormat]) -> str:
    return rf"(?i)(?:^|/)(?:{'|'.join(format.file_pattern for format in formats)})\Z"


_SUITE_PATH = lazy(_path_pattern(_SUITE_FORMATS))
_TELLING_PATH = lazy(_path_pattern([f for f in _SUITE_FORMATS if not f.shares_names]))
_SINGLE_CASE_PATH = lazy(_path_pattern(_SINGLE_CASE_FORMATS))


def suite_files(paths: Iterable[str]) -> list[str]:
    """Those of these files whose names suggest a list of cases."""
    return [path for path in paths if _SUITE_PATH.search(path.replace(os.sep, "/"))]


def has_telling_name(path: str) -> bool:
    """Whether a file's name alone says that it is meant as cases, wherever it lies."""
    return bool(_TELLING_PATH.search(path.replace(os.sep, "/")))


def gives_answers_away(path: str, content: bytes) -> bool:
    """Whether a file of a skill is part of a suite, which the agent under test must not see."""
    folders = path.split(os.sep)[:-1]
    is_with_tests = not TEST_FOLDERS.isdisjoint(folders)
    if folders[-1:] == ["graders"] or os.path.basename(path) in ("prompt.md", "case.yaml"):
        return is_with_tests
    is_data = is_with_tests and path.lower().endswith((".json", ".jsonl", *_YAML))
    return bool((is_data or suite_files([path])) and _CASE_KEY.search(content.decode("latin-1")))


def case_file(path: str, read: Callable[[str, int], bytes] = read_file) -> DataFile:
    """A file that may hold cases, parsed as its ending says."""
    parse = next((_PARSERS[end] for end in _PARSERS if path.lower().endswith(end)), None)
    return DataFile(path, parse, read=read)


def read_named_suite(path: str, only_ours: bool = False) -> Suite:
    """A file that must be a suite, in any format or only in ours."""
    if only_ours:
        return _OURS.read(DataFile(path, read=read_named_file))
    file = case_file(path, read_named_file)
    format = _recognised(file, _SUITE_FORMATS) or _claimed(file, _SUITE_FORMATS)
    foreign = None if format else foreign_format(path, file.text)
    if foreign and (foreign.is_a_runners or not _resembled(file)):
        problem = DocumentError("syntax", f"this file is not read: {foreign.cause}", foreign.fix)
        return Suite(file, _OURS, problems=(problem,))
    suite = (format or _resembled(file) or _OURS).read(file)
    if any(part.cases or part.problems for part in suite.by_file):
        return suite
    empty = DocumentError("syntax", "the file holds no cases", "Add some, or leave it out.")
    return suite._replace(problems=suite.unread[:1] or (empty,))


def read_found_suite(tree: Tree, path: str) -> Suite | None:
    """A file whose name suggests cases. None if it turns out to be something else."""
    file = case_file(path, tree.read)
    formats = [f for f in _SUITE_FORMATS if not f.shares_names or _is_named_as(f, path)]
    # Where a broken file could be ours or another tool's, it gets the milder finding.
    claiming = sorted(formats, key=lambda format: not format.is_borrowed)
    format = _recognised(file, formats) or _claimed(file, claiming)
    if format:
        return format.read(file, tree)
    format = _resembled(file)
    return format.passed_over(file) if format else None


def unreadable_suite(tree: Tree, path: str) -> Suite | None:
    """A file that is where a suite would be, with a warning, if it cannot be parsed."""
    file = case_file(path, tree.read)
    return _OURS.passed_over(file) if file.error else None


def misplaced_suite(tree: Tree, path: str) -> Suite | None:
    """The cases of a file that is not searched for them, if its name and content suggest some."""
    name = letters(os.path.basename(path).partition(".")[0])
    folder = os.path.basename(os.path.dirname(path))
    is_routing = folder == "_routing" and misspelt(name, ["ground_truth"])
    if not (is_routing or _SUITE_LIKE.search(name)):
        return None
    is_yaml = re.search(r"(?i)\.ya?ml", os.path.basename(path))
    file = DataFile(path, YamlData if is_yaml else None, read=tree.read)
    if file.error:  # as JSON with comments is
        is_meant = is_routing or "triggercases" in name or _HAS_CASE_KEYS.search(file.text)
        return Suite(file, _OURS) if is_meant else None
    # A runner's file is misplaced only if a slip in the ending hides it.
    meant = re.sub(r"(?i)\.txt\Z", "", path.rstrip())
    formats = [f for f in _SUITE_FORMATS if not f.shares_names or _is_named_as(f, meant)]
    format = _recognised(file, formats)
    return format.read(file, tree) if format else None


def is_named_as_single_case(path: str) -> bool:
    """Whether the name is that of a file with one case, for an agent."""
    return bool(_SINGLE_CASE_PATH.search(path.replace(os.sep, "/")))


def is_single_case(path: str) -> bool:
    """Whether a file is named as one case, or is YAML with a case's keys."""
    if is_named_as_single_case(path):
        return True
    is_yaml = path.lower().endswith(_YAML) and os.path.isfile(path)
    if not is_yaml:
        return False
    file = DataFile(path)
    if _recognised(file, _SUITE_FORMATS) or _claimed(file, _SUITE_FORMATS):
        return False
    foreign = foreign_format(path, file.text)
    is_a_runners = foreign and foreign.is_a_runners
    return not is_a_runners and _claimed(file, _SINGLE_CASE_FORMATS) is not None


def single_case_files(folder: str, include_top_level: bool = True) -> list[str]:
    """The files below a folder that are named as a case, and if asked any YAML right in it."""
    found = []
    for place, entries in walk(DiskTree(), folder, _may_hold_cases):
        for name in sorted(entries):
            is_yaml = name.lower().endswith(_YAML) and name != AGENT_SETTINGS_NAME
            is_loose = include_top_level and place == folder and is_yaml
            if name[0] != "." and (is_loose or is_named_as_single_case(name)):
                found.append(os.path.join(place, name))
    return found


def _may_hold_cases(folder: str) -> bool:
    name = os.path.basename(folder)
    return name[0] != "." and name != "node_modules"


def read_single_case(path: str, context: CaseContext) -> ParsedCase:
    """A file that must be one case, or its problems."""
    file = DataFile(path, YamlData, read=read_named_file)
    if file.error:
        return None, [file.error]
    format = _recognised(file, _SINGLE_CASE_FORMATS) or _SINGLE_CASE_FORMATS[0]
    return format.read_for_agent(Entry(file, format, (), file.data), context)


def _resembled(file: DataFile) -> CaseFormat | None:
    """The format that a file was most likely meant to have, unless it is another program's."""
    path = file.path.replace(os.sep, "/")
    named = [f for f in _SUITE_FORMATS if _is_named_as(f, path)]
    owner = next((f for f in named if re.search(f"(?i)/{f.own_names}\\Z", path)), None)
    if file.error:
        has_no_text = not file.text.strip("\0 \t\r\n")
        is_with_evals = os.path.basename(os.path.dirname(path)) == "evals"
        is_meant = has_no_text or is_with_evals or '"cases"' in file.text
        return owner or (named[0] if named and is_meant else None)
    cases = _possible_cases(file.data)
    if owner and not any(cases) and not (file.data and isinstance(file.data, list)):
        return owner
    # Nearly every tool's cases have a prompt, which says little under a name that is not ours.
    others = (f for f in _SUITE_FORMATS if owner and not f.shares_names and f not in named)
    formats = [*named, *others]
    alike = next((f for f in formats if any(map(f.alike, cases))), None)
    return alike or (owner if owner and owner.has_own_key(file.data) else None)


def _is_named_as(format: CaseFormat, path: str) -> bool:
    return bool(re.search(_path_pattern([format]), path.replace(os.sep, "/")))


def _possible_cases(data: object) -> list[dict[str, Any]]:
    """The objects of a file, down to the depth at which any shape would have its cases."""
    found = []
    level = [data]
    for _ in range(4):
        found += [value for value in level if isinstance(value, dict)]
        nested = (value for value in level if isinstance(value, (dict, list)))
        level = [
            v for value in nested for v in (value.values() if isinstance(value, dict) else value)
        ]
    return found


def _recognised(file: DataFile, formats: Sequence[CaseFormat]) -> CaseFormat | None:
    return next((format for format in formats if format.recognises(file.data)), None)


def _claimed(file: DataFile, formats: Sequence[CaseFormat]) -> CaseFormat | None:
    return next((format for format in formats if format.claims(file)), None)
