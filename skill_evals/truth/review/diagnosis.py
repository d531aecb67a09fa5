"""Why an answer failed, and the parts of the skill that most likely led to it."""

import math
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

from skill_evals.catalog.skill import Skill
from skill_evals.documents import limits
from skill_evals.documents.files import read_file
from skill_evals.documents.markdown import read_outline
from skill_evals.documents.source import DocumentError, Source, decode
from skill_evals.truth.results import CaseResult
from skill_evals.truth.scoring import registry
from skill_evals.truth.snippets.blocks import read_blocks
from skill_evals.util.paths import display
from skill_evals.util.regex import lazy
from skill_evals.util.text import shorten

_WORD = lazy(r"[^\W\d]\w{2,}")
_LINE = lazy(r"line (\d+)")
_QUOTED = lazy(r"`([^`]+)`|'([^']+)'")
_ACTIONS = (
    (r"TABLE_OR_VIEW_NOT_FOUND|SCHEMA_NOT_FOUND|NO_SUCH_CATALOG|PATH_NOT_FOUND|FileNotFound",
     "The code needs data that is not there. Give it `fixtures`, or have the skill create it."),
    (r"PERMISSION|PermissionDenied", "Grant the privilege, or have the skill do without it."),
    (r"ModuleNotFound|ImportError", "Have the skill give the right import, and what to install."),
    (r"cancelled after", "Have the skill's example end by itself, or raise `--timeout`."),
    (r"_syntax:|SYNTAX|SyntaxError", "Put the right syntax in the skill's example."),
    (r"no_hallucinated_apis:", "Take that API out of the skill, and name the one to use."),
    (r"UNRESOLVED|AttributeError|TypeError|NameError", "Check the names in the skill's example."),
    (r"expected_facts:|pattern_adherence:|guidelines:", "Have the skill say this plainly."),
    (r"", "Compare the failing code with the skill's example."),
)  # fmt: skip
_MAX_SECTIONS = 3
_MAX_FILES = 200


class _SkillSection(NamedTuple):
    file: str
    title: str
    first: int
    lines: list[str]


def diagnose(result: CaseResult, skill: Skill | None, root: str) -> dict[str, Any] | None:
    """The diagnosis of a result's first failure, if it has one."""
    scores = [(name, result.scores.get(name)) for name in ("execution_success", *registry.METRICS)]
    failures = [f"{n}: {s.details[0]}" for n, s in scores if s and s.status == "fail" and s.details]
    if not failures:
        return None
    error = failures[0]
    line = int(match[1]) if (match := _LINE.search(error)) else 0
    block = next((b for b in reversed(read_blocks(result.response or "")) if b.line <= line), None)
    failing_line = "".join(block.code.split("\n")[line - block.line :][:1]) if block else ""
    quoted = " ".join(one or other for one, other in _QUOTED.findall(error))
    weights = Counter(dict.fromkeys(_words(block.code if block else result.prompt), 1))
    weights.update(dict.fromkeys(_words(f"{failing_line} {quoted}"), 4))
    return {
        "error": error,
        "code_block": block.code if block else "",
        "suggested_action": next(text for regex, text in _ACTIONS if lazy(regex).search(error)),
        "relevant_sections": _nearest(list(_sections(skill, root)), weights) if skill else [],
    }


def markdown_files(skill: Skill) -> Iterator[tuple[str, Source]]:
    """The skill's Markdown files, its SKILL.md first."""
    paths = sorted(
        os.path.join(folder, name)
        for folder, _, files in os.walk(skill.folder)
        if "/." not in f"/{display(folder, skill.folder)}/".replace("/./", "/")
        for name in files
        if name.lower().endswith(".md") and name != "CHANGELOG.md"
    )
    for path in list(dict.fromkeys([skill.path, *paths]))[:_MAX_FILES]:
        with suppress(DocumentError):
            yield path, decode(read_file(path, limits.SKILL_BYTES), "replace")


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))


def _sections(skill: Skill, root: str) -> Iterator[_SkillSection]:
    for path, source in markdown_files(skill):
        start = skill.frontmatter.body if path == skill.path else 0
        marks = [(h.span.line, h.text) for h in read_outline(source, start).headings]
        marks = [(source.span(start).line, ""), *marks, (source.line_count + 1, "")]
        for (first, title), (end, _) in pairwise(marks):
            lines = [source.line(number) for number in range(first, end)]
            yield _SkillSection(display(path, root), title, first, lines)


def _nearest(sections: list[_SkillSection], weights: Counter[str]) -> list[dict[str, Any]]:
    """The sections that share most with the failure. Rare words and those near it weigh more."""
    known = set(weights)
    shared = [_words("\n".join(section.lines)) & known for section in sections]
    frequency = Counter(word for words in shared for word in words)

    def relevance(words: set[str]) -> float:
        found = sorted(word for word in words if word in frequency)
        return sum(weights[word] * math.log(1 + len(sections) / frequency[word]) for word in found)

    ranked = sorted(zip(sections, shared, strict=True), key=lambda pair: -relevance(pair[1]))
    nearest = []
    for (file, title, first, lines), words in ranked[:_MAX_SECTIONS]:
        if words and relevance(words) >= relevance(ranked[0][1]) / 2:
            line, text = max(enumerate(lines, first), key=lambda pair: relevance(_words(pair[1])))
            excerpt = shorten(text, 160)
            nearest.append({"file": file, "section": title, "excerpt": excerpt, "line": line})
    return nearest
