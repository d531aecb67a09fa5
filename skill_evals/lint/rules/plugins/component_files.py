"""The files of a plugin's commands and agents, and rules on skills that hold for them too."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache

from skill_evals.catalog.packages import Package, Packages
from skill_evals.catalog.skill import SKILL_FILE, CommandFile
from skill_evals.lint.context import Context
from skill_evals.lint.rule import Check, LintRule
from skill_evals.lint.rules.plugins.faults import CatalogProblems
from skill_evals.model.grants import CLAUDE_CODE
from skill_evals.model.plugin_loaders import COMPONENT_FLAWS

_PAGES = ("readme", "claude", "agents", "changelog", "contributing", "license", "index")


def component_files(packages: Packages, kind: str) -> Iterator[tuple[Package, str]]:
    """The run's `commands` or `agents`, once for each target that loads them."""
    seen = set()
    for package in packages.all:
        agent = package.loader.agent
        if not package.is_target or agent not in COMPONENT_FLAWS[kind, "unparsed"]:
            continue
        for place in filter(packages.reaches, package.places(kind)):
            if (agent, place) not in seen:
                seen.add((agent, place))
                paths = filter(packages.covers, markdown_files(place, packages))
                yield from ((package, path) for path in paths)


def markdown_files(place: str, packages: Packages) -> Iterator[str]:
    """The Markdown at or below a path, but for pages about the folder and the files of skills."""
    if not packages.tree.is_folder(place):
        yield from [place] if place.endswith(".md") and packages.tree.exists(place) else []
        return
    waiting = [place]
    while waiting:
        folder = waiting.pop()
        entries = packages.plugins.listing(folder)
        for name, kind in sorted(entries.items()) if SKILL_FILE not in entries else ():
            if kind == "folder":
                waiting.append(os.path.join(folder, name))
            elif name.endswith(".md") and name[:-3].lower() not in _PAGES:
                yield os.path.join(folder, name)


def also_on(kind: str, check: Check | None = None) -> Callable[[LintRule], LintRule]:
    """Make a rule also run on Claude Code's `commands` or `agents`: as `check`, or as on skills."""

    def extend(rule: LintRule) -> LintRule:
        on_file = check or rule.check
        assert on_file is not None

        def on_catalog(context: Context) -> CatalogProblems:
            yield from rule.catalog_check(context) if rule.catalog_check else ()
            for file in _of_claude_code(context, kind):
                for problem in on_file(file, context):
                    yield None, problem._replace(path=file.path, targets=CLAUDE_CODE)

        return replace(rule, catalog_check=on_catalog)

    return extend


@lru_cache(maxsize=2)
def _of_claude_code(context: Context, kind: str) -> list[CommandFile]:
    """Those that can be read as they are. `component-frontmatter` tells of the others."""
    packages = context.packages
    found = component_files(packages, kind)
    files = (
        CommandFile(packages.tree, path) for by, path in found if by.loader.agent in CLAUDE_CODE
    )
    return [f for f in files if not f.problem or f.problem.cause == "no-frontmatter"]
