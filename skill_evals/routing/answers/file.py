"""The answers file: JSON Lines, in which each line stands alone and their order means nothing.

So any union of two copies is valid. A run adds its lines as one block and changes no other, and the
block's place comes from a hash. Two branches then conflict only if they pick the same place.
"""

import json
import os
import zlib
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from skill_evals.catalog.tree import DiskTree, Tree
from skill_evals.config.settings import ANSWERS_NAME, Settings
from skill_evals.documents.data_file import DataFile
from skill_evals.documents.json_lines import JsonLines
from skill_evals.documents.schema import violations
from skill_evals.documents.source import DocumentError, Source, usage_error
from skill_evals.util.regex import lazy
from skill_evals.util.text import code, printable

FORMAT_VERSION = 1

_CONFLICT_MARK = lazy(r"(?<![^\r\n])(?:<{7}|\|{7}|={7}|>{7})[^\r\n]*")
_LINE = lazy(r"[^\s][^\r\n]*")
_DIGEST = lazy("[0-9a-f]{10}")
_RESTORE = "Restore the line from git, or delete it and run `skill-evals ask`."


class StoredAnswer(NamedTuple):
    """The skill that a model would load for a prompt, or None. See `answers.schema.json`."""

    prompt: str
    skill: str | None
    model: str
    tied_to: Mapping[str, str]
    trailing: tuple[str, ...] = ()
    listing: str = ""
    revision: int = 1

    def line(self) -> str:
        """The answer as it is stored."""
        data = {
            "format_version": FORMAT_VERSION,
            "prompt": self.prompt,
            "answer": self.skill,
            "model": self.model,
            "revision": self.revision,
            "tied_to": dict(sorted(self.tied_to.items())),
            "trailing": sorted(self.trailing),
            "listing": self.listing,
        }
        text = json.dumps(data, ensure_ascii=False)
        return text if printable(text) == text else json.dumps(data)


def answers_path(settings: Settings) -> str:
    """Where the answers are, or would be."""
    return os.path.join(settings.root, ANSWERS_NAME)


class AnswersFile:
    """The stored `answers`. A damaged file is a UsageError.

    So is the `conflict` that a merge left, unless both of its sides are to be kept.
    """

    def __init__(self, path: str, tree: Tree | None = None, keep_both_sides: bool = False) -> None:
        self.path = path
        self.conflict: DocumentError | None = None
        self.content: bytes | None = None
        self.answers: list[StoredAnswer] = []
        self._lines: list[str] = []
        self._newline = "\n"
        tree = tree or DiskTree()
        if tree.exists(path) or (os.path.islink(path) and not os.path.exists(path)):
            self._read(DataFile(path, self._parse, read=tree.read))
        if self.conflict and not keep_both_sides:
            raise self.conflict.fatal(path)

    def rewritten(self, block: Sequence[StoredAnswer], dropped: Collection[int] = ()) -> bytes:
        """The file with a block of answers, and less the stored ones at these positions."""
        added = dict.fromkeys(sorted(answer.line() for answer in block))
        kept = (line for at, line in enumerate(self._lines) if at not in dropped)
        lines = [line for line in dict.fromkeys(kept) if line not in added]
        place = zlib.crc32("".join(added).encode()) % (len(lines) + 1)
        lines[place:place] = added
        return "".join(line + self._newline for line in lines).encode()

    def _parse(self, source: Source) -> JsonLines:
        if mark := _CONFLICT_MARK.search(source.text):
            message = "this is the mark of a merge conflict that was never resolved"
            fix = "Keep both sides, and delete the marks. `skill-evals ask` does that too."
            self.conflict = DocumentError("syntax", message, fix, source.span(mark.start()))
            source = Source(_CONFLICT_MARK.sub("", source.text))
        return JsonLines(source)

    def _read(self, file: DataFile) -> None:
        if error := file.error:
            fix = _RESTORE if error.cause in ("syntax", "repeated-key") else error.fix
            if file.source.text.lstrip().partition("\n")[0].strip() in ("{", "["):
                fix = "Each answer takes one line. Restore the file, and keep formatters off it."
            raise DocumentError(error.cause, error.message, fix, error.at).fatal(self.path)
        problems = [
            _problem(file, fault.path, fault.message, fault.fix)
            for fault in violations(file.data, "answers")
        ]
        if problems:
            raise usage_error([(self.path, problem) for problem in problems])
        self.content = file.content
        self.answers = list(map(_answer, file.data))
        self._lines = _LINE.findall(_CONFLICT_MARK.sub("", file.source.text))
        self._newline = file.source.newline or "\n"
        for at, answer in enumerate(self.answers):
            if answer.skill is not None and answer.skill not in answer.tied_to:
                message = f"is {code(answer.skill)}, which `tied_to` lacks"
                raise _problem(file, (at, "answer"), message, _RESTORE).fatal(self.path)
            for skill, digest in answer.tied_to.items():
                if not _DIGEST.fullmatch(digest):  # it would pass for a stale answer
                    place = (at, "tied_to", skill)
                    raise _problem(file, place, "is no digest", _RESTORE).fatal(self.path)


def _problem(file: DataFile, path: Sequence[str | int], message: str, fix: str) -> DocumentError:
    subject = code(".".join(map(str, path[1:]))) if path[1:] else "this line"
    is_version = path[-1] == "format_version"
    return DocumentError(
        "syntax", f"{subject} {message}", fix if is_version else _RESTORE, file.span(path)
    )


def _answer(data: Mapping[str, Any]) -> StoredAnswer:
    return StoredAnswer(
        prompt=data["prompt"],
        skill=data["answer"],
        model=data["model"],
        tied_to=data["tied_to"],
        trailing=tuple(data.get("trailing", ())),
        listing=data.get("listing", ""),
        revision=int(data.get("revision", 1)),
    )
