"""The functions that `skill_evals` exports. They print nothing, and raise only SkillEvalsError."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Literal

from skill_evals.catalog.selection import Selection
from skill_evals.catalog.sets import require_set
from skill_evals.catalog.tree import Tree
from skill_evals.check.run import CheckOptions, run
from skill_evals.check.unread import warn_of_unread
from skill_evals.config import Settings, load_settings
from skill_evals.config.unused import warn_of_unused
from skill_evals.model.findings import Profile
from skill_evals.model.report import Report
from skill_evals.util.errors import UsageError
from skill_evals.util.warnings import warn

if TYPE_CHECKING:
    from skill_evals.catalog.plugins import Plugin
    from skill_evals.catalog.skill import Skill
    from skill_evals.model.explanation import Explanation
    from skill_evals.model.listing_results import AgentListing
    from skill_evals.releases.bump import Bump

Path = str | os.PathLike[str]
Base = str | Literal[False] | None


def check_skills(
    *paths: Path,
    profile: Profile | None = None,
    base: Base = None,
    cases: Sequence[Path] = (),
    skills: Sequence[str] = (),
    agents: Sequence[str] = (),
    config: Path | None = None,
) -> Report:
    """Lint, versions, routing and overlap, as `skill-evals check`. `base=False` uses no base."""
    selection = select(
        paths, skills, config, profile=profile, base=base or None, cases=cases, agents=agents
    )
    return run(selection, CheckOptions(use_base=base is not False))


def lint_skills(
    *paths: Path,
    profile: Profile | None = None,
    skills: Sequence[str] = (),
    agents: Sequence[str] = (),
    fix: bool = False,
    config: Path | None = None,
) -> Report:
    """The rules of a profile, as `skill-evals lint`. With `fix`, safe repairs are written first."""
    selection = select(paths, skills, config, profile=profile, agents=agents)
    return run(selection, CheckOptions(["lint"], use_base=False, fix=fix))


def check_versions(
    *paths: Path,
    profile: Profile | None = None,
    base: str | None = None,
    skills: Sequence[str] = (),
    config: Path | None = None,
) -> Report:
    """Version bumps and changelogs against a git base, as `skill-evals versions`."""
    selection = select(paths, skills, config, profile=profile, base=base)
    return run(selection, CheckOptions(["versions"]))


def check_routing(
    *paths: Path,
    base: Base = None,
    cases: Sequence[Path] = (),
    threshold: bool | None = None,
    skills: Sequence[str] = (),
    agents: Sequence[str] = (),
    config: Path | None = None,
) -> Report:
    """Trigger cases and the effect of edits, as `skill-evals route`. `base=False` uses no base."""
    selection = select(
        paths, skills, config, base=base or None, cases=cases, threshold=threshold, agents=agents
    )
    return run(selection, CheckOptions(["routing"], use_base=base is not False))


def find_overlap(
    *paths: Path, skills: Sequence[str] = (), agents: Sequence[str] = (), config: Path | None = None
) -> Report:
    """The pairs that compete, in `Report.pairs`, as `skill-evals overlap`."""
    options = CheckOptions(["overlap"], use_base=False, max_pairs=None)
    return run(select(paths, skills, config, agents=agents), options)


def explain_prompt(
    prompt: str,
    *paths: Path,
    expect: str | None = None,
    agent: str | None = None,
    in_set: str | None = None,
    top: int = 5,
    config: Path | None = None,
    installed: bool = False,
    skills: Sequence[str] = (),
    cases: Sequence[Path] = (),
    by_id: bool = False,
) -> Explanation:
    """One prompt's ranking and the words behind it, as `skill-evals why`.

    With `by_id`, a `prompt` that is a case's id stands for that case's prompt.
    """
    from skill_evals.check.explainer import Explainer

    choose = select_installed if installed else select
    selection = choose(paths, skills, config, agents=[agent] if agent else [], cases=cases)
    return Explainer(selection, expect, in_set, top).explain(prompt, by_id)


def list_skills(
    *paths: Path,
    skills: Sequence[str] = (),
    agents: Sequence[str] = (),
    installed: bool = False,
    in_set: str | None = None,
    base: str | Literal[False] | None = None,
    cases: Sequence[Path] = (),
    config: Path | None = None,
) -> list[AgentListing]:
    """What each agent shows its model, as `skill-evals listing`."""
    choose = select_installed if installed else select
    selection = choose(paths, skills, config, agents=agents, base=base or None, cases=cases)
    return listings_of(selection, in_set, use_base=base is not False)


def listings_of(selection: Selection, in_set: str | None, use_base: bool) -> list[AgentListing]:
    """The listings of a selection."""
    from skill_evals.check.listing import listings

    if in_set is not None:
        if selection.catalog.lineups:
            raise UsageError("`--set` does not go with `--installed`", "Leave out one of them.")
        require_set(in_set, selection.settings)
    warn_of_unread(selection, ())
    return listings(selection, in_set, use_base)


def bump_version(
    *skills: Path,
    to: str,
    message: str | None = None,
    date: str | None = None,
    dry_run: bool = False,
    changed: bool = False,
    base: str | None = None,
    profile: Profile | None = None,
    config: Path | None = None,
) -> list[Bump]:
    """Raise skills, given by path or name, `to` major, minor, patch or a version. All or none.

    With `changed`, the arguments are paths to search, and all that need a bump get one.
    """
    from skill_evals.releases.bump import bump_all
    from skill_evals.releases.targets import changed_targets, named_targets

    given = _texts(skills)
    existing = [path for path in given if os.path.exists(path)]
    settings = _settings(existing, config, profile=profile, base=base)

    def find_targets() -> Sequence[Skill | Plugin]:
        if not changed:
            warn_of_unused(settings)
            return named_targets(given, settings)
        from skill_evals.releases.versions import check_versions
        from skill_evals.vcs.comparison import Comparison

        selection = Selection(given, settings)
        with closing(Comparison(selection, settings.base, after_push=False)) as comparison:
            check = check_versions(comparison)
            warn_of_unread(selection, comparison.changed)
        return changed_targets(check)

    return bump_all(find_targets, to, message, date, dry_run, settings.profile != "basic")


def select(
    paths: Sequence[Path],
    skills: Sequence[str],
    config: Path | None,
    touched: bool = False,
    tree: Tree | None = None,
    /,
    **flags: object,
) -> Selection:
    """The skills at `paths`, with the settings that apply there."""
    given = _texts(paths)
    settings = _settings(given, config, **flags)
    names = [skills] if isinstance(skills, str) else skills
    return Selection(given, settings, names, touched, tree)


def select_installed(
    paths: Sequence[Path], skills: Sequence[str], config: Path | None, /, **flags: object
) -> Selection:
    """The skills that the agents find from the working directory."""
    from skill_evals.catalog.installed.selection import InstalledSelection

    if paths or flags.get("base"):
        what = "a PATH" if paths else "`--base`"
        remedy = "Run it from the folder in which you start the agent."
        raise UsageError(f"{what} does not go with `--installed`", remedy)
    names = [skills] if isinstance(skills, str) else skills
    selection = InstalledSelection(_settings([], config, **flags), names)
    for problem in selection.problems:
        warn(f"{problem}.")
    return selection


def _settings(paths: Sequence[str], config: Path | None, **flags: object) -> Settings:
    return load_settings(paths, os.fspath(config) if config else None, **flags)


def _texts(paths: Sequence[Path]) -> list[str]:
    try:
        return [os.fspath(path) for path in paths]
    except TypeError:
        raise UsageError("a path is not a string", "Give each as an argument of its own.") from None
