"""The files that one command or another takes as input, which no report may replace."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress

from skill_evals.catalog.exclusions import NEVER_ENTERED
from skill_evals.catalog.manifests import GEMINI_MANIFEST, MANIFEST, MARKETPLACE
from skill_evals.catalog.openai_yaml import OPENAI_YAML
from skill_evals.catalog.selection import Selection
from skill_evals.catalog.skill import SKILL_FILE, Skill
from skill_evals.config import load_settings
from skill_evals.config.loading import CONFIG_NAME
from skill_evals.config.settings import AGENT_SETTINGS_NAME, ANSWERS_NAME
from skill_evals.documents.data_file import DataFile
from skill_evals.lint.baseline import BASELINE_NAME
from skill_evals.lint.references import BUNDLES, named_paths
from skill_evals.releases.changelog import CHANGELOG
from skill_evals.suites.formats import FORMATS
from skill_evals.suites.loading import is_named_as_single_case, suite_files
from skill_evals.util.errors import UsageError
from skill_evals.util.regex import lazy

_ROOT_FILES = (CONFIG_NAME, "pyproject.toml", AGENT_SETTINGS_NAME, BASELINE_NAME, ANSWERS_NAME)
_MANIFESTS = (MANIFEST, MARKETPLACE[-1], GEMINI_MANIFEST, os.path.basename(OPENAI_YAML))
_KNOWN_NAMES = frozenset(map(str.lower, (SKILL_FILE, CHANGELOG, *_ROOT_FILES, *_MANIFESTS)))
_KNOWN_PLACE = lazy(r"/\.test/(?:skills|baselines)/|-test-workspace/(?:history|run-[^/]*)/")


def is_named_as_input(path: str) -> bool:
    """Whether the name or place of a file says that it is input."""
    if os.path.basename(path).lower() in _KNOWN_NAMES or is_named_as_single_case(path):
        return True
    return bool(suite_files([path]) or _KNOWN_PLACE.search(path.replace(os.sep, "/")))


def holds_cases(file: DataFile) -> bool:
    """Whether a file's data is cases, in any format."""
    return any(format.read_trigger and format.recognises(file.data) for format in FORMATS)


def inputs_around(paths: Sequence[str], config: str | None, whole_project: bool) -> Iterator[str]:
    """The paths of the input files of the skills at `paths`, which need not all exist."""
    with suppress(UsageError):  # the run reports it, if it matters to the run
        settings = load_settings(paths, config)
        yield from (os.path.join(settings.root, name) for name in _ROOT_FILES)
        yield from filter(None, (settings.baseline, *settings.cases))
        selection = Selection(paths, settings, touched=True)
        catalogs = [selection.found, selection.project] if whole_project else [selection.found]
        for catalog in dict.fromkeys(catalogs):
            yield from filter(is_named_as_input, catalog.data_files)
            for skill in catalog.skills:
                yield from _files_of(skill)
            for plugin in filter(None, set(map(catalog.plugin, catalog.skills))):
                yield from (*plugin.manifests, *(record.path for record in plugin.records))
                yield os.path.join(plugin.folder, CHANGELOG)


def _files_of(skill: Skill) -> Iterator[str]:
    """A skill's own files, those that it bundles, and those that it names."""
    for name in (skill.file_name, CHANGELOG, OPENAI_YAML, *named_paths(skill)):
        yield os.path.join(skill.folder, name)
    for bundle in filter(skill.has_folder, BUNDLES):
        for folder, folders, names in os.walk(os.path.join(skill.folder, bundle)):
            folders[:] = [name for name in folders if name not in NEVER_ENTERED]
            yield from (os.path.join(folder, name) for name in names)
