"""Turning approved candidates into cases of the ground truth, with all that a reviewer wrote."""

import os
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from skill_evals.documents.json_reader import Key
from skill_evals.documents.source import DocumentError, Source
from skill_evals.documents.yaml import edit
from skill_evals.documents.yaml.data import YamlData
from skill_evals.truth.review.candidates import (
    Candidate,
    answer_digest,
    open_candidates,
    valid_candidates,
)
from skill_evals.truth.review.suggestions import suggest_patterns
from skill_evals.truth.store.layout import FilePath
from skill_evals.truth.store.truth_file import TruthFile
from skill_evals.util.edits import FileEdits, edit_files

# These are put elsewhere in a case, or tell of one run. All else goes into its metadata.
_NOT_METADATA = frozenset(
    """id skill_name status prompt response expectations fixtures metadata execution_success
    code_blocks_found code_blocks_passed execution_details diagnosis
    """.split()  # noqa: SIM905
)
_RENAMED = {"reviewer": "approved_by", "reviewed_at": "approved_at"}
# Where an answer came from. A case that gets the same answer again keeps its own.
_ORIGIN = frozenset(
    {"source", "execution_verified", "skill_version", "created_at", *_RENAMED.values()}
)
# The numbers under these keys are read as numbers.
_NUMERIC = frozenset({"min_count", "max_count", "trace_expectations"})


class _Approved(NamedTuple):
    candidate: Candidate
    comments: Sequence[str] = ()


class _ConflictError(Exception):
    """A candidate and a case have different values for one key."""


def promote(candidates_path: FilePath, truth_path: FilePath, skill_text: str = "") -> list[str]:
    """Move the approved candidates, and give their ids as cases.

    The cases are written first. If the run is killed between the two files, the next finds the
    candidates among the cases, and only removes them.
    """

    def move(edits: FileEdits) -> list[str]:
        file = open_candidates(candidates_path)
        found = {i: c for i, c in valid_candidates(file).items() if c.status == "approved"}
        if not found:
            return []
        try:
            comments = edit.comments_by_item(file.source, ["candidates"])
        except DocumentError as error:
            raise error.fatal(file.path) from None
        approved = [
            _Approved(Candidate(_as_typed(file, dict(c.data), ("candidates", i))), comments[i])
            for i, c in found.items()
        ]
        ids = _add_cases(edits, truth_path, approved, skill_text)
        file.rewrite(
            edits, lambda s: edit.remove_all(s, ["candidates"], found, keep_comments=False)
        )
        return ids

    return edit_files(move)


def add_case(path: FilePath, candidate: Candidate, skill_text: str) -> str:
    """Put an approved answer in the ground truth, and give its id there."""
    return edit_files(lambda edits: _add_cases(edits, path, [_Approved(candidate)], skill_text))[0]


def _add_cases(
    edits: FileEdits, path: FilePath, approved: Sequence[_Approved], skill_text: str
) -> list[str]:
    file = TruthFile(os.path.abspath(path), "cases")
    cases = _Cases(file, skill_text)
    positions = [cases.add(entry.candidate) for entry in approved]
    comments: dict[int, list[str]] = defaultdict(list)
    for position, entry in zip(positions, approved, strict=True):
        comments[position] += entry.comments

    def apply(source: Source) -> Source:
        source = edit.update(source, ["test_cases"], lambda _: cases.entries)
        return edit.add_comments(source, ["test_cases"], comments)

    file.rewrite(edits, apply)
    return [str(cases.entries[position].get("id", "")) for position in positions]


class _Cases:
    """The `entries` of the ground truth as they are written, and as candidates are added."""

    def __init__(self, file: TruthFile, skill_text: str) -> None:
        checked = file.entries("test_cases")
        self.entries: list[Any] = YamlData(file.source).data["test_cases"] if checked else []
        self._skill_text = skill_text
        self._ids = {str(data.get("id")) for data, _ in checked if isinstance(data, dict)}
        self._by_answer: dict[str, list[int]] = defaultdict(list)
        for position, (data, faults) in enumerate(checked):
            if not faults:
                response = (data.get("outputs") or {}).get("response") or ""
                self._by_answer[answer_digest(data["inputs"]["prompt"], response)].append(position)

    def add(self, candidate: Candidate) -> int:
        """Give the position of the candidate's case.

        A case with its prompt and answer gains what the candidate adds, unless the two disagree.
        """
        digest = answer_digest(candidate.prompt, candidate.response)
        review = _review_of(candidate)
        for position in self._by_answer[digest]:
            entry = self.entries[position]
            origin = _ORIGIN.intersection(entry.get("metadata") or ())
            metadata = {k: v for k, v in review["metadata"].items() if k not in origin}
            try:
                self.entries[position] = _merged(entry, review | {"metadata": metadata})
            except _ConflictError:
                continue
            return position
        name = candidate.id
        while name in self._ids:
            name += f"_{digest[:8]}"
        self._ids.add(name)
        self._by_answer[digest].append(len(self.entries))
        self.entries.append(_as_case(candidate, name, self._skill_text))
        return len(self.entries) - 1


def _review_of(candidate: Candidate) -> dict[str, Any]:
    """What a candidate has besides its prompt and answer, under the keys of a case."""
    data = candidate.data
    rest = {k: v for k, v in data.items() if k not in _NOT_METADATA and v is not None}
    others = {_RENAMED.get(key, key): value for key, value in rest.items()}
    return {
        "fixtures": data.get("fixtures"),
        "expectations": {k: v for k, v in (data.get("expectations") or {}).items() if v},
        "metadata": {**(data.get("metadata") or {}), **others},
    }


def _as_case(candidate: Candidate, name: str, skill_text: str) -> dict[str, Any]:
    review = _review_of(candidate)
    expectations = review["expectations"]
    if not expectations.keys() & {"expected_facts", "expected_patterns"}:
        expectations["expected_patterns"] = suggest_patterns(candidate.response, skill_text)
    success = candidate.data.get("execution_success")
    return {
        "id": name,
        **({"fixtures": review["fixtures"]} if review["fixtures"] else {}),
        "inputs": {"prompt": candidate.prompt},
        "outputs": {"response": candidate.response, "execution_success": success},
        "expectations": expectations,
        "metadata": {"category": "happy_path", **review["metadata"]},
    }


def _merged(old: Any, new: Any) -> Any:
    """`old` with the keys and items that only `new` has. Raises _ConflictError."""
    if new in (None, [], {}) or new == old:
        return old
    if old is None:
        return new
    if isinstance(old, list) and isinstance(new, list):
        return old + [item for item in new if item not in old]
    if not (isinstance(old, dict) and isinstance(new, dict)):
        raise _ConflictError
    if old.get("fixtures") and new.get("fixtures") not in (None, old["fixtures"]):
        raise _ConflictError  # two sets of tables and files do not add up to one
    merged = {key: _merged(old.get(key), value) for key, value in new.items()}
    return old | {key: value for key, value in merged.items() if value is not None}


def _as_typed(file: TruthFile, value: Any, path: tuple[Key, ...]) -> Any:
    """The value, with a text for each number that would not be written as it was, such as 1.10."""
    if path[-1] in _NUMERIC:
        return value
    if isinstance(value, dict):
        return {key: _as_typed(file, item, (*path, key)) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_typed(file, item, (*path, index)) for index, item in enumerate(value)]
    if type(value) in (int, float):
        typed = file.as_typed(value, *path)
        return typed if typed != str(value) and typed[:1] not in "&!" else value
    return value
