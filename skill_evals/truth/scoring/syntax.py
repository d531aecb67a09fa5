"""The scorers of an answer's syntax."""

import json
from collections.abc import Callable, Iterable, Iterator

from skill_evals.documents.source import DocumentError, Source
from skill_evals.documents.yaml.data import YamlData
from skill_evals.model.score import Score
from skill_evals.truth.results import SyntaxCheck
from skill_evals.truth.scoring.inputs import Answer, Expectations
from skill_evals.truth.snippets.marks import NOT_RUN
from skill_evals.truth.snippets.python_syntax import check_python
from skill_evals.truth.snippets.sql_syntax import check_sql
from skill_evals.util.regex import lazy

_YAML_DOCUMENT = lazy(r"(?m)^(?=---\s*$)")
_YAML_UNCHECKABLE = lazy(r"\{\{|\{%|(?<!\S)!\w|\.\.\.")
_JSON_ELISION = lazy(r"\.\.\.|(?<![:\w])//|<\w+>")


def score_syntax(language: str, expected: Expectations, answer: Answer) -> Score:
    """Whether the blocks of a language parse. One that ran is valid, whatever our parser says."""
    checks = []
    for block in answer.blocks:
        if block.language == language and block.mark == "wrong":
            checks.append(SyntaxCheck("skip", NOT_RUN[block.mark], block.line))
        elif block.language == language:
            own = [SyntaxCheck("pass")] if block in answer.ran else _CHECKERS[language](block.code)
            checks += [check._replace(line=block.line + check.line - 1) for check in own]
    faults = [f"line {c.line}: {c.message}" for c in checks if c.status == "fail"]
    unverified = [f"line {c.line} is unverified: {c.message}" for c in checks if c.status == "skip"]
    if len(unverified) == len(checks):
        return Score.skipped(*unverified)
    return Score.from_failures(faults, notes=unverified)


def _check_yaml(text: str) -> Iterator[SyntaxCheck]:
    line = 1
    for document in _YAML_DOCUMENT.split(text):
        try:
            YamlData(Source(document))
            yield SyntaxCheck("pass", line=line)
        except DocumentError as error:
            # An answer often shows the wrong and the right value of one key together.
            if _YAML_UNCHECKABLE.search(document) or error.cause == "repeated-key":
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


_CHECKERS: dict[str, Callable[[str], Iterable[SyntaxCheck]]] = {
    "python": lambda text: [check_python(text)],
    "sql": check_sql,
    "yaml": _check_yaml,
    "json": _check_json,
}
