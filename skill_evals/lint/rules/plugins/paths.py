"""The paths in manifests, and the sources in marketplaces."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from skill_evals.catalog.manifests import written_source
from skill_evals.catalog.packages import Marketplace, Package, Packages, WrittenPath, is_url
from skill_evals.catalog.plugins import ManifestRecord
from skill_evals.catalog.skill import SKILL_FILE
from skill_evals.lint.context import Context
from skill_evals.lint.rule import catalog_rule, example
from skill_evals.lint.rules.plugins.faults import (
    REFUSALS,
    REFUSE_PLUGIN,
    CatalogProblems,
    Fault,
    at_key,
    merged,
)
from skill_evals.model.findings import severities
from skill_evals.model.plugin_loaders import LOADERS
from skill_evals.util.paths import display, is_within
from skill_evals.util.regex import lazy
from skill_evals.util.text import code, listed, misspelt, nearest

_NOT_INSTALLED = "fail to install the plugin"
_MAX_HINTS = 50
_PICTURES = ("interface.", "logo")
_SOURCE_KINDS = {kind for loader in LOADERS for kind in loader.source_kinds} | {"git", "path"}
_REPOSITORY = lazy(r"[\w.-]+/[\w.-]+")
_URL = lazy(r"[^:]+://.+|[^\s@]+@[^\s:]+:.+|[\w-]+/[\w.-]+|\./.*")
_ADDRESSES = {
    "repo": (_REPOSITORY.fullmatch, "Write it as `OWNER/REPOSITORY`."),
    "url": (_URL.fullmatch, "Give the repository's whole URL."),
}
_GLOB = lazy(r"[*?\[{]")


@catalog_rule(
    "plugin-source-broken",
    severities("error"),
    column="file",
    by_agent=True,
    bad='(a marketplace entry with `"source": "./forms"`, for a plugin in plugins/forms)',
    good=example(),
)
def plugin_source_broken(context: Context) -> CatalogProblems:
    """The `source` of a marketplace's entry is malformed, or leads to no folder.

    The plugin is then on offer and cannot be installed. Claude Code and Codex need a path to start
    with `./` and stay inside the marketplace. Of a remote source only the form is checked.
    """
    packages = context.packages
    hints = _Hints(packages)
    yield from merged(
        fault
        for market in packages.marketplaces
        for entry in packages.answered_for(market)
        for fault in _source_faults(market, entry, hints)
    )


@catalog_rule(
    "plugin-path-broken",
    severities("error"),
    column="file",
    by_agent=True,
    bad='(a .claude-plugin/plugin.json with `"skills": "skills/"`)',
    good=example(),
)
def plugin_path_broken(context: Context) -> CatalogProblems:
    """A path in a manifest or an entry is malformed, leads nowhere, or to the wrong kind of thing.

    This covers `skills`, `commands`, `agents`, `hooks`, `mcpServers` and each agent's other keys.
    Claude Code refuses the plugin for a path without `./`, or a folder under `agents`. In Codex and
    Copilot `skills` replaces `skills/`, so with a dead path no skill loads.
    """
    packages = context.packages
    hints = _Hints(packages)
    yield from merged(
        fault
        for package in packages.all
        if package.is_target
        for key in package.loader.paths
        for fault in _key_faults(package, key, hints)
    )


def has_broken_skills_path(package: Package, packages: Packages) -> bool:
    """Whether `plugin-path-broken` already explains why skills of the package are lost."""
    hints = _Hints(packages, most=0)
    return any(_key_faults(package, "skills", hints))


class _Flaw(NamedTuple):
    """What is wrong with a path, as the rest of a sentence about it. A `mild` one is a warning."""

    message: str
    fix: str
    mild: bool = False


_BACKSLASH = _Flaw("has a backslash", "Write it with `/`.")


class _Hints:
    """Why a path leads nowhere, and what may be meant. Only the first few get a search."""

    def __init__(self, packages: Packages, most: int = _MAX_HINTS) -> None:
        self.packages = packages
        self._left = most

    def dead(self, path: str, top: str) -> _Flaw:
        """The flaw of a dead path below `top`."""
        folder, name = os.path.split(path)
        if name in self.packages.plugins.listing(folder):
            return _Flaw("is a symbolic link that leads nowhere", "Point the link at its target.")
        self._left -= 1
        if self._left >= 0 and (meant := self._meant(path, top)):
            return _Flaw("does not exist", f"Did you mean {code('./' + display(meant, top))}?")
        return _Flaw("does not exist", "Correct the path, or remove it.")

    def _meant(self, path: str, top: str) -> str | None:
        listing = self.packages.plugins.listing
        folder, name = os.path.split(path)
        below = (os.path.join(top, entry) for entry in sorted(listing(top)) if entry != ".git")
        if moved := next((place for place in (top, *below) if name in listing(place)), None):
            return os.path.join(moved, name)
        near = nearest(name, listing(folder), cutoff=0.75)
        return os.path.join(folder, near) if near else None


def _source_faults(market: Marketplace, entry: ManifestRecord, hints: _Hints) -> Iterator[Fault]:
    keys = (*entry.keys, "source")
    if isinstance(entry.data.get("source"), dict):
        if faults := list(_source_object_faults(market, entry)):
            yield from faults
            return
        keys = (*keys, "path")
    text = written_source(entry.data)
    if text is not None and (flaw := _source_flaw(market, text, market.source(entry), hints)):
        problem = at_key(entry, keys, f"{code(text)} {flaw.message}", flaw.fix)
        yield Fault(problem, market, _NOT_INSTALLED)


def _source_flaw(market: Marketplace, text: str, folder: str | None, hints: _Hints) -> _Flaw | None:
    tree = hints.packages.tree
    if folder is None:
        fix = 'Write `{"source": "url", "url": ...}`.'
        return None if market.loader.takes_urls else _Flaw("is a URL, and not a path", fix)
    if "\\" in text:
        return _BACKSLASH
    if os.path.isabs(text) or not is_within(folder, market.folder):
        fix = "Write it from the folder that the marketplace describes, starting with `./`."
        return _Flaw("leaves the marketplace", fix)
    if not tree.exists(folder):
        return hints.dead(folder, market.folder)
    if not tree.is_folder(folder):
        return _Flaw("is a file", "Name the plugin's folder.")
    if market.loader.bare_paths == "taken":
        return None
    if text != "." and not text.startswith("./") and not market.prefix(text):
        return _Flaw("does not start with `./`", f"Write {code('./' + text)}.")
    if not is_within(tree.resolve(folder), tree.resolve(market.folder)):
        return _Flaw("is a link that leaves the marketplace", "Move the plugin into it.")
    return None


def _source_object_faults(market: Marketplace, entry: ManifestRecord) -> Iterator[Fault]:
    """A kind that no agent is known to take may be a new one, and is left alone unless misspelt."""
    kinds = market.loader.source_kinds
    if not kinds:
        return
    source = entry.data["source"]
    keys = (*entry.keys, "source")
    kind = source.get("source")
    how = REFUSALS[market.loader.bad_source_loses]
    choice = f"Set its `source` to {listed([code(known) for known in kinds], 'or')}."
    if not isinstance(kind, str):
        yield Fault(at_key(entry, keys, "does not say what kind it is", choice), market, how)
    elif kind not in kinds:
        if misspelt(kind, _SOURCE_KINDS):
            problem = at_key(entry, (*keys, "source"), f"cannot be {code(kind)}", choice)
            yield Fault(problem, market, how)
    else:
        for key in kinds[kind]:
            value = source.get(key)
            if not value or not isinstance(value, str):
                yield Fault(at_key(entry, keys, f"has no `{key}`", "Add it."), market, how)
            elif key in _ADDRESSES and not _ADDRESSES[key][0](value):
                message = f"cannot be {code(value)}"
                yield Fault(at_key(entry, (*keys, key), message, _ADDRESSES[key][1]), market, how)


def _key_faults(package: Package, key: str, hints: _Hints) -> Iterator[Fault]:
    """The faults of a key's paths. A list in which many lack `./` is one mistake."""
    loader = package.loader
    bare = []
    for path in package.written_paths(key):
        is_remote = is_url(path.text) and key in ("mcpServers", "logo")
        if is_remote or (loader.takes_variables and "$" in path.text):
            continue
        if flaw := _form_flaw(package, path) or _target_flaw(package, path, hints):
            yield _fault(package, path, flaw)
        elif _is_bare(package, path):
            bare.append(path)
    if bare:
        others = f", nor do {len(bare) - 1:,} more here" if bare[1:] else ""
        fix = f"Write {code('./' + bare[0].text)}."
        yield _fault(package, bare[0], _Flaw(f"does not start with `./`{others}", fix))


def _is_bare(package: Package, path: WrittenPath) -> bool:
    """Whether the path lacks a `./` that matters. One that is ignored may be the default anyway."""
    loader = package.loader
    if loader.bare_paths == "taken" or path.text.startswith("./"):
        return False
    if loader.bare_paths == "refused":
        return (path.key, path.text) != ("skills", ".")
    return package.resolve(path.text) != package.resolve(loader.paths[path.key].default)


def _form_flaw(package: Package, path: WrittenPath) -> _Flaw | None:
    text = path.text
    target = package.resolve(text)
    if "\\" in text:
        return _BACKSLASH
    if text.startswith("$"):
        return _Flaw("has a variable, which is not filled in", "Start it with `./`.")
    if os.path.isabs(text) or not is_within(target, package.folder):
        fix = "Write it from the plugin's folder, starting with `./`. Only that is installed."
        return _Flaw("leaves the plugin", fix)
    if package.ignores(path) and (target == package.folder or text.startswith("./")):
        fix = "Name a folder or file inside the plugin, with no `..`."
        return _Flaw("does not lead straight down from the plugin's folder", fix)
    return None


def _target_flaw(package: Package, path: WrittenPath, hints: _Hints) -> _Flaw | None:
    packages = hints.packages
    wanted = package.loader.paths[path.key]
    target = package.resolve(path.text)
    if not packages.tree.exists(target):
        return _dead_flaw(package, path, hints)
    if not packages.tree.is_folder(target):
        if wanted.names == "folder":
            fix = f"Name the folder that holds the {SKILL_FILE}."
            return _Flaw("is a file, where a folder is meant", fix)
        if wanted.suffixes and not path.text.endswith(wanted.suffixes):
            return _Flaw(f"does not end in `{wanted.suffixes[0]}`", "Rename the file.")
    elif wanted.names == "file":
        fix = "List each file, or leave the key out if they are in the usual place."
        return _Flaw("is a folder, where a file is meant", fix)
    elif path.key == "skills" and target not in (package.folder, package.resolve("skills")):
        has_files = packages.plugins.listing(target)  # else a submodule that was not fetched
        if has_files and not any(packages.skills_in(target, package.loader)):
            fix = f"Name a folder with a {SKILL_FILE}, or the one right above such folders."
            return _Flaw("holds no skill", fix, mild=True)
    return None


def _dead_flaw(package: Package, path: WrittenPath, hints: _Hints) -> _Flaw | None:
    loader = package.loader
    packages = hints.packages
    target = package.resolve(path.text)
    if _GLOB.search(path.text):
        if not loader.takes_globs:
            return _Flaw("is a pattern", "Name the folder, or list each path.")
        target = package.resolve(os.path.dirname(_GLOB.split(path.text)[0]))
        if packages.tree.exists(target):
            return None
    # A generator writes `./skills/` for every plugin, and one with no skills loses nothing by it.
    is_usual = path.key == "skills" and target == package.resolve("skills")
    has_none = package.folder not in packages.with_skills
    if is_usual and has_none and "skills" not in packages.plugins.listing(package.folder):
        flaw = _Flaw("does not exist", "Remove it, since the plugin has no skills.", mild=True)
        return flaw if loader.shows_dead_paths else None
    # A plugin that is not offered from here may be the input of a build, which adds the file.
    is_offered = package.folder in packages.sources or package.folder == packages.root
    return hints.dead(target, package.folder)._replace(mild=not is_offered)


def _fault(package: Package, path: WrittenPath, flaw: _Flaw) -> Fault:
    loader = package.loader
    suffixes = loader.paths[path.key].suffixes
    is_malformed = _is_bare(package, path) or (suffixes and not path.text.endswith(suffixes))
    if loader.bare_paths == "refused" and is_malformed:
        how = REFUSE_PLUGIN
    elif package.ignores(path):
        how = "ignore the path"
    else:
        how = f"load {'no skill' if path.key == 'skills' else 'nothing'} from it"
    problem = at_key(path.record, path.keys, f"{code(path.text)} {flaw.message}", flaw.fix)
    problem = problem._replace(subject=f"{problem.subject} {path.text}")
    is_mild = flaw.mild or path.key.startswith(_PICTURES)
    return Fault(problem, package, how, copes=is_mild and how != REFUSE_PLUGIN)
