"""The manifests and marketplaces of plugins."""

from collections.abc import Iterator

from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.manifests import is_manifest, misnamed_manifest
from skill_evals.catalog.skill import Skill
from skill_evals.lint.context import Context
from skill_evals.lint.rule import Problem, catalog_rule, example
from skill_evals.model.findings import severities


def manifest_paths(catalog: Catalog) -> list[str]:
    """The manifests and marketplaces that the search came across, and those above its skills."""
    plugins = catalog.plugins
    tree = plugins.tree
    found = (f for f in catalog.data_files if is_manifest(tree, f) or misnamed_manifest(tree, f))
    above = plugins.files_above({plugins.start_for(skill) for skill in catalog.skills})
    return sorted({*found, *above, *catalog.issues.manifest_folders})


@catalog_rule(
    "manifest-unreadable",
    severities("error"),
    column="file",
    bad="(a .claude-plugin/plugin.json with a comma after its last key)",
    good=example(),
)
def manifest_unreadable(context: Context) -> Iterator[tuple[Skill | None, Problem]]:
    """A plugin's manifest or a marketplace is misnamed, cannot be read, or has the wrong shape.

    Agents refuse a plugin whose manifest they cannot parse, and the version check cannot tell what
    it ships under. The shape is that of the keys which say what the plugin is: `name`, `version`,
    `skills`, and a marketplace's `plugins` with their `source`.
    """
    for path in manifest_paths(context.catalog):
        for error in context.catalog.plugins.problems(path):
            at = error.at
            yield None, Problem(error.message, error.fix, at, subject=error.subject, path=path)
