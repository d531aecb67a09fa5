"""Skills and plugins that are there to be copied or read, and not to be installed."""

from skill_evals.catalog.placement import Placement
from skill_evals.catalog.skill import Skill
from skill_evals.util.paths import display
from skill_evals.util.regex import lazy

_TEMPLATE_WORD = r"(?:templates?|skeletons?|boilerplates?|scaffolds?|starters?)"
_TEMPLATE_FOLDER = lazy(
    rf"(?i)[_.]*(?:(?:new|basic|skills?|plugins?)[-_])*{_TEMPLATE_WORD}(?:[-_](?:skill|plugin))?_*"
)
_ASIDE_FOLDER = lazy(
    r"(?i)[_.].*|(?:example|sample|demo|test)[-_](?:plugin|skill)s?"
    r"|(?:.*[-_])?(?:examples?|samples?|demos?|drafts?|archived?|deprecated|docs?|assets"
    r"|references|internal|experimental|wip|in-progress|disabled|retired|fixtures?)"
)
# A value that starts as a blank to fill in. In the middle of a description, `<file>` is a word.
_BLANK = r"""(?:<[^<>\n]+>|\{\{[^{\n]*\}\}|\$?\{[\w -]+\}|\[[^\[\]\n]+\]|__\w{1,64}__)"""
_PROMPT = r"(?:todo|tbd|fixme|replace (?:this|with|me)|fill[ -]in:|describe what|your[ -])"
_PLACEHOLDER = lazy(
    rf"""(?im)^(?:name|description):\s*(?:[>|][-+]?\s*)?["']?(?:{_BLANK}|{_PROMPT})"""
    rf"""|^name:(?:[ \t]*["']?(?:(?:my-)?skill[-_ ]name|my-skill)|.{{0,80}}{_BLANK})"""
)
_BLANK_IN_JSON = lazy(r"\{\{|\{%|<%|<[\w -]{1,64}>|__[A-Z]\w{0,64}__|\$\{(?!CLAUDE_)")


def is_unshipped_template(skill: Skill, place: Placement, root: str) -> bool:
    """Whether a skill is a form to fill in, which no agent loads where it lies.

    Its folder must say so and its text too, since either alone can be true of a real skill.
    """
    if place.is_loaded_in_place or skill.is_repository or not _PLACEHOLDER.search(_head(skill)):
        return False
    plugin = place.plugin
    if plugin and (plugin.lists(skill.folder) or plugin.folder == skill.folder):
        return False
    return any(map(_TEMPLATE_FOLDER.fullmatch, display(skill.folder, root).split("/")))


def is_set_aside(folder: str, top: str) -> bool:
    """Whether the way down from `top` leads through a folder of templates, drafts or the like."""
    names = display(folder, top).split("/") if folder != top else []
    return any(_TEMPLATE_FOLDER.fullmatch(name) or _ASIDE_FOLDER.fullmatch(name) for name in names)


def has_blanks(manifest: str) -> bool:
    """Whether the text of a manifest has places for a person or a generator to fill in."""
    return _BLANK_IN_JSON.search(manifest) is not None


def _head(skill: Skill) -> str:
    return skill.source.text[: min(skill.frontmatter.end or 2000, 2000)]
