"""The code in an answer: its fenced blocks, with those in notebook form cut into cells."""

import shlex
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace

from skill_evals.documents.markdown import read_outline
from skill_evals.documents.source import Source
from skill_evals.truth.snippets.marks import Mark, mark_of
from skill_evals.truth.snippets.python_syntax import check_python
from skill_evals.util.regex import lazy
from skill_evals.util.warnings import warn

_LANGUAGES = {
    **dict.fromkeys(("py", "python3", "pyspark", "ipython", "ipython3", "pycon"), "python"),
    **dict.fromkeys(("sparksql", "spark-sql", "dbsql", "databricks-sql"), "sql"),
    **dict.fromkeys(("sh", "bash", "zsh", "console"), "shell"),
    **dict.fromkeys(("txt", "plain", "plaintext", "md", "markdown", "output", "log"), "text"),
    "md-sandbox": "text",
    "mermaid": "text",
    "yml": "yaml",
}
_DATA = frozenset(
    {"", "text", "yaml", "json", "jsonc", "jsonl", "toml", "ini", "csv", "xml", "diff", "env"}
)
_FENCE = lazy(r"`{3,}|~{3,}")
_TAG = lazy(r"[{.]*([\w+#-]*)")
_CELL_BREAK = lazy(r"(?:#|--) COMMAND -{5,}\s*$")
_MAGIC_COMMENT = lazy(r"(?:#|--) MAGIC(?: |$)")
_CELL_MAGIC = lazy(r"%%?(sql|python|md-sandbox|md|sh|bash|scala|r|fs)\b[ \t]*")
_LINE_MAGIC = lazy(
    r"(\s*)(?:(?:[\w,][\w, ]*=\s*)?(?:%%?[a-zA-Z]|![^=])|(?:\?{1,2}[\w.]+|[\w.]+\?{1,2})\s*$)"
)
_PIP = lazy(r"\s*[%!]pip3? +install +(.*)")
_HARMLESS = lazy(r"%(?:restart_python|matplotlib|load_ext|autoreload)\b|.*\?\s*$|\?")
_QUIET_FLAGS = frozenset({"-q", "-qq", "-qqq", "--quiet", "-U", "--upgrade", "-qU", "-Uq"})
_MAX_MAGICS = 200


@dataclass(frozen=True)
class Block:
    """A block or a cell. `line` is where its code starts in the answer.

    Notebook commands in Python are taken out of `code` and kept in `commands`.
    """

    language: str
    code: str
    line: int
    commands: tuple[str, ...] = ()
    is_cell: bool = False
    mark: Mark = ""

    @property
    def is_code(self) -> bool:
        """Whether it is something to run, and not data, output or prose."""
        return self.language not in _DATA

    @property
    def packages(self) -> list[str]:
        """What its `%pip install` lines ask for."""
        return [package for command in self.commands for package in _packages(command) or ()]

    @property
    def other_commands(self) -> list[str]:
        """The notebook commands that the code cannot do without, and that we cannot give it."""
        return [c for c in self.commands if _packages(c) is None and not _HARMLESS.match(c)]


def read_blocks(answer: str) -> list[Block]:
    """The blocks and cells that are not blank, in order."""
    source = Source(textwrap.dedent(answer.replace("\r\n", "\n").replace("\r", "\n")))
    lines = source.text.split("\n")
    blocks: list[Block] = []
    for first, last, info in read_outline(source).examples:
        opener = _FENCE.search(lines[first - 1])
        if info is None or opener is None:
            continue
        body = [_inside(line, opener.start()) for line in lines[first:last]]
        if body and body[-1].strip().startswith(opener.group()) and not body[-1].strip("`~ \t"):
            body.pop()
        code = textwrap.dedent("\n".join(body))
        above = lines[max(first - 3, 0) : first - 1]
        mark = mark_of(lines[first - 1][opener.end() :], above, code)
        blocks += [replace(b, mark=mark) for b in read_code(code, language_of(info), first + 1)]
    return blocks


def language_of(info: str) -> str:
    """The one name of the language that a fence or a manifest spells so."""
    tag = match.group(1) if (match := _TAG.match(info.strip().lower())) else ""
    return _LANGUAGES.get(tag, tag)


def read_code(code: str, language: str, line: int = 1) -> list[Block]:
    """One block of a known language, as its cells."""
    if language == "python" and code.lstrip().startswith(">>>"):
        typed = (text[4:] if text[:3] in (">>>", "...") else "" for text in code.split("\n"))
        code = "\n".join(typed)
    found = _cells(code, language, line) if language in ("python", "sql") else None
    return [b for b in found or [Block(language, code, line)] if b.code.strip() or b.commands]


def _inside(line: str, width: int) -> str:
    """A line without the indent and the `>` of the list or quotation that holds it."""
    return line[min(width, len(line) - len(line.lstrip(" \t>"))) :]


def _cells(code: str, language: str, line: int) -> Iterator[Block]:
    # In valid Python, a line that starts with `%` continues the one before it.
    is_plain = language == "python" and check_python(code).status == "pass"
    kind = language
    start = line
    cell: list[str] = []
    for number, text in enumerate(code.split("\n"), line):
        comment = _MAGIC_COMMENT.match(text)
        text_of_cell = text[comment.end() :] if comment else text
        magic = _CELL_MAGIC.match(text_of_cell) if comment or not is_plain else None
        if magic or _CELL_BREAK.match(text):
            yield _cell(kind, cell, start, language)
            kind = _LANGUAGES.get(magic.group(1), magic.group(1)) if magic else language
            cell = [text_of_cell[magic.end() :] if magic else ""]
            start = number
        else:
            cell.append(text_of_cell)
    yield _cell(kind, cell, start, language)


def _cell(language: str, lines: list[str], line: int, outer: str) -> Block:
    """A cell. In Python, a line is masked as a command only once the compiler has refused it."""
    commands: list[str] = []
    while language == "python" and len(commands) < _MAX_MAGICS:
        check = check_python("\n".join(lines))
        at = min(check.line, len(lines)) - 1
        magic = _LINE_MAGIC.match(lines[at]) if check.status == "fail" else None
        if magic is None:
            break
        command = lines[at].strip()
        lines[at] = f"{magic.group(1)}pass"
        while command.endswith("\\") and at + 1 < len(lines):
            at += 1
            command = f"{command[:-1]} {lines[at].strip()}"
            lines[at] = ""
        commands.append(command)
    if len(commands) == _MAX_MAGICS:
        warn(f"a cell has {_MAX_MAGICS} notebook commands, so any more are read as Python.")
    is_empty = language == "python" and all(t.strip()[:1] in ("", "#") for t in lines)
    code = "" if is_empty else "\n".join(lines)
    return Block(language, code, line, tuple(commands), is_cell=language != outer)


def _packages(command: str) -> list[str] | None:
    match = _PIP.match(command)
    try:
        words = shlex.split(match.group(1), comments=True) if match else []
    except ValueError:
        return None
    packages = [word for word in words if word not in _QUIET_FLAGS]
    return packages if packages and not any(word[:1] == "-" for word in packages) else None
