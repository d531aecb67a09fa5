"""A Markdown page with frontmatter as plain data, with the same interface as a JSON file."""

from collections.abc import Sequence
from typing import Any

from skill_evals.documents.frontmatter import read_frontmatter
from skill_evals.documents.json_reader import Key
from skill_evals.documents.source import Source
from skill_evals.documents.yaml.data import YamlData
from skill_evals.model.findings import FILE_START, Span

BODY = "(body)"


class MarkdownData:
    """The fields of a page's frontmatter, which it may lack, and its text under `BODY`."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._fields: YamlData | None = None
        self._body = 0
        if source.text.lstrip().startswith(("---", "<<<<<<< ")):
            block = read_frontmatter(source)
            if block.error:
                raise block.error
            self._fields = YamlData(Source(source.text[: block.end]))
            self._body = block.body
        body = source.text[self._body :].replace("\r\n", "\n").strip()
        self.data: Any = {**((self._fields and self._fields.data) or {}), BODY: body}

    def span(self, path: Sequence[Key] = ()) -> Span:
        """Where the value at `path` is."""
        if path and path[0] == BODY:
            return self.source.span(self._body)
        return self._fields.span(path) if self._fields and path else FILE_START
