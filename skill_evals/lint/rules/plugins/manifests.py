"""The manifests and marketplaces of plugins: whether agents take them, and whether they agree."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from skill_evals.catalog.manifests import KINDS, home_of, missing_key
from skill_evals.catalog.packages import Marketplace, Package, Packages
from skill_evals.catalog.plugins import ManifestRecord
from skill_evals.catalog.templates import has_blanks
from skill_evals.documents.json_reader import Key
from skill_evals.lint.context import Context
from skill_evals.lint.rule import Problem, catalog_rule, example
from skill_evals.lint.rules.plugins.faults import (
    REFUSALS,
    REFUSE_MARKETPLACE,
    REFUSE_PLUGIN,
    CatalogProblems,
    Fault,
    at_key,
    merged,
)
from skill_evals.model.findings import severities
from skill_evals.model.plugin_loaders import COMPONENT_KEYS, PluginLoader, Shape, ValueShape
from skill_evals.util.paths import display
from skill_evals.util.text import code, listed, visible

# What a release tool writes in a manifest whose version it fills in later.
_UNSET_VERSIONS = ("0.0.0", "$", "{", "__")

_FAIL_SCHEMA = "fail the plugin against its schema"


@catalog_rule(
    "manifest-unreadable",
    severities("error"),
    column="file",
    bad="(a .claude-plugin/plugin.json with a comma after its last key)",
    good=example(),
)
def manifest_unreadable(context: Context) -> CatalogProblems:
    """A plugin's manifest or a marketplace is misnamed, cannot be read, or has the wrong shape.

    Agents refuse a plugin whose manifest they cannot parse, and the version check cannot tell what
    it ships under. The shape is that of the keys which say what the plugin is: `name`, `version`,
    `skills`, and a marketplace's `plugins` with their `source`. A template with blanks to fill
    in, which no marketplace lists, is left alone.
    """
    packages = context.packages
    plugins = packages.plugins
    for path in packages.files:
        errors = plugins.problems(path)
        if errors and packages.is_sample(home_of(path)) and has_blanks(plugins.file(path).text):
            continue
        for error in errors:
            at = error.at
            yield None, Problem(error.message, error.fix, at, subject=error.subject, path=path)


@catalog_rule(
    "manifest-refused",
    severities("error"),
    column="file",
    by_agent=True,
    bad='(a .claude-plugin/plugin.json with `"name": "PDF tools"`)',
    good=example(),
)
def manifest_refused(context: Context) -> CatalogProblems:
    """An agent would refuse a plugin or a marketplace for what its JSON holds or lacks.

    Each agent has its own needs: an `owner`, a `name` that is spelt its way and is not reserved, a
    `version` in quotes, a manifest at all. It is an error for the agent that the file is made for.
    Codex and Copilot also read Claude Code's files, and what only they refuse there is a warning.
    """
    packages = context.packages
    faults = [f for market in packages.marketplaces for f in _marketplace_faults(market, packages)]
    faults += [fault for package in packages.all for fault in _package_faults(package, packages)]
    unreadable = {(p, e.at) for p in packages.files for e in packages.plugins.problems(p)}
    yield from merged(f for f in faults if (f.problem.path, f.problem.at) not in unreadable)


def _marketplace_faults(market: Marketplace, packages: Packages) -> Iterator[Fault]:
    loader = market.loader
    record = market.record
    takes_bom = loader.takes_bom_in_marketplace
    for problem in _file_problems(record, loader.marketplace, loader, takes_bom):
        yield Fault(problem, market, REFUSE_MARKETPLACE, is_plainly_wrong=True)
    name = record.data.get("name")
    is_reserved = isinstance(name, str) and name and re.fullmatch(loader.reserved_names, name)
    if is_reserved and "anthropic" not in str(record.data.get("owner")).lower():
        message = f"{code(str(name))} is reserved for Anthropic"
        problem = at_key(record, ("name",), message, "Choose another name.")
        yield Fault(problem, market, REFUSE_MARKETPLACE)
    first = {str(entry.data.get("name")): entry for entry in reversed(market.entries)}
    for entry in packages.answered_for(market):
        for problem in _shape_problems(entry, entry.keys, entry.data, loader.entry, loader):
            yield Fault(problem, market, REFUSALS[loader.bad_entry_loses], is_plainly_wrong=True)
        name = entry.data.get("name")
        if isinstance(name, str) and first[name] is not entry:
            line = record.document.span(first[name].keys).line
            message = f"{code(name)} is also the name of the entry at line {line}"
            problem = at_key(entry, (*entry.keys, "name"), message, "Rename or remove one.")
            how = REFUSE_MARKETPLACE if loader.needs_unique_entries else "install only one of them"
            yield Fault(problem, market, how, is_plainly_wrong=True)


def _package_faults(package: Package, packages: Packages) -> Iterator[Fault]:
    loader = package.loader
    manifest = package.manifest
    if manifest:
        how = REFUSALS[loader.bad_manifest_loses]
        takes_bom = loader.takes_bom_in_manifest
        for problem in _file_problems(manifest, loader.manifest, loader, takes_bom):
            yield Fault(problem, package, how, is_plainly_wrong=True)
        known = {*loader.known_keys, *loader.manifest}
        for key in (key for key in manifest.data if loader.known_keys and key not in known):
            problem = at_key(manifest, (key,), "is an unknown key", "Remove it, or correct it.")
            yield Fault(problem, package, _FAIL_SCHEMA, copes=True)
    for record in filter(None, (manifest, package.entry)) if loader.schema_name else ():
        if isinstance(name := record.data.get("name"), str) and name:
            wanted = ValueShape((str,), spelling=loader.schema_name)
            for problem in _value_problems(record, (*record.keys, "name"), name, wanted, loader):
                yield Fault(problem, package, _FAIL_SCHEMA, copes=True)
    if package.entry and package.marketplace:
        yield from _entry_faults(package, package.entry, packages)
        if loader.resolves_dependencies:
            yield from _dependency_faults(package, package.marketplace)


def _entry_faults(package: Package, entry: ManifestRecord, packages: Packages) -> Iterator[Fault]:
    """Where an entry and the folder that it names do not go together."""
    loader = package.loader
    manifest = package.manifest
    has_files = packages.plugins.listing(package.folder)  # else a submodule that was not fetched
    if loader.needs_manifest and not package.manifest_path and has_files:
        fix = f"Add `{loader.manifests[1]}` there."
        problem = at_key(entry, (*entry.keys, "source"), "is a folder with no manifest", fix)
        yield Fault(problem, package, REFUSE_PLUGIN)
    if manifest is None:
        return
    file = code(display(manifest.path, package.folder))
    own_name = manifest.data.get("name")
    name = entry.data.get("name")
    are_named = own_name and isinstance(own_name, str) and isinstance(name, str)
    if loader.needs_entry_name and are_named and own_name != name:
        message = f"is {code(str(name))}, and the plugin's {file} has {code(str(own_name))}"
        problem = at_key(entry, (*entry.keys, "name"), message, "Give both the same name.")
        # Entries that share a folder, each with some of its skills, cannot all have its name.
        is_alone = "skills" not in entry.data
        yield Fault(problem, package, REFUSE_PLUGIN, is_plainly_wrong=is_alone)
    keys = [code(key) for key in COMPONENT_KEYS if entry.data.get(key)]
    if loader.reads_entry_paths and keys and entry.data.get("strict") is False:
        message = f"is false, and the entry has {listed(keys)} though the plugin has a {file}"
        fix = "Remove `strict`, or leave the components to the manifest."
        problem = at_key(entry, (*entry.keys, "strict"), message, fix)
        yield Fault(problem, package, "fail to load the plugin")


def _dependency_faults(package: Package, market: Marketplace) -> Iterator[Fault]:
    for record in filter(None, (package.manifest, package.entry)):
        needed = record.data.get("dependencies")
        for index, item in enumerate(needed if isinstance(needed, list) else ()):
            is_local = isinstance(item, dict) and "marketplace" not in item
            name = item.get("name") if is_local else item
            if isinstance(name, str) and "@" not in name and name not in market.names:
                message = f"is {code(name)}, which the marketplace does not list"
                fix = "Correct the name, or write `NAME@MARKETPLACE`."
                problem = at_key(record, (*record.keys, "dependencies", index), message, fix)
                yield Fault(problem, package, "fail to load the plugin")


def _file_problems(
    record: ManifestRecord, shape: Shape, loader: PluginLoader, takes_bom: bool
) -> Iterator[Problem]:
    source = record.document.source
    if source.encoding != "utf-8" or (source.bom and not takes_bom):
        is_utf8 = source.encoding == "utf-8"
        state = "starts with a byte-order mark" if is_utf8 else f"is {source.encoding[:6].upper()}"
        fix = "Save it as UTF-8 without a byte-order mark."
        yield Problem(f"the file {state}", fix, subject="encoding", path=record.path)
    yield from _shape_problems(record, (), record.data, shape, loader)


def _shape_problems(
    record: ManifestRecord,
    keys: tuple[Key, ...],
    data: Mapping[str, Any],
    shape: Shape,
    loader: PluginLoader,
) -> Iterator[Problem]:
    for key, wanted in (dict.fromkeys(data, shape["*"]) if "*" in shape else shape).items():
        if key in data and (data[key] is not None or wanted.required or not loader.takes_null):
            yield from _value_problems(record, (*keys, key), data[key], wanted, loader)
        elif wanted.required:
            problem = at_key(record, keys, f"has no `{key}`", "")
            fix = missing_key(record.document, keys, data, key).fix
            yield problem._replace(fix=fix, subject=f"{problem.subject}.{key}".lstrip("."))


def _value_problems(
    record: ManifestRecord,
    keys: tuple[Key, ...],
    value: Any,
    wanted: ValueShape,
    loader: PluginLoader,
) -> Iterator[Problem]:
    if type(value) not in wanted.kinds:
        fix = f"Make it {listed(list(dict.fromkeys(KINDS[kind] for kind in wanted.kinds)), 'or')}."
        yield at_key(record, keys, f"is {KINDS[type(value)]}", fix)
    elif wanted.required and value == "":
        yield at_key(record, keys, "is empty", "Fill it in.")
    elif wanted.spelling and not re.fullmatch(wanted.spelling.pattern, value):
        yield at_key(record, keys, f"cannot be {visible(value)}", f"Use {wanted.spelling.words}.")
    elif wanted.keys and isinstance(value, dict):
        yield from _shape_problems(record, keys, value, wanted.keys, loader)
    elif wanted.items and isinstance(value, list):
        items = (
            _value_problems(record, (*keys, index), item, wanted.items, loader)
            for index, item in enumerate(value)
        )
        yield from next(filter(None, map(list, items)), ())  # the others are as a rule alike


@catalog_rule(
    "manifest-versions-differ",
    severities("warning"),
    column="file",
    bad="(1.2.0 in a plugin.json, and 1.3.0 in its entry of marketplace.json)",
    good=example(),
)
def manifest_versions_differ(context: Context) -> CatalogProblems:
    """A plugin's manifests, or its entries in marketplaces, give different versions.

    An agent goes by the manifest that it reads, and Claude Code says nothing when the entry
    differs. Whoever gets the lower number is not offered the update. This needs no git base.
    """
    packages = context.packages
    for folder in dict.fromkeys(package.folder for package in packages.all):
        plugin = packages.plugins.at_or_above(folder)
        is_described = plugin is not None and plugin.folder == folder
        records = (
            plugin.records if plugin and is_described else packages.plugins.entries_for(folder)
        )
        versioned = [r for r in records if r.version and not r.version.startswith(_UNSET_VERSIONS)]
        first_by_name = {str(record.data.get("name")): record for record in reversed(versioned)}
        for other in versioned[1:]:
            name = str(other.data.get("name"))
            # Entries that share a folder and have no manifest are plugins of their own.
            first = first_by_name[name] if versioned[0].keys else versioned[0]
            if other.version != first.version:
                yield None, _version_problem(name, first, other, context.root)


def _version_problem(name: str, first: ManifestRecord, other: ManifestRecord, root: str) -> Problem:
    here, there = (code(record.version or "") for record in (other, first))
    if other.keys and not first.keys:
        harm = "users are shown this one, and updated by that"
    else:
        harm = "users of one agent miss an update that others get"
    origin = code(display(first.path, root))
    message = f"is {here} for {code(name)}, and {origin} has {there}: {harm}"
    fix = "Give both the same version" + (", or remove the entry's." if other.keys else ".")
    return at_key(other, (*other.keys, "version"), message, fix)
