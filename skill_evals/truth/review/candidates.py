"""Answers that wait for review, in `candidates.yaml`, and the decisions on them."""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, cast, get_args

from skill_evals.documents.yaml import edit
from skill_evals.truth.store.layout import FilePath
from skill_evals.truth.store.truth_file import TruthFile, now
from skill_evals.util.edits import FileEdits, edit_files
from skill_evals.util.errors import UsageError
from skill_evals.util.text import code, listed, suggest

ReviewStatus = Literal["pending", "approved", "rejected"]


@dataclass(frozen=True)
class Candidate:
    """An answer and what became of its code. `data` is its whole entry in the file."""

    data: Mapping[str, Any]

    @property
    def id(self) -> str:
        """Its id, which becomes the case's."""
        return str(self.data["id"])

    @property
    def status(self) -> ReviewStatus:
        """Where its review stands."""
        return cast(ReviewStatus, self.data.get("status", "pending"))

    @property
    def prompt(self) -> str:
        """What was asked."""
        return str(self.data["prompt"])

    @property
    def response(self) -> str:
        """The answer."""
        return str(self.data["response"])

    @property
    def diagnosis(self) -> Mapping[str, Any] | None:
        """Why it failed, if it did."""
        return self.data.get("diagnosis")


class Decision(NamedTuple):
    """A reviewer's decision on a candidate. `expectations` are added to those that it has."""

    status: ReviewStatus
    notes: str | None = None
    reviewer: str | None = None
    expectations: Mapping[str, Sequence[object]] | None = None


class CandidateList(NamedTuple):
    """The candidates of a file, and what is wrong with its other entries."""

    candidates: list[Candidate]
    problems: list[str]

    def require(self, name: str) -> None:
        """Raise UsageError unless a candidate has this id. It may be one that cannot be read."""
        known = [candidate.id for candidate in self.candidates]
        if name not in known:
            otherwise = f"The file has {listed([code(other) for other in known]) or 'none'}."
            lines = [*self.problems, f"no candidate has the id {code(name)}"]
            raise UsageError("\n".join(lines), suggest(name, known, otherwise, 0.9))


def load_candidates(path: FilePath) -> CandidateList:
    """The candidates in a file. One that is missing has none."""
    return _listing(open_candidates(path))


def _listing(file: TruthFile) -> CandidateList:
    problems = [file.describe(f) for _, faults in file.entries("candidates") for f in faults]
    return CandidateList(list(valid_candidates(file).values()), problems)


def valid_candidates(file: TruthFile) -> dict[int, Candidate]:
    """The entries that have no fault, by their index in the file."""
    entries = enumerate(file.entries("candidates"))
    return {index: Candidate(data) for index, (data, faults) in entries if not faults}


def save_candidates(candidates: Iterable[Candidate], path: FilePath) -> None:
    """Add to a file the candidates that it lacks."""
    given = list(candidates)

    def save(edits: FileEdits) -> None:
        file = open_candidates(path)
        known = set(map(_identity, valid_candidates(file).values()))
        new = [dict(c.data) for c in given if _identity(c) not in known]
        if new:
            file.rewrite(edits, lambda source: edit.append(source, ["candidates"], new))

    edit_files(save)


def decide(
    path: FilePath, decisions: Mapping[str, Decision], seen: Candidate | None = None
) -> None:
    """Record reviews by id, all or none. With `seen`, only on that very prompt and answer."""
    for decision in decisions.values():
        if decision.status not in get_args(ReviewStatus):
            status = code(decision.status)
            raise UsageError(f"there is no status {status}", "Use approved or rejected.")

    def record(edits: FileEdits) -> None:
        file = open_candidates(path)
        indexes = _indexes(file, seen)
        for name in decisions:
            if name not in indexes:
                _listing(file).require(name)
                message = f"the candidate {code(name)} was edited during its review"
                raise UsageError(message, "The decision was not saved. Review it again.")

        def decided(entries: list[Any]) -> list[Any]:
            for name, decision in decisions.items():
                entries[indexes[name]] = _with_decision(entries[indexes[name]], decision)
            return entries

        file.rewrite(edits, lambda source: edit.update(source, ["candidates"], decided))

    if decisions:
        edit_files(record)


def _indexes(file: TruthFile, seen: Candidate | None) -> dict[str, int]:
    """The entry that each id stands for. Other tools give two of one second the same id."""
    entries = valid_candidates(file).items()
    indexes: dict[str, int] = {}
    for index, candidate in sorted(entries, key=lambda entry: entry[1].status != "pending"):
        if seen is None or _identity(candidate) == _identity(seen):
            indexes.setdefault(candidate.id, index)
    return indexes


def _with_decision(entry: Mapping[str, Any], decision: Decision) -> dict[str, Any]:
    new = {**entry, "status": decision.status, "reviewer": decision.reviewer, "reviewed_at": now()}
    if decision.notes:
        new["review_notes"] = decision.notes
    for key, items in (decision.expectations or {}).items():
        if items:
            expectations = new.get("expectations") or {}
            new["expectations"] = expectations | {key: [*(expectations.get(key) or ()), *items]}
    return new


def review_pending(
    path: FilePath, reviewer: Callable[[Candidate], Decision | None]
) -> dict[str, ReviewStatus]:
    """Put each pending candidate to `reviewer`, who gives None to pass it by.

    Each decision is saved as it is made.
    """
    decided = {}
    for candidate in load_candidates(path).candidates:
        if candidate.status == "pending" and (decision := reviewer(candidate)):
            decide(path, {candidate.id: decision}, seen=candidate)
            decided[candidate.id] = decision.status
    return decided


def answer_digest(prompt: str, response: str) -> str:
    """What a candidate and the case that it became have in common."""
    return hashlib.sha256(ascii((prompt.strip(), response.strip())).encode()).hexdigest()


def _identity(candidate: Candidate) -> tuple[str, str]:
    return candidate.id, answer_digest(candidate.prompt, candidate.response)


def open_candidates(path: FilePath) -> TruthFile:
    """A file of candidates, which may be missing."""
    return TruthFile(os.path.abspath(path), "candidates")
