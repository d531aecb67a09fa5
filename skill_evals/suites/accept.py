"""Marking cases of a fixture `known_hard`, in the file's own style and with no other change."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from skill_evals.documents.data_file import DataFile
from skill_evals.documents.json_reader import JsonDocument
from skill_evals.documents.source import DocumentError, Edit, Source
from skill_evals.documents.splice import spliced
from skill_evals.suites.formats import trigger_cases
from skill_evals.suites.trigger_case import TriggerCase
from skill_evals.util.edits import FileEdits, edit_files
from skill_evals.util.files import file_id
from skill_evals.util.regex import lazy

# The blanks after an object's brace, its first key, and its colon.
_OPENING = lazy(r'\{(\s*)"(?:[^"\\]|\\.)*"(\s*:\s*)')


def mark_known_hard(cases: Iterable[TriggerCase]) -> int:
    """Edit the fixtures that these cases came from, all or none, and give the number of marks.

    A case that has been edited since it was run is left as it is.
    """
    by_file = defaultdict(list)
    for case in cases:
        by_file[file_id(case.path)].append(case)
    return edit_files(lambda edits: sum(_mark(failing, edits) for failing in by_file.values()))


def _mark(failing: list[TriggerCase], edits: FileEdits) -> int:
    path = failing[0].path
    try:
        if not path.lower().endswith(".json"):
            raise DocumentError("syntax", "only a JSON file can be marked", "Edit it by hand.")
        file = DataFile(path).required()
        wanted = set(map(_meaning, failing))
        cases = trigger_cases.FORMAT.read(file).cases
        positions = [case.position for case in cases if _meaning(case) in wanted]
        edits.put(path, file.content, _with_known_hard(file.source, positions).encode())
    except DocumentError as error:
        raise error.fatal(path) from None
    return len(positions)


def _meaning(case: TriggerCase) -> object:
    """What a case says, wherever in its file it is."""
    trigger, avoid = (tuple(skill.name for skill in side) for side in (case.trigger, case.avoid))
    return case.id, case.prompt, trigger, avoid


def _with_known_hard(source: Source, positions: Collection[int]) -> Source:
    """The fixture with `"known_hard": true` in the cases at these positions."""
    document = JsonDocument(source)
    edits = []
    for index in positions:
        case = document.data["cases"][index]
        if "known_hard" in case:
            at = document.span(("cases", index, "known_hard"))
            edits.append(Edit(at.start, at.end, "true"))
        elif opening := _OPENING.match(source.text, document.span(("cases", index)).start):
            end = document.span(("cases", index, "id")).end
            gap, colon = opening.groups()
            edits.append(
                Edit(end, end, f',{gap or colon.partition(":")[2]}"known_hard"{colon}true')
            )
        case["known_hard"] = True
    edited = spliced(source, edits)
    if JsonDocument(edited).data != document.data:
        raise DocumentError("syntax", "the file cannot be marked safely", "Edit it by hand.")
    return edited
