"""The files that `init` offers a repository. None replaces one that is there."""

import json
import os
from collections.abc import Mapping
from functools import partial
from importlib import metadata
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from skill_evals.catalog.selection import Selection
from skill_evals.config.loading import CONFIG_NAME
from skill_evals.routing.catalog import RoutingCatalog
from skill_evals.routing.probes import probes
from skill_evals.routing.scorer.model import Query
from skill_evals.suites.loading import has_telling_name
from skill_evals.suites.search import SuiteSearch
from skill_evals.util.edits import FileEdits, edit_files
from skill_evals.util.paths import display
from skill_evals.util.text import code, count, listed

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
    """A file, and what became of it. `note` says why, or what is left for the user to do."""

    path: str
    state: Literal["written", "kept", "left out"]
    note: str = ""


class _Offer(NamedTuple):
    """A file's text, or None to leave it out. `if_there` is the note for one that exists."""

    text: str | None
    note: str = ""
    if_there: str = ""


def write_starter_files(selection: Selection) -> list[InitFile]:
    """Write a config, starter cases, hooks and a workflow, where the repository has none."""
    origin = _origin()
    hooks = _hooks(origin)
    if_there = f"Add this under `repos:`, unless it is there:\n{hooks}"
    offers = {
        CONFIG_NAME: _config(selection),
        "trigger-cases.json": _cases(selection),
        ".pre-commit-config.yaml": _Offer(
            f"repos:\n{hooks}", "Run `pre-commit install`.", if_there
        ),
        ".github/workflows/skill-evals.yml": _workflow(origin),
    }
    return edit_files(partial(_write_missing, selection.root, offers))


def _write_missing(root: str, offers: Mapping[str, _Offer], edits: FileEdits) -> list[InitFile]:
    files = []
    for name, offer in offers.items():
        path = os.path.join(root, name)
        if os.path.lexists(path):
            files.append(InitFile(display(path), "kept", offer.if_there))
        elif offer.text is None:
            files.append(InitFile(display(path), "left out", offer.note))
        else:
            edits.put(path, None, offer.text.encode("utf-8", "backslashreplace"))
            files.append(InitFile(display(path), "written", offer.note))
    return files


def _config(selection: Selection) -> _Offer:
    if selection.settings.has_file:
        return _Offer(None, "It would hide the settings that another file has.")
    return _Offer(_CONFIG)


def _workflow(origin: tuple[str, str] | None) -> _Offer:
    if origin:
        return _Offer(_WORKFLOW.format(source=json.dumps(f"git+{origin[0]}@{origin[1]}")))
    note = "Set the repository variable SKILL_EVALS_SOURCE to git+URL@COMMIT of skill-evals."
    return _Offer(_WORKFLOW.format(source="${{ vars.SKILL_EVALS_SOURCE }}"), note)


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
    else:
        lines = ["  - repo: local # these run the skill-evals that is on PATH", "    hooks:"]
    for hook in _HOOKS:
        fields = []
        if not origin:
            fields += [f"name: skill-evals {hook}", f"entry: skill-evals {hook} --hook"]
            fields.append("language: system")
            fields.append("require_serial: true" if hook == "lint" else "pass_filenames: false")
        # pre-commit passes no deleted file, and shows nothing of a hook that only warns.
        fields += ["always_run: true", "verbose: true"]
        lines += [f"      - id: skill-evals-{hook}", *(f"        {field}" for field in fields)]
    return "\n".join([*lines, ""])


def _cases(selection: Selection) -> _Offer:
    """For each skill, a phrase of its description that it wins today."""
    suites = SuiteSearch(selection).suites
    routed = (suite.path for suite in suites if any(case.is_labelled for case in suite.cases))
    found = sorted({*routed, *filter(has_telling_name, selection.data_files)})
    if existing := found or selection.settings.cases:
        return _Offer(None, f"There are cases in {listed(list(map(display, existing)), most=3)}.")
    if not selection.catalog.skills:
        return _Offer(None, "There is no skill to draw a prompt from.")
    routing_catalog = RoutingCatalog(selection.catalog, selection.settings)
    labels = [entry.label for entry in routing_catalog.entries]
    won = _winning_phrases(routing_catalog)
    prompts = {labels[at]: won[at] for at in sorted(won) if selection.catalog.named(labels[at])}
    cases = [
        {"id": label, "prompt": prompt, "expected": {"trigger": [label], "avoid": []}}
        for label, prompt in prompts.items()
    ]
    without = [code(label) for label in labels if label not in prompts]
    gap = ""
    if without:
        gap = (
            f"{count(len(without), 'skill')} got no case, for want of a phrase in the description "
            f"that wins clearly: {listed(without, most=20)}."
        )
    if not cases:
        return _Offer(None, gap)
    lines = ",\n".join(f"    {json.dumps(case, ensure_ascii=False)}" for case in cases)
    note = f"Its prompts come from the descriptions. Add some in your users' words.\n  {gap}"
    return _Offer(f'{{\n  "format_version": 1,\n  "cases": [\n{lines}\n  ]\n}}\n', note.rstrip())


def _winning_phrases(routing_catalog: RoutingCatalog) -> dict[int, str]:
    """By the position of each skill that has one, the first phrase that it wins clearly."""
    waiting = {}
    for at, entry in enumerate(routing_catalog.entries):
        phrases = [probe.prompt for probe in probes(entry)]
        waiting[at] = iter(phrases[1:] + phrases[:1])  # the opening is the least like a prompt
    won: dict[int, str] = {}
    while tried := {at: p for at in waiting if at not in won and (p := next(waiting[at], None))}:
        rankings = routing_catalog.router.rank([Query(phrase) for phrase in tried.values()])
        for (at, phrase), ranking in zip(tried.items(), rankings, strict=True):
            if ranking.winner == at and ranking.confident:
                won[at] = phrase
    return won
