"""The places where a text may be naming a skill, each with the form that makes it look so."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from skill_evals.util.regex import lazy

# qualified: `plugin:name`. call: `Skill(name)`. command: `/name` or `$name`. named: "the `name`
# skill". redirect: "for X, see name". item: what opens an item or a row under a heading about
# skills. series: one of `a`, `b` and `c`. house: a code span that starts as the
# name of the skill itself does. path: `../name/SKILL.md`.
Form = Literal[
    "qualified", "call", "path", "command", "named", "redirect", "item", "series", "house"
]

NAME = r"[a-z][a-z0-9]{0,40}(?:-[a-z0-9]{1,40}){0,9}"
_HYPHENATED = r"[a-z][a-z0-9]{0,40}(?:-[a-z0-9]{1,40}){1,9}"
NAME_END = r"(?![\w/<{$=@-]|[.:][\w<{$*\[]|\(|\*(?!\*))"
_PREFIX = rf"(?:(?P<plugin>{NAME}):)?"

# Each search starts with fixed text, which lets it skip ahead. What must come before that text is
# matched on the reversed line.
_AFTER_COLON = lazy(rf":(?P<name>{NAME}){NAME_END}")
_PLUGIN_BACKWARDS = lazy(r"([a-z0-9-]{1,64})(?:[/$@]?(?![\w./:<{\\@$-]))")
_CALL = lazy(
    r"Skill\((?<![\w.]Skill\()\s*(?:\{\s*)?(?:(?:skill|name|command)\s*[:=]\s*)?[\"']?/?"
    rf"{_PREFIX}(?P<name>{NAME})(?=[\"') ,]|:\*)"
)
_PATH = lazy(rf"\.\./(?P<name>{NAME})/SKILL\.md(?!`?\]\()")
_SLASH = lazy(rf"/(?<![^\s`(\"'*“]/)(?<!\S[`*]/)(?P<name>{NAME}){NAME_END}(?![?#])")
_BOLD_SLASH = lazy(rf"/(?<=[\s(]\*\*/)(?P<name>{NAME})(?=\*\*)")
_DOLLAR = lazy(rf"\$(?<![^\s`(\"]\$)(?P<name>{_HYPHENATED}){NAME_END}")
_SKILL_WORD = lazy(r"kill(?<= skill)s?\b(?![-/])")
_NAME_BACKWARDS = lazy(r"(`\*\*|\*\*`|\*\*|`|)([a-z0-9][a-z0-9-]{0,63})([`*]{0,3})(?![\w./:-])")
_AFTER_SKILL_WORD = lazy(rf"kill(?<=\b[Ss]kill):? `(?P<name>{NAME})`")
_VERBS = (
    r"ee(?<=\b[Ss]ee)(?: also)?",
    r"se(?<=\b[Uu]se)",
    r"voke(?<=\b[Ii]nvoke)",
    r" to(?:(?<=off to)|(?<=efer to)|(?<=oute to)|(?<=legate to))",
)
_REDIRECTS = [
    lazy(rf"{verb}:?\s+(?:the\s+)?[`*]{{0,3}}(?P<name>{_HYPHENATED}){NAME_END}") for verb in _VERBS
]
_HEADING = lazy(r"\n(?:#{1,6} |\*\*)[^\r\n]{0,200}")
_ABOUT_SKILLS = ("skills", "related", "see also", "next step", "hand-off", "handoff")
_ITEM = lazy(
    rf"\n[ \t]{{0,8}}(?:[-*+|]|\d{{1,2}}\.)[ \t]+(?:[`*\[@/]{{1,4}}(?P<marked>{NAME})(?=[`*\]])"
    rf"|(?P<plain>{_HYPHENATED})(?=[ \t]*(?:[\r\n|(—–]|: |- |\Z)))(?![`*\]]{{1,4}}\()"
)
_JOINER = r"(?: \([^()\n]{0,120}\))?(?:,|,? and|,? or| /| →| ->) "
_SERIES = [
    lazy(rf"{mark}{NAME}{mark}(?:{_JOINER}{mark}{NAME}{mark}){{1,60}}") for mark in ("`", r"\*\*")
]
_IN_SERIES = lazy(rf"[`*](?P<name>{NAME})[`*]")
_IN_SPAN = lazy(rf"`(?P<name>{_HYPHENATED})(?:`| -| [<{{])")
_IS_NAME = lazy(NAME)
_LOOK_BACK = 72


class NameUse(NamedTuple):
    """A name at an offset, which is after any `plugin:`. Those of one `group` stand together."""

    form: Form
    name: str
    start: int
    plugin: str = ""
    group: int | None = None

    @property
    def end(self) -> int:
        """The offset after the name."""
        return self.start + len(self.name)

    @property
    def company(self) -> int | str:
        """What it has in common with the mentions that it is judged beside."""
        return self.form if self.group is None else self.group

    @property
    def written(self) -> str:
        """The name with its plugin."""
        return f"{self.plugin}:{self.name}" if self.plugin else self.name


def mentions_in(text: str, own_name: str) -> list[NameUse]:
    """The mentions in a skill's text, the surest forms first. A name may be found in several."""
    calls = _CALL.finditer(text) if "Skill(" in text else ()
    paths = _PATH.finditer(text) if "/SKILL.md" in text else ()
    return [
        *(_mention("call", match)._replace(plugin=match[1] or "") for match in calls),
        *_qualified(text),
        *(_mention("path", match) for match in paths),
        *_named(text),
        *(_mention("command", m) for p in (_SLASH, _BOLD_SLASH, _DOLLAR) for m in p.finditer(text)),
        *_items(text),
        *(_mention("redirect", match) for p in _REDIRECTS for match in p.finditer(text)),
        *_series(text),
        *_with_own_prefix(text, own_name),
    ]


def _mention(form: Form, match: re.Match[str], group: int | None = None) -> NameUse:
    return NameUse(form, match["name"], match.start("name"), group=group)


def _backwards(pattern: re.Pattern[str], text: str, end: int) -> re.Match[str] | None:
    return pattern.match(text[max(end - _LOOK_BACK, 0) : end][::-1])


def _qualified(text: str) -> Iterator[NameUse]:
    for match in _AFTER_COLON.finditer(text):
        if plugin := _backwards(_PLUGIN_BACKWARDS, text, match.start()):
            yield _mention("qualified", match)._replace(plugin=plugin[1][::-1])


def _named(text: str) -> Iterator[NameUse]:
    for word in _SKILL_WORD.finditer(text):
        end = word.start() - len(" s")
        if match := _backwards(_NAME_BACKWARDS, text, end):
            name = match[2][::-1]
            if (
                match[1] == match[3][::-1]
                and _IS_NAME.fullmatch(name)
                and (match[1] or "-" in name)
            ):
                yield NameUse("named", name, end - len(match[1]) - len(name))
    if "kill `" in text or "kill: `" in text:
        yield from (_mention("named", match) for match in _AFTER_SKILL_WORD.finditer(text))


def _items(text: str) -> Iterator[NameUse]:
    headings = "".join(_HEADING.findall(text)).lower()
    words = [word for word in _ABOUT_SKILLS if word in headings]
    for heading in _HEADING.finditer(text) if words else ():
        if any(map(heading[0].lower().__contains__, words)):
            following = _HEADING.search(text, heading.end())
            end = following.start() if following else len(text)
            for match in _ITEM.finditer(text, heading.end(), end):
                kind = "marked" if match["marked"] else "plain"
                yield NameUse("item", match[kind], match.start(kind), group=heading.start())


def _series(text: str) -> Iterator[NameUse]:
    for series in (series for pattern in _SERIES for series in pattern.finditer(text)):
        for match in _IN_SERIES.finditer(text, *series.span()):
            yield _mention("series", match, series.start())


def _with_own_prefix(text: str, own_name: str) -> Iterator[NameUse]:
    prefix, hyphen, _ = own_name.partition("-")
    opening = f"`{prefix}-"
    at = text.find(opening) if hyphen else -1
    while at >= 0:
        if match := _IN_SPAN.match(text, at):
            yield _mention("house", match)
        at = text.find(opening, at + 1)
