"""The cases of a `ground_truth.yaml`. One that is malformed is kept, with its problems."""

import os
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from skill_evals.documents import limits
from skill_evals.documents.files import read_file
from skill_evals.documents.json_reader import Key
from skill_evals.documents.schema import Violation
from skill_evals.documents.source import DocumentError, decode
from skill_evals.documents.unread_keys import KeyCheck
from skill_evals.truth.scoring.inputs import Expectations, ExpectedPattern
from skill_evals.truth.scoring.traces import FOREIGN_TRACE_KEYS, TRACE_TABLES
from skill_evals.truth.store.fixture_config import (
    FIXTURE_TABLES,
    TestFixtureConfig,
    fixture_faults,
    read_fixtures,
)
from skill_evals.truth.store.layout import TruthLayout, near_names
from skill_evals.truth.store.truth_file import TruthFile
from skill_evals.util.errors import UsageError
from skill_evals.util.paths import display
from skill_evals.util.text import code

_KEYS = KeyCheck(
    "truth-cases",
    closed=("expectations", "expected_patterns", *TRACE_TABLES, *FIXTURE_TABLES),
    foreign=("execution_success", *FOREIGN_TRACE_KEYS),
)


@dataclass(frozen=True)
class TruthCase:
    """A case of the ground truth. `data` is its entry as written.

    With `problems`, only its id and place can be relied on.
    """

    id: str
    path: str
    line: int
    prompt: str = ""
    response: str | None = None
    expectations: Expectations = field(default_factory=Expectations)
    fixtures: TestFixtureConfig | None = None
    data: Mapping[str, Any] = field(default_factory=dict)
    problems: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def tags(self) -> set[str]:
        """Its category and tags."""
        metadata = self.data.get("metadata") or {}
        tags = metadata.get("tags")
        labels = [metadata.get("category"), *(tags if isinstance(tags, list) else [tags])]
        return {str(label) for label in labels if label is not None}


def load_cases(layout: TruthLayout) -> list[TruthCase]:
    """All of a skill's cases. Raises UsageError if the file as a whole is unusable."""
    path = layout.existing().file("ground_truth")
    if not os.path.lexists(path) and (near := near_names(path)):
        raise UsageError(f"{display(near[0])} is not read", "Rename it to `ground_truth.yaml`.")
    file = TruthFile(path, "cases", must_exist=True)
    entries = file.entries("test_cases")
    unread = _unread(file)
    cases: list[TruthCase] = []
    lines: dict[str, int] = {}
    for index, (data, faults) in enumerate(entries):
        at = ("test_cases", index)
        given = data.get("id") if isinstance(data, dict) else None
        name = f"#{index + 1}" if given is None else file.as_typed(given, *at, "id")
        if name in lines:
            message = f"repeats the id at line {lines[name]}"
            faults.append(Violation((*at, "id"), message, "Give each case its own."))
        lines.setdefault(name, file.line(*at))
        response = fixtures = None
        if not faults:
            response = _response(layout, at, data.get("outputs") or {}, faults)
            if fixtures := read_fixtures(data.get("fixtures")):
                for fault in fixture_faults(fixtures, layout):
                    faults.append(fault._replace(path=(*at, "fixtures", *fault.path)))
        problems = tuple(map(file.describe, faults))
        case = TruthCase(name, file.path, file.line(*at), problems=problems)
        if not problems:
            case = replace(
                case,
                prompt=data["inputs"]["prompt"],
                response=response,
                expectations=_expectations(file, at, data),
                fixtures=fixtures,
                data=data,
                warnings=(*unread.get(None, ()), *unread.get(index, ())),
            )
        cases.append(case)
    return cases


def _expectations(file: TruthFile, at: tuple[Key, ...], entry: Mapping[str, Any]) -> Expectations:
    """The `expectations` of the `entry` at `at`, which has passed its schema."""
    at = (*at, "expectations")
    given = entry.get("expectations") or {}
    items = enumerate(given.get("expected_patterns") or ())
    return Expectations(
        facts=file.texts(*at, "expected_facts"),
        absent=file.texts(*at, "unexpected_facts"),
        patterns=tuple(_pattern(file, (*at, "expected_patterns", i), item) for i, item in items),
        guidelines=file.texts(*at, "guidelines"),
        trace=given.get("trace_expectations") or {},
    )


def _pattern(file: TruthFile, at: tuple[Key, ...], given: Any) -> ExpectedPattern:
    item = given if isinstance(given, dict) else {"pattern": given}
    most = item.get("max_count")
    return ExpectedPattern(
        pattern=file.as_typed(item["pattern"], *at, "pattern"),
        min_count=int(item.get("min_count", 0 if most == 0 else 1)),
        max_count=None if most is None else int(most),
        description=item.get("description") or "",
        place=file.place(*at),
    )


def _response(
    layout: TruthLayout, at: tuple[Key, ...], outputs: Mapping[str, Any], faults: list[Violation]
) -> str | None:
    text = outputs.get("response") or ""
    name = outputs.get("expected_response_file")
    if text.strip() or not name:
        return text if text.strip() else None
    path = os.path.join(layout.folder, name)
    at = (*at, "outputs", "expected_response_file")
    try:
        if layout.contains(path):
            return decode(read_file(path, limits.SKILL_BYTES)).text
        faults.append(Violation(at, "is outside the project", "Move the file beside the cases."))
    except DocumentError as error:
        faults.append(Violation(at, f"is {code(name)}: {error.message}", error.fix))
    return None


def _unread(file: TruthFile) -> dict[Key | None, list[str]]:
    """A warning for each key that does nothing, by the case's index, or under None at the top."""
    found = list(_KEYS.unread(file.data))
    for index, entry in enumerate((file.data or {}).get("test_cases") or ()):
        outputs = entry.get("outputs") if isinstance(entry, dict) else None
        is_twice = isinstance(outputs, dict) and str(outputs.get("response") or "").strip()
        if outputs and is_twice and outputs.get("expected_response_file"):
            at = ("test_cases", index, "outputs", "expected_response_file")
            found.append(Violation(at, "is not read beside `response`", "Keep one of the two."))
    warnings = defaultdict(list)
    for key in found:
        warnings[key.path[1] if len(key.path) > 1 else None].append(file.describe(key))
    return warnings
