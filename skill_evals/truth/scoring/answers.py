"""The scorers that need neither a model nor a workspace."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

from skill_evals.documents.source import DocumentError, Source
from skill_evals.documents.yaml.data import YamlData
from skill_evals.truth.results import Score, SyntaxCheck
from skill_evals.truth.scoring import registry
from skill_evals.truth.scoring.forbidden import check_forbidden
from skill_evals.truth.snippets.blocks import Block
from skill_evals.truth.snippets.python_syntax import check_python
from skill_evals.truth.snippets.sql_syntax import check_sql
from skill_evals.truth.store.cases import Expectations, Pattern
from skill_evals.truth.store.manifest import Manifest
from skill_evals.util.paths import composed
from skill_evals.util.regex import lazy
from skill_evals.util.text import code, count
from skill_evals.util.user_regex import PatternError, compiled, starts

_YAML_DOCUMENT = lazy(r"(?m)^(?=---\s*$)")
_YAML_BEYOND_US = lazy(r"\{\{|\{%|(?<!\S)!\w|\.\.\.")
_JSON_ELISION = lazy(r"\.\.\.|(?<![:\w])//|<\w+>")


def score_answer(
    answer: str,
    blocks: Sequence[Block],
    expectations: Expectations,
    manifest: Manifest,
    ran: Collection[Block] = (),
) -> dict[str, Score]:
    """A score from each of these scorers that is on, and `syntax_valid` over the syntax ones.

    A block that `ran` on Databricks is valid, whatever a parser here makes of it.
    """
    scorers: dict[str, Callable[[], Score]] = {
        **{name: partial(_syntax, blocks, ran, name) for name in registry.SYNTAX},
        "pattern_adherence": partial(_patterns, answer, expectations.patterns),
        "no_hallucinated_apis": partial(check_forbidden, blocks, manifest.forbidden),
        "expected_facts": partial(_facts, answer, expectations),
    }
    scores = {name: guarded(scorer) for name, scorer in scorers.items() if manifest.uses(name)}
    found = {scores[name].status for name in registry.SYNTAX if name in scores}
    if "error" in found:
        return {"syntax_valid": Score.broken(), **scores}
    if "fail" in found:
        return {"syntax_valid": Score("fail", 0.0), **scores}
    return {"syntax_valid": Score.of([]) if "pass" in found else Score.unchecked(), **scores}


def guarded(scorer: Callable[[], Score]) -> Score:
    """A scorer that crashes gives an error, and takes no other score with it."""
    try:
        return scorer()
    except Exception as error:
        return Score.broken(f"the scorer crashed: {type(error).__name__}: {error}")


def pattern_faults(patterns: Sequence[Pattern]) -> Iterator[str]:
    """Why any of these patterns could never be met."""
    for pattern in patterns:
        try:
            compiled(pattern.pattern)
            if pattern.max_count is not None and pattern.max_count < pattern.min_count:
                raise PatternError("has a `max_count` below its `min_count`")
        except PatternError as error:
            yield _about(pattern, error)


def _about(pattern: Pattern, error: PatternError) -> str:
    return (
        f"{pattern.place}: " * bool(pattern.place) + f"the pattern {code(pattern.pattern)} {error}"
    )


def _patterns(answer: str, patterns: Sequence[Pattern]) -> Score:
    if causes := list(pattern_faults(patterns)):
        return Score.broken(*causes, bad_input=True)
    faults = []
    for pattern in patterns:
        try:
            found = len(starts(pattern.pattern, answer, ignore_case=True))
        except PatternError as error:
            return Score.broken(_about(pattern, error), bad_input=True)
        label = code(pattern.pattern) + f" ({pattern.description})" * bool(pattern.description)
        if found < pattern.min_count:
            faults.append(f"{label} matches {count(found, 'time')}, and needs {pattern.min_count}")
        elif pattern.max_count is not None and found > pattern.max_count:
            faults.append(f"{label} matches {count(found, 'time')}, and may {pattern.max_count}")
    return Score.of(faults, len(patterns)) if patterns else Score.unchecked()


def _facts(answer: str, expectations: Expectations) -> Score:
    text, total = _plain(answer), len(expectations.facts) + len(expectations.absent)
    faults = [f"lacks {code(fact)}" for fact in expectations.facts if _plain(fact) not in text]
    faults += [f"must not say {code(fact)}" for fact in expectations.absent if _plain(fact) in text]
    return Score.of(faults, total) if total else Score.unchecked()


def _plain(text: str) -> str:
    """Case and the way that lines are wrapped make no difference to a fact."""
    return " ".join(composed(text).casefold().split())


def _syntax(blocks: Sequence[Block], ran: Collection[Block], scorer: str) -> Score:
    language = scorer.removesuffix("_syntax")
    checks = [
        check._replace(line=block.line + check.line - 1)
        for block in blocks
        if block.language == language
        for check in ([SyntaxCheck("pass")] if block in ran else _CHECKERS[language](block.code))
    ]
    faults = [f"line {c.line}: {c.message}" for c in checks if c.status == "fail"]
    unverified = [f"line {c.line} is unverified: {c.message}" for c in checks if c.status == "skip"]
    if len(unverified) == len(checks):
        return Score.unchecked(*unverified)
    return Score.of(faults, notes=unverified)


def _check_yaml(text: str) -> Iterator[SyntaxCheck]:
    line = 1
    for document in _YAML_DOCUMENT.split(text):
        try:
            YamlData(Source(document))
            yield SyntaxCheck("pass", line=line)
        except DocumentError as error:
            # An answer often shows the wrong and the right value of one key together.
            if _YAML_BEYOND_US.search(document) or " repeats line " in error.message:
                yield SyntaxCheck("skip", "it has a tag, a template or a repeated key", line)
            else:
                yield SyntaxCheck("fail", error.message, line + error.at.line - 1)
        line += document.count("\n")


def _check_json(text: str) -> list[SyntaxCheck]:
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        if _JSON_ELISION.search(text) or error.msg == "Extra data":
            return [SyntaxCheck("skip", "it is a template, a part, or several values")]
        return [SyntaxCheck("fail", error.msg, error.lineno)]
    return [SyntaxCheck("pass")]


_CHECKERS: dict[str, Callable[[str], Sequence[SyntaxCheck]]] = {
    "python": lambda text: [check_python(text)],
    "sql": check_sql,
    "yaml": lambda text: list(_check_yaml(text)),
    "json": _check_json,
}
