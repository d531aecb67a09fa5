"""The outline of a Markdown text, as a CommonMark parser sees it."""

from __future__ import annotations

from bisect import bisect_right
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from skill_evals.documents.source import Source
from skill_evals.model.findings import Span
from skill_evals.util.cache import cached
from skill_evals.util.regex import lazy

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock

_MARKUP = lazy(r"[*_`\[<&\\]")
# Checks read how a heading starts. The cut keeps the inline parser quick on a huge one.
_HEADING_CHARACTERS = 500
# The parser looks through all lines that may continue a quotation with no `>`, and does so again
# for each quotation among them.
_UNMARKED_LINES = 20


class Heading(NamedTuple):
    """A heading's words without their markup. `nested` is true inside a list or a quotation."""

    level: int
    text: str
    span: Span
    nested: bool


class Example(NamedTuple):
    """The lines of a code block or a comment. `language` is None unless the block is fenced."""

    first: int
    last: int
    language: str | None


class Outline(NamedTuple):
    """The structure of a Markdown body, as far as the checks need it."""

    headings: tuple[Heading, ...]
    has_numbered_list: bool
    examples: tuple[Example, ...]

    def example_at(self, line: int) -> Example | None:
        """The code block or comment that holds a line."""
        at = bisect_right(self.examples, line, key=lambda example: example.first)
        return self.examples[at - 1] if at and self.examples[at - 1].last >= line else None


def read_outline(source: Source, start: int = 0) -> Outline:
    """The outline of the text from `start`, which is the start of a line."""
    headings, numbered, examples = cached(
        lambda: ("outline", source.text, start), lambda: _parse(source, start)
    )
    return Outline(
        tuple(Heading(level, text, Span(*span), nested) for level, text, span, nested in headings),
        numbered,
        tuple(Example(*example) for example in examples),
    )


def _parse(source: Source, start: int) -> Outline:
    first_line = source.span(start).line
    env: dict[str, Any] = {}
    tokens = _parser().parse(source.text[start:], env)
    headings = []
    examples = []
    for index, token in enumerate(tokens):
        if token.type == "heading_open" and token.map:
            line = source.line_span(first_line + token.map[0])
            written = source.text[line.start : line.end]
            content = tokens[index + 1].content
            marker = "#" if token.markup.startswith("#") else content[:1]
            span = source.span(line.start + max(written.find(marker), 0), line.end)
            text = _plain(content[:_HEADING_CHARACTERS], env)
            headings.append(Heading(int(token.tag[1]), text, span, token.level > 0))
        elif token.type in ("fence", "code_block", "html_block") and token.map:
            first, last = first_line + token.map[0], first_line + token.map[1] - 1
            language = token.info.strip().partition(" ")[0].lower()
            examples.append(Example(first, last, language if token.type == "fence" else None))
    numbered = any(token.type == "ordered_list_open" for token in tokens)
    return Outline(tuple(headings), numbered, tuple(examples))


def markup_in(text: str) -> set[str]:
    """The kinds of token in a text, such as `fence`, `table_open` or `strong_open`."""
    from markdown_it import MarkdownIt

    tokens = MarkdownIt("commonmark").enable("table").parse(text)
    return {inner.type for token in tokens for inner in (token, *(token.children or ()))}


def _plain(content: str, env: dict[str, Any]) -> str:
    if _MARKUP.search(content):
        parser = _parser()
        pieces = parser.inline.parse(content, parser, env, [])
        words = {"text", "text_special", "code_inline"}
        kept = (piece for piece in pieces if piece.type in words or piece.type.endswith("break"))
        content = "".join(piece.content if piece.type in words else " " for piece in kept)
    return " ".join(content.split())


def _is_quoted(state: StateBlock, line: int) -> bool:
    return state.src.startswith(">", state.bMarks[line] + state.tShift[line])


def _quotation_end(state: StateBlock, first: int, end: int) -> int:
    """The line before which the quotation that starts on a line must end."""
    unmarked = 0
    for line in range(first, end):
        if state.isEmpty(line):
            break
        unmarked += not _is_quoted(state, line)
        if unmarked > _UNMARKED_LINES:
            return line
    return end


@cache
def _parser() -> MarkdownIt:
    """A parser of blocks. Inline text, which costs as much again, is parsed on demand."""
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import blockquote, html_block

    def comment(state: StateBlock, line: int, end: int, silent: bool) -> bool:
        # Skills wrap Markdown in tags such as <workflow>. An agent reads straight through them,
        # where CommonMark would take all up to the next blank line for HTML.
        at = state.bMarks[line] + state.tShift[line]
        return state.src.startswith("<!--", at) and html_block(state, line, end, silent)

    def quotation(state: StateBlock, line: int, end: int, silent: bool) -> bool:
        if silent or not _is_quoted(state, line):
            return blockquote(state, line, end, True)
        return blockquote(state, line, _quotation_end(state, line, end), False)

    parser = MarkdownIt("commonmark")
    interrupts = ["paragraph", "reference", "blockquote", "list"]
    parser.block.ruler.at("blockquote", quotation, {"alt": interrupts})
    parser.block.ruler.at("html_block", comment, {"alt": ["paragraph", "reference", "blockquote"]})
    parser.core.ruler.enableOnly(["normalize", "block"])
    return parser
