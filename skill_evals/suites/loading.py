"""Finding case files, and reading those that the user names and those that the walk came across."""

import os
from collections.abc import Iterable, Sequence

from skill_evals.catalog.tree import Tree
from skill_evals.config.settings import AGENT_SETTINGS_NAME
from skill_evals.documents.data_file import DataFile
from skill_evals.documents.files import read_named_file
from skill_evals.documents.yaml.data import YamlData
from skill_evals.suites.case_format import CaseContext, CaseFormat, Entry, ParsedCase, Suite
from skill_evals.suites.formats import FORMATS
from skill_evals.util.regex import lazy

_SUITE_FORMATS = [format for format in FORMATS if format.read_trigger]
_SINGLE_CASE_FORMATS = [format for format in FORMATS if not format.read_trigger]
_OURS = next(format for format in FORMATS if not format.is_borrowed)
_YAML = (".yaml", ".yml")


def _path_pattern(formats: Sequence[CaseFormat]) -> str:
    return rf"(?i)(?:^|/)(?:{'|'.join(format.file_pattern for format in formats)})\Z"


_SUITE_PATH = lazy(_path_pattern(_SUITE_FORMATS))
_SINGLE_CASE_PATH = lazy(_path_pattern(_SINGLE_CASE_FORMATS))


def suite_files(paths: Iterable[str]) -> list[str]:
    """Those of these files whose names suggest a list of cases."""
    return [path for path in paths if _SUITE_PATH.search(path.replace(os.sep, "/"))]


def read_named_suite(path: str, only_ours: bool = False) -> Suite:
    """A file that must be a suite, in any format or only in ours."""
    file = DataFile(path, read=read_named_file)
    format = None if only_ours else _recognised(file, _SUITE_FORMATS)
    return (format or _OURS).read(file)


def read_found_suite(tree: Tree, path: str) -> Suite | None:
    """A file whose name suggests cases. None if it turns out to be something else."""
    file = DataFile(path, read=tree.read)
    # Where a broken file could be ours or another tool's, it gets the milder finding.
    claiming = sorted(_SUITE_FORMATS, key=lambda format: not format.is_borrowed)
    format = _recognised(file, _SUITE_FORMATS) or _claimed(file, claiming)
    return format.read(file) if format else None


def is_named_as_single_case(path: str) -> bool:
    """Whether the name is that of a file with one case, for an agent."""
    return bool(_SINGLE_CASE_PATH.search(path.replace(os.sep, "/")))


def is_single_case(path: str) -> bool:
    """Whether a file is named as one case, or is YAML with a case's keys."""
    if is_named_as_single_case(path):
        return True
    is_yaml = path.lower().endswith(_YAML) and os.path.isfile(path)
    return is_yaml and _claimed(DataFile(path), _SINGLE_CASE_FORMATS) is not None


def single_case_files(folder: str, include_top_level: bool = True) -> list[str]:
    """The files below a folder that are named as a case, and if asked any YAML right in it."""
    found = []
    for place, folders, names in os.walk(folder):
        folders[:] = sorted(f for f in folders if f[0] != "." and f != "node_modules")
        for name in sorted(names):
            is_yaml = name.endswith(_YAML) and name != AGENT_SETTINGS_NAME
            is_loose = include_top_level and place == folder and is_yaml
            if name[0] != "." and (is_loose or is_named_as_single_case(name)):
                found.append(os.path.join(place, name))
    return found


def read_single_case(path: str, context: CaseContext) -> ParsedCase:
    """A file that must be one case, or its problems."""
    file = DataFile(path, YamlData, read=read_named_file)
    if file.error:
        return None, [file.error]
    format = _recognised(file, _SINGLE_CASE_FORMATS) or _SINGLE_CASE_FORMATS[0]
    return format.read_for_agent(Entry(file, format, (), file.data), context)


def _recognised(file: DataFile, formats: Sequence[CaseFormat]) -> CaseFormat | None:
    return next((format for format in formats if format.recognises(file.data)), None)


def _claimed(file: DataFile, formats: Sequence[CaseFormat]) -> CaseFormat | None:
    return next((format for format in formats if format.claims(file)), None)
