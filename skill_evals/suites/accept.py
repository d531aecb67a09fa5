"""Marking cases of a fixture `known_hard`, in the file's own style and with no other change."""

from collections import defaultdict
from collections.abc import Iterable

from skill_evals.documents.data_file import DataFile
from skill_evals.documents.json_reader import JsonDocument
from skill_evals.documents.source import DocumentError, Source
from skill_evals.suites.trigger_case import TriggerCase
from skill_evals.util.files import write_files
from skill_evals.util.regex import lazy

# The blanks after an object's brace, its first key, and its colon.
_OPENING = lazy(r'\{(\s*)"(?:[^"\\]|\\.)*"(\s*:\s*)')


def mark_known_hard(cases: Iterable[TriggerCase]) -> None:
    """Edit the fixtures that these cases came from. Either all are written or none."""
    starts = defaultdict(set)
    for case in cases:
        starts[case.path].add(case.at.start)
    contents = {}
    for path in starts:
        try:
            if not path.lower().endswith(".json"):
                raise DocumentError("syntax", "only a JSON file can be marked", "Edit it by hand.")
            source = DataFile(path).required().source
            contents[path] = with_known_hard(source, starts[path]).encode()
        except DocumentError as error:
            raise error.fatal(path) from None
    write_files(contents)


def with_known_hard(source: Source, starts: set[int]) -> Source:
    """The fixture with `"known_hard": true` in each case that begins at one of these offsets."""
    document = JsonDocument(source)
    pieces = []
    done = 0
    for index, case in enumerate(document.data["cases"]):
        start = document.span(("cases", index)).start
        opening = _OPENING.match(source.text, start)
        if start not in starts or opening is None:
            continue
        if "known_hard" in case:
            at, end, *_ = document.span(("cases", index, "known_hard"))
            new = "true"
        else:
            at = end = document.span(("cases", index, "id")).end
            gap, colon = opening.groups()
            new = f',{gap or colon.partition(":")[2]}"known_hard"{colon}true'
        pieces += [source.text[done:at], new]
        done = end
        case["known_hard"] = True
    edited = source.replaced(0, done, "".join(pieces))
    if JsonDocument(edited).data != document.data:
        raise DocumentError("syntax", "the file cannot be marked safely", "Edit it by hand.")
    return edited
