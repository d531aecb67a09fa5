"""Scorers of texts, patterns and formats, and the one way to find a text in an answer."""

import json
import re
from collections.abc import Mapping
from itertools import accumulate

from skill_evals.documents.markdown import markup_in
from skill_evals.harness.scorers.context import RunContext, Scorers, offsets, times_wanted
from skill_evals.harness.scorers.sources import texts_of
from skill_evals.model.score import Score, Scorer
from skill_evals.suites.checks import ANSWER, AnswerFormat, Contains, Matches
from skill_evals.util.paths import composed
from skill_evals.util.text import code, listed, shorten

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
    """Whether the answer or a file has the text, or all lack it."""
    searched = {}
    for name, whole in texts_of(check.source, run):
        text = searched[name] = composed(whole)
        if match := find_text(check.text, text):
            start, end = (_unfolded_offset(text, at) for at in match.span())
            return Score.verdict(check.label, check.expected, _quoted(name, text, start, end + 40))
    return Score.verdict(check.label, not check.expected, _not_in(searched))


def _unfolded_offset(text: str, offset: int) -> int:
    """A match is in the folded text, where a letter such as ß has become two."""
    if text.isascii():
        return offset
    ends = accumulate(len(_folded(letter)) for letter in text)
    return next((at for at, end in enumerate(ends) if end > offset), len(text))


def score_matches(check: Matches, run: RunContext) -> Score:
    """Whether the pattern is found as often as it should be."""
    searched = {}
    counts = (check.least, check.most) not in ((1, None), (0, 0))
    found = 0
    quote = ""
    for name, text in texts_of(check.source, run):
        searched[name] = text
        starts = offsets(check.pattern, text, every=counts)
        if not (starts or counts) and check.source == ANSWER:
            starts = _in_last_message(check, text, run)
        found += len(starts)
        if starts and not quote:
            quote = _quoted(name, text, starts[0], starts[0] + 120)
        if found >= check.least if check.most is None else found > check.most:
            break  # no further file can change the verdict, not even one that was not seen
    evidence = quote or _not_in(searched)
    if counts:
        evidence = (
            f"Wanted {times_wanted(check.least, check.most)}, and found {found:,}. {evidence}"
        )
    passed = check.least <= found and (check.most is None or found <= check.most)
    return Score.verdict(check.label, passed, evidence, found)


def _in_last_message(check: Matches, answer: str, run: RunContext) -> list[int]:
    """A pattern with `^` is written for the reply, and not for "Let me look" before it."""
    last = run.transcript.last_message
    start = answer.rfind(last)
    return [start + at for at in offsets(check.pattern, last)] if last and start > 0 else []


def _quoted(name: str, text: str, start: int, end: int) -> str:
    line = text.count("\n", 0, start) + 1
    place = f"{code(name)}, line {line:,}: " if name else ""
    return f'{place}"{shorten(text[max(start - 40, 0) : end], 200)}"'


def _not_in(texts: Mapping[str, str]) -> str:
    if len(texts) != 1:
        return f"Not in {listed([code(name) for name in texts], 'or') or 'any file'}"
    [(name, text)] = texts.items()
    place = f"{code(name)}: " if name else ""
    return f'Not in {place}"{shorten(text, 120)}"'


def score_format(check: AnswerFormat, run: RunContext) -> Score:
    """Whether the last message has the format. `text` is any but nothing, JSON or one block."""
    answer = run.transcript.last_message.strip()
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
    Matches: Scorer("output", score_matches),
    AnswerFormat: Scorer("output", score_format),
}
