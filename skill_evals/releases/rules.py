"""What the version check can find."""

from skill_evals.model.findings import Rule, severities

VERSION_UNREADABLE = Rule(
    "version-unreadable",
    "versions",
    severities("warning", "error"),
    """A changed skill has no version that can be compared.

    The contract asks every changed skill for a SemVer version. Under `basic`, a skill with no
    version passes, and forms such as 1.2 and v1.2.3 are read too. The same goes for its plugin.
    """,
    bad="version: latest",
    good="version: 1.0.0",
)
VERSION_UNCHECKED = Rule(
    "version-unchecked",
    "versions",
    severities("error"),
    """A change's version is in a manifest, marketplace or submodule that cannot be read.

    Whether it was bumped is then unknown. If a file was broken at the base, the check passes when
    the version is now above any that can be made out there. A submodule that is not checked out
    is a warning, where its place or name suggests skills.
    """,
    bad="(an edited skill, and a plugin.json with the marks of a merge conflict)",
    good="(an edited skill, and a plugin.json that goes from 1.2.0 to 1.2.1)",
)
VERSION_NOT_BUMPED = Rule(
    "version-not-bumped",
    "versions",
    severities("error"),
    """A skill changed, and its version is no greater than at the base.

    Installers go by the version, so users never get a change that ships under the old one. Under
    `basic`, a skill with no version of its own ships under that of its plugin, as the plugin's
    commands, agents, hooks and scripts do. Where the policy is a bump for each release, only a
    version that goes down is a fault.

    The files that those name count too. So does, in a folder of the plugin's own, any file but
    documents, pictures, tests and tooling.

    `version-policy = "auto"` takes a bump for each release where a release tool's config, script or
    workflow names the file with the version: release-please, semantic-release, changesets, knope,
    release-it, standard-version, commit-and-tag-version, commitizen or cargo-release, and
    bumpversion or tbump unless changes come bumped.

    Otherwise it goes by the base's history. It takes a bump for each change if the base is a tag,
    or the last 5 changes came bumped, or at least 3 and half of all. It takes one for each release
    if changes land unbumped and releases follow: 2 in 3 changes, with two commits that only
    release; 4 in 5, with any two releases; or all of at least 3, with one such commit. With no such
    evidence, a skill follows the plugin that ships it, and else needs a bump for each change.
    """,
    bad="(an edited skill, at 1.2.0 both before and after)",
    good="(an edited skill, at 1.2.0 before and 1.2.1 after)",
)
PLUGIN_NOT_BUMPED = Rule(
    "plugin-not-bumped",
    "versions",
    severities("warning"),
    """A plugin kept its version, though a skill with its own changed, or one was deleted.

    Those who installed the plugin are offered an update only when the plugin's version moves.
    """,
    bad="(a skill goes to 1.2.1, and plugin.json stays at 3.0.0)",
    good="(a skill goes to 1.2.1, and plugin.json to 3.0.1)",
)
VERSION_MISMATCH = Rule(
    "version-mismatch",
    "versions",
    severities("error"),
    """A changed plugin's manifests, or its marketplace entry, give different versions.

    Whoever reads the older one is not offered the update.
    """,
    bad="(1.3.0 in plugin.json, and 1.2.0 in marketplace.json)",
    good="(1.3.0 in both)",
)
CHANGELOG_ENTRY_MISSING = Rule(
    "changelog-entry-missing",
    "versions",
    severities("error"),
    """A skill's new version has no entry in its CHANGELOG.md.

    An entry is a heading of level 2 or deeper that starts with the version, bare or in square
    brackets. Under `basic`, only a skill that keeps a changelog needs one.

    There any level and a leading `v` will do. A plugin at the top of a repository needs an entry
    only if that file has one for its version at the base.
    """,
    bad="## Unreleased\n- Read rotated pages.",
    good="## 1.2.1 - 2026-05-04\n- Read rotated pages.",
)
CHANGELOG_UNREAD = Rule(
    "changelog-unread",
    "versions",
    severities("warning"),
    """A version was raised, and its changelog is misnamed or has an unresolved merge conflict.

    Only CHANGELOG.md is checked for an entry, and in a conflict the entry may be on the wrong side.
    """,
    bad="(a skill at a new version, with a CHANGELOG.txt)",
    good="(the same, with a CHANGELOG.md)",
)
VERSION_TAKEN = Rule(
    "version-taken",
    "versions",
    severities("warning"),
    """Since the work left it, the base has released the same version of the skill, or a later one.

    Git merges two equal edits of the version without a conflict, so two different skills would
    ship under one number.
    """,
    bad="(1.2.1 on this branch, and a different 1.2.1 on main)",
    good="(1.2.2 on this branch, after merging main)",
)
RENAMED_NOT_BUMPED = Rule(
    "renamed-not-bumped",
    "versions",
    severities("warning"),
    """A new skill looks like a deleted one with a lower version, or one that was moved and edited.

    A skill in a new folder counts as new, so any valid version passes. But going backwards is
    rarely meant, and under its old name an edited skill needs a new version to reach its users.
    """,
    bad="(pdf-forms 2.0.0 becomes form-filler 1.0.0)",
    good="(pdf-forms 2.0.0 becomes form-filler 3.0.0)",
)

RELEASE_OVERDUE = Rule(
    "release-overdue",
    "versions",
    severities("warning"),
    """A plugin is bumped for each release, and a change to its skills has waited 60 days for one.

    Those who installed it get nothing until its version moves. The days are counted between
    commits.
    """,
    bad="(a fix that landed in March, and in June the version of February)",
    good="(a release in April)",
)

RULES = (
    VERSION_UNREADABLE,
    VERSION_UNCHECKED,
    VERSION_NOT_BUMPED,
    PLUGIN_NOT_BUMPED,
    VERSION_MISMATCH,
    CHANGELOG_ENTRY_MISSING,
    CHANGELOG_UNREAD,
    VERSION_TAKEN,
    RENAMED_NOT_BUMPED,
    RELEASE_OVERDUE,
)
