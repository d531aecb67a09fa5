"""Scorers of the answer's text and format, and the one way to find a text in an answer."""

import json
import re

from skill_evals.documents.markdown import markup_in
from skill_evals.harness.scorers.context import RunContext, Scorers
from skill_evals.model.score import Score, Scorer
from skill_evals.suites.checks import AnswerFormat, Contains
from skill_evals.util.paths import composed
from skill_evals.util.text import listed, shorten

_MARKDOWN = {"heading_open", "bullet_list_open", "ordered_list_open", "blockquote_open", "fence"}
_MARKDOWN |= {"table_open", "strong_open", "em_open", "link_open", "code_inline"}


def find_text(text: str, answer: str) -> re.Match[str] | None:
    """Where an answer has a text, whatever its letter case, accents' form and line wrapping.

    A space at either end of the text stands for the end of a word.
    """
    words = _folded(text).split()
    pattern = r"\s+".join(map(re.escape, words)) or re.escape(text)
    if words and text.startswith(" "):
        pattern = rf"(?<!\w){pattern}"
    if words and text.endswith(" "):
        pattern = rf"{pattern}(?!\w)"
    return re.search(pattern, _folded(answer))


def _folded(text: str) -> str:
    """Unicode's folding keeps the two Turkish forms of i apart from the Latin one."""
    return composed(text).replace("İ", "i").replace("ı", "i").casefold()


def score_contains(check: Contains, run: RunContext) -> Score:
    """Whether the answer has the text, or lacks it."""
    answer = composed(run.transcript.answer)
    if match := find_text(check.text, answer):
        # The match is in the folded text, where a letter such as ß has become two.
        offsets = [at for at, letter in enumerate(f"{answer} ") for _ in _folded(letter)]
        start, end = offsets[match.start()], offsets[match.end()]
        evidence = f'"{shorten(answer[max(start - 40, 0) : end + 40], 200)}"'
    else:
        evidence = f'Not in "{shorten(answer, 120)}"'
    return Score.verdict(check.label, bool(match) == check.expected, evidence)


def score_format(check: AnswerFormat, run: RunContext) -> Score:
    """Whether the answer has the format. `text` is any but nothing, JSON or one block of code."""
    answer = run.transcript.answer.strip()
    fenced = re.fullmatch(r"(?s)(`{3,})[^\n`]*\n((?:(?!\1).)*)\1", answer)
    try:
        is_json = isinstance(json.loads(fenced[2] if fenced else answer), (dict, list))
    except (ValueError, RecursionError):
        is_json = False
    markup = markup_in(answer)
    formats = {
        "text": bool(answer) and not is_json and not fenced,
        "json": is_json,
        "markdown": bool(markup & _MARKDOWN) and not is_json,
        "table": "table_open" in markup,
        "code": "fence" in markup,
    }
    found = listed([name for name in formats if formats[name]]) or "empty"
    evidence = f'It is {found}: "{shorten(answer, 120)}"'
    return Score.verdict(check.label, formats[check.format], evidence)


SCORERS: Scorers = {
    Contains: Scorer("output", score_contains),
    AnswerFormat: Scorer("output", score_format),
}
