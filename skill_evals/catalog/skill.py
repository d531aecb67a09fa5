"""One skill. Its file is read once, and each part is parsed when a check first asks for it."""

from __future__ import annotations

import os
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

from skill_evals.catalog.tree import Kind, Tree
from skill_evals.documents import limits
from skill_evals.documents.fences import Fence, plain_fences
from skill_evals.documents.frontmatter import Frontmatter, read_frontmatter
from skill_evals.documents.markdown import Example, Outline, read_outline
from skill_evals.documents.source import DocumentError, Source, decode, decode_utf8
from skill_evals.documents.yaml.nodes import Fields, Items, Node, Scalar
from skill_evals.util.paths import as_text
from skill_evals.util.regex import lazy

SKILL_FILE = "SKILL.md"

_HEADING = lazy("\n#")
# A long run of markers is left to the parser too.
_INDENTED = lazy(r"[ >+*.)0-9-]{0,100}?(?:    |\t)|[ >+*.)0-9-]{100}")


class Skill:
    """A folder with a SKILL.md. Nothing here raises: a fault in the file is in `problem`."""

    def __init__(
        self, tree: Tree, folder: str, entries: Mapping[str, Kind], file_name: str = SKILL_FILE
    ) -> None:
        self.tree = tree
        self.folder = folder
        self.entries = entries
        self.file_name = file_name
        self.path = os.path.join(folder, file_name)

    def __repr__(self) -> str:
        return f"Skill({self.path!r})"

    @cached_property
    def folder_name(self) -> str:
        """The last part of the folder's path."""
        return as_text(os.path.basename(self.folder))

    @property
    def is_repository(self) -> bool:
        """Whether the skill is a whole checkout, whose folder has whatever name the clone got."""
        return ".git" in self.entries

    @property
    def is_link(self) -> bool:
        """Whether its SKILL.md is a symbolic link."""
        return self.entries[self.file_name] == "link"

    @cached_property
    def name(self) -> str:
        """What reports call the skill: its folder's name, which even a broken skill has."""
        return (self.is_repository and self.declared_name) or self.folder_name

    @cached_property
    def declared_name(self) -> str | None:
        """The `name` field."""
        return self.fields.string("name")

    @cached_property
    def description(self) -> str:
        """The `description` field, or nothing."""
        return self.fields.string("description") or ""

    @property
    def version(self) -> Node | None:
        """The `version` field, else `metadata.version`."""
        nodes = (self.fields.get("version"), self.fields.get("metadata", "version"))
        return next((node for node in nodes if node and not node.is_blank), None)

    @property
    def written_version(self) -> str | None:
        """The version as its author wrote it, so `1.10` keeps its 0."""
        node = self.version
        if node is None:
            return None
        return (node.value if isinstance(node, Scalar) else node.raw).strip()

    @property
    def skill_type(self) -> str:
        """`reference` if the skill says so, else `workflow`."""
        return "reference" if self.fields.string("skill-type") == "reference" else "workflow"

    @property
    def triggers(self) -> list[Node]:
        """The phrases under `triggers:`."""
        node = self.fields.get("triggers")
        return [item for item in node.items if item.text] if isinstance(node, Items) else []

    @cached_property
    def source(self) -> Source:
        """The file's text: empty if it cannot be read, and a best guess if it is not UTF-8."""
        return self._loaded[0]

    @property
    def file_problem(self) -> DocumentError | None:
        """Why the file cannot be read as text."""
        return self._loaded[1]

    @cached_property
    def problem(self) -> DocumentError | None:
        """Why the file or its frontmatter cannot be read."""
        return self.file_problem or self.frontmatter.error

    @cached_property
    def frontmatter(self) -> Frontmatter:
        """The YAML block."""
        return read_frontmatter(self.source)

    @cached_property
    def fields(self) -> Fields:
        """The frontmatter's fields, each with its line and column."""
        return self.frontmatter.fields

    @cached_property
    def outline(self) -> Outline:
        """The body's headings, each with its line and column."""
        return read_outline(self.source, self.frontmatter.body)

    def with_source(self, source: Source) -> Skill:
        """The skill as it would be with this text."""
        skill = Skill(self.tree, self.folder, self.entries, self.file_name)
        skill._loaded = source, None
        return skill

    def example_at(self, offset: int) -> Example | None:
        """The code block or comment of the body that holds an offset. Most need no parse."""
        source = self.source
        fences, sure_until = self._fences
        at = bisect_right(fences, offset, key=lambda fence: fence.start)
        if at and offset < fences[at - 1].end:
            start, end, language = fences[at - 1]
            return Example(source.span(start).line, source.span(end - 1).line, language)
        place = source.span(offset)
        line_start = offset - place.column + 1
        is_after_cr = source.text[line_start - 1 : line_start] == "\r"
        may_be_indented = is_after_cr or _INDENTED.match(source.text, line_start, offset + 1)
        if offset < sure_until and not may_be_indented:
            return None
        return self.outline.example_at(place.line)

    @cached_property
    def _fences(self) -> tuple[list[Fence], int]:
        return plain_fences(self.source.text, self.frontmatter.body)

    def reuse_parsed(self, earlier: Skill) -> None:
        """Keep what has been read and parsed of a file that has not changed."""
        kept = ("_loaded", "frontmatter", "outline", "_fences")
        vars(self).update({name: value for name, value in vars(earlier).items() if name in kept})

    def heading_above(self, offset: int) -> str:
        """The last line before an offset that looks like a heading: a hint, found with no parse."""
        at = bisect_left(self._heading_starts, offset)
        start = self._heading_starts[at - 1] if at else 0
        end = min(offset, start + 200)
        return self.source.text[start:end].partition("\n")[0] if start else ""

    @cached_property
    def _heading_starts(self) -> list[int]:
        marks = _HEADING.finditer(self.source.text, max(self.frontmatter.body - 1, 0))
        return [mark.start() + 1 for mark in marks]

    def has_folder(self, name: str) -> bool:
        """Whether the skill bundles a folder of exactly this name."""
        if self.entries.get(name) == "link":
            return self.tree.is_folder(os.path.join(self.folder, name))
        return self.entries.get(name) == "folder"

    @cached_property
    def _loaded(self) -> tuple[Source, DocumentError | None]:
        data = b""
        try:
            data = self.tree.read(self.path, limits.SKILL_BYTES)
            return decode_utf8(data), None
        except DocumentError as error:
            source = Source("")
            with suppress(DocumentError):  # a bad byte should not cost the version and description
                source = decode(data, "surrogateescape")
            return source, error.with_traceback(None)


class CommandFile(Skill):
    """A command's Markdown file, which some agents list as a skill.

    Its `folder` is the file's path without `.md`, so that no two commands share one.
    """

    def __init__(self, tree: Tree, path: str) -> None:
        file_name = os.path.basename(path)
        super().__init__(tree, path.removesuffix(".md"), {file_name: "file"}, file_name)
        self.path = path
