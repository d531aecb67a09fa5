"""What the words around a path say of it: whether the file is meant to be in the skill now."""

import os
import re
from itertools import islice

from skill_evals.lint.context import Context
from skill_evals.lint.prose import BodyMatch
from skill_evals.util.regex import lazy

# Words that make a path a sample, an output or someone else's.
_ONLY_AN_EXAMPLE = lazy(
    r"(?i)\b(?:e\.g\.|for example|for instance|such as|examples?\W*:"
    r"|like\b|would\b|could\b|might\b|optional)"
    r"|例如|比如|示例[:：]|[✅❌]"
)
_NOT_THERE_YET = lazy(
    r"(?i)\b(?:creat|writ|sav|generat|add|put|plac|stor|mov|copy|produc|append|record|emit|scaffold)"
    r"(?:e|es|ed|s|ing|ten)?\b[^.;]{0,60}$|\b(?:project|repo|repository|user)(?:'s|’s)[^.;]{0,30}$|创建|生成|保存|写入"
    r"|\boutputs?(?::| to| in)[^.;]{0,30}$"
)
_MAY_BE_ABSENT = lazy(
    r"(?i)\b(?:if|when|unless|where)\b[^.]{0,60}\b(?:exists?|present|available)\b"
)
_HYPOTHETICAL = lazy(r"[^.;]{0,80}\b(?:would|could)\b")
_PLANNED = lazy(r"(?i)\b(?:planned|deferred|TODO|not yet|coming soon)\b")
# The line that introduces a list can make examples of all its items.
_INTRODUCES_EXAMPLES = lazy(
    r"(?im)^(?!#).*(?:\b(?:move|create|split|extract|for example|e\.g\.)\b|^\W*example\b.*:).*:\W*$"
)
_EXAMPLE_HEADING = lazy(r"(?i)\b(?:example|sample|template|anti-pattern)s?\b")
_FENCE = lazy(r"(?m)^ {0,3}```+ *(\w*)")
_BEFORE_PATH = lazy(r"""[\s"'=]""")
_FALLS_BACK = lazy(r"\|\||\b(?:for|else|elif|ls) ")
_MAX_PLACES = 10
_TO_SPACES = str.maketrans(dict.fromkeys("`*'\"()[],.:;/", " "))


def is_example(match: BodyMatch) -> bool:
    """Whether the words around a path make it a sample, a plan, or a file that may be absent."""
    line = match.before + match.after
    if _ONLY_AN_EXAMPLE.search(match.before) or _MAY_BE_ABSENT.search(line):
        return True
    above = match.skill.source.text[max(match.start - 600, 0) : match.start]
    *earlier, block = re.split(r"\n[ \t\r]*\n", above)
    if earlier and re.match(r"\s*(?:[-*+]|\d+\.) ", block):
        block = earlier[-1].rpartition("\n")[2] + "\n" + block
    is_planned = _PLANNED.search(above[-120:] + match.after)
    lead_in = block.rpartition("\n")[0]
    return bool(
        is_planned or _HYPOTHETICAL.match(match.after) or _INTRODUCES_EXAMPLES.search(lead_in)
    )


def is_not_there_yet(match: BodyMatch) -> bool:
    """Whether the line makes the file an output, or one of the user's."""
    return _NOT_THERE_YET.search(match.before) is not None


def is_under_example_heading(match: BodyMatch) -> bool:
    """Whether the section is one of examples or templates."""
    return _EXAMPLE_HEADING.search(match.skill.heading_above(match.start)) is not None


def is_in_broken_fence(match: BodyMatch) -> bool:
    """Whether the text was meant to be in a code block, which a fence inside it has ended.

    The next fence is then one that closes: it has no language, and the one after it has.
    """
    fences = _FENCE.finditer(match.skill.source.text, match.end, match.end + 6000)
    languages = [fence.group(1) for fence in islice(fences, 2)]
    return languages[:1] == [""] and all(languages[1:])


def tries_several_places(command: str, file: str) -> bool:
    """Whether a command looks for a file in more than one folder, and takes what it finds."""
    pieces = command.split(f"/{file}", _MAX_PLACES)[:-1]
    folders = {_BEFORE_PATH.split(piece.rstrip('\\"')[-200:])[-1] for piece in pieces}
    return len(folders) > 1 and _FALLS_BACK.search(command) is not None


def names_its_owner(match: BodyMatch, path: str, context: Context) -> bool:
    """Whether the text speaks of another skill that has this file."""
    skill = match.skill
    has_owner = re.search(r"(?i)[\w`*-]+(?:'s|’s)\W{1,4}$|\bskill\W{0,4}$", match.before)
    if has_owner and "this skill" not in f"{match.before} {match.after}".lower():
        return True
    nearby = skill.source.text[max(match.start - 600, 0) : match.end + 200].translate(_TO_SPACES)
    skills_dir = os.path.dirname(skill.folder)
    named = context.listing(skill, skills_dir).keys() & nearby.split()
    siblings = (os.path.join(skills_dir, name) for name in sorted(named - {skill.folder_name}))
    return any(skill.tree.exists(os.path.join(folder, path)) for folder in siblings)
