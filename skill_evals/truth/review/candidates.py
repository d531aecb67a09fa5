"""Answers that wait for review, in `candidates.yaml`, and their promotion to ground truth."""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, cast, get_args

from skill_evals.documents.source import Source
from skill_evals.documents.yaml import edit
from skill_evals.truth.review.suggestions import suggest_patterns
from skill_evals.truth.store.layout import FilePath
from skill_evals.truth.store.truth_file import TruthFile, now
from skill_evals.util.errors import UsageError
from skill_evals.util.files import locked
from skill_evals.util.text import code, listed, suggest

ReviewStatus = Literal["pending", "approved", "rejected"]

# These are put elsewhere in a case, or tell of one run. All else goes into its metadata.
_NOT_METADATA = frozenset(
    """id skill_name status prompt response expectations fixtures metadata execution_success
    code_blocks_found code_blocks_passed execution_details diagnosis
    """.split()  # noqa: SIM905
)
_RENAMED = {"reviewer": "approved_by", "reviewed_at": "approved_at"}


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
    return _listing(_open(path))


def _listing(file: TruthFile) -> CandidateList:
    problems = [file.describe(f) for _, faults in file.entries("candidates") for f in faults]
    return CandidateList(list(_valid(file).values()), problems)


def _valid(file: TruthFile) -> dict[int, Candidate]:
    """The entries that have no fault, by their index in the file."""
    entries = enumerate(file.entries("candidates"))
    return {index: Candidate(data) for index, (data, faults) in entries if not faults}


def save_candidates(candidates: Iterable[Candidate], path: FilePath) -> None:
    """Add to a file the candidates that it lacks."""
    with locked(_folder(path)):
        file = _open(path)
        known = set(map(_identity, _valid(file).values()))
        new = [dict(c.data) for c in candidates if _identity(c) not in known]
        if new:
            file.rewrite(lambda source: edit.append(source, ["candidates"], new))


def decide(path: FilePath, name: str, decision: Decision) -> None:
    """Record a review."""
    if decision.status not in get_args(ReviewStatus):
        raise UsageError(f"there is no status {code(decision.status)}", "Use approved or rejected.")
    with locked(_folder(path)):
        file = _open(path)
        _listing(file).require(name)
        # Other tools give two candidates of one second the same id.
        statuses = {index: c.status for index, c in _valid(file).items() if c.id == name}
        at = ("candidates", min(statuses, key=lambda index: statuses[index] != "pending"))
        values = {"status": decision.status, "reviewer": decision.reviewer, "reviewed_at": now()}
        if decision.notes:
            values["review_notes"] = decision.notes

        def apply(source: Source) -> Source:
            for key, value in values.items():
                source = edit.put(source, (*at, key), value)
            for key, items in (decision.expectations or {}).items():
                source = edit.append(source, (*at, "expectations", key), items)
            return source

        file.rewrite(apply)


def review_candidates_file(
    path: FilePath, reviewer: Callable[[Candidate], Decision | None]
) -> dict[str, ReviewStatus]:
    """Put each pending candidate to `reviewer`, who gives None to pass it by.

    Each decision is saved as it is made.
    """
    decided = {}
    for candidate in load_candidates(path).candidates:
        if candidate.status == "pending" and (decision := reviewer(candidate)):
            decide(path, candidate.id, decision)
            decided[candidate.id] = decision.status
    return decided


def promote(candidates_path: FilePath, truth_path: FilePath, skill_text: str = "") -> list[str]:
    """Move the approved candidates, and give their ids as cases.

    The cases are written first. After an interruption, a candidate that is in both files is known
    by its prompt and answer, and is only removed.
    """
    with locked(_folder(candidates_path)):
        file = _open(candidates_path)
        approved = {index: c for index, c in _valid(file).items() if c.status == "approved"}
        if not approved:
            return []

        def remove_approved(source: Source) -> Source:
            for index in reversed(approved):
                source = edit.remove(source, ["candidates"], index)
            return source

        file.edited(remove_approved)  # if it cannot be done, neither file is touched
        ids = add_cases(truth_path, list(approved.values()), skill_text)
        file.rewrite(remove_approved)
        return ids


def add_cases(path: FilePath, candidates: Sequence[Candidate], skill_text: str) -> list[str]:
    """Append those that the ground truth lacks. The caller holds the lock."""
    file = TruthFile(os.path.abspath(path), "cases")
    entries = file.entries("test_cases")
    taken = {str(data.get("id")) for data, _ in entries if isinstance(data, dict)}
    stored = {}
    for data, faults in entries:
        if not faults:
            response = (data.get("outputs") or {}).get("response") or ""
            stored[_digest(data["inputs"]["prompt"], response)] = str(data.get("id", ""))
    new = []
    for candidate in candidates:
        name, digest = _identity(candidate)
        if digest not in stored:
            stored[digest] = f"{name}_{digest[:8]}" if name in taken else name
            taken.add(stored[digest])
            new.append(_as_case(candidate, stored[digest], skill_text))
    if new:
        file.rewrite(lambda source: edit.append(source, ["test_cases"], new))
    return [stored[_digest(c.prompt, c.response)] for c in candidates]


def _as_case(candidate: Candidate, name: str, skill_text: str) -> dict[str, Any]:
    data = candidate.data
    expectations = {key: value for key, value in (data.get("expectations") or {}).items() if value}
    if not expectations.keys() & {"expected_facts", "expected_patterns"}:
        expectations["expected_patterns"] = suggest_patterns(candidate.response, skill_text)
    rest = {k: v for k, v in data.items() if k not in _NOT_METADATA and v is not None}
    others = {_RENAMED.get(key, key): value for key, value in rest.items()}
    success = data.get("execution_success")
    return {
        "id": name,
        **({"fixtures": data["fixtures"]} if data.get("fixtures") else {}),
        "inputs": {"prompt": candidate.prompt},
        "outputs": {"response": candidate.response, "execution_success": success},
        "expectations": expectations,
        "metadata": {"category": "happy_path", **(data.get("metadata") or {}), **others},
    }


def _digest(prompt: str, response: str) -> str:
    return hashlib.sha256(ascii((prompt.strip(), response.strip())).encode()).hexdigest()


def _identity(candidate: Candidate) -> tuple[str, str]:
    return candidate.id, _digest(candidate.prompt, candidate.response)


def _open(path: FilePath) -> TruthFile:
    return TruthFile(os.path.abspath(path), "candidates")


def _folder(path: FilePath) -> str:
    return os.path.dirname(os.path.abspath(path))
