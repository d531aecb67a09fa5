"""What a skill's text points to: files outside its folder, and other skills.

Lint must be sure of a reference before it calls it broken. Here one counts only if its target is
there, so the search can be wide: a miss would leave out what the agent needs.
"""

import os
import re
from collections.abc import Iterator
from typing import Literal
from urllib.parse import unquote

from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.skill import Skill
from skill_evals.util.regex import lazy

Start = Literal["file", "skill", "plugin"]

_SCRIPTS = (".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".ps1")
_FOR_PEOPLE = lazy(r"(?i)(?:readme|changelog|contributing|license|install\w{0,9})\.")
_PATH = r"[\w.+@%/-]{1,300}"
_FROM_VARIABLE = lazy(
    rf"(?:(?P<plugin>PLUGIN_ROOT)|SKILL_DIR|\{{baseDir|<skill-dir)[}}>]?\"?/(?P<path>{_PATH})"
)
_UPWARDS = lazy(rf"(?<!\.\./)(?<!\.)\.\./{_PATH}")
_LINK = lazy(r"\]\([ \t]{0,9}(?:<([^<>\n#]{1,300})|([^()\s#?]{1,300}))")

_WORD = lazy(r"(?<![\w.:/$-])([/$]?)([\w-]{1,64}(?::[\w-]{1,64})?)(?![\w/-]|\.\w)")
_AS_SKILL = lazy(r"(?i)[`*\"']{0,3} ?(?:(?:sub-?)?skill|技能)")
_AFTER_SKILL = lazy(r"(?i)skill(?:\(|:? )(?:skill ?[:=] ?)?[`*\"']{0,3}\Z")
_VERB = lazy(
    r"(?i)\b(?:invok|call|delegat|dispatch|load|run|requir|hand|activat|us[ei]|appl[yi]|follow"
    r"|trigger|rout|switch|execut|pass|step|phase|then)|→|->"
)
_STEP = lazy(r"[ \t|]{0,9}\d{1,2}(?:[.)]| \|)")
_ONLY_REFERS = lazy(r"(?i)related|sibling|see also|not to use|not use|further reading|相关")
_SENDS_AWAY = lazy(r"(?i)\bnot for\b|\bsee(?: also)?:? (?:the )?[`*\[]{0,3}\Z")
_NEARBY = 80


def is_page(name: str) -> bool:
    """Whether a file is text that the agent may be sent to."""
    file = os.path.basename(name)
    return file.lower().endswith((".md", ".mdx", ".txt")) and not _FOR_PEOPLE.match(file)


def is_code(name: str, data: bytes) -> bool:
    """Whether a file is a script."""
    return name.endswith(_SCRIPTS) or data.startswith(b"#!")


def referenced_paths(text: str) -> Iterator[tuple[Start, str]]:
    """All in a text that may be the path of a file elsewhere, with where it starts from."""
    for match in _FROM_VARIABLE.finditer(text):
        yield "plugin" if match["plugin"] else "skill", _without_full_stop(match["path"])
    for match in _UPWARDS.finditer(text):
        yield "file", _without_full_stop(match[0])
    for match in _LINK.finditer(text):
        path = unquote(match[1] or match[2])
        if not os.path.isabs(path) and ":" not in path and "\0" not in path:
            yield "file", path


def _without_full_stop(path: str) -> str:
    return (path if path.endswith("..") else path.removesuffix(".")).lstrip("/")


def invoked_skills(text: str, skill: Skill, catalog: Catalog) -> Iterator[Skill]:
    """The other skills that a text has the agent load. To list one as related is not that."""
    home = catalog.plugin(skill)
    for line, previous in _instructions(text):
        for word in _WORD.finditer(line):
            if not (named := catalog.named(word[2])):
                continue
            other = min(named, key=lambda s: catalog.plugin(s) is not home)
            before = previous + line[max(word.start() - _NEARBY, 0) : word.start()]
            is_near = catalog.plugin(other) is home
            if other.name != skill.name and _is_invocation(word, before[-_NEARBY:], is_near):
                yield other


def _instructions(text: str) -> Iterator[tuple[str, str]]:
    """The lines outside lists of related skills, each with the end of the one that it continues."""
    only_refers = False
    previous = ""
    for line in text.splitlines():
        if line.startswith("#"):
            only_refers = bool(_ONLY_REFERS.search(line))
        if not only_refers or "invoke " in line.lower():
            starts_anew = line.lstrip().startswith(("- ", "* ", "|")) and previous[-2:] != ": "
            yield line, "" if starts_anew else previous
        previous = f"{line[-_NEARBY:]} "


def _is_invocation(word: re.Match[str], before: str, is_near: bool) -> bool:
    """Whether a skill's name stands as one to load. That of another plugin must plainly do so."""
    prefix, name = word.groups()
    if _SENDS_AWAY.search(before):
        return False
    is_marked = before.endswith(("`", "**"))
    is_called_skill = _AFTER_SKILL.search(before) or _AS_SKILL.match(word.string, word.end())
    if ":" in name or is_called_skill or (prefix and is_marked):
        return True
    # A skill may be called `review`, so a plain word must be set off. The verbs are English.
    is_foreign = sum(letter.isalpha() and not letter.isascii() for letter in before) > 2
    is_told = _VERB.search(before) or _STEP.match(word.string) or is_foreign
    return is_near and bool(is_told) and bool(is_marked or prefix or "-" in name)
