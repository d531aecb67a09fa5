"""Skills and plugins that are in the repository, and that nobody can install from it."""

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from skill_evals.catalog.listing import switch
from skill_evals.catalog.packages import Marketplace, Package, Packages
from skill_evals.catalog.skill import SKILL_FILE, Skill
from skill_evals.catalog.templates import is_set_aside
from skill_evals.lint.context import Context
from skill_evals.lint.rule import Problem, catalog_rule, example
from skill_evals.lint.rules.plugins.faults import CatalogProblems, Fault, merged
from skill_evals.lint.rules.plugins.paths import has_broken_skills_path
from skill_evals.model.findings import severities
from skill_evals.util.paths import display, is_within, upwards
from skill_evals.util.text import code

_NOT_OFFERED = "not offer the plugin"


@catalog_rule(
    "plugin-unlisted",
    severities("warning"),
    column="file",
    bad="(a new plugins/forms, with no entry in the marketplace that lists the other plugins)",
    good=example(),
)
def plugin_unlisted(context: Context) -> CatalogProblems:
    """A plugin is left out of the marketplace above it, so nobody can install it from there.

    It has a manifest made for that marketplace's agent, or it has skills and lies among listed
    plugins. Examples, templates and drafts are left alone, and so is a plugin that an entry of its
    name fetches from elsewhere. If it is meant to stay unlisted, add it to `exclude`.
    """
    packages = context.packages
    with_skills = (context.placement(skill).skills_dir for skill in context.catalog.skills)
    bare = {os.path.dirname(path) for path in with_skills if os.path.basename(path) == "skills"}
    folders = sorted({*packages.folders, *bare})
    yield from merged(
        fault
        for market in packages.marketplaces
        if market.is_target
        for fault in _unlisted(market, folders, packages)
    )


def _unlisted(market: Marketplace, folders: list[str], packages: Packages) -> Iterator[Fault]:
    if packages.plugins.problems(market.record.path):
        return
    sources = set(filter(None, map(market.source, market.entries)))
    real = {packages.tree.resolve(source) for source in sources if packages.tree.is_folder(source)}
    homes = set(map(os.path.dirname, sources - {market.folder}))
    in_any = {os.path.basename(source) for source in sources} | market.names
    for folder in folders:
        if not is_within(folder, market.folder) or is_set_aside(folder, market.folder):
            continue
        # A plugin inside a listed one is a part of it, and one at the top may be the whole.
        is_inside = any(f in sources for f in upwards(folder) if f != market.folder)
        if is_inside or packages.tree.resolve(folder) in real or os.path.basename(folder) in in_any:
            continue
        own = [p for p in packages.at(folder) if p.loader is market.loader and p.is_target]
        if any(package.entry for package in own) or folder == market.folder:
            continue
        manifest = own[0].manifest if own else None
        if manifest and str(manifest.data.get("name")) in market.names:
            continue
        is_among = os.path.dirname(folder) in homes and not packages.at(folder)
        if (manifest and market.folder not in sources) or (own or is_among) and homes:
            path = display(folder, market.folder)
            message = f"the plugin in {code(path)} is not listed in this marketplace"
            fix = f"Add an entry with the source {code('./' + path)}."
            at = market.record.document.span(("plugins",))
            at = at._replace(end=at.start + 1)
            problem = Problem(message, fix, at, subject=path, path=market.record.path)
            yield Fault(problem, market, _NOT_OFFERED)


@catalog_rule(
    "skill-not-shipped",
    severities("warning"),
    column="file",
    bad="(skills/pdf-forms, in a marketplace whose one entry lists only the other skills)",
    good=example(),
)
def skill_not_shipped(context: Context) -> CatalogProblems:
    """A skill lies in a plugin, and the agent that the plugin is made for would not load it.

    It is left out of a list of `skills`, lies outside `skills/`, or is a link that the agent does
    not follow. In Codex, Copilot and Cursor a manifest's `skills` replaces `skills/`. In Claude
    Code it adds to it, unless it is in an entry whose source is `./`.

    Templates, examples, drafts, hidden folders and skills with `metadata.internal` are left alone,
    and so is a skill of which a namesake ships.
    """
    shipped = _Shipped(context.packages)
    faults = [f for skill in context.catalog.skills for f in _left_out(skill, shipped, context)]
    faults += [f for package in context.packages.all for f in _lost_links(package, shipped)]
    yield from merged(faults)


class _Shipped:
    """What the packages made for each agent load, worked out once for each folder."""

    def __init__(self, packages: Packages) -> None:
        self.packages = packages
        self.by_agent = cache(self._by_agent)
        self.names = cache(self._names)
        self.is_explained = cache(self._is_explained)
        self.in_place = cache(self._in_place)

    def _by_agent(self, folder: str) -> dict[str, list[Package]]:
        found = defaultdict(list)
        for package in self.packages.at(folder):
            if package.is_target:
                found[package.loader.agent].append(package)
        return found

    def _in_place(self, folder: str, agent: str) -> set[str]:
        packages = self.by_agent(folder)[agent]
        return {skill for package in packages for skill in self.packages.skills_of(package)}

    def _names(self, agent: str) -> set[str]:
        """The folder names of all that the agent can get, under a link's name and its target's."""
        folders = {*self.packages.folders, *self.packages.sources}
        paths = [
            path for f in folders if agent in self.by_agent(f) for path in self.in_place(f, agent)
        ]
        return set(map(os.path.basename, [*paths, *map(self.packages.tree.resolve, paths)]))

    def _is_explained(self, folder: str, agent: str) -> bool:
        """Whether a manifest there cannot be read, or has a broken path, which has its own rule."""
        problems = self.packages.plugins.problems
        return any(
            (package.manifest_path and problems(package.manifest_path))
            or (package.entry and problems(package.entry.path))
            or has_broken_skills_path(package, self.packages)
            for package in self.by_agent(folder)[agent]
        )


def _left_out(skill: Skill, shipped: _Shipped, context: Context) -> Iterator[Fault]:
    plugin_folders = [f for f in upwards(skill.folder) if f in shipped.packages.known_folders]
    if not plugin_folders:
        return
    folder = plugin_folders[0]
    for agent, packages in list(shipped.by_agent(folder).items()):
        if skill.folder in shipped.in_place(folder, agent) or _is_meant(skill, folder, context):
            continue
        if skill.folder_name in shipped.names(agent) or shipped.is_explained(folder, agent):
            continue
        message, fix = _why_left_out(skill, packages[0])
        yield Fault(Problem(message, fix), packages[0], "not load it", skill=skill)


def _is_meant(skill: Skill, folder: str, context: Context) -> bool:
    """Whether a skill is plainly not for its plugin to ship, or another rule tells of it."""
    top = os.path.dirname(skill.folder)
    is_beside_manifest = any(
        os.path.basename(above).endswith("-plugin") and os.path.dirname(above) == folder
        for above in upwards(top)
        if os.path.basename(above).startswith(".")
    )
    if is_set_aside(skill.folder, folder) and not is_beside_manifest:
        return True
    if skill.file_name != SKILL_FILE or switch(skill.fields.get("metadata", "internal")):
        return True
    holder = context.catalog.holder(top)
    if (holder and holder.folder != folder) or (
        top != folder and SKILL_FILE in context.listing(skill, top)
    ):
        return True
    place = context.placement(skill)
    return place.is_loaded_in_place and len(place.levels) > 1  # that is `folder-depth`


def _why_left_out(skill: Skill, package: Package) -> tuple[str, str]:
    move = f"Move it to `skills/{skill.declared_name or skill.folder_name}/`"
    if skill.folder == package.folder:
        return f"this {SKILL_FILE} is at the top of its plugin", f"{move}."
    path = code("./" + display(skill.folder, package.folder))
    if written := next(package.written_paths("skills"), None):
        file = code(display(written.record.path, package.folder))
        return f"the skill is not listed under `skills` in {file}", f"Add {path} there."
    listing = (
        f", or add {path} to the manifest's `skills`" if "skills" in package.loader.paths else ""
    )
    return (
        "the skill is not in its plugin's `skills/`, and no manifest lists it",
        f"{move}{listing}.",
    )


def _lost_links(package: Package, shipped: _Shipped) -> Iterator[Fault]:
    """The links that stand for skills, and that the agent drops when it installs the plugin."""
    follows = package.loader.follows_links
    if not package.is_target or follows == "always":
        return
    packages = shipped.packages
    tree = packages.tree
    real = tree.resolve(package.folder)
    top = tree.resolve(package.marketplace.folder) if package.marketplace else None
    skills = shipped.in_place(package.folder, package.loader.agent)
    if shipped.by_agent(package.folder)[package.loader.agent][0] is not package:
        return
    for skill in sorted(skills):
        link = _first_link(skill, package.folder, packages)
        if link is None or not (packages.covers(link) or packages.covers(tree.resolve(skill))):
            continue
        target = tree.resolve(link)
        if follows == "never":
            is_twin = is_within(target, real) and package.resolve(display(target, real)) in skills
            message = "" if is_twin else "this is a symbolic link"
        else:
            leaves = top is not None and not is_within(target, top)
            message = "this symbolic link leaves the marketplace" if leaves else ""
        if message:
            problem = Problem(message, "Put a copy of the folder in its place.", path=link)
            yield Fault(problem, package, "install the plugin without what it leads to")


def _first_link(path: str, top: str, packages: Packages) -> str | None:
    for name in os.path.relpath(path, top).split(os.sep):
        if packages.plugins.listing(top).get(name) == "link":
            return os.path.join(top, name)
        top = os.path.join(top, name)
    return None
