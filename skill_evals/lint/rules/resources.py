"""The balance between SKILL.md, which is loaded whole, and the files beside it."""

from collections.abc import Iterator

from skill_evals.catalog.skill import Skill
from skill_evals.lint.anchors import has_section
from skill_evals.lint.context import Context
from skill_evals.lint.rule import Problem, example, rule
from skill_evals.model.findings import Span, severities
from skill_evals.util.regex import lazy
from skill_evals.util.text import listed

FOLDERS = ("scripts", "references", "assets", "commands", "rules")
LINES_WITH_REFERENCES = 250
LINES_WITHOUT_REFERENCES = 500
MAX_LINES = 700

# A file, a hidden file, a glob or a placeholder under one of the folders.
_PATH = lazy(rf"(?<![\w-])(?:{'|'.join(FOLDERS)})/(?:\.?\w|[*<{{$])")
_MOVE = "Move detail to files under `references/`, and link to them."


def _line_start(skill: Skill, line: int) -> Span:
    return skill.source.span(skill.source.line_starts[line - 1])


@rule(
    "resources-not-mentioned",
    severities(contract="warning", strict="error"),
    column="resources",
    contract="resource_map_present",
    bad="(a skill that bundles scripts/fill.py and never mentions it)",
    good=example(body="Run `scripts/fill.py` on the form."),
)
def resources_not_mentioned(skill: Skill, context: Context) -> Iterator[Problem]:
    """The skill bundles files, and SKILL.md points to none of them.

    An agent opens only what it is told about. The folders that count are scripts, references,
    assets, commands and rules. A path under one of them, or a resources section, will do.
    """
    bundled = [f"`{folder}/`" for folder in FOLDERS if skill.has_folder(folder)]
    if not bundled or _PATH.search(skill.source.text):
        return
    if not has_section(skill, "resources", context.settings):
        message = f"the skill bundles {listed(bundled)} but names no file there"
        fix = "Add a `## Resources` section that says which file to use for what."
        yield Problem(message, fix, skill.source.span(skill.frontmatter.body))


@rule(
    "file-long",
    severities(contract="warning"),
    column="size",
    contract="context_budget",
    bad="(a SKILL.md of 501 lines)",
    good=example(),
)
def file_long(skill: Skill, context: Context) -> Iterator[Problem]:
    """SKILL.md has over 500 lines, or over 250 when it has a `references` folder to move them to.

    The whole file enters the agent's context each time that the skill is used.
    """
    lines = skill.source.line_count
    has_references = skill.has_folder("references")
    budget = LINES_WITH_REFERENCES if has_references else LINES_WITHOUT_REFERENCES
    if budget < lines <= MAX_LINES:
        why = " for a skill with `references/`" if has_references else ""
        message = f"the file has {lines} lines, over the budget of {budget}{why}"
        yield Problem(message, _MOVE, _line_start(skill, budget + 1), size=lines)


@rule(
    "file-too-long",
    severities(contract="warning", strict="error"),
    column="size",
    contract="context_budget",
    bad="(a SKILL.md of 701 lines)",
    good=example(),
)
def file_too_long(skill: Skill, context: Context) -> Iterator[Problem]:
    """SKILL.md has over 700 lines.

    A file of that size crowds out the task, and an agent that compacts its context keeps only the
    start of it.
    """
    if (lines := skill.source.line_count) > MAX_LINES:
        message = f"the file has {lines:,} lines, over the limit of {MAX_LINES}"
        yield Problem(message, _MOVE, _line_start(skill, MAX_LINES + 1), size=lines)
