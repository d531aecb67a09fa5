"""The files that `init` offers a repository. None replaces one that is there."""

import json
import os
from importlib import metadata
from typing import NamedTuple
from urllib.parse import urlsplit

from skill_evals.catalog.selection import Selection
from skill_evals.config.loading import CONFIG_NAME
from skill_evals.routing.catalog import RoutingCatalog
from skill_evals.routing.probes import probes
from skill_evals.routing.scorer.model import Query
from skill_evals.suites.loading import suite_files
from skill_evals.util.files import write_output
from skill_evals.util.paths import display

_MAX_CASES = 20
_HOOKS = ("lint", "versions", "route")

_CONFIG = """\
# Settings for skill-evals. Each is optional.
format-version = 1

# "basic" reports what breaks a skill. "contract" and "strict" add a house style.
profile = "basic"

# agents = ["claude-code", "codex"]
# exclude = ["skills/_drafts/"]

# [rules]
# accidental-argument = "off"
"""

_WORKFLOW = """\
name: skill-evals
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the version check needs the commit where the branch began
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "${{SOURCE:?Set the repository variable SKILL_EVALS_SOURCE}}"
        env:
          SOURCE: {source}
      - run: skill-evals check --format github --summary "$GITHUB_STEP_SUMMARY"
"""


class InitFile(NamedTuple):
    """A file, and whether it was written. `note` says what is left for the user to do."""

    path: str
    written: bool
    note: str = ""


def write_starter_files(selection: Selection) -> list[InitFile]:
    """Write a config, starter cases, hooks and a workflow, where the repository has none."""
    origin = _origin()
    files = []

    def offer(name: str, text: str | None, note: str = "", if_there: str = "") -> None:
        path = os.path.join(selection.root, name)
        if os.path.lexists(path):
            files.append(InitFile(display(path), written=False, note=if_there))
        elif text is not None:
            write_output(path, text.encode("utf-8", "backslashreplace"))
            files.append(InitFile(display(path), written=True, note=note))

    # A new config would hide the settings in pyproject.toml.
    offer(CONFIG_NAME, None if selection.settings.has_file else _CONFIG)
    has_cases = suite_files(selection.data_files) or selection.settings.cases
    note = "Its prompts come from the descriptions. Add some in your users' words."
    offer("trigger-cases.json", None if has_cases else _cases(selection), note)
    hooks = _hooks(origin)
    if_there = f"Add this under `repos:`, unless it is there:\n{hooks}"
    offer(".pre-commit-config.yaml", f"repos:\n{hooks}", "Run `pre-commit install`.", if_there)
    if origin:
        source = json.dumps(f"git+{origin[0]}@{origin[1]}")
        note = ""
    else:
        source = "${{ vars.SKILL_EVALS_SOURCE }}"
        note = "Set the repository variable SKILL_EVALS_SOURCE to git+URL@COMMIT of skill-evals."
    offer(".github/workflows/skill-evals.yml", _WORKFLOW.format(source=source), note)
    return files


def _origin() -> tuple[str, str] | None:
    """The git URL and commit that this copy was installed from, if others can use them too."""
    try:
        record = json.loads(metadata.distribution("skill-evals").read_text("direct_url.json") or "")
        url, commit = record["url"], record["vcs_info"]["commit_id"]
    except (metadata.PackageNotFoundError, ValueError, KeyError):
        return None
    return (url, commit) if url.startswith("https://") and "@" not in urlsplit(url).netloc else None


def _hooks(origin: tuple[str, str] | None) -> str:
    if origin:
        lines = [f"  - repo: {origin[0]}", f"    rev: {origin[1]}", "    hooks:"]
        return "\n".join([*lines, *(f"      - id: skill-evals-{hook}" for hook in _HOOKS), ""])
    lines = ["  - repo: local # these run the skill-evals that is on PATH", "    hooks:"]
    for hook in _HOOKS:
        fields = [f"name: skill-evals {hook}", f"entry: skill-evals {hook} --hook"]
        fields.append("language: system")
        if hook == "lint":
            fields.append("require_serial: true")
        else:
            fields += ["pass_filenames: false", "always_run: true"]
        lines += [f"      - id: skill-evals-{hook}", *(f"        {field}" for field in fields)]
    return "\n".join([*lines, ""])


def _cases(selection: Selection) -> str | None:
    """For each of the first skills, a phrase of its description that it wins today."""
    routing_catalog = RoutingCatalog(selection.catalog, selection.settings)
    cases = []
    for at, entry in enumerate(routing_catalog.entries[: _MAX_CASES * 2]):
        phrases = [probe.prompt for probe in probes(entry)]
        phrases = phrases[1:] + phrases[:1]  # the opening sentence is the least like a prompt
        rankings = routing_catalog.router.rank([Query(phrase) for phrase in phrases])
        for phrase, ranking in zip(phrases, rankings, strict=True):
            if ranking.winner == at and ranking.confident and selection.catalog.named(entry.label):
                expected = {"trigger": [entry.label], "avoid": []}
                case = {"id": entry.label, "prompt": phrase, "expected": expected}
                cases.append(f"    {json.dumps(case, ensure_ascii=False)}")
                break
    lines = ",\n".join(cases[:_MAX_CASES])
    return f'{{\n  "format_version": 1,\n  "cases": [\n{lines}\n  ]\n}}\n' if cases else None
