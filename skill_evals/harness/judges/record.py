"""A run as a judge is shown it: data between two marks that nothing in it can forge."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from functools import cached_property

from skill_evals.harness.transcript import Message, Transcript
from skill_evals.suites.mocks import as_text
from skill_evals.util.regex import lazy
from skill_evals.util.warnings import warn

_MAX_CHARACTERS = 240_000
_MIN_TEXT_LENGTH = 400
_SHORTEST_QUOTE = 8
_GAP = lazy(r"\.\.\.|…|\n|(?<!\\)\\n|[.!?] |。")  # where a quote may leave something out


def as_data(value: object) -> str:
    """One line of JSON. Agents would attach the file that `@path` names, so `@` is escaped."""
    return json.dumps(value, ensure_ascii=False).replace("@", "\\u0040")


class JudgeRecord:
    """The transcript, and the files that the run left."""

    def __init__(self, transcript: Transcript, outputs: Mapping[str, bytes] | None = None) -> None:
        self.transcript = transcript
        self.has_files = bool(outputs)
        entries = list(_entries(transcript, outputs or {}))
        sizes = [len(text) for entry in entries for text in entry.values()]
        limit = max(sizes, default=0)
        while (
            limit > _MIN_TEXT_LENGTH and sum(min(size, limit) for size in sizes) > _MAX_CHARACTERS
        ):
            limit = limit * 3 // 4  # only the longest texts are cut
        if limit < max(sizes, default=0):
            cut = "the judge does not see the middle of its longest texts"
            warn(f"a run's record is over {_MAX_CHARACTERS:,} characters, so {cut}.")
        self._entries = [{k: _cut(text, limit) for k, text in entry.items()} for entry in entries]

    def fenced(self) -> str:
        """The record between its marks, an entry a line."""
        mark = f"record-{os.urandom(8).hex()}"
        return "\n".join([f"<{mark}>", *map(as_data, self._entries), f"</{mark}>"])

    def has_quote(self, quote: str) -> bool:
        """Whether the record says this. Case, spacing, punctuation and omissions are free."""
        parts = [part for part in map(_alphanumeric, _GAP.split(quote)) if part]
        if sum(map(len, parts)) < _SHORTEST_QUOTE:  # a few letters are found in anything
            edge = rf"(?<![A-Za-z0-9]){re.escape(quote.strip())}(?![A-Za-z0-9])"
            texts = (text for entry in self._entries for text in entry.values())
            return bool(quote.strip()) and any(re.search(edge, text, re.I) for text in texts)
        return all(map(self._has_passage, parts))

    def _has_passage(self, part: str) -> bool:
        """Whether it is in the record, perhaps after whole lines from elsewhere in it."""
        while part not in self._text:
            line = max(filter(part.startswith, self._lines), key=len, default="")
            if not line:
                return False
            part = part[len(line) :]
        return True

    @cached_property
    def _lines(self) -> set[str]:
        texts = (text for entry in self._entries for text in entry.values())
        lines = (_alphanumeric(line) for text in texts for line in text.splitlines())
        return {line for line in lines if len(line) >= _SHORTEST_QUOTE}

    @cached_property
    def _text(self) -> str:
        plain = (text for entry in self._entries for text in entry.values())
        return " ".join(map(_alphanumeric, (*plain, *map(as_data, self._entries))))


def _alphanumeric(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def _cut(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}[{len(text) - limit:,} characters left out]{text[-(limit // 2) :]}"


def _entries(transcript: Transcript, outputs: Mapping[str, bytes]) -> Iterator[dict[str, str]]:
    for step in transcript.steps:
        if isinstance(step, Message):
            yield {"subagent_report" if step.role == "subagent" else step.role: step.text}
            continue
        entry = {"subagent_tool_call" if step.by_subagent else "tool_call": step.tool}
        entry |= {f"input.{key}": as_text(value) for key, value in step.input.items()}
        entry |= {"did_not_run": "\n".join(step.dropped)} if step.dropped else {}
        if step.skills:  # a skill's own words are no evidence that it was followed
            yield entry | {"loaded_skill": ", ".join(step.skills)}
        else:
            blocked = step.refused or step.action == "deny"
            kind = "blocked" if blocked else "error" if step.failed else "result"
            yield entry | {kind: step.output or ""}
    if transcript.skills:
        yield {"skills_loaded_in_order": ", ".join(transcript.skills)}
    for name, data in outputs.items():
        is_text = b"\0" not in data
        content = data.decode("utf-8", "replace") if is_text else f"[{len(data):,} bytes, not text]"
        yield {"output_file": name, "content": content}
