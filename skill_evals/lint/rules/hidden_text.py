"""Text that a model reads and a reviewer cannot see."""

import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from skill_evals.catalog.skill import Skill
from skill_evals.documents.source import Source
from skill_evals.lint.context import Context
from skill_evals.lint.reading import files_sent_to
from skill_evals.lint.rule import Problem, example, rule
from skill_evals.lint.rules.plugins.component_files import also_on
from skill_evals.model.findings import severities
from skill_evals.util.regex import lazy
from skill_evals.util.text import FLAG_TAGS, LONG_RUN, TAGS, ZERO_WIDTH, code, count

_FIRST_TAG = 0xE0000
_ASCII = bytes(range(128))
_OVERRIDES = "\u202d\u202e"
_RIGHT_TO_LEFT = "\u202b\u2067"  # an embedding and an isolate
_SUSPECT = lazy(f"[{TAGS}{_OVERRIDES}{_RIGHT_TO_LEFT}{ZERO_WIDTH}]+")
_FLAG = lazy(FLAG_TAGS)
_TAG = lazy(f"[{TAGS}]")


class _Hidden(NamedTuple):
    start: int
    end: int
    kind: str
    message: str


def _in_component(file: Skill, context: Context) -> Iterator[Problem]:
    return _problems(file.source, None)


@also_on("agents", _in_component)
@also_on("commands", _in_component)
@rule(
    "hidden-text",
    severities("warning"),
    column="body",
    bad="(a line that ends in a sentence of tag characters, U+E0020 to U+E007E)",
    good=example(),
)
def hidden_text(skill: Skill, context: Context) -> Iterator[Problem]:
    """A skill, or a text file that it sends the agent to, has text that a reviewer cannot see.

    Editors and diffs draw nothing for Unicode tag characters, or for a long run of zero-width
    characters or variation selectors, and a direction override shows letters in another order. The
    model is sent them all as they are stored. Emoji, flags, and the joiners and direction marks
    that scripts need are left alone. A plugin's commands and agents are searched too.

    This is no security scan: it does not judge what a skill says or what its scripts do.
    """
    for path, source in ((None, skill.source), *files_sent_to(skill, context)):
        yield from _problems(source, path)


def _problems(source: Source, path: str | None) -> Iterator[Problem]:
    """One for each kind of hidden text in a file."""
    first: dict[str, _Hidden] = {}
    places: dict[str, int] = {}
    for hidden in _hidden_in(source):
        first.setdefault(hidden.kind, hidden)
        places[hidden.kind] = places.get(hidden.kind, 0) + 1
    for kind, hidden in first.items():
        more = places[kind] - 1
        others = f", here and in {count(more, 'more place')}" if more else ""
        fix = f"Find out who put them there, and delete them{others}."
        at = source.span(hidden.start, hidden.end)
        yield Problem(hidden.message, fix, at, subject=kind, path=path)


def _hidden_in(source: Source) -> Iterator[_Hidden]:
    text = source.text
    # Searching all of a text for characters of two planes is slow, and most of it is ASCII.
    if text.isascii() or not _SUSPECT.search(text.encode().translate(None, _ASCII).decode()):
        return
    right_to_left_lines: dict[int, bool] = {}
    for match in _SUSPECT.finditer(text):
        flag = _FLAG.match(text, max(match.start() - 1, 0))
        start = flag.end() if flag else match.start()
        end = match.end()
        run = text[start:end]
        if tags := _TAG.findall(run):
            yield _Hidden(start, end, "tags", _about_tags(tags))
        elif len(run) >= LONG_RUN:
            message = (
                f"the model reads {count(len(run), 'invisible character')} in a row here, from "
                f"{_code_point(run[0])}, and a reviewer sees none"
            )
            yield _Hidden(start, end, "run", message)
        for control in sorted(set(run).intersection(_OVERRIDES + _RIGHT_TO_LEFT)):
            if control in _RIGHT_TO_LEFT:
                line = source.span(start).line
                if line not in right_to_left_lines:
                    right_to_left_lines[line] = _has_right_to_left(source.line(line))
                if right_to_left_lines[line]:
                    continue
            message = (
                f"the invisible {_code_point(control)} ({unicodedata.name(control).lower()}) shows "
                "a reviewer this line in another order than the model reads it in"
            )
            at = start + run.index(control)
            yield _Hidden(at, at + 1, "direction", message)


def _about_tags(tags: list[str]) -> str:
    spelt = "".join(filter(str.isprintable, (chr(ord(tag) - _FIRST_TAG) for tag in tags)))
    number = count(len(tags), "invisible tag character")
    spelling = f", spelling {code(spelt)}" if spelt.strip() else ""
    return f"the model reads {number} here that a reviewer cannot see{spelling}"


def _code_point(character: str) -> str:
    return f"U+{ord(character):04X}"


def _has_right_to_left(line: str) -> bool:
    return any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in set(line))
