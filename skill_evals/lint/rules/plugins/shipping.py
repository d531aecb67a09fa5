"""Skills and plugins that are in the repository, and that nobody can install from it."""

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import takewhile

from skill_evals.catalog.listing import switch
from skill_evals.catalog.manifests import MANIFEST_FOLDERS
from skill_evals.catalog.packages import Marketplace, Package, Packages
from skill_evals.catalog.skill import SKILL_FILE, Skill
from skill_evals.catalog.templates import is_set_aside
from skill_evals.lint.context import Context
from skill_evals.lint.rule import Problem, catalog_rule, example
from skill_evals.lint.rules.plugins.component_files import markdown_files
from skill_evals.lint.rules.plugins.faults import CatalogProblems, Fault, merged
from skill_evals.lint.rules.plugins.paths import has_broken_skills_path
from skill_evals.model.findings import severities
from skill_evals.util.paths import as_text, display, is_within, upwards
from skill_evals.util.text import code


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
    tree = packages.tree
    sources = set(filter(None, map(market.source, market.entries)))
    real = {tree.resolve(source) for source in sources if tree.is_folder(source)}
    below = sources - {market.folder}
    homes = set(map(os.path.dirname, below))
    # An entry of its name fetches it from elsewhere, or has a dead source, which is reported.
    names = market.names | set(map(os.path.basename, below))
    for folder in folders:
        if folder == market.folder or not is_within(folder, market.folder):
            continue
        if not below.isdisjoint(upwards(folder)) or tree.resolve(folder) in real:
            continue
        own = [p for p in packages.at(folder) if p.loader is market.loader and p.is_target]
        own_names = {str(p.manifest.data.get("name")) for p in own if p.manifest}
        if names & {os.path.basename(folder), *own_names} or is_set_aside(folder, market.folder):
            continue
        if os.path.dirname(folder) in homes:
            is_meant = bool(own) or not packages.at(folder)
        else:  # a skill may carry a manifest, to be a plugin for whoever copies it
            is_meant = bool(own) and SKILL_FILE not in packages.plugins.listing(folder)
        if is_meant:
            path = display(folder, market.folder)
            message = f"the plugin in {code(path)} is not listed in this marketplace"
            fix = f"Add an entry with the source {code('./' + path)}."
            at = market.record.document.span(("plugins",))
            at = at._replace(end=at.start + 1)
            problem = Problem(message, fix, at, subject=path, path=market.record.path)
            yield Fault(problem, market, "not offer it")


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
    Code it adds to it, unless it is in an entry whose source is `./`. Commands and agents in the
    manifest's own folder are lost in the same way.

    Templates, examples, drafts, hidden folders and skills with `metadata.internal` are left alone,
    and so is a skill that ships through a link or as a copy.
    """
    shipped = _Shipped(context.packages)
    faults = [f for skill in context.catalog.skills for f in _left_out(skill, shipped, context)]
    for folder in context.packages.folders:
        for packages in shipped.by_agent(folder).values():
            faults += _lost_links(packages[0], shipped)
            faults += _beside_manifest(packages, context.packages)
    yield from merged(faults)


class _Shipped:
    """What the packages made for each agent load, worked out once for each folder."""

    def __init__(self, packages: Packages) -> None:
        self.packages = packages
        self.by_agent = cache(self._by_agent)
        self._everywhere = cache(self._find_everywhere)
        self.is_explained = cache(self._is_explained)
        self.in_place = cache(self._in_place)
        self.homes = cache(self._homes)

    def _by_agent(self, folder: str) -> dict[str, list[Package]]:
        found = defaultdict(list)
        for package in self.packages.at(folder):
            if package.is_target:
                found[package.loader.agent].append(package)
        return dict(found)

    def _in_place(self, folder: str, agent: str) -> set[str]:
        packages = self.by_agent(folder)[agent]
        return {skill for package in packages for skill in self.packages.skills_of(package)}

    def _homes(self, folder: str, agent: str) -> set[str]:
        return set(map(os.path.dirname, self.in_place(folder, agent)))

    def otherwise(self, skill: Skill, folder: str, agent: str) -> bool:
        """Whether a link to the skill ships, or a namesake within its plugin's folder."""
        real, namesakes = self._everywhere(agent)
        return (folder, skill.folder_name) in namesakes or skill.tree.resolve(skill.folder) in real

    def _find_everywhere(self, agent: str) -> tuple[set[str], set[tuple[str, str]]]:
        """The real folders of all that ships, and each one's name with each folder above it."""
        folders = {*self.packages.folders, *self.packages.sources}
        paths = [p for f in folders if agent in self.by_agent(f) for p in self.in_place(f, agent)]
        namesakes = {(above, as_text(os.path.basename(p))) for p in paths for above in upwards(p)}
        return set(map(self.packages.tree.resolve, paths)), namesakes

    def _is_explained(self, folder: str, agent: str) -> bool:
        """Whether a manifest there is missing or unreadable, or has a broken path."""
        problems = self.packages.plugins.problems
        return any(
            (
                problems(package.manifest_path)
                if package.manifest_path
                else package.loader.needs_manifest
            )
            or (package.entry and problems(package.entry.path))
            or has_broken_skills_path(package, self.packages)
            for package in self.by_agent(folder)[agent]
        )


def _left_out(skill: Skill, shipped: _Shipped, context: Context) -> Iterator[Fault]:
    known = shipped.packages.known_folders
    folder = next((above for above in upwards(skill.folder) if above in known), None)
    if folder is None:
        return
    top = os.path.dirname(skill.folder)
    for agent, packages in shipped.by_agent(folder).items():
        if skill.folder in shipped.in_place(folder, agent) or _is_meant(skill, folder, context):
            continue
        homes = shipped.homes(folder, agent)
        # A `skills` folder further down, of which nothing ships, belongs to something else.
        is_deep = os.path.basename(top) == "skills" and os.path.dirname(top) != folder
        if is_deep and homes and top not in homes and not _is_beside_manifest(skill, folder):
            continue
        if shipped.otherwise(skill, folder, agent) or shipped.is_explained(folder, agent):
            continue
        message, fix = _why_left_out(skill, packages[0])
        yield Fault(Problem(message, fix), packages[0], "not load it", skill=skill)


def _is_beside_manifest(skill: Skill, folder: str) -> bool:
    return display(skill.folder, folder).partition("/")[0] in (*MANIFEST_FOLDERS, ".plugin")


def _is_meant(skill: Skill, folder: str, context: Context) -> bool:
    """Whether a skill is plainly not for its plugin to ship, or another rule tells of it."""
    if is_set_aside(skill.folder, folder) and not _is_beside_manifest(skill, folder):
        return True
    if skill.file_name != SKILL_FILE or switch(skill.fields.get("metadata", "internal")):
        return True
    between = takewhile(lambda above: above != folder, upwards(skill.folder))
    if any(SKILL_FILE in context.listing(skill, above) for above in list(between)[1:]):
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


def _beside_manifest(same: list[Package], packages: Packages) -> Iterator[Fault]:
    """The commands and agents that were put in the manifest's folder, where none is looked for."""
    package = same[0]
    home = os.path.dirname(package.manifest_path or "")
    if os.path.basename(home) not in MANIFEST_FOLDERS:
        return
    for kind in ("agents", "commands"):
        place = os.path.join(home, kind)
        if kind not in package.loader.paths or not packages.covers(place):
            continue
        is_listed = any(is_within(path, home) for p in same for path in p.places(kind))
        first = next(markdown_files(place, packages), None)
        if first and not is_listed and not packages.plugins.listing(package.resolve(kind)):
            message = f"`{kind}` is in {code(os.path.basename(home))}, which is for the manifest"
            problem = Problem(message, "Move it up to the plugin's folder.", path=first)
            yield Fault(problem, package, "not load it")


def _lost_links(package: Package, shipped: _Shipped) -> Iterator[Fault]:
    """The links to skills that the agent drops when it installs, as one fault for each folder."""
    packages = shipped.packages
    if package.loader.follows_links == "always":
        return
    skills = shipped.in_place(package.folder, package.loader.agent)
    links = {skill: _first_link(skill, package.folder, packages) for skill in skills}
    real = {packages.tree.resolve(skill) for skill, link in links.items() if link is None}
    by_folder = defaultdict(set)
    for skill, link in links.items():
        target = packages.tree.resolve(skill) if link else skill
        is_ours = link and any(map(packages.covers, (link, skill, target)))
        if link and is_ours and target not in real and _is_dropped(package, target, packages):
            by_folder[os.path.dirname(link)].add(link)
    for dropped in by_folder.values():
        others = f", and so are {len(dropped) - 1:,} more here" if len(dropped) > 1 else ""
        where = "" if package.loader.follows_links == "never" else " out of the marketplace"
        path = min(dropped)
        message = f"this is a symbolic link{where}{others}"
        problem = Problem(message, "Put a copy in the place of a link.", path=path)
        yield Fault(problem, package, "install the plugin without what a link leads to")


def _is_dropped(package: Package, target: str, packages: Packages) -> bool:
    if package.loader.follows_links == "never":
        return True
    market = package.marketplace
    return market is not None and not is_within(target, packages.tree.resolve(market.folder))


def _first_link(path: str, top: str, packages: Packages) -> str | None:
    for name in os.path.relpath(path, top).split(os.sep):
        if packages.plugins.listing(top).get(name) == "link":
            return os.path.join(top, name)
        top = os.path.join(top, name)
    return None
